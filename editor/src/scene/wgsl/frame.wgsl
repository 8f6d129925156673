// What every shader knows of the frame. Positions are relative to the eye, and colours are linear.

struct Frame {
    to_clip: mat4x4f,
    to_shadow: mat4x4f,
    // From a place in the view, as (x, y, 1), to the direction that it looks in.
    rays: mat4x4f,
    // Toward the sun, and the size of a shadow texel.
    sun: vec4f,
    // The width and height in pixels, pixels for each point, and pixels for each unit of tangent.
    view: vec4f,
    // Each grid's colour and reach.
    grid_colours: array<vec4f, 4>,
    // Each grid's spacing, and then the eye's X and Z within one of its squares.
    grid_squares: array<vec4f, 4>,
    // One over the distance at which haze hides everything.
    haze: f32,
    near: f32,
    shading: u32,
    sky: u32,
    // Where the eye is, and the distance that the ground's grid suits, or 0 for none.
    eye: vec4f,
}

// The eye in a drawing's own frame, as the sum of two parts.
struct Eye {
    @location(10) rounded: vec3f,
    @location(11) rest: vec3f,
}

fn from_eye(eye: Eye, position: vec3f) -> vec3f {
    return (position - eye.rounded) - eye.rest;
}

const NORMALS = 1u;
const DAY = 1u;
const NIGHT = 2u;

@group(0) @binding(0) var<uniform> frame: Frame;
@group(1) @binding(0) var shadow_map: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;
@group(2) @binding(0) var image: texture_2d<f32>;
@group(2) @binding(1) var image_sampler: sampler;

fn encoded(colour: vec3f) -> vec3f {
    let light = saturate(colour);
    return select(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, light * 12.92, light < vec3(0.0031308));
}

// The corners of two triangles that fill the square from -1 to 1.
fn quad_corner(index: u32) -> vec2f {
    return vec2(f32(0x16u >> index & 1u), f32(0x34u >> index & 1u)) * 2.0 - 1.0;
}
