// The mass, centre, second moments and box of any run of the sorted bodies.
//
// A pyramid holds those of aligned runs of FAN, FAN², ... bodies, and any other run is a few of
// these merged. So no node of the tree waits for its children, and the order of sums is fixed.
#include "nbody/keys.glsl"

const int FAN = 8;

struct Moments {
    vec4 centre; // of mass, and the mass
    vec3 squares; // the means of xx, yy and zz about the centre
    vec3 products; // of xy, yz and zx
    vec3 low;
    vec3 high;
};

// Where the level below starts (-1 if it is the bodies), its size, and where the new one starts.
uniform ivec3 storey;

layout(std430) buffer Pyramid { vec4 pyramid[]; };

Moments moments_of_body(vec4 body) {
    return Moments(body, vec3(0.0), vec3(0.0), body.xyz, body.xyz);
}

// The parallel-axis theorem, in a form that subtracts no large numbers.
Moments merged(Moments a, Moments b) {
    float mass = a.centre.w + b.centre.w;
    vec2 shares = mass > 0.0 ? vec2(a.centre.w, b.centre.w) / mass : vec2(0.5);
    vec3 r = b.centre.xyz - a.centre.xyz, weighted = r * (shares.x * shares.y);
    vec3 centre = shares.y < 0.5 ? a.centre.xyz + shares.y * r : b.centre.xyz - shares.x * r;
    return Moments(vec4(centre, mass),
                   shares.x * a.squares + shares.y * b.squares + weighted * r,
                   shares.x * a.products + shares.y * b.products + weighted * r.yzx,
                   min(a.low, b.low), max(a.high, b.high));
}

Moments moments_at(int level_start, int index) {
    if (level_start < 0) return moments_of_body(sorted_bodies[index]);
    int at = 4 * (level_start + index);
    vec4 squares = pyramid[at + 1], products = pyramid[at + 2], low = pyramid[at + 3];
    return Moments(pyramid[at], squares.xyz, products.xyz, low.xyz,
                   vec3(squares.w, products.w, low.w));
}

// A level has only whole runs, so it is FAN times shorter than the one below, rounded down.
#pragma kernel raise_pyramid(64)
void raise_pyramid() {
    int index = int(gl_GlobalInvocationID.x), at = 4 * (storey.z + index);
    if (index >= storey.y / FAN) return;
    Moments run = moments_at(storey.x, index * FAN);
    for (int i = 1; i < FAN; i++) run = merged(run, moments_at(storey.x, index * FAN + i));
    pyramid[at] = run.centre;
    pyramid[at + 1] = vec4(run.squares, run.high.x);
    pyramid[at + 2] = vec4(run.products, run.high.y);
    pyramid[at + 3] = vec4(run.low, run.high.z);
}

Moments moments_between(int first, int last) {
    Moments run = moments_of_body(sorted_bodies[first]);
    int level_start = -1, next_start = 0, size = count, from = first + 1, to = last + 1;
    while (from < to) {
        if (from % FAN != 0) {
            run = merged(run, moments_at(level_start, from));
            from++;
        } else if (to % FAN != 0) {
            to--;
            run = merged(run, moments_at(level_start, to));
        } else {
            from /= FAN;
            to /= FAN;
            size /= FAN;
            level_start = next_start;
            next_start += size;
        }
    }
    return run;
}
