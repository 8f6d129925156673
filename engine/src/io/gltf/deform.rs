//! Moving a part's vertices: by its morph targets, then by its joints or its node.

use bytemuck::Pod;
use glam::{DAffine3, DMat3, Vec4};
use gltf::json::mesh::{Primitive, Semantic};
use serde_json::Value;

use super::{File, index, invalid};
use crate::Result;
use crate::io::part::unit;
use crate::io::{Mode, Part};

/// A joint's transform and its inverse bind matrix are rounded, so they cancel only this nearly.
const AT_REST: f64 = 2e-6;

impl File<'_> {
    /// Adds each target's offsets, by its weight.
    pub(super) fn morph(&self, part: &mut Part, targets: &Value, weights: &[f32]) -> Result<()> {
        let targets = targets.as_array().into_iter().flatten().zip(weights);
        for (target, &weight) in targets.filter(|(_, weight)| **weight != 0.0) {
            self.offset(&mut part.positions, &target["POSITION"], weight)?;
            self.offset(&mut part.normals, &target["NORMAL"], weight)?;
            self.offset(&mut part.tangents, &target["TANGENT"], weight)?;
            self.offset(&mut part.colors, &target["COLOR_0"], weight)?;
            for (set, texcoords) in part.texcoords.iter_mut().enumerate() {
                self.offset(texcoords, &target[format!("TEXCOORD_{set}")], weight)?;
            }
        }
        Ok(())
    }

    fn offset<T: Pod>(&self, values: &mut [T], accessor: &Value, weight: f32) -> Result<()> {
        if values.is_empty() || accessor.is_null() {
            return Ok(());
        }
        let (offsets, width) = self.numbers(index(accessor)?)?;
        let components = size_of::<T>() / size_of::<f32>();
        let fits = (components.min(3)..=components).contains(&width);
        if !fits || offsets.len() != values.len() * width || !offsets.iter().all(|x| x.is_finite())
        {
            return Err(invalid("a morph target lacks a finite offset for each vertex"));
        }
        let values = bytemuck::cast_slice_mut::<T, f32>(values).chunks_exact_mut(components);
        for (value, offset) in values.zip(offsets.chunks_exact(width)) {
            for (component, offset) in value.iter_mut().zip(offset) {
                *component = (f64::from(*component) + f64::from(weight) * offset) as f32;
            }
        }
        Ok(())
    }

    /// Moves each vertex by the weighted mean of its joints. One without weights stays.
    pub(super) fn skin(
        &self,
        part: &mut Part,
        primitive: &Primitive,
        joints: &[DAffine3],
    ) -> Result<()> {
        if joints.iter().all(|joint| joint.abs_diff_eq(DAffine3::IDENTITY, AT_REST)) {
            return Ok(());
        }
        let (len, mut sets) = (part.positions.len(), Vec::new());
        for set in 0.. {
            let places: Vec<[f32; 4]> = self.attribute(primitive, Semantic::Joints(set), len)?;
            let weights: Vec<[f32; 4]> = self.attribute(primitive, Semantic::Weights(set), len)?;
            match (places.is_empty(), weights.is_empty()) {
                (true, true) => break,
                (false, false) => sets.push((places, weights)),
                _ => {
                    return Err(invalid(format_args!(
                        "JOINTS_{set} and WEIGHTS_{set} go together"
                    )));
                }
            }
        }
        let mut is_mirrored = vec![false; len];
        for (vertex, is_mirrored) in is_mirrored.iter_mut().enumerate() {
            let influences = sets.iter().flat_map(|(places, weights)| {
                places[vertex].into_iter().zip(weights[vertex].map(f64::from))
            });
            let influences = influences.filter(|&(_, weight)| weight > 0.0);
            let total: f64 = influences.clone().map(|(_, weight)| weight).sum();
            let mut blend = DAffine3::ZERO;
            for (place, weight) in influences {
                let joint = joints.get(place as usize).ok_or_else(|| {
                    invalid(format_args!("a vertex refers to joint {place} of {}", joints.len()))
                })?;
                blend.matrix3 += joint.matrix3 * (weight / total);
                blend.translation += joint.translation * (weight / total);
            }
            if total > 0.0 {
                let transform = Transform::new(blend);
                transform.apply(part, vertex);
                *is_mirrored = transform.is_mirrored;
            }
        }
        turn_outward(part, |corners| corners.iter().all(|&it| is_mirrored[it as usize]));
        Ok(())
    }
}

pub(super) fn placed(part: &Part, transform: DAffine3) -> Part {
    let (mut part, transform) = (part.clone(), Transform::new(transform));
    (0..part.positions.len()).for_each(|vertex| transform.apply(&mut part, vertex));
    turn_outward(&mut part, |_| transform.is_mirrored);
    part
}

struct Transform {
    /// Nothing for the identity, so that positions keep their bits.
    for_positions: Option<DAffine3>,
    for_normals: DMat3,
    for_tangents: DMat3,
    is_mirrored: bool,
}

impl Transform {
    fn new(affine: DAffine3) -> Self {
        let (linear, volume) = (affine.matrix3, affine.matrix3.determinant());
        Self {
            for_positions: (affine != DAffine3::IDENTITY).then_some(affine),
            for_normals: if volume == 0.0 { linear } else { linear.inverse().transpose() },
            for_tangents: linear,
            is_mirrored: volume < 0.0,
        }
    }

    fn apply(&self, part: &mut Part, vertex: usize) {
        if let Some(affine) = &self.for_positions {
            let position = &mut part.positions[vertex];
            *position = affine.transform_point3(position.as_dvec3()).as_vec3();
        }
        if let Some(normal) = part.normals.get_mut(vertex) {
            *normal = unit(self.for_normals * normal.as_dvec3());
        }
        if let Some(tangent) = part.tangents.get_mut(vertex) {
            let handedness = if self.is_mirrored == (tangent.w < 0.0) { 1.0 } else { -1.0 };
            let direction = unit(self.for_tangents * tangent.truncate().as_dvec3());
            *tangent = Vec4::from((direction, handedness));
        }
    }
}

/// Reverses the triangles that a mirror has turned inside out.
fn turn_outward(part: &mut Part, is_mirrored: impl Fn(&[u32; 3]) -> bool) {
    if part.mode == Mode::Triangles {
        let triangles = part.indices.as_chunks_mut::<3>().0.iter_mut();
        triangles.filter(|it| is_mirrored(it)).for_each(|triangle| triangle.swap(1, 2));
    }
}
