// Logs leaning together over a bed of coals, in a ring of stones.

const vec2 BOUNDS = vec2(0.8, 0.42); // radius and height
const float LOGS = 7.0;
const float STONES = 15.0;

// Of `count` things evenly spaced about the y axis, the two that a point lies between.
vec2 sectors_of(vec3 point, float count) {
    float along = atan(point.z, point.x + 1e-9) / (2.0 * PI) * count + count;
    return mod(floor(along) + vec2(0.0, 1.0) + 0.5, count) - 0.5;
}

// The point in a log's own frame, whose y runs from its foot along its grain; and its radius.
vec4 in_log(vec3 point, float number) {
    vec3 luck = lattice_vector(uint(number + 0.5) + 40u);
    point.xz = turned(point.xz, on_circle((number + 0.12 * luck.x) / LOGS));
    point -= vec3(0.41 + 0.03 * luck.y, 0.03, 0.0);
    point.xz = turned(point.xz, normalize(vec2(1.0, 0.16 + 0.06 * luck.z)));
    point.yx = turned(point.yx, normalize(vec2(0.52 + 0.22 * luck.z, -1.0)));
    return vec4(point, 0.05 + 0.009 * luck.y - 0.035 * point.y);
}

float log_distance(vec3 point, float number) {
    vec4 local = in_log(point, number);
    return rod(local.xyz, local.w, 0.44, 0.012);
}

float stone_distance(vec3 point, float number) {
    vec3 luck = lattice_vector(uint(number + 0.5) + 7u);
    point.xz = turned(point.xz, on_circle(number / STONES));
    point -= vec3(0.61 + 0.02 * luck.x, 0.025, 0.015 * luck.z);
    point.xz = turned(point.xz, normalize(vec2(1.0, 0.5 * luck.z)));
    vec3 radii = vec3(0.088, 0.066, 0.112) + vec3(0.015, 0.02, 0.018) * luck.zyx;
    // Between an ellipsoid and a box.
    vec3 squares = point * point / (radii * radii);
    float oval = sqrt(squares.x + squares.y + squares.z), square = sqrt(length(squares));
    return (mix(oval, square, 0.45) - 1.0) * radii.y;
}

// Its distance and its number. Near the axis, the logs reach across each other's sectors.
vec2 nearest_log(vec3 point) {
    float first = sectors_of(point, LOGS).x;
    int more = dot(point.xz, point.xz) < 0.04 ? 2 : 0;
    vec2 nearest = vec2(1e30, 0.0);
    for (int i = -more; i < 2 + more; i++) {
        float number = mod(first + float(i) + 0.5, LOGS) - 0.5, gap = log_distance(point, number);
        if (gap < nearest.x) nearest = vec2(gap, number);
    }
    return nearest;
}

// To the logs, and to the stones.
vec2 distances(vec3 point) {
    vec2 stones = sectors_of(point, STONES);
    return vec2(nearest_log(point).x,
                min(stone_distance(point, stones.x), stone_distance(point, stones.y)));
}

float distance_to(vec3 point, bool is_rough) {
    vec2 both = distances(point);
    if (is_rough && min(both.x, both.y) < 0.03) {
        both += vector_noise(point * (both.x < both.y ? 27.0 : 13.0)).value.x * vec2(0.005, 0.009);
    }
    return min(both.x, both.y);
}

Surface surface_at(vec3 point, bool is_ground) {
    float radius = length(point.xz);
    if (is_ground) {
        Surface ground = earth(point);
        if (radius > 0.6) return ground;
        float heat = 1.0 - smoothstep(0.1, 0.47, radius);
        Surface coals = charred(point, point * 24.0, vec3(0.03), 1.15 * heat);
        vec3 ash = mix(vec3(0.55 * ground.albedo.g), ground.albedo, smoothstep(0.5, 0.6, radius));
        float scattered = radius + 0.09 * vector_noise(point * 17.0).value.z;
        ground.albedo = mix(0.6 * coals.albedo, ash, smoothstep(0.34, 0.44, scattered));
        ground.ember = coals.ember;
        return ground;
    }
    vec2 both = distances(point);
    if (both.x < both.y) {
        float number = nearest_log(point).y;
        vec3 grain = in_log(point, number).xyz * vec3(44.0, 22.0, 44.0) + 9.0 * number;
        return charred(point, grain, vec3(0.13, 0.07, 0.04), 1.0 - smoothstep(0.12, 0.42, radius));
    }
    Noise pits = vector_noise(point * 45.0), specks = vector_noise(point * 150.0);
    vec3 albedo = mix(vec3(0.17, 0.17, 0.18), vec3(0.27, 0.23, 0.19),
                      0.5 + 0.5 * vector_noise(point * 5.0).value.y);
    albedo *= (1.0 + 0.2 * pits.value.y + 0.25 * specks.value.y) * smoothstep(0.38, 0.66, radius);
    return Surface(albedo, 0.0, 0.09 * bump_of(pits) + 0.08 * bump_of(specks), 0.0);
}
