// Colour spaces and gradients. Everything else works in linear Rec. 709 light.

// IEC 61966-2-1.
vec3 srgb_from_linear(vec3 light) {
    vec3 curve = 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, 12.92 * light, lessThanEqual(light, vec3(0.0031308)));
}

vec3 linear_from_srgb(vec3 coded) {
    vec3 curve = pow((coded + 0.055) / 1.055, vec3(2.4));
    return mix(curve, coded / 12.92, lessThanEqual(coded, vec3(0.04045)));
}

// A colour as designers write it: hex(0xff8800).
vec3 hex(int code) {
    return linear_from_srgb(vec3(code >> 16, (code >> 8) & 255, code & 255) / 255.0);
}

// Four evenly spaced stops. Blending square roots keeps the steps even to the eye.
vec3 gradient(vec3 a, vec3 b, vec3 c, vec3 d, float t) {
    vec3 along = clamp(3.0 * t - vec3(0.0, 1.0, 2.0), 0.0, 1.0);
    vec3 root = mix(mix(mix(sqrt(a), sqrt(b), along.x), sqrt(c), along.y), sqrt(d), along.z);
    return root * root;
}

// Rolls highlights off towards 1, and leaves dark tones nearly as they are.
vec3 soft_clip(vec3 light) {
    return light * inversesqrt(1.0 + light * light);
}

float largest(vec3 light) {
    return max(light.r, max(light.g, light.b));
}
