// A pillar of wax with a melted hollow, drips and a bent wick, on a wooden table.

const vec2 BOUNDS = vec2(0.4, 0.85); // radius and height
const float WAX_RADIUS = 0.25;
const float WAX_HEIGHT = 0.58;

float smooth_min(float a, float b, float width) {
    float overlap = max(width - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap / (4.0 * width);
}

float wick_distance(vec3 point) {
    float rise = max(point.y - 0.58, 0.0);
    return 0.8 * rod(point - vec3(1.3 * rise * rise, 0.0, 0.0), 0.012, 0.74, 0.01);
}

float wax_distance(vec3 point) {
    vec2 way = point.xz / max(length(point.xz), 1e-6);
    vec3 wobble = vector_noise(vec3(1.4 * way, 3.5)).value;
    float wax = rod(point, WAX_RADIUS, WAX_HEIGHT + 0.025 * wobble.x, 0.02);
    float hollow = length(point - vec3(0.0, WAX_HEIGHT + 0.25, 0.0)) - 0.34;
    wax = -smooth_min(-wax, max(hollow, WAX_HEIGHT - 0.05 - point.y), 0.02);
    for (int i = 0; i < 5; i++) {
        vec3 luck = lattice_vector(uint(i) + 3u);
        vec2 foot = WAX_RADIUS * on_circle(0.07 + 0.19 * float(i) + 0.05 * luck.x);
        float end = 0.27 + 0.17 * luck.y, along = clamp(point.y, end, WAX_HEIGHT - 0.05);
        float girth = 0.016 + 0.013 * exp(14.0 * (end - along));
        wax = smooth_min(wax, distance(point, vec3(foot.x, along, foot.y)) - girth, 0.008);
    }
    return smooth_min(wax, rod(point, 0.31 + 0.04 * wobble.y, 0.018, 0.009), 0.03);
}

float distance_to(vec3 point, bool is_rough) {
    // The wick is too thin to cast a shadow, from a flame all around it.
    return is_rough ? min(wax_distance(point), wick_distance(point)) : wax_distance(point);
}

Surface table(vec3 point) {
    float across = point.z * 1.3 + point.x * 0.45, along = point.x * 1.3 - point.z * 0.45;
    float plank = floor(across + 0.3), seam = abs(fract(across + 0.3) - 0.5);
    vec3 figure = vector_noise(vec3(0.7 * along, 7.0 * across, 9.0 * plank)).value;
    Noise fibres = vector_noise(vec3(2.5 * along, 70.0 * across + 7.0 * figure.x, plank));
    vec3 albedo = mix(vec3(0.13, 0.06, 0.028), vec3(0.3, 0.16, 0.075),
                      0.5 + 0.25 * figure.y + 0.25 * fibres.value.x);
    return Surface(albedo * (1.0 - 0.85 * smoothstep(0.485, 0.495, seam)), 0.0, vec3(0.0), 0.0);
}

Surface surface_at(vec3 point, bool is_ground) {
    if (is_ground) return table(point);
    if (wick_distance(point) < wax_distance(point)) {
        vec3 albedo = mix(vec3(0.3), vec3(0.002), smoothstep(0.54, 0.59, point.y));
        return Surface(albedo, smoothstep(0.66, 0.74, point.y), vec3(0.0), 0.0);
    }
    // Red light travels farthest through wax.
    float depth = max(WAX_HEIGHT - point.y, 0.0);
    vec3 albedo = vec3(0.8, 0.74, 0.6) * exp(-min(depth, 0.3) * vec3(0.0, 1.6, 2.6));
    // The hollow is molten and clear, so it is darker than the rim.
    albedo *= mix(vec3(0.2, 0.15, 0.1), vec3(1.0), smoothstep(0.16, 0.26, length(point.xz)));
    return Surface(albedo, 0.0, vec3(0.0), 0.1 + 1.8 * exp(-9.0 * depth));
}
