// Derivatives as a fragment shader has them: by differences within each 2x2 quad of threads.
// The work group is 8x8, and every thread of it must make each call.

#if HAS_SUBGROUPS

// `apart` is 1 for the thread beside this one, and 8 for the one above or below.
vec4 from_quad(vec4 value, uint apart) {
    return subgroupShuffleXor(value, apart);
}

// The same for all the threads that must make these calls together, so fit to end a loop.
bool any_nearby(bool holds) {
    return subgroupAny(holds);
}

#else

shared vec4 quad_values[64];
shared uint holders;

vec4 from_quad(vec4 value, uint apart) {
    barrier();
    quad_values[gl_LocalInvocationIndex] = value;
    barrier();
    return quad_values[gl_LocalInvocationIndex ^ apart];
}

bool any_nearby(bool holds) {
    barrier();
    holders = 0u;
    barrier();
    if (holds) holders = 1u;
    barrier();
    return holders != 0u;
}

#endif

// How much a value changes over one thread along each axis, one way or the other.
struct Changes {
    vec4 across;
    vec4 down;
};

Changes changes_in_quad(vec4 value) {
    vec4 beside = from_quad(value, 1u);
    vec4 over = from_quad(value, 8u);
    return Changes(beside - value, over - value);
}
