// What is around the matter: the sky, the floor, the obstacle and the outline of the box.
#include "lib/noise.glsl"
#include "lib/view.glsl"
#include "mpm/look/volume.glsl"

const float FAR = 1e9;
const float TILES = 10.0; // across the room
const vec3 SUN_LIGHT = vec3(1.12, 1.05, 0.9); // as a white surface that faces it looks
const vec3 SKY_LIGHT = vec3(0.2, 0.25, 0.33); // the same, under the whole sky
const vec3 HAZE = vec3(0.02, 0.03, 0.048);
const vec3 GLINT = vec3(-0.1, 0.7, -0.7071); // a bright cloud beyond the box, for ripples to catch

uniform vec3 sun; // towards it

// Dark at the horizon, to set the matter off, with bright clouds above for it to reflect.
vec3 sky(vec3 direction) {
    float up = max(direction.y, 0.0);
    vec2 overhead = 1.7 * direction.xz / (up + 0.35) + vec2(3.3, 7.9);
    float cloud = 0.65 * value_noise(overhead) + 0.35 * value_noise(2.7 * overhead);
    vec3 lit = mix(vec3(0.22, 0.38, 0.75), vec3(2.6, 2.6, 2.7), smoothstep(0.42, 0.8, cloud));
    float from_sun = 1.0 - dot(direction, sun);
    vec3 glare = SUN_LIGHT * (150.0 * exp(-500.0 * from_sun) + 4.0 * exp(-30.0 * from_sun));
    lit += 30.0 * exp(700.0 * (dot(direction, GLINT) - 1.0));
    // From under the floor it is the whole backdrop, and would dazzle.
    float dimming = 1.0 - 0.85 * smoothstep(0.0, 0.3, wall - eye.y);
    return mix(HAZE, lit * dimming, smoothstep(0.0, 0.4, up)) + glare * dimming;
}

// The distances at which a ray's line enters and leaves the room. It misses if they are reversed.
vec2 room_span(vec3 origin, vec3 direction) {
    vec3 safe = mix(direction, vec3(1e-9), lessThan(abs(direction), vec3(1e-9)));
    vec3 middle = (0.5 - origin) / safe, reach = 0.5 * room_side() / abs(safe);
    vec3 near = middle - reach, far = middle + reach;
    return vec2(max(near.x, max(near.y, near.z)), min(far.x, min(far.y, far.z)));
}

// Outwards, from the wall that is nearest.
vec3 wall_normal(vec3 point) {
    vec3 out_by = abs(point - 0.5);
    return normalize(sign(point - 0.5) * step(max(out_by.yzx, out_by.zxy), out_by));
}

// It is not there from underneath, so that the matter can be seen from below.
float floor_distance(vec3 origin, vec3 direction) {
    bool meets = direction.y < -1e-6 && origin.y > wall - 1e-4;
    return meets ? clamp((wall - origin.y) / direction.y, 0.0, FAR) : FAR;
}

// How far along a ray the obstacle's centre is, and how far off it.
vec2 passing_obstacle(vec3 origin, vec3 direction) {
    float along = dot(param_obstacle - origin, direction);
    return vec2(along, distance(origin + along * direction, param_obstacle));
}

// Nor is the obstacle there from inside.
float obstacle_distance(vec3 origin, vec3 direction) {
    vec2 passing = passing_obstacle(origin, direction);
    float squared = param_obstacle_radius * param_obstacle_radius - passing.y * passing.y;
    float near = passing.x - sqrt(max(squared, 0.0));
    return squared > 0.0 && near > 0.0 ? near : FAR;
}

// The share of the sun that the obstacle leaves, with a penumbra that widens with distance.
float sun_past_obstacle(vec3 point) {
    vec2 passing = passing_obstacle(point, sun);
    if (param_obstacle_radius == 0.0 || passing.x <= 0.0) return 1.0;
    return smoothstep(-1.0, 1.0, (passing.y - param_obstacle_radius) / (0.1 * passing.x + 1e-4));
}

// And of the sky, by the solid angle that it fills.
float sky_past_obstacle(vec3 point, vec3 normal) {
    vec3 towards = param_obstacle - point;
    float apart = max(length(towards), 1e-6), sine = min(param_obstacle_radius / apart, 1.0);
    return 1.0 - sine * sine * max(dot(normal, towards) / apart, 0.0);
}

// The mean over `blur` of a wave that is 1 for `duty` of each period, and else 0.
vec2 pulses(vec2 phase, vec2 blur, float duty) {
    vec2 low = phase - 0.5 * blur, high = phase + 0.5 * blur;
    vec2 whole = (floor(high) - floor(low)) * duty;
    return (whole + min(fract(high), duty) - min(fract(low), duty)) / blur;
}

// The floor's pattern, averaged over a pixel that is `width` across where its ray lands:
// the share that is on pale tiles, and the share on the lines between tiles.
vec2 tiling(vec3 point, vec3 direction, float width) {
    vec2 at = clamp(in_room(point).xz * TILES, -200.0, 200.0);
    vec2 stretch = sqrt(1.0 + direction.xz * direction.xz / max(direction.y * direction.y, 1e-6));
    vec2 blur = max(stretch * width * TILES / room_side(), 1e-3);
    vec2 checks = 2.0 * pulses(0.5 * at, 0.5 * blur, 0.5) - 1.0;
    vec2 lines = pulses(at + 0.02, blur, 0.04);
    return vec2(0.5 + 0.5 * checks.x * checks.y, lines.x + lines.y - lines.x * lines.y);
}

// The floor is lit around the box, and fades into the haze.
float floor_presence(vec3 point) {
    vec2 outside = max(abs(point.xz - 0.5) - 0.5 * room_side(), 0.0);
    return exp(-3.0 * length(outside));
}

vec3 floor_albedo(vec3 point, vec3 direction, float width) {
    vec2 tiles = tiling(point, direction, width);
    vec3 tile = mix(vec3(0.14, 0.155, 0.17), vec3(0.235, 0.245, 0.25), tiles.x);
    return tile * (1.0 - 0.45 * tiles.y);
}

// How much of a pixel the box's twelve edges cover, of those that are nearer than `hidden_from`.
float outline(vec3 direction, float hidden_from) {
    float half_width = view_centre.y / 900.0, most = 0.0; // in pixels
    vec3 origin = eye - 0.5, way = direction;
    for (int axis = 0; axis < 3; axis++) {
        // The four edges along z, as points in the plane of x and y.
        float flat_length = max(length(way.xy), 1e-6);
        vec2 ahead = way.xy / flat_length;
        for (int edge = 0; edge < 4; edge++) {
            vec2 towards = (vec2(edge & 1, edge >> 1) - 0.5) * room_side() - origin.xy;
            float along = dot(towards, ahead) / flat_length;
            float off = abs(towards.x * ahead.y - towards.y * ahead.x) * focal_length / along;
            bool shows = along > 0.0 && along < hidden_from + 0.01 &&
                         abs(origin.z + along * way.z) <= 0.5 * room_side();
            float cover = min(off + half_width, 1.0) - max(off - half_width, -1.0);
            most = max(most, shows ? 0.5 * cover : 0.0);
        }
        origin = origin.yzx;
        way = way.yzx;
    }
    return most;
}
