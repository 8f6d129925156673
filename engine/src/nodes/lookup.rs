//! Kernels that can also join a pipeline, because each point only asks about its own place.

use std::sync::Arc;

use pcg_kernels::Result;
use pcg_kernels::geometry::{Column, Domain, Geometry, Plane, Type};
use pcg_kernels::tape::{F32, F64, LOOKUP_STEPS, Results, U32, WordList};

use super::Context;
use crate::gpu::Share;
use crate::lower::Cloud;
use crate::param::Scalar;

/// With more points than this a kernel's passes cost nothing to start, and it can sort its queries.
const MANY_POINTS: usize = 1 << 17;
/// An index over all of a source with more vertices than this is built once it is asked for twice.
/// Until then a kernel indexes the part that is near.
const MANY_VERTICES: usize = 1 << 14;

/// The usual cases of a kernel, on the tape. The kernel does the others, and names every fault.
pub(crate) trait LooksUp: Send + Sync {
    /// Whether it drops points.
    fn filters(&self) -> bool {
        false
    }

    /// Records the node's work on the points of `in`, which `cx` may not hold.
    fn lower<'a>(&'a self, cx: &Context<'a>, cloud: &mut Cloud) -> Result<Lowered<'a>>;
}

pub(crate) enum Lowered<'a> {
    /// It needs its kernel, and has left the cloud's attributes as they were.
    Declined,
    Done,
    /// It has more to do once the tape has run.
    Then(Box<dyn Sequel + 'a>),
}

pub(crate) trait Sequel: Send + Sync {
    /// Those of the results' planes that it must have on the host.
    fn reads(&self, _results: &Results) -> Vec<Plane> {
        Vec::new()
    }

    fn finish(&self, cx: &Context, results: &Results);
}

/// Whether a geometry's `P` is f32, or it has no points.
fn has_plain_positions(geometry: &Geometry) -> bool {
    geometry.points().is_empty() || geometry.points().require_f32("P", 3).is_ok()
}

impl<'a> Context<'a> {
    /// The geometry on `source`, if a cloud can search its points or its triangles on the tape.
    pub(super) fn searched_points(&self, cloud: &Cloud) -> Result<Option<&'a Geometry>> {
        let source = self.geometry_or_empty("source")?;
        let steps = (cloud.attributes().len() * LOOKUP_STEPS) as f64;
        let suits = cloud.attributes().require_f32("P", 3).is_ok()
            && has_plain_positions(source)
            && source.points().len() <= MANY_POINTS
            && self.exec.admit_work(steps, "steps").is_ok();
        Ok(suits.then_some(source))
    }

    /// The same for its paths and polygons.
    pub(super) fn searched_shapes(&self, cloud: &Cloud) -> Result<Option<&'a Geometry>> {
        #[derive(PartialEq)]
        struct Asked;
        let suits = |source: &&Geometry| {
            (cloud.attributes().len() <= MANY_POINTS || self.runner.gpu.share == Share::All)
                && (source.topology().vertex_points.len() <= MANY_VERTICES
                    || source.derived().recurs(Asked))
        };
        Ok(self.searched_points(cloud)?.filter(suits))
    }
}

impl<'t> Cloud<'t> {
    /// Each point's place, at height 0 if it is measured `in_plan`, and its limit.
    pub(super) fn query(
        &mut self,
        in_plan: bool,
        limit: &Scalar,
    ) -> Result<([U32<'t>; 3], F64<'t>)> {
        let [x, y, z] = self.offsets()?;
        let y = if in_plan { self.trace.literal_f32(0.0) } else { y };
        Ok((F32::place([x, y, z]), self.param(limit)?[0].wide()))
    }

    /// Whether [`overlay`](Self::overlay) gives what the kernels' does, for a copy of a column.
    pub(super) fn may_copy(&self, column: &Column, name: &str) -> bool {
        let is_plain = |it: &Column| !it.marks().is_untyped && it.moves().is_none();
        let own = self.attributes().shaped(name, column.shape());
        is_plain(column)
            && own.is_none_or(|own| is_plain(own) && own.ty() != Type::String)
            && (self.exec().frame.is_none() || (column.name() == "P") == (name == "P"))
    }
}

/// Each plane of a column of a source's domain, to read by index.
pub(super) fn lists(
    source: &Geometry,
    domain: Domain,
    column: &Column,
) -> Result<Vec<Arc<WordList>>> {
    let list = |plane| WordList::kept(source.derived(), plane, source[domain].len());
    column.planes().iter().map(list).collect()
}
