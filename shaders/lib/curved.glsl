// Space of curvature -k^2, for any k down to 0, in forms that stay exact far from the origin.
//
// A point is the first three coordinates X of the hyperboloid w^2 - k^2 |X|^2 = 1, so the point at
// distance t along the unit vector d is d sinh(k t) / k. A direction at a point is a unit vector in
// the frame that a boost carries there from the origin. To ask anything at a point, boost that
// point to the origin with `seen_from`: there, the formulas are nearly Euclid's.

uniform float k;

float w_of(vec3 point) {
    return sqrt(1.0 + k * k * dot(point, point));
}

// (w - 1) / k^2, which in flat space is half the squared distance.
float excess_of(vec3 point) {
    return dot(point, point) / (1.0 + w_of(point));
}

// sinh(k t) / k. The series is for where the exponentials would cancel.
float stretched(float t) {
    float x = k * k * t * t;
    if (x > 0.25) return (exp(k * t) - exp(-k * t)) / (2.0 * k);
    return t * (1.0 + x / 6.0 * (1.0 + x / 20.0 * (1.0 + x / 42.0)));
}

// Its inverse.
float unstretched(float s) {
    float x = k * k * s * s;
    if (x > 0.04) return sign(s) * log(k * abs(s) + sqrt(1.0 + x)) / k;
    return s * (1.0 - x * (1.0 / 6.0 - x * (3.0 / 40.0 - x * 5.0 / 112.0)));
}

// Within this, the plain formulas lose less than a ray's clearance, and cost a quarter as much.
bool is_near_origin(vec3 point) {
    return k * k * dot(point, point) < 50.0;
}

// A vector of Minkowski space, split along and across the line from the origin to a point.
struct Parts {
    vec3 outwards;
    float away; // |X| of the point
    float along;
    vec3 across;
};

Parts parts_of(vec3 vector, vec3 point) {
    float away = length(point);
    vec3 outwards = point / max(away, 1e-30);
    float along = dot(vector, outwards);
    return Parts(outwards, away, along, vector - along * outwards);
}

// The first three coordinates of a vector, once `point` is boosted to the origin. `norm` is its
// w^2 - k^2 |X|^2: 1 for a point, 0 for an ideal point, and -k^2 for a plane's normal.
vec3 seen_from(vec3 point, vec4 vector, float norm) {
    if (is_near_origin(point)) {
        return vector.xyz
               + point * (dot(point, vector.xyz) * (k * k / (1.0 + w_of(point))) - vector.w);
    }
    Parts parts = parts_of(vector.xyz, point);
    float a = parts.along * w_of(point), b = parts.away * vector.w;
    // Where a - b would cancel, (a^2 - b^2) / (a + b) does so on paper instead.
    float squares = parts.along * parts.along
                    - parts.away * parts.away * (norm + k * k * dot(parts.across, parts.across));
    // For a plane near the origin, it is `squares` that would cancel.
    bool cancels = a * b > 1.0 + max(-norm, 0.0) * parts.away * parts.away;
    return parts.across + parts.outwards * (cancels ? squares / (a + b) : a - b);
}

vec3 point_seen_from(vec3 point, vec3 other) {
    return seen_from(point, vec4(other, w_of(other)), 1.0);
}

// Where the geodesic that leaves the origin along `direction` ends, as a direction from `point`.
// Its length is the factor by which that part of the sky looks smaller from there.
vec3 ideal_seen_from(vec3 point, vec3 direction) {
    return seen_from(point, vec4(direction, k), 0.0);
}

// For a step so short that it rounds no more than the point itself does.
vec3 nudged(vec3 point, vec3 step) {
    float outwards = dot(point, step) / (1.0 + w_of(point)) + 0.5 * dot(step, step);
    return point + (step + point * (k * k * outwards));
}

vec3 flowed(vec3 point, vec3 direction, float by) {
    return point_seen_from(-point, stretched(by) * direction);
}

// A geodesic's direction at a later point. It keeps its ideal point.
vec3 direction_later(vec3 point, vec3 direction, vec3 later) {
    return normalize(ideal_seen_from(later, normalize(ideal_seen_from(-point, direction))));
}

// The function w excess(X) - vector.X + `at_origin`, as its gradient at `point` and then its value.
// For a plane's normal, it is `stretched` of the signed distance.
vec4 level_at(vec3 point, vec4 vector, float norm, float at_origin) {
    float w = w_of(point), a = vector.w * w, b = k * k * dot(vector.xyz, point);
    float rise = vector.w * excess_of(point) - dot(vector.xyz, point);
    if (!is_near_origin(point) && a * b > max(-norm, 0.0) * w * w) {
        Parts parts = parts_of(vector.xyz, point);
        float squares = w * w * (norm + k * k * dot(parts.across, parts.across))
                        + k * k * parts.along * parts.along;
        rise = (squares / (a + b) - vector.w) / (k * k);
    }
    return vec4(-seen_from(point, vector, norm), at_origin + rise);
}
