//! MTL materials as glTF's. Their colours are linear, as Blender writes them.

use std::path::Path;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::records::{self, Record};
use crate::error::shortened;
use crate::io::materials::{CLAMP_TO_EDGE, EmbeddedImage, Materials, TEXTURE_TRANSFORM};
use crate::io::model_folder::{ModelFolder, is_absolute};
use crate::{ErrorKind, Result, Warning};

const CODE: &str = "material-unread";

/// The materials that an OBJ file's libraries describe, and those of them that are in use.
pub(super) struct Library<'a> {
    folder: &'a ModelFolder<'a>,
    described: FxHashMap<String, Description>,
    /// Whether every library was there.
    is_whole: bool,
    /// The place of each image file that could be read.
    images: FxHashMap<String, Option<usize>>,
    pub materials: Materials,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Default)]
struct Description {
    color: Option<Vec3>,
    emission: Option<Vec3>,
    opacity: Option<f32>,
    roughness: Option<f32>,
    metallic: f32,
    color_map: Option<Map>,
    emission_map: Option<Map>,
    normal_map: Option<Map>,
    opacity_map: Option<Map>,
    /// The keyword of a map that glTF has no place for.
    other_map: Option<String>,
    /// What is wrong with the first line that could not be read.
    fault: Option<String>,
}

#[derive(Clone)]
struct Map {
    /// Relative to the OBJ file.
    file: String,
    offset: Vec2,
    scale: Vec2,
    is_clamped: bool,
}

