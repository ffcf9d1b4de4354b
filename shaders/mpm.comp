// The moving least squares material point method (Hu et al. 2018), with affine particles (APIC).
//
// Particles carry the matter, and a grid of spacing dx does the sums. With w the quadratic B-spline
// weight between a particle at x and a node at X, a step is:
//
//   scatter   mass = sum of w m, and momentum = sum of w (m v + (m C - 4 dt V tau / dx^2) (X - x))
//   update    u = momentum / mass + g dt, less what would enter a wall
//   gather    v = sum of w u,  C = 4 / dx^2 sum of w u (X - x)^T,  x += v dt,  F += dt C F
//
// tau is the Kirchhoff stress of the deformation F. All particles have one volume V, which cancels.
#include "mpm/binning.glsl"
#include "mpm/nodes.glsl"
#include "mpm/transfer.glsl"
#include "mpm/look.glsl"
