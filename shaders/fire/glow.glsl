// The light of a particle: glowing soot, the blue of fresh gas, smoke, and a spark's streak.
#include "fire/lamps.glsl"
#include "fire/particle.glsl"
#include "lib/blackbody.glsl"
#include "lib/directions.glsl"

// See scenes/fire/sources.py.
uniform float luminosity;
uniform float white_heat;
uniform float soot_time;
uniform float blue_share;

const float BURNT_OUT = 0.33; // the temperature at which soot is gone
const vec3 RADICAL_BLUE = vec3(0.06, 0.2, 1.0);
const vec3 SMOKE_GREY = vec3(0.04, 0.043, 0.052);
const vec3 FIRELIGHT = vec3(1.0, 0.4, 0.11);

// Film and eyes mix their channels a little, so that enough of any colour looks white.
vec3 glow_colour(float kelvin) {
    vec3 light = blackbody(kelvin);
    return mix(light / light.r, vec3(1.0, 0.6, 0.5), 2e-5 * kelvin);
}

// White heat is hotter than real soot, which stands in for the eye's adaptation to firelight.
vec3 heat_colour(float temperature) {
    float heat = min(temperature, 1.2);
    return glow_colour(mix(800.0, white_heat, heat * heat));
}

float seconds_old(Particle p) {
    return p.age < 0.0 ? 1e3 : p.age * param_lifetime;
}

// The share of its life that is left.
float life_left(Particle p) {
    return min(p.age < 0.0 ? -p.age : 1.0 - p.age, 1.0);
}

// Planck's law would give a range that no screen can show, so brightness follows a gentler power.
float soot_glow(Particle p) {
    float heat = min(p.temperature, 1.2);
    float soot = smoothstep(0.0, soot_time, seconds_old(p));
    return heat * heat * smoothstep(BURNT_OUT, BURNT_OUT + 0.07, heat) * soot * soot;
}

// Light in rgb and optical depth in a, were all the gas in this one particle.
vec4 gas_light(Particle p) {
    vec3 light = soot_glow(p) * heat_colour(p.temperature);
    light += RADICAL_BLUE * blue_share * (1.0 - smoothstep(0.0, soot_time, seconds_old(p)));
    float smoke = 1.0 - smoothstep(0.5 * BURNT_OUT, 1.15 * BURNT_OUT, p.temperature);
    smoke *= param_smoke * smoothstep(-0.02, 0.6, life_left(p));
    vec3 from_flame = p.position - vec3(0.0, lamp_ring.y, 0.0);
    vec3 lit = SMOKE_GREY + 0.5 * FIRELIGHT / (1.0 + 5.0 * dot(from_flame, from_flame));
    return luminosity * vec4(light + 0.05 * smoke * lit, 0.1 * smoke);
}

// A spark tumbles, and so it twinkles.
vec3 spark_light(Particle p, uint id) {
    float twinkle = 0.7 + 0.3 * on_circle(fract(p.age * float(9u + id % 13u))).x;
    float glow = smoothstep(0.0, 0.8, p.temperature) * smoothstep(0.0, 0.2, life_left(p));
    return 3e-4 * twinkle * glow * glow * heat_colour(0.3 + 0.45 * p.temperature);
}
