// The picture. scenes/mpm/look.py gives the order of the passes.
#include "mpm/look/density.glsl"
#include "mpm/look/sunlight.glsl"
#include "mpm/look/surface.glsl"
#include "mpm/look/specks.glsl"
