//! A model's material as a `UsdPreviewSurface`.

use std::fmt::Display;
use std::io;

use glam::{Vec3, Vec4, vec4};
use serde::Deserialize;
use serde_json::Value;

use super::text::{Float, Layer, floats};
use crate::io::materials::{CLAMP_TO_EDGE, MIRRORED_REPEAT, Mapping, Material, Slot};
use crate::io::names::Names;
use crate::io::{Model, SharedFiles};

/// The primvar that holds the coordinates of one of a material's mappings.
pub(super) fn uv_primvar(mapping: usize) -> String {
    if mapping == 0 { "st".to_owned() } else { format!("st{mapping}") }
}

/// A texture that has a file.
struct Texture<'a> {
    slot: Slot,
    reference: &'a Value,
    file: String,
}

impl Layer<'_> {
    /// Writes a `Material` prim, and returns its path. If the colour `varies` by vertex or instance,
    /// and no texture gives it, it is read from `displayColor`.
    pub(super) fn material(
        &mut self,
        model: &Model,
        material: Material,
        varies: bool,
        files: &mut SharedFiles,
    ) -> io::Result<String> {
        let own_name = material.0["name"].as_str().unwrap_or("material");
        self.open("Material", own_name, &mut Names::default())?;
        let texture = |slot| {
            let reference = material.texture(slot)?;
            Some(Texture { slot, reference, file: files.texture(model, reference)? })
        };
        let textures: Vec<_> = Slot::ALL.into_iter().filter_map(texture).collect();
        let has = |slot| textures.iter().any(|it| it.slot == slot);
        let reads_primvars = varies && !has(Slot::BaseColor);
        let path = self.path();
        let output =
            |slot, channel| has(slot).then(|| format!("{path}/{}.outputs:{channel}", name(slot)));
        let primvar = |name| reads_primvars.then(|| format!("{path}/{name}.outputs:result"));

        self.line(format_args!(
            "token outputs:surface.connect = <{path}/surface.outputs:surface>"
        ))?;
        self.shader("surface", "UsdPreviewSurface")?;
        let (color, [metallic, roughness]) =
            (material.base_color(), material.metallic_and_roughness());
        let source = output(Slot::BaseColor, "rgb").or(primvar("displayColor"));
        self.input("color3f", "diffuseColor", floats::<3>(color.truncate()), source)?;
        if material.has_opacity() {
            let source = output(Slot::BaseColor, "a").or(primvar("displayOpacity"));
            self.input("float", "opacity", Float(color.w), source)?;
        }
        if material.0["alphaMode"] == "MASK" {
            self.input("float", "opacityThreshold", Float(material.cutoff()), None)?;
        }
        // Without their textures, these factors would make all of the surface metal, or glow.
        let is_lost = |slot| material.texture(slot).is_some() && !has(slot);
        let metallic = if is_lost(Slot::MetallicRoughness) { 0.0 } else { metallic };
        let glow = if is_lost(Slot::Emission) { Vec3::ZERO } else { material.emission() };
        self.input("float", "metallic", Float(metallic), output(Slot::MetallicRoughness, "b"))?;
        self.input("float", "roughness", Float(roughness), output(Slot::MetallicRoughness, "g"))?;
        self.input("color3f", "emissiveColor", floats::<3>(glow), output(Slot::Emission, "rgb"))?;
        self.input("normal3f", "normal", floats::<3>(Vec3::Z), output(Slot::Normal, "rgb"))?;
        self.input("float", "occlusion", Float(1.0), output(Slot::Occlusion, "r"))?;
        self.line("token outputs:surface")?;
        self.close()?;

        if reads_primvars {
            self.reader("displayColor", "float3", floats::<3>(color.truncate()))?;
        }
        if reads_primvars && material.has_opacity() {
            self.reader("displayOpacity", "float", Float(color.w))?;
        }
        let mappings = material.mappings();
        for mapping in (0..mappings.len()).filter(|_| !textures.is_empty()) {
            self.reader(&uv_primvar(mapping), "float2", floats([0.0; 2]))?;
        }
        for texture in &textures {
            let mapping = mappings.iter().position(|&it| it == Mapping::of(texture.reference));
            let uvs = format!("{path}/{}.outputs:result", uv_primvar(mapping.unwrap_or(0)));
            self.texture(model, material, texture, &uvs)?;
        }
        self.close().map(|()| path)
    }

    fn texture(
        &mut self,
        model: &Model,
        material: Material,
        &Texture { slot, reference, ref file }: &Texture,
        uvs: &str,
    ) -> io::Result<()> {
        let amount = |key| f32::deserialize(&reference[key]).unwrap_or(1.0);
        let (space, scale, bias) = match slot {
            Slot::BaseColor => ("sRGB", material.base_color(), Vec4::ZERO),
            Slot::Emission => ("sRGB", material.emission().extend(1.0), Vec4::ZERO),
            Slot::Normal => {
                let tilt = amount("scale");
                ("raw", vec4(2.0 * tilt, 2.0 * tilt, 2.0, 1.0), vec4(-tilt, -tilt, -1.0, 0.0))
            }
            Slot::MetallicRoughness => {
                let [metallic, roughness] = material.metallic_and_roughness();
                ("raw", vec4(1.0, roughness, metallic, 1.0), Vec4::ZERO)
            }
            Slot::Occlusion => {
                ("raw", Vec4::splat(amount("strength")), Vec4::splat(1.0 - amount("strength")))
            }
        };
        self.shader(name(slot), "UsdUVTexture")?;
        self.line(format_args!("asset inputs:file = @{file}@"))?;
        self.line(format_args!("float2 inputs:st.connect = <{uvs}>"))?;
        self.line(format_args!("token inputs:sourceColorSpace = \"{space}\""))?;
        self.input("float4", "scale", floats::<4>(scale), None)?;
        self.input("float4", "bias", floats::<4>(bias), None)?;
        for axis in ["wrapS", "wrapT"] {
            let wrap = match sampler(model, reference).and_then(|it| it[axis].as_u64()) {
                Some(CLAMP_TO_EDGE) => "clamp",
                Some(MIRRORED_REPEAT) => "mirror",
                _ => "repeat",
            };
            self.line(format_args!("token inputs:{axis} = \"{wrap}\""))?;
        }
        self.line("float3 outputs:rgb")?;
        "rgba"
            .chars()
            .try_for_each(|channel| self.line(format_args!("float outputs:{channel}")))?;
        self.close()
    }

    fn reader(&mut self, primvar: &str, ty: &str, fallback: impl Display) -> io::Result<()> {
        self.shader(primvar, &format!("UsdPrimvarReader_{ty}"))?;
        self.line(format_args!("string inputs:varname = \"{primvar}\""))?;
        self.input(ty, "fallback", fallback, None)?;
        self.line(format_args!("{ty} outputs:result"))?;
        self.close()
    }

    fn shader(&mut self, name: &str, id: &str) -> io::Result<()> {
        self.open("Shader", name, &mut Names::default())?;
        self.line(format_args!("uniform token info:id = \"{id}\""))
    }

    /// An input's value, which the output at `source` overrides if there is one.
    fn input(
        &mut self,
        ty: &str,
        name: &str,
        value: impl Display,
        source: Option<String>,
    ) -> io::Result<()> {
        self.line(format_args!("{ty} inputs:{name} = {value}"))?;
        source.map_or(Ok(()), |it| self.line(format_args!("{ty} inputs:{name}.connect = <{it}>")))
    }
}

fn name(slot: Slot) -> &'static str {
    ["baseColor", "emission", "normal", "metallicRoughness", "occlusion"][slot as usize]
}

fn sampler<'a>(model: &'a Model, reference: &Value) -> Option<&'a Value> {
    let texture = model.materials().textures.get(reference["index"].as_u64()? as usize)?;
    model.materials().samplers.get(texture["sampler"].as_u64()? as usize)
}
