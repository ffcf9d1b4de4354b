// Finds what a ray hits: the first place where the kind of cell changes, or else the floor. So
// touching blocks of one glass are one body, with no surfaces inside it.
#include "voxels/surfaces.glsl"
#include "voxels/walk.glsl"

// So many that NVIDIA's OpenGL spares its registers, which nearly doubles its speed.
#define WALKERS 768
const int STRAGGLERS = 12;
const int LEAPS_AT_A_TIME = 6;
const float FLOOR_REACH = 1e6;

struct Search {
    Walk walk;
    Hit hit;
    bool is_over;
    float cost; // steps taken
};

// Until something is found, the hit is the floor or the end of the ray.
Search begin_search(Ray ray, int purpose, Sampler numbers) {
    Hit hit = Hit(ivec4(0, 0, 0, 1), ray.direction.w, NO_SHAPE, 0u);
    float height = ray.origin.y, descent = -ray.direction.y;
    if (param_floor && height >= 0.0 && height < descent * min(hit.distance, FLOOR_REACH)) {
        hit.distance = height / descent;
        hit.shape = FLOOR;
    }
    Walk walk = begin_walk(ray.origin.xyz, ray.direction.xyz);
    if (purpose == CAMERA_RAY && param_x_ray && walk.axis == NO_AXIS) {
        while (is_opaque(kind_at(cell_of(walk)))) leave_box(walk, walk.cell);
    }
    return Search(walk, hit, false, 0.0);
}

bool is_done(Search search) {
    return search.is_over;
}

vec3 light_passed(Search search) {
    return vec3(float(is_miss(search.hit)));
}

// A ray that is bound for the floor meets any block first, however the distances round.
bool is_in_reach(Search search) {
    return search.walk.distance < search.hit.distance || search.hit.shape == FLOOR;
}

// In the air. True once there is no more of that to cross.
bool has_landed(inout Search search) {
    search.cost += 1.0;
    return !is_inside(search.walk) || !is_in_reach(search) || !leap(search.walk);
}

// Looks at the cell where the walk has landed, and either ends there or takes a step in glass.
void examine(inout Search search) {
    ivec3 cell = cell_of(search.walk);
    uint kind = kind_at(cell), before = search.hit.before;
    bool is_first = search.walk.axis == NO_AXIS;
    if (HAS_TRANSMISSION != 0 && is_in_reach(search)
        && (is_first ? is_glass(kind) : kind == before && kind != 0u)) {
        search.hit.before = kind;
        search.cost += 1.0;
        leave_box(search.walk, search.walk.cell);
        return;
    }
    search.is_over = true;
    bool is_on_floor = search.hit.shape == FLOOR && cell.y < 0;
    if ((kind | before) == 0u || !is_in_reach(search) || is_on_floor) return;
    ivec4 entered = ivec4(cell, is_first ? NO_FACE : face_of(search.walk));
    search.hit = Hit(entered, search.walk.distance, kind == 0u ? before : kind, before);
}

void advance(inout Search search) {
    bool is_landed = search.hit.before != 0u;
    for (int i = 0; i < LEAPS_AT_A_TIME && !is_landed; i++) is_landed = has_landed(search);
    if (is_landed) examine(search);
}

// For kernels whose threads have nothing else to do meanwhile.
Hit first_hit(Ray ray, int purpose) {
    Search search = begin_search(ray, purpose, Sampler(STEADY_INDEX, 0u));
    while (!has_landed(search)) {}
    while (!search.is_over) examine(search);
    return search.hit;
}
