// What a surface does with light. The normal is +z, and `view` points to the eye, above it.
//
//     Bsdf bsdf = bsdf_of(finish, view);
//     Response response = respond(bsdf, towards_light);
//     Scattering next = scatter(bsdf, choice, u);
//
// Every material is a sum of four lobes, whose strengths follow glTF's layering:
//
//     matte  Lambertian
//     gloss  GGX reflection with Schlick's Fresnel term, off a metal or a coat
//     sheet  the same lobe, mirrored to pass through a thin wall
//     glass  GGX reflection and refraction, with the exact Fresnel term
//
// The last three become perfect mirrors and windows when smooth. What the coat reflects is taken
// from the lobes beneath it, so a white material neither makes nor loses light.
// HAS_GLOSS 0 leaves only the first lobe, and HAS_TRANSMISSION 0 the first two.
#include "lib/colour.glsl"
#include "lib/microfacet.glsl"

#ifndef HAS_GLOSS
#define HAS_GLOSS 1
#define HAS_TRANSMISSION 1
#endif

uniform sampler2D albedo_table;

const float SMOOTH_ROUGHNESS = 0.03; // below this, a highlight is too narrow for float32

// A material at one point, with its maps applied.
struct Finish {
    vec3 colour;
    float metallic;
    float roughness;
    vec3 coat; // a non-metal's reflectance, head on
    float specular; // scales the coat
    float transmission;
    float eta; // of a solid: the far side's index over the near side's. 0 for a thin wall
};

struct Bsdf {
    vec3 view;
    float alpha; // 0 if smooth
    vec3 matte;
    vec3 gloss_head_on;
    vec3 gloss_grazing;
    vec3 sheet;
    float glass;
    vec3 glass_tint;
    float glass_specular;
    float eta;
    vec4 chances; // of sampling each lobe
};

struct Response {
    vec3 value; // the BSDF times the cosine
    float density; // with which `scatter` picks this direction
};

struct Scattering {
    vec3 direction;
    vec3 weight; // value over density; 0 if the light is lost
    float density; // 0 for a perfect mirror or window
};

vec4 ggx_albedos(float cosine, float roughness, float eta) {
    float slice = min(2.0 * abs(eta - 1.0) / (eta + 1.0), 0.9999) * float(ALBEDO_SLICES - 1);
    vec2 at = (vec2(sqrt(cosine), roughness) * float(ALBEDO_SIDE - 1) + 0.5) / float(ALBEDO_SIDE);
    at.y = (at.y + floor(slice)) / float(ALBEDO_SLICES);
    vec4 below = textureLod(albedo_table, at, 0.0);
    if (HAS_TRANSMISSION == 0) return below;
    vec4 above = textureLod(albedo_table, at + vec2(0.0, 1.0 / float(ALBEDO_SLICES)), 0.0);
    return mix(below, above, fract(slice));
}

Bsdf bsdf_of(Finish finish, vec3 view) {
    const vec3 NONE = vec3(0.0);
    Bsdf bsdf =
        Bsdf(view, 0.0, finish.colour, NONE, NONE, NONE, 0.0, NONE, 0.0, 1.0, vec4(1, 0, 0, 0));
    if (HAS_GLOSS == 0) return bsdf;

    float rise = schlick_rise(view.z);
    vec4 albedos = vec4(1.0 - rise, rise, 1.0, 1.0);
    if (finish.roughness >= SMOOTH_ROUGHNESS) {
        bsdf.alpha = finish.roughness * finish.roughness;
        albedos = ggx_albedos(view.z, finish.roughness, finish.eta > 0.0 ? finish.eta : 1.0);
    }
    float one_bounce = albedos.x + albedos.y;
    float clear = HAS_TRANSMISSION != 0 ? (1.0 - finish.metallic) * finish.transmission : 0.0;
    float glass = finish.eta > 0.0 ? clear : 0.0;
    float coated = (1.0 - finish.metallic - glass) * finish.specular;

    vec3 metal = finish.metallic * (1.0 + finish.colour * (1.0 / one_bounce - 1.0));
    bsdf.gloss_head_on = metal * finish.colour + coated * finish.coat;
    bsdf.gloss_grazing = metal + coated;
    float under_coat = 1.0 - finish.specular * (largest(finish.coat) * albedos.x + albedos.y);
    vec3 base = finish.colour * max(under_coat, 0.0);
    bsdf.matte = base * max(1.0 - finish.metallic - clear, 0.0);
    bsdf.sheet = base * (clear - glass) / one_bounce;
    bsdf.glass = glass / (finish.eta > 1.0 ? albedos.z : albedos.w);
    bsdf.glass_tint = sqrt(finish.colour); // light crosses a solid's surface twice
    bsdf.glass_specular = finish.specular;
    bsdf.eta = finish.eta;

    vec3 gloss = bsdf.gloss_head_on * albedos.x + bsdf.gloss_grazing * albedos.y;
    vec4 strengths =
        vec4(largest(bsdf.matte), largest(gloss), largest(bsdf.sheet) * one_bounce, glass);
    bsdf.chances = strengths / max(dot(strengths, vec4(1.0)), 1e-20);
    return bsdf;
}

