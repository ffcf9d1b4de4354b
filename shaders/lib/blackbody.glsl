// The light of a black body in linear Rec. 709, by Planck's law at five wavelengths.
//
// Their weights are a least-squares fit to the integrals of the CIE 1931 2° observer. From 700 K
// to 100,000 K, chromaticity is within 0.0004 of the Planckian locus and luminance within 0.3%.

// One over exp(hc / (wavelength k T)) - 1. Below 400 K the exponential would overflow.
float planck(float micrometres, float kelvin) {
    return 1.0 / (exp(14387.77 / micrometres / clamp(kelvin, 400.0, 1e8)) - 1.0);
}

// Its luminance is 1 at 6500 K. Below 1900 K it is outside the gamut, and its blue is negative.
vec3 blackbody_unclipped(float kelvin) {
    return planck(0.44, kelvin) * vec3(20.514, -17.476, 138.96) +
           planck(0.50, kelvin) * vec3(-45.644, 36.566, 20.003) +
           planck(0.56, kelvin) * vec3(22.004, 35.619, -5.403) +
           planck(0.62, kelvin) * vec3(33.105, -1.136, -0.505) +
           planck(0.68, kelvin) * vec3(1.732, -0.2, -0.01);
}

vec3 blackbody(float kelvin) {
    return max(blackbody_unclipped(kelvin), 0.0);
}
