// Tabulates how much light leaves a GGX surface after one bounce among its facets. lib/bsdf.glsl
// divides by this, to put back what further bounces would carry (Turquin 2019).
//
// A texel holds the parts of a reflector's albedo that go with its head-on and its grazing
// reflectance, then the albedo of glass from outside and from inside.
#include "lib/microfacet.glsl"

layout(rgba32f) writeonly uniform image2D table;

float glass_albedo(vec3 view, vec3 facet, float alpha, float eta, float reflected) {
    float fresnel = fresnel_dielectric(dot(view, facet), eta);
    vec3 through = refract(-view, facet, 1.0 / eta);
    float passed = through.z < 0.0 ? unshadowed_share(view, through, alpha) : 0.0;
    return mix(passed, reflected, fresnel);
}

uniform int points; // of a Fibonacci lattice

#pragma kernel tabulate(8, 8)
void tabulate() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    vec2 roots = max(vec2(texel % ALBEDO_SIDE) / float(ALBEDO_SIDE - 1), 0.01);
    float cosine = roots.x * roots.x, alpha = roots.y * roots.y;
    float contrast = max(0.5 * float(texel.y / ALBEDO_SIDE) / float(ALBEDO_SLICES - 1), 1e-3);
    float eta = (1.0 + contrast) / (1.0 - contrast);
    vec3 view = vec3(sqrt(1.0 - cosine * cosine), 0.0, cosine);

    vec4 sum = vec4(0.0);
    for (int i = 0; i < points; i++) {
        vec2 u = vec2((float(i) + 0.5) / float(points), fract(float(i) * 0.618034));
        vec3 facet = visible_facet(view, alpha, u);
        vec3 mirrored = reflect(-view, facet);
        float reflected = mirrored.z > 0.0 ? unshadowed_share(view, mirrored, alpha) : 0.0;
        float rise = schlick_rise(dot(view, facet));
        sum.xy += reflected * vec2(1.0 - rise, rise);
        sum.z += glass_albedo(view, facet, alpha, eta, reflected);
        sum.w += glass_albedo(view, facet, alpha, 1.0 / eta, reflected);
    }
    imageStore(table, texel, sum / float(points));
}
