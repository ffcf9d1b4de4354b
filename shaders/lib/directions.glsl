// Frames about a direction, and uniform numbers turned into points and directions.

const float PI = 3.14159265;
const float BELOW_ONE = 0.99999994;

// An orthonormal frame whose third column is `z` (Duff and others 2017).
mat3 frame_about(vec3 z) {
    // The frame jumps here, well away from walls whose z is zero but for rounding.
    float side = z.z < -0.31 ? -1.0 : 1.0;
    float k = -1.0 / (side + z.z);
    float cross_term = z.x * z.y * k;
    return mat3(
        vec3(1.0 + side * z.x * z.x * k, side * cross_term, -side * z.x),
        vec3(cross_term, side + z.y * z.y * k, -z.y),
        z
    );
}

vec2 on_circle(float turns) {
    float angle = 2.0 * PI * turns - PI; // where the hardware's sine is most exact
    return -vec2(cos(angle), sin(angle));
}

vec2 in_disc(vec2 u) {
    return sqrt(u.x) * on_circle(u.y);
}

// Its density is z / pi.
vec3 cosine_direction(vec2 u) {
    return vec3(in_disc(u), sqrt(1.0 - u.x));
}

// Uniform over the cap about +z whose height is `depth`, which is 2 for the whole sphere.
vec3 cap_direction(vec2 u, float depth) {
    float drop = u.x * depth;
    return vec3(sqrt(drop * (2.0 - drop)) * on_circle(u.y), 1.0 - drop);
}

// The weights of a triangle's second and third corners, for a uniform point (Heitz 2019).
vec2 in_triangle(vec2 u) {
    return u.y > u.x ? vec2(u.x / 2.0, u.y - u.x / 2.0) : vec2(u.x - u.y / 2.0, u.y / 2.0);
}

// Latitude and longitude, each from 0 to 1. The top row is +y, and the middle column is -z.
vec3 direction_at(vec2 chart) {
    vec2 across = -on_circle(chart.x), down = on_circle(chart.y / 2.0);
    return vec3(down.y * across.y, down.x, -down.y * across.x);
}

vec2 chart_of(vec3 direction) {
    float level = length(direction.xz);
    float longitude = level > 0.0 ? atan(direction.x, -direction.z) : 0.0;
    return vec2(0.5 + longitude / (2.0 * PI), atan(level, direction.y) / PI);
}
