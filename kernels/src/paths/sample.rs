//! Evenly spaced samples of polylines.

use bytemuck::Pod;
use glam::DVec3;

use super::arc::{accumulate, segment_lengths};
use super::{Blend, Blocks, Curve, Place, Polylines, Segment, Stations, settle};
use crate::geometry::{Geometry, Numbers, Plane, Topology, Type, Vectors};
use crate::memory::Buffer;
use crate::{Exec, Fault, MORSEL, Result, ensure};

/// A sample this share of a step from the end counts as being on it.
pub(super) const END_TOLERANCE: f64 = 1e-6;
/// A position, a tangent, a share and a seed.
pub(super) const SAMPLE_BYTES: usize = 8 * size_of::<f32>();

/// How samples are spaced.
#[derive(Clone, Copy, Debug)]
pub enum Pitch<S> {
    /// This many, spread over the whole length.
    Count(f64),
    /// This much arc apart.
    Spacing(S),
}

/// Points on polylines, as f32 planes.
#[derive(Debug)]
pub struct Samples {
    /// Where each one is.
    pub positions: [Plane; 3],
    /// The direction of its segment, or zero if that has no length.
    pub tangents: [Plane; 3],
    /// Its arc position as a share of the whole length.
    pub shares: Plane,
}

impl Samples {
    #[inline(always)]
    pub(super) fn row(position: DVec3, tangent: Option<DVec3>, share: f64) -> [f32; 7] {
        let (p, t) = (position.as_vec3(), tangent.unwrap_or(DVec3::ZERO).as_vec3());
        [p.x, p.y, p.z, t.x, t.y, t.z, share as f32]
    }

    /// The row of a place at an arc position.
    #[inline(always)]
    pub(super) fn on(curve: &Curve, place: Place, arc: f64) -> [f32; 7] {
        let segment = curve.segment(place.segment);
        Self::row(segment.at(place.fraction), segment.direction(), arc / curve.length())
    }

    pub(super) fn from_rows(rows: [Buffer<f32>; 7]) -> Self {
        let [px, py, pz, tx, ty, tz, shares] = rows.map(settle);
        Self { positions: [px, py, pz], tangents: [tx, ty, tz], shares }
    }

    fn stored_positions(&self) -> Vectors<'_> {
        Vectors(self.positions.each_ref().map(|plane| Numbers::new(Type::F32, plane)))
    }

    /// Measures the line through the samples of each block, as they are stored.
    pub fn chords(&self, exec: &Exec, blocks: &Blocks) -> Result<Chords<'_>> {
        Chords::through(exec, self.stored_positions(), blocks)
    }
}

/// The distance to each sample along the line through those before it in its block.
#[derive(Debug)]
pub struct Chords<'a> {
    positions: Vectors<'a>,
    arcs: Buffer<f64>,
}

impl<'a> Chords<'a> {
    /// Measures the line through the positions of each block.
    pub fn through(exec: &Exec, positions: Vectors<'a>, blocks: &Blocks) -> Result<Self> {
        let [mut arcs] = blocks.fill(exec, |block| {
            let (first, positions) = (blocks.range(block).start, &positions);
            move |rank| match rank {
                0 => [0.0],
                _ => [(positions.get(first + rank) - positions.get(first + rank - 1)).length()],
            }
        })?;
        blocks.for_each(exec, &mut arcs, |_, lengths| {
            accumulate(lengths);
            Ok(())
        })?;
        Ok(Self { positions, arcs })
    }

    /// Each sample's distance, as f32.
    pub fn arcs(&self, exec: &Exec) -> Result<Plane> {
        let arcs = &*self.arcs;
        Ok(exec.collect(arcs.len(), |sample| arcs[sample] as f32)?.into())
    }

    /// The length of the line through one block's samples, and back to the first if it is a ring.
    pub fn length(&self, samples: std::ops::Range<usize>, is_ring: bool) -> f64 {
        let Some(last) = samples.clone().next_back() else { return 0.0 };
        let closing = (self.positions.get(samples.start) - self.positions.get(last)).length();
        if is_ring { self.arcs[last] + closing } else { self.arcs[last] }
    }
}

/// Samples each polyline on its own, and gives a block of samples for each.
pub fn resample(exec: &Exec, stations: &Stations) -> Result<(Samples, Blocks)> {
    let (table, count) = (stations.table, |line| stations.count(line));
    let blocks = Blocks::new(exec, table.lines().len(), SAMPLE_BYTES, "samples", count)?;
    let rows = at_stations(exec, stations, &blocks, Samples::on)?;
    Ok((Samples::from_rows(rows), blocks))
}

/// Where the samples of [`resample`] lie between the input's points.
pub fn blends(exec: &Exec, stations: &Stations, blocks: &Blocks) -> Result<Buffer<Blend>> {
    let [blends] =
        at_stations(exec, stations, blocks, |curve, place, _| [Blend::on(curve.line, place)])?;
    Ok(blends)
}

