//! Finding a place on a mesh for each point of a cloud, and reading attributes there.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::Triangles;
use super::triangles::{ray_bounds, ray_hit, uv_bounds, uv_weights};
use crate::geometry::{Column, Domain, Numbers, Plane, Type, Vectors};
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::spatial::{Aabb, Bvh, MISS, coherent_order};
use crate::{Exec, MORSEL, Result};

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
    /// [`MISS`] if the point met nothing, and the rest is then a stand-in.
    point: u32,
}

impl Hit {
    const NONE: Self = Self { weights: [1.0, 0.0, 0.0], triangle: 0, point: MISS };

    fn new(point: u32, triangle: u32, weights: [f64; 3]) -> Self {
        let weights = weights.map(|weight| if weight < 0.0 { 0.0 } else { weight });
        let scale = 1.0 / (weights[0] + weights[1] + weights[2]);
        Self { weights: weights.map(|weight| weight * scale), triangle, point }
    }

    /// The first of the corners with the largest weight.
    fn heaviest(&self) -> usize {
        (1..3).fold(0, |best, k| if self.weights[k] > self.weights[best] { k } else { best })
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
        let (shapes, places) =
            (Shapes::new(exec, triangles, planar(mesh_uvs), domain)?, planar(uvs));
        let tree = Bvh::new(exec, triangles.primitives.len(), |t| uv_bounds(shapes.get(t as u32)))?;
        Self::search(exec, triangles, (places, len), |point, steps| {
            let place = places.get(point);
            let weights = |triangle| uv_weights(shapes.get(triangle), place);
            let floor = |bounds: &Aabb| bounds.contains(place).then_some(0.0);
            let (triangle, _) = tree.cheapest(0.0, floor, |triangle| {
                *steps += 1;
                weights(triangle).map(|_| 0.0)
            })?;
            Some((triangle, weights(triangle)?))
        })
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
        let tree =
            Bvh::new(exec, triangles.primitives.len(), |t| ray_bounds(shapes.get(t as u32)))?;
        Self::search(exec, triangles, (origins, len), |point, steps| {
            let (origin, heading) = (origins.get(point), directions.get(point));
            let length = Some(heading.length()).filter(|&l| l > 0.0 && l.is_finite())?;
            let direction = heading / length;
            let limit = Some(limits.get(point)).filter(|&l| l > 0.0).unwrap_or(f64::INFINITY);
            let hit = |triangle| ray_hit(shapes.get(triangle), origin, direction);
            let floor = |bounds: &Aabb| bounds.entry(origin, direction, limit);
            let (triangle, _) = tree.cheapest(limit, floor, |triangle| {
                *steps += 1;
                Some(hit(triangle)?.0)
            })?;
            Some((triangle, hit(triangle)?.1))
        })
    }

    /// Runs `find` for every point at a finite place. It counts the triangles that it tests.
    fn search(
        exec: &Exec,
        triangles: &'a Triangles,
        (places, len): (Vectors, usize),
        find: impl Fn(usize, &mut usize) -> Option<(u32, [f64; 3])> + Sync,
    ) -> Result<Self> {
        let order = &*coherent_order(exec, places, len)?;
        let (mut hits, meter) = (exec.buffer(order.len())?, Meter::work(exec, "triangles to test"));
        exec.workers.chunks(&mut hits, MORSEL / 16, |start, part| {
            meter.run(|tally| {
                for (hit, &point) in part.iter_mut().zip(&order[start..]) {
                    let mut steps = 0;
                    let found = find(point as usize, &mut steps);
                    *hit = found.map_or(Hit::NONE, |(t, weights)| Hit::new(point, t, weights));
                    tally.add(steps)?;
                }
                Ok(())
            })
        })?;
        let mut picks = exec.filled(len, MISS)?;
        let by_point = &mut *picks;
        let found = hits.iter().zip(0..).filter(|(hit, _)| hit.point != MISS);
        found.for_each(|(hit, place)| by_point[hit.point as usize] = place);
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
        let corners = |hit: &Hit| self.triangles.corners(hit.triangle as usize, domain);
        if column.ty() != Type::F32 || domain == Domain::Primitive {
            let heaviest = |place: usize| corners(&hits[place])[hits[place].heaviest()] as u32;
            return column.gather(exec, &exec.collect(hits.len(), heaviest)?);
        }
        let blend = |component| {
            let values = column.numbers(component);
            exec.collect(hits.len(), |place| {
                let (hit, [a, b, c]) = (&hits[place], corners(&hits[place]).map(|k| values.get(k)));
                (hit.weights[0] * a + hit.weights[1] * b + hit.weights[2] * c) as f32
            })
        };
        let planes = (0..column.width()).map(|component| blend(component).map(Plane::from));
        Ok(column.with_planes(planes.collect::<Result<Vec<_>>>()?))
    }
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
