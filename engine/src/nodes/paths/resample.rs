//! `pathResample`: each polyline again, through evenly spaced points.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Domain, Geometry, POLYLINE, PRIMTYPE, Type};
use pcg_kernels::paths::sample::{self, Pitch};
use pcg_kernels::paths::{ArcTable, CornerStations, Corners, Remainder, Stations, carry};

use super::columns::{
    carry_points, check_sample_arc, forbid, indexed_seeds, keep_primitives, require_distinct,
    sampled_cloud, write_optional,
};
use crate::nodes::{Context, Kernel, Outputs, Pin, declare, one};
use crate::param::{Edition, Scalar, choice};

choice!(
    pub(super) enum Placement {
        Count = "count",
        Spacing = "spacing",
    }
);
choice!(
    enum Fit {
        Exact = "exact",
        Ceil = "ceil",
        Round = "round",
        Floor = "floor",
    }
);
choice!(
    enum Align {
        Start = "start",
        Center = "center",
    }
);

declare! {
    /// Replaces each polyline by one through evenly spaced samples of it. The new points get
    /// `tangent`, `curveU` and their polyline's primitive attributes.
    struct PathResample("pathResample", Sampler, [Pin::IN], [Pin::OUT]) as Kernel {
        /// Whether `count` or `spacing` places the samples.
        mode: Placement = Placement::Count;
        /// The samples on each polyline.
        count: i64 = 10, at_least(2.0);
        /// The arc between samples. A field is read on the primitives.
        spacing: Scalar = 1.0, at_least(0.0);
        /// If set, a primitive attribute for the length of the input polyline.
        length_attr: String = "";
        /// If set, a primitive attribute for the arc between samples, or the longest such
        /// where corners make them differ.
        step_attr: String = "";
        /// If set, a primitive attribute for the length of the new polyline.
        resampled_length_attr: String = "";
        /// If set, a point attribute for the distance along the new polyline.
        sample_arc_attr: String = "";
        /// `exact` keeps to `spacing`. The others round the number of steps up, to the nearest or
        /// down, and then divide each polyline evenly. With `round`, one that is too short for
        /// `spacing` gets the fewest samples that make a path: 2, or 3 if it is closed.
        fit: Fit = Fit::Exact, added(), since(Edition::Third);
        /// Where an `exact` spacing leaves what is left over. With `start` it is the last step, and
        /// an open polyline keeps its end. With `center` half is cut from each end.
        align: Align = Align::Start, added(), since(Edition::Third);
        /// Point attributes to carry. Floats are interpolated, and the rest come from the nearer
        /// point.
        point_attrs: Vec<String> = [], added();
        /// Each point where this is not 0 stays a sample, and each stretch between such corners is
        /// divided as an open polyline would be. A closed polyline then starts on its first corner.
        corner: Scalar = 0.0, added();
        /// Each turn of more than this many degrees is a corner too.
        corner_angle: f64 = 180.0, at_least(0.0), at_most(180.0), added();
    }
}

impl PathResample {
    fn remainder(&self) -> Remainder {
        match (self.fit, self.align) {
            (Fit::Exact, Align::Start) => Remainder::AtEnd,
            (Fit::Exact, Align::Center) => Remainder::Split,
            (Fit::Ceil, _) => Remainder::Ceil,
            (Fit::Round, _) => Remainder::Round,
            (Fit::Floor, _) => Remainder::Floor,
        }
    }
}

impl Kernel for PathResample {
    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, input) = (cx.exec, cx.geometry_or_empty("in")?);
        let reports = [
            ("lengthAttr", self.length_attr.as_str()),
            ("stepAttr", &self.step_attr),
            ("resampledLengthAttr", &self.resampled_length_attr),
        ];
        require_distinct(&reports)?;
        forbid(&reports, PRIMTYPE)?;
        check_sample_arc(input, &self.sample_arc_attr)?;

        let table = ArcTable::of_possibly_empty(exec, input)?;
        let spacing = (self.mode == Placement::Spacing)
            .then(|| cx.scalar(&self.spacing, input, Domain::Primitive))
            .transpose()?;
        let pitch = spacing
            .as_ref()
            .map_or(Pitch::Count(self.count as f64), |s| Pitch::Spacing(s.numbers()));
        let stations = Stations::new(exec, &table, pitch, self.remainder())?;
        let (lines, marks) = (table.lines(), cx.scalar(&self.corner, input, Domain::Point)?);
        let corners = Corners { marks: marks.numbers(), angle: self.corner_angle };
        let cornered =
            corners.are_possible().then(|| CornerStations::new(exec, &stations, corners));
        let cornered = cornered.transpose()?;
        let (samples, blocks, blends) = match &cornered {
            Some(cornered) => cornered.resample(exec)?,
            None => {
                let (samples, blocks) = sample::resample(exec, &stations)?;
                let blends = (!self.point_attrs.is_empty())
                    .then(|| sample::blends(exec, &stations, &blocks));
                (samples, blocks, blends.transpose()?.unwrap_or_default())
            }
        };
        let is_measured =
            !(self.sample_arc_attr.is_empty() && self.resampled_length_attr.is_empty());
        let chords = is_measured.then(|| samples.chords(exec, &blocks)).transpose()?;

        let seeds = indexed_seeds(exec, cx.seed, blocks.total())?;
        let mut points = sampled_cloud(blocks.total(), &samples, seeds)?;
        if let Some(chords) = &chords {
            write_optional(&mut points, &self.sample_arc_attr, Type::F32, || chords.arcs(exec))?;
        }
        let carried = (&self.point_attrs[..], &[self.sample_arc_attr.as_str()][..]);
        carry_points(exec, input, carried, &blends, &mut points)?;
        carry(exec, input, &mut points, &blocks, |line| lines.get(line).primitive)?;

        let mut output = Geometry::cloud(points);
        output.set_primitives(sample::polylines_through(exec, lines, &blocks)?, POLYLINE);
        keep_primitives(exec, input, lines, &mut output)?;
        let primitives = &mut output[Domain::Primitive];
        let mut report = |name: &str, value: &(dyn Fn(usize) -> f64 + Sync)| {
            let values = || exec.collect(lines.len(), |line| value(line) as f32);
            write_optional(primitives, name, Type::F32, values)
        };
        report(&self.length_attr, &|line| table.curve(line).length())?;
        if let Some(chords) = &chords {
            let length = |line| chords.length(blocks.range(line), lines.get(line).is_closed());
            report(&self.resampled_length_attr, &length)?;
        }
        report(&self.step_attr, &|line| {
            cornered.as_ref().map_or_else(|| stations.step(line), |it| it.step(line))
        })?;
        one(output)
    }
}
