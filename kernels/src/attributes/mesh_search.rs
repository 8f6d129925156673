//! Searching a tree of triangles for the one that a UV or a ray meets.

use std::convert::identity;
use std::hash::Hash;
use std::sync::Arc;

use glam::DVec3;

use super::bundle::Bundle;
use super::shapes::Shapes;
use super::triangles::{Hit, ray_bounds, ray_direction, ray_hit, ray_limit, uv_bounds, uv_weights};
use crate::geometry::{Geometry, Numbers, Vectors};
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::spatial::effort::{Searches, first_alike};
use crate::spatial::{Aabb, Bvh, Steps};
use crate::{Exec, Result};

/// The hit of each of the `points`, which must be at finite places, on one of a mesh's `shapes`.
pub(super) fn search<M: Mapping>(
    exec: &Exec,
    (mesh, shapes): (&Geometry, &Shapes),
    mapping: M,
    points: &[u32],
) -> Result<Buffer<Hit>> {
    let build = || Bvh::new(exec, shapes.len(), |t| M::bounds(shapes.get(t as u32)));
    let tree = &*mesh.derived().get(shapes.key.clone(), build)?;
    let meter = Meter::work(exec, "triangles to test");
    MeshSearches { mesh, shapes, tree, mapping }.answer(exec, &meter, points)
}

/// A way from each point to a place on a mesh.
pub(super) trait Mapping: Sync {
    /// The box that a hit on a triangle lies in, unless it is degenerate.
    fn bounds(corners: [DVec3; 3]) -> Option<Aabb>;

    /// All that a point's hit depends on.
    fn key(&self, point: usize) -> impl Hash + Eq;

    /// A point's hit. `bundles` has one for each node of the tree.
    fn hit(
        &self,
        point: usize,
        shapes: &Shapes,
        tree: &Bvh,
        bundles: Option<&[Bundle]>,
        steps: &mut Steps,
    ) -> Option<Hit>;
}

/// Places in the XY plane.
pub(super) struct Places<'a>(pub Vectors<'a>);

impl Mapping for Places<'_> {
    #[inline]
    fn bounds(corners: [DVec3; 3]) -> Option<Aabb> {
        uv_bounds(corners)
    }

    fn key(&self, point: usize) -> impl Hash + Eq {
        self.0.get(point).to_array().map(f64::to_bits)
    }

    #[inline]
    fn hit(
        &self,
        point: usize,
        shapes: &Shapes,
        tree: &Bvh,
        bundles: Option<&[Bundle]>,
        steps: &mut Steps,
    ) -> Option<Hit> {
        let place = self.0.get(point);
        // Every hit costs the same, so only a lower triangle can replace one.
        let mut lowest = u32::MAX;
        let cost = |triangle: u32| {
            if lowest < triangle {
                return None;
            }
            let weights = uv_weights(shapes.get(triangle), place)?;
            lowest = triangle;
            Some((0.0, weights))
        };
        let upright = |_, bounds: &Aabb| bounds.contains(place).then_some(0.0);
        // A search of its own keeps the common case's test small enough to be inlined.
        let (triangle, _, weights) = match bundles {
            None => tree.cheapest_with(0.0, steps, upright, cost)?,
            Some(bundles) => {
                let floor = |node: usize, bounds: &Aabb| {
                    upright(node, bounds).filter(|_| bundles[node].may_hold(place))
                };
                tree.cheapest_with(0.0, steps, floor, cost)?
            }
        };
        // Adding zero turns a weight of -0 into 0. A ray's weights keep their sign.
        Some(Hit::new(triangle, weights.map(|weight| weight + 0.0)))
    }
}

pub(super) struct Rays<'a> {
    pub origins: Vectors<'a>,
    pub directions: Vectors<'a>,
    pub limits: Numbers<'a>,
}

impl Mapping for Rays<'_> {
    #[inline]
    fn bounds(corners: [DVec3; 3]) -> Option<Aabb> {
        ray_bounds(corners)
    }

    fn key(&self, point: usize) -> impl Hash + Eq {
        let ray =
            [self.origins, self.directions].map(|all| all.get(point).to_array().map(f64::to_bits));
        (ray, self.limits.get(point).to_bits())
    }

    #[inline]
    fn hit(
        &self,
        point: usize,
        shapes: &Shapes,
        tree: &Bvh,
        bundles: Option<&[Bundle]>,
        steps: &mut Steps,
    ) -> Option<Hit> {
        let (origin, limit) = (self.origins.get(point), ray_limit(self.limits.get(point)));
        let direction = ray_direction(self.directions.get(point))?;
        let cost = |triangle| ray_hit(shapes.get(triangle), origin, direction);
        let upright = identity(
            #[inline(always)]
            |_, bounds: &Aabb| bounds.entry(origin, direction, limit),
        );
        let (triangle, _, weights) = match bundles {
            None => tree.cheapest_with(limit, steps, upright, cost)?,
            Some(bundles) => {
                let floor = |node: usize, bounds: &Aabb| {
                    Some(bundles[node].entry(origin, direction)?.max(upright(node, bounds)?))
                };
                tree.cheapest_with(limit, steps, floor, cost)?
            }
        };
        Some(Hit::new(triangle, weights))
    }
}

struct MeshSearches<'a, M> {
    mesh: &'a Geometry,
    shapes: &'a Shapes,
    tree: &'a Bvh,
    mapping: M,
}

impl<M: Mapping> Searches for MeshSearches<'_, M> {
    type Answer = Hit;
    /// A tree without the triangles that repeat a lower one, and the bundle below each of its nodes.
    type Fitted = Arc<(Bvh, Buffer<Bundle>)>;

    fn items(&self) -> usize {
        self.tree.items().len()
    }

    fn fit(&self, exec: &Exec) -> Result<Self::Fitted> {
        let (shapes, len) = (self.shapes, self.shapes.len());
        self.mesh.derived().get(shapes.key.clone(), || {
            let firsts =
                &*first_alike(exec, len, |t| bytemuck::cast::<_, [u32; 9]>(shapes.corners()[t]))?;
            let bounds =
                |t: usize| M::bounds(shapes.get(t as u32)).filter(|_| firsts[t] as usize == t);
            let tree = Bvh::new(exec, len, bounds)?;
            let bundles =
                tree.summarise(exec, |items| Bundle::of(items.iter().map(|&t| shapes.get(t))))?;
            Ok((tree, bundles))
        })
    }

    fn key(&self, point: usize) -> impl Hash + Eq {
        self.mapping.key(point)
    }

    #[inline]
    fn find(&self, point: usize, fitted: Option<&Self::Fitted>, steps: &mut Steps) -> Hit {
        let (tree, bundles) =
            fitted.map_or((self.tree, None), |fitted| (&fitted.0, Some(&*fitted.1)));
        self.mapping.hit(point, self.shapes, tree, bundles, steps).unwrap_or(Hit::NONE)
    }
}
