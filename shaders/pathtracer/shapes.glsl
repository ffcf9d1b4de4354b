// Rays, triangles and spheres, and where they meet. A box is its twelve triangles.

// A triangle's corners; or a sphere's centre in `a` and radius in b.x. The fourth components hold
// its material with the flags below, the number of its `corners`, and its chance among the lamps.
// The first two have bit 30 set, since as floats they would else be denormal, and might be flushed.
struct Shape {
    vec4 a;
    vec4 b;
    vec4 c;
};

const uint IS_SPHERE = 1u << 24;
const uint HAS_CORNERS = 1u << 25;
const uint HAS_HOLES = 1u << 26;
const uint HIDES_BACK = 1u << 27; // from the camera only, so that it still blocks light

const uint NO_SHAPE = 0xFFFFFFFFu;
const uint FLOOR = 0xFFFFFFFEu;

layout(std430) readonly buffer Shapes { Shape shapes[]; };

struct Ray {
    vec4 origin;
    vec4 direction; // and how far it reaches
};

struct Hit {
    vec2 weights; // of a triangle's second and third corners
    float distance;
    uint shape;
};

struct Place {
    vec3 point;
    float clearance; // how far off the surface a ray must start, not to meet it again
};

#include "tracing/space.glsl"

bool has_flag(Shape shape, uint flag) {
    return (floatBitsToUint(shape.a.w) & flag) != 0u;
}

bool is_sphere(Shape shape) {
    return HAS_SPHERES != 0 && has_flag(shape, IS_SPHERE);
}

uint material_of(Shape shape) {
    return floatBitsToUint(shape.a.w) & (IS_SPHERE - 1u);
}

uint number_of(Shape shape) {
    return floatBitsToUint(shape.b.w) & 0x3FFFFFFFu;
}

// As long as twice the triangle's area.
vec3 area_vector(Shape triangle) {
    return cross(triangle.b.xyz - triangle.a.xyz, triangle.c.xyz - triangle.a.xyz);
}

// Two rows that flatten space along a ray, so that the ray becomes the point (0, 0).
struct Shear {
    vec3 across;
    vec3 down;
};

Shear shear_along(vec3 direction) {
    vec3 size = abs(direction);
    if (size.x > max(size.y, size.z)) {
        vec2 slopes = -direction.yz / direction.x;
        return Shear(vec3(slopes.x, 1.0, 0.0), vec3(slopes.y, 0.0, 1.0));
    }
    if (size.y > size.z) {
        vec2 slopes = -direction.xz / direction.y;
        return Shear(vec3(1.0, slopes.x, 0.0), vec3(0.0, slopes.y, 1.0));
    }
    vec2 slopes = -direction.xy / direction.z;
    return Shear(vec3(1.0, 0.0, slopes.x), vec3(0.0, 1.0, slopes.y));
}

vec2 sheared(Shear shear, vec3 offset) {
    return vec2(dot(shear.across, offset), dot(shear.down, offset));
}

// Woop, Benthin and Wald, "Watertight ray/triangle intersection" (2013). Two triangles compare the
// same two products for the edge that they share, so no ray slips between them. Comparing, unlike
// subtracting, leaves a compiler nothing to fuse. A miss has the distance 0.
Hit meet_triangle(Shape triangle, vec3 origin, vec3 direction, Shear shear) {
    vec3 to_first = triangle.a.xyz - origin;
    vec2 a = sheared(shear, to_first);
    vec2 b = sheared(shear, triangle.b.xyz - origin);
    vec2 c = sheared(shear, triangle.c.xyz - origin);
    vec3 left = vec3(b.x * c.y, c.x * a.y, a.x * b.y);
    vec3 right = vec3(b.y * c.x, c.y * a.x, a.y * b.x);
    if (any(lessThan(left, right)) && any(greaterThan(left, right))) {
        return Hit(vec2(0.0), 0.0, NO_SHAPE);
    }

    vec3 areas = left - right;
    float whole = areas.x + areas.y + areas.z;
    // From the plane, the distance stays exact near the middle of a vast triangle.
    vec3 normal = area_vector(triangle);
    float along = dot(to_first, normal) / dot(direction, normal);
    return Hit(areas.yz / whole, whole != 0.0 ? along : 0.0, NO_SHAPE);
}

// The nearer and the farther distance, or zeros. The form is that of Haines and others,
// "Precision improvements for ray/sphere intersection" (2019).
vec2 meet_sphere(Shape sphere, vec3 origin, vec3 direction) {
    vec3 to_centre = sphere.a.xyz - origin;
    float radius = sphere.b.x, middle = dot(to_centre, direction);
    vec3 aside = to_centre - middle * direction;
    float squared = radius * radius - dot(aside, aside);
    if (squared <= 0.0) return vec2(0.0);
    float larger = middle + (middle < 0.0 ? -sqrt(squared) : sqrt(squared));
    float smaller = (dot(to_centre, to_centre) - radius * radius) / larger;
    return vec2(min(smaller, larger), max(smaller, larger));
}
