// The particle view.
#include "lib/glows.glsl"
#include "lib/splat.glsl"
#include "mpm/particles.glsl"

layout(rgba32f) writeonly uniform image2D picture;

#pragma kernel splat_particles(256)
void splat_particles() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= particle_count) return;
    uint material = material_of(tags[index]);
    vec3 colour = material == WATER   ? vec3(0.1, 0.4, 1.0)
                  : material == JELLY ? vec3(1.0, 0.1, 0.2)
                  : material == SNOW  ? vec3(0.8)
                                      : vec3(0.9, 0.6, 0.2);
    vec4 flux = vec4(colour, 0.0) * 0.2 / float(particle_count);
    splat(places[index].xyz, 0.001, flux, id_of(tags[index]));
}

#pragma kernel compose(16, 16)
void compose() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(picture)))) return;
    imageStore(picture, pixel, glows_at(vec2(pixel) + 0.5));
}
