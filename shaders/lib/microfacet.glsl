// The GGX model of a rough surface: Walter and others, "Microfacet models for refraction through
// rough surfaces" (2007). The surface's normal is +z, and all directions point away from it.
#include "lib/directions.glsl"

float ggx_distribution(vec3 facet, float alpha) {
    float stretched = dot(facet.xy, facet.xy) / alpha + facet.z * facet.z * alpha;
    return 1.0 / (PI * stretched * stretched);
}

// (1 + 2 Lambda) |cos|, for Smith's Lambda. This form has no pole at the horizon.
float ggx_extent(vec3 direction, float alpha) {
    return length(vec3(alpha * direction.xy, direction.z));
}

// A facet as likely as it is visible from `view` (Dupuy and Benyoub 2023).
vec3 visible_facet(vec3 view, float alpha, vec2 u) {
    vec3 stretched = normalize(vec3(alpha * view.xy, view.z));
    vec3 halfway = stretched + cap_direction(u, 1.0 + stretched.z);
    return normalize(vec3(alpha * halfway.xy, max(halfway.z, 1e-7)));
}

// The density of `visible_facet`, divided by dot(view, facet).
float facet_density(vec3 view, vec3 facet, float alpha) {
    return 2.0 * ggx_distribution(facet, alpha) / (view.z + ggx_extent(view, alpha));
}

// The share of visible facets that `light` reaches too: G2 / G1, height-correlated (Heitz 2014).
float unshadowed_share(vec3 view, vec3 light, float alpha) {
    float seen = ggx_extent(view, alpha), height = abs(light.z);
    return height * (view.z + seen) / (height * seen + view.z * ggx_extent(light, alpha));
}

// How far Schlick's Fresnel term has risen from its head-on value to its grazing one.
float schlick_rise(float cosine) {
    float x = clamp(1.0 - cosine, 0.0, 1.0);
    return (x * x) * (x * x) * x;
}

// Unpolarised light at a dielectric. `eta` is the far side's index over the near side's.
float fresnel_dielectric(float cosine, float eta) {
    float squared = eta * eta - 1.0 + cosine * cosine;
    if (squared <= 0.0) return 1.0;
    float far = sqrt(squared);
    vec2 near = cosine * vec2(1.0, eta * eta);
    vec2 amplitudes = (near - far) / (near + far);
    return 0.5 * dot(amplitudes, amplitudes);
}

// The table of engine/albedo_table.comp is a column of square slices. Across a slice runs the root
// of the view's cosine, and down it the roughness. Slices step (eta - 1) / (eta + 1) up to 0.5.
const int ALBEDO_SIDE = 32;
const int ALBEDO_SLICES = 16;
