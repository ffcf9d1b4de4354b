// The Mandelbrot set: the points c for which z -> z^2 + c, begun at 0, never escapes.
//
// Iterating fills a layer with one outcome for each pixel; painting turns layers into colours.
// There are two methods of iterating, and each provides `settles` for the passes to call.
#include "mandelbrot/iteration.glsl"
#if IS_PERTURBED
#include "mandelbrot/perturbed.glsl"
#else
#include "mandelbrot/direct.glsl"
#endif
#include "mandelbrot/passes.glsl"
#include "mandelbrot/painting.glsl"
