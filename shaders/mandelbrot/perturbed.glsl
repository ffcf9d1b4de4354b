// Deep views. Z is the orbit of one point C, worked out with many digits. The orbit of a nearby
// point C + dc is z = Z + delta, and its small difference needs only the precision of a float:
//
//     delta -> (2 Z + delta) delta + dc
//
// That fails where z is much nearer 0 than Z is. So z then becomes a difference from the start of
// the reference, Z = 0, which is Zhuoran's rebasing. The same is done where the reference ends.
#include "wide.glsl"

struct ReferencePoint {
    vec2 digits;
    int exponent;
    float scale; // 2^exponent, or 0 if that is too small
};

// While delta is far smaller than Z its square is lost in rounding, so many iterations together
// are delta -> a delta + b dc: the bilinear approximation.
struct Skip {
    vec4 digits; // of a, then of b
    ivec2 exponents;
    vec2 reach; // log2 of the largest delta, and of the largest dc, that it is good for
};

struct Orbit {
    Wide delta;
    Wide slope; // the derivative of z with respect to the unit of dc
    float log2_contraction;
    int count;
    int index; // in the reference
};

// An orbit between passes.
struct Parked {
    vec2 delta;
    vec2 slope;
    ivec2 exponents;
    ivec2 count_and_index;
    float log2_contraction;
};

layout(std430) readonly buffer Reference { ivec4 reference[]; }; // each in one load
// Skip i of level k starts at index 1 + i 2^k, and is 2^k long unless the reference ends first.
layout(std430) readonly buffer Skips { Skip skips[]; };
layout(std430) readonly buffer LevelStarts { int level_starts[]; };
layout(std430) buffer ParkedOrbits { Parked parked[]; };

uniform int last_index;
uniform int top_level;
uniform int unit_exponent; // the unit of dc is 2 to this power
uniform ivec2 band;        // the first row of those being worked on, and the width

const int PLAIN_EXPONENT = -40; // above it, the square of a difference is still a plain float
const int PLAIN_RUN = 24;       // iterations; more could overflow the contraction
const int STEEPEST = 1 << 20;   // exponent of a slope

ReferencePoint point_at(int index) {
    ivec4 words = reference[index];
    return ReferencePoint(intBitsToFloat(words.xy), words.z, intBitsToFloat(words.w));
}

Wide reference_at(int index) {
    ReferencePoint point = point_at(index);
    return Wide(point.digits, point.exponent);
}

void step_widely(inout Orbit orbit, Wide z, Wide dc) {
    Wide twice_z = Wide(z.digits, z.exponent + 1);
    orbit.delta = sum(product(sum(reference_at(orbit.index), z), orbit.delta), dc);
    orbit.slope = sum(product(twice_z, orbit.slope), Wide(vec2(1.0, 0.0), unit_exponent));
    orbit.log2_contraction += log2_of(twice_z);
    orbit.count++;
    orbit.index++;
}

// The same several times over, at a quarter of the cost. It ends where a skip could start.
void run_plainly(inout Orbit orbit, Wide dc) {
    ReferencePoint point = point_at(orbit.index);
    vec2 delta = narrowed(orbit.delta), plain_dc = narrowed(dc), slope = orbit.slope.digits;
    vec2 z = point.digits * point.scale + delta;
    float nudge = power_of_two(min(unit_exponent - orbit.slope.exponent, 64));
    float norm = dot(z, z), contraction = 1.0;
    int run = PLAIN_RUN - ((orbit.index - 1) & ((1 << LOWEST_LEVEL) - 1)), end = orbit.count + run;
    do {
        slope = times(2.0 * z, slope) + vec2(nudge, 0.0);
        contraction *= 4.0 * norm;
        delta = times(point.digits * point.scale + z, delta) + plain_dc;
        orbit.count++;
        orbit.index++;
        point = point_at(orbit.index);
        z = point.digits * point.scale + delta;
        norm = dot(z, z);
        float apart = dot(delta, delta);
        if (has_escaped(z) || min(norm, apart) < power_of_two(2 * PLAIN_EXPONENT)) break;
        if (norm < apart || orbit.index == last_index) {
            delta = z;
            orbit.index = 0;
            point.scale = 0.0;
        }
    } while (orbit.count < end);
    orbit.delta = tidied(Wide(delta, 0));
    orbit.slope = tidied(Wide(slope, min(orbit.slope.exponent, STEEPEST)));
    orbit.log2_contraction += 0.5 * log2(contraction);
}

