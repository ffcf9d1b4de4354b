// Glowing spheres and points, picked by power. Their light thins as 1 / sinh^2 of the distance,
// since that is how a sphere's area grows. Other shapes that glow are found by scattering.
#include "hyperbolic/surfaces.glsl"

struct Lamp {
    vec4 point; // of a point light
    vec4 intensity;
    AliasSlot slot;
    uint body; // NO_SHAPE for a point light
    float chance;
};

layout(std430) readonly buffer Lamps { Lamp lamps[]; };
uniform uint lamp_count;

float lamp_density(Ray ray, Hit hit) {
    vec3 centre = seen_from(ray.origin.xyz, bodies[hit.shape].centre, 1.0);
    return bodies[hit.shape].lamp_chance
           / (2.0 * PI * cap_filled(centre, bodies[hit.shape].size.w));
}

Lamplight sample_lamps(Surface surface, vec2 choice, vec2 u) {
    uint slot = slot_at(choice.x, lamp_count);
    float coin = choice.y;
    Lamp lamp = lamps[toss(lamps[slot].slot, slot, coin)];
    Ray ray = ray_from(surface, surface.face, 0.0);
    if (HAS_PUNCTUALS != 0 && lamp.body == NO_SHAPE) {
        vec3 offset = seen_from(ray.origin.xyz, lamp.point, 1.0);
        float away = max(length(offset), 1e-15);
        return Lamplight(
            offset / away, 0.9999 * unstretched(away), lamp.intensity.rgb / (away * away),
            lamp.chance, true
        );
    }

    vec3 centre = seen_from(ray.origin.xyz, bodies[lamp.body].centre, 1.0);
    float cap = cap_filled(centre, bodies[lamp.body].size.w);
    ray.direction.xyz = direction_in_cap(centre, cap, u);
    Hit hit = hit_at(meet_sphere(lamp.body, ray.origin.xyz, ray.direction.xyz).x, lamp.body);
    Paint paint = Paint(material_at(hit), vec4(0.0), vec4(1.0));
    if ((HAS_EMISSION_MAPS != 0 || HAS_ALPHA != 0) && has_maps(paint)) {
        paint = paint_of(ray, hit);
    }
    vec3 radiance = emission_of(paint, true);
    if (HAS_ALPHA != 0) radiance *= coverage_of(paint);
    float density = hit.distance > 0.0 ? lamp.chance / (2.0 * PI * cap) : 0.0;
    return Lamplight(ray.direction.xyz, 0.998 * hit.distance, radiance, density, false);
}
