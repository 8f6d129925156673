//! A part's material as a `StandardMaterial3D`.

use glam::{Vec3, Vec4};

use super::text::{Document, Quoted, constructed};
use crate::io::materials::{Material, Slot};
use crate::io::{Mode, Model, Part};
use crate::srgb;

const VERTEX_COLORS: &str = "vertex_color_use_as_albedo = true\nvertex_color_is_srgb = true";

impl Document<'_> {
    /// What refers to it.
    pub fn material(&mut self, model: &Model, part: &Part, is_tinted: bool) -> String {
        let mut lines = vec![format!("albedo_color = {}", color(part.base_color))];
        let flags = [
            (is_tinted || !part.colors.is_empty(), VERTEX_COLORS),
            (part.is_double_sided, "cull_mode = 2"),
            (part.mode != Mode::Triangles, "shading_mode = 0"),
        ];
        lines.extend(flags.iter().filter(|(is_so, _)| *is_so).map(|(_, line)| line.to_string()));
        if let Some(material) = model.material(part) {
            self.surface(model, part, material, &mut lines);
        }
        self.internal("StandardMaterial3D", &(lines.join("\n") + "\n"))
    }

    fn surface(&mut self, model: &Model, part: &Part, material: Material, lines: &mut Vec<String>) {
        let mut texture = |slot| {
            let reference = material.texture(slot).filter(|_| is_shown(part, material, slot))?;
            let path = self.files.texture(model, reference)?;
            Some(self.external("Texture2D", &path))
        };
        let [base, glow, normal, surface, occlusion] = Slot::ALL.map(&mut texture);
        // Without their textures, these factors would make all of the surface metal, or glow.
        let is_whole = |slot, file: &Option<_>| material.texture(slot).is_some() == file.is_some();
        let [metallic, roughness] = material.metallic_and_roughness();
        let metallic = if is_whole(Slot::MetallicRoughness, &surface) { metallic } else { 0.0 };
        lines.push(format!("metallic = {metallic:?}\nroughness = {roughness:?}"));
        lines.extend(
            material.0["name"].as_str().map(|it| format!("resource_name = {}", Quoted(it))),
        );
        lines.extend(match material.0["alphaMode"].as_str() {
            Some("MASK") => {
                Some(format!("transparency = 2\nalpha_scissor_threshold = {:?}", material.cutoff()))
            }
            Some("BLEND") => Some("transparency = 1".to_owned()),
            _ => None,
        });
        if material.emission().max_element() > 0.0 && is_whole(Slot::Emission, &glow) {
            let emission = color(material.emission().extend(1.0));
            lines.push(format!("emission_enabled = true\nemission = {emission}"));
            lines.extend(glow.map(|it| format!("emission_operator = 1\nemission_texture = {it}")));
        }
        lines.extend(base.map(|it| format!("albedo_texture = {it}")));
        lines.extend(normal.map(|it| format!("normal_enabled = true\nnormal_texture = {it}")));
        lines.extend(occlusion.map(|it| format!("ao_enabled = true\nao_texture = {it}")));
        lines.extend(surface.map(|it| {
            format!(
                "metallic_texture = {it}\nmetallic_texture_channel = 2\n\
                 roughness_texture = {it}\nroughness_texture_channel = 1"
            )
        }));
    }
}

/// A surface has one set of uvs, and a normal map needs its own tangents.
fn is_shown(part: &Part, material: Material, slot: Slot) -> bool {
    material.has_main_mapping(slot) && (slot != Slot::Normal || !part.tangents.is_empty())
}

pub(in crate::io) fn lost_in_godot(
    model: &Model,
    part: &Part,
) -> impl Iterator<Item = &'static str> {
    let material = model.material(part);
    let is_lost = |it: Material| {
        Slot::ALL.into_iter().any(|slot| it.texture(slot).is_some() && !is_shown(part, it, slot))
    };
    let losses = [
        (
            material.is_some_and(is_lost),
            "Godot scenes leave out a normal map without tangents, and textures with other uvs than the first",
        ),
        (
            material.is_some_and(|it| model.materials().has_uncommon_images(it)),
            "Godot scenes leave out its textures that are not PNG or JPEG",
        ),
    ];
    losses.into_iter().filter_map(|(is_lost, loss)| is_lost.then_some(loss))
}

/// Only sRGB colours look the same in all of Godot's renderers.
pub(super) fn as_srgb(linear: Vec4) -> Vec4 {
    Vec3::from(linear.truncate().to_array().map(|it| srgb::encode(it.into()) as f32))
        .extend(linear.w)
}

fn color(linear: Vec4) -> String {
    constructed("Color", as_srgb(linear).to_array())
}
