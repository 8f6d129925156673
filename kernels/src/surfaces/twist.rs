//! Finding a closed sweep whose frame does not meet itself.

use std::f64::consts::TAU;

use glam::DVec3;

use super::Sweep;
use crate::geometry::{Geometry, Vectors};
use crate::paths::{Blocks, Frame, Polyline, Polylines};
use crate::{Exec, Result, math};

/// A jump of fewer degrees hardly pinches the skin.
const VISIBLE: f64 = 15.0;

impl Sweep<'_> {
    /// The first closed polyline whose section turns about its closing segment far more than about
    /// the others, as its primitive and the degrees of that turn.
    pub fn twisted_seam(&self, exec: &Exec, paths: &Geometry) -> Result<Option<(usize, f64)>> {
        let lines = Polylines::of(exec, paths)?;
        let positions = paths.points().require_f32("P", 3)?.vectors();
        let size = |line| Ok(lines.get(line).segments() as f64);
        let blocks = Blocks::new(exec, lines.len(), 4, "segments", size)?;
        let jumps = blocks.map(exec, |line| Ok(self.jump(lines.get(line), &positions)))?;
        let twisted = jumps.iter().position(|&jump| jump > 0.0);
        Ok(twisted.map(|line| (lines.get(line).primitive, jumps[line])))
    }

    /// The degrees of a polyline's jump, or 0 if it has none.
    fn jump(&self, line: Polyline, positions: &Vectors) -> f64 {
        if !line.is_closed() {
            return 0.0;
        }
        let mut walk = line.points.to_vec();
        walk.dedup_by_key(|point| positions.get(*point as usize));
        let len = walk.len() - 1;
        if len < 3 {
            return 0.0;
        }
        let position = |step: usize| positions.get(walk[step % len] as usize);
        let frame = |step: usize| {
            let direction = |from| (position(from + 1) - position(from)).normalize_or_zero();
            let tangent: DVec3 = (direction(step + len - 1) + direction(step)).normalize_or_zero();
            let point = walk[step % len] as usize;
            let ([first, second], roll) = (self.axes(point, tangent), self.roll.get(point));
            let (sin, cos) = math::sin_cos(TAU * roll);
            Frame { position: position(step), tangent, normal: first * cos + second * sin }
        };
        let twist = |step: usize| frame(step).twist_to(frame(step + 1)).abs().to_degrees();
        let length = |step: usize| position(step).distance(position(step + 1));
        let (last, closing) = (len - 1, twist(len - 1));
        // An even twist gives a long segment more than a short one.
        let is_alone = |step| closing > 2.0 * twist(step);
        let even = || (0..last).map(twist).sum::<f64>() / (0..last).map(length).sum::<f64>();
        let is_jump = closing > VISIBLE
            && (0..last).all(is_alone)
            && closing - even() * length(last) > VISIBLE;
        if is_jump { closing } else { 0.0 }
    }
}
