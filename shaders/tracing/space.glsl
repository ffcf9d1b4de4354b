// What the integrator asks of a space, and the types of the answers. A space says where rays go;
// it knows nothing of what light does. It defines these three structs before including this:
//
//     Ray    with only vec4 members, so that a buffer can hold it
//     Hit    likewise fit for a buffer, with a float `distance`
//     Place  a point of a surface
//
// Directions are unit vectors in the tangent space at a place, in axes of the space's choosing.
#include "lib/lens.glsl"
#include "lib/material.glsl"
#include "lib/sobol.glsl"

// What a search is for.
const int CAMERA_RAY = 0;
const int SCATTERED_RAY = 1;
const int SHADOW_RAY = 2; // any hit will do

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

// The space then defines a struct Search, with a `hit` and a count of its `cost`, and:
//
//     Ray camera_ray(LensRay ray)
//     Ray ray_from(Surface surface, vec3 direction, float reach)
//     Search begin_search(Ray ray, int purpose, Sampler numbers)
//     void advance(inout Search search)      a short stretch of the work
//     bool is_done(Search search)
//     bool is_miss(Hit hit)
//     uint material_at(Hit hit)
//     Surface surface_at(Ray ray, Hit hit)
//     vec3 heading_of(Ray ray)               where in the sky a miss ends
//     Lamplight sample_lamps(Surface surface, vec2 choice, vec2 u)
//     float lamp_density(Ray ray, Hit hit)   with which `sample_lamps` would find this hit
