//! Points that are turned and scaled to lie along polylines: one for each segment, or tiles over
//! stretches of arc.

use glam::DVec3;

use super::sample::Samples;
use super::{ArcTable, Blend, Blocks, Curve, Place, settle};
use crate::geometry::{Numbers, Plane};
use crate::hash::{combine, wrap};
use crate::memory::Buffer;
use crate::rotation::{IDENTITY, LocalAxis, orient};
use crate::{Exec, Result, ensure, math, refuse};

/// What [`Poses::row`] holds, and a seed.
const POSE_BYTES: usize = 14 * size_of::<f32>();

/// Samples with a rotation and a scale, as f32 planes.
#[derive(Debug)]
pub struct Poses {
    /// Positions, tangents and shares.
    pub samples: Samples,
    /// Each turns the chosen local axis along the tangent.
    pub rotations: [Plane; 4],
    /// One scale along that axis, and another on the two across it.
    pub scales: [Plane; 3],
    /// The points of each polyline or stretch.
    pub blocks: Blocks,
}

impl Poses {
    #[inline(always)]
    fn row(
        position: DVec3,
        heading: Option<DVec3>,
        share: f64,
        axis: LocalAxis,
        [along, across]: [f64; 2],
    ) -> [f32; 13] {
        let [px, py, pz, tx, ty, tz, share] = Samples::row(position, heading, share);
        let rotation = heading.map_or(IDENTITY, |heading| orient(heading, DVec3::Y, axis));
        let [x, y, z, w] = rotation.map(|component| component as f32);
        [px, py, pz, tx, ty, tz, share, x, y, z, w, along as f32, across as f32]
    }

    fn from_rows(rows: [Buffer<f32>; 13], axis: LocalAxis, blocks: Blocks) -> Self {
        let [samples @ .., x, y, z, w, along, across] = rows;
        let (along, across) = (settle(along), settle(across));
        let scales =
            [0, 1, 2].map(|k| if k == axis.component() { &along } else { &across }.clone());
        let rotations = [x, y, z, w].map(settle);
        Self { samples: Samples::from_rows(samples), rotations, scales, blocks }
    }
}

/// Poses a unit asset over each segment that has a length. `radius` and `extend` are read at the
/// segment's two points.
pub fn segments(
    exec: &Exec,
    table: &ArcTable,
    axis: LocalAxis,
    radius: Numbers,
    extend: Numbers,
) -> Result<Poses> {
    let all = table.segments();
    let [lengths] = all.fill(exec, |line| {
        let curve = table.curve(line);
        move |index| [curve.segment(index).length()]
    })?;
    let lengths = &*lengths;
    let count = lengths.iter().filter(|&&length| length > 0.0).count();
    ensure!(
        count > 0 || all.is_empty(),
        "no segment has a length above 0, so there is nothing to span"
    );
    exec.admit(count as f64, POSE_BYTES, "segments")?;
    // A segment of NaN length takes a place without adding one, as it does in pcg-ts.
    let emitted = exec.select(lengths.len(), |segment| lengths[segment] != 0.0)?;
    let emitted = &emitted[..count];
    let blocks = all.over(exec, emitted)?;
    let rows = blocks.fill(exec, |line| {
        let (curve, first) = (table.curve(line), all.range(line).start);
        let emitted = &emitted[blocks.range(line)];
        move |rank| {
            let index = emitted[rank] as usize - first;
            let (segment, length) = (curve.segment(index), lengths[first + index]);
            let middle = |values: Numbers| {
                let at = |vertex: usize| values.get(curve.line.points[vertex] as usize);
                math::max(0.0, (at(index) + at(index + 1)) * 0.5)
            };
            let share = (curve.arc(index) + length * 0.5) / curve.length();
            let scale = [length + 2.0 * middle(extend), middle(radius)];
            Poses::row(segment.at(0.5), Some(segment.delta * (1.0 / length)), share, axis, scale)
        }
    })?;
    Ok(Poses::from_rows(rows, axis, blocks))
}

/// Where the poses of [`segments`] lie between the input's points.
pub fn middles(exec: &Exec, table: &ArcTable, poses: &Poses) -> Result<Buffer<Blend>> {
    let mut blends = exec.buffer(poses.blocks.total())?;
    poses.blocks.for_each(exec, &mut blends, |line, blends| {
        let curve = table.curve(line);
        let emitted = (0..curve.line.segments()).filter(|&it| curve.segment(it).length() != 0.0);
        for (blend, segment) in blends.iter_mut().zip(emitted) {
            *blend = Blend::on(curve.line, Place { segment, fraction: 0.5 });
        }
        Ok(())
    })?;
    Ok(blends)
}

