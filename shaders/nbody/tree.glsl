// A binary radix tree over the sorted keys, with each node built on its own (Karras 2012).
//
// Node i covers a run of bodies that begins or ends at i, and splits it where the keys first
// differ. Its children are numbered `split` and `split + 1`, unless they are single bodies.
// The largest nodes that fit a team are the parties, whose bodies walk the tree together.
#include "lib/teams.glsl"
#include "nbody/moments.glsl"

struct Node {
    vec4 centre; // of mass, and the mass
    vec4 squares; // 3 times the moments' own, and half the sum of those
    vec4 products; // likewise, and the squared distance within which the node must be opened
    ivec4 run; // its first body, its last, and the last of its first child
};

uniform float opening;

layout(std430) buffer Nodes { Node nodes[]; };
layout(std430) buffer Parties { ivec2 parties[]; }; // first and last bodies, in any order
layout(std430) buffer Tally { int tally[]; }; // of the parties, and of walks that were cut short

#pragma kernel line_up(256)
void line_up() {
    int place = int(gl_GlobalInvocationID.x);
    if (place < 2) tally[place] = 0;
    if (place < count) sorted_bodies[place] = bodies[order[place]];
}

// The last place, going one way, whose key shares more than `bits` with the one at `place`.
int farthest_sharing(int place, uvec3 key, int direction, int bits) {
    int stride = 1, reach = 0;
    while (shared_bits(place, key, place + direction * stride) > bits) {
        reach = stride;
        stride *= 2;
    }
    for (stride = reach / 2; stride > 0; stride /= 2) {
        if (shared_bits(place, key, place + direction * (reach + stride)) > bits) reach += stride;
    }
    return place + direction * reach;
}

// A party that spanned several exponents could surround a whole cluster, and open all of it.
bool fits_a_team(int first, int last) {
    return last - first < TEAM && (keys[first] ^ keys[last]) >> (32 - CELL_PREFIX) == 0u;
}

void offer_party(int first, int last) {
    if (!fits_a_team(first, last)) return;
    int party = atomicAdd(tally[0], 1);
    parties[party] = ivec2(first, last);
}

// In a sheet, small nodes pull as hard as large ones and their errors add up, so flat nodes get a
// narrower angle. Roundness is 1 for a ball and 0 for a sheet; a few bodies are flat by chance.
float opening_for(Moments run, int members) {
    float trace = max(dot(run.squares, vec3(1.0 / 3.0)), 1e-37);
    vec3 s = run.squares / trace, p = run.products / trace;
    float roundness = s.x * s.y * s.z + 2.0 * p.x * p.y * p.z - dot(s, p.yzx * p.yzx);
    return opening * min(0.33 + 2.5 * roundness + 1.0 / float(members), 1.0);
}

#pragma kernel build_nodes(128)
void build_nodes() {
    int node = int(gl_GlobalInvocationID.x);
    if (node >= count - 1) return;
    uvec3 key = key_of(sorted_bodies[node].xyz);
    int before = shared_bits(node, key, node - 1), after = shared_bits(node, key, node + 1);
    int direction = after > before ? 1 : -1;
    int end = farthest_sharing(node, key, direction, min(before, after));
    int split = farthest_sharing(node, key, direction, shared_bits(node, key, end));
    split += min(direction, 0);
    int first = min(node, end), last = max(node, end);

    Moments run = moments_between(first, last);
    vec3 corner = max(run.high - run.centre.xyz, run.centre.xyz - run.low);
    corner /= opening_for(run, last - first + 1);
    nodes[node] = Node(run.centre, vec4(3.0 * run.squares, dot(run.squares, vec3(1.5))),
                       vec4(3.0 * run.products, dot(corner, corner)), ivec4(first, last, split, 0));

    if (!fits_a_team(first, last)) {
        offer_party(first, split);
        offer_party(split + 1, last);
    } else if (node == 0) {
        offer_party(first, last);
    }
}
