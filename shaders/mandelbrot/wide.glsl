// Complex numbers of float precision and nearly any size: digits * 2^exponent.
#include "outcome.glsl"

struct Wide {
    vec2 digits;
    int exponent;
};

const int EXPONENT_OF_ZERO = -(1 << 28); // two can be added without overflow

// Exact, which exp2 need not be. It is 0 below the range of a float, and must not be above it.
float power_of_two(int exponent) {
    return intBitsToFloat(max(exponent + 127, 0) << 23);
}

// With the larger part of its digits between 1 and 2.
Wide tidied(Wide a) {
    int excess = (floatBitsToInt(max(abs(a.digits.x), abs(a.digits.y))) >> 23) - 127;
    int exponent = excess == -127 ? EXPONENT_OF_ZERO : a.exponent + excess;
    return Wide(a.digits * power_of_two(-excess), exponent);
}

Wide product(Wide a, Wide b) {
    return Wide(times(a.digits, b.digits), a.exponent + b.exponent);
}

Wide sum(Wide a, Wide b) {
    int exponent = max(a.exponent, b.exponent);
    vec2 digits = a.digits * power_of_two(a.exponent - exponent)
                + b.digits * power_of_two(b.exponent - exponent);
    return tidied(Wide(digits, exponent));
}

vec2 narrowed(Wide a) {
    return a.digits * power_of_two(a.exponent);
}

// Of its magnitude.
float log2_of(Wide a) {
    return float(a.exponent) + 0.5 * log2(max(dot(a.digits, a.digits), 1e-30));
}
