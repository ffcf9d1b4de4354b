// Pinhole, thin lens and tilt-shift, as one camera. It looks along +z, with +x right and +y up.
//
// The pinhole ray d meets the plane of focus n.x = k at d k / n.d. A ray from the point l of the
// lens to there runs along d - l n.d / k, which still holds when n.d is zero or negative: such
// rays focus at infinity or beyond it. Shift slides the film, and never turns the view.
#include "lib/directions.glsl"

uniform vec4 film_window; // at z = 1: the picture's top left corner, and a pixel's steps
uniform float orthographic_scale; // 0 for perspective
uniform float aperture_radius;
uniform int aperture_blades;
uniform vec4 focal_plane; // n and k

struct LensRay {
    vec3 origin;
    vec3 direction; // its z is 1
};

// `at` is in pixels from the top left.
LensRay pinhole_ray(vec2 at) {
    vec2 on_film = film_window.xy + at * film_window.zw;
    if (orthographic_scale == 0.0) return LensRay(vec3(0.0), vec3(on_film, 1.0));
    return LensRay(vec3(on_film * orthographic_scale, 0.0), vec3(0.0, 0.0, 1.0));
}

// 1 / z, where the ray meets the plane of focus.
float vergence(LensRay ray) {
    float gap = focal_plane.w - dot(focal_plane.xyz, ray.origin);
    return dot(focal_plane.xyz, ray.direction) / (abs(gap) < 1e-12 ? 1e-12 : gap);
}

// Uniform over the unit disc, or over the regular polygon in it that has a corner at the top.
vec2 in_aperture(vec2 u) {
    if (aperture_blades < 3) return in_disc(u);
    float blades = float(aperture_blades), blade = floor(u.y * blades);
    vec2 edge =
        mix(on_circle(blade / blades), on_circle((blade + 1.0) / blades), u.y * blades - blade);
    return sqrt(u.x) * edge.yx;
}

LensRay through_lens(LensRay pinhole, vec2 u) {
    vec3 on_lens = vec3(aperture_radius * in_aperture(u), 0.0);
    return LensRay(pinhole.origin + on_lens, pinhole.direction - on_lens * vergence(pinhole));
}
