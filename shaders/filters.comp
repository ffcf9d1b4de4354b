// A pipeline of filters for photographs. Each pass reads `source` and fills `target`.
#include "filters/samples.glsl"
#include "filters/gaussian.glsl"
#include "filters/classic.glsl"
#include "filters/fused.glsl"
#include "filters/effects.glsl"
#include "filters/pattern.glsl"
#include "filters/aids.glsl"
