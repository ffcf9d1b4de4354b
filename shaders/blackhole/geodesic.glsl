// Null geodesics of the Kerr metric, followed backwards in time, with G = c = M = 1.
//
// In Mino's time s, for which the affine parameter goes by (r² + a² cos²θ) ds, Carter's equations
// separate. With u = 1/r, and a unit vector n in place of Boyer and Lindquist's θ and φ:
//
//     u'' = (a² - J²) u + 3 K u² - 2 a² Q u³        n'' = -(J² + 2 a² y²) n + a² y ŷ
//
// where y = cos θ. The hole also drags n about the axis ŷ, by an angle that is summed on the side.
// Nothing here is singular at the poles or at turning points, and infinity is simply u = 0.

uniform float mass; // 1, or 0 for straight rays
uniform float hole_spin; // a
uniform float horizon; // as u, as is the next
uniform float no_return; // beyond the innermost orbit of light, a falling ray cannot turn back

// What stays constant along a ray, for unit energy at infinity.
struct Constants {
    float L; // angular momentum about the axis
    float Q; // Carter's constant
    float J2; // Q + L²
    float K; // Q + (L - a)²
};

struct Ray {
    vec4 place; // n and u
    vec4 pace; // their derivatives
    float drag; // radians about the axis
    float delay; // all but the part that `time_to_camera` adds
};

Constants constants_of(vec4 place, vec4 pace) {
    float a = hole_spin;
    float L = place.x * pace.z - place.z * pace.x; // the light's own, which goes the other way
    float J2 = dot(pace.xyz, pace.xyz) - a * a * place.y * place.y;
    return Constants(L, J2 - L * L, J2, J2 + a * (a - 2.0 * L));
}

vec4 acceleration(Constants c, vec4 place) {
    float a2 = hole_spin * hole_spin, u = place.w;
    float inwards = -c.J2 - 2.0 * a2 * place.y * place.y;
    float radial = a2 - c.J2 + u * (3.0 * mass * c.K - 2.0 * a2 * c.Q * u);
    return place * vec4(inwards, inwards + a2, inwards, radial);
}

// Δ / r², which vanishes at the horizon.
float horizon_factor(float u) {
    return 1.0 + u * (hole_spin * hole_spin * u - 2.0 * mass);
}

float drag_rate(Constants c, float u) {
    return hole_spin * u * (hole_spin * c.L * u - 2.0) / horizon_factor(u);
}

// Coordinate time goes by 1/u² + 2/u + a smooth rest. The first term is -(u'/u)' + K u - a² Q u²,
// which is how rays from 1,000 M away are timed in a few steps. Good to a few tenths of M.
float delay_over(Constants c, vec4 from, vec4 to, float h) {
    float a2 = hole_spin * hole_spin, B = a2 - hole_spin * c.L;
    float u = 0.5 * (from.w + to.w), y = 0.5 * (from.y + to.y);
    float rest = (B + 4.0 * mass + a2 * u * (B * u - 2.0)) / horizon_factor(u) - B + a2 * y * y;
    float growth = log(max(to.w / from.w, 1e-6));
    float mean_radius = abs(growth) > 0.01 ? growth / (to.w - from.w) : 1.0 / u;
    return h * (2.0 * mass * mean_radius + u * (mass * c.K - a2 * c.Q * u) + rest);
}

float time_to_camera(Ray ray) {
    return ray.delay - ray.pace.w / ray.place.w;
}

// One step of Nyström's fifth-order method for x'' = f(x).
Ray advanced(Constants c, Ray ray, float h) {
    vec4 x = ray.place, v = ray.pace;
    float h2 = h * h;
    vec4 f1 = acceleration(c, x);
    vec4 x2 = x + h / 5.0 * v + h2 / 50.0 * f1;
    vec4 f2 = acceleration(c, x2);
    vec4 x3 = x + h * (2.0 / 3.0) * v + h2 / 27.0 * (7.0 * f2 - f1);
    vec4 f3 = acceleration(c, x3);
    vec4 x4 = x + h * v + h2 * (0.3 * f1 - 2.0 / 35.0 * f2 + 9.0 / 35.0 * f3);
    vec4 f4 = acceleration(c, x4);

    const vec4 weights = vec4(14.0, 125.0, 162.0, 35.0) / 336.0;
    vec4 place = x + h * v + h2 * (weights.x * f1 + 0.8 * weights.y * f2 + weights.z / 3.0 * f3);
    vec4 pace = v + h * (weights.x * f1 + weights.y * f2 + weights.z * f3 + weights.w * f4);
    vec4 drags = vec4(drag_rate(c, x.w), drag_rate(c, x2.w), drag_rate(c, x3.w), drag_rate(c, x4.w));
    return Ray(place, pace, ray.drag + h * dot(weights, drags),
               ray.delay + delay_over(c, x, place, h));
}

// A fixed share of the shortest time scale: of the turning, of the pull, and of the fall to the
// horizon, where the drag diverges. It varies smoothly from ray to ray, so it leaves no seams.
float step_for(Constants c, Ray ray) {
    const float SHARE = 0.5;
    float falling = ray.pace.w / (horizon - ray.place.w);
    float turning = c.J2 + 3.0 * hole_spin * hole_spin;
    return SHARE * inversesqrt(turning + 4.0 * mass * c.K * ray.place.w + 2.0 * falling * falling);
}

// Where `dot(which, place)` passes through zero, in the step of length `h` from `before`.
Ray landed(Constants c, Ray before, Ray after, float h, vec4 which) {
    float from = dot(which, before.place), to = dot(which, after.place);
    Ray ray = advanced(c, before, h * from / (from - to));
    // The secant has come close, and Newton's method does the rest.
    float rest = -dot(which, ray.place) / dot(which, ray.pace);
    return Ray(ray.place + rest * ray.pace, ray.pace + rest * acceleration(c, ray.place),
               ray.drag + rest * drag_rate(c, ray.place.w), ray.delay);
}
