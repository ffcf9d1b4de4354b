// Finds which body a ray hits.
#include "hyperbolic/march.glsl"
#include "hyperbolic/surfaces.glsl"

// A sphere's centre and that point's excess, then a little over its `stretched` radius, squared.
// The list is padded to a multiple of 32.
struct Bound {
    vec4 centre;
    vec4 size;
};

layout(std430) readonly buffer Bounds { Bound bounds[]; };
uniform uint sphere_count;
uniform uint body_count;

const int STRAGGLERS = 0;
const uint BATCH = 8u; // of bounds loaded together; all 32 would take too many registers

struct Search {
    Ray ray;
    Hit hit;
    uint next_body;
    int purpose;
    Sampler numbers;
    vec3 filtered; // what the glass on a punctual ray's way lets through
    float cost;
};

Search begin_search(Ray ray, int purpose, Sampler numbers) {
    return Search(ray, hit_at(ray.direction.w, NO_SHAPE), 0u, purpose, numbers, vec3(1.0), 0.0);
}

bool is_done(Search search) {
    return search.next_body > 0u && search.next_body >= sphere_count;
}

// A bit for each of 32 spheres that the ray may meet. It takes two Minkowski products for each, as
// the textbook does, and leans towards yes by more than their rounding.
uint candidates(Ray ray, uint first) {
    vec3 point = ray.origin.xyz, direction = ray.direction.xyz;
    float w = w_of(point), outwards = dot(point, direction);
    vec4 tangent = vec4(direction + point * (k * k * outwards / (1.0 + w)), -k * k * outwards);
    vec4 place = vec4(-point, w * 0.999996);
    float own_excess = excess_of(point) * 0.999996;

    uint found = 0u;
    for (uint batch = 0u; batch < min(sphere_count - first, 32u); batch += BATCH) {
        uint met = 0u;
        for (uint i = 0u; i < BATCH; i++) {
            Bound bound = bounds[first + batch + i];
            float excess = max(dot(place, bound.centre) + own_excess, 0.0);
            float ahead = max(dot(tangent, bound.centre) - outwards, 0.0);
            if (excess * (2.0 + k * k * excess) - ahead * ahead < bound.size.x) met |= 1u << i;
        }
        found |= met << batch;
    }
    return found;
}

const bool FILTERS = HAS_PUNCTUALS != 0 && HAS_TRANSMISSION != 0;

vec3 light_passed(Search search) {
    return is_miss(search.hit) ? (FILTERS ? search.filtered : vec3(1.0)) : vec3(0.0);
}

void consider(inout Search search, Hit hit, uint side) {
    if (hit.distance <= 0.0 || hit.distance >= search.hit.distance) return;
    if (HAS_ALPHA != 0 && has_holes(material_at(hit))) {
        float coverage = coverage_of(paint_of(search.ray, hit));
        if (!is_stopped(search.numbers, 2u * hit.shape + side, coverage)) return;
    }
    if (FILTERS && search.purpose == PUNCTUAL_RAY) {
        Surface surface = surface_at(search.ray, hit);
        search.filtered *= clearness(surface.paint, dot(surface.view, surface.face));
        if (largest(search.filtered) > 0.0) return;
    }
    search.hit = hit;
}

// `along` is where the closed form says that the ray crosses it.
void test_body(inout Search search, uint body, vec2 along) {
    vec3 origin = search.ray.origin.xyz, direction = search.ray.direction.xyz;
    bool may_pass = HAS_ALPHA != 0 || FILTERS;
    search.cost += 1.0;
    if (IS_MARCHED != 0) {
        float reach = min(search.hit.distance, 15.0 / max(k, 1e-3));
        along.x = march(body, origin, direction, 0.0, reach);
        along.y = may_pass && along.x > 0.0
                      ? march(body, origin, direction, along.x + LEAST_RETREAT, reach)
                      : 0.0;
    }
    for (uint side = 0u; side < (may_pass && along.y > 0.0 ? 2u : 1u); side++) {
        consider(search, hit_at(side == 0u ? along.x : along.y, body), side);
    }
}

// Spheres come first among the bodies, 32 at a time. All threads then test the others together.
void advance(inout Search search) {
    vec3 origin = search.ray.origin.xyz, direction = search.ray.direction.xyz;
    uint first = search.next_body;
    for (uint due = candidates(search.ray, first); due != 0u; due &= due - 1u) {
        uint body = first + uint(findLSB(due));
        test_body(search, body, meet_sphere(body, origin, direction));
    }
    search.next_body += 32u;
    if (KINDS != 1 << SPHERE && is_done(search)) {
        for (uint body = sphere_count; body < body_count; body++) {
            test_body(search, body, meet_other(body, origin, direction));
        }
    }
    if (search.purpose >= SHADOW_RAY && !is_miss(search.hit)) search.next_body = NO_SHAPE;
}
