//! Reading an image under some points.

use std::cell::Cell;

use glam::{DVec2, DVec3};
use pcg_kernels::geometry::Vectors;
use pcg_kernels::raster::{Rectangle, Sampler};

use super::{Band, Channel, Raster, Reading};

/// What is to be read, and where.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a> {
    pub sampler: Sampler,
    pub places: Places<'a>,
    pub len: usize,
    /// One or more. Slopes are those of the first.
    pub channels: &'a [Channel],
    pub reading: Reading<'a>,
    pub has_slopes: bool,
}

/// The points, in the space of the sampler's rectangle.
#[derive(Clone, Copy)]
pub(crate) enum Places<'a> {
    Positions(Vectors<'a>),
    /// The x and z of each.
    Mapped(&'a [DVec2]),
}

/// What a probe finds under each of its points.
pub(crate) trait Sampled: Sync {
    /// `channel` is a place among the probe's.
    fn value(&self, point: usize, channel: usize) -> f64;

    /// Only for a probe that has slopes.
    fn slope(&self, point: usize) -> DVec2;

    /// The column and row of a pixel with no data that the point's values or slope take in.
    fn hole(&self, point: usize) -> Option<[usize; 2]>;

    /// The least and the greatest sample of what was decoded, as [`Raster::extremes`] has them.
    fn extremes(&self) -> Option<[f32; 2]>;
}

impl<'a> Probe<'a> {
    #[inline(always)]
    pub(super) fn place(&self, point: usize) -> DVec3 {
        match self.places {
            Places::Positions(all) => all.get(point),
            Places::Mapped(all) => DVec3::new(all[point].x, 0.0, all[point].y),
        }
    }

    /// Rectangles that hold every pixel that it reads.
    pub fn cover(&self) -> Vec<Rectangle> {
        self.sampler.cover(|point| self.place(point), self.len, self.has_slopes)
    }

    pub(super) fn bands(&self, raster: &'a Raster) -> Vec<Band<'a>> {
        self.channels.iter().map(|&channel| Band::new(raster, channel, self.reading)).collect()
    }

    /// [`Sampled::hole`], given the value of a channel at a column and a row.
    pub(super) fn hole(
        &self,
        point: usize,
        pixel: impl Fn(usize, usize, usize) -> f64,
    ) -> Option<[usize; 2]> {
        let (last_hole, place) = (Cell::new(None), self.place(point));
        let watched = |channel, column, row| {
            let value = pixel(channel, column, row);
            if !value.is_finite() {
                last_hole.set(Some([column, row]));
            }
            value
        };
        let value = |it| self.sampler.value(place, &|column, row| watched(it, column, row));
        let slope = || self.sampler.slope(place, &|column, row| watched(0, column, row));
        let is_whole = (0..self.channels.len()).all(|channel| value(channel).is_finite())
            && (!self.has_slopes || slope().is_finite());
        last_hole.get().filter(|_| !is_whole)
    }
}

/// Samples a raster that is in memory, as each point is asked for.
pub(crate) struct Direct<'a> {
    probe: Probe<'a>,
    bands: Vec<Band<'a>>,
    extremes: Option<[f32; 2]>,
}

impl<'a> Direct<'a> {
    pub fn new(raster: &'a Raster, probe: &Probe<'a>) -> Self {
        Self { probe: *probe, bands: probe.bands(raster), extremes: raster.extremes }
    }
}

impl Sampled for Direct<'_> {
    #[inline(always)]
    fn value(&self, point: usize, channel: usize) -> f64 {
        self.probe.sampler.value(self.probe.place(point), &self.bands[channel].pixels())
    }

    #[inline(always)]
    fn slope(&self, point: usize) -> DVec2 {
        self.probe.sampler.slope(self.probe.place(point), &self.bands[0].pixels())
    }

    fn hole(&self, point: usize) -> Option<[usize; 2]> {
        self.probe.hole(point, |channel, column, row| self.bands[channel].at(column, row))
    }

    fn extremes(&self) -> Option<[f32; 2]> {
        self.extremes
    }
}
