//! Finding a place on a mesh for each point of a cloud, and reading attributes there.

use std::convert::identity;
use std::hash::Hash;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::Triangles;
use super::bundle::Bundle;
use super::triangles::{ray_bounds, ray_hit, uv_bounds, uv_weights};
use crate::geometry::{Column, Domain, Numbers, Plane, Type, Vectors};
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::spatial::effort::{Searches, first_alike};
use crate::spatial::{Aabb, Bvh, MISS, Steps, coherent_order};
use crate::{Exec, Result};

/// Where each point of a cloud met a mesh, if it did.
#[derive(Debug)]
pub struct SurfaceHits<'a> {
    triangles: &'a Triangles<'a>,
    /// In the order that they were searched for, so near ones are together.
    hits: Buffer<Hit>,
    picks: Buffer<u32>,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Hit {
    weights: [f64; 3],
    triangle: u32,
    /// 0 if the point met nothing, and the rest is then a stand-in.
    found: u32,
}

impl Hit {
    const NONE: Self = Self { weights: [1.0, 0.0, 0.0], triangle: 0, found: 0 };

    fn new(triangle: u32, weights: [f64; 3]) -> Self {
        let weights = weights.map(|weight| if weight < 0.0 { 0.0 } else { weight });
        let scale = 1.0 / (weights[0] + weights[1] + weights[2]);
        Self { weights: weights.map(|weight| weight * scale), triangle, found: 1 }
    }
}

impl<'a> SurfaceHits<'a> {
    /// The lowest triangle that holds each of `len` UVs. The mesh's are on the domain given.
    pub fn by_uv(
        exec: &Exec,
        triangles: &'a Triangles,
        (mesh_uvs, domain): (&Column, Domain),
        (uvs, len): (&Column, usize),
    ) -> Result<Self> {
        fn planar(uvs: &Column) -> Vectors<'_> {
            Vectors([uvs.numbers(0), uvs.numbers(1), Numbers::Constant(0.0)])
        }
        let shapes = Shapes::new(exec, triangles, planar(mesh_uvs), domain)?;
        Self::search(exec, triangles, &shapes, Places(planar(uvs)), (planar(uvs), len))
    }

    /// The first triangle along each of `len` rays, the lowest on a tie. A limit counts if above 0.
    pub fn by_ray(
        exec: &Exec,
        triangles: &'a Triangles,
        (origins, len): (Vectors, usize),
        directions: Vectors,
        limits: Numbers,
    ) -> Result<Self> {
        let positions = triangles.geometry.points().require_f32("P", 3)?.vectors();
        let shapes = Shapes::new(exec, triangles, positions, Domain::Point)?;
        Self::search(exec, triangles, &shapes, Rays { origins, directions, limits }, (origins, len))
    }

    /// Finds the hit of every point at a finite place.
    fn search<M: Mapping>(
        exec: &Exec,
        triangles: &'a Triangles,
        shapes: &Shapes,
        mapping: M,
        (places, len): (Vectors, usize),
    ) -> Result<Self> {
        let tree = Bvh::new(exec, shapes.0.len(), |t| M::bounds(shapes.get(t as u32)))?;
        let (order, meter) =
            (coherent_order(exec, places, len)?, Meter::work(exec, "triangles to test"));
        let hits = MeshSearches { shapes, tree, mapping }.answer(exec, &meter, &order)?;
        let mut picks = exec.filled(len, MISS)?;
        let by_point = &mut *picks;
        let found = hits.iter().zip(order.iter().zip(0..)).filter(|(hit, _)| hit.found != 0);
        found.for_each(|(_, (&point, place))| by_point[point as usize] = place);
        Ok(Self { triangles, hits, picks })
    }

    /// For each point, its element of a [`sample`](Self::sample)d column, or [`MISS`].
    pub fn picks(&self) -> &[u32] {
        &self.picks
    }

    /// Reads a column of the mesh at the hits. Floats on points and vertices are blended, and
    /// anything else is copied from the heaviest corner.
    pub fn sample(&self, exec: &Exec, column: &Column, domain: Domain) -> Result<Column> {
        let hits = &*self.hits;
        interpolate(exec, (column, domain), hits.len(), |place| {
            (self.triangles.corners(hits[place].triangle as usize, domain), hits[place].weights)
        })
    }
}

