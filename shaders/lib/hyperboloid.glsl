// Hyperbolic space of curvature -1, as the sheet <p, p> = -1, w > 0 of Minkowski space. The unit
// tangents at p are the v with <v, v> = 1 and <p, v> = 0, and a plane is the p with <n, p> = 0.
//
// Coordinates grow as e^d with the distance d from the origin, and products of two lose e^2d times
// float32's rounding. So keep within a few units of the origin, or use lib/curved.glsl.

const vec4 ORIGIN = vec4(0.0, 0.0, 0.0, 1.0);

float minkowski(vec4 a, vec4 b) {
    return dot(a.xyz, b.xyz) - a.w * b.w;
}

// The point with these first three coordinates.
vec4 lifted(vec3 x) {
    return vec4(x, sqrt(1.0 + dot(x, x)));
}

// Unlike acosh(-<p, q>), this stays exact for points that are close.
float distance_between(vec4 p, vec4 q) {
    return 2.0 * asinh(0.5 * sqrt(max(minkowski(p - q, p - q), 0.0)));
}

// Along the geodesic, by the distance whose cosh and sinh are `turn`.
void flow_by(inout vec4 p, inout vec4 v, vec2 turn) {
    vec4 start = p;
    p = start * turn.x + v * turn.y;
    v = start * turn.y + v * turn.x;
}

// Parallel transport of a tangent at p, along the geodesic to q.
vec4 transported(vec4 v, vec4 p, vec4 q) {
    return v + minkowski(q, v) / (1.0 - minkowski(p, q)) * (p + q);
}

// The isometry that slides the origin straight to p. Its first three columns are p's frame.
mat4 boost_to(vec4 p) {
    return mat4(
        transported(vec4(1.0, 0.0, 0.0, 0.0), ORIGIN, p),
        transported(vec4(0.0, 1.0, 0.0, 0.0), ORIGIN, p),
        transported(vec4(0.0, 0.0, 1.0, 0.0), ORIGIN, p),
        p
    );
}

vec4 from_frame(vec4 p, vec3 direction) {
    return boost_to(p) * vec4(direction, 0.0);
}

vec3 in_frame(vec4 p, vec4 v) {
    return transported(v, p, ORIGIN).xyz;
}

// The tangent at p, of any length, that is nearest to `v`.
vec4 tangent_part(vec4 p, vec4 v) {
    return v + minkowski(p, v) * p;
}

// Takes out the rounding, which flowing would else multiply by e^2 for each unit.
void renormalise(inout vec4 p, inout vec4 v) {
    p = lifted(p.xyz);
    v = tangent_part(p, v);
    v *= inversesqrt(minkowski(v, v));
}

vec4 mirrored(vec4 x, vec4 plane) {
    return x - 2.0 * minkowski(x, plane) * plane;
}
