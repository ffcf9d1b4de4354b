// The particles' arrays. All but `motions` are kept sorted by cell, so an index is no identity.

const uint WATER = 0u;
const uint JELLY = 1u;
const uint SNOW = 2u;
const uint SAND = 3u;

uniform uint particle_count;
// A position in the unit cube, and a ratio of volumes whose meaning is the material's.
layout(std430) buffer Places { vec4 places[]; };
// Four times the particle's id, plus its material.
layout(std430) readonly buffer Tags { uint tags[]; };
// Three to a particle, by id: a column of C, and a component of the velocity.
layout(std430) buffer Motions { vec4 motions[]; };
// The elastic deformation F, where there are solids: nine planes of one entry each.
layout(std430) buffer Strains { float strains[]; };

uint id_of(uint tag) {
    return tag >> 2;
}

uint material_of(uint tag) {
    return tag & 3u;
}

// 1 in a material's own place. Indexing a uniform by a variable would instead move all the
// uniforms into slow memory on CUDA.
vec4 channel_of(uint material) {
    return vec4(equal(uvec4(material), uvec4(WATER, JELLY, SNOW, SAND)));
}

vec3 velocity_of(uint id) {
    return vec3(motions[3u * id].w, motions[3u * id + 1u].w, motions[3u * id + 2u].w);
}

mat3 affine_of(uint id) {
    return mat3(motions[3u * id].xyz, motions[3u * id + 1u].xyz, motions[3u * id + 2u].xyz);
}

void store_motion(uint id, vec3 velocity, mat3 affine) {
    for (int axis = 0; axis < 3; axis++) {
        motions[3u * id + uint(axis)] = vec4(affine[axis], velocity[axis]);
    }
}

vec3 strain_column(uint column, uint index) {
    uint first = 3u * column * particle_count + index, plane = particle_count;
    return vec3(strains[first], strains[first + plane], strains[first + 2u * plane]);
}

mat3 strain_of(uint index) {
    return mat3(strain_column(0u, index), strain_column(1u, index), strain_column(2u, index));
}

void store_column(uint column, uint index, vec3 entries) {
    uint first = 3u * column * particle_count + index;
    strains[first] = entries.x;
    strains[first + particle_count] = entries.y;
    strains[first + 2u * particle_count] = entries.z;
}

void store_strain(uint index, mat3 strain) {
    store_column(0u, index, strain[0]);
    store_column(1u, index, strain[1]);
    store_column(2u, index, strain[2]);
}
