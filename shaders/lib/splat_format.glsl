// How the splatter's sums are stored. A texel is four low words and then four high words: a
// 64-bit fixed-point number for each channel, whose sum is the same in any order.

const float SPLAT_UNIT = 268435456.0; // 2^28
const float SPLAT_HIGH_WORD = 4294967296.0;
const float SPLAT_MARGIN = 3.0; // texels around each level, for glows centred outside the picture
