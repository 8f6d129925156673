//! Points scattered over triangles in proportion to area.

use glam::{DVec3, Vec3};

use super::lattice::standard_cloud;
use super::mesh::split_planes;
use crate::attributes::interpolate;
use crate::geometry::{
    Column, Domain, Geometry, NORMAL, Numbers, POLY, PRIMTYPE, Plane, Shape, Type,
};
use crate::hash::{combine, unit};
use crate::memory::Buffer;
use crate::paths::carry_by;
use crate::sort::counting_sort;
use crate::{Exec, Fault, MORSEL, Result, refuse};

/// Candidates looked up together, so that their cache misses overlap.
const BATCH: usize = 128;

/// With more triangles than this, looking them up at random misses the cache.
const CACHED_TRIANGLES: usize = 1 << 15;
/// How many of a draw's top bits the candidates of a larger mesh are grouped by.
const GROUP_BITS: u32 = 12;

/// What each hash of a candidate decides.
#[derive(Clone, Copy)]
enum Draw {
    Triangle,
    AlongFirstEdge,
    AlongSecondEdge,
    Seed,
    Survival,
}

#[inline(always)]
fn draw(seed: u32, candidate: usize, purpose: Draw) -> u32 {
    combine(&[seed, candidate as u32, purpose as u32])
}

/// Scattered points, before thinning.
#[derive(Debug)]
pub struct Candidates<'a> {
    /// A standard cloud with a `normal`.
    pub cloud: Geometry,
    mesh: &'a Geometry,
    /// The primitive that each point lies on.
    primitives: Buffer<u32>,
    seed: u32,
}

impl Candidates<'_> {
    /// Gives each candidate the value that a column of the mesh has where it lies. A `normal` is then
    /// made unit again, or left as the triangle's where it cancels out.
    pub fn interpolate(&mut self, exec: &Exec, column: &Column, domain: Domain) -> Result<()> {
        let (topology, primitives) = (self.mesh.topology(), &*self.primitives);
        let mut column = interpolate(exec, (column, domain), primitives.len(), |candidate| {
            let (primitive, (u, w)) =
                (primitives[candidate] as usize, along_edges(self.seed, candidate));
            let corner =
                |k| topology.element(domain, primitive, topology.starts[primitive] as usize + k);
            ([0, 1, 2].map(corner), [1.0 - u - w, u, w])
        })?;
        if column.name() == NORMAL && column.shape() == Shape::f32(3) {
            let faces = self.cloud.points().require(NORMAL)?;
            let (blended, flat) = (column.vectors(), faces.vectors());
            let unit = |it| blended.get(it).normalize_or(flat.get(it)).as_vec3().to_array();
            column = faces.with_planes(exec.planes(primitives.len(), unit)?);
        }
        self.cloud.points_mut().set(column);
        Ok(())
    }

    /// Keeps each candidate with the chance `density`, and gives it its primitive's attributes.
    pub fn thin(mut self, exec: &Exec, density: Numbers) -> Result<Geometry> {
        if !density.as_constant().is_some_and(|density| density >= 1.0) {
            let survives = |i| unit(draw(self.seed, i, Draw::Survival)) < density.get(i);
            let survivors = exec.select(self.primitives.len(), survives)?;
            let (survivors, primitives) = (&*survivors, &*self.primitives);
            self.primitives =
                exec.collect(survivors.len(), |i| primitives[survivors[i] as usize])?;
            self.cloud = self.cloud.keep_points(exec, survivors)?;
        }
        let gather = |column: &Column| column.gather(exec, &self.primitives);
        carry_by(exec, self.mesh, self.cloud.points_mut(), gather)?;
        Ok(self.cloud)
    }
}

