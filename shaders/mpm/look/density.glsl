// From particles to the volumes. A voxel is about as wide as the particles are apart.
//
// A narrow blur keeps sheets and drops but shows each particle as a lump; a broad one is smooth but
// loses them. So the field is the broad density, plus the narrow one where that stands well above.
#include "mpm/look/volume.glsl"
#include "mpm/particles.glsl"

const float DEPOSIT_UNIT = 4096.0; // fixed point, so that the sums are the same in any order
const float DENSEST = 4.0; // a heap of coincident particles must not swell into a boulder

// A volume for each material that is present, whose place `deposit_planes` gives, or else -1.
layout(std430) buffer Deposits { uint deposits[]; };
uniform ivec4 deposit_planes;
uniform float particle_volume; // in voxels

uniform sampler2D unblurred;
layout(rgba16f) writeonly uniform image2D volume_out;
uniform ivec3 blur_axis;

int deposit_index(int plane, ivec3 voxel) {
    return ((plane * voxels + voxel.y) * voxels + voxel.z) * voxels + voxel.x;
}

#pragma kernel deposit(256)
void deposit() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= particle_count) return;
    int plane = int(dot(vec4(deposit_planes), channel_of(material_of(tags[index]))));
    vec3 at = in_room(places[index].xyz) * float(voxels) - 0.5;
    for (int corner = 0; corner < 8; corner++) {
        ivec3 offset = ivec3(corner, corner >> 1, corner >> 2) & 1;
        vec3 weights = mix(1.0 - fract(at), fract(at), vec3(offset));
        ivec3 voxel = clamp(ivec3(floor(at)) + offset, 0, voxels - 1);
        float share = weights.x * weights.y * weights.z * DEPOSIT_UNIT;
        atomicAdd(deposits[deposit_index(plane, voxel)], uint(share + 0.5));
    }
}

// Leaves zeros behind, for the next picture.
float take_deposit(int plane, ivec3 voxel) {
    if (plane < 0) return 0.0;
    uint sum = deposits[deposit_index(plane, voxel)];
    if (sum != 0u) deposits[deposit_index(plane, voxel)] = 0u;
    return min(float(sum) * particle_volume / DEPOSIT_UNIT, DENSEST);
}

#pragma kernel collect_deposits(32, 8)
void collect_deposits() {
    ivec3 voxel = own_voxel();
    if (is_off_volume(voxel, voxels)) return;
    vec4 density;
    density.x = take_deposit(deposit_planes.x, voxel);
    density.y = take_deposit(deposit_planes.y, voxel);
    density.z = take_deposit(deposit_planes.z, voxel);
    density.w = take_deposit(deposit_planes.w, voxel);
    imageStore(volume_out, voxel_texel(voxel, voxels), density);
}

// The weights 1 2 1 along each axis, about a point in voxels.
vec4 narrow_density(vec3 at) {
    vec4 sum = vec4(0.0);
    for (int corner = 0; corner < 8; corner++) {
        vec3 offset = vec3(ivec3(corner, corner >> 1, corner >> 2) & 1) - 0.5;
        sum += in_volume(unblurred, voxels, (at + offset) / float(voxels));
    }
    return sum / 8.0;
}

#pragma kernel halve_density(16, 8)
void halve_density() {
    ivec3 voxel = own_voxel();
    int side = voxels / 2;
    if (is_off_volume(voxel, side)) return;
    vec4 mean = in_volume(unblurred, voxels, (vec3(voxel) + 0.5) / float(side));
    imageStore(volume_out, voxel_texel(voxel, side), mean);
}

#pragma kernel blur_density(16, 8)
void blur_density() {
    const float weights[5] = {0.0625, 0.25, 0.375, 0.25, 0.0625};
    ivec3 voxel = own_voxel();
    int side = voxels / 2;
    if (is_off_volume(voxel, side)) return;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 5; i++) {
        ivec3 other = clamp(voxel + (i - 2) * blur_axis, 0, side - 1);
        sum += weights[i] * texelFetch(unblurred, voxel_texel(other, side), 0);
    }
    imageStore(volume_out, voxel_texel(voxel, side), sum);
}

#pragma kernel shape_field(8, 8, 2)
void shape_field() {
    ivec3 voxel = own_voxel();
    if (is_off_volume(voxel, voxels)) return;
    vec3 at = vec3(voxel) + 0.5;
    vec4 wide = in_volume(broad, voxels / 2, at / float(voxels)), shaped = wide;
    if (wide != vec4(0.0)) {
        vec4 excess = narrow_density(at) - wide;
        float thin = max(excess.x, 0.0);
        shaped += vec4(2.5 * thin * smoothstep(0.0, 0.15, thin), excess.yzw * vec3(0.5, 0.9, 0.9));
    }
    imageStore(volume_out, voxel_texel(voxel, voxels), shaped);
}
