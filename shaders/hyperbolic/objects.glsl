// A world of objects: finds what a ray hits, and what is there.
#include "hyperbolic/march.glsl"

// A ball around a body: its centre and that point's excess, then its `stretched` radius, squared.
// The list is padded to a multiple of 32.
struct Bound {
    vec4 centre;
    vec4 size;
};

layout(std430) readonly buffer Bounds { Bound bounds[]; };
uniform uint body_count;

const uint IS_TILED = 1u << 31; // in a body's `material`

Ray camera_ray(LensRay ray) {
    return ray_from_lens(ray);
}

uint material_at(Hit hit) {
    return bodies[hit.shape].material & ~IS_TILED;
}

// Right-angled pentagons meet in fours, and each is cut into ten triangles, light and dark in turn.
// Mirroring a point in the middle pentagon's sides brings it home, changing colour each time.
bool is_on_dark_tile(vec2 at) {
    const float SINH_INRADIUS = 0.66874030;
    const float COSH_INRADIUS = 1.20300191;
    vec4 p = lifted(vec3(k * at, 0.0));
    vec2 bearing = at; // which still means something in flat space
    bool is_dark = false;
    while (p.w < 1e6 && dot(bearing, bearing) > 0.0) {
        float sides = atan(bearing.y, bearing.x) * 2.5 / PI;
        vec4 wall = vec4(COSH_INRADIUS * on_circle(round(sides) / 5.0), 0.0, SINH_INRADIUS);
        if (minkowski(p, wall) < 1e-5 * p.w) return is_dark != (sides > round(sides));
        p = lifted(mirrored(p, wall).xyz);
        bearing = p.xy;
        is_dark = !is_dark;
    }
    return is_dark;
}

// Maps lie as they do in flat space. `right` and `up` are their directions, in the body's axes.
Paint paint_at(uint body, vec3 at, out vec3 right, out vec3 up) {
    Paint paint = Paint(bodies[body].material & ~IS_TILED, vec4(0.0), vec4(1.0));
    vec2 uv = vec2(at.x, -at.y) + 0.5;
    right = vec3(1.0, 0.0, 0.0);
    up = vec3(0.0, 1.0, 0.0);
    if (is_of_kind(body, SPHERE)) {
        uv = chart_of(vec3(at.xy, -at.z));
        right = vec3(at.z, 0.0, -at.x);
    } else if (is_of_kind(body, TUBE)) {
        uv = vec2(atan(at.y, at.x) / (2.0 * PI), -unstretched(at.z / w_of(vec3(at.xy, 0.0))));
        right = vec3(-at.y, at.x, 0.0);
        up = vec3(0.0, 0.0, 1.0);
    } else if (is_of_kind(body, BOX)) {
        vec3 size = bodies[body].size.xyz, face = size.z == 0.0 ? vec3(0, 0, 1) : nearest_face(at, size);
        up = face.y == 0.0 ? up : vec3(0.0, 0.0, -face.y);
        right = cross(up, face);
        vec3 across = at / (w_of(at) * max(size, 1e-30));
        uv = 0.5 + 0.5 * vec2(dot(right.xy, across.xy) + right.z * clamp(across.z, -1.0, 1.0), -up.y * across.y - up.z * clamp(across.z, -1.0, 1.0));
    } else if (bodies[body].material >= IS_TILED) {
        // A horosphere is flat in itself, so squares tile it.
        bool is_dark = bodies[body].kind == PLANE ? is_on_dark_tile(at.xy) : fract(dot(floor(2.0 * at.xy), vec2(0.5))) > 0.25;
        paint.tint.rgb = vec3(is_dark ? 0.3 : 1.0);
    }
    paint.uv = vec4(uv, uv);
    return paint;
}

