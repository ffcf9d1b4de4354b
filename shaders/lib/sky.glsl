// An environment map, and directions drawn in proportion to its light. Its chart is cut into
// cells; one alias table picks a row of them, and that row's own picks the cell.
#include "lib/alias.glsl"

struct SkyCell {
    AliasSlot slot;
    float density; // over the chart
};

uniform sampler2D sky;
uniform mat3 sky_frame; // takes the sky's directions to the scene's
uniform float sky_strength;
uniform uvec2 sky_grid;
// Row by row, and then the table that picks a row.
layout(std430) readonly buffer SkyCells { SkyCell sky_cells[]; };

struct Skylight {
    vec3 direction;
    vec3 radiance;
    float density; // with which `sample_sky` picks this direction
};

Skylight skylight(vec3 direction, vec2 chart, uvec2 cell, float sine) {
    float half_row = 0.5 / float(textureSize(sky, 0).y); // only longitude wraps
    vec3 radiance =
        textureLod(sky, vec2(chart.x, clamp(chart.y, half_row, 1.0 - half_row)), 0.0).rgb;
    float density = sky_cells[cell.y * sky_grid.x + cell.x].density
                    / (2.0 * PI * PI * max(sine, 1e-6));
    return Skylight(direction, sky_strength * radiance, density);
}

Skylight sky_towards(vec3 direction) {
    vec3 own = direction * sky_frame;
    vec2 chart = max(chart_of(own), 0.0);
    uvec2 cell = uvec2(slot_at(chart.x, sky_grid.x), slot_at(chart.y, sky_grid.y));
    return skylight(direction, chart, cell, length(own.xz));
}

uint pick_in_sky(uint first, uint count, inout float u) {
    uint slot = slot_at(u, count);
    u = min(u * float(count) - float(slot), BELOW_ONE);
    return toss(sky_cells[first + slot].slot, slot, u);
}

Skylight sample_sky(vec2 u) {
    float across = u.x, down = u.y;
    uint row = pick_in_sky(sky_grid.x * sky_grid.y, sky_grid.y, down);
    uint column = pick_in_sky(row * sky_grid.x, sky_grid.x, across);
    vec2 chart = (vec2(column, row) + vec2(across, down)) / vec2(sky_grid);
    vec3 own = direction_at(chart);
    return skylight(normalize(sky_frame * own), chart, uvec2(column, row), length(own.xz));
}
