// An endless regular honeycomb. Its mirrors of symmetry cut space into copies of one tetrahedron,
// which holds a part of one beam, one joint and one lamp. So a ray that would leave is mirrored
// back in, as in a kaleidoscope, and never strays from the origin.
#include "hyperbolic/rays.glsl"

const uint BEAM = 0u; // each is also its material's number
const uint JOINT = 1u;
const uint LAMP = 2u;

uniform mat4 mirrors; // facing in. Three meet at the cell's centre, and the last is its wall
uniform mat4 beam_planes; // the first two columns meet in the beam's axis, square to each other
uniform vec4 corner;
uniform vec3 radii; // the beam's sinh, and the cosh of the joint's and the lamp's

vec4 heights_of(vec4 x) {
    return vec4(x.xyz, -x.w) * mirrors;
}

vec4 mirror_of_least(vec4 values, float least) {
    if (values.x == least) return mirrors[0];
    if (values.y == least) return mirrors[1];
    return values.z == least ? mirrors[2] : mirrors[3];
}

float least_of(vec4 values) {
    return min(min(values.x, values.y), min(values.z, values.w));
}

Ray camera_ray(LensRay lens_ray) {
    Ray ray = ray_from_lens(lens_ray);
    mat4 boost = boost_to(lifted(camera_point));
    vec4 on_lens = lifted(camera_frame * ray.origin.xyz);
    vec4 p = boost * on_lens, v = boost * from_frame(on_lens, camera_frame * ray.direction.xyz);
    for (vec4 heights = heights_of(p); least_of(heights) < -1e-5 * p.w; heights = heights_of(p)) {
        vec4 mirror = mirror_of_least(heights, least_of(heights));
        p = mirrored(p, mirror);
        v = mirrored(v, mirror);
    }
    return Ray(vec4(p.xyz, 0.0), vec4(normalize(in_frame(p, v)), 1e30));
}

const int STRAGGLERS = 16;

// Its `hit` holds the ray as far as it has got, with e^distance for the distance until it is done.
struct Search {
    Hit hit;
    float limit; // e^distance too; 0 when done
    bool sees_lamps;
    float cost;
};

// Lamps are out of the camera's sight, like a photographer's, or they would hide the lattice.
Search begin_search(Ray ray, int purpose, Sampler numbers) {
    // By then the haze has taken all but a thousandth, or a cell is a millionth of a radian.
    float horizon = min(7.0 / haze.w, 14.0);
    vec4 p = lifted(ray.origin.xyz);
    Hit start = Hit(p, from_frame(p, ray.direction.xyz), 1.0, NO_SHAPE, 0u);
    return Search(start, exp(min(horizon, ray.direction.w)), purpose != CAMERA_RAY, 0.0);
}

bool is_done(Search search) {
    return search.limit == 0.0;
}

vec3 light_passed(Search search) {
    return vec3(is_miss(search.hit));
}

// The tanh of the distance at which a x^2 + 2 b x + c turns negative, or 2 if it does not. A ray
// that is leaving a solid never meets it, and one that has just been rounded into it still does.
float entry(float a, float b, float c) {
    float discriminant = b * b - a * c;
    float root = c / (sqrt(max(discriminant, 0.0)) - b);
    return b < 0.0 && discriminant > 0.0 && root > -1e-4 ? root : 2.0;
}

float enter_ball(vec4 centre, float cosh_radius, vec4 p, vec4 v) {
    float at = minkowski(centre, p), pace = minkowski(centre, v);
    float squared = cosh_radius * cosh_radius;
    return entry(pace * pace + squared, at * pace, at * at - squared);
}

vec2 across_beam(vec4 x) {
    return vec2(minkowski(beam_planes[0], x), minkowski(beam_planes[1], x));
}

float enter_beam(vec4 p, vec4 v) {
    vec2 at = across_beam(p), pace = across_beam(v);
    return entry(
        dot(pace, pace) + radii.x * radii.x, dot(at, pace), dot(at, at) - radii.x * radii.x
    );
}

// Crosses the tetrahedron once.
void advance(inout Search search) {
    vec4 p = search.hit.point, v = search.hit.tangent;
    vec4 descents = -heights_of(v);
    vec4 exits =
        mix(vec4(2.0), max(heights_of(p), 0.0) / descents, greaterThan(descents, vec4(1e-7)));
    vec4 ends = vec4(enter_beam(p, v), enter_ball(corner, radii.y, p, v), 2.0, least_of(exits));
    if (search.sees_lamps) ends.z = enter_ball(ORIGIN, radii.z, p, v);
    float end = min(least_of(ends), 0.999);
    vec2 turn = vec2(1.0, end) * inversesqrt(1.0 - end * end);
    flow_by(p, v, turn);
    search.hit.distance *= turn.x + turn.y;
    search.cost += 1.0;

    // The count is a guard against rounding, for a ray along the line where two mirrors meet.
    bool is_spent = search.hit.distance >= search.limit || search.cost > 1000.0;
    if (is_spent || end < ends.w) {
        search.hit.shape = end == ends.x ? BEAM : (end == ends.y ? JOINT : LAMP);
        search.hit.distance = log(search.hit.distance);
        if (is_spent) search.hit.shape = NO_SHAPE;
        search.limit = 0.0;
    } else {
        v = mirrored(v, mirror_of_least(exits, ends.w));
        if (ends.w == exits.w) {
            search.hit.cells_crossed++;
            renormalise(p, v);
        }
    }
    search.hit.point = p;
    search.hit.tangent = v;
}

uint material_at(Hit hit) {
    return hit.shape;
}

Surface surface_at(Ray ray, Hit hit) {
    vec4 p = lifted(hit.point.xyz);
    vec4 outward = hit.shape == JOINT ? -corner : -ORIGIN;
    if (hit.shape == BEAM) outward = beam_planes * vec4(across_beam(p), 0.0, 0.0);
    vec3 normal = normalize(in_frame(p, tangent_part(p, outward)));
    vec3 view = -normalize(in_frame(p, hit.tangent));
    return Surface(
        Place(p.xyz, 0.0), view, normal, normal, true, Paint(hit.shape, vec4(0.0), vec4(1.0))
    );
}

// Only the lamp of a point's own cell is aimed at. It is at the origin, so its direction is -X.
float lamp_cap(vec3 point) {
    return cap_filled(point, sqrt(radii.z * radii.z - 1.0));
}

float lamp_density(Ray ray, Hit hit) {
    return hit.shape == LAMP && hit.cells_crossed == 0u
               ? 1.0 / (2.0 * PI * lamp_cap(ray.origin.xyz))
               : 0.0;
}

Lamplight sample_lamps(Surface surface, vec2 choice, vec2 u) {
    vec4 p = lifted(surface.place.point);
    float cap = lamp_cap(p.xyz);
    vec3 direction = direction_in_cap(-p.xyz, cap, u);
    float end = enter_ball(ORIGIN, radii.z, p, from_frame(p, direction));
    float density = end > 0.0 && end < 1.0 ? 1.0 / (2.0 * PI * cap) : 0.0;
    return Lamplight(
        direction, 0.998 * atanh(clamp(end, 0.0, 0.999)), materials[LAMP].emission.rgb, density,
        false
    );
}
