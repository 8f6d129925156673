//! A tree over shapes, and searching it for many queries.

use std::hash::Hash;
use std::ops::ControlFlow;
use std::sync::Arc;

use bytemuck::Pod;
use glam::DVec3;

use super::queries::Queries;
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::spatial::effort::Searches;
use crate::spatial::{Aabb, Bvh, OrientedBox, Steps};
use crate::{Exec, Result};

/// The steps that a search may take for a whole zone. Past them, each query is left to itself.
pub(super) const ZONE_STEPS: Steps = Steps { taken: 0, allowed: 256 };

/// Numbered shapes.
pub(super) trait Shapes: Send + Sync {
    fn count(&self) -> usize;

    /// Points whose convex hull holds a shape.
    fn hull(&self, shape: usize) -> impl Iterator<Item = DVec3> + Clone;

    /// For each shape the first that is just like it, if a search can do without the others.
    fn first_alike(&self, _exec: &Exec) -> Result<Option<Buffer<u32>>> {
        Ok(None)
    }
}

/// Shapes in a tree of boxes.
#[derive(Debug)]
pub(super) struct Index<S> {
    pub shapes: Arc<S>,
    pub tree: Bvh,
    /// A closer box for each node, once searches have proved long.
    fitted: Option<Buffer<OrientedBox>>,
}

impl<S: Shapes> Index<S> {
    pub fn new(exec: &Exec, shapes: S) -> Result<Self> {
        Self::of_some(exec, Arc::new(shapes), |_| true)
    }

    fn of_some(exec: &Exec, shapes: Arc<S>, keeps: impl Fn(usize) -> bool + Sync) -> Result<Self> {
        let bounds = |shape| keeps(shape).then(|| Aabb::around(shapes.hull(shape)));
        Ok(Self { tree: Bvh::new(exec, shapes.count(), bounds)?, shapes, fitted: None })
    }

    #[inline(always)]
    fn floor(&self, node: usize, bounds: &Aabb, point: DVec3) -> f64 {
        let floor = bounds.distance_squared(point);
        self.fitted.as_ref().map_or(floor, |boxes| floor.max(boxes[node].distance_squared(point)))
    }

    /// The shape of least `cost` up to `limit`, the lowest on a tie. No shape may cost less than the
    /// square of its distance.
    #[inline]
    pub fn cheapest(
        &self,
        point: DVec3,
        limit: f64,
        steps: &mut Steps,
        mut cost: impl FnMut(usize) -> Option<f64>,
    ) -> Option<(u32, f64)> {
        let floor = |node: usize, bounds: &Aabb| Some(self.floor(node, bounds, point));
        self.tree.cheapest(limit, steps, floor, |shape| cost(shape as usize))
    }

    /// Whether a shape passes `test`, which is tried on all within `reach` and on a few more. It is
    /// also true once the steps have run out.
    #[inline]
    pub fn any(
        &self,
        point: DVec3,
        reach: f64,
        steps: &mut Steps,
        mut test: impl FnMut(usize, &mut Steps) -> bool,
    ) -> bool {
        let (reach, mut nodes) = (reach * (1.0 + 1e-9) + 1e-12 * point.abs().max_element(), 0);
        let room = steps.allowed.saturating_sub(steps.taken);
        let enters = |node: usize, bounds: &Aabb| {
            nodes += 1;
            nodes <= room && self.floor(node, bounds, point) <= reach * reach
        };
        let flow = self.tree.visit(enters, |shape| {
            steps.taken += 1;
            let is_over = test(shape as usize, steps);
            if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        steps.taken += nodes;
        flow.is_break() || steps.taken > steps.allowed
    }

    /// What `find` gives for each of the `listed` queries, from its position and its limit.
    pub fn answer<A: Pod + Send + Sync>(
        &self,
        exec: &Exec,
        queries: &Queries,
        listed: &[u32],
        find: impl Fn(&Self, DVec3, f64, &mut Steps) -> A + Sync,
    ) -> Result<Buffer<A>> {
        let meter = Meter::work(exec, "comparisons of points with the source");
        Asking { index: self, queries, find }.answer(exec, &meter, listed)
    }
}

struct Asking<'a, S, F> {
    index: &'a Index<S>,
    queries: &'a Queries<'a>,
    find: F,
}

impl<S: Shapes, A, F> Searches for Asking<'_, S, F>
where
    A: Pod + Send + Sync,
    F: Fn(&Index<S>, DVec3, f64, &mut Steps) -> A + Sync,
{
    type Answer = A;
    type Fitted = Index<S>;

    fn items(&self) -> usize {
        self.index.shapes.count()
    }

    fn fit(&self, exec: &Exec) -> Result<Self::Fitted> {
        let shapes = &self.index.shapes;
        let firsts = shapes.first_alike(exec)?;
        let is_first = |shape: usize| firsts.as_ref().is_none_or(|it| it[shape] as usize == shape);
        let index = Index::of_some(exec, Arc::clone(shapes), is_first)?;
        let around = |below: &[u32]| {
            OrientedBox::around(below.iter().flat_map(|&shape| shapes.hull(shape as usize)))
        };
        Ok(Index { fitted: Some(index.tree.summarise(exec, around)?), ..index })
    }

    fn key(&self, query: usize) -> impl Hash + Eq {
        self.queries.get(query).extend(self.queries.limits.get(query)).to_array().map(f64::to_bits)
    }

    #[inline]
    fn find(&self, query: usize, fitted: Option<&Self::Fitted>, steps: &mut Steps) -> A {
        let (point, limit) = (self.queries.get(query), self.queries.limits.get(query));
        (self.find)(fitted.unwrap_or(self.index), point, limit, steps)
    }
}
