// A ray's way from the camera, through the disc's plane again and again, to the sky or the horizon.
#include "geodesic.glsl"

uniform mat3 station; // its columns point east, north and up at the camera

const int FLYING = 0;
const int ESCAPED = 1;
const int CAPTURED = 2;
const int MOST_STEPS = 250; // more than float32 can keep a ray on an orbit of light

struct Path {
    Constants constants;
    float energy; // at infinity, of light that the camera receives with energy 1
    Ray ray;
    float time; // Mino's
    int steps;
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
    // A camera in the disc's plane sees past the gas around it, and no ray stays in that plane.
    if (abs(n.y) < 1e-9) n.y = 0.0;
    if (abs(pace.y) < 1e-12) pace.y = 1e-12;
    vec4 place = vec4(n, 1.0 / r);
    // The clock runs r behind, or moving the camera would seem to turn the disc.
    Ray ray = Ray(place, pace, 0.0, pace.w * r - r);
    return Path(constants_of(place, pace), energy, ray, 0.0, 0, FLYING);
}

// Steps on until the path is on the disc's plane, or has ended without reaching it. A step is cut
// short to end close to the plane or to infinity, and one turn of Newton's method does the rest.
bool reach_plane(inout Path path) {
    Constants c = path.constants;
    bool has_reached = false;
    while (path.fate == FLYING && !has_reached) {
        Ray ray = path.ray;
        float to_plane = straight_time(ray.place.y, ray.pace.y);
        float to_sky = straight_time(ray.place.w, ray.pace.w);
        float to_either = swinging_time(c, min(to_plane, to_sky));
        float h = min(step_for(c, ray), to_either);
        path.ray = advanced(c, ray, h);
        path.time += h;
        path.steps++;

        float u = path.ray.place.w;
        bool is_lost = u > no_return && path.ray.pace.w > 0.0;
        if (is_lost || path.steps == MOST_STEPS) path.fate = CAPTURED;
        if (h == to_either && to_sky <= to_plane || u <= 0.0) path.fate = ESCAPED;
        has_reached = h == to_either && to_plane < to_sky || ray.place.y * path.ray.place.y < 0.0;
    }
    if (has_reached) {
        path.ray = nudged(c, path.ray, -path.ray.place.y / path.ray.pace.y);
        path.ray.place.y = 0.0;
        if (path.ray.place.w <= 0.0) path.fate = ESCAPED;
    }
    return has_reached;
}

// The u at which a path that has ended did so.
float end_of(Path path) {
    return path.fate == ESCAPED ? 0.0 : no_return;
}

// Roughly the radians that it turned through by then. They have no bound at the photon ring.
float winding_of(Path path) {
    float overshoot = (path.ray.place.w - end_of(path)) / path.ray.pace.w;
    return max(path.time - overshoot, 0.0) * sqrt(abs(path.constants.J2));
}

// For a path that has escaped.
vec3 sky_direction(Path path) {
    Ray ray = nudged(path.constants, path.ray, -path.ray.place.w / path.ray.pace.w);
    vec3 n = normalize(ray.place.xyz);
    vec2 turn = vec2(cos(ray.drag), sin(ray.drag));
    return vec3(n.x * turn.x + n.z * turn.y, n.y, n.z * turn.x - n.x * turn.y);
}