/// Places `count` candidates on the triangles of `mesh`.
pub fn scatter<'a>(
    exec: &Exec,
    mesh: &'a Geometry,
    count: f64,
    seed: u32,
) -> Result<Candidates<'a>> {
    let count = exec.admit(count, size_of::<[u32; 8]>(), "surface samples")?;
    let is_empty = mesh.is_emptied();
    let count = if is_empty { 0 } else { count };
    let areas = (!is_empty).then(|| Areas::measure(exec, mesh, count)).transpose()?;
    let mut planes = exec.buffers::<f32, 6>(count)?;
    let mut primitives = exec.buffer::<u32>(count)?;
    let size = (count / 16).clamp(MORSEL / 4, 4 * MORSEL);
    let lengths: Vec<_> = primitives.chunks(size).map(<[_]>::len).collect();
    let parts = split_planes(&mut planes, &lengths).zip(primitives.chunks_mut(size)).enumerate();
    exec.workers.map(parts, |(part, (planes, primitives))| {
        if let Some(areas) = &areas {
            exec.isa.run(
                #[inline(always)]
                || areas.place_all(seed, part * size, planes, primitives),
            );
        }
        Ok::<_, Fault>(())
    })?;
    let [x, y, z, normal @ ..] = planes.map(Plane::from);
    let seeds = exec.collect(count, |candidate| draw(seed, candidate, Draw::Seed))?;
    let mut points = standard_cloud(count, [x, y, z], seeds.into());
    points.set(Column::new(NORMAL, Type::F32, normal).with_default(&[0.0, 1.0, 0.0]));
    Ok(Candidates { cloud: Geometry::cloud(points), mesh, primitives, seed })
}

/// Candidates by the top bits of their draws, so that they pass through the mesh once.
fn in_mesh_order(draws: &[[u32; 2]]) -> Vec<[u32; 2]> {
    let mut ordered = vec![[0; 2]; draws.len()];
    let group = |&[draw, _]: &[u32; 2]| (draw >> (32 - GROUP_BITS)) as usize;
    counting_sort([draws].into_iter(), 1 << GROUP_BITS, group, &mut ordered);
    ordered
}

/// How far a candidate is along the two edges from its triangle's first corner.
#[inline(always)]
fn along_edges(seed: u32, candidate: usize) -> (f64, f64) {
    let u = unit(draw(seed, candidate, Draw::AlongFirstEdge));
    let w = unit(draw(seed, candidate, Draw::AlongSecondEdge));
    std::hint::select_unpredictable(u + w > 1.0, (1.0 - u, 1.0 - w), (u, w))
}

/// A candidate's position and normal.
#[inline(always)]
fn place(triangle: [Vec3; 3], seed: u32, candidate: usize) -> [f64; 6] {
    let [a, b, c] = triangle.map(Vec3::as_dvec3);
    let (u, w) = along_edges(seed, candidate);
    let (at, across) = (a + u * (b - a) + w * (c - a), area_vector([a, b, c]));
    let normal = across * (1.0 / across.length());
    [at.x, at.y, at.z, normal.x, normal.y, normal.z]
}

/// The normal, as long as twice the area.
#[inline(always)]
fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// The running area of a mesh's primitives. One that is not a triangle adds none, so is never picked.
struct Areas {
    corners: Buffer<[Vec3; 3]>,
    /// It ends at the last triangle that counts.
    running: Buffer<f64>,
    total: f64,
    /// The pick of the lowest hash with each value of the top `guide_bits`, then the last triangle.
    guide: Buffer<u32>,
    guide_bits: u32,
}

impl Areas {
    fn measure(exec: &Exec, mesh: &Geometry, picks: usize) -> Result<Self> {
        let corners = corners(exec, mesh)?;
        let triangles = &*corners;
        let area = |t: usize| area_vector(triangles[t].map(Vec3::as_dvec3)).length() / 2.0;
        let mut running = exec.collect(triangles.len(), area)?;
        let Some(last) = running.iter().rposition(|&area| area != 0.0) else {
            refuse!("the input has no triangle with an area to sample; connect a triangle mesh")
        };
        running.truncate(last + 1);
        let mut total = 0.0;
        for area in running.iter_mut() {
            total += *area;
            *area = total;
        }

        // A draw has 24 bits, and a finer guide than the mesh or the picks would not repay itself.
        let guide_bits = running.len().min(picks).max(1).ilog2().min(24);
        let mut guide = exec.buffer::<u32>((1 << guide_bits) + 1)?;
        let (sums, mut triangle) = (&*running, if total.is_finite() { 0 } else { last });
        for (entry, step) in guide.iter_mut().zip(0_u32..) {
            let target = f64::from(step) / f64::from(1 << guide_bits) * total;
            while triangle < last && sums[triangle] <= target {
                triangle += 1;
            }
            *entry = triangle as u32;
        }
        Ok(Self { corners, running, total, guide, guide_bits })
    }

