// A stake in the ground, whose head is wound with pitched cloth and held in an iron cage.

const vec2 BOUNDS = vec2(0.2, 1.3); // radius and height
const float HEAD_FOOT = 0.93;
const float HEAD_HEIGHT = 0.27;

// To the stake, the cloth and the iron.
vec3 distances(vec3 point) {
    float radius = length(point.xz), turns = atan(point.z, point.x + 1e-9) / (2.0 * PI);
    float stake = rod(point, 0.026 + 0.012 * point.y, HEAD_FOOT + 0.1, 0.01);

    vec3 head = point - vec3(0.0, HEAD_FOOT, 0.0);
    float girth = 0.055 + 0.04 * smoothstep(-0.05, 0.2, head.y);
    float winding = abs(sin(PI * (26.0 * head.y + turns)));
    float cloth = rod(head, girth - 0.008 + 0.008 * winding, HEAD_HEIGHT, 0.035);

    float bar = (fract(6.0 * turns) - 0.5) / 6.0 * 2.0 * PI * radius;
    float iron = max(length(vec2(radius - girth - 0.005, 0.6 * bar)) - 0.005,
                     abs(head.y - 0.09) - 0.12);
    float hoop = min(abs(head.y + 0.02), abs(head.y - 0.15));
    iron = min(iron, length(vec2(radius - girth - 0.003, 0.55 * hoop)) - 0.008);
    iron = min(iron, rod(head + vec3(0.0, 0.1, 0.0), 0.044, 0.1, 0.004));
    return vec3(stake, 0.8 * cloth, iron);
}

float distance_to(vec3 point, bool is_rough) {
    vec3 each = distances(point);
    return min(each.x, min(each.y, each.z));
}

Surface surface_at(vec3 point, bool is_ground) {
    if (is_ground) return earth(point);
    vec3 each = distances(point);
    if (each.y < min(each.x, each.z)) {
        float heat = smoothstep(-0.03, 0.22, point.y - HEAD_FOOT);
        return charred(point, point * vec3(40.0, 75.0, 40.0), vec3(0.25, 0.18, 0.1), heat);
    }
    bool is_wood = each.x < each.z;
    Noise grain = vector_noise(point * vec3(130.0, is_wood ? 9.0 : 130.0, 130.0));
    vec3 albedo = is_wood ? vec3(0.3, 0.17, 0.08) : vec3(0.07, 0.065, 0.065);
    // The flame is wider than the head, and some of its light reaches round.
    return Surface(albedo * (1.0 + 0.45 * grain.value.y), 0.0, 0.15 * bump_of(grain),
                   0.6 * point.y * point.y * point.y);
}
