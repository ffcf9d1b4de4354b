// How a particle is born and how it moves. scenes/fire/reference.py is the same in NumPy.
#include "fire/particle.glsl"
#include "lib/directions.glsl"
#include "lib/noise.glsl"

uniform uint seed;

// The burner: see scenes/fire/sources.py.
uniform float jets;
uniform float bed_radius;
uniform float bed_height;
uniform float jet_radius;
uniform float jet_nesting;
uniform float jet_flare;
uniform float jet_speed;
uniform float raggedness;
uniform float wind_share;

uniform vec3 breath_from; // the pointer blows along a ray
uniform vec3 breath_way;
uniform vec3 breath_sweep; // the velocity with which the pointer drags the air
uniform float breath_speed;

const float GOLDEN_TURN = 0.381966;
const float WIND_CHILL = 0.2;
const float BREATH_RADIUS = 0.25;

float lifetime_of(uint id) {
    return id < spark_count ? float(SPARK_LIFETIMES) * param_lifetime : param_lifetime;
}

// Particles stand in order around the rims of the jets, and each is the golden ratio of a life
// older than the one before. So births are even, and the sheet is a Fibonacci lattice.
float first_age(uint id) {
    return float((id * 2654435769u + pcg_hash(seed)) >> 8) / 16777216.0;
}

// Each seed has its own stretch of the noise.
vec3 seeded(vec3 point) {
    return point + floor(255.0 * unpackUnorm4x8(pcg_hash(seed)).xyz + 0.5) / 4.0;
}

// Gas leaves the rim of a jet. Its neighbours in place and time get the same fuel, and so they
// burn out together, along a crisp edge.
Particle born(uint id, float time, uint birthday) {
    uint state = random_state(seed, ivec2(id, birthday));
    uint slot = id < spark_count ? state % count : id;
    float jet = float(slot / per_jet), outwards = sqrt(jet / jets);
    vec2 centre = bed_radius * outwards * on_circle(fract(jet * GOLDEN_TURN));
    float radius = jet_radius * mix(1.0, sqrt((jet + 1.0) / jets), jet_nesting);
    vec2 offset = radius * on_circle(float(slot % per_jet) / float(per_jet));
    vec3 place = vec3(centre + offset, 0.0);
    vec3 broad = vector_noise(seeded(8.0 * place) + vec3(0.0, 0.0, 4.0 * time)).value;
    vec3 fine = vector_noise(seeded(26.0 * place) + vec3(0.0, 0.0, 5.0 * time)).value;
    vec3 fuel = raggedness * (broad + 0.45 * fine);

    Particle p;
    p.position = vec3(place.x, bed_height, place.y) + 0.02 * fuel.zyx;
    p.temperature = 1.0 + 0.04 * fuel.z;
    p.velocity = vec3(jet_flare * offset.x, jet_speed * (1.0 + 0.4 * fuel.z), jet_flare * offset.y);
    p.age = 0.0;
    p.cooling = exp(0.45 * outwards * outwards) * (0.55 + 0.45 * exp(-1.4 * fuel.x));
    if (id < spark_count) {
        p.velocity += vec3(1.3, 0.8, 1.3) * lattice_vector(state + 1u);
        p.cooling = 0.2 + 0.8 * random_float(state);
    }
    return p;
}

// Three sizes of eddy, which rise with the flame. Each scrolls by whole cells a second.
// They are stretched upwards, and so are their velocities, which keeps the divergence at zero.
vec3 turbulence(vec3 position, float time) {
    vec3 stretch = vec3(1.0, 1.4, 1.0), point = seeded(4.0 * position / stretch);
    return stretch * (curl_noise(point - time * vec3(0.0, 2.0, 0.0)) +
                      0.75 * curl_noise(2.3 * point - time * vec3(1.0, 6.0, 0.0)) +
                      0.4 * curl_noise(5.1 * point - time * vec3(0.0, 15.0, 2.0)));
}

vec3 air_velocity(vec3 position, float time) {
    float gust = 1.0 + 0.25 * on_circle(fract(0.375 * time)).x +
                 0.15 * on_circle(fract(1.15625 * time)).x;
    vec3 aside = position - breath_from;
    aside = (aside - breath_way * dot(aside, breath_way)) / BREATH_RADIUS;
    vec3 breath = breath_sweep + breath_speed * (0.6 * breath_way + 1.5 * aside);
    return wind_share * (vec3(param_wind * gust, 0.0, 0.0) + breath * exp(-dot(aside, aside)));
}

// One step of `seconds`, which ends at `time`. Drag is implicit, so any amount is stable.
Particle moved(Particle p, uint id, float seconds, float time) {
    float heat = min(p.temperature, 2.0);
    // Hot gas draws in the air around it. A spark is too heavy to follow.
    vec2 inwards = id < spark_count ? vec2(0.0) : -p.position.xz;
    inwards /= 1.0 + 6.0 * length(inwards);
    vec3 push = heat * vec3(param_draught * inwards.x, param_buoyancy, param_draught * inwards.y);
    vec3 air = air_velocity(p.position, time);
    p.velocity = (p.velocity + seconds * (push + param_drag * air)) / (1.0 + seconds * param_drag);
    // The flow leaves the burner smooth, and breaks up as it climbs.
    float unrest = param_turbulence * mix(0.3, 1.0, min(3.0 * abs(p.age), 1.0));
    p.position += seconds * (p.velocity + unrest * turbulence(p.position, time));
    p.temperature *= exp(-seconds * param_cooling * p.cooling * (1.0 + WIND_CHILL * length(air)));
    return p;
}