impl<'a> Library<'a> {
    /// `lists` holds what follows each `mtllib`.
    pub fn read<'l>(
        folder: &'a ModelFolder,
        lists: impl Iterator<Item = &'l String>,
    ) -> Result<Self> {
        let mut library = Self {
            folder,
            described: FxHashMap::default(),
            is_whole: true,
            images: FxHashMap::default(),
            materials: Materials::default(),
            warnings: Vec::new(),
        };
        for file in lists.flat_map(|list| file_names(list)) {
            match library.bytes(&file)? {
                Some(bytes) => library.describe(&records::decode(&bytes), &file)?,
                None => library.is_whole = false,
            }
        }
        Ok(library)
    }

    fn describe(&mut self, text: &str, file: &str) -> Result<()> {
        let prefix = &file[..file.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
        let mut name = String::new();
        records::each(text, |record| {
            if record.keyword == "newmtl" {
                self.folder.hold(2.0 * size_of::<Description>() as f64)?;
                name = record.name().to_owned();
                self.described.insert(name.clone(), Description::default());
            }
            if let Some(described) = self.described.get_mut(&name)
                && let Err(error) = described.record(record, prefix)
            {
                let keyword = shortened(record.keyword);
                described.fault.get_or_insert(format!("its {keyword:?} is left out: {error}"));
            }
            Ok(())
        })
    }

    /// Puts a material to use, if it is described, and returns its place. Only its own textures are read.
    pub fn add(&mut self, name: &str, has_uvs: bool) -> Result<Option<usize>> {
        let Some(described) = self.described.get(name).cloned() else {
            // These are what Blender calls no material.
            if self.is_whole && !matches!(name, "" | "(null)" | "None") {
                self.warn(name, "no library describes this material", "add it to the .mtl file");
            }
            return Ok(None);
        };
        if let Some(fault) = &described.fault {
            self.warn(name, fault, "mend that line of the .mtl file");
        }
        let mut texture = |map: &Option<Map>| match map {
            Some(map) if has_uvs => self.texture(map),
            _ => Ok(None),
        };
        let [color_map, emission_map, normal_map] = [
            texture(&described.color_map)?,
            texture(&described.emission_map)?,
            texture(&described.normal_map)?,
        ];
        let files =
            [&described.color_map, &described.opacity_map].map(|it| Some(&it.as_ref()?.file));
        let is_cut_out = color_map.is_some() && files[0] == files[1];
        let separate_opacity = files[1].filter(|_| files[0] != files[1]).map(|_| "map_d");
        if let Some(keyword) = separate_opacity.or(described.other_map.as_deref()) {
            let cause = format!("its {:?} is left out", shortened(keyword));
            self.warn(name, &cause, "export the model as .glb");
        }
        // A map multiplies its colour, but some modellers write black beside one.
        let under = |color: Option<Vec3>, map: &Option<Value>, default| match map {
            Some(_) => color.filter(|&it| it != Vec3::ZERO).unwrap_or(Vec3::ONE),
            None => color.unwrap_or(default),
        };
        let opacity = described.opacity.unwrap_or(1.0);
        let color = under(described.color, &color_map, Vec3::ONE).extend(opacity);
        self.materials.materials.push(without_nulls(json!({
            "name": name,
            "doubleSided": true,
            "alphaMode": (is_cut_out || opacity < 1.0).then_some("BLEND"),
            "emissiveFactor": under(described.emission, &emission_map, Vec3::ZERO).to_array(),
            "emissiveTexture": emission_map,
            "normalTexture": normal_map,
            "pbrMetallicRoughness": without_nulls(json!({
                "baseColorFactor": color.to_array(),
                "baseColorTexture": color_map,
                "metallicFactor": described.metallic,
                "roughnessFactor": described.roughness,
            })),
        })));
        Ok(Some(self.materials.materials.len() - 1))
    }

    /// A material's reference to a new texture, unless its image cannot be had.
    fn texture(&mut self, map: &Map) -> Result<Option<Value>> {
        let Some(image) = self.image(&map.file)? else { return Ok(None) };
        let materials = &mut self.materials;
        if map.is_clamped && materials.samplers.is_empty() {
            materials.samplers.push(json!({ "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE }));
        }
        let mut reference = json!({ "index": materials.textures.len() });
        let texture = json!({ "sampler": map.is_clamped.then_some(0), "source": image });
        materials.textures.push(without_nulls(texture));
        if (map.offset, map.scale) != (Vec2::ZERO, Vec2::ONE) {
            // glTF measures from the top of the image.
            let offset = [map.offset.x, 1.0 - map.scale.y - map.offset.y];
            reference["extensions"][TEXTURE_TRANSFORM] =
                json!({ "offset": offset, "scale": map.scale.to_array() });
            materials.extensions_used = vec![TEXTURE_TRANSFORM.to_owned()];
            materials.extensions_required = vec![TEXTURE_TRANSFORM.to_owned()];
        }
        Ok(Some(reference))
    }

    fn image(&mut self, file: &str) -> Result<Option<usize>> {
        if let Some(&place) = self.images.get(file) {
            return Ok(place);
        }
        let image = self.bytes(file)?.map(|it| EmbeddedImage::new(it).filter(|it| it.is_common()));
        if let Some(None) = image {
            self.warn(file, "this texture is left out", "save it as PNG or JPEG");
        }
        let place = image.flatten().map(|image| {
            self.materials.images.push(image);
            self.materials.images.len() - 1
        });
        self.images.insert(file.to_owned(), place);
        Ok(place)
    }

    /// An OBJ file often travels without the files that it names, and its shape is still of use.
    fn bytes(&mut self, file: &str) -> Result<Option<Vec<u8>>> {
        match self.folder.read(file) {
            Err(error) if error.kind() == ErrorKind::Io => {
                let fix = "put it beside the model, or remove the line that names it";
                self.warnings.push(Warning::new(CODE, error.to_string(), fix).about(file));
                Ok(None)
            }
            bytes => bytes.map(Some),
        }
    }

    fn warn(&mut self, name: &str, cause: &str, fix: &str) {
        let message = format!("{:?}: {cause}", shortened(name));
        self.warnings.push(Warning::new(CODE, &*message, fix).about(&message));
    }
}

impl Description {
    /// `prefix` leads from the OBJ file's folder to the library's.
    fn record(&mut self, record: Record, prefix: &str) -> Result<()> {
        let share = || Ok::<_, crate::Error>(record.numbers(1)?[0].clamp(0.0, 1.0));
        let map = || Map::parse(record.name(), prefix);
        match &*record.keyword.to_ascii_lowercase() {
            // Spectra, XYZ colours and halos are rare, and have no match in glTF.
            _ if matches!(record.words().next(), None | Some("spectral" | "xyz" | "-halo")) => {}
            "kd" => self.color = Some(color(record)?),
            "ke" => self.emission = Some(color(record)?),
            "d" => self.opacity = Some(share()?),
            // Some write opacity under this keyword too, and nobody means a model to be invisible.
            "tr" => self.opacity = self.opacity.or(Some(1.0 - share()?).filter(|&it| it > 0.0)),
            "ns" => {
                let gloss = (record.numbers(1)?[0] / 1000.0).clamp(0.0, 1.0).sqrt();
                self.roughness = self.roughness.or(Some(1.0 - gloss));
            }
            "pr" => self.roughness = Some(share()?),
            "pm" => self.metallic = share()?,
            "map_kd" => self.color_map = Some(map()),
            "map_ke" => self.emission_map = Some(map()),
            "map_d" => self.opacity_map = Some(map()),
            "norm" => self.normal_map = Some(map()),
            "bump" | "map_bump" | "disp" | "map_pr" | "map_pm" | "map_ns" => {
                self.other_map = Some(record.keyword.to_owned());
            }
            _ => {}
        }
        Ok(())
    }
}

impl Map {
    /// Options, and then a file's name, which may hold spaces.
    fn parse(mut text: &str, prefix: &str) -> Self {
        let (mut offset, mut scale, mut is_clamped) = (Vec2::ZERO, Vec2::ONE, false);
        let split = |text| str::split_once(text, char::is_whitespace).map(|it| (it.0, it.1.trim()));
        while let Some((option, rest)) = split(text).filter(|(word, _)| word.starts_with('-')) {
            text = rest;
            for place in 0..3 {
                let Some((word, rest)) = split(text) else { break };
                match (option, word.parse().ok().filter(|it: &f32| it.is_finite())) {
                    ("-o", Some(number)) if place < 2 => offset[place] = number,
                    ("-s", Some(number)) if place < 2 => scale[place] = number,
                    ("-o" | "-s" | "-t" | "-mm", Some(_)) => {}
                    _ if place > 0 => break,
                    _ => is_clamped |= (option, word) == ("-clamp", "on"),
                }
                text = rest;
            }
        }
        let name = text.trim_matches('"');
        let file = if is_absolute(name) { name.to_owned() } else { format!("{prefix}{name}") };
        Self { file, offset, scale, is_clamped }
    }
}

/// One number is a grey.
fn color(record: Record) -> Result<Vec3> {
    let numbers = record.numbers(1)?;
    let color = numbers.get(..3).map_or(Vec3::splat(numbers[0]), Vec3::from_slice);
    Ok(color.clamp(Vec3::ZERO, Vec3::ONE) + 0.0)
}

/// Spaces part the names in a list, but modellers also leave them in a name.
fn file_names(list: &str) -> Vec<String> {
    let is_last = |word: &&str| {
        let extension = Path::new(word.trim().trim_matches('"')).extension();
        extension.is_some_and(|it| it.eq_ignore_ascii_case("mtl"))
    };
    let words: Vec<_> = list.split_inclusive(char::is_whitespace).collect();
    let names = words.split_inclusive(is_last);
    names.map(|words| words.concat().trim().trim_matches('"').to_owned()).collect()
}

fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| !value.is_null()));
    object
}
