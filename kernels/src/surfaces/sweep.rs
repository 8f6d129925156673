//! Sweeping a cross-section along polylines.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::mesh::Triangle;
use super::profile::Profile;
use super::ring::Ring;
use super::skin::{Skin, SkinPoint, cross_axes, normalized};
use crate::geometry::{Column, Geometry, Numbers, Vectors};
use crate::paths::{ArcTable, Curve, Polyline, Segment};
use crate::rotation::{DEGENERATE, rotate};
use crate::{Exec, Result, ensure, math};

/// Stands for a segment of no length, and sorts after those that have one.
const DEAD: u32 = u32::MAX;

/// What gives a section its first axis. Where that lies along the path, the up hint takes over.
#[derive(Clone, Copy, Debug)]
pub enum SectionAxis<'a> {
    /// The up hint alone.
    Up,
    /// A column of vectors.
    Along(&'a Column),
    /// The X axis of a column of quaternions.
    Rotation(&'a Column),
}

/// A cross-section, and how it stands at each point of the input.
#[derive(Clone, Debug)]
pub struct Sweep<'a> {
    /// The cross-section.
    pub profile: Profile,
    /// What turns it about the path.
    pub section_axis: SectionAxis<'a>,
    /// Its size or, if it has a `height`, its width.
    pub scale: Numbers<'a>,
    /// The size along its second axis, if it is stretched.
    pub height: Option<Numbers<'a>>,
    /// The up hint.
    pub up: Vectors<'a>,
    /// A further twist, in turns.
    pub roll: Numbers<'a>,
    /// The most that a ring is stretched at a bend. At 1, none is.
    pub miter_limit: Numbers<'a>,
    /// Whether open ends are closed.
    pub caps: bool,
}

/// A polyline with the segments of it that have a length, of which there is at least one.
#[derive(Clone, Copy)]
struct Spine<'a> {
    curve: Curve<'a>,
    positions: &'a Vectors<'a>,
    live: &'a [u32],
}

impl Spine<'_> {
    /// The directions into and out of a vertex, passing over segments of no length.
    #[inline]
    fn directions(&self, vertex: usize) -> [DVec3; 2] {
        let (live, last) = (self.live, self.live.len() - 1);
        let next = match live.len() == self.curve.line.segments() {
            true => vertex,
            false => live.partition_point(|&segment| (segment as usize) < vertex),
        };
        let (before, after) = if self.curve.line.is_closed() { (last, 0) } else { (0, last) };
        let around =
            [next.checked_sub(1).unwrap_or(before), if next > last { after } else { next }];
        around.map(|place| normalized(self.curve.segment(live[place] as usize).delta))
    }
}

