// From particles to the volumes. A voxel is about as wide as the particles are apart.
//
// A narrow blur keeps sheets and drops but shows each particle as a lump; a broad one is smooth but
// loses them. So water's field is the broad density, plus the narrow one where that stands above
// it. Both are first smoothed along the surfaces, which neither thickens nor thins them.
#include "mpm/look/volume.glsl"
#include "mpm/particles.glsl"

const float DEPOSIT_UNIT = 4096.0; // fixed point, so that the sums are the same in any order
const float DENSEST = 4.0; // a heap of coincident particles must not swell into a boulder

// A volume for each material that is present, whose place `deposit_planes` gives, or else -1.
layout(std430) buffer Deposits { uint deposits[]; };
uniform ivec4 deposit_planes;
uniform float particle_volume; // in voxels

uniform sampler2D volume_in;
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

#pragma kernel halve_density(16, 8)
void halve_density() {
    ivec3 voxel = own_voxel();
    int side = voxels / 2;
    if (is_off_volume(voxel, side)) return;
    vec4 mean = in_volume(volume_in, voxels, place_of(voxel, side));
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
        sum += weights[i] * texelFetch(volume_in, voxel_texel(other, side), 0);
    }
    imageStore(volume_out, voxel_texel(voxel, side), sum);
}

// The weights 1 2 1 along each axis.
#pragma kernel narrow_density(8, 8, 2)
void narrow_density() {
    ivec3 voxel = own_voxel();
    if (is_off_volume(voxel, voxels)) return;
    bool is_empty = in_volume(broad, voxels / 2, place_of(voxel, voxels)) == vec4(0.0);
    vec4 sum = vec4(0.0);
    for (int corner = 0; corner < 8 && !is_empty; corner++) {
        ivec3 offset = ivec3(corner, corner >> 1, corner >> 2) & 1;
        sum += in_volume(volume_in, voxels, vec3(voxel + offset) / float(voxels));
    }
    imageStore(volume_out, voxel_texel(voxel, voxels), sum / 8.0);
}

float trace_of(mat3 matrix) {
    return matrix[0].x + matrix[1].y + matrix[2].z;
}

float broad_clear(vec3 place) {
    return clear_part(in_volume(broad, voxels / 2, place));
}

// Projects onto the directions in which water and jelly stay the same: two on a surface or a sheet,
// one along a thread, and none in a drop. The others are those of the gradient and the Hessian.
mat3 along_surface(vec3 place, float here) {
    vec3 axis = vec3(2.0 / float(voxels), 0.0, 0.0), slope = vec3(0.0), bend = slope, twist = slope;
    for (int i = 0; i < 3; i++) {
        float ahead = broad_clear(place + axis), behind = broad_clear(place - axis);
        vec3 diagonal = axis + axis.zxy;
        float ends = broad_clear(place + diagonal) + broad_clear(place - diagonal);
        slope = vec3(slope.yz, 0.5 * (ahead - behind));
        bend = vec3(bend.yz, ahead + behind - 2.0 * here);
        twist = vec3(twist.yz, ends - 2.0 * here);
        axis = axis.zxy;
    }
    twist = 0.5 * (twist - bend - bend.yzx); // xy, yz and zx
    mat3 hessian =
        mat3(bend.x, twist.x, twist.z, twist.x, bend.y, twist.y, twist.z, twist.y, bend.z);
    mat3 change = outerProduct(slope, slope) + 2.0 * (hessian * hessian);
    // The ratio of traces stands in for the largest eigenvalue.
    return mat3(1.0) - change * (trace_of(change) / (trace_of(change * change) + 1e-16));
}

// Water's and jelly's densities, each as a mean of itself and the twelve corners of an icosahedron
// that is `reach` voxels in radius and has been flattened onto the surface.
vec4 smoothed(vec3 place, int side, float reach) {
    vec4 own = in_volume(volume_in, side, place);
    float here = broad_clear(place);
    if (here < 0.01) return own;
    mat3 flatten = along_surface(place, here) * (reach / float(voxels));
    vec2 sum = own.xy;
    vec3 corner = vec3(0.0, 0.5257, 0.8507), other = vec3(0.0, -0.5257, 0.8507);
    for (int i = 0; i < 6; i++) {
        vec3 offset = flatten * corner, next = corner.zxy;
        sum += in_volume(volume_in, side, place + offset).xy;
        sum += in_volume(volume_in, side, place - offset).xy;
        corner = other;
        other = next;
    }
    return vec4(sum / 13.0, own.zw);
}

#pragma kernel smooth_broad(8, 8, 2)
void smooth_broad() {
    ivec3 voxel = own_voxel();
    int side = voxels / 2;
    if (is_off_volume(voxel, side)) return;
    imageStore(volume_out, voxel_texel(voxel, side), smoothed(place_of(voxel, side), side, 5.0));
}

#pragma kernel shape_field(8, 8, 2)
void shape_field() {
    ivec3 voxel = own_voxel();
    if (is_off_volume(voxel, voxels)) return;
    vec4 wide = in_volume(broad, voxels / 2, place_of(voxel, voxels));
    vec4 excess = smoothed(place_of(voxel, voxels), voxels, 2.2) - wide;
    float thin = max(excess.x - 0.3 * wide.x, 0.0); // beyond what chance gives at a body's surface
    // Enough for a sheet one particle thick to have a surface, and too little for a lone particle.
    excess.x = 3.3 * thin * smoothstep(0.0, 0.12, thin);
    // The solids keep a little of the broad blur, whose tail is what warns a ray of them.
    imageStore(volume_out, voxel_texel(voxel, voxels), wide + excess * vec4(1.0, 0.3, 0.9, 0.9));
}