    /// Writes the positions, normals and primitives of the candidates from `first` on.
    #[inline(always)]
    fn place_all(
        &self,
        seed: u32,
        first: usize,
        mut planes: [&mut [f32]; 6],
        primitives: &mut [u32],
    ) {
        let corners = &*self.corners;
        let draws =
            (0..primitives.len()).map(|i| [draw(seed, first + i, Draw::Triangle), i as u32]);
        let mut draws: Vec<_> = draws.collect();
        if corners.len() > CACHED_TRIANGLES {
            draws = in_mesh_order(&draws);
        }
        let (mut picked, mut fetched) = ([0; BATCH], [[Vec3::ZERO; 3]; BATCH]);
        for batch in draws.chunks(BATCH) {
            self.pick(|lane| batch[lane][0], &mut picked[..batch.len()]);
            for (triangle, &primitive) in fetched.iter_mut().zip(&picked[..batch.len()]) {
                *triangle = corners[primitive as usize];
            }
            for (lane, &[_, offset]) in batch.iter().enumerate() {
                let offset = offset as usize;
                let values = place(fetched[lane], seed, first + offset);
                planes.iter_mut().zip(values).for_each(|(plane, x)| plane[offset] = x as f32);
                primitives[offset] = picked[lane];
            }
        }
    }

    /// For up to [`BATCH`] hashes, the first triangle whose running area passes that share of the
    /// total. Each loop's loads are independent, and only the last has branches to mispredict.
    #[inline(always)]
    fn pick(&self, hash: impl Fn(usize) -> u32, picked: &mut [u32]) {
        let (guide, running) = (&*self.guide, &*self.running);
        let mut searches = [(0.0, 0); BATCH];
        for (lane, (low, search)) in picked.iter_mut().zip(&mut searches).enumerate() {
            let hash = hash(lane);
            let step = (u64::from(hash) >> (32 - self.guide_bits)) as usize;
            (*low, *search) = (guide[step], (unit(hash) * self.total, guide[step + 1]));
        }
        for (low, &(target, high)) in picked.iter_mut().zip(&searches) {
            for _ in 0..2 {
                *low += u32::from((*low < high) & (running[*low as usize] <= target));
            }
        }
        for (low, &(target, high)) in picked.iter_mut().zip(&searches) {
            let rest = &running[*low as usize..high as usize];
            *low += rest.partition_point(|&sum| sum <= target) as u32;
        }
    }
}

/// The corners of each primitive, all zero unless it is a triangle.
fn corners(exec: &Exec, mesh: &Geometry) -> Result<Buffer<[Vec3; 3]>> {
    let position = mesh.points().require_f32("P", 3)?.planes();
    let axes = [0, 1, 2].map(|axis| position[axis].words());
    let primitives = &mesh[Domain::Primitive];
    let require_kinds = |_| primitives.require_where(PRIMTYPE, "text", |s| s.ty == Type::String);
    primitives.get(PRIMTYPE).map(require_kinds).transpose()?;
    let (topology, is_poly) = (mesh.topology(), mesh.kind_test(POLY));
    let (starts, counts, points) = (&*topology.starts, &*topology.counts, &*topology.vertex_points);
    exec.collect(starts.len(), |primitive| {
        let is_polygon = is_poly.is_none_or(|is_poly| is_poly(primitive));
        if counts[primitive] != 3 || !is_polygon {
            return [Vec3::ZERO; 3];
        }
        [0, 1, 2].map(|corner| {
            let point = points[starts[primitive] as usize + corner] as usize;
            axes.map(|axis| f32::from_bits(axis.get(point))).into()
        })
    })
}
