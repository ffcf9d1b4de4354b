// A world of blocks. grid.glsl says how it is stored and walk.glsl how a ray crosses it; start
// there. Light is the path tracer's, from tracing/, and sketch.glsl stands in for it in motion.
#include "voxels/grid.glsl"
#include "voxels/walk.glsl"
#include "voxels/surfaces.glsl"
#include "voxels/search.glsl"
#include "voxels/lamps.glsl"

#include "tracing/single_kernel.glsl"
#include "tracing/wavefront.glsl"
#include "tracing/guides.glsl"

#include "voxels/sketch.glsl"
#include "voxels/brush.glsl"
#include "voxels/upkeep.glsl"
#include "voxels/terrain.glsl"
