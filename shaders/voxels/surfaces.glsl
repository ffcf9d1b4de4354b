// The faces of blocks, and the floor, as surfaces for tracing/space.glsl. A kind of block is the
// material of the same number, and the floor has material 0. A cell is 1 across.
#include "voxels/grid.glsl"

const uint NO_SHAPE = 0xFFFFFFFFu;
const uint FLOOR = 0u;
const int NO_FACE = 6; // of a ray that began inside a block

struct Ray {
    vec4 origin;
    vec4 direction; // and how far it reaches
};

struct Hit {
    ivec4 cell; // that the ray comes into, and by which face
    float distance;
    uint shape; // the kind whose surface it is
    uint before; // the kind of glass that the ray came through, or 0
};

struct Place {
    vec3 point;
    float outer_ior;
};

#define SOLIDS_TOUCH
#include "tracing/space.glsl"

uniform vec3 camera_position;
uniform mat3 camera_frame;

bool is_miss(Hit hit) {
    return hit.shape == NO_SHAPE;
}

bool is_block(Hit hit) {
    return !is_miss(hit) && hit.shape != FLOOR;
}

bool is_glass(uint kind) {
    return HAS_TRANSMISSION != 0 && materials[kind].solid_ior > 0.0;
}

bool is_opaque(uint kind) {
    return kind != 0u && !is_glass(kind);
}

// From glass into the air.
bool is_leaving(Hit hit) {
    return hit.before != 0u && hit.shape == hit.before;
}

// The block whose surface was hit.
ivec3 block_of(Hit hit) {
    return is_leaving(hit) ? hit.cell.xyz + normal_of(hit.cell.w) : hit.cell.xyz;
}

uint material_at(Hit hit) {
    return hit.shape;
}

Ray camera_ray(LensRay ray) {
    vec3 direction = normalize(camera_frame * ray.direction);
    return Ray(vec4(camera_position + camera_frame * ray.origin, 0.0), vec4(direction, 1e30));
}

// The point is exactly on its face, so the walk starts on whichever side the direction leads to.
Ray ray_from(Surface surface, vec3 direction, float reach) {
    return Ray(vec4(surface.place.point, 0.0), vec4(direction, reach));
}

// `offset` is from the cell's corner. The result keeps off the edges, where other faces begin.
vec3 on_face(ivec3 cell, int face, vec3 offset) {
    const float LEAST = 1.0 / 4096.0; // a float can still hold this beside the longest side
    vec3 normal = vec3(normal_of(face));
    return vec3(cell) + mix(clamp(offset, LEAST, 1.0 - LEAST), max(normal, 0.0), abs(normal));
}

// Makes each block a little lighter or darker than the next.
float grain_of(Hit hit) {
    ivec3 block = block_of(hit);
    uint state = uint(block.x + 2048 * block.z) + 0x9E3779B9u * uint(block.y);
    return 1.0 - param_grain * random_float(state) * materials[hit.shape].roughness;
}

Surface surface_at(Ray ray, Hit hit) {
    vec3 view = -ray.direction.xyz, face = vec3(normal_of(hit.cell.w));
    vec3 point = ray.origin.xyz + hit.distance * ray.direction.xyz;
    Paint paint = Paint(hit.shape, vec4(0.0), vec4(1.0));
    float outer_ior = 1.0;
    if (hit.cell.w == NO_FACE) { // it is dark in there
        face = view;
        paint = Paint(FLOOR, vec4(0.0), vec4(0.0));
    } else if (hit.shape == FLOOR) {
        point.y = 0.0;
    } else {
        point = on_face(hit.cell.xyz, hit.cell.w, point - vec3(hit.cell.xyz));
        paint.tint = vec4(grain_of(hit));
        if (hit.before != 0u && !is_leaving(hit) && is_glass(hit.shape)) {
            // This one surface is both the way out of one glass and the way into another.
            outer_ior = materials[hit.before].solid_ior;
            paint.tint *= materials[hit.before].colour;
        }
    }
    return Surface(Place(point, outer_ior), view, face, face, !is_leaving(hit), paint);
}

vec4 heading_of(Ray ray) {
    return vec4(ray.direction.xyz, 1.0);
}

vec4 towards_sky(Surface surface, vec3 heading) {
    return vec4(heading, 1.0);
}
