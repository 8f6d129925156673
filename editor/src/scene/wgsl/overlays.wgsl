// What is drawn flat on the screen: lines, loose points, and glowing instances.

struct Stroke {
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    // The last component is the radius in points.
    @location(2) colour: vec4f,
}

struct Capsule {
    @builtin(position) clip: vec4f,
    // In pixels from its start, along it and across it.
    @location(0) @interpolate(linear) at: vec2f,
    @location(1) @interpolate(flat) length_and_radius: vec2f,
    @location(2) @interpolate(flat) colour: vec3f,
}

// Where a segment from `inside` to `end` leaves the space in front of the eye.
fn in_front(end: vec4f, inside: vec4f) -> vec4f {
    let near = frame.near * 1.05;
    return select(end, mix(end, inside, (near - end.w) / (inside.w - end.w)), end.w < near);
}

@vertex
fn stroke_vertex(eye: Eye, stroke: Stroke, @builtin(vertex_index) index: u32) -> Capsule {
    let first = frame.to_clip * vec4(from_eye(eye, stroke.start), 1.0);
    let last = frame.to_clip * vec4(from_eye(eye, stroke.end), 1.0);
    if max(first.w, last.w) < frame.near * 1.1 {
        return Capsule();
    }
    let start = in_front(first, last);
    let end = in_front(last, first);
    let half_view = frame.view.xy * 0.5;
    let span = (end.xy / end.w - start.xy / start.w) * half_view;
    let size = length(span);
    let along = select(vec2(1.0, 0.0), span / size, size > 1e-3);

    let corner = quad_corner(index);
    let radius = stroke.colour.w * frame.view.z;
    let margin = corner * (radius + 0.5);
    let tip = select(start, end, corner.x > 0.0);
    let offset = (along * margin.x + vec2(-along.y, along.x) * margin.y) / half_view;
    // A little nearer than it is, so that a line that lies on a surface shows.
    let clip = vec4(tip.xy / tip.w + offset, tip.z / tip.w * 1.004, 1.0);
    let at = margin + vec2(select(0.0, size, corner.x > 0.0), 0.0);
    return Capsule(clip, at, vec2(size, radius), stroke.colour.rgb);
}

@fragment
fn stroke_fragment(in: Capsule) -> @location(0) vec4f {
    let radius = in.length_and_radius.y;
    let from_axis = length(vec2(in.at.x - clamp(in.at.x, 0.0, in.length_and_radius.x), in.at.y));
    let cover = saturate(radius + 0.5 - from_axis);
    if cover < 0.2 {
        discard;
    }
    let roundness = 1.0 - 0.45 * from_axis * from_axis / max(radius * radius, 4.0);
    return vec4(encoded(in.colour * roundness), cover);
}

struct Glow {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(linear) at: vec2f,
    @location(1) @interpolate(flat) colour: vec3f,
}

@vertex
fn glow_vertex(eye: Eye, copy: Copy, @builtin(vertex_index) index: u32) -> Glow {
    let centre = frame.to_clip * vec4(placed(eye, copy, vec3(0.0)), 1.0);
    if centre.w < frame.near {
        return Glow();
    }
    let scale = (length(copy.x.xyz) + length(copy.y.xyz) + length(copy.z.xyz)) / 3.0;
    let true_radius = 1.1 * scale * frame.view.w / centre.w;
    // One that is too small to draw is dimmed instead, and one that would fill the view is shrunk.
    let radius = clamp(true_radius, 2.5 * frame.view.z, 0.04 * frame.view.y);
    let corner = quad_corner(index);
    let clip = vec4(centre.xy / centre.w + corner * radius * 2.0 / frame.view.xy, centre.z / centre.w, 1.0);
    let colour = encoded(vec3(copy.red, copy.green, copy.blue));
    return Glow(clip, corner, colour * min(true_radius / radius, 1.0));
}

@fragment
fn glow_fragment(in: Glow) -> @location(0) vec4f {
    let square = dot(in.at, in.at);
    let core = exp(-square * 30.0);
    let halo = 0.16 * pow(saturate(1.0 - square), 3.0);
    return vec4(saturate(in.colour * (0.85 * core + halo)), 0.0);
}
