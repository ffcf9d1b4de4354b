// A particle of the fire, and where they are kept.

struct Particle {
    vec3 position;
    float temperature; // 1 is white-hot, and 0 is the air's
    vec3 velocity;
    float age; // in lifetimes. One that came from a file counts up to its first birth, at 0
    float cooling; // as a multiple of the parameter
};

layout(std430) buffer Places { vec4 places[]; }; // position and temperature
layout(std430) buffer Motions { vec4 motions[]; }; // velocity and age
layout(std430) buffer Coolings { float coolings[]; };
uniform uint count;
uniform uint spark_count; // the first particles are the sparks
uniform uint per_jet;
uniform float clock;

Particle load(uint id) {
    vec4 place = places[id], motion = motions[id];
    return Particle(place.xyz, place.w, motion.xyz, motion.w, coolings[id]);
}

// Cooling changes only at birth, and is stored then.
void store(uint id, Particle p) {
    places[id] = vec4(p.position, p.temperature);
    motions[id] = vec4(p.velocity, p.age);
}
