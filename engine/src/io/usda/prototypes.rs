//! The models that a `PointInstancer` draws, and their materials.

use std::collections::BTreeMap;
use std::io;
use std::iter::repeat_n;

use glam::{Vec2, Vec4};

use super::material::uv_primvar;
use super::text::{Float, Layer, floats};
use super::textures::Textures;
use crate::Batch;
use crate::io::materials::Material;
use crate::io::names::Names;
use crate::io::{Mode, Model, Part};

/// The path of each of a model's materials, by its place and by whether its colour varies.
type MaterialPaths = BTreeMap<(usize, bool), String>;

impl Layer<'_> {
    pub(super) fn prototypes<'a>(
        &mut self,
        prototypes: impl Iterator<Item = (&'a Batch, &'a Model)> + Clone,
        textures: &mut Textures,
    ) -> io::Result<()> {
        let materials = self.materials(prototypes.clone(), textures)?;
        self.open("Scope", "Prototypes", &mut Names::default())?;
        let (mut ids, mut targets) = (Names::default(), Vec::new());
        for ((batch, model), paths) in prototypes.zip(materials) {
            self.open("Xform", batch.asset_id(), &mut ids)?;
            targets.push(format!("<{}>", self.path()));
            let mut names = Names::default();
            for part in model.parts() {
                let path = variant(batch, part).map(|it| paths[&it].as_str());
                let vertices = self.open_part(part, path, &mut names)?;
                self.uvs(part, model.material(part), &vertices)?;
                // A prototype's own colour would hide the instances'.
                if !is_tinted(batch) {
                    self.display_color(part, &vertices)?;
                }
                if model.material(part).is_some_and(Material::has_opacity) {
                    self.display_opacity(part, &vertices)?;
                }
                self.close()?;
            }
            self.close()?;
        }
        self.close()?;
        self.array("rel prototypes", targets)
    }

    fn materials<'a>(
        &mut self,
        prototypes: impl Iterator<Item = (&'a Batch, &'a Model)> + Clone,
        textures: &mut Textures,
    ) -> io::Result<Vec<MaterialPaths>> {
        let mut parts = prototypes.clone().flat_map(|(_, model)| model.parts());
        if parts.all(|part| part.material.is_none()) {
            return Ok(prototypes.map(|_| MaterialPaths::new()).collect());
        }
        self.open("Scope", "Materials", &mut Names::default())?;
        let (mut names, mut all) = (Names::default(), Vec::new());
        for (batch, model) in prototypes {
            let mut paths = MaterialPaths::new();
            for part in model.parts() {
                let variant = variant(batch, part).filter(|it| !paths.contains_key(it));
                let Some(((place, varies), material)) = variant.zip(model.material(part)) else {
                    continue;
                };
                self.open(
                    "Material",
                    material.0["name"].as_str().unwrap_or("material"),
                    &mut names,
                )?;
                paths.insert((place, varies), self.path());
                self.material(model, material, varies, textures)?;
                self.close()?;
            }
            all.push(paths);
        }
        self.close().map(|()| all)
    }

    /// Opens a part's prim and writes its shape. Returns the vertex behind each of its points.
    fn open_part(
        &mut self,
        part: &Part,
        material: Option<&str>,
        names: &mut Names,
    ) -> io::Result<Vec<usize>> {
        let indices = part.indices.iter().map(|&index| index as usize);
        let vertices: Vec<usize> = match part.mode {
            Mode::Triangles => {
                self.open_bound("Mesh", "mesh", names, material)?;
                if part.is_double_sided {
                    self.double_sided()?;
                }
                self.faces(repeat_n(3, indices.len() / 3), indices)?;
                (0..part.positions.len()).collect()
            }
            Mode::Lines => {
                self.open_bound("BasisCurves", "curves", names, material)?;
                self.curves(repeat_n(2, indices.len() / 2))?;
                indices.collect()
            }
            Mode::Points => {
                self.open_bound("Points", "points", names, material)?;
                self.widths()?;
                indices.collect()
            }
        };
        self.points(part.mode, vertices.iter().map(|&vertex| part.positions[vertex]))?;
        if !part.normals.is_empty() {
            let normals = vertices.iter().map(|&vertex| floats::<3>(part.normals[vertex]));
            self.interpolated("normal3f[] normals", "vertex", normals)?;
        }
        Ok(vertices)
    }

    /// A primvar for each way in which the material lays a texture on.
    fn uvs(
        &mut self,
        part: &Part,
        material: Option<Material>,
        vertices: &[usize],
    ) -> io::Result<()> {
        let mut write = |mapping, uvs: &[Vec2]| {
            let declaration = format!("texCoord2f[] primvars:{}", uv_primvar(mapping));
            self.interpolated(
                &declaration,
                "vertex",
                vertices.iter().map(|&it| floats::<2>(uvs[it])),
            )
        };
        if part.uvs.is_empty() {
            return Ok(());
        }
        write(0, &part.uvs)?;
        let mut others = material.into_iter().flat_map(Material::mappings).enumerate().skip(1);
        others.try_for_each(|(place, mapping)| write(place, &mapping.uvs(part)))
    }

    fn display_color(&mut self, part: &Part, vertices: &[usize]) -> io::Result<()> {
        let (interpolation, colors) = colors(part, vertices);
        let colors = colors.into_iter().map(|color| floats::<3>(color.truncate()));
        self.interpolated("color3f[] primvars:displayColor", interpolation, colors)
    }

    fn display_opacity(&mut self, part: &Part, vertices: &[usize]) -> io::Result<()> {
        let (interpolation, colors) = colors(part, vertices);
        let opacities = colors.into_iter().map(|color| Float(color.w));
        self.interpolated("float[] primvars:displayOpacity", interpolation, opacities)
    }
}

/// A part's colours before any texture, and what USD calls the elements that they belong to.
fn colors(part: &Part, vertices: &[usize]) -> (&'static str, Vec<Vec4>) {
    match part.colors.is_empty() {
        true => ("constant", vec![part.base_color]),
        false => ("vertex", vertices.iter().map(|&it| part.colors[it] * part.base_color).collect()),
    }
}

fn is_tinted(batch: &Batch) -> bool {
    batch.channels.get("color").is_some()
}

/// A part's key in [`MaterialPaths`].
fn variant(batch: &Batch, part: &Part) -> Option<(usize, bool)> {
    Some((part.material?, is_tinted(batch) || !part.colors.is_empty()))
}
