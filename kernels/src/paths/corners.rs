//! Which vertices of polylines are corners.

use bytemuck::{Pod, Zeroable};

use super::{ArcTable, Curve};
use crate::geometry::Numbers;
use crate::memory::Buffer;
use crate::{Exec, Result, ensure, math};

/// What makes a vertex a corner.
#[derive(Clone, Copy, Debug)]
pub struct Corners<'a> {
    /// A point is one where this is not 0.
    pub marks: Numbers<'a>,
    /// So is a turn of more than this many degrees.
    pub angle: f64,
}

/// How a segment meets its neighbours. Those of no length are passed over, so coincident vertices
/// count as one. Segments are numbered within their polyline.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Joints {
    /// The segment itself if it has a length. Else the next that has, or the last.
    pub live: u32,
    /// The segments before and after it, or [`Self::NONE`] at a corner or an end.
    pub neighbours: [u32; 2],
}

impl Joints {
    pub const NONE: u32 = u32::MAX;
}

impl Corners<'_> {
    /// Whether any vertex can be one.
    pub fn are_possible(&self) -> bool {
        self.marks.as_constant() != Some(0.0) || self.angle < 180.0
    }

    /// The joints of every segment of the table. Refuses a polyline that is not finite.
    pub(super) fn joints(&self, exec: &Exec, table: &ArcTable) -> Result<Buffer<Joints>> {
        let mut joints = exec.buffer(table.segments().total())?;
        table.segments().for_each(exec, &mut joints, |line, joints| {
            let curve = table.curve(line);
            ensure!(
                curve.length().is_finite(),
                "polyline {} has a point that is not finite; filter it out",
                curve.line.primitive
            );
            self.join(&curve, joints);
            Ok(())
        })?;
        Ok(joints)
    }

    fn join(&self, curve: &Curve, joints: &mut [Joints]) {
        let len = joints.len();
        let lives = || (0..len).filter(|&segment| curve.segment(segment).length() > 0.0);
        let (first, last) = (lives().next(), lives().next_back());
        let closing = first.filter(|_| curve.line.is_closed());
        let live = closing.or(last).map_or(Joints::NONE, |it| it as u32);
        joints.fill(Joints { live, neighbours: [Joints::NONE; 2] });

        let (mut before, mut reached) = (closing.and(last), 0);
        for segment in lives() {
            joints[reached..=segment].iter_mut().for_each(|it| it.live = segment as u32);
            reached = segment + 1;
            let Some(before) = before.replace(segment) else { continue };
            let vertices = before + 1..=if before < segment { segment } else { segment + len };
            let mut marks = vertices.map(|it| self.marks.get(curve.line.points[it % len] as usize));
            let [into, out] = [before, segment].map(|it| curve.segment(it).delta);
            let turn = || math::atan2(into.cross(out).length(), into.dot(out));
            let is_sharp = self.angle < 180.0 && turn() > self.angle.to_radians();
            if !is_sharp && marks.all(|mark| mark == 0.0) {
                joints[segment].neighbours[0] = before as u32;
                joints[before].neighbours[1] = segment as u32;
            }
        }
    }
}
