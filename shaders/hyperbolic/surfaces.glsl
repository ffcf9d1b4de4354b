// What is at a hit on a body: its normal, its maps and its tiles.
#include "hyperbolic/bodies.glsl"

const uint IS_TILED = 1u << 31; // in a body's `material`

Ray camera_ray(LensRay ray) {
    return ray_from_lens(ray);
}

uint material_at(Hit hit) {
    return bodies[hit.shape].material & ~IS_TILED;
}

// Mirrors a point to the front of a plane, and says whether it had to.
bool fold(inout vec4 p, vec4 plane, inout bool is_mirrored) {
    float height = min(minkowski(p, plane), 0.0);
    p -= 2.0 * height * plane;
    is_mirrored = is_mirrored != (height < 0.0);
    return height < -1e-5;
}

// Right-angled pentagons meet in fours, and each is cut into ten triangles, light and dark in turn.
// Mirroring a point again and again brings it into one of them, changing colour each time.
bool is_on_dark_tile(vec2 at) {
    const vec4 SIDE = vec4(-1.20300191, 0.0, 0.0, -0.66874030); // cosh and sinh of the inradius
    // Its mirrors at 0, 108 and 36 degrees round, which between them leave one triangle.
    const vec4 MIDLINE = vec4(0.0, 1.0, 0.0, 0.0);
    const vec4 FAR_SPOKE = vec4(0.95105652, 0.30901699, 0.0, 0.0);
    const vec4 NEAR_SPOKE = vec4(0.58778525, -0.80901699, 0.0, 0.0);
    vec4 p = lifted(vec3(max(k, 1e-6) * at, 0.0));
    bool is_dark = false;
    do {
        fold(p, MIDLINE, is_dark);
        fold(p, FAR_SPOKE, is_dark);
        fold(p, NEAR_SPOKE, is_dark);
        fold(p, MIDLINE, is_dark);
        fold(p, NEAR_SPOKE, is_dark);
        p = lifted(p.xyz);
    } while (p.w < 1e6 && fold(p, SIDE, is_dark));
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
        vec3 size = bodies[body].size.xyz;
        vec3 face = size.z == 0.0 ? vec3(0, 0, 1) : nearest_face(at, size);
        up = face.y == 0.0 ? up : vec3(0.0, 0.0, -face.y);
        right = cross(up, face);
        vec3 across = clamp(at / (w_of(at) * max(size, 1e-30)), -1.0, 1.0);
        uv = 0.5 + 0.5 * vec2(dot(right, across), -dot(up, across));
    } else if ((KINDS & SHEETS) != 0 && bodies[body].material >= IS_TILED) {
        // A horosphere is flat in itself, so squares tile it.
        bool is_dark = bodies[body].kind == PLANE
                           ? is_on_dark_tile(at.xy)
                           : fract(dot(floor(2.0 * at.xy), vec2(0.5))) > 0.25;
        paint.tint.rgb = vec3(is_dark ? 0.3 : 1.0);
    }
    paint.uv = vec4(uv, uv);
    return paint;
}

// For alpha and for lamps, which need no more of a surface than this.
Paint paint_of(Ray ray, Hit hit) {
    vec3 point = flowed(ray.origin.xyz, ray.direction.xyz, hit.distance), right, up;
    return paint_at(hit.shape, chart_at(hit.shape, point).at, right, up);
}

Surface surface_at(Ray ray, Hit hit) {
    uint body = hit.shape;
    vec3 near = flowed(ray.origin.xyz, ray.direction.xyz, hit.distance * 0.999996);
    vec3 view = -direction_later(ray.origin.xyz, ray.direction.xyz, near);
    vec4 gauged = gauge(body, near);
    vec3 outward = normalize(gauged.xyz), normal = outward;
    // Across the line of sight, a point's rounding grows with its coordinates.
    float clearance = 2e-6 * length(near) + 1e-5 * bodies[body].radius;
    Place place = Place(nudged(near, -gauged.w * outward), clearance);

    Paint paint = Paint(material_at(hit), vec4(0.0), vec4(1.0));
    if (bodies[body].material >= IS_TILED || (HAS_MAPS != 0 && has_maps(paint))) {
        Chart chart = chart_at(body, near);
        vec3 right, up;
        paint = paint_at(body, chart.at, right, up);
        if (has_normal_map(paint)) {
            normal = mapped_normal(paint, outward, chart.gradients * right, chart.gradients * up);
        }
    }
    bool is_front = dot(view, outward) > 0.0;
    return Surface(
        place, view, is_front ? outward : -outward, is_front ? normal : -normal, is_front, paint
    );
}
