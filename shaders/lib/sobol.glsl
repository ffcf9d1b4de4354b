// Owen-scrambled Sobol points, by hashing: Burley, "Practical hash-based Owen scrambling" (2020).
//
//     Sampler numbers = Sampler(sample_index, pixel_seed);
//     vec2 u = sobol_pair(numbers, dimension);
//
// Every pair is the first two Sobol dimensions, whose each 2^k points from a multiple of 2^k have
// one point in every box of area 2^-k. A shuffle of its own makes it independent of other pairs.
#include "lib/random.glsl"

struct Sampler {
    uint index;
    uint seed;
};

// Each bit is flipped by a hash of the bits below it. The constants are Vegdahl's (2021).
uint flip_by_lower_bits(uint x, uint seed) {
    x ^= x * 0x3D20ADEAu;
    x += seed;
    x *= (seed >> 16) | 1u;
    x ^= x * 0x05526C56u;
    x ^= x * 0x53A22864u;
    return x;
}

// Sobol's second matrix is Pascal's triangle mod 2, which factors as a fast transform does.
uint times_pascal(uint x) {
    x ^= (x >> 1) & 0x55555555u;
    x ^= (x >> 2) & 0x33333333u;
    x ^= (x >> 4) & 0x0F0F0F0Fu;
    x ^= (x >> 8) & 0x00FF00FFu;
    return x ^ (x >> 16);
}

// In [0, 1) squared.
vec2 sobol_pair(Sampler numbers, uint dimension) {
    uint seed = pcg_hash(numbers.seed + dimension * 0x9E3779B9u);
    uint index = bitfieldReverse(flip_by_lower_bits(bitfieldReverse(numbers.index), seed));
    // Digits are in reverse until the last line.
    uint x = flip_by_lower_bits(index, seed * 0x85EBCA6Bu);
    uint y = flip_by_lower_bits(times_pascal(index), seed * 0xC2B2AE35u);
    return vec2(bitfieldReverse(uvec2(x, y)) >> 8) / 16777216.0;
}
