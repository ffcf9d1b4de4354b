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
    return u * (hole_spin * hole_spin * c.L * u - 2.0 * hole_spin) * (1.0 / horizon_factor(u));
}

// Coordinate time goes by 1/u² + 2/u + this + a smooth rest.
float lingering(Constants c, float u) {
    float a2 = hole_spin * hole_spin, B = a2 - hole_spin * c.L;
    return (B + 4.0 * mass + u * (a2 * B * u - 2.0 * a2)) * (1.0 / horizon_factor(u)) - B;
}

// The term 1/u² is -(u'/u)' + K u - a² Q u², which is how a ray from 1,000 M away is timed in a few
// steps. Good to a few tenths of M.
float delay_over(Constants c, float from, vec4 middle, float to, float h) {
    float a2 = hole_spin * hole_spin, u = middle.w;
    float rest = (lingering(c, from) + 4.0 * lingering(c, u) + lingering(c, to)) / 6.0;
    rest += u * (mass * c.K - a2 * c.Q * u) + a2 * middle.y * middle.y;
    // The mean of 1/u along the chord, and then allowing for the bulge.
    float growth = log(max(to / from, 1e-6));
    float mean_radius = abs(growth) > 0.01 ? growth / (to - from) : 1.0 / from;
    return h * (rest + 2.0 / 3.0 * mass * mean_radius * (1.0 + (from + to) / u));
}

float time_to_camera(Ray ray) {
    return ray.delay - ray.pace.w / ray.place.w;
}

// One step of Albrecht's sixth-order Nyström method for x'' = f(x), with Boole's rule for the drag.
Ray advanced(Constants c, Ray ray, float h) {
    vec4 x = ray.place, v = ray.pace;
    float k = h * h / 3360.0, w = h / 90.0; // these leave whole numbers in the tableau
    vec4 f0 = acceleration(c, x);
    vec4 x1 = x + 0.25 * h * v + 105.0 * k * f0;
    vec4 f1 = acceleration(c, x1);
    vec4 x2 = x + 0.5 * h * v - 140.0 * k * f0 + 560.0 * k * f1;
    vec4 f2 = acceleration(c, x2);
    vec4 x3 = x + 0.75 * h * v + 315.0 * k * f0 + 420.0 * k * f1 + 210.0 * k * f2;
    vec4 f3 = acceleration(c, x3);
    vec4 x4 = x + h * v + 1440.0 * k * f1 - 240.0 * k * f2 + 480.0 * k * f3;
    vec4 f4 = acceleration(c, x4);

    float hw = h * w;
    vec4 place = x + h * v + 7.0 * hw * f0 + 24.0 * hw * f1 + 6.0 * hw * f2 + 8.0 * hw * f3;
    vec4 pace = v + 7.0 * w * (f0 + f4) + 32.0 * w * (f1 + f3) + 12.0 * w * f2;
    float drags = 7.0 * (drag_rate(c, x.w) + drag_rate(c, x4.w)) +
                  32.0 * (drag_rate(c, x1.w) + drag_rate(c, x3.w)) + 12.0 * drag_rate(c, x2.w);
    return Ray(place, pace, ray.drag + w * drags, ray.delay + delay_over(c, x.w, x2, x4.w, h));
}

// A very short step, by Taylor's series.
Ray nudged(Constants c, Ray ray, float h) {
    vec4 kick = h * acceleration(c, ray.place);
    vec4 move = h * (ray.pace + 0.5 * kick);
    return Ray(ray.place + move, ray.pace + kick,
               ray.drag + h * drag_rate(c, ray.place.w + 0.5 * move.w), ray.delay);
}

// A fixed share of the shortest time scale: of the turning, of the pull, and of the fall to the
// horizon, where the drag diverges. It varies smoothly from ray to ray, so it leaves no seams.
float step_for(Constants c, Ray ray) {
    const float SHARE = 0.8;
    float falling = ray.pace.w / (horizon - ray.place.w);
    float turning = c.J2 + 3.0 * hole_spin * hole_spin;
    return SHARE * inversesqrt(turning + 4.0 * mass * c.K * ray.place.w + 3.0 * falling * falling);
}

// How long y or u would take to reach 0 at its present rate.
float straight_time(float value, float rate) {
    float time = -value / rate;
    return time > 0.0 ? time : 1e9;
}

// Near 0 both swing like sin(J s), so the true time is an arc tangent. This is Padé's form of it.
float swinging_time(Constants c, float straight) {
    float phase2 = clamp(c.J2 * straight * straight, 0.0, 9.0);
    return straight * (15.0 + 4.0 * phase2) / (15.0 + 9.0 * phase2);
}
