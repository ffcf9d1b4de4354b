// What the integrator asks of a space, and the types of the answers. A space says where rays go;
// it knows nothing of what light does. It defines these three structs before including this:
//
//     Ray    with only vec4 members, so that a buffer can hold it
//     Hit    likewise fit for a buffer, with a float `distance` and a uint `shape`
//     Place  a point of a surface. If SOLIDS_TOUCH is defined, it has the `outer_ior` on the near
//            side of a solid's front, which is otherwise taken to be air
//
// Directions are unit vectors in the tangent space at a place, in axes of the space's choosing.
#include "lib/lens.glsl"
#include "lib/material.glsl"
#include "lib/sobol.glsl"

uniform vec4 haze; // with HAS_HAZE: its radiance, and the share that it absorbs in a unit of length

// What a search is for.
const int CAMERA_RAY = 0;
const int SCATTERED_RAY = 1;
const int SHADOW_RAY = 2; // any hit will do
const int PUNCTUAL_RAY = 3; // likewise, to a light of no size, which no scattered ray can find

// Makes partly transparent surfaces solid where they cover half, and absent elsewhere.
const uint STEADY_INDEX = 0xFFFFFFFFu;

struct Surface {
    Place place;
    vec3 view; // back along the ray
    vec3 face; // the true normal, on the side of `view`
    vec3 normal; // the one to shade with, on the same side of the face
    bool is_front;
    Paint paint;
};

// A direction to a lamp, and what arrives from it if nothing is in the way.
struct Lamplight {
    vec3 direction;
    float reach; // stops short of the lamp
    vec3 radiance;
    float density; // of this choice, over solid angle; 0 if there is no light
    bool is_punctual; // then `radiance` is an irradiance, and `density` a probability
};

// Such a light would else never get through a window. This is exact for a thin sheet; for a solid
// it leaves out the bending. A rough surface aims at the light itself, so it lets nothing by.
vec3 clearness(Paint paint, float cosine) {
    Finish finish = finish_of(paint, true);
    if (finish.transmission == 0.0 || finish.roughness >= SMOOTH_ROUGHNESS) return vec3(0.0);
    Bsdf bsdf = bsdf_of(finish, vec3(sqrt(max(1.0 - cosine * cosine, 0.0)), 0.0, cosine));
    return bsdf.glass > 0.0 ? bsdf.glass * bsdf.glass_tint * (1.0 - glass_reflectance(bsdf, cosine))
                            : bsdf.sheet;
}

// Whether a ray stops at a surface that covers this share of itself.
bool is_stopped(Sampler numbers, uint obstacle, float coverage) {
    if (coverage >= 1.0 || coverage <= 0.0) return coverage > 0.0;
    return coverage > (numbers.index == STEADY_INDEX ? 0.5 : sobol_pair(numbers, obstacle).x);
}

// The space then defines WALKERS, the threads in a work group; STRAGGLERS, how many in 32 may be
// left searching while the others shade; a struct Search, with a `hit` and its `cost`; and:
//
//     Ray camera_ray(LensRay ray)
//     Ray ray_from(Surface surface, vec3 direction, float reach)
//     Search begin_search(Ray ray, int purpose, Sampler numbers)
//     void advance(inout Search search)      a short stretch of the work
//     bool is_done(Search search)
//     vec3 light_passed(Search search)       the share of a shadow ray's that arrives
//     bool is_miss(Hit hit)
//     uint material_at(Hit hit)
//     Surface surface_at(Ray ray, Hit hit)
//     vec4 heading_of(Ray ray)               where in the sky a miss ends
//     vec4 towards_sky(Surface surface, vec3 heading)
//     Lamplight sample_lamps(Surface surface, vec2 choice, vec2 u)
//     float lamp_density(Ray ray, Hit hit)   with which `sample_lamps` would find this hit
//
// The w of a heading, and of the way to one, is its solid angle in the sky over that at the ray.
