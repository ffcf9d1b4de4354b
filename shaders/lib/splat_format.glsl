// How the splatter's sums are stored: a 64-bit fixed-point number for each channel of a texel,
// whose sum is the same in any order. The low words of eight texels come before their high words,
// so that the words in most use share cache lines.

const float SPLAT_UNIT = 268435456.0; // 2^28
const float SPLAT_HIGH_WORD = 4294967296.0;
const float SPLAT_MARGIN = 3.0; // texels around each level, for glows centred outside the picture
const int SPLAT_RUN = 8;

// Where a texel's low words are, counting in fours. Its high words are SPLAT_RUN further on.
int splat_slot(int texel) {
    return texel + (texel & -SPLAT_RUN);
}
