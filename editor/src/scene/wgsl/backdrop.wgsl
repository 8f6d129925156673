// The sky, the haze that things fade into, and the cell grids.

fn sky(direction: vec3f, pixel: vec2f) -> vec3f {
    if frame.sky == DAY {
        let height = 1.0 - exp(-4.0 * max(direction.y, 0.0));
        let glare = pow(saturate(dot(direction, frame.sun.xyz)), 6.0);
        return mix(vec3(0.66, 0.76, 0.86), vec3(0.13, 0.31, 0.7), height) + vec3(0.3, 0.22, 0.1) * glare;
    }
    let from_middle = length(pixel / frame.view.xy - vec2(0.5, 0.35));
    let edge = smoothstep(0.0, 0.85, from_middle);
    if frame.sky == NIGHT {
        return mix(vec3(0.002, 0.0025, 0.007), vec3(0.0003, 0.0003, 0.001), edge);
    }
    return mix(vec3(0.05, 0.062, 0.085), vec3(0.011, 0.013, 0.019), edge);
}

// It is complete before the last cells end, so that they are never seen to arrive.
fn hazed(colour: vec3f, place: vec3f, pixel: vec2f) -> vec3f {
    let share = length(place.xz) * frame.haze;
    let thickness = 0.22 * saturate(share) + 0.78 * smoothstep(0.55, 1.0, share);
    return mix(colour, sky(normalize(place), pixel), thickness);
}

fn gridded(colour: vec3f, place: vec3f) -> vec3f {
    let pixel = max(fwidth(place.xz), vec2(1e-9)) * frame.view.z;
    var result = colour;
    for (var level = 3; level >= 0; level--) {
        let spacing = frame.grid_squares[level].x;
        let ground = place.xz + frame.grid_squares[level].yz;
        let grid = frame.grid_colours[level];
        let to_line = abs(fract(ground / spacing + 0.5) - 0.5) * spacing / pixel;
        // Lines that crowd to within a few pixels of each other fade out.
        let cover = saturate(1.3 - to_line) * saturate(spacing / pixel * 0.125 - 0.5);
        let nearby = saturate((grid.w - length(place.xz)) / max(grid.w * 0.2, 1e-9));
        result = mix(result, grid.rgb, max(cover.x, cover.y) * nearby * 0.85);
    }
    return result;
}

struct Backdrop {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn backdrop_vertex(@builtin(vertex_index) index: u32) -> Backdrop {
    let corner = vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Backdrop(vec4(corner, 0.0, 1.0), (frame.rays * vec4(corner, 1.0, 0.0)).xyz);
}

@fragment
fn backdrop_fragment(in: Backdrop) -> @location(0) vec4f {
    let plain = sky(normalize(in.ray), in.clip.xy);
    let to_plane = -frame.height / in.ray.y;
    let colour = select(plain, gridded(plain, in.ray * to_plane), to_plane > 0.0 && to_plane < 1e12);
    // A little noise hides the steps of a dark gradient.
    let noise = fract(52.98 * fract(dot(in.clip.xy, vec2(0.0671, 0.00584)))) - 0.5;
    return vec4(encoded(colour) + noise / 255.0, 1.0);
}
