//! A model's materials, kept as glTF's JSON so that every extension of theirs survives a copy.

use glam::{DAffine2, DVec2, Vec2, Vec3, Vec4, dvec2};
use pcg_kernels::math::sin_cos;
use serde::Deserialize;
use serde_json::Value;

use super::Part;

pub(super) const CLAMP_TO_EDGE: u64 = 33071;
pub(super) const MIRRORED_REPEAT: u64 = 33648;
pub(super) const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";

#[derive(Debug, Default)]
pub(super) struct Materials {
    pub materials: Vec<Value>,
    pub textures: Vec<Value>,
    pub samplers: Vec<Value>,
    pub images: Vec<EmbeddedImage>,
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
}

impl Materials {
    /// The place of a texture's image, if it is of a kind that every reader knows.
    pub fn common_image(&self, reference: &Value) -> Option<usize> {
        let place = self.textures.get(reference["index"].as_u64()? as usize)?["source"].as_u64()?;
        self.images.get(place as usize)?.is_common().then_some(place as usize)
    }

    /// Whether any of a material's textures has no such image.
    pub fn has_uncommon_images(&self, material: Material) -> bool {
        let mut references = Slot::ALL.into_iter().filter_map(|slot| material.texture(slot));
        references.any(|reference| self.common_image(reference).is_none())
    }
}

#[derive(Debug)]
pub(super) struct EmbeddedImage {
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

impl EmbeddedImage {
    /// Nothing, unless glTF can hold an image of this kind.
    pub fn new(bytes: Vec<u8>) -> Option<Self> {
        let media_type = match bytes[..] {
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            [0xFF, 0xD8, ..] => "image/jpeg",
            [b'R', b'I', b'F', b'F', ..] => "image/webp",
            [0xAB, b'K', b'T', b'X', ..] => "image/ktx2",
            [_, _, _, _, b'f', b't', b'y', b'p', b'a', b'v', b'i', ..] => "image/avif",
            _ => return None,
        };
        Some(Self { media_type, bytes })
    }

    /// Whether it is a PNG or a JPEG, which every reader knows.
    pub fn is_common(&self) -> bool {
        matches!(self.media_type, "image/png" | "image/jpeg")
    }
}

/// What a texture gives a material.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slot {
    BaseColor,
    Emission,
    Normal,
    MetallicRoughness,
    Occlusion,
}

impl Slot {
    /// The most visible first.
    pub const ALL: [Self; 5] =
        [Self::BaseColor, Self::Emission, Self::Normal, Self::MetallicRoughness, Self::Occlusion];
}

/// One material's JSON. Whatever is missing or malformed has glTF's default.
#[derive(Clone, Copy)]
pub(super) struct Material<'a>(pub &'a Value);

impl<'a> Material<'a> {
    /// Linear RGBA.
    pub fn base_color(self) -> Vec4 {
        let factor = match self.specular_glossiness() {
            Some(older) => &older["diffuseFactor"],
            None => &self.0["pbrMetallicRoughness"]["baseColorFactor"],
        };
        <[f32; 4]>::deserialize(factor).map_or(Vec4::ONE, Vec4::from)
    }

    pub fn metallic_and_roughness(self) -> [f32; 2] {
        let factor = |json: &Value| f32::deserialize(json).unwrap_or(1.0);
        match self.specular_glossiness() {
            Some(older) => [0.0, 1.0 - factor(&older["glossinessFactor"])],
            None => ["metallicFactor", "roughnessFactor"]
                .map(|key| factor(&self.0["pbrMetallicRoughness"][key])),
        }
    }

    /// Linear RGB.
    pub fn emission(self) -> Vec3 {
        let strength = &self.0["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"];
        let color = <[f32; 3]>::deserialize(&self.0["emissiveFactor"]).unwrap_or_default();
        Vec3::from(color) * f32::deserialize(strength).unwrap_or(1.0)
    }

    /// The alpha under which a masked surface has holes.
    pub fn cutoff(self) -> f32 {
        f32::deserialize(&self.0["alphaCutoff"]).unwrap_or(0.5)
    }

    /// Whether alpha is used at all.
    pub fn has_opacity(self) -> bool {
        matches!(self.0["alphaMode"].as_str(), Some("MASK" | "BLEND"))
    }

    /// Its reference to a texture, with that texture's index and coordinates.
    pub fn texture(self, slot: Slot) -> Option<&'a Value> {
        let reference = match (slot, self.specular_glossiness()) {
            (Slot::BaseColor, Some(older)) => &older["diffuseTexture"],
            (Slot::BaseColor, None) => &self.0["pbrMetallicRoughness"]["baseColorTexture"],
            (Slot::Emission, _) => &self.0["emissiveTexture"],
            (Slot::Normal, _) => &self.0["normalTexture"],
            (Slot::MetallicRoughness, _) => {
                &self.0["pbrMetallicRoughness"]["metallicRoughnessTexture"]
            }
            (Slot::Occlusion, _) => &self.0["occlusionTexture"],
        };
        reference.is_object().then_some(reference)
    }

    /// The different ways in which its textures are laid on, the most visible first.
    pub fn mappings(self) -> Vec<Mapping> {
        let mut mappings = Vec::new();
        for mapping in Slot::ALL.into_iter().filter_map(|it| self.texture(it)).map(Mapping::of) {
            if !mappings.contains(&mapping) {
                mappings.push(mapping);
            }
        }
        mappings
    }

    /// Whether a texture is laid on by its part's own uvs.
    pub fn has_main_mapping(self, slot: Slot) -> bool {
        self.texture(slot).map(Mapping::of) == self.mappings().first().copied()
    }

    fn specular_glossiness(self) -> Option<&'a Value> {
        self.0["extensions"].get("KHR_materials_pbrSpecularGlossiness")
    }
}

/// Which of glTF's sets of coordinates a texture reads, and how they are moved first.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Mapping {
    set: usize,
    transform: DAffine2,
}

impl Mapping {
    pub fn of(reference: &Value) -> Self {
        let moved = &reference["extensions"][TEXTURE_TRANSFORM];
        let pair = |key, default| <[f64; 2]>::deserialize(&moved[key]).map_or(default, DVec2::from);
        let (offset, scale) = (pair("offset", DVec2::ZERO), pair("scale", DVec2::ONE));
        let (sin, cos) = sin_cos(moved["rotation"].as_f64().unwrap_or(0.0));
        let axes = [dvec2(cos, -sin) * scale.x, dvec2(sin, cos) * scale.y];
        Self {
            set: moved["texCoord"].as_u64().or(reference["texCoord"].as_u64()).unwrap_or(0)
                as usize,
            transform: DAffine2::from_cols(axes[0], axes[1], offset),
        }
    }

    /// Where each of a part's vertices lies on the image, with v up. A part that lacks the set is
    /// read at its first.
    pub fn uvs(self, part: &Part) -> Vec<Vec2> {
        let set = part.texcoords.get(self.set).or(part.texcoords.first());
        let moved = |it: &Vec2| self.transform.transform_point2(it.as_dvec2()).as_vec2();
        set.into_iter().flatten().map(moved).map(flipped).collect()
    }
}

/// From the engine's uv, whose v runs up the image, to glTF's, whose v runs down it; or back.
pub(super) fn flipped(uv: Vec2) -> Vec2 {
    Vec2::new(uv.x, 1.0 - uv.y)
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
