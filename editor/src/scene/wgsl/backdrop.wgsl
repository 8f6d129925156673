// The sky, the haze that things fade into, and the grids.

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
        let nearby = saturate((grid.w - length(place.xz)) / max(grid.w * 0.2, 1e-9));
        result = mix(result, grid.rgb, lines(ground, spacing, pixel) * nearby * 0.85);
    }
    return result;
}

// How much of a pixel the lines of a grid cover. Those that crowd to within a few pixels fade out.
fn lines(ground: vec2f, spacing: f32, pixel: vec2f) -> f32 {
    let to_line = abs(fract(ground / spacing + 0.5) - 0.5) * spacing / pixel;
    let cover = saturate(1.3 - to_line) * saturate(spacing / pixel * 0.125 - 0.5);
    return max(cover.x, cover.y);
}

// Squares of a power of ten, with every tenth line stronger, and the axes X and Z in red and blue.
fn grounded(colour: vec3f, place: vec3f) -> vec3f {
    let pixel = max(fwidth(place.xz), vec2(1e-9)) * frame.view.z * 0.8;
    let ground = place.xz + frame.eye.xz;
    let distance = max(frame.eye.w, 1e-9);
    let spacing = pow(10.0, floor(log2(distance * 0.15) / log2(10.0)));
    let cover = 0.018 * lines(ground, spacing, pixel) + 0.05 * lines(ground, spacing * 10.0, pixel);
    let axes = saturate(1.5 - abs(ground) / pixel) * 0.35;
    var result = mix(colour, vec3(select(0.9, 0.0, frame.sky == DAY)), cover * select(1.0, 4.0, frame.sky == DAY));
    result = mix(mix(result, vec3(0.06, 0.2, 0.8), axes.x), vec3(0.7, 0.07, 0.06), axes.y);
    return mix(colour, result, select(0.0, 1.0 - smoothstep(0.8, 3.0, length(place) / distance), frame.eye.w > 0.0));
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
    let to_plane = -frame.eye.y / in.ray.y;
    let place = in.ray * to_plane;
    let colour = select(plain, gridded(grounded(plain, place), place), to_plane > 0.0 && to_plane < 1e12);
    // A little noise hides the steps of a dark gradient.
    let noise = fract(52.98 * fract(dot(in.clip.xy, vec2(0.0671, 0.00584)))) - 0.5;
    return vec4(encoded(colour) + noise / 255.0, 1.0);
}
