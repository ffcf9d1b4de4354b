// A path tracer in flat space. The files under pathtracer/ say where rays go among triangles and
// spheres, and those under tracing/ what light does along them; start with integrator.glsl.
#include "pathtracer/shapes.glsl"
#include "pathtracer/surfaces.glsl"
#include "pathtracer/search.glsl"
#include "pathtracer/lamps.glsl"

#include "tracing/single_kernel.glsl"
#include "tracing/wavefront.glsl"
#include "tracing/guides.glsl"
