// A team is 32 consecutive threads, its lanes, which hand each other values.
// Every thread of the work group must make each call.

const int TEAM = 32;

int lane_in_team() {
    return int(gl_LocalInvocationIndex) % TEAM;
}

// How many of the lanes in a mask come before this one.
int rank_among(uint lanes) {
    return bitCount(lanes & ((1u << lane_in_team()) - 1u));
}

#if HAS_SUBGROUPS

// The last lane gets the first's. `turn` counts the calls. For up to four teams in a work group.
vec3 from_next_lane(vec3 value, int turn) {
    return subgroupShuffle(value, uint((lane_in_team() + 1) % TEAM));
}

// A mask of the lanes that chose each of 0, 1 and 2; 3 abstains. For a work group of one team.
uvec3 lanes_by_choice(int choice) {
    return uvec3(subgroupBallot(choice == 0).x, subgroupBallot(choice == 1).x,
                 subgroupBallot(choice == 2).x);
}

#else

shared vec4 handed_on[8 * TEAM];
shared uint choosers[4];

// Odd and even turns use different halves, which saves a second barrier.
vec3 from_next_lane(vec3 value, int turn) {
    int lane = lane_in_team(), first = (turn & 1) * 4 * TEAM + int(gl_LocalInvocationIndex) - lane;
    handed_on[first + lane].xyz = value;
    barrier();
    return handed_on[first + (lane + 1) % TEAM].xyz;
}

uvec3 lanes_by_choice(int choice) {
    barrier();
    if (lane_in_team() < 4) choosers[lane_in_team()] = 0u;
    barrier();
    atomicOr(choosers[choice], 1u << lane_in_team());
    barrier();
    return uvec3(choosers[0], choosers[1], choosers[2]);
}

#endif