/// Stretches of arc to cover with tiles. Each [`Numbers`] has a value for each stretch.
#[derive(Clone, Copy, Debug)]
pub struct Stretches<'a> {
    /// The polylines that they lie on.
    pub table: &'a ArcTable<'a>,
    /// How many there are.
    pub len: usize,
    /// The primitive index of each one's polyline.
    pub primitives: Numbers<'a>,
    /// The arc at which each begins.
    pub starts: Numbers<'a>,
    /// The arc that each covers.
    pub lengths: Numbers<'a>,
    /// The most arc between two tiles.
    pub spacing: Numbers<'a>,
    /// The arc from each end over which the ramp falls from 1 to 0.
    pub flare: Numbers<'a>,
    /// The scale across where the ramp is 1.
    pub taper: Numbers<'a>,
}

impl<'a> Stretches<'a> {
    /// Poses the tiles, in a block for each stretch.
    pub fn tile(&self, exec: &Exec, axis: LocalAxis) -> Result<Poses> {
        let blocks = Blocks::new(exec, self.len, POSE_BYTES, "tiles", |r| self.tile_count(r))?;
        let rows = blocks.fill(exec, |stretch| {
            let (curve, offsets) = (self.curve(stretch), self.offsets(&blocks, stretch));
            let (lap, is_closed) = (curve.length(), curve.line.is_closed());
            let (start, taper) = (self.starts.get(stretch), self.taper.get(stretch));
            let start = if is_closed { (start % lap + lap) % lap } else { start };
            let mut cursor = curve.locate(start).segment;
            move |tile| {
                let (offset, ramp) = offsets(tile);
                let arc = start + offset;
                let arc = if is_closed && arc >= lap { arc % lap } else { arc };
                let place = curve.advance(&mut cursor, arc);
                let (segment, across) = (curve.segment(place.segment), 1.0 + (taper - 1.0) * ramp);
                let position = segment.at(place.fraction);
                Poses::row(position, segment.heading(), arc / lap, axis, [1.0, across])
            }
        })?;
        Ok(Poses::from_rows(rows, axis, blocks))
    }

    /// The f32 ramp of each of the `tiles`.
    pub fn ramps(&self, exec: &Exec, tiles: &Blocks) -> Result<Plane> {
        let [ramps] = tiles.fill(exec, |stretch| {
            let offsets = self.offsets(tiles, stretch);
            move |tile| [offsets(tile).1 as f32]
        })?;
        Ok(settle(ramps))
    }

    /// The primitive index of a stretch that has been tiled.
    pub fn primitive(&self, stretch: usize) -> usize {
        self.primitives.get(stretch) as usize
    }

    /// Gives a tile's arc from the start of its stretch, and its ramp.
    fn offsets(&self, tiles: &Blocks, stretch: usize) -> impl Fn(usize) -> (f64, f64) + use<> {
        let (length, flare) = (self.lengths.get(stretch), self.flare.get(stretch));
        let step = length / tiles.range(stretch).len() as f64;
        move |tile| {
            let offset = (tile as f64 + 0.5) * step;
            let to_end = math::min(offset, length - offset);
            (offset, if flare > 0.0 && to_end < flare { 1.0 - to_end / flare } else { 0.0 })
        }
    }

    fn line(&self, stretch: usize) -> Option<usize> {
        let is_index = self.primitives.get(stretch) > -1.0;
        self.table.lines().line_of(self.primitive(stretch)).filter(|_| is_index)
    }

    /// Only for a stretch that [`tile_count`](Self::tile_count) has accepted.
    fn curve(&self, stretch: usize) -> Curve<'a> {
        self.table.curve(self.line(stretch).unwrap_or_default())
    }

    fn tile_count(&self, range: usize) -> Result<f64> {
        let Some(curve) = self.line(range).map(|line| self.table.curve(line)) else {
            let primitive = self.primitives.get(range);
            refuse!(
                "range {range} names primitive {primitive}, which is not a polyline of \"path\""
            )
        };
        let [start, length, spacing] =
            [self.starts, self.lengths, self.spacing].map(|n| n.get(range));
        let (primitive, lap) = (curve.line.primitive, curve.length());
        ensure!(length > 0.0, "range {range} has length {length}, but it must be above 0");
        ensure!(start.is_finite(), "range {range} starts at {start}, but that must be finite");
        ensure!(spacing > 0.0, "\"spacing\" is {spacing} on range {range}, but must be above 0");
        ensure!(lap > 0.0, "range {range} is on polyline {primitive}, which has length {lap}");
        match curve.line.is_closed() {
            true => ensure!(
                length <= lap,
                "range {range} covers {length}, which is more than the {lap} round closed polyline \
                 {primitive}"
            ),
            false => ensure!(
                start >= 0.0 && start + length <= lap,
                "range {range} runs from {start} to {}, but open polyline {primitive} runs from 0 \
                 to {lap}",
                start + length
            ),
        }
        Ok((length / spacing).ceil().max(1.0))
    }
}

/// Each tile's seed, from the node's and from its stretch's own seed and index.
pub fn tile_seeds(exec: &Exec, tiles: &Blocks, seed: u32, own_seeds: Numbers) -> Result<Plane> {
    let [seeds] = tiles.fill(exec, |stretch| {
        let key = combine(&[wrap(own_seeds.get(stretch)), stretch as u32]);
        move |tile| [combine(&[seed, key, tile as u32])]
    })?;
    Ok(seeds.into())
}
