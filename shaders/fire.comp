// Fire, as particles of burning gas. With h the step, T the temperature and u the air's velocity:
//
//     v <- (v + h (T (buoyancy up + draught inwards) + drag u)) / (1 + h drag)
//     x <- x + h (v + turbulence curl(noise))
//     T <- T exp(-h cooling (1 + |u| / 5))
//
// A real flame is a thin sheet, where fuel meets air. So particles leave the rims of jets, the flow
// stretches and folds the sheets that they weave, and a fold seen edge-on is a bright line.
#include "fire/draw.glsl"
#include "fire/motion.glsl"

uniform uint step_number;
uniform vec2 ageing; // in one step, of gas and of a spark

// Runs each particle from its last birth up to time 0, so that the fire starts out burning.
#pragma kernel kindle(256)
void kindle() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= count) return;
    float age = first_age(id), lifetime = lifetime_of(id), stride = 1.0 / 60.0;
    float time = -age * lifetime;
    Particle p = born(id, time, ~0u);
    for (int left = int(-time / stride); left >= 0; left--) {
        float end = -float(left) * stride;
        p.age = age + end / lifetime;
        p = moved(p, id, end - time, end);
        time = end;
    }
    store(id, p);
    coolings[id] = p.cooling;
}

#pragma kernel advance(256)
void advance() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= count) return;
    Particle p = load(id);
    float seconds = param_dt, due = p.age < 0.0 ? 0.0 : 1.0;
    p.age += id < spark_count ? ageing.y : ageing.x;
    if (p.age >= due) {
        // It was born part of the way through the step, or the flame would come in bands.
        float age = p.age - due;
        seconds = age * lifetime_of(id);
        p = born(id, clock - seconds, step_number);
        p.age = age;
        coolings[id] = p.cooling;
    }
    store(id, moved(p, id, seconds, clock));
}
