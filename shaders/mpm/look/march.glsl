// Follows a ray through the field, to the next thing that it meets.
#include "lib/microfacet.glsl"
#include "mpm/look/studio.glsl"

const int MEETS_SKY = 0;
const int MEETS_FLOOR = 1;
const int MEETS_OBSTACLE = 2;
const int MEETS_OPAQUE = 3; // snow or sand
const int MEETS_CLEAR = 4; // the surface of water or jelly, from either side

// Light lost in a metre of each. Water's is far above the real figure, or a metre would not show.
const vec3 WATER_LOSS = vec3(11.0, 3.2, 1.2);
const vec3 JELLY_LOSS = vec3(1.0, 17.0, 15.0);
const float SILT_LOSS = 25.0; // snow or sand that is loose in either

struct Ray {
    vec3 origin;
    vec3 direction;
    bool is_submerged;
};

struct Leg {
    int end;
    float reach;
    bool is_at_wall;
    vec4 crossed; // metres of each material, if the ray was submerged
};

bool is_submerged_at(vec3 point) {
    return is_in_room(point) && clear_part(field_at(point)) > SKIN;
}

// How far past a surface of each kind a density is: clear, then opaque.
vec2 past_surfaces(Ray ray, vec4 density, bool sees_opaque) {
    float clear = clear_part(density) - SKIN, opaque = opaque_part(density);
    // Counting both leaves no film of air between water and what is in it.
    return vec2(ray.is_submerged ? -clear - opaque : clear, sees_opaque ? opaque - SKIN : -SKIN);
}

// In voxels. The broad blur's tail gives warning of a surface from several voxels away.
float stride(float past) {
    return clamp(0.5 + 0.38 * log2(SKIN / max(past + SKIN, 1e-4)), 0.5, 5.0);
}

Leg march(Ray ray, bool sees_opaque) {
    float to_floor = floor_distance(ray.origin, ray.direction);
    float to_obstacle = obstacle_distance(ray.origin, ray.direction);
    Leg leg = Leg(MEETS_SKY, min(to_floor, to_obstacle), false, vec4(0.0));
    if (leg.reach < FAR) leg.end = to_floor < to_obstacle ? MEETS_FLOOR : MEETS_OBSTACLE;

    vec2 span = room_span(ray.origin, ray.direction);
    // From very far off, rounding could make the way through the room endless.
    float first = max(span.x, 0.0), last = min(min(span.y, leg.reach) - first, 2.0);
    // Distances count from where the ray enters, so that a far eye costs no precision.
    vec3 entry = ray.origin + first * ray.direction;
    float before = 0.0, at = 0.0, past_before = -1.0;
    vec2 past = vec2(-1.0);
    for (bool goes_on = last >= 0.0; goes_on;) {
        vec4 density = field_at(entry + at * ray.direction);
        past = past_surfaces(ray, density, sees_opaque);
        goes_on = max(past.x, past.y) <= 0.0 && at < last;
        if (ray.is_submerged) {
            vec4 shares = density / max(clear_part(density), SKIN);
            leg.crossed += (at - before) * shares;
        }
        if (goes_on) {
            before = at;
            past_before = max(past.x, past.y);
            float voxels_on = ray.is_submerged ? min(stride(past.y), 0.5 - 3.0 * past.x)
                                               : stride(past_before);
            at = min(at + voxels_on * voxel_side(), last);
        }
    }

    float past_at = max(past.x, past.y), overshot = at;
    // False position. `at` stays past the surface, so that the next leg starts on its far side.
    for (int turn = 0; turn < 3 && past_at > 0.0 && at > before; turn++) {
        float guess = mix(before, at, min(past_before / (past_before - past_at) + 0.02, 1.0));
        vec2 there = past_surfaces(ray, field_at(entry + guess * ray.direction), sees_opaque);
        if (max(there.x, there.y) > 0.0) {
            at = guess;
            past = there;
            past_at = max(there.x, there.y);
        } else {
            before = guess;
            past_before = max(there.x, there.y);
        }
    }
    if (past_at > 0.0) {
        leg.end = past.y > 0.0 ? MEETS_OPAQUE : MEETS_CLEAR;
        leg.reach = first + at;
        leg.is_at_wall = at == 0.0 && span.x > 0.0;
        leg.crossed *= at / max(overshot, 1e-9);
    } else if (ray.is_submerged && span.y < leg.reach - 1e-5) {
        leg = Leg(MEETS_CLEAR, max(span.y, 0.0), true, leg.crossed);
    }
    return leg;
}

// Beer and Lambert's exponent.
vec3 optical_depth(vec4 crossed) {
    vec3 own = crossed.x * WATER_LOSS + crossed.y * JELLY_LOSS;
    return param_absorption * own + opaque_part(crossed) * SILT_LOSS;
}

// Facing the ray that met it.
vec3 surface_normal(Ray ray, Leg leg) {
    vec3 point = ray.origin + leg.reach * ray.direction, downhill = vec3(0.0);
    if (leg.is_at_wall) return wall_normal(point) * (ray.is_submerged ? -1.0 : 1.0);
    vec4 counted = leg.end == MEETS_OPAQUE ? vec4(0.0, 0.0, 1.0, 1.0) : vec4(1.0, 1.0, 0.0, 0.0);
    // Where the broad volume shapes the surface, one voxel of that, or its creases show as stripes.
    float broadness = smoothstep(0.6 * SKIN, 0.85 * SKIN, clear_part(broad_at(point)));
    float reach = voxel_side() * (1.0 + broadness);
    vec3 axis = vec3(1.0, 0.0, 0.0);
    for (int i = 0; i < 3; i++) {
        vec3 offset = reach * axis;
        downhill += axis * dot(counted, field_at(point - offset) - field_at(point + offset));
        axis = axis.zxy;
    }
    if (leg.end == MEETS_CLEAR && ray.is_submerged) downhill = -downhill;
    vec3 normal = normalize(downhill - 1e-6 * ray.direction);
    // The differences are wider than the surface's finest folds, so they may face a little away.
    return normalize(normal - max(dot(normal, ray.direction) + 0.03, 0.0) * ray.direction);
}

// Takes a ray through a clear surface by Snell's law, or back if it is wholly reflected.
// Returns the share of the light that goes the other way.
float cross_surface(inout Ray ray, vec3 point, vec3 normal) {
    float eta = ray.is_submerged ? 1.0 / param_refraction : param_refraction;
    float reflected = fresnel_dielectric(-dot(ray.direction, normal), eta);
    vec3 bent = refract(ray.direction, normal, 1.0 / eta);
    float nudge = 0.05 * voxel_side();
    if (bent == vec3(0.0)) {
        ray = Ray(point + 4.0 * nudge * normal, reflect(ray.direction, normal), ray.is_submerged);
        return 0.0;
    }
    ray = Ray(point - nudge * normal, bent, !ray.is_submerged);
    return reflected;
}
