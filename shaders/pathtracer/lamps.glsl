// Picks a lamp in proportion to its power, then a direction to it. A lamp is a glowing triangle or
// sphere, or a light of no size as glTF's KHR_lights_punctual defines it.
#include "lib/alias.glsl"
#include "pathtracer/surfaces.glsl"

const uint IS_PUNCTUAL = 1u << 31;

struct Lamp {
    AliasSlot slot;
    uint subject; // a shape; or with IS_PUNCTUAL, one of `punctuals`
};

struct Punctual {
    vec4 position; // w is 0 for a directional light
    vec4 direction;
    vec4 intensity;
    float cone_scale;
    float cone_offset;
    float inverse_reach;
    float chance;
};

layout(std430) readonly buffer Lamps { Lamp lamps[]; };
layout(std430) readonly buffer Punctuals { Punctual punctuals[]; };
uniform uint lamp_count;

// The height of the cap of directions that a sphere fills. 0 from inside it or close by, where
// points are drawn from its area instead.
float cap_filled(Shape sphere, vec3 from) {
    vec3 to_centre = sphere.a.xyz - from;
    float sine_squared = sphere.b.x * sphere.b.x / max(dot(to_centre, to_centre), 1e-36);
    return sine_squared < 0.99 ? sine_squared / (1.0 + sqrt(1.0 - sine_squared)) : 0.0;
}

float lamp_density(Ray ray, Hit hit) {
    if (HAS_LAMPS == 0) return 0.0;
    Shape shape = shapes[hit.shape];
    vec3 facing_area = area_vector(shape) / 2.0;
    if (is_sphere(shape)) {
        float cap = cap_filled(shape, ray.origin.xyz);
        if (cap > 0.0) return shape.c.w / (2.0 * PI * cap);
        facing_area = 4.0 * PI * shape.b.x
                      * (ray.origin.xyz - shape.a.xyz + hit.distance * ray.direction.xyz);
    }
    return shape.c.w * hit.distance * hit.distance
           / max(abs(dot(facing_area, ray.direction.xyz)), 1e-30);
}

// From `from` to a point of the shape.
vec3 aim_at(Shape shape, vec3 from, vec2 u) {
    vec3 to_first = shape.a.xyz - from;
    if (!is_sphere(shape)) {
        return to_first + (shape.b.xyz - shape.a.xyz) * in_triangle(u).x
               + (shape.c.xyz - shape.a.xyz) * in_triangle(u).y;
    }
    float cap = cap_filled(shape, from), radius = shape.b.x;
    if (cap == 0.0) return to_first + radius * cap_direction(u, 2.0);
    float away = length(to_first);
    vec3 local = cap_direction(u, cap);
    float half_chord = sqrt(max(radius * radius - away * away * dot(local.xy, local.xy), 0.0));
    return frame_about(to_first / away) * local * (away * local.z - half_chord);
}

Lamplight sample_shape(uint index, Place from, vec2 u) {
    vec3 offset = aim_at(shapes[index], from.point, u);
    Hit hit = Hit(in_triangle(u), max(length(offset), 1e-18), index);
    Ray ray = Ray(vec4(from.point, 0.0), vec4(offset / hit.distance, 0.0));
    Surface lamp = surface_at(ray, hit);

    vec3 radiance = emission_of(lamp.paint, lamp.is_front);
    if (HAS_ALPHA != 0) radiance *= coverage_of(lamp.paint);
    float doubt = from.clearance + lamp.place.clearance + 2.0 * ROUNDING * hit.distance;
    float reach = hit.distance - doubt / max(dot(lamp.view, lamp.face), 1e-20);
    return Lamplight(
        ray.direction.xyz, reach, radiance, reach > 0.0 ? lamp_density(ray, hit) : 0.0, false
    );
}

Lamplight sample_punctual(Punctual light, Place from) {
    if (light.position.w == 0.0) {
        return Lamplight(-light.direction.xyz, 1e30, light.intensity.rgb, light.chance, true);
    }
    vec3 offset = light.position.xyz - from.point;
    float squared = max(dot(offset, offset), 1e-30), away = sqrt(squared);
    float cone = clamp(
        light.cone_offset - light.cone_scale * dot(light.direction.xyz, offset) / away, 0.0, 1.0
    );
    float spent = squared * light.inverse_reach * light.inverse_reach;
    vec3 irradiance = light.intensity.rgb * cone * cone * max(1.0 - spent * spent, 0.0) / squared;
    // Short of the light, which is often set flush in a ceiling.
    return Lamplight(offset / away, away * 0.9999, irradiance, light.chance, true);
}

Lamplight sample_lamps(Surface surface, vec2 choice, vec2 u) {
    uint slot = slot_at(choice.x, lamp_count);
    float coin = choice.y;
    uint lamp = toss(lamps[slot].slot, slot, coin);
    uint subject = lamps[lamp].subject;
    if (HAS_PUNCTUALS != 0 && subject >= IS_PUNCTUAL) {
        return sample_punctual(punctuals[subject - IS_PUNCTUAL], surface.place);
    }
    return sample_shape(subject, surface.place, u);
}
