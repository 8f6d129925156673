// Meshes and instances: a warm sun with soft shadows, under a cool sky.

struct Copy {
    @location(0) x: vec4f,
    @location(1) y: vec4f,
    @location(2) z: vec4f,
    @location(3) origin: vec4f,
    @location(4) red: f32,
    @location(5) green: f32,
    @location(6) blue: f32,
}

struct Vertex {
    @location(7) position: vec3f,
    @location(8) normal: vec3f,
    // The last component says whether the copy's tint applies.
    @location(9) colour: vec4f,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(perspective, centroid) normal: vec3f,
    @location(1) @interpolate(perspective, centroid) colour: vec3f,
    @location(2) place: vec3f,
    @location(3) uv: vec3f,
}

fn placed(eye: Eye, copy: Copy, position: vec3f) -> vec3f {
    let turned = mat3x3(copy.x.xyz, copy.y.xyz, copy.z.xyz) * position;
    // Either the copy or its vertex may be far out, so the eye's small part comes off last.
    return (turned + (copy.origin.xyz - eye.rounded)) - eye.rest;
}

@vertex
fn shadow_vertex(eye: Eye, copy: Copy, vertex: Vertex) -> @builtin(position) vec4f {
    return frame.to_shadow * vec4(placed(eye, copy, vertex.position), 1.0);
}

struct Cutout {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec3f,
}

@vertex
fn textured_shadow_vertex(eye: Eye, copy: Copy, vertex: Vertex, @location(12) uv: vec3f) -> Cutout {
    return Cutout(frame.to_shadow * vec4(placed(eye, copy, vertex.position), 1.0), uv);
}

@fragment
fn textured_shadow_fragment(in: Cutout) {
    if paint_at(in.uv).a < in.uv.z {
        discard;
    }
}

// The last component of `uv` is the alpha under which the surface is cut out.
fn paint_at(uv: vec3f) -> vec4f {
    let stored = textureSample(image, image_sampler, uv.xy);
    // Far off, averaging would thin the leaves away, so alpha is raised with each halving.
    let span = fwidth(uv.xy) * vec2f(textureDimensions(image));
    let halvings = clamp(log2(max(span.x, span.y)), 0.0, 6.0);
    return vec4(pow(stored.rgb / max(stored.a, 1e-3), vec3(2.2)), stored.a * (1.0 + 0.25 * halvings));
}

@vertex
fn solid_vertex(eye: Eye, copy: Copy, vertex: Vertex) -> Surface {
    return surface(eye, copy, vertex, vec3(0.0));
}

@vertex
fn textured_vertex(eye: Eye, copy: Copy, vertex: Vertex, @location(12) uv: vec3f) -> Surface {
    return surface(eye, copy, vertex, uv);
}

fn surface(eye: Eye, copy: Copy, vertex: Vertex, uv: vec3f) -> Surface {
    let place = placed(eye, copy, vertex.position);
    // The cofactors carry normals through an uneven scale.
    let x = copy.x.xyz;
    let y = copy.y.xyz;
    let z = copy.z.xyz;
    let normal = mat3x3(cross(y, z), cross(z, x), cross(x, y)) * vertex.normal;
    let tint = mix(vec3(1.0), vec3(copy.red, copy.green, copy.blue), vertex.colour.w);
    return Surface(frame.to_clip * vec4(place, 1.0), normalize(normal), vertex.colour.rgb * tint, place, uv);
}

// The share of the sun that reaches a place.
fn sunlit(place: vec3f, normal: vec3f) -> f32 {
    // Stepping off the surface by more than the blur keeps it from shadowing itself.
    let seen = (frame.to_shadow * vec4(place + normal * (frame.sun.w * 2.5), 1.0)).xyz;
    let centre = seen.xy * vec2(0.5, -0.5) + 0.5;
    let texel = 1.0 / vec2f(textureDimensions(shadow_map));
    var lit = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let offset = (vec2(f32(tap & 1u), f32(tap >> 1u)) - 0.5) * 1.4 * texel;
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, centre + offset, seen.z) * 0.25;
    }
    let outside = smoothstep(0.9, 1.0, max(max(abs(seen.x), abs(seen.y)), abs(seen.z * 2.0 - 1.0)));
    return mix(lit, 1.0, outside);
}

@fragment
fn solid_fragment(in: Surface) -> @location(0) vec4f {
    return shaded(in, in.colour);
}

@fragment
fn textured_fragment(in: Surface) -> @location(0) vec4f {
    let painted = paint_at(in.uv);
    let colour = shaded(in, in.colour * painted.rgb);
    if painted.a < in.uv.z {
        discard;
    }
    return colour;
}

fn shaded(in: Surface, own: vec3f) -> vec4f {
    // Both sides of a face are lit, whichever way it winds and however its copy is mirrored.
    let across = cross(dpdx(in.place), dpdy(in.place));
    let face = across * -sign(dot(across, in.place));
    let normal = normalize(in.normal) * select(1.0, -1.0, dot(in.normal, face) < 0.0);

    let sun = saturate(dot(normal, frame.sun.xyz)) * sunlit(in.place, normal);
    let ambient = mix(vec3(0.2, 0.18, 0.16), vec3(0.36, 0.44, 0.6), normal.y * 0.5 + 0.5);
    let headlight = 0.1 * saturate(dot(normal, -normalize(in.place)));
    let light = own * (vec3(1.55, 1.36, 1.08) * sun + ambient + headlight);
    // Highlights roll off instead of clipping, so that white things keep their form.
    let excess = max(light - 0.6, vec3(0.0));
    var colour = light - excess + excess / (1.0 + excess * 2.0);
    if frame.shading == NORMALS {
        colour = pow(normal * 0.5 + 0.5, vec3(2.2));
    }
    return vec4(encoded(hazed(gridded(colour, in.place), in.place, in.clip.xy)), 1.0);
}