Skip skip_at(int level, int index) {
    return skips[level_starts[level - LOWEST_LEVEL] + ((index - 1) >> level)];
}

// Of the longest skip that starts here and is good for these sizes; below the lowest if none is.
int level_for(int index, vec2 sizes) {
    if (index == 0 || sizes.x > LOG2_NEGLIGIBLE + 1.0) return 0;
    int level = findLSB((index - 1) | 1 << top_level);
    while (level >= LOWEST_LEVEL && any(greaterThan(sizes, skip_at(level, index).reach))) level--;
    return level;
}

void skip_ahead(inout Orbit orbit, int level, Wide dc) {
    Skip skip = skip_at(level, orbit.index);
    Wide a = Wide(skip.digits.xy, skip.exponents.x), b = Wide(skip.digits.zw, skip.exponents.y);
    int span = min(1 << level, last_index - orbit.index);
    orbit.delta = sum(product(a, orbit.delta), product(b, dc));
    orbit.slope = sum(product(a, orbit.slope), Wide(b.digits, b.exponent + unit_exponent));
    orbit.log2_contraction += log2_of(a);
    orbit.count += span;
    orbit.index += span;
}

// A trip is one skip, one wide step or one plain run.
Outcome follow(inout Orbit orbit, Wide dc, int trips) {
    float dc_size = log2_of(dc);
    vec2 plain_z = vec2(0.0);
    int trip = 0;
    for (; trip < trips; trip++) {
        Wide z = sum(reference_at(orbit.index), orbit.delta);
        plain_z = narrowed(z);
        if (has_escaped(plain_z)) break;
        if (orbit.count >= limit || orbit.log2_contraction < log2_captive) break;
        float delta_size = log2_of(orbit.delta);
        if (log2_of(z) < delta_size || orbit.index == last_index) {
            orbit.delta = z;
            orbit.index = 0;
        }
        int level = level_for(orbit.index, vec2(delta_size, dc_size));
        if (level >= LOWEST_LEVEL) skip_ahead(orbit, level, dc);
        else if (orbit.delta.exponent >= PLAIN_EXPONENT) run_plainly(orbit, dc);
        else step_widely(orbit, z, dc);
    }
    if (has_escaped(plain_z) && orbit.count <= limit) {
        return escaped(orbit.count, plain_z, orbit.slope.digits, orbit.slope.exponent, frame);
    }
    return unescaped(trip < trips ? INSIDE : PENDING);
}

bool settles(ivec2 pixel, bool is_first_pass, int trips) {
    Wide dc = tidied(Wide(point_of(pixel), unit_exponent));
    int slot = (pixel.y - band.x) * band.y + pixel.x;
    Orbit orbit = Orbit(dc, Wide(vec2(1.0, 0.0), unit_exponent), 0.0, 1, 1);
    if (!is_first_pass) {
        Parked was = parked[slot];
        orbit = Orbit(Wide(was.delta, was.exponents.x), Wide(was.slope, was.exponents.y),
                      was.log2_contraction, was.count_and_index.x, was.count_and_index.y);
    }
    Outcome outcome = follow(orbit, dc, trips);
    if (is_first_pass || outcome.count != PENDING) store_outcome(pixel, outcome);
    if (outcome.count != PENDING) return true;
    parked[slot] = Parked(orbit.delta.digits, orbit.slope.digits,
                          ivec2(orbit.delta.exponent, orbit.slope.exponent),
                          ivec2(orbit.count, orbit.index), orbit.log2_contraction);
    return false;
}
