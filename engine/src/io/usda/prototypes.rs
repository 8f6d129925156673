//! The models that a `PointInstancer` draws, and their materials.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io;
use std::iter::repeat_n;

use glam::{Vec2, Vec4};

use super::OPENING;
use super::material::uv_primvar;
use super::text::{Float, Layer, Quoted, floats};
use crate::file::cannot_write;
use crate::io::extent::Extent;
use crate::io::materials::Material;
use crate::io::names::Names;
use crate::io::pieces::Role;
use crate::io::prototype::{self, is_tinted};
use crate::io::{Exporter, Format, Mode, Model, Part, SharedFiles};
use crate::{Batch, Result};

const REFERS: &str = "prepend references";

/// What one batch is drawn with.
pub(super) struct Prototype<'a> {
    pub batch: &'a Batch,
    /// It is not known for a name.
    pub extent: Option<Extent>,
    /// It is to be written inside the prim.
    model: Option<Model>,
    metadata: String,
}

impl<'a> Prototype<'a> {
    pub fn of(batch: &'a Batch, options: &Exporter, files: &mut SharedFiles) -> Result<Self> {
        let (prototype, id) = (options.prototype(batch, false), batch.asset_id());
        let is_named = matches!(prototype, prototype::Prototype::Named(_));
        let (extent, is_tinted) =
            ((!is_named).then(|| Extent::of_prototype(&prototype)), is_tinted(batch));
        let reference = |path: &str| format!("{REFERS} = @{path}@");
        let (model, metadata) = match prototype {
            prototype::Prototype::Embedded(model) => (Some(model), String::new()),
            prototype::Prototype::Shared(model) => {
                let (path, _) =
                    files.model((id, &model), (Format::Usda, is_tinted), |files, out| {
                        let mut layer = Layer::new(out);
                        let begun = layer.begin(OPENING, "Model", options.axes);
                        let written = begun.and_then(|()| layer.model(&model, is_tinted, files));
                        written.and_then(|()| layer.end()).map_err(cannot_write)
                    })?;
                (None, reference(&path))
            }
            prototype::Prototype::Named(name) if is_layer(name) => (None, reference(name)),
            prototype::Prototype::Named(name) => {
                (None, format!("assetInfo = {{string name = {}}}", Quoted(name)))
            }
        };
        Ok(Self { batch, extent, model, metadata })
    }
}

/// Whether a name is the path of a USD file, which can stand between two `@`.
fn is_layer(name: &str) -> bool {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    extension.is_some_and(|it| ["usd", "usda", "usdc", "usdz"].contains(&&*it))
        && !name.contains(|letter: char| letter == '@' || letter.is_control())
}

impl Layer<'_> {
    pub(super) fn prototypes(
        &mut self,
        prototypes: &[Prototype],
        files: &mut SharedFiles,
    ) -> io::Result<()> {
        self.open("Scope", "Prototypes", &mut Names::default())?;
        let (mut ids, mut targets) = (Names::default(), Vec::new());
        for Prototype { batch, model, metadata, .. } in prototypes {
            // A type of its own would hide that of the prim that it refers to.
            let schema = if metadata.starts_with(REFERS) { "" } else { "Xform" };
            self.open_with(schema, batch.asset_id(), &mut ids, metadata)?;
            targets.push(format!("<{}>", self.path()));
            model.iter().try_for_each(|model| self.model(model, is_tinted(batch), files))?;
            self.close()?;
        }
        self.close()?;
        self.array("rel prototypes", targets)
    }

    /// Each level of detail and collider is a prim of its name.
    fn model(&mut self, model: &Model, is_tinted: bool, files: &mut SharedFiles) -> io::Result<()> {
        let mut names = Names::default();
        for (piece, parts) in model.pieces() {
            let Some(object) = &piece.object else {
                self.parts((model, parts), is_tinted, files, &mut names)?;
                continue;
            };
            self.open("Xform", &object.name, &mut names)?;
            match object.role {
                Role::Collider => self.line(r#"uniform token purpose = "guide""#)?,
                _ if !piece.is_drawn => self.line(r#"token visibility = "invisible""#)?,
                _ => {}
            }
            self.parts((model, parts), is_tinted, files, &mut Names::default())?;
            self.close()?;
        }
        Ok(())
    }

    /// Each material is written inside the first part that has it, so a piece is whole by itself.
    fn parts(
        &mut self,
        (model, parts): (&Model, &[Part]),
        is_tinted: bool,
        files: &mut SharedFiles,
        names: &mut Names,
    ) -> io::Result<()> {
        let mut paths = BTreeMap::new();
        for part in parts {
            let vertices = self.open_part(part, names)?;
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
                        entry.insert(self.material(model, material, varies, files)?)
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