Surface surface_at(Ray ray, Hit hit) {
    uint body = hit.shape;
    vec3 near = flowed(ray.origin.xyz, ray.direction.xyz, hit.distance * 0.999996);
    vec3 view = -direction_later(ray.origin.xyz, ray.direction.xyz, near);
    vec4 gauged = gauge(body, near);
    vec3 outward = normalize(gauged.xyz), normal = outward;
    // Across the line of sight, a point's rounding grows with its coordinates.
    float clearance = 2e-6 * length(near) + 1e-5 * bodies[body].radius;
    Place place = Place(point_seen_from(-near, -gauged.w * outward), clearance);

    Paint paint = Paint(material_at(hit), vec4(0.0), vec4(1.0));
    if (bodies[body].material >= IS_TILED || (HAS_MAPS != 0 && has_maps(paint))) {
        Chart chart = chart_at(body, near);
        vec3 right, up;
        paint = paint_at(body, chart.at, right, up);
        if (has_normal_map(paint)) normal = mapped_normal(paint, outward, chart.gradients * right, chart.gradients * up);
    }
    bool is_front = dot(view, outward) > 0.0;
    return Surface(place, view, is_front ? outward : -outward, is_front ? normal : -normal, is_front, paint);
}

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
    return search.next_body >= body_count;
}

// A bit for each of 32 bodies whose bound the ray may meet. It takes two Minkowski products for
// each, as the textbook does, and leans towards yes by more than their rounding.
uint candidates(Ray ray, uint first) {
    vec3 point = ray.origin.xyz, direction = ray.direction.xyz;
    float w = w_of(point), outwards = dot(point, direction);
    vec4 tangent = vec4(direction + point * (k * k * outwards / (1.0 + w)), -k * k * outwards);
    vec4 place = vec4(-point, w * 0.999996);
    float own_excess = excess_of(point) * 0.999996;

    uint found = 0u;
    for (uint i = 0u; i < 32u; i++) {
        Bound bound = bounds[first + i];
        float excess = max(dot(place, bound.centre) + own_excess, 0.0);
        float ahead = max(dot(tangent, bound.centre) - outwards, 0.0);
        if (excess * (2.0 + k * k * excess) - ahead * ahead < bound.size.x) found |= 1u << i;
    }
    return found;
}

const bool FILTERS = HAS_PUNCTUALS != 0 && HAS_TRANSMISSION != 0;

vec3 light_passed(Search search) {
    return is_miss(search.hit) ? (FILTERS ? search.filtered : vec3(1.0)) : vec3(0.0);
}

void consider(inout Search search, Hit hit, uint side) {
    if (hit.distance <= 0.0 || hit.distance >= search.hit.distance) return;
    bool may_filter = FILTERS && search.purpose == PUNCTUAL_RAY;
    if (may_filter || (HAS_ALPHA != 0 && has_holes(material_at(hit)))) {
        Surface surface = surface_at(search.ray, hit);
        if (!is_stopped(search.numbers, 2u * hit.shape + side, coverage_of(surface.paint))) return;
        if (may_filter) search.filtered *= clearness(surface.paint, dot(surface.view, surface.face));
        if (may_filter && largest(search.filtered) > 0.0) return;
    }
    search.hit = hit;
}

void advance(inout Search search) {
    vec3 origin = search.ray.origin.xyz, direction = search.ray.direction.xyz;
    uint first = search.next_body;
    search.next_body += 32u;
    for (uint due = candidates(search.ray, first); due != 0u; due &= due - 1u) {
        uint body = first + uint(findLSB(due));
        search.cost += 1.0;
        vec2 along = vec2(0.0);
        if (IS_MARCHED != 0) {
            float reach = min(search.hit.distance, 15.0 / max(k, 1e-3));
            along.x = march(body, origin, direction, 0.0, reach);
            if ((HAS_ALPHA != 0 || FILTERS) && along.x > 0.0) along.y = march(body, origin, direction, along.x + LEAST_RETREAT, reach);
        } else {
            along = meet(body, origin, direction);
        }
        if (along.y == along.x) along.y = 0.0; // a quad's two faces are one
        consider(search, hit_at(along.x, body), 0u);
        consider(search, hit_at(along.y, body), 1u);
        if (search.purpose >= SHADOW_RAY && !is_miss(search.hit)) {
            search.next_body = body_count;
            break;
        }
    }
}
