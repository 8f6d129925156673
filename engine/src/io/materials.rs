//! A glTF model's materials, kept as JSON so that every extension of theirs survives a copy.

use serde_json::Value;

#[derive(Debug, Default)]
pub(super) struct Materials {
    pub materials: Vec<Value>,
    pub textures: Vec<Value>,
    pub samplers: Vec<Value>,
    pub images: Vec<EmbeddedImage>,
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
}

#[derive(Debug)]
pub(super) struct EmbeddedImage {
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

/// A material for a file in which its model's textures start at `first_texture`.
pub(super) fn moved_material(material: &Value, first_texture: usize) -> Value {
    let mut material = material.clone();
    each_member(&mut material, &mut |key, value| {
        if let Some(index) = value.get_mut("index").filter(|_| key.ends_with("Texture")) {
            shift(index, first_texture);
        }
    });
    material
}

/// A texture for a file in which its model's samplers and images start at these places.
pub(super) fn moved_texture(texture: &Value, first_sampler: usize, first_image: usize) -> Value {
    let mut texture = texture.clone();
    each_member(&mut texture, &mut |key, value| match key {
        "sampler" => shift(value, first_sampler),
        "source" => shift(value, first_image),
        _ => {}
    });
    texture
}

fn each_member(json: &mut Value, visit: &mut impl FnMut(&str, &mut Value)) {
    for (key, value) in json.as_object_mut().into_iter().flatten() {
        if key != "extras" {
            visit(key, value);
            each_member(value, visit);
        }
    }
}

fn shift(index: &mut Value, by: usize) {
    if let Some(old) = index.as_u64() {
        *index = old.saturating_add(by as u64).into();
    }
}
