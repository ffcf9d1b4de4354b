// Volumes that fill the room between the walls. Each is a 2D image of its level slices.
//
// A voxel has a channel for each material, which is 1 where that lies at its rest density.

const float SKIN = 0.5; // the density at a surface

uniform float wall; // how far the walls are from the unit cube's faces
uniform int voxels; // along a side; the broad volume has half as many
uniform sampler2D broad; // the density, blurred over a few particles
uniform sampler2D field; // whose contours at SKIN are the surfaces

float room_side() {
    return 1.0 - 2.0 * wall;
}

float voxel_side() {
    return room_side() / float(voxels);
}

// From 0 to 1 between the walls.
vec3 in_room(vec3 point) {
    return (point - wall) / room_side();
}

bool is_in_room(vec3 point) {
    return all(lessThan(abs(point - 0.5), vec3(0.5 * room_side())));
}

// Sixteen slices to a row.
ivec2 slice_corner(int slice, int side) {
    return ivec2(slice & 15, slice >> 4) * side;
}

ivec2 voxel_texel(ivec3 voxel, int side) {
    return slice_corner(voxel.y, side) + voxel.xz;
}

// The voxel of a thread, in a launch that is as wide, as deep and as high as the volume.
ivec3 own_voxel() {
    return ivec3(gl_GlobalInvocationID.xzy);
}

vec3 place_of(ivec3 voxel, int side) {
    return (vec3(voxel) + 0.5) / float(side);
}

bool is_off_volume(ivec3 voxel, int side) {
    return any(greaterThanEqual(voxel, ivec3(side)));
}

// `at` is in voxels, and is clamped: so the walls mirror the matter, and it meets them squarely.
vec4 in_slice(sampler2D volume, int side, vec2 at, int slice) {
    vec2 texel = clamp(at, 0.5, float(side) - 0.5);
    texel += vec2(slice_corner(clamp(slice, 0, side - 1), side));
    return textureLod(volume, texel / vec2(ivec2(16, (side + 15) >> 4) * side), 0.0);
}

// Trilinear. `place` runs from 0 to 1.
vec4 in_volume(sampler2D volume, int side, vec3 place) {
    vec3 at = place * float(side);
    float below = floor(at.y - 0.5);
    return mix(in_slice(volume, side, at.xz, int(below)),
               in_slice(volume, side, at.xz, int(below) + 1), at.y - 0.5 - below);
}

vec4 field_at(vec3 point) {
    return in_volume(field, voxels, in_room(point));
}

vec4 broad_at(vec3 point) {
    return in_volume(broad, voxels / 2, in_room(point));
}

// Water and jelly bend light alike, so they are one medium, with no surface between them.
float clear_part(vec4 density) {
    return density.x + density.y;
}

// Snow and sand.
float opaque_part(vec4 density) {
    return density.z + density.w;
}
