//! An item's batches as one `PointInstancer`, with a prototype for each.

use std::io;
use std::iter::repeat_n;

use glam::Vec3;

use super::geometry::primvar_names;
use super::text::{Layer, floats};
use crate::Batch;
use crate::io::names::{Names, identifier};
use crate::io::pose::Poses;
use crate::io::{Exporter, Mode, Model, Part};

impl Layer<'_> {
    pub(super) fn instancer(
        &mut self,
        batches: &[Batch],
        options: &Exporter,
        names: &mut Names,
    ) -> io::Result<()> {
        if batches.is_empty() {
            return Ok(());
        }
        self.open("PointInstancer", "instances", names)?;
        if options.origin != Vec3::ZERO {
            let [x, y, z] = options.origin.as_dvec3().to_array();
            self.line(format_args!("double3 xformOp:translate = ({x:?}, {y:?}, {z:?})"))?;
            self.line(r#"uniform token[] xformOpOrder = ["xformOp:translate"]"#)?;
        }
        let instances = || {
            batches
                .iter()
                .flat_map(|it| repeat_n(Poses::new(it, options.origin), it.len()).zip(0..))
        };
        let prototypes =
            batches.iter().enumerate().flat_map(|(place, it)| repeat_n(place, it.len()));
        self.array("int[] protoIndices", prototypes)?;
        self.array(
            "point3f[] positions",
            instances().map(|(all, it)| floats(all.translation(it))),
        )?;
        // Readers older than `orientationsf` have only the half-precision one.
        for declaration in ["quath[] orientations", "quatf[] orientationsf"] {
            let rotations = instances().map(|(all, it)| all.rotation(it));
            self.array(declaration, rotations.map(|[x, y, z, w]| floats([w, x, y, z])))?;
        }
        self.array("float3[] scales", instances().map(|(all, it)| floats(all.scale(it))))?;
        self.channels(batches)?;

        self.open("Scope", "Prototypes", &mut Names::default())?;
        let (mut ids, mut targets) = (Names::default(), Vec::new());
        for batch in batches {
            self.open("Xform", batch.asset_id(), &mut ids)?;
            targets.push(self.target());
            self.prototype(batch, options.assets.get(batch.asset_id()))?;
            self.close()?;
        }
        self.close()?;
        self.array("rel prototypes", targets)?;
        self.close()
    }

    /// The channels that every batch has, as those of one spawner do.
    fn channels(&mut self, batches: &[Batch]) -> io::Result<()> {
        let mut names = primvar_names();
        for first in batches[0].channels.columns() {
            let (name, shape) = (first.name(), first.shape());
            let columns =
                batches.iter().map(|it| Some((it.channels.shaped(name, shape)?, it.len())));
            let Some(columns) = columns.collect::<Option<Vec<_>>>() else { continue };
            let elements = columns.iter().flat_map(|&(column, len)| repeat_n(column, len).zip(0..));
            if name == "color" {
                let colors = elements
                    .map(|(all, it)| floats([0, 1, 2].map(|k| all.numbers(k).get(it) as f32)));
                self.interpolated("color3f[] primvars:displayColor", "vertex", colors)?;
            } else {
                self.primvar(&names.unique(identifier(name)), shape, "vertex", elements)?;
            }
        }
        Ok(())
    }

    fn prototype(&mut self, batch: &Batch, model: Option<&Model>) -> io::Result<()> {
        let mut names = Names::default();
        let model = model.cloned().unwrap_or_else(|| Model::placeholder(batch.asset_id()));
        for part in model.parts() {
            let color = part.base_color.truncate();
            // A prototype's own colour would hide the instances'.
            self.part(part, batch.channels.get("color").is_none().then_some(color), &mut names)?;
        }
        Ok(())
    }

    fn part(&mut self, part: &Part, color: Option<Vec3>, names: &mut Names) -> io::Result<()> {
        let indices = part.indices.iter().map(|&index| index as usize);
        let vertices: Vec<usize> = match part.mode {
            Mode::Triangles => {
                self.open("Mesh", "mesh", names)?;
                self.faces(repeat_n(3, indices.len() / 3), indices)?;
                (0..part.positions.len()).collect()
            }
            Mode::Lines => {
                self.open("BasisCurves", "curves", names)?;
                self.curves(repeat_n(2, indices.len() / 2))?;
                indices.collect()
            }
            Mode::Points => {
                self.open("Points", "points", names)?;
                self.widths()?;
                indices.collect()
            }
        };
        let each = || vertices.iter().copied();
        self.points(each().map(|vertex| part.positions[vertex]))?;
        if !part.normals.is_empty() {
            let normals = each().map(|vertex| floats::<3>(part.normals[vertex]));
            self.interpolated("normal3f[] normals", "vertex", normals)?;
        }
        if !part.uvs().is_empty() {
            let uvs = each().map(|vertex| floats::<2>(part.uvs()[vertex]));
            self.interpolated("texCoord2f[] primvars:st", "vertex", uvs)?;
        }
        let declaration = "color3f[] primvars:displayColor";
        match color {
            Some(color) if part.colors.is_empty() => {
                self.array(declaration, [floats::<3>(color)])?
            }
            Some(color) => {
                let colors =
                    each().map(|vertex| floats::<3>(part.colors[vertex].truncate() * color));
                self.interpolated(declaration, "vertex", colors)?;
            }
            None => {}
        }
        self.close()
    }
}
