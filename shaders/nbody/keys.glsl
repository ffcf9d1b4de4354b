// Keys that sort bodies along a Z curve, with no bounding box for an outlier to stretch.
//
// A key is a floating-point number, as the position is: the three signs, the exponent of the
// largest coordinate, and then 22 bits of each coordinate at that exponent, interleaved. So cells
// are cubes, and everywhere they can be nearly as small as the gaps between floats.
#include "nbody/bodies.glsl"

const int CELL_PREFIX = 14; // keys that share this many bits lie in one cube, clear of the origin

uniform int word;

layout(std430) buffer Keys { uint keys[]; };
layout(std430) readonly buffer Order { uint order[]; };
layout(std430) buffer SortedBodies { vec4 sorted_bodies[]; };

// Ten bits of each.
uint interleaved(uvec3 bits) {
    bits = (bits | (bits << 16)) & 0x030000FFu;
    bits = (bits | (bits << 8)) & 0x0300F00Fu;
    bits = (bits | (bits << 4)) & 0x030C30C3u;
    bits = (bits | (bits << 2)) & 0x09249249u;
    return (bits.x << 2) | (bits.y << 1) | bits.z;
}

// Words of 32, 30 and 15 bits, the highest first.
uvec3 key_of(vec3 position) {
    uvec3 bits = floatBitsToUint(abs(position)), exponents = bits >> 23;
    uint exponent = max(exponents.x, max(exponents.y, exponents.z));
    uvec3 digits = ((bits & 0x7FFFFFu) | 0x800000u) >> min(exponent - exponents + 2u, 31u);
    uint octant = interleaved(uvec3(lessThan(position, vec3(0.0))));
    return uvec3((octant << 29) | (exponent << 21) | interleaved(digits >> 15),
                 interleaved((digits >> 5) & 1023u), interleaved(digits & 31u));
}

// The sort takes a word at a time, from the lowest.
#pragma kernel write_keys(256)
void write_keys() {
    int place = int(gl_GlobalInvocationID.x);
    if (place >= count) return;
    uvec3 key = key_of(bodies[word == 2 ? uint(place) : order[place]].xyz);
    keys[place] = word == 0 ? key.x : word == 1 ? key.y : key.z;
}

// How many leading bits the keys at two places share. Places themselves tell equal keys apart.
int shared_bits(int place, uvec3 key, int other) {
    if (other < 0 || other >= count) return -1;
    uint highest = key.x ^ keys[other];
    if (highest != 0u) return 31 - findMSB(highest);
    uvec3 differences = key ^ key_of(sorted_bodies[other].xyz);
    if (differences.y != 0u) return 63 - findMSB(differences.y);
    if (differences.z != 0u) return 95 - findMSB(differences.z);
    return 127 - findMSB(place ^ other);
}