/// `row(curve, place, arc)` for each sample.
fn at_stations<T: Pod + Send, const N: usize>(
    exec: &Exec,
    stations: &Stations,
    blocks: &Blocks,
    row: impl Fn(&Curve, Place, f64) -> [T; N] + Copy + Sync,
) -> Result<[Buffer<T>; N]> {
    blocks.fill(exec, |line| {
        let (curve, count, mut cursor) = (stations.table.curve(line), blocks.range(line).len(), 0);
        let (length, is_ring) = (curve.length(), curve.line.is_closed());
        let spread = stations.spread(line, &curve);
        move |rank| {
            let arc = spread.arc(length, is_ring, rank, count);
            row(&curve, curve.advance(&mut cursor, arc), arc)
        }
    })
}

/// One polyline through each block of samples, closed where the one that it samples is.
pub fn polylines_through(exec: &Exec, lines: &Polylines, samples: &Blocks) -> Result<Topology> {
    samples.polylines(exec, |line| lines.get(line).is_closed(), |sample| sample as u32)
}

/// Samples of all polylines joined into one curve.
#[derive(Debug)]
pub struct Joined<'a> {
    /// The samples.
    pub samples: Samples,
    /// The polylines.
    pub lines: Polylines<'a>,
    /// The samples that fall on each polyline.
    pub blocks: Blocks,
    /// Whether every polyline is closed.
    pub is_ring: bool,
}

impl<'a> Joined<'a> {
    /// Samples a geometry's polylines by one running arc, which the jumps between them add nothing to.
    pub fn sample(exec: &Exec, geometry: &'a Geometry, pitch: Pitch<f64>) -> Result<Self> {
        let lines = Polylines::unless_empty(exec, geometry)?;
        let positions = &geometry.points().require_f32("P", 3)?.vectors();
        let (segments, mut ends) = segment_lengths(exec, &lines, positions)?;
        accumulate(&mut ends);
        let (ends, is_ring) =
            (&*ends, !lines.is_empty() && lines.iter().all(|line| line.is_closed()));
        let length = ends.last().copied().unwrap_or(0.0);
        let arcs = joined_arcs(exec, length, is_ring, pitch)?;
        let arcs = if ends.is_empty() { &[] } else { &*arcs };

        let mut found: Buffer<u32> = exec.buffer(arcs.len())?;
        exec.workers.chunks(&mut found, MORSEL, |start, part| {
            let mut segment = 0;
            for (slot, &arc) in part.iter_mut().zip(&arcs[start..]) {
                segment = Place::find(ends, arc, segment).segment;
                *slot = segment as u32;
            }
            Ok::<_, Fault>(())
        })?;
        let (blocks, found) = (segments.over(exec, &found)?, &*found);
        let rows = blocks.fill(exec, |line| {
            let (first_sample, first_segment) =
                (blocks.range(line).start, segments.range(line).start);
            let line = lines.get(line);
            move |rank| {
                let arc = arcs[first_sample + rank];
                let place = Place::on(ends, arc, found[first_sample + rank] as usize);
                let segment = Segment::of(line, positions, place.segment - first_segment);
                let share = if length > 0.0 { arc / length } else { 0.0 };
                Samples::row(segment.at(place.fraction), segment.direction(), share)
            }
        })?;
        Ok(Self { samples: Samples::from_rows(rows), lines, blocks, is_ring })
    }
}

fn joined_arcs(exec: &Exec, length: f64, is_ring: bool, pitch: Pitch<f64>) -> Result<Buffer<f64>> {
    let spacing = match pitch {
        Pitch::Spacing(spacing) => spacing,
        Pitch::Count(count) => {
            let steps = if is_ring { count } else { (count - 1.0).max(1.0) };
            let count = exec.admit(count, SAMPLE_BYTES, "samples")?;
            return exec.collect(count, |sample| (sample as f64 * length) / steps);
        }
    };
    ensure!(spacing > 0.0, "\"spacing\" is {spacing}, but must be above 0");
    if length.is_nan() {
        return Ok(Buffer::default());
    }
    exec.admit((length / spacing).floor(), SAMPLE_BYTES, "samples")?;
    // A running sum, whose rounding differs from a product's.
    let tolerance = spacing * END_TOLERANCE;
    let fits = move |&arc: &f64| {
        arc <= length + tolerance && !(is_ring && arc > 0.0 && arc >= length - tolerance)
    };
    let sums = std::iter::successors(Some(0.0), |arc| Some(arc + spacing)).take_while(fits);
    let mut arcs =
        exec.buffer(exec.admit(sums.clone().count() as f64, SAMPLE_BYTES, "samples")?)?;
    arcs.iter_mut().zip(sums).for_each(|(slot, arc)| *slot = arc.min(length));
    Ok(arcs)
}
