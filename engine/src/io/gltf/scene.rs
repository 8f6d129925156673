//! Walking a scene, and moving each mesh to where its nodes put it.

use glam::{DAffine3, DMat4, DQuat, Vec3, Vec4};
use gltf::json::mesh::{Mode as Stored, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Index, Node};
use pcg_kernels::Exec;
use serde::Deserialize;

use super::{File, index, invalid};
use crate::Result;
use crate::io::model::unit;
use crate::io::{Mode, Part};

impl File<'_> {
    pub(super) fn parts(&self) -> Result<Vec<Part>> {
        let mut seen = vec![false; self.root.nodes.len()];
        let mut stack: Vec<_> =
            self.roots()?.into_iter().rev().map(|it| (it, DAffine3::IDENTITY)).collect();
        let (mut parts, mut size) = (Vec::new(), 0.0);
        while let Some((index, parent)) = stack.pop() {
            let node = self.get("node", index)?;
            if std::mem::replace(&mut seen[index.value()], true) {
                return Err(invalid(format_args!("node {index} has two parents, or is its own")));
            }
            let world = parent * local(node);
            stack.extend(node.children.iter().flatten().rev().map(|&child| (child, world)));
            let Some(mesh) = node.mesh else { continue };
            // A skinned mesh is placed by its joints, which at rest leave it where it was modelled.
            let world = if node.skin.is_some() { DAffine3::IDENTITY } else { world };
            let instances = self.instances(index)?;
            for primitive in &self.get("mesh", mesh)?.primitives {
                let Some(part) = self.part(primitive)? else { continue };
                size +=
                    instances.len() as f64 * part.indices.len().max(part.positions.len()) as f64;
                Exec::inline().admit(size, size_of::<Vec4>() * 4, "vertices")?;
                parts.extend(instances.iter().map(|&instance| placed(&part, world * instance)));
            }
        }
        Ok(parts)
    }

    /// Those of the default scene, or every node without a parent if there is no scene.
    fn roots(&self) -> Result<Vec<Index<Node>>> {
        if let Some(scene) =
            self.array("scenes").get(self.json["scene"].as_u64().unwrap_or(0) as usize)
        {
            return scene["nodes"].as_array().into_iter().flatten().map(index).collect();
        }
        let children = self.root.nodes.iter().flat_map(|node| node.children.iter().flatten());
        let children: rustc_hash::FxHashSet<_> = children.map(Index::value).collect();
        let orphans = (0..self.root.nodes.len()).filter(|node| !children.contains(node));
        Ok(orphans.map(|node| Index::new(node as u32)).collect())
    }

    /// Where a node's mesh is drawn within it: once, unless it uses `EXT_mesh_gpu_instancing`.
    fn instances(&self, node: Index<Node>) -> Result<Vec<DAffine3>> {
        let stored = &self.json["nodes"][node.value()]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
        let accessor = |key| stored.get(key).map(index).transpose();
        let translations = accessor("TRANSLATION")?.map_or(Ok(vec![]), |it| self.tuples(it))?;
        let rotations = accessor("ROTATION")?.map_or(Ok(vec![]), |it| self.tuples(it))?;
        let scales = accessor("SCALE")?.map_or(Ok(vec![]), |it| self.tuples(it))?;
        let len = translations.len().max(rotations.len()).max(scales.len()).max(1);
        let instance = |it| {
            compose(
                translations.get(it).copied(),
                rotations.get(it).copied(),
                scales.get(it).copied(),
            )
        };
        Ok((0..len).map(instance).collect())
    }

    /// A primitive in its mesh's space, unless it draws nothing.
    fn part(&self, primitive: &Primitive) -> Result<Option<Part>> {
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
        let Checked::Valid(mode) = primitive.mode else {
            return Err(invalid("a primitive has an unknown mode"));
        };
        let (mode, indices) = unrolled(mode, indices);

        let mut part = Part::new(mode, positions, indices);
        part.normals =
            accessor(Semantic::Normals).map_or(Ok(vec![]), |it| self.tuples::<_, 3>(it))?;
        part.tangents =
            accessor(Semantic::Tangents).map_or(Ok(vec![]), |it| self.tuples::<_, 4>(it))?;
        part.colors =
            accessor(Semantic::Colors(0)).map_or(Ok(vec![]), |it| self.tuples::<_, 4>(it))?;
        let uv_sets = (0..).map_while(|set| accessor(Semantic::TexCoords(set)));
        part.uv_sets = uv_sets.map(|it| self.tuples::<_, 2>(it)).collect::<Result<_>>()?;
        let lens = [part.normals.len(), part.tangents.len(), part.colors.len()].into_iter();
        if lens.chain(part.uv_sets.iter().map(Vec::len)).any(|other| other != 0 && other != len) {
            return Err(invalid("a primitive's attributes differ in length"));
        }
        if let Some(index) = primitive.material {
            let material = self.array("materials").get(index.value());
            let material =
                material.ok_or_else(|| invalid(format_args!("there is no material {index}")))?;
            let factor =
                <[f32; 4]>::deserialize(&material["pbrMetallicRoughness"]["baseColorFactor"]);
            (part.material, part.base_color) =
                (Some(index.value()), factor.map_or(Vec4::ONE, Vec4::from));
        }
        Ok((!part.indices.is_empty()).then_some(part))
    }
}

fn local(node: &Node) -> DAffine3 {
    match node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from))),
        None => compose(node.translation, node.rotation.map(|it| it.0), node.scale),
    }
}

fn compose(
    translation: Option<[f32; 3]>,
    rotation: Option<[f32; 4]>,
    scale: Option<[f32; 3]>,
) -> DAffine3 {
    let rotation = rotation.and_then(|it| Vec4::from(it).as_dvec4().try_normalize());
    DAffine3::from_scale_rotation_translation(
        scale.map_or(Vec3::ONE, Vec3::from).as_dvec3(),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.map_or(Vec3::ZERO, Vec3::from).as_dvec3(),
    )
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

fn placed(part: &Part, transform: DAffine3) -> Part {
    let (mut part, linear) = (part.clone(), transform.matrix3);
    let is_mirrored = linear.determinant() < 0.0;
    if transform != DAffine3::IDENTITY {
        part.positions
            .iter_mut()
            .for_each(|it| *it = transform.transform_point3(it.as_dvec3()).as_vec3());
    }
    let for_normals =
        if linear.determinant() == 0.0 { linear } else { linear.inverse().transpose() };
    part.normals.iter_mut().for_each(|normal| *normal = unit(for_normals * normal.as_dvec3()));
    for tangent in &mut part.tangents {
        let handedness = if is_mirrored == (tangent.w < 0.0) { 1.0 } else { -1.0 };
        *tangent = unit(linear * tangent.truncate().as_dvec3()).extend(handedness);
    }
    if is_mirrored && part.mode == Mode::Triangles {
        part.indices.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    part
}
