// What is at a hit, and how rays leave it. No fixed epsilon keeps them off the surface: each
// clearance bounds the rounding for that shape, so it holds at any scale and position.
#include "pathtracer/shapes.glsl"

const float ROUNDING = 1.0 / 2097152.0; // four times float32's spacing at 1

struct Vertex {
    vec4 uv; // both sets
    uvec4 packed_words; // the normal, the tangent, and the colour as four halves
};

layout(std430) readonly buffer Vertices { Vertex vertices[]; };
layout(std430) readonly buffer Corners { uvec4 corners[]; }; // three vertices, and these flags:

const uint HAS_NORMALS = 1u;
const uint HAS_TANGENTS = 2u;

uniform vec3 camera_position;
uniform mat3 camera_frame;
uniform vec4 floor_disc; // its centre and radius
uniform vec3 floor_normal;
uniform uint floor_material;

Ray camera_ray(LensRay ray) {
    vec3 direction = normalize(camera_frame * ray.direction);
    return Ray(vec4(camera_position + camera_frame * ray.origin, 0.0), vec4(direction, 1e30));
}

Ray ray_from(Surface surface, vec3 direction, float reach) {
    float clearance = surface.place.clearance;
    vec3 lift = surface.face * (dot(direction, surface.face) < 0.0 ? -clearance : clearance);
    return Ray(vec4(surface.place.point + lift, 0.0), vec4(direction, reach));
}

vec4 heading_of(Ray ray) {
    return vec4(ray.direction.xyz, 1.0);
}

vec4 towards_sky(Surface surface, vec3 heading) {
    return vec4(heading, 1.0);
}

bool is_miss(Hit hit) {
    return hit.shape == NO_SHAPE;
}

bool is_floor(Hit hit) {
    return HAS_FLOOR != 0 && hit.shape == FLOOR;
}

uint material_at(Hit hit) {
    return is_floor(hit) ? floor_material : material_of(shapes[hit.shape]);
}

// From a point of the octahedron, unfolded to a square with 16 bits a side.
vec3 unpack_direction(uint word) {
    vec2 square = vec2(word & 0xFFFFu, word >> 16) / 32767.0 - 1.0;
    float height = 1.0 - abs(square.x) - abs(square.y);
    vec2 fold = max(-height, 0.0) * (2.0 * step(0.0, square) - 1.0);
    return normalize(vec3(square - fold, height));
}

vec4 colour_at(Vertex vertex) {
    return vec4(unpackHalf2x16(vertex.packed_words.z), unpackHalf2x16(vertex.packed_words.w));
}

#define BLEND(a, b, c, weights) ((a) + weights.x * ((b) - (a)) + weights.y * ((c) - (a)))

vec3 blended_direction(uvec3 words, vec2 weights) {
    vec3 a = unpack_direction(words.x);
    return BLEND(a, unpack_direction(words.y), unpack_direction(words.z), weights);
}

Paint paint_triangle(Shape triangle, vec2 weights) {
    Paint paint = Paint(material_of(triangle), vec4(0.0), vec4(1.0));
    if (HAS_VERTICES == 0 || !has_flag(triangle, HAS_CORNERS)) return paint;
    uvec4 at = corners[number_of(triangle)];
    Vertex a = vertices[at.x], b = vertices[at.y], c = vertices[at.z];
    paint.uv = BLEND(a.uv, b.uv, c.uv, weights);
    paint.tint = BLEND(colour_at(a), colour_at(b), colour_at(c), weights);
    return paint;
}

Paint paint_sphere(Shape sphere, vec3 outward) {
    // Seen from outside, longitude runs the other way than in the sky.
    vec2 chart = HAS_MAPS != 0 ? chart_of(vec3(outward.xy, -outward.z)) : vec2(0.0);
    return Paint(material_of(sphere), vec4(chart, chart), vec4(1.0));
}

