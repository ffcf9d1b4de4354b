// Every pair, computed once for both of its bodies.
//
// The bodies are cut into blocks, and a work group takes one meeting of two blocks. Meeting
// number k·blocks + i is between block i, the hosts, and block (i + k) mod blocks, the guests; the
// first blocks·(blocks + 1)/2 of them cover every pair. Each thread keeps PER_THREAD hosts in
// registers. Guests go round a team's lanes, and take the sum of their pulls with them.
// A meeting writes its sums apart, and `gather_meetings` adds them in a fixed order.
#include "lib/teams.glsl"
#include "nbody/bodies.glsl"

const int BLOCK = PER_THREAD * MEETING_THREADS;
const int TEAMS_SHARE = PER_THREAD * TEAM;
const int TURNS_UNROLLED = 4;

uniform int blocks;
uniform ivec2 meetings; // of this launch: the first, and one past the last
uniform int turns; // TEAM, as a uniform so that the compiler leaves that loop rolled

layout(std430) buffer Minutes { vec4 minutes[]; }; // for each meeting, its hosts' and guests' pulls

shared vec4 guests[BLOCK];
shared float guest_pulls[3 * BLOCK];

vec4 body_or_nothing(int index) {
    return index < count ? bodies[index] : vec4(0.0);
}

vec3 pull_on_guest(int guest) {
    return vec3(guest_pulls[guest], guest_pulls[BLOCK + guest], guest_pulls[2 * BLOCK + guest]);
}

void set_pull_on_guest(int guest, vec3 pull) {
    for (int axis = 0; axis < 3; axis++) guest_pulls[axis * BLOCK + guest] = pull[axis];
}

// A team meets the TEAM guests from `first` on. `is_home` says that they are of the hosts' block.
void meet_guests(int first, bool is_home, const vec4 hosts[PER_THREAD],
                 inout vec4 host_pulls[PER_THREAD]) {
    int lane = lane_in_team();
    vec3 guest_pull = pull_on_guest(first + lane);
#pragma unroll 1
    for (int done = 0; done < turns; done += TURNS_UNROLLED) {
#pragma unroll
        for (int turn = 0; turn < TURNS_UNROLLED; turn++) {
            int index = first + ((lane + done + turn) & (TEAM - 1));
            vec4 guest = guests[index];
#pragma unroll
            for (int i = 0; i < PER_THREAD; i++) {
                vec3 r = guest.xyz - hosts[i].xyz;
                float near = nearness(r);
                if (is_home && index == i * MEETING_THREADS + int(gl_LocalInvocationIndex)) {
                    near = 0.0;
                }
                float cubed = near * near * near;
                host_pulls[i] += vec4(r * (guest.w * cubed), guest.w * near);
                guest_pull -= r * (hosts[i].w * cubed);
            }
            guest_pull = from_next_lane(guest_pull, turn);
        }
    }
    set_pull_on_guest(first + lane, guest_pull);
}

#pragma kernel meet(MEETING_THREADS)
void meet() {
    int thread = int(gl_LocalInvocationIndex), meeting = meetings.x + int(gl_WorkGroupID.x);
    int host_block = meeting % blocks, guest_block = (host_block + meeting / blocks) % blocks;
    bool is_home = host_block == guest_block;
    vec4 hosts[PER_THREAD], host_pulls[PER_THREAD];
#pragma unroll
    for (int i = 0; i < PER_THREAD; i++) {
        int place = i * MEETING_THREADS + thread;
        hosts[i] = body_or_nothing(host_block * BLOCK + place);
        host_pulls[i] = vec4(0.0);
        guests[place] = body_or_nothing(guest_block * BLOCK + place);
        set_pull_on_guest(place, vec3(0.0));
    }
    // Each team starts on a share of its own, so no two have the same guest at once.
#pragma unroll 1
    for (int met = 0; met < PER_THREAD * (MEETING_THREADS / TEAM) * turns; met += TEAM) {
        if (met % TEAMS_SHARE == 0) barrier();
        int first = (met + thread / TEAM * TEAMS_SHARE) % BLOCK;
        if (is_home) meet_guests(first, true, hosts, host_pulls);
        else meet_guests(first, false, hosts, host_pulls);
    }
    barrier();
    // At home each pair has met twice, once each way round.
#pragma unroll
    for (int i = 0; i < PER_THREAD; i++) {
        int place = i * MEETING_THREADS + thread, entry = 2 * BLOCK * int(gl_WorkGroupID.x) + place;
        minutes[entry] = host_pulls[i] * vec4(1.0, 1.0, 1.0, is_home ? 0.5 : 1.0);
        minutes[entry + BLOCK] = vec4(is_home ? vec3(0.0) : pull_on_guest(place), 0.0);
    }
}

vec4 minuted(int meeting, int place) {
    if (meeting < meetings.x || meeting >= meetings.y) return vec4(0.0);
    return minutes[2 * BLOCK * (meeting - meetings.x) + place];
}

#pragma kernel gather_meetings(256)
void gather_meetings() {
    int body = int(gl_GlobalInvocationID.x), block = body / BLOCK, place = body % BLOCK;
    if (body >= count) return;
    vec4 pull = vec4(0.0);
    for (int k = meetings.x / blocks; k * blocks < meetings.y; k++) {
        pull += minuted(k * blocks + block, place);
        pull += minuted(k * blocks + (block + blocks - k) % blocks, BLOCK + place);
    }
    pulls[body] = meetings.x == 0 ? pull : pulls[body] + pull;
}
