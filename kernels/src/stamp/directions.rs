//! How each target mirrors and turns the directions that its copies hold.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::Stamp;
use super::pose::Transforms;
use crate::geometry::{Column, Geometry, NORMAL, Numbers, Shape, Vectors};
use crate::paths::{Blocks, settle};
use crate::rotation::{IDENTITY, rotate};
use crate::spatial::effort::sample;
use crate::{Exec, Result};

/// What a copy keeps right besides its pose.
#[derive(Debug)]
pub struct Directions<'a> {
    /// The source's f32×3 attributes, on any domain, that turn with the target.
    pub names: FxHashSet<&'a str>,
    /// Whether a negative scale mirrors them, and rewinds polygons so that they still face out.
    pub mirror_aware: bool,
}

impl Directions<'_> {
    pub(super) fn includes(&self, column: &Column) -> bool {
        self.names.contains(column.name())
    }
}

impl Stamp<'_> {
    /// Notes on the `copies` that `node` has turned or stretched them, unless it turned `normal` too.
    /// Of a few targets, the one that moves a few of the source's normals the furthest stands for all.
    pub fn outdate_normals(&self, copies: &mut Geometry, node: &str) -> Result<()> {
        if self.directions.names.contains(NORMAL) {
            return Ok(());
        }
        let few = |len: usize| sample(len, len.div_ceil(32).max(1)).map(|(element, _)| element);
        let (source, target) = (self.source.points(), self.target.points());
        let normals: Vec<_> = match source.shaped(NORMAL, Shape::f32(3)) {
            Some(column) => few(source.len()).map(|point| column.vectors().get(point)).collect(),
            None => DVec3::AXES.into(),
        };
        let harm = |turn| normals.iter().map(|&it| rotate(turn, it).distance(it)).sum::<f64>();
        let targets = Transforms::of(target)?;
        let turns = few(target.len()).map(|point| targets.rotation(point));
        let turn = turns.max_by(|&a, &b| harm(a).total_cmp(&harm(b))).unwrap_or(IDENTITY);
        let is_uneven = |scale: DVec3| scale.min_element() != scale.max_element();
        if turn != IDENTITY || few(target.len()).any(|it| is_uneven(targets.scales.get(it))) {
            copies.outdate_normals(node, turn);
        }
        Ok(())
    }

    /// The scales whose signs count.
    fn mirrors(&self) -> Vectors<'_> {
        let scales = self.target.points().shaped("scale", Shape::f32(3));
        let scales = scales.filter(|_| self.directions.mirror_aware);
        scales.map_or(Vectors::constant(DVec3::ONE), Column::vectors)
    }

    /// Tells whether a target turns its copies inside out, unless no scale is negative.
    pub(super) fn mirrored(&self) -> Option<impl Fn(usize) -> bool + Copy + Sync> {
        let mirrors = self.mirrors();
        let is_mirrored = move |target| signs(mirrors.get(target)).element_product() < 0.0;
        let has_negative = |axis: &Numbers| match *axis {
            Numbers::F32(scales) => scales.iter().fold(false, |found, &x| found | (x < 0.0)),
            constant => constant.get(0) < 0.0,
        };
        mirrors.0.iter().any(has_negative).then_some(is_mirrored)
    }

    /// A source's column of directions, for copies that come in a block for each target.
    /// `originals(target)` gives the source element of each rank in that block.
    pub(super) fn turned<F: Fn(usize) -> usize>(
        &self,
        exec: &Exec,
        column: &Column,
        copies: &Blocks,
        originals: impl Fn(usize) -> F + Sync,
    ) -> Result<Column> {
        let (targets, mirrors) = (&Transforms::of(self.target.points())?, self.mirrors());
        let directions = &column.vectors();
        let planes = copies.fill(exec, |target| {
            let (rotation, signs) = (targets.rotation(target), signs(mirrors.get(target)));
            // Turning by nothing would lose the sign of a zero, and spread an infinity as NaN.
            let stays = rotation == IDENTITY && signs == DVec3::ONE;
            let original = originals(target);
            move |rank| {
                let direction = directions.get(original(rank));
                let turned = if stays { direction } else { rotate(rotation, direction * signs) };
                turned.as_vec3().to_array()
            }
        })?;
        Ok(column.with_planes(planes.map(settle)))
    }
}

#[inline(always)]
fn signs(scale: DVec3) -> DVec3 {
    DVec3::select(scale.cmplt(DVec3::ZERO), DVec3::NEG_ONE, DVec3::ONE)
}
