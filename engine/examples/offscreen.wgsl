// Draws a small pyramid for each instance, seen from above at a slant.

struct Corner {
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat) color: vec3<f32>,
}

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @location(0) x: vec4<f32>,
    @location(1) y: vec4<f32>,
    @location(2) z: vec4<f32>,
    @location(3) translation: vec4<f32>,
) -> Corner {
    let side = index / 3u;
    let angle = f32(side + index % 3u) * radians(90.0);
    let local = select(vec3(0.4 * cos(angle), 0.0, 0.4 * sin(angle)), vec3(0.0, 1.5, 0.0), index % 3u == 2u);
    let world = mat4x4(x, y, z, translation) * vec4(local, 1.0);

    let across = (world.x - world.z) / 104.0;
    let toward = (world.x + world.z) / 104.0;
    let position = vec4(across, world.y / 42.0 - 0.8 * toward, 0.5 - 0.4 * toward, 1.0);
    let green = mix(vec3(0.03, 0.2, 0.08), vec3(0.35, 0.5, 0.08), length(y.xyz) - 0.5);
    return Corner(position, green * (1.0 - 0.45 * f32(side % 2u)));
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4<f32> {
    return vec4(corner.color, 1.0);
}
