// Fire, as particles of burning gas. With h the step, T the temperature and u the air's velocity:
//
//     v <- (v + h (T (buoyancy up + draught inwards) + drag u)) / (1 + h drag)
//     x <- x + h (v + turbulence curl(noise))
//     T <- T exp(-h cooling)
//
// A real flame is a thin sheet, where fuel meets air. So particles leave the rims of jets, the flow
// stretches and folds the sheets that they weave, and a fold seen edge-on is a bright line.
#include "fire/glow.glsl"
#include "fire/survey.glsl"
#include "lib/glows.glsl"
#include "lib/splat.glsl"

layout(std430) buffer Places { vec4 places[]; }; // position and temperature
layout(std430) buffer Motions { vec4 motions[]; }; // velocity and age
layout(std430) buffer Coolings { float coolings[]; };
layout(std430) buffer Lamps { vec4 lamps[]; }; // just one: the powers of the three
uniform uint count;
uniform uint step_number;
uniform float clock;
uniform vec2 ageing; // in one step, of gas and of a spark

layout(rgba16f) uniform image2D surfaces;
layout(rgba16f) uniform image2D lightings;
layout(r32f) uniform image2D ranges;
layout(rgba32f) writeonly uniform image2D picture;
uniform bool has_scenery;
uniform int sample_number;
uniform vec2 sample_place; // within a pixel
uniform float gas_radius;
uniform int beads; // glows along each particle's path
uniform float lamp_power;

const float SHUTTER = 1.0 / 50.0; // seconds
const int SPARK_BEADS = 32;
const uint LAMP_THREADS = 256u;
const uint LAMP_SAMPLES = 4096u;
const vec3 NIGHT = vec3(0.0016, 0.002, 0.0034);
const vec3 MOONLIGHT = vec3(0.035, 0.05, 0.085);

Particle load(uint id) {
    vec4 place = places[id], motion = motions[id];
    return Particle(place.xyz, place.w, motion.xyz, motion.w, coolings[id]);
}

void store(uint id, Particle p) {
    places[id] = vec4(p.position, p.temperature);
    motions[id] = vec4(p.velocity, p.age);
}

// Runs each particle from its last birth up to time 0, so that the fire starts out burning.
#pragma kernel kindle(256)
void kindle() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= count) return;
    float age = slot_of(id).y, lifetime = lifetime_of(id), stride = 1.0 / 60.0;
    float time = -age * lifetime;
    Particle p = born(id, time, ~0u);
    for (int left = int(-time / stride); left >= 0; left--) {
        float end = -float(left) * stride;
        p.age = age + end / lifetime;
        p = moved(p, id, end - time, end);
        time = end;
    }
    store(id, p);
    coolings[id] = p.cooling;
}

#pragma kernel advance(256)
void advance() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= count) return;
    Particle p = load(id);
    float seconds = param_dt, due = p.age < 0.0 ? 0.0 : 1.0;
    p.age += id < spark_count ? ageing.y : ageing.x;
    if (p.age >= due) {
        // It was born part of the way through the step, or the flame would come in bands.
        float age = p.age - due;
        seconds = age * lifetime_of(id);
        p = born(id, clock - seconds, step_number);
        p.age = age;
        coolings[id] = p.cooling;
    }
    store(id, moved(p, id, seconds, clock));
}

#pragma kernel survey(8, 8)
void survey() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(ranges)))) return;
    Sight sight = Sight(vec4(0.0), vec4(0.0), FAR);
    if (has_scenery) sight = sight_along(ray_through(vec2(pixel) + sample_place));
    if (sample_number == 0) {
        imageStore(ranges, pixel, vec4(sight.range));
    } else {
        float share = 1.0 / float(sample_number + 1);
        sight.surface = mix(imageLoad(surfaces, pixel), sight.surface, share);
        sight.lighting = mix(imageLoad(lightings, pixel), sight.lighting, share);
    }
    imageStore(surfaces, pixel, sight.surface);
    imageStore(lightings, pixel, sight.lighting);
}

// Shares the light of a sample of the gas among the lamps, by which side it is on. So the scenery
// flickers as the flame does, and its shadows sway.
shared vec4 lamp_sums[LAMP_THREADS];

