//! `pathClip`: the stretches of each polyline where a field is not negative.

use pcg_kernels::geometry::{Attributes, Domain, Geometry, POLYLINE, Type};
use pcg_kernels::paths::Polylines;
use pcg_kernels::paths::clip::{Crossings, Runs};
use pcg_kernels::paths::sample::Chords;
use pcg_kernels::{Result, ensure};

use super::columns::{require_distinct, write_optional};
use crate::Field;
use crate::field::Term;
use crate::lower::Evaluated;
use crate::nodes::{Context, Kernel, Outputs, Pin, declare, one};
use crate::param::Scalar;

declare! {
    /// Keeps the runs of each polyline on which a field is 0 or more, with a new point wherever it
    /// is cut. Only a segment with one end kept is cut, so resample a path whose gaps are shorter
    /// than its segments.
    struct PathClip("pathClip", Filter, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The path is kept where this is 0 or more. It is also read between points, where f32
        /// attributes are interpolated, so it may not use `index` or `fraction`.
        field: Scalar = 0.0;
        /// Shorter runs are dropped.
        min_length: f64 = 0.0, at_least(0.0);
        /// If set, an i32 primitive attribute that numbers each polyline's runs from 0.
        run_index_attr: String = "";
        /// If set, a primitive attribute for the length of each run.
        length_attr: String = "";
        /// If set, a point attribute for the distance from the start of its run.
        arc_attr: String = "";
    }
}

impl Kernel for PathClip {
    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, input) = (cx.exec, cx.geometry_or_empty("in")?);
        require_distinct(&[
            ("runIndexAttr", &self.run_index_attr),
            ("lengthAttr", &self.length_attr),
        ])?;
        ensure!(
            !self.field.field().is_some_and(Field::counts_elements),
            "param \"field\" uses `index` or `fraction`, but is also read between points, where \
             they have no value; store it in an f32 attribute with setAttribute, and read that"
        );
        let (points, position) = (input.points(), input.points().require_vector("P")?);
        let lines = Polylines::unless_empty(exec, input)?;

        let values = cx.scalar(&self.field.rounded(), input, Domain::Point)?;
        let mut crossings = Crossings::find(exec, &lines, values.numbers(), cx.seed)?;
        if let Some(field) = self.field.field() {
            let unguarded = self.field.unguarded();
            let probe = |probes| cx.scalar(&unguarded, &Geometry::cloud(probes), Domain::Point);
            crossings.search(exec, &columns_read(field, points), probe, Evaluated::numbers)?;
        }
        let runs = Runs::between(exec, &crossings, (position, points.len()), self.min_length)?;

        let mut output = Geometry::cloud(runs.points(exec, points)?);
        output.set_primitives(runs.polylines(exec)?, POLYLINE);
        let (primitives, by_line) = (&mut output[Domain::Primitive], &runs.by_line);
        runs.carry(exec, input, primitives)?;
        let ranks = || by_line.collect(exec, |_, rank| rank as i32);
        write_optional(primitives, &self.run_index_attr, Type::I32, ranks)?;
        if !(self.length_attr.is_empty() && self.arc_attr.is_empty()) {
            let placed = output.points().require("P")?.clone();
            let chords = Chords::through(exec, placed.vectors(), &runs.blocks)?;
            let lengths = || exec.collect(by_line.total(), |run| runs.length(&chords, run) as f32);
            write_optional(&mut output[Domain::Primitive], &self.length_attr, Type::F32, lengths)?;
            write_optional(output.points_mut(), &self.arc_attr, Type::F32, || chords.arcs(exec))?;
        }
        output[Domain::Detail] = input[Domain::Detail].gather(exec, &[0])?;
        one(output)
    }
}

/// The columns that a field reads, which are all that its probes need.
fn columns_read(field: &Field, points: &Attributes) -> Attributes {
    let mut read = Attributes::new(Domain::Point, points.len());
    let names = field.all_terms().flat_map(Term::attributes);
    names.filter_map(|name| points.get(name)).for_each(|column| read.set(column.clone()));
    read
}
