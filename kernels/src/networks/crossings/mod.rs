//! Where segments cross in space.
//!
//! Short segments are paired through a tree of their boxes. The boxes of long, slanted ones overlap
//! whether or not the segments come near each other, so those go through a `partition` of space.
//! Either way the answer is that of testing every `pair`.

mod pair;
mod partition;
mod plane;

use std::ops::ControlFlow;

use crate::geometry::Geometry;
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::sort::sort_by;
use crate::spatial::{Aabb, Bvh, effort};
use crate::{Exec, Fault, MORSEL, Result, ensure};
use pair::Segment;
pub use pair::{Crossing, CrossingRule, Endpoints};

/// The tree serves while a search of it takes no more steps than this on average.
const EASY_STEPS: usize = 256;
/// What a crossing takes at most: its pair, and its point's columns.
const BYTES_EACH: usize = 64;

/// The crossings of a geometry's segments, by ascending first and then second primitive.
#[derive(Debug)]
pub struct Crossings {
    rule: CrossingRule,
    segments: Buffer<Segment>,
    /// Places in `segments`.
    pairs: Buffer<[u32; 2]>,
}

impl Crossings {
    /// A segment is a primitive of two vertices at different positions.
    pub fn of(exec: &Exec, geometry: &Geometry, rule: CrossingRule) -> Result<Self> {
        let buffer = segments(exec, geometry)?;
        let (segments, quota) = (&*buffer, Quota::new(exec));
        let bounds = |segment: u32| segments[segment as usize].bounds(rule.tolerance);
        let tree = Bvh::new(exec, segments.len(), |segment| Some(bounds(segment as u32)))?;
        let is_hard = effort::mean_exceeds(segments.len(), EASY_STEPS, |segment| {
            exec.check().map(|()| visit_near(&tree, bounds(segment as u32), |_| ()))
        })?;
        let parts = if is_hard {
            drop(tree);
            partition::pairs(exec, segments, geometry.points().len(), rule, &quota)?
        } else {
            exec.workers.map(tree.items().chunks(MORSEL / 16), |items| {
                let mut pairs = Vec::new();
                for items in items.chunks(64) {
                    let (mut steps, before) = (0, pairs.len());
                    for &own in items {
                        steps += visit_near(&tree, bounds(own), |other| {
                            if own < other
                                && rule.crosses(&segments[own as usize], &segments[other as usize])
                            {
                                pairs.push([own, other]);
                            }
                        });
                    }
                    quota.spend(steps, pairs.len() - before)?;
                }
                Ok::<_, Fault>(pairs)
            })?
        };
        let mut pairs = exec.concat(&parts)?;
        drop(parts);
        sort_by(exec, &mut pairs, Ord::cmp)?;
        Ok(Self { rule, segments: buffer, pairs })
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.pairs.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    /// Gives the crossing with each number.
    pub fn reader<'a>(&'a self) -> impl Fn(usize) -> Crossing<'a> + Copy + Sync {
        let (rule, segments, pairs) = (self.rule, &*self.segments, &*self.pairs);
        move |index| Crossing { rule, segments: pairs[index].map(|it| &segments[it as usize]) }
    }
}

fn segments(exec: &Exec, geometry: &Geometry) -> Result<Buffer<Segment>> {
    let (positions, topology) =
        (geometry.points().require_vector("P")?.vectors(), geometry.topology());
    let (starts, counts, points) = (&*topology.starts, &*topology.counts, &*topology.vertex_points);
    let read = |primitive: usize| {
        let points = [0, 1].map(|end| points[starts[primitive] as usize + end]);
        Segment::new(primitive as u32, points, points.map(|point| positions.get(point as usize)))
    };
    let listed = &*exec.select(starts.len(), |primitive| {
        counts[primitive] == 2 && !read(primitive).is_a_point()
    })?;
    let segments = exec.collect(listed.len(), |place| read(listed[place] as usize))?;
    for segment in segments.iter() {
        ensure!(
            segment.ends.iter().all(|end| end.is_finite()),
            "primitive {} has an end whose \"P\" is not finite; correct it or filter it out",
            segment.primitive
        );
    }
    Ok(segments)
}

/// Visits the items whose boxes overlap `bounds`, and a few beside them. Returns the steps taken.
#[inline]
fn visit_near(tree: &Bvh, bounds: Aabb, mut visit: impl FnMut(u32)) -> usize {
    let (mut nodes, mut items) = (0, 0);
    let enters = |_: usize, other: &Aabb| {
        nodes += 1;
        bounds.overlaps(other)
    };
    let _ = tree.visit::<()>(enters, |item| {
        items += 1;
        visit(item);
        ControlFlow::Continue(())
    });
    nodes + items
}

/// The limits on steps and on crossings. Where both would be passed, the threads decide which is
/// first, so they share one refusal.
struct Quota<'a> {
    exec: &'a Exec<'a>,
    meters: [Meter<'a>; 2],
}

impl<'a> Quota<'a> {
    fn new(exec: &'a Exec<'a>) -> Self {
        let meters = [Meter::work(exec, "steps"), Meter::elements(exec, BYTES_EACH, "crossings")];
        Self { exec, meters }
    }

    fn spend(&self, steps: usize, crossings: usize) -> Result<()> {
        let mut amounts = self.meters.iter().zip([steps, crossings]).filter(|it| it.1 > 0);
        match amounts.try_for_each(|(meter, amount)| meter.run(|tally| tally.add(amount))) {
            Err(Fault::OverLimit(_)) => {
                let limits = self.exec.limits;
                Err(Fault::OverLimit(format!(
                    "more than {} crossings, or {} steps to find them, is over the limit; raise it \
                     with --max-elements and --max-bytes, or --max-work, or the same in Limits",
                    limits.elements().min(limits.bytes() / BYTES_EACH as u64),
                    limits.work()
                )))
            }
            other => other,
        }
    }
}
