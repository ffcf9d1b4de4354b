// What both kinds of world have in common. Points and directions are as in lib/curved.glsl.
#include "lib/curved.glsl"

const uint NO_SHAPE = 0xFFFFFFFFu;

struct Ray {
    vec4 origin;
    vec4 direction; // and how far it reaches
};

struct Hit {
    vec4 point; // these two are for the honeycomb, whose rays are folded on their way
    vec4 tangent;
    float distance;
    uint shape;
    uint cells_crossed;
};

struct Place {
    vec3 point;
    float clearance;
};

#include "tracing/space.glsl"

// The camera's isometry: a turn, then a boost to this point.
uniform mat3 camera_frame;
uniform vec3 camera_point;

bool is_miss(Hit hit) {
    return hit.shape == NO_SHAPE;
}

Hit hit_at(float along, uint shape) {
    return Hit(vec4(0.0), vec4(0.0), along, shape, 0u);
}

// With the camera at the origin, looking along -z.
Ray ray_from_lens(LensRay ray) {
    return Ray(vec4(ray.origin, 0.0), vec4(normalize(ray.direction * vec3(1.0, 1.0, -1.0)), 1e30));
}

Ray ray_from(Surface surface, vec3 direction, float reach) {
    float clearance = surface.place.clearance;
    float lift = dot(direction, surface.face) < 0.0 ? -clearance : clearance;
    vec3 origin = nudged(surface.place.point, lift * surface.face);
    return Ray(vec4(origin, 0.0), vec4(direction, reach));
}

// The sky is painted on the sphere at infinity, as it looks from the scene's own origin.
vec4 heading_of(Ray ray) {
    vec3 at_camera = ideal_seen_from(-ray.origin.xyz, ray.direction.xyz);
    vec3 at_home = ideal_seen_from(-camera_point, camera_frame * normalize(at_camera));
    return vec4(normalize(at_home), 1.0 / (dot(at_camera, at_camera) * dot(at_home, at_home)));
}

vec4 towards_sky(Surface surface, vec3 heading) {
    vec3 at_camera = ideal_seen_from(camera_point, heading);
    vec3 here = ideal_seen_from(surface.place.point, normalize(at_camera) * camera_frame);
    return vec4(normalize(here), dot(at_camera, at_camera) * dot(here, here));
}

// A sphere of radius r at distance d fills the angle whose sine is sinh r / sinh d. This is the
// height of that cap of directions; from inside it or close by, it is 2, for all of them.
float cap_filled(vec3 centre, float stretched_radius) {
    float sine_squared = stretched_radius * stretched_radius / max(dot(centre, centre), 1e-30);
    return sine_squared < 0.99 ? sine_squared / (1.0 + sqrt(1.0 - sine_squared)) : 2.0;
}

vec3 direction_in_cap(vec3 centre, float cap, vec2 u) {
    return normalize(
        frame_about(cap < 2.0 ? normalize(centre) : vec3(0.0, 0.0, 1.0)) * cap_direction(u, cap)
    );
}