impl Sweep<'_> {
    /// The skin of every polyline of `paths` that has a length. No points give no skin.
    pub fn skin(&self, exec: &Exec, paths: &Geometry) -> Result<Geometry> {
        let table = ArcTable::of_possibly_empty(exec, paths)?;
        let (lines, segments, positions) = (table.lines(), table.segments(), table.positions());
        let [mut live] = segments.fill(exec, |line| {
            let line = lines.get(line);
            move |index| {
                let is_live = Segment::of(line, positions, index).delta.length_squared() > 0.0;
                [if is_live { index as u32 } else { DEAD }]
            }
        })?;
        segments.for_each(exec, &mut live, |_, live| {
            live.sort_unstable();
            Ok(())
        })?;
        let live = |line: usize| {
            let all = &live[segments.range(line)];
            &all[..all.partition_point(|&segment| segment != DEAD)]
        };

        let skin = Skin::plan(exec, paths, lines, |line| {
            Ok(if live(line).is_empty() { [0.0; 2] } else { self.size(lines.get(line)) })
        })?;
        ensure!(
            !skin.is_empty() || lines.is_empty(),
            "no polyline of the input has a length to sweep along"
        );
        let fixed_roll = self.roll.as_constant().map(|turns| math::sin_cos(TAU * turns));
        let spine = |line| Spine { curve: table.curve(line), positions, live: live(line) };
        let triangles = |line| self.triangles(lines.get(line));
        let extent = self.profile.extent();
        match self.height {
            None => {
                let points = |line| self.points::<false>(spine(line), fixed_roll, extent);
                skin.build(exec, points, triangles)
            }
            Some(_) => {
                let points = |line| self.points::<true>(spine(line), fixed_roll, extent);
                skin.build(exec, points, triangles)
            }
        }
    }

    /// The numbers of a polyline's points and triangles.
    fn size(&self, line: Polyline) -> [f64; 2] {
        let Profile { entries, strips, rim, cap, .. } = &self.profile;
        let caps = if self.caps && !line.is_closed() && !rim.is_empty() { 2 } else { 0 };
        [
            line.walk().len() as f64 * entries.len() as f64
                + (caps * self.profile.cap_points()) as f64,
            line.segments() as f64 * (2 * strips.len()) as f64 + (caps * cap.len()) as f64,
        ]
    }

    /// The rings, then the start cap, then the end cap.
    fn points<const STRETCHED: bool>(
        &self,
        spine: Spine,
        roll: Option<(f64, f64)>,
        extent: [DVec2; 2],
    ) -> impl FnMut(usize) -> SkinPoint {
        let Profile { entries, rim, .. } = &self.profile;
        let rings = spine.curve.line.walk().len();
        let (tube, cap) = (rings * entries.len(), self.profile.cap_points());
        let (mut ring, mut ranks) = (Ring::default(), 0..0);
        #[inline(always)]
        move |rank| {
            if rank >= ranks.end {
                let (vertex, first, len) = match rank.checked_sub(tube) {
                    None => (rank / entries.len(), rank - rank % entries.len(), entries.len()),
                    Some(beyond) if beyond < cap => (0, tube, cap),
                    Some(_) => (rings - 1, tube + cap, cap),
                };
                (ring, ranks) = (self.ring(&spine, vertex, roll), first..first + len);
            }
            let place = rank - ranks.start;
            if rank < tube {
                return ring.point::<STRETCHED>(&entries[place]);
            }
            let facing = if ranks.start == tube { -1.0 } else { 1.0 };
            ring.cap_point::<STRETCHED>(
                rim.get(place).map(|&entry| &entries[entry]),
                facing,
                extent,
            )
        }
    }

    fn triangles(&self, line: Polyline) -> impl FnMut(u32) -> Triangle + use<'_> {
        let (strips, cap) = (&self.profile.strips[..], &self.profile.cap[..]);
        let (entries, cap_points) = (self.profile.entries.len() as u32, self.profile.cap_points());
        let (tube_points, band) = (line.walk().len() as u32 * entries, 2 * strips.len() as u32);
        let tube = line.segments() as u32 * band;
        move |rank| {
            let Some(beyond) = rank.checked_sub(tube) else {
                let (near, place) = (rank / band * entries, rank % band);
                let far = if near + entries == tube_points { 0 } else { near + entries };
                let [i, j] = strips[place as usize / 2];
                return match place % 2 {
                    0 => [near + i, near + j, far + i],
                    _ => [near + j, far + j, far + i],
                };
            };
            match (beyond as usize).checked_sub(cap.len()) {
                None => {
                    let [a, b, c] = cap[beyond as usize].map(|corner| tube_points + corner);
                    [a, c, b]
                }
                Some(place) => cap[place].map(|corner| tube_points + cap_points as u32 + corner),
            }
        }
    }

    #[inline(never)]
    fn ring(&self, spine: &Spine, vertex: usize, roll: Option<(f64, f64)>) -> Ring {
        let curve = &spine.curve;
        let source = curve.line.points[vertex];
        let point = source as usize;
        let [into, out] = spine.directions(vertex);
        let (between, bend) = (into + out, out - into);
        let forward =
            if between.length_squared() <= DEGENERATE { out } else { normalized(between) };
        let stretch = 1.0 / forward.dot(out);
        let is_mitered = stretch > 1.0
            && stretch <= self.miter_limit.get(point)
            && bend.length_squared() > DEGENERATE;
        Ring {
            source,
            centre: spine.positions.get(point),
            forward,
            axes: self.axes(point, forward),
            scale: self.scale.get(point),
            height: self.height.map_or(0.0, |height| height.get(point)),
            roll: roll.unwrap_or_else(|| math::sin_cos(TAU * self.roll.get(point))),
            miter: is_mitered.then(|| (normalized(bend), stretch - 1.0)),
            u: if curve.length() > 0.0 { curve.arc(vertex) / curve.length() } else { 0.0 },
        }
    }

    #[inline]
    pub(super) fn axes(&self, point: usize, forward: DVec3) -> [DVec3; 2] {
        let steered = match self.section_axis {
            SectionAxis::Up => None,
            SectionAxis::Along(vectors) => Some(vectors.vectors().get(point)),
            SectionAxis::Rotation(rot) => {
                Some(rotate([0, 1, 2, 3].map(|k| rot.numbers(k).get(point)), DVec3::X))
            }
        };
        match steered.map(|axis| axis - forward * axis.dot(forward)) {
            Some(across) if across.length_squared() > DEGENERATE => {
                let first = normalized(across);
                [first, forward.cross(first)]
            }
            _ => {
                let up = self.up.get(point);
                let has_length = up.length_squared() != 0.0;
                cross_axes(forward, if has_length { normalized(up) } else { DVec3::ZERO })
            }
        }
    }
}