// Whether it responds to a direction chosen by anything but `scatter`.
bool is_diffusing(Bsdf bsdf) {
    return bsdf.chances.x > 0.0 || bsdf.alpha > 0.0;
}

vec3 gloss_reflectance(Bsdf bsdf, float cosine) {
    return mix(bsdf.gloss_head_on, bsdf.gloss_grazing, schlick_rise(cosine));
}

float glass_reflectance(Bsdf bsdf, float cosine) {
    float fresnel = fresnel_dielectric(cosine, bsdf.eta);
    return fresnel < 1.0 ? fresnel * bsdf.glass_specular : 1.0;
}

// Radiance is concentrated by eta squared on entering a denser medium.
vec3 glass_transmittance(Bsdf bsdf) {
    return bsdf.glass * bsdf.glass_tint / (bsdf.eta * bsdf.eta);
}

Response respond(Bsdf bsdf, vec3 light) {
    float lambert = max(light.z, 0.0) / PI;
    Response response = Response(bsdf.matte * lambert, bsdf.chances.x * lambert);
    if (bsdf.alpha == 0.0 || light.z == 0.0) return response;

    vec3 view = bsdf.view;
    float share = unshadowed_share(view, light, bsdf.alpha);
    vec3 facet = normalize(view + vec3(light.xy, abs(light.z)));
    float mirroring = facet_density(view, facet, bsdf.alpha) / 4.0;
    if (light.z > 0.0) {
        float cosine = dot(view, facet);
        float fresnel = bsdf.glass > 0.0 ? glass_reflectance(bsdf, cosine) : 0.0;
        response.value += mirroring * share
                          * (gloss_reflectance(bsdf, cosine) + bsdf.glass * fresnel);
        response.density += mirroring * (bsdf.chances.y + bsdf.chances.w * fresnel);
    } else if (bsdf.glass > 0.0) {
        vec3 sum = view + bsdf.eta * light;
        facet = normalize(sum.z < 0.0 ? -sum : sum);
        float near = dot(view, facet), far = -dot(light, facet);
        if (near <= 0.0 || far <= 0.0) return response;
        float jacobian = bsdf.eta * bsdf.eta * far / dot(sum, sum);
        float refracting = facet_density(view, facet, bsdf.alpha) * near * jacobian;
        refracting *= 1.0 - glass_reflectance(bsdf, near);
        response =
            Response(refracting * share * glass_transmittance(bsdf), refracting * bsdf.chances.w);
    } else if (HAS_TRANSMISSION != 0) {
        response = Response(mirroring * share * bsdf.sheet, mirroring * bsdf.chances.z);
    }
    return response;
}

// `choice` picks the lobe, and `u` the direction within it.
Scattering scatter(Bsdf bsdf, float choice, vec2 u) {
    vec3 direction = cosine_direction(u);
    if (HAS_GLOSS == 0) return Scattering(direction, bsdf.matte, direction.z / PI);

    Scattering lost = Scattering(direction, vec3(0.0), 0.0);
    vec4 chances = bsdf.chances;
    if (choice >= chances.x) {
        vec3 facet = bsdf.alpha > 0.0 ? visible_facet(bsdf.view, bsdf.alpha, u) : vec3(0, 0, 1);
        float cosine = dot(bsdf.view, facet);
        float fresnel = bsdf.glass > 0.0 ? glass_reflectance(bsdf, cosine) : 0.0;
        float reflecting = chances.y + chances.w * fresnel;
        float passing = chances.z + chances.w * (1.0 - fresnel);
        bool reflects = choice - chances.x < reflecting || passing == 0.0;

        vec3 weight;
        direction = reflect(-bsdf.view, facet);
        if (reflects) {
            weight = (gloss_reflectance(bsdf, cosine) + bsdf.glass * fresnel)
                     / max(reflecting, 1e-20);
        } else if (bsdf.glass > 0.0) {
            direction = refract(-bsdf.view, facet, 1.0 / bsdf.eta);
            weight = glass_transmittance(bsdf) / chances.w;
        } else {
            direction.z = -direction.z;
            weight = bsdf.sheet / chances.z;
        }
        if ((reflects ? direction.z : -direction.z) <= 0.0) return lost;
        if (bsdf.alpha == 0.0) return Scattering(direction, weight, 0.0);
    }
    Response response = respond(bsdf, direction);
    if (response.density <= 0.0) return lost;
    return Scattering(direction, response.value / response.density, response.density);
}
