// How a particle is born and how it moves. scenes/fire/reference.py is the same in NumPy.
#include "lib/directions.glsl"
#include "lib/noise.glsl"

struct Particle {
    vec3 position;
    float temperature; // 1 is white-hot, and 0 is the air's
    vec3 velocity;
    float age; // in lifetimes. One that came from a file counts up to its first birth, at 0
    float cooling; // as a multiple of the parameter
};

uniform uint seed;
uniform uint spark_count; // the first particles are the sparks

// The burner: see scenes/fire/sources.py.
uniform float jets;
uniform float bed_radius;
uniform float bed_height;
uniform float jet_radius;
uniform float jet_wall;
uniform float jet_flare;
uniform float jet_speed;
uniform float raggedness;

uniform vec3 breath_from; // the pointer blows along a ray
uniform vec3 breath_way;
uniform vec3 breath_sweep; // the velocity with which the pointer drags the air
uniform float breath_speed;

const float GOLDEN_TURN = 0.381966;
const float SPARK_LIFETIMES = 2.0;
const float BREATH_RADIUS = 0.25;

float lifetime_of(uint id) {
    return id < spark_count ? SPARK_LIFETIMES * param_lifetime : param_lifetime;
}

// A particle's place on the burner and its first age. Roberts's R2 sequence spreads any number of
// them evenly over both, so that they weave a sheet with neither holes nor clumps.
vec2 slot_of(uint id) {
    uvec2 turns = id * uvec2(3242174889u, 2447445414u) + pcg_hash(seed);
    return vec2(turns >> 8) / 16777216.0;
}

// Each seed has its own stretch of the noise.
vec3 seeded(vec3 point) {
    return point + floor(255.0 * unpackUnorm4x8(pcg_hash(seed)).xyz + 0.5) / 4.0;
}

// Gas leaves the rim of a jet. Its neighbours in place and time get the same fuel, and so they
// burn out together, along a crisp edge.
Particle born(uint id, float time, uint step_number) {
    uint state = random_state(seed, ivec2(id, step_number));
    float around = slot_of(id).x * jets, jet = floor(around), outwards = sqrt(jet / jets);
    vec2 centre = bed_radius * outwards * on_circle(fract(jet * GOLDEN_TURN));
    float depth = random_float(state);
    vec2 offset = jet_radius * (1.0 - jet_wall * depth * depth) * on_circle(fract(around));
    vec3 place = vec3(centre + offset, 0.0);
    vec3 broad = vector_noise(seeded(8.0 * place) + vec3(0.0, 0.0, 4.0 * time)).value;
    vec3 fine = vector_noise(seeded(26.0 * place) + vec3(0.0, 0.0, 5.0 * time)).value;
    vec3 fuel = raggedness * (broad + 0.45 * fine);

    Particle p;
    p.position = vec3(place.x, bed_height + 0.03 * fuel.y, place.y);
    p.temperature = 1.0 + 0.04 * fuel.z;
    p.velocity = vec3(jet_flare * offset.x, jet_speed * (1.0 + 0.4 * fuel.z), jet_flare * offset.y);
    p.age = 0.0;
    p.cooling = exp(0.55 * outwards * outwards - 0.6 * fuel.x);
    if (id < spark_count) {
        vec3 luck = lattice_vector(state);
        p.velocity += vec3(1.3, 0.8, 1.3) * luck;
        p.cooling = 0.2 + 0.8 * depth;
    }
    return p;
}

// Three sizes of eddy, which rise with the flame. Each scrolls by whole cells a second.
vec3 turbulence(vec3 position, float time) {
    vec3 point = seeded(position * 3.5);
    return curl_noise(point - time * vec3(0.0, 3.0, 0.0)) +
           0.75 * curl_noise(2.3 * point - time * vec3(1.0, 9.0, 0.0)) +
           0.4 * curl_noise(5.1 * point - time * vec3(0.0, 21.0, 2.0));
}

vec3 air_velocity(vec3 position, float time) {
    float gust = 1.0 + 0.25 * on_circle(fract(0.375 * time)).x +
                 0.15 * on_circle(fract(1.15625 * time)).x;
    vec3 aside = position - breath_from;
    aside = (aside - breath_way * dot(aside, breath_way)) / BREATH_RADIUS;
    vec3 breath = breath_sweep + breath_speed * (0.6 * breath_way + 1.5 * aside);
    return vec3(param_wind * gust, 0.0, 0.0) + breath * exp(-dot(aside, aside));
}

// One step of `seconds`, which ends at `time`. Drag is implicit, so any amount is stable.
Particle moved(Particle p, uint id, float seconds, float time) {
    float heat = min(p.temperature, 2.0);
    // Hot gas draws in the air around it. A spark is too heavy to follow.
    vec2 inwards = id < spark_count ? vec2(0.0) : -p.position.xz;
    inwards /= 1.0 + 6.0 * length(inwards);
    vec3 push = heat * vec3(param_draught * inwards.x, param_buoyancy, param_draught * inwards.y);
    push += param_drag * air_velocity(p.position, time);
    p.velocity = (p.velocity + seconds * push) / (1.0 + seconds * param_drag);
    // The flow leaves the burner smooth, and breaks up as it climbs.
    float unrest = param_turbulence * mix(0.3, 1.0, min(3.0 * abs(p.age), 1.0));
    p.position += seconds * (p.velocity + unrest * turbulence(p.position, time));
    p.temperature *= exp(-seconds * param_cooling * p.cooling);
    return p;
}