#pragma kernel light_lamps(256)
void light_lamps() {
    uint thread = gl_LocalInvocationIndex, samples = min(count - spark_count, LAMP_SAMPLES);
    vec4 sum = vec4(0.0);
    for (uint i = thread; i < samples; i += LAMP_THREADS) {
        Particle p = load(spark_count + i);
        vec3 sides = vec3(dot(p.position.xz, lamp_way(0)), dot(p.position.xz, lamp_way(1)),
                          dot(p.position.xz, lamp_way(2)));
        vec3 shares = clamp(1.0 + sides / lamp_ring.x, 0.01, 3.0);
        sum.xyz += soot_glow(p) * shares / (shares.x + shares.y + shares.z);
    }
    lamp_sums[thread] = sum;
    for (uint half_way = LAMP_THREADS / 2u; half_way > 0u; half_way /= 2u) {
        barrier();
        if (thread < half_way) lamp_sums[thread] += lamp_sums[thread + half_way];
    }
    if (thread == 0u) lamps[0] = lamp_sums[0] * lamp_power / float(samples);
}

// A glow, unless the scenery hides it. It fades as it sinks in, so that it does not pop.
void shine(vec3 position, float radius, vec4 flux, uint id) {
    vec3 seen = project(position);
    vec2 pixel = seen.z > 0.0 ? clamp(seen.xy, vec2(0.0), vec2(imageSize(ranges) - 1)) : vec2(0.0);
    float clearance = imageLoad(ranges, ivec2(pixel)).x - distance(position, eye);
    splat_together(position, radius, flux * clamp(clearance / 0.02, 0.0, 1.0), id);
}

#pragma kernel scatter(256)
void scatter() {
    uint id = gl_GlobalInvocationID.x;
    Particle p = load(min(id, count - 1u));
    if (id < spark_count) p.temperature = 0.0; // it trails smoke, and `streak` draws its light
    vec4 flux = gas_light(p) * float(id < count) / (float(count) * float(beads));
    float spread = 1.0 - smoothstep(0.0, BURNT_OUT, p.temperature);
    float radius = gas_radius * (0.7 + 1.6 * min(seconds_old(p), 1.0) + 4.0 * spread);
    // The fewer the particles, the wider the gaps along the flow that beads must fill.
    vec3 path = p.velocity * gas_radius * 6.0 / (0.3 + length(p.velocity));
    for (int bead = 0; bead < beads; bead++) {
        float along = (float(bead) + 0.5) / float(beads) - 0.5;
        shine(p.position + along * path, radius, flux, id * uint(beads) + uint(bead));
    }
}

// A spark is the streak that it draws while the shutter is open.
#pragma kernel streak(32)
void streak() {
    uint bead = gl_GlobalInvocationID.x, id = gl_GlobalInvocationID.y;
    Particle p = load(id);
    vec3 path = moved(p, id, SHUTTER, clock).position - p.position;
    float along = (float(bead) + 0.5) / float(SPARK_BEADS);
    vec4 flux = vec4(spark_light(p, id) * 2.0 * along / float(SPARK_BEADS), 0.0);
    shine(p.position + along * path, 0.0012, flux, id * uint(SPARK_BEADS) + bead);
}

#pragma kernel compose(32, 8)
void compose() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(picture)))) return;
    vec4 surface = imageLoad(surfaces, pixel), lighting = imageLoad(lightings, pixel);
    vec3 light = FIRELIGHT * dot(lighting.xyz, lamps[0].xyz) + MOONLIGHT * lighting.w;
    light = NIGHT + surface.rgb * light;
    if (surface.a > 0.05) {
        // Embers brighten and dim as air moves over them.
        vec3 point = eye + min(imageLoad(ranges, pixel).x, 1e3) * ray_through(vec2(pixel) + 0.5);
        float heat = surface.a * (1.0 + 0.2 * vector_noise(16.0 * point - vec3(0.0, clock, 0.0)).value.x);
        light += 2.0 * heat * heat * heat * heat * heat_colour(0.2 + 0.42 * heat);
    }
    vec4 gas = glows_at(vec2(pixel) + 0.5);
    imageStore(picture, pixel, vec4(light * exp(-gas.a) + gas.rgb, 1.0));
}
