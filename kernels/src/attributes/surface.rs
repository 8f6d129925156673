//! Finding a place on a mesh for each point of a cloud, and reading attributes there.

use super::mesh_search::{Places, Rays, search};
use super::shapes::{Shapes, leading};
use super::triangles::Hit;
use super::{ParallelRays, Triangles};
use crate::geometry::{Column, Domain, Numbers, Plane, Type, Vectors};
use crate::isa::BLOCK;
use crate::memory::Buffer;
use crate::spatial::{MISS, QueryBlock, coherent_order};
use crate::{Exec, Fault, MORSEL, Result};

/// A mesh of more triangles outgrows the cache, and sorting parallel rays then pays.
const CACHED: usize = 1 << 14;

/// Where each point of a cloud met a mesh, if it did.
#[derive(Debug)]
pub struct SurfaceHits<'a> {
    triangles: &'a Triangles<'a>,
    /// In the order that they were searched for, so near ones are together.
    hits: Buffer<Hit>,
    picks: Buffer<u32>,
}

impl<'a> SurfaceHits<'a> {
    /// The lowest triangle that holds each of `len` UVs. The mesh's are its column on that domain.
    pub fn by_uv(
        exec: &Exec,
        triangles: &'a Triangles,
        (mesh_uvs, domain): (&Column, Domain),
        (uvs, len): (&Column, usize),
    ) -> Result<Self> {
        let (shapes, places) =
            (Shapes::of(exec, triangles, (mesh_uvs, domain), 2)?, leading(uvs, 2));
        let order = coherent_order(exec, places, len)?;
        let hits = search(exec, (triangles.geometry, &shapes), Places(places), &order)?;
        Self::new(exec, triangles, hits, &order, len)
    }

    /// The first triangle along each of `len` rays, the lowest on a tie. A limit counts if above 0.
    /// The origins must be f32.
    pub fn by_ray(
        exec: &Exec,
        triangles: &'a Triangles,
        (origins, len): (Vectors, usize),
        directions: Vectors,
        limits: Numbers,
    ) -> Result<Self> {
        let (mesh, rays) = (triangles.geometry, Rays { origins, directions, limits });
        let by_tree = |points: &[u32]| {
            let positions = mesh.points().require_f32("P", 3)?;
            let shapes = Shapes::of(exec, triangles, (positions, Domain::Point), 3)?;
            search(exec, (mesh, &shapes), rays, points)
        };
        if directions.0.iter().any(|numbers| numbers.as_constant().is_none()) {
            let order = coherent_order(exec, origins, len)?;
            return Self::new(exec, triangles, by_tree(&order)?, &order, len);
        }
        let index = ParallelRays::of(exec, mesh, directions.get(0))?;
        let order = &*match triangles.primitives.len() > CACHED {
            true => coherent_order(exec, origins, len)?,
            false => exec.collect(len, |point| point as u32)?,
        };
        let (mut hits, hard) = cast_parallel(exec, &index, (origins, limits), order)?;
        if !hard.is_empty() {
            let (hard, slots) = (&*hard, &mut *hits);
            let later = by_tree(&exec.collect(hard.len(), |k| order[hard[k] as usize])?)?;
            hard.iter().zip(&*later).for_each(|(&place, &hit)| slots[place as usize] = hit);
        }
        Self::new(exec, triangles, hits, order, len)
    }

    /// From the `hits` of the points in `order`. The rest of the `len` points missed.
    fn new(
        exec: &Exec,
        triangles: &'a Triangles,
        hits: Buffer<Hit>,
        order: &[u32],
        len: usize,
    ) -> Result<Self> {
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
        let (hits, corners) = (&*self.hits, self.triangles.corners(domain));
        interpolate(exec, (column, domain), hits.len(), |place| {
            (corners(hits[place].triangle as usize), hits[place].weights)
        })
    }
}

/// The hits of the rays in `order`, and the places in it of those that were too hard to cast.
fn cast_parallel(
    exec: &Exec,
    index: &ParallelRays,
    (origins, limits): (Vectors, Numbers),
    order: &[u32],
) -> Result<(Buffer<Hit>, Buffer<u32>)> {
    let mut hits = exec.buffer(order.len())?;
    let tasks = hits.chunks_mut(MORSEL / 4).zip((0..).step_by(MORSEL / 4));
    let hard = exec.workers.map(tasks, |(part, first)| {
        let (mut block, mut hard) = (QueryBlock::new(origins, limits), Vec::new());
        for (hits, start) in part.chunks_mut(BLOCK).zip((first..).step_by(BLOCK)) {
            let places = start..start + hits.len();
            let (from, limits) = block.read(Some(order), places.clone());
            hits.fill(Hit::NONE);
            if !index.cast(exec.isa, from, limits, &mut |ray, hit| hits[ray] = hit) {
                let finite = places.filter(|&place| origins.get(order[place] as usize).is_finite());
                hard.extend(finite.map(|place| place as u32));
            }
        }
        Ok::<_, Fault>(hard)
    })?;
    Ok((hits, exec.concat(&hard)?))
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
