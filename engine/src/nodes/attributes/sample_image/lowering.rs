//! `sampleImage` on the tape, for an image that is in memory and lies between the bounds.

use glam::DVec3;
use pcg_kernels::Result;
use pcg_kernels::geometry::{Column, Numbers, Plane, Shape, Type, Vectors};
use pcg_kernels::raster::{Rectangle, Sampler, TracedSampler};
use pcg_kernels::rotation::IDENTITY;
use pcg_kernels::spatial::Aabb;
use pcg_kernels::tape::{Fold, Results, Tally};

use super::{NoData, Read, SampleImage};
use crate::image::{Decoding, Picture, PixelLookup, Places, Probe};
use crate::lower::Cloud;
use crate::nodes::{Context, LooksUp, Lowered, Sequel, file_fault};

impl LooksUp for SampleImage {
    fn lower<'a>(&'a self, cx: &Context<'a>, cloud: &mut Cloud) -> Result<Lowered<'a>> {
        let (trace, origin, decoding) = (cloud.trace, cx.exec.origin(), self.decoding(cx));
        self.check()?;
        let picture = cx.files.picture(&self.path, decoding, cx.exec).map_err(file_fault)?;
        let Picture::Whole(raster) = &picture else { return Ok(Lowered::Declined) };
        let channels = &self.channels(&picture)?;
        if self.no_data == NoData::Mark
            || self.suspected_hole(raster.extremes).is_some()
            || self.placed(cx, &picture)?.is_some()
        {
            return Ok(Lowered::Declined);
        }
        cloud.attributes().require_f32("P", 3)?;
        let ([x, _, z], sampler) = (cloud.offsets()?, self.sampler(&picture, origin));
        let traced = TracedSampler::new(trace, sampler, [x, z]);
        let pixels =
            Vec::from_iter(channels.iter().map(|&it| PixelLookup::of(raster, it, self.reading())));
        let values = Vec::from_iter(pixels.iter().map(|pixels| traced.value(pixels)));
        let extent = trace.uniform(self.bounds_max.y - self.bounds_min.y);
        // Whatever is not finite is the kernel's to mend or to refuse.
        values.iter().for_each(|value| trace.require(value.narrow().is_finite()));

        if self.set_height {
            let height =
                trace.uniform(self.bounds_min.y) + extent * values[0] - trace.uniform(origin.y);
            trace.require(height.narrow().is_finite());
            cloud.outdate_normals(IDENTITY);
            cloud.write_word("P", 1, height.narrow().as_word());
        }
        if !self.name.is_empty() {
            let shape = Shape::f32(values.len());
            let old = cloud.attributes().shaped(&self.name, shape);
            let column = old.map_or(Column::zeroed(&self.name, shape), |it| {
                it.with_planes(it.planes().to_vec())
            });
            cloud.set_slot(column, values.iter().map(|value| value.narrow().as_word()))?;
        }
        let has_slopes = !self.normal_attr.is_empty();
        if has_slopes {
            let rise = traced.slope(&pixels[0]).map(|slope| slope * extent);
            rise.iter().for_each(|rise| trace.require(rise.narrow().is_finite()));
            let [across, down] = rise.map(|rise| trace.literal(0.0) - rise);
            let length = (across * across + 1.0 + down * down).sqrt();
            let normal =
                [across, trace.literal(1.0), down].map(|it| (it / length).narrow().as_word());
            cloud.set_slot(Column::zeroed(&self.normal_attr, Shape::f32(3)), normal)?;
        }

        let places = Places::Positions(Vectors::constant(DVec3::ZERO));
        let probe =
            Probe { sampler, places, len: 0, channels, reading: self.reading(), has_slopes };
        self.warn(cx, &Read { picture: &picture, probe, placed: None }, raster.extremes)?;
        if !cx.files.notes_reads() {
            return Ok(Lowered::Done);
        }
        let place = [x, z].map(|it| it.as_word());
        Ok(Lowered::Then(Box::new(Footprint {
            node: self,
            ends: [Fold::Least, Fold::Greatest].map(|fold| place.map(|it| trace.tally(fold, it))),
            planes: place.map(|it| trace.store(it)),
            stage: trace.stage(),
            picture,
            decoding,
            sampler,
        })))
    }
}

/// Notes which pixels the points read. Their bounds mostly tell, so a device need not send them back.
struct Footprint<'a> {
    node: &'a SampleImage,
    picture: Picture,
    decoding: Decoding,
    sampler: Sampler,
    stage: usize,
    /// The least and the greatest x and z.
    ends: [[Tally; 2]; 2],
    planes: [usize; 2],
}

impl Footprint<'_> {
    fn has_slopes(&self) -> bool {
        !self.node.normal_attr.is_empty()
    }

    fn by_bounds(&self, results: &Results) -> Option<Vec<Rectangle>> {
        let [min, max] = self.ends.map(|corner| {
            let [x, z] = corner.map(|it| f32::from_bits(it.word(&results.tallies)).into());
            DVec3::new(x, 0.0, z)
        });
        let len = results.counts[self.stage];
        let bounds = if len == 0 { Aabb::EMPTY } else { Aabb { min, max } };
        self.sampler.cover_within(bounds, len, self.has_slopes())
    }
}

impl Sequel for Footprint<'_> {
    fn reads(&self, results: &Results) -> Vec<Plane> {
        let planes = self.planes.iter().map(|&plane| results.planes[plane].clone());
        if self.by_bounds(results).is_some() { Vec::new() } else { planes.collect() }
    }

    fn finish(&self, cx: &Context, results: &Results) {
        let by_points = || {
            let [x, z] = self.planes.map(|plane| Numbers::new(Type::F32, &results.planes[plane]));
            let points = Vectors([x, Numbers::Constant(0.0), z]);
            self.sampler.cover(|it| points.get(it), results.counts[self.stage], self.has_slopes())
        };
        let pixels = || self.by_bounds(results).unwrap_or_else(by_points);
        cx.files.note_pixels(&self.node.path, self.decoding, &self.picture, pixels);
    }
}