vec3 shading_normal(Shape triangle, vec2 weights, vec3 outward, Paint paint) {
    if (HAS_VERTICES == 0 || !has_flag(triangle, HAS_CORNERS)) return outward;
    uvec4 at = corners[number_of(triangle)];
    Vertex a = vertices[at.x], b = vertices[at.y], c = vertices[at.z];
    vec3 normal = outward;
    if ((at.w & HAS_NORMALS) != 0u) {
        uvec3 words = uvec3(a.packed_words.x, b.packed_words.x, c.packed_words.x);
        vec3 blended = blended_direction(words, weights);
        if (dot(blended, blended) > 1e-8) normal = normalize(blended);
    }
    if (!has_normal_map(paint)) return normal;

    if ((at.w & HAS_TANGENTS) != 0u) {
        uvec3 words = uvec3(a.packed_words.y, b.packed_words.y, c.packed_words.y);
        vec3 right = blended_direction(words, weights);
        float handedness = (words.x & 1u) != 0u ? -1.0 : 1.0;
        return mapped_normal(paint, normal, right, handedness * cross(normal, right));
    }
    uint map = materials[paint.material].normal_map;
    vec2 first = map_coordinates(map, a.uv);
    vec2 to_b = map_coordinates(map, b.uv) - first, to_c = map_coordinates(map, c.uv) - first;
    float mapped_area = to_b.x * to_c.y - to_b.y * to_c.x;
    if (mapped_area == 0.0) return normal;
    vec3 ab = (triangle.b.xyz - triangle.a.xyz) / mapped_area;
    vec3 ac = (triangle.c.xyz - triangle.a.xyz) / mapped_area;
    return mapped_normal(paint, normal, ab * to_c.y - ac * to_b.y, ab * to_c.x - ac * to_b.x);
}

// The rounding of the plane's own coordinates, and of its normal across the triangle. The second
// grows as the triangle thins. Both vanish along the axes that the plane is parallel to.
float triangle_clearance(Shape triangle, vec3 normal, float twice_area) {
    vec3 ab = abs(triangle.b.xyz - triangle.a.xyz), ac = abs(triangle.c.xyz - triangle.a.xyz);
    vec3 span = max(ab, ac);
    vec3 wobble = min((ab.yzx * ac.zxy + ab.zxy * ac.yzx) / twice_area, 4096.0);
    return ROUNDING * (dot(abs(normal), abs(triangle.a.xyz) + span) + 0.5 * dot(wobble, span))
           + 1e-12;
}

Surface surface_at(Ray ray, Hit hit) {
    vec3 origin = ray.origin.xyz, direction = ray.direction.xyz;
    // Stopping just short keeps the point inside a corner, from which it could else be rounded out.
    float short_by = 4.0 * ROUNDING * (hit.distance + largest(abs(origin)));
    vec3 point = origin + max(hit.distance - short_by, 0.0) * direction;

    vec3 outward, normal;
    float clearance;
    Paint paint;
    if (is_floor(hit)) {
        outward = floor_normal;
        normal = outward;
        point -= outward * dot(point - floor_disc.xyz, outward);
        clearance = ROUNDING * abs(dot(floor_disc.xyz, outward)) + 1e-12;
        paint = Paint(floor_material, vec4(0.0), vec4(1.0));
    } else if (is_sphere(shapes[hit.shape])) {
        Shape sphere = shapes[hit.shape];
        outward = normalize(origin - sphere.a.xyz + hit.distance * direction);
        point = sphere.a.xyz + sphere.b.x * outward;
        clearance = ROUNDING * (4.0 * sphere.b.x + largest(abs(sphere.a.xyz)));
        paint = paint_sphere(sphere, outward);
        vec3 east = vec3(outward.z, 0.0, -outward.x);
        normal = has_normal_map(paint) ? mapped_normal(paint, outward, east, vec3(0, 1, 0))
                                       : outward;
    } else {
        Shape triangle = shapes[hit.shape];
        float twice_area = length(area_vector(triangle));
        outward = area_vector(triangle) / twice_area;
        point -= outward * dot(point - triangle.a.xyz, outward);
        clearance = triangle_clearance(triangle, outward, twice_area);
        paint = paint_triangle(triangle, hit.weights);
        normal = shading_normal(triangle, hit.weights, outward, paint);
    }
    bool is_front = dot(direction, outward) < 0.0;
    vec3 face = is_front ? outward : -outward;
    normal = dot(normal, face) < 0.0 ? -normal : normal;
    return Surface(Place(point, clearance), -direction, face, normal, is_front, paint);
}