/// A column at `len` places, each of which is three of its elements and their weights. Floats on points
/// and vertices are blended, and anything else is copied from the first of the heaviest.
pub(crate) fn interpolate(
    exec: &Exec,
    (column, domain): (&Column, Domain),
    len: usize,
    at: impl Fn(usize) -> ([usize; 3], [f64; 3]) + Sync,
) -> Result<Column> {
    if column.ty() != Type::F32 || domain == Domain::Primitive {
        let heaviest = |place| {
            let (corners, weights) = at(place);
            corners[(1..3).fold(0, |best, k| if weights[k] > weights[best] { k } else { best })]
                as u32
        };
        return column.gather(exec, &exec.collect(len, heaviest)?);
    }
    let blend = |component| {
        let values = column.numbers(component);
        exec.collect(len, |place| {
            let (corners, weights) = at(place);
            let [a, b, c] = corners.map(|k| values.get(k));
            (weights[0] * a + weights[1] * b + weights[2] * c) as f32
        })
    };
    let planes = (0..column.width()).map(|component| blend(component).map(Plane::from));
    Ok(column.with_planes(planes.collect::<Result<Vec<_>>>()?))
}

/// Every triangle's corners side by side, so that testing one reads one place in memory.
struct Shapes(Buffer<[Vec3; 3]>);

impl Shapes {
    /// `corners` must be f32.
    fn new(exec: &Exec, triangles: &Triangles, corners: Vectors, domain: Domain) -> Result<Self> {
        let shape = |t| triangles.corners(t, domain).map(|corner| corners.get(corner).as_vec3());
        exec.collect(triangles.primitives.len(), shape).map(Self)
    }

    #[inline]
    fn get(&self, triangle: u32) -> [DVec3; 3] {
        self.0[triangle as usize].map(|corner| corner.as_dvec3())
    }
}

/// A way from each point to a place on a mesh.
trait Mapping: Sync {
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
struct Places<'a>(Vectors<'a>);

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

struct Rays<'a> {
    origins: Vectors<'a>,
    directions: Vectors<'a>,
    limits: Numbers<'a>,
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
        let (origin, heading) = (self.origins.get(point), self.directions.get(point));
        let length = Some(heading.length()).filter(|&l| l > 0.0 && l.is_finite())?;
        let direction = heading / length;
        let limit = Some(self.limits.get(point)).filter(|&l| l > 0.0).unwrap_or(f64::INFINITY);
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
    shapes: &'a Shapes,
    tree: Bvh,
    mapping: M,
}

impl<M: Mapping> Searches for MeshSearches<'_, M> {
    type Answer = Hit;
    /// A tree without the triangles that repeat a lower one, and the bundle below each of its nodes.
    type Fitted = (Bvh, Buffer<Bundle>);

    fn items(&self) -> usize {
        self.tree.items().len()
    }

    fn fit(&self, exec: &Exec) -> Result<Self::Fitted> {
        let (shapes, len) = (self.shapes, self.shapes.0.len());
        let firsts = &*first_alike(exec, len, |t| bytemuck::cast::<_, [u32; 9]>(shapes.0[t]))?;
        let bounds = |t: usize| M::bounds(shapes.get(t as u32)).filter(|_| firsts[t] as usize == t);
        let tree = Bvh::new(exec, len, bounds)?;
        let bundles =
            tree.summarise(exec, |items| Bundle::of(items.iter().map(|&t| shapes.get(t))))?;
        Ok((tree, bundles))
    }

    fn key(&self, point: usize) -> impl Hash + Eq {
        self.mapping.key(point)
    }

    #[inline]
    fn find(&self, point: usize, fitted: Option<&Self::Fitted>, steps: &mut Steps) -> Hit {
        let (tree, bundles) = fitted.map_or((&self.tree, None), |(tree, all)| (tree, Some(&**all)));
        self.mapping.hit(point, self.shapes, tree, bundles, steps).unwrap_or(Hit::NONE)
    }
}
