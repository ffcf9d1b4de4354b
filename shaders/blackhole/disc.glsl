// A thin disc of gas on circular orbits, anticlockwise as seen from +y.
#include "lib/blackbody.glsl"
#include "lib/directions.glsl"
#include "lib/random.glsl"

uniform float inner_radius; // of the innermost stable orbit
uniform uint clock; // in 2^-32 of CLOCK_PERIOD
uniform uint seed;

const float STANDARD_RADIUS = 6.0; // where the gas is at `temperature`, with a radiance of 1
const int OCTAVES = 9;
const float COARSEST = 3.0; // eddies around a ring, and across an e-fold of radius

// A black body's colour, at a luminance of 1.
vec3 glow_colour(float kelvin) {
    vec3 light = blackbody(kelvin);
    return light / dot(light, vec3(0.2126, 0.7152, 0.0722));
}

// The frequency received over the frequency sent, in two factors. Gravity's is between observers
// with no angular momentum, and Doppler's is from the gas to such an observer beside it.
vec2 frequency_shifts(float r, float L, float energy) {
    float a = param_spin, power = r * sqrt(r);
    float time_rate = (power + a) * inversesqrt(r * r * (r - 3.0) + 2.0 * a * power);
    float whole = 1.0 / (time_rate * (1.0 - L / (power + a)));
    float girth2 = r * r + a * a * (1.0 + 2.0 / r);
    float gravity = sqrt((r * (r - 2.0) + a * a) / girth2) / (1.0 - 2.0 * a * L / (r * girth2));
    return vec2(gravity / energy, whole / gravity);
}

// Noise in [-1, 1] around one ring, which turns as a whole at Kepler's rate. Since rings slide past
// each other, the pattern shears for ever and never winds up.
float ring_noise(float ring, float cells, float turns, float delay) {
    float rate = 1.0 / (2.0 * PI * (exp(1.5 * ring / cells) + param_spin));
    uint turned = uint(rate * float(CLOCK_PERIOD)) * clock; // whole turns overflow, exactly
    float along = cells * fract(turns - float(turned) / 4294967296.0 + rate * delay);
    uint key = seed + 4096u * uint(ring + 8.0 * cells), cell = uint(along);
    uint next = float(cell + 1u) < cells ? cell + 1u : 0u;
    vec2 ends = vec2(pcg_hash(key + cell), pcg_hash(key + next)) / 2147483648.0 - 1.0;
    return mix(ends.x, ends.y, smoothstep(0.0, 1.0, fract(along)));
}

// About 0 on average. Eddies smaller than `blur`, in e-folds or turns, are left out.
float eddies(float log_radius, float turns, float delay, float blur) {
    float sum = 0.0, cells = COARSEST, strength = 0.5, place = log_radius;
    for (int octave = 0; octave < OCTAVES && blur * cells < 1.0; octave++) {
        float ring = floor(place * cells), trailing = turns + 0.45 * place;
        float noise = mix(ring_noise(ring, cells, trailing, delay),
                          ring_noise(ring + 1.0, cells, trailing, delay),
                          smoothstep(0.0, 1.0, place * cells - ring));
        noise *= min(2.0 - 2.0 * blur * cells, 1.0);
        sum += strength * noise;
        place += 0.2 * noise / cells; // each octave bends the finer ones
        cells *= 2.0;
        strength *= 0.88;
    }
    return sum;
}

// The light from a point of the disc, and in `a` how much of what is behind it hides. `blur` is
// the size of the pixel there, in e-folds of radius and in turns.
vec4 disc_light(float r, float turns, float delay, float L, float energy, vec2 blur) {
    float log_radius = log(r);
    float inside = log_radius - log(inner_radius), outside = log(param_outer_radius) - log_radius;
    float cover = smoothstep(-1.25, 1.25, min(inside, outside) / clamp(blur.x, 1e-6, 0.1));
    if (cover == 0.0) return vec4(0.0);

    float heat = param_cooling ? exp(-0.75 * (log_radius - log(STANDARD_RADIUS))) : 1.0;
    if (param_swirl) {
        float thickness = eddies(log_radius, turns, delay, max(blur.x, blur.y));
        heat *= exp(0.25 * thickness);
        // The rim frays: there, only the thickest gas is left.
        cover *= smoothstep(0.0, 0.5, 1.4 * outside * exp(0.9 * thickness) - 0.1);
    }
    vec2 shifts = frequency_shifts(max(r, inner_radius), L, energy);
    float gravity = param_redshift ? shifts.x : 1.0;
    // A shifted black body is another black body, so its whole light goes as (g T)⁴.
    float seen = heat * gravity * (param_doppler ? shifts.y : 1.0);
    vec3 colour = param_blackbody ? glow_colour(param_temperature * seen) : vec3(1.0);
    return cover * vec4(seen * seen * seen * seen * colour, 1.0);
}
