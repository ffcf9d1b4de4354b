// Three lamps on a ring stand in for the flame, where it lights other things.
#include "lib/directions.glsl"

uniform vec2 lamp_ring; // its radius and height

vec2 lamp_way(int lamp) {
    return on_circle(0.25 + float(lamp) / 3.0);
}
