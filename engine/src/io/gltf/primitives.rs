//! A mesh's primitives as parts.

use glam::Vec3;
use gltf::json::mesh::{Mode as Stored, Primitive, Semantic};
use gltf::json::validation::Checked;

use super::{File, invalid};
use crate::Result;
use crate::io::materials::{Mapping, Material};
use crate::io::{Mode, Part};

impl File<'_> {
    /// A primitive as it is stored, unless it draws nothing.
    pub(super) fn part(&self, primitive: &Primitive) -> Result<Option<Part>> {
        let accessor = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
        let Some(positions) = accessor(Semantic::Positions) else { return Ok(None) };
        let positions: Vec<Vec3> = self.tuples(positions)?;
        let indices: Vec<u32> = match primitive.indices {
            Some(indices) => self.numbers(indices)?.0.into_iter().map(|it| it as u32).collect(),
            None => (0..positions.len() as u32).collect(),
        };
        let len = positions.len();
        if let Some(index) = indices.iter().find(|&&index| index as usize >= len) {
            return Err(invalid(format_args!("a primitive refers to vertex {index} of {len}")));
        }
        let Checked::Valid(stored) = primitive.mode else {
            return Err(invalid("a primitive has an unknown mode"));
        };
        let (mode, indices) = unrolled(stored, indices);

        let mut part = Part::new(mode, positions, indices);
        part.is_strip = matches!(stored, Stored::LineStrip | Stored::LineLoop);
        part.normals = self.attribute::<_, 3>(primitive, Semantic::Normals, len)?;
        part.tangents = self.attribute::<_, 4>(primitive, Semantic::Tangents, len)?;
        part.colors = self.attribute::<_, 4>(primitive, Semantic::Colors(0), len)?;
        let sets = (0..).map(Semantic::TexCoords).take_while(|it| accessor(it.clone()).is_some());
        let sets = sets.map(|set| self.attribute::<_, 2>(primitive, set, len));
        part.texcoords = sets.collect::<Result<_>>()?;
        Ok((!part.indices.is_empty()).then_some(part))
    }

    /// An attribute's value at each of a primitive's `len` vertices, or none if it lacks it.
    pub(super) fn attribute<T: From<[f32; N]>, const N: usize>(
        &self,
        primitive: &Primitive,
        semantic: Semantic,
        len: usize,
    ) -> Result<Vec<T>> {
        match primitive.attributes.get(&Checked::Valid(semantic)) {
            Some(&accessor) if self.count(accessor)? == len as f64 => self.tuples(accessor),
            Some(&accessor) if self.count(accessor)? > 0.0 => {
                Err(invalid("a primitive's attributes differ in length"))
            }
            _ => Ok(Vec::new()),
        }
    }

    /// Gives a part its primitive's material, and the uvs at which that reads its texture.
    pub(super) fn apply_material(&self, part: &mut Part, primitive: &Primitive) -> Result<()> {
        (part.uvs, part.is_double_sided) = (Mapping::default().uvs(part), false);
        if let Some(index) = primitive.material {
            let material = self.array("materials").get(index.value());
            let material =
                material.ok_or_else(|| invalid(format_args!("there is no material {index}")))?;
            part.set_material(index.value(), Material(material));
        }
        Ok(())
    }
}

/// Strips, fans and loops as plain lists.
fn unrolled(mode: Stored, mut indices: Vec<u32>) -> (Mode, Vec<u32>) {
    if mode == Stored::LineLoop {
        indices.extend(indices.first().copied());
    }
    let threes = indices.windows(3);
    match mode {
        Stored::Points => (Mode::Points, indices),
        Stored::Lines => (Mode::Lines, indices.as_chunks::<2>().0.concat()),
        Stored::LineStrip | Stored::LineLoop => {
            (Mode::Lines, indices.windows(2).flatten().copied().collect())
        }
        Stored::Triangles => (Mode::Triangles, indices.as_chunks::<3>().0.concat()),
        Stored::TriangleStrip => (
            Mode::Triangles,
            threes
                .enumerate()
                .flat_map(|(at, it)| [it[0], it[1 + at % 2], it[2 - at % 2]])
                .collect(),
        ),
        Stored::TriangleFan => {
            (Mode::Triangles, threes.flat_map(|it| [it[1], it[2], indices[0]]).collect())
        }
    }
}
