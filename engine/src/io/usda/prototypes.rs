//! The models that a `PointInstancer` draws, and their materials.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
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

impl Layer<'_> {
    pub(super) fn prototypes<'a>(
        &mut self,
        prototypes: impl Iterator<Item = (&'a Batch, &'a Model)>,
        textures: &mut Textures,
    ) -> io::Result<()> {
        self.open("Scope", "Prototypes", &mut Names::default())?;
        let (mut ids, mut targets) = (Names::default(), Vec::new());
        for (batch, model) in prototypes {
            self.open("Xform", batch.asset_id(), &mut ids)?;
            targets.push(format!("<{}>", self.path()));
            self.parts(model, batch.channels.get("color").is_some(), textures)?;
            self.close()?;
        }
        self.close()?;
        self.array("rel prototypes", targets)
    }

    /// Each material is written inside the first part that has it, so a prototype is whole by itself.
    fn parts(&mut self, model: &Model, is_tinted: bool, textures: &mut Textures) -> io::Result<()> {
        let (mut names, mut paths) = (Names::default(), BTreeMap::new());
        for part in model.parts() {
            let vertices = self.open_part(part, &mut names)?;
            self.uvs(part, model.material(part), &vertices)?;
            // A prototype's own colour would hide the instances'.
            if !is_tinted {
                self.display_color(part, &vertices)?;
            }
            if let Some(material) = model.material(part) {
                if material.has_opacity() {
                    self.display_opacity(part, &vertices)?;
                }
                let varies = is_tinted || !part.colors.is_empty();
                let path = match paths.entry((part.material, varies)) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => {
                        entry.insert(self.material(model, material, varies, textures)?)
                    }
                };
                self.line(format_args!("rel material:binding = <{path}>"))?;
            }
            self.close()?;
        }
        Ok(())
    }

    /// Opens a part's prim and writes its shape. Returns the vertex behind each of its points.
    fn open_part(&mut self, part: &Part, names: &mut Names) -> io::Result<Vec<usize>> {
        let open = if part.material.is_some() { Self::open_bindable } else { Self::open };
        let indices = part.indices.iter().map(|&index| index as usize);
        let vertices: Vec<usize> = match part.mode {
            Mode::Triangles => {
                open(self, "Mesh", "mesh", names)?;
                if part.is_double_sided {
                    self.double_sided()?;
                }
                self.faces(repeat_n(3, indices.len() / 3), indices)?;
                (0..part.positions.len()).collect()
            }
            Mode::Lines => {
                open(self, "BasisCurves", "curves", names)?;
                self.curves(repeat_n(2, indices.len() / 2))?;
                indices.collect()
            }
            Mode::Points => {
                open(self, "Points", "points", names)?;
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
