// Adds up a value from each thread of a work group, always in the same order.

#ifndef SUM_GROUP
#define SUM_GROUP 256
#endif

shared vec4 summands[SUM_GROUP];

// Every thread of a group of SUM_GROUP must call it, and each gets the sum.
vec4 sum_over_group(vec4 value) {
    int thread = int(gl_LocalInvocationIndex);
    barrier();
    summands[thread] = value;
    barrier();
    for (int reach = SUM_GROUP / 2; reach > 0; reach /= 2) {
        if (thread < reach) summands[thread] += summands[thread + reach];
        barrier();
    }
    return summands[0];
}
