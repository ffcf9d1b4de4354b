// Barnes and Hut's walk. A far node of mass M pulls as a whole, by the softened force expanded to
// second order. With r to its centre, h = 1/√(r² + softening²), and S 3 times its second moments:
//
//     s = S·r·h²,   q = r·s·h²,   b = trace(S)·h²/2
//     pull = M·h³·(r·(1 + 5q/2 − b) − s),   potential = M·h·(1 + q/2 − b/3)
//
// A team walks for a party of neighbours. Each lane judges one node from a shared stack against
// the party's box; those that are far enough go on lists, which each lane sums for its own body.
#include "nbody/tree.glsl"

const int OPEN = 0;
const int FAR_NODE = 1;
const int LONE_BODY = 2;
const int NOTHING = 3;

const int STACK = 448;
const int DEEPEST = 104; // the bits of a key and of a place
const int LIST_STRIDE = 4;
const int LIST = 2 * TEAM + LIST_STRIDE;

uniform ivec2 party_walkers; // the first of this launch, and how many there are in all launches

shared int stack[STACK]; // nodes, and the complements of single bodies
shared vec4 listed_bodies[LIST];
shared vec4 listed_nodes[3 * LIST];

vec4 pull_of_body(vec4 body, vec3 position) {
    vec3 r = body.xyz - position;
    float h = nearness(r), potential = body.w * h;
    return vec4(r * (potential * (h * h)), potential);
}

void add_pull_of_node(int entry, vec3 position, inout vec4 pull) {
    vec4 centre = listed_nodes[3 * entry];
    vec4 squares = listed_nodes[3 * entry + 1], products = listed_nodes[3 * entry + 2];
    vec3 r = centre.xyz - position;
    float h = nearness(r), h2 = h * h, potential = centre.w * h;
    vec3 w = r * h2, s = squares.xyz * w + products.xyz * w.yzx + products.zxy * w.zxy;
    float q = dot(w, s), rest = 1.0 - squares.w * h2;
    pull += vec4((r * (2.5 * q + rest) - s) * (potential * h2),
                 potential * (0.5 * q + (rest * (1.0 / 3.0) + 2.0 / 3.0)));
}

// Each list is first filled out to a whole stride with things of no mass.
// On NVIDIA's OpenGL, these pragmas unroll the inner loops. Driver 580 gives forces several times
// too large without them, or if the sums are inside the loop that judges nodes, so run the tests on
// it after any change here.
void sum_bodies(int listed, vec3 position, inout vec4 pull) {
    if (lane_in_team() < LIST_STRIDE) listed_bodies[listed + lane_in_team()] = vec4(0.0);
    barrier();
#pragma unroll 1
    for (int entry = 0; entry < listed; entry += LIST_STRIDE) {
        for (int i = 0; i < LIST_STRIDE; i++) {
            pull += pull_of_body(listed_bodies[entry + i], position);
        }
    }
}

void sum_nodes(int listed, vec3 position, inout vec4 pull) {
    if (lane_in_team() < 3 * LIST_STRIDE) listed_nodes[3 * listed + lane_in_team()] = vec4(0.0);
    barrier();
#pragma unroll 1
    for (int entry = 0; entry < listed; entry += LIST_STRIDE) {
        for (int i = 0; i < LIST_STRIDE; i++) add_pull_of_node(entry + i, position, pull);
    }
}

Node node_or_body(int entry) {
    Node node = Node(vec4(0.0), vec4(0.0), vec4(0.0), ivec4(~entry));
    if (entry >= 0) node = nodes[entry];
    else node.centre = sorted_bodies[~entry];
    return node;
}

int verdict_on(Node node, ivec2 party, vec3 low, vec3 high) {
    vec3 gap = clamp(node.centre.xyz, low, high) - node.centre.xyz;
    bool is_pair = node.run.y - node.run.x == 1; // two bodies cost less than one node
    int verdict = is_pair || dot(gap, gap) <= node.products.w ? OPEN : FAR_NODE;
    if (node.products.w == 0.0) verdict = LONE_BODY; // or many at one point
    if (node.run.x <= party.x && party.y <= node.run.y) verdict = OPEN;
    return node.centre.w == 0.0 || node.run.xy == party ? NOTHING : verdict;
}

// Judges what is on top of the stack. Gives the new lengths of the stack and the two lists.
ivec3 judge(ivec3 lengths, ivec2 party, vec3 low, vec3 high) {
    // A nearly full stack goes one node at a time, and so grows by at most the tree's depth.
    int taken = clamp(STACK - DEEPEST - lengths.x, 1, min(lengths.x, TEAM));
    int lane = lane_in_team(), kept = lengths.x - taken;
    barrier();
    Node node = node_or_body(stack[kept + min(lane, taken - 1)]);
    int verdict = verdict_on(node, party, low, high);
    if (lane >= taken) verdict = NOTHING;
    uvec3 lanes = lanes_by_choice(verdict);
    barrier();
    if (verdict == OPEN) {
        int at = kept + 2 * rank_among(lanes[OPEN]), split = node.run.z;
        stack[at] = split == node.run.x ? ~split : split;
        stack[at + 1] = split + 1 == node.run.y ? ~(split + 1) : split + 1;
    }
    if (verdict == FAR_NODE) {
        int at = 3 * (lengths.y + rank_among(lanes[FAR_NODE]));
        listed_nodes[at] = node.centre;
        listed_nodes[at + 1] = node.squares;
        listed_nodes[at + 2] = node.products;
    }
    if (verdict == LONE_BODY) listed_bodies[lengths.z + rank_among(lanes[LONE_BODY])] = node.centre;
    return ivec3(kept + 2 * bitCount(lanes[OPEN]), lengths.y + bitCount(lanes[FAR_NODE]),
                 lengths.z + bitCount(lanes[LONE_BODY]));
}

void walk_for(ivec2 party) {
    int lane = lane_in_team(), own = min(party.x + lane, party.y);
    vec3 position = sorted_bodies[own].xyz, low = position, high = position;
    vec4 pull = vec4(0.0);
    for (int other = party.x; other <= party.y; other++) {
        vec4 body = sorted_bodies[other];
        low = min(low, body.xyz);
        high = max(high, body.xyz);
        if (other != own) pull += pull_of_body(body, position);
    }

    if (lane == 0) stack[0] = 0;
    ivec3 lengths = ivec3(1, 0, 0);
    while (lengths.x > 0) {
        while (lengths.x > 0 && max(lengths.y, lengths.z) <= TEAM) {
            lengths = judge(lengths, party, low, high);
        }
        sum_nodes(lengths.y, position, pull);
        sum_bodies(lengths.z, position, pull);
        lengths = ivec3(lengths.x, 0, 0);
    }
    if (party.x + lane <= party.y) pulls[order[own]] = vec4(pull.xyz, 0.5 * pull.w);
}

// llvmpipe allows a thread 65,535 turns of its loops, and after that ends each one early.
bool loops_still_run() {
    int bits = 0;
    for (int left = count; left > 0; left >>= 8) bits += 8;
    return bits > findMSB(count);
}

// Only the GPU knows how many parties there are, so a team may have none, or several.
#pragma kernel walk(32)
void walk() {
    int party = party_walkers.x + int(gl_WorkGroupID.x);
    for (; party < tally[0]; party += party_walkers.y) walk_for(parties[party]);
    if (!loops_still_run()) atomicAdd(tally[1], 1);
}
