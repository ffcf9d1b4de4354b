// Asks the 32 threads that run in step with this one. Every thread must make each call.
// Without subgroups, a thread answers as if all the others were like it.

#if HAS_SUBGROUPS

int lanes_where(bool holds) {
    return bitCount(subgroupBallot(holds).x);
}

#else

int lanes_where(bool holds) {
    return holds ? 32 : 0;
}

#endif
