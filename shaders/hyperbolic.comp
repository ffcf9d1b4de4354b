// A path tracer in hyperbolic space. Light does just what it does in flat space, so all of
// tracing/ is the path tracer's. Only where rays go is new, and there are two kinds of world:
// objects, which are placed relative to the camera, and a honeycomb, which is a kaleidoscope.
#include "lib/alias.glsl"
#include "lib/curved.glsl"
#include "lib/hyperboloid.glsl"
#include "hyperbolic/rays.glsl"

#if IS_HONEYCOMB
#include "hyperbolic/honeycomb.glsl"
#else
#include "hyperbolic/bodies.glsl"
#include "hyperbolic/surfaces.glsl"
#include "hyperbolic/search.glsl"
#include "hyperbolic/lamps.glsl"
#endif

#include "tracing/single_kernel.glsl"
#include "tracing/wavefront.glsl"
#include "tracing/guides.glsl"

#include "hyperbolic/steady.glsl"
#include "hyperbolic/inset.glsl"
