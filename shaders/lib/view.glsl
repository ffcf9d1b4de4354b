// A pinhole camera. Pixels count from the picture's top left.

uniform vec3 eye;
uniform mat3 eye_frame; // its columns point right, up and forward
uniform vec2 view_centre; // in pixels, as is the next
uniform float focal_length;

// From the eye, and of length 1.
vec3 ray_through(vec2 pixel) {
    return normalize(eye_frame * vec3((pixel - view_centre) * vec2(1.0, -1.0), focal_length));
}

// The pixel where a point is seen, and how far ahead it is. The pixel is junk unless that is > 0.
vec3 project(vec3 point) {
    vec3 seen = (point - eye) * eye_frame;
    return vec3(view_centre + seen.xy * vec2(1.0, -1.0) * (focal_length / seen.z), seen.z);
}
