// A ray's way from the camera, through the disc's plane again and again, to the sky or the horizon.
#include "geodesic.glsl"
#include "lib/directions.glsl"

uniform mat3 station; // its columns point east, north and up at the camera

const int FLYING = 0;
const int ESCAPED = 1;
const int CAPTURED = 2;
const float MOST_STEPS = 400.0; // more than float32 can keep a ray on an orbit of light

struct Path {
    Constants constants;
    float energy; // at infinity, of light that the camera receives with energy 1
    Ray before; // the last step
    Ray after;
    float h;
    float steps;
    int fate;
};

// The camera hovers, turning with the space around it so as to have no angular momentum. `towards`
// is a unit vector in its own frame, along the axes of `station` (Bardeen, Press, Teukolsky 1972).
Path path_from_camera(vec3 towards) {
    float a2 = hole_spin * hole_spin, r = param_distance;
    vec3 n = station[2];
    float sine = station[1].y;
    float sigma = r * r + a2 * n.y * n.y, delta = r * r * horizon_factor(1.0 / r);
    float girth = sqrt(r * r + a2 + 2.0 * mass * r * a2 * sine * sine / sigma);
    float L = -girth * sine * towards.x;
    float energy = sqrt(delta) / girth + 2.0 * hole_spin * r * L / (sigma * girth * girth);

    vec3 turning = station * vec3(girth * towards.x, sqrt(sigma) * towards.y, 0.0);
    vec4 pace = vec4(turning, -sqrt(sigma * delta) / (r * r) * towards.z) / energy;
    // From within the disc's plane, a ray starts on the side that it is heading for.
    if (abs(n.y) < 1e-9) n.y = pace.y < 0.0 ? -1e-20 : 1e-20;
    vec4 place = vec4(n, 1.0 / r);
    // The clock runs r behind, or moving the camera would seem to turn the disc.
    Ray ray = Ray(place, pace, 0.0, pace.w * r - r);
    return Path(constants_of(place, pace), energy, ray, ray, 0.0, 0.0, FLYING);
}

// Steps on until the path has crossed the disc's plane, or has ended without.
bool cross_plane(inout Path path) {
    bool has_crossed = false;
    while (path.fate == FLYING && !has_crossed) {
        path.before = path.after;
        path.h = step_for(path.constants, path.before);
        path.after = advanced(path.constants, path.before, path.h);
        path.steps += 1.0;
        float u = path.after.place.w;
        if (u > no_return && path.after.pace.w > 0.0 || path.steps == MOST_STEPS) {
            path.fate = CAPTURED;
        }
        if (u <= 0.0) path.fate = ESCAPED;
        has_crossed = (path.before.place.y > 0.0) != (path.after.place.y > 0.0);
    }
    return has_crossed;
}

Ray crossing(Path path) {
    return landed(path.constants, path.before, path.after, path.h, vec4(0.0, 1.0, 0.0, 0.0));
}

// The u at which a path that has ended did so.
float end_of(Path path) {
    return path.fate == ESCAPED ? 0.0 : no_return;
}

// Its steps, of which only a part of the last counts. That grows without bound at the photon ring.
float length_of(Path path) {
    float from = path.before.place.w, to = path.after.place.w;
    return path.steps - clamp((to - end_of(path)) / (to - from), 0.0, 1.0);
}

// For a path that has escaped.
vec3 sky_direction(Path path) {
    Ray ray = landed(path.constants, path.before, path.after, path.h, vec4(0.0, 0.0, 0.0, 1.0));
    vec3 n = normalize(ray.place.xyz);
    vec2 turn = on_circle(fract(ray.drag / (2.0 * PI)));
    return vec3(n.x * turn.x + n.z * turn.y, n.y, n.z * turn.x - n.x * turn.y);
}
