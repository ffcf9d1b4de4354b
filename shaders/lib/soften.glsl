// Steps between the levels of a pyramid of pictures, each half the size of the one before.

// The mean of four bilinear samples, `reach` texels each way from a point that is given in texels.
vec4 softened(sampler2D level, vec2 point, float reach) {
    vec2 size = vec2(textureSize(level, 0));
    vec2 low = (point - reach) / size, high = (point + reach) / size;
    return 0.25 * (textureLod(level, low, 0.0) + textureLod(level, vec2(high.x, low.y), 0.0) +
                   textureLod(level, vec2(low.x, high.y), 0.0) + textureLod(level, high, 0.0));
}
