// Finds what a ray hits, a step of the tree at a time.
#include "lib/bvh.glsl"
#include "pathtracer/surfaces.glsl"

// In a deep tree, a thread that tests many shapes in a row keeps the others from their nodes.
uniform int items_at_a_time;

const int STRAGGLERS = 16;

struct Search {
    Walk walk;
    vec3 direction;
    Shear shear;
    Hit hit; // the nearest so far
    int purpose;
    Sampler numbers;
    vec3 filtered; // what the glass on a punctual ray's way lets through
    float cost; // nodes visited and shapes tested
};

const bool FILTERS = HAS_PUNCTUALS != 0 && HAS_TRANSMISSION != 0;

vec3 light_passed(Search search) {
    return is_miss(search.hit) ? (FILTERS ? search.filtered : vec3(1.0)) : vec3(0.0);
}

void accept(inout Search search, Hit hit) {
    if (FILTERS && search.purpose == PUNCTUAL_RAY
        && materials[material_at(hit)].transmission > 0.0) {
        Surface glass =
            surface_at(Ray(vec4(search.walk.origin, 0.0), vec4(search.direction, 0.0)), hit);
        search.filtered *= clearness(glass.paint, dot(glass.view, glass.face));
        if (largest(search.filtered) > 0.0) return;
    }
    search.hit = hit;
    if (search.purpose >= SHADOW_RAY) abandon(search.walk);
}

// It fades out towards its rim, and is not there from below.
void meet_floor(inout Search search) {
    vec3 from_centre = search.walk.origin - floor_disc.xyz;
    float height = dot(from_centre, floor_normal), descent = -dot(search.direction, floor_normal);
    if (height <= 0.0 || height >= descent * search.hit.distance) return;
    float along = height / descent;
    float outwards = length(from_centre + along * search.direction) / floor_disc.w;
    if (is_stopped(search.numbers, FLOOR, 1.0 - smoothstep(0.25, 1.0, outwards))) {
        accept(search, Hit(vec2(0.0), along, FLOOR));
    }
}

Search begin_search(Ray ray, int purpose, Sampler numbers) {
    vec3 direction = ray.direction.xyz;
    Hit none = Hit(vec2(0.0), ray.direction.w, NO_SHAPE);
    Walk walk = begin_walk(ray.origin.xyz, direction);
    Search search =
        Search(walk, direction, shear_along(direction), none, purpose, numbers, vec3(1.0), 0.0);
    if (HAS_FLOOR != 0) meet_floor(search);
    return search;
}

bool is_done(Search search) {
    return is_over(search.walk);
}

bool is_nearer(Search search, float along) {
    return along > 0.0 && along < search.hit.distance;
}

bool may_be_passed(Shape shape) {
    return HAS_ALPHA != 0 && has_flag(shape, HAS_HOLES);
}

bool stops_at_sphere(Search search, Shape sphere, float along, uint side) {
    if (!is_nearer(search, along)) return false;
    if (!may_be_passed(sphere)) return true;
    vec3 outward = normalize(search.walk.origin - sphere.a.xyz + along * search.direction);
    return is_stopped(
        search.numbers, number_of(sphere) + side, coverage_of(paint_sphere(sphere, outward))
    );
}

void test_shape(inout Search search, uint index) {
    Shape shape = shapes[index];
    search.cost += 1.0;
    if (is_sphere(shape)) {
        vec2 along = meet_sphere(shape, search.walk.origin, search.direction);
        for (uint side = 0u; side < 2u; side++) {
            float crossing = side == 0u ? along.x : along.y;
            if (stops_at_sphere(search, shape, crossing, side << 30)) {
                accept(search, Hit(vec2(0.0), crossing, index));
            }
        }
        return;
    }
    Hit hit = meet_triangle(shape, search.walk.origin, search.direction, search.shear);
    if (!is_nearer(search, hit.distance)) return;
    bool may_be_hidden = search.purpose == CAMERA_RAY && param_hide_backs
                         && has_flag(shape, HIDES_BACK);
    if (may_be_hidden && dot(area_vector(shape), search.direction) > 0.0) return;
    hit.shape = index;
    // Named by its own number, since its place in the tree differs from one build to the next.
    uint name = number_of(shape);
    if (!may_be_passed(shape)
        || is_stopped(search.numbers, name, coverage_of(paint_triangle(shape, hit.weights)))) {
        accept(search, hit);
    }
}

void advance(inout Search search) {
    if (!has_item(search.walk)) {
        visit_node(search.walk, search.hit.distance);
        search.cost += 1.0;
    }
    for (int i = 0; i < items_at_a_time && has_item(search.walk); i++) {
        uint index = next_item(search.walk);
        test_shape(search, index);
    }
}
