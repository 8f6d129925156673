//! `splineSample`: evenly spaced points along all polylines as one curve.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Domain, Geometry, PRIMTYPE, Plane, Type};
use pcg_kernels::paths::sample::{Joined, Pitch};
use pcg_kernels::paths::{Blocks, carry};

use super::columns::{check_sample_arc, forbid, indexed_seeds, sampled_cloud, write_optional};
use super::resample::Placement;
use crate::nodes::{Context, Kernel, Outputs, Pin, declare, one};

declare! {
    /// Places evenly spaced points along all the polylines, taken one after another as one curve.
    /// They get `tangent`, `curveU` and their polyline's primitive attributes, and no topology.
    struct SplineSample("splineSample", Sampler, [Pin::IN], [Pin::OUT]) as Kernel {
        /// Whether `count` or `spacing` places the samples.
        mode: Placement = Placement::Count;
        /// The samples in all.
        count: i64 = 10, at_least(1.0);
        /// The arc between samples. None is added at the far end.
        spacing: f64 = 1.0, at_least(0.0);
        /// If set, a detail attribute for the length of the line through the samples.
        sampled_length_attr: String = "";
        /// If set, a point attribute for the distance along that line.
        sample_arc_attr: String = "";
    }
}

impl Kernel for SplineSample {
    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, input) = (cx.exec, cx.geometry_or_empty("in")?);
        forbid(&[("sampledLengthAttr", &self.sampled_length_attr)], PRIMTYPE)?;
        check_sample_arc(input, &self.sample_arc_attr)?;
        let pitch = match self.mode {
            Placement::Count => Pitch::Count(self.count as f64),
            Placement::Spacing => Pitch::Spacing(self.spacing),
        };
        let Joined { samples, lines, blocks, is_ring } = Joined::sample(exec, input, pitch)?;
        let len = blocks.total();
        let seeds = indexed_seeds(exec, cx.seed, len)?;
        let mut output = Geometry::cloud(sampled_cloud(len, &samples, seeds)?);
        if !(self.sample_arc_attr.is_empty() && self.sampled_length_attr.is_empty()) {
            let chords = samples.chords(exec, &Blocks::starting_at(exec, &[0], len)?)?;
            let length = || Ok(Plane::uniform(chords.length(0..len, is_ring) as f32));
            write_optional(output.points_mut(), &self.sample_arc_attr, Type::F32, || {
                chords.arcs(exec)
            })?;
            write_optional(
                &mut output[Domain::Detail],
                &self.sampled_length_attr,
                Type::F32,
                length,
            )?;
        }
        carry(exec, input, output.points_mut(), &blocks, |line| lines.get(line).primitive)?;
        one(output)
    }
}
