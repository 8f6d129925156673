//! Counting the rays of a fan that meet a cloud of boxes.

use std::ops::{ControlFlow, Range};

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::segments::{EVERYWHERE, segment_bounds};
use crate::geometry::{Attributes, Column, Numbers, Shape, Vectors};
use crate::math::{self, hypot};
use crate::memory::Buffer;
use crate::meter::{Meter, Tally};
use crate::rotation::{IDENTITY, Quaternion, perpendicular, rotate};
use crate::spatial::effort::{FITTING_STEPS, mean_exceeds};
use crate::spatial::{Aabb, Bvh, OrientedBox};
use crate::{Exec, Result, ensure};

/// Fans that one task casts.
const FANS_PER_TASK: usize = 512;
/// Rays cast together, with a bit for each.
const BUNDLE: usize = u32::BITS as usize;
/// Rays that take more tests than this are quicker cast one by one, against oriented bounds.
const EASY_TESTS: usize = 128;

/// What gives the line that a fan's rays stand along.
#[derive(Clone, Copy, Debug)]
pub enum Across<'a> {
    /// It is square to these tangents.
    Tangent(Vectors<'a>),
    /// It is as near as may be to these vectors.
    Given(Vectors<'a>),
}

/// A row of parallel rays from each point.
#[derive(Clone, Copy, Debug)]
pub struct Fans<'a> {
    /// The points.
    pub points: &'a Attributes,
    /// The way that the rays go.
    pub direction: Vectors<'a>,
    /// The way that the row runs.
    pub across: Across<'a>,
    /// How far along the direction a ray starts.
    pub near: Numbers<'a>,
    /// How far along it a ray ends.
    pub far: Numbers<'a>,
    /// Half the length of the row.
    pub spread: Numbers<'a>,
    /// How many rays a fan has, at least 1.
    pub rays: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Obstacle {
    shape: OrientedBox,
    radius: f64,
}

/// The boxes, sorted for rays.
struct Obstacles<'a> {
    list: &'a [Obstacle],
    bounds: &'a [Aabb],
    tree: Bvh,
    /// Bounds for each node of the tree, if its own are too loose.
    fitted: Option<Buffer<OrientedBox>>,
    /// Where its distance from a point is NaN, a box is ignored if its radius is at most this.
    small: f64,
    /// Whether any box is not ignored so.
    has_large: bool,
}

impl Fans<'_> {
    /// How many of each point's rays hit any of `boxes`, whose `size` their `scale` multiplies.
    pub fn hits(&self, exec: &Exec, boxes: &Attributes, size: Vectors) -> Result<Buffer<u32>> {
        let (positions, len) = (self.points.require_vector("P")?.vectors(), self.points.len());
        let (list, bounds) = shape_boxes(exec, boxes, size)?;
        if list.is_empty() || len == 0 {
            return exec.filled(len, 0);
        }
        exec.admit(self.rays as f64, 0, "rays in a fan")?;
        exec.admit_work(self.rays as f64 * len as f64, "rays")?;
        let (list, bounds) = (&*list, &*bounds);
        let is_finite = (0..len).all(|point| positions.get(point).is_finite())
            && list.iter().all(|obstacle| obstacle.shape.centre.is_finite());
        let small = if is_finite { f64::NAN } else { self.small_radius(exec, list)? };
        let is_small = |obstacle: &Obstacle| obstacle.radius <= small;
        let is_lost = |item: usize| is_small(&list[item]) && list[item].shape.centre.is_nan();
        let tree = Bvh::new(exec, list.len(), |item| (!is_lost(item)).then(|| bounds[item]))?;
        let mut obstacles = Obstacles {
            list,
            bounds,
            tree,
            fitted: None,
            small,
            has_large: !list.iter().all(is_small),
        };

        let (mut hits, work) =
            (exec.buffer(len)?, Meter::work(exec, "tests of a ray against a box"));
        let tests = |point| {
            // A point without a fan is refused in its turn.
            let Ok(fan) = self.fan(point, positions.get(point)) else { return Ok(0) };
            work.measure(|work| obstacles.count_hits(&fan, work))
        };
        let easy = EASY_TESTS
            .saturating_mul(self.rays as usize)
            .saturating_add(8 * FITTING_STEPS * list.len() / len);
        if mean_exceeds(len, easy, tests)? {
            obstacles.fit(exec)?;
        }
        exec.workers.chunks(&mut hits, FANS_PER_TASK, |first, hits| {
            work.run(|work| {
                for (hits, point) in hits.iter_mut().zip(first..) {
                    *hits = obstacles.count_hits(&self.fan(point, positions.get(point))?, work)?;
                }
                Ok(())
            })
        })?;
        Ok(hits)
    }

    /// How far from a point its rays get.
    fn reach(&self, point: usize) -> f64 {
        let furthest = math::max(self.near.get(point).abs(), self.far.get(point).abs());
        hypot(&[self.spread.get(point), furthest])
    }

    /// The larger of the longest reach and the boxes' median radius, or NaN if both are 0.
    fn small_radius(&self, exec: &Exec, obstacles: &[Obstacle]) -> Result<f64> {
        let longest = (0..self.points.len()).map(|point| self.reach(point)).fold(0.0, f64::max);
        // Without their signs, NaNs sort last.
        let mut radii = exec.collect(obstacles.len(), |item| obstacles[item].radius.abs())?;
        let (_, &mut median, _) =
            radii.select_nth_unstable_by((obstacles.len() - 1) / 2, f64::total_cmp);
        let small = if median.is_finite() { longest.max(median) } else { longest };
        Ok(if small > 0.0 { small } else { f64::NAN })
    }

    #[inline]
    fn fan(&self, point: usize, origin: DVec3) -> Result<Fan> {
        let direction = self.direction.get(point);
        ensure!(
            direction != DVec3::ZERO,
            "param \"direction\" has no length at path point {point}"
        );
        let forward = direction / hypot(&direction.to_array());
        let across = match self.across {
            Across::Tangent(tangents) => tangents.get(point).cross(forward),
            Across::Given(vectors) => {
                vectors.get(point) - vectors.get(point).dot(forward) * forward
            }
        };
        let across = perpendicular(across, forward);
        Ok(Fan {
            origin,
            across: across * (1.0 / across.length()),
            ends: [self.near, self.far].map(|distance| distance.get(point) * forward),
            spread: self.spread.get(point),
            reach: self.reach(point),
            rays: self.rays as usize,
        })
    }
}

/// One point's rays.
struct Fan {
    origin: DVec3,
    across: DVec3,
    /// From a ray's place in the row to its start, and to its end.
    ends: [DVec3; 2],
    spread: f64,
    reach: f64,
    rays: usize,
}

impl Fan {
    #[inline]
    fn ray(&self, ray: usize) -> [DVec3; 2] {
        let offset = match self.rays {
            1 => 0.0,
            rays => -self.spread + (2.0 * self.spread * ray as f64) / (rays - 1) as f64,
        };
        let base = self.origin + offset * self.across;
        self.ends.map(|end| base + end)
    }
}

impl Obstacles<'_> {
    fn fit(&mut self, exec: &Exec) -> Result<()> {
        let corners = |&item: &u32| match self.bounds[item as usize] == EVERYWHERE {
            true => self.list[item as usize].shape.grown(f64::INFINITY).corners(),
            false => self.list[item as usize].shape.corners(),
        };
        let around = |items: &[u32]| OrientedBox::around(items.iter().flat_map(corners)).padded();
        self.fitted = Some(self.tree.summarise(exec, around)?);
        Ok(())
    }

    fn count_hits(&self, fan: &Fan, work: &mut Tally) -> Result<u32> {
        if fan.origin.is_nan() {
            // No axis can rule out such a ray.
            return Ok(if self.has_large { fan.rays as u32 } else { 0 });
        }
        if let Some(fitted) = self.fitted.as_deref() {
            return (0..fan.rays).map(|ray| self.cast_alone(fan, ray, fitted, work)).sum();
        }
        let bundles = (0..fan.rays).step_by(BUNDLE).map(|ray| ray..fan.rays.min(ray + BUNDLE));
        bundles.map(|rays| self.cast(fan, rays, work)).sum()
    }

    fn cast_alone(
        &self,
        fan: &Fan,
        ray: usize,
        fitted: &[OrientedBox],
        work: &mut Tally,
    ) -> Result<u32> {
        let ends @ [from, to] = fan.ray(ray);
        let (around, along) =
            (segment_bounds(ends), OrientedBox::around(ends.into_iter()).padded());
        let mut tests = 1;
        let enters = |node: usize, bounds: &Aabb| {
            tests += 1;
            bounds.overlaps(&around) && !along.is_apart(&fitted[node])
        };
        let search = self.tree.visit(enters, |item| {
            let obstacle = &self.list[item as usize];
            let may_hit =
                self.bounds[item as usize].overlaps(&around) && !self.is_ignored(obstacle, fan);
            match may_hit && obstacle.shape.is_hit(from, to - from) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        work.add(tests).map(|()| search.is_break().into())
    }

    #[inline]
    fn cast(&self, fan: &Fan, rays: Range<usize>, work: &mut Tally) -> Result<u32> {
        let around = segment_bounds(fan.ray(rays.start).into_iter().chain(fan.ray(rays.end - 1)));
        let (mut clear, mut tests) = (u32::MAX >> (BUNDLE - rays.len()), rays.len());
        let _ = self.tree.visit(
            |_, node| node.overlaps(&around),
            |item| {
                tests += 1;
                let obstacle = &self.list[item as usize];
                if self.bounds[item as usize].overlaps(&around) && !self.is_ignored(obstacle, fan) {
                    tests += clear.count_ones() as usize;
                    for (bit, ray) in rays.clone().enumerate() {
                        let is_hit =
                            |[from, to]: [DVec3; 2]| obstacle.shape.is_hit(from, to - from);
                        if clear >> bit & 1 != 0 && is_hit(fan.ray(ray)) {
                            clear ^= 1 << bit;
                        }
                    }
                }
                if clear == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            },
        );
        work.add(tests).map(|()| rays.len() as u32 - clear.count_ones())
    }

    #[inline]
    fn is_ignored(&self, obstacle: &Obstacle, fan: &Fan) -> bool {
        let squared = (obstacle.shape.centre - fan.origin).length_squared();
        let reach = fan.reach + obstacle.radius;
        if squared.is_nan() { obstacle.radius <= self.small } else { squared > reach * reach }
    }
}

/// Each point's box, and bounds around it.
fn shape_boxes(
    exec: &Exec,
    boxes: &Attributes,
    size: Vectors,
) -> Result<(Buffer<Obstacle>, Buffer<Aabb>)> {
    let centres = boxes.require_vector("P")?.vectors();
    let rotations = boxes
        .shaped("rot", Shape::f32(4))
        .map_or(IDENTITY.map(Numbers::Constant), |rot| [0, 1, 2, 3].map(|k| rot.numbers(k)));
    let scales = boxes.shaped("scale", Shape::f32(3));
    let scales = scales.map_or(Vectors::constant(DVec3::ONE), Column::vectors);
    let rotation = |item: usize| rotations.map(|numbers| numbers.get(item));
    let obstacles = exec.collect(boxes.len(), |item| {
        let half_extents = (0.5 * size.get(item) * scales.get(item)).abs();
        let shape =
            OrientedBox { centre: centres.get(item), axes: axes(rotation(item)), half_extents };
        Obstacle { shape, radius: hypot(&half_extents.to_array()) }
    })?;
    let list = &*obstacles;
    // A rotation that is not finite can leave axes that are finite but skewed.
    let is_rigid = |item: usize| rotation(item).iter().all(|k| k.is_finite());
    let bounds = |item: usize| if is_rigid(item) { list[item].shape.bounds() } else { EVERYWHERE };
    let bounds = exec.collect(list.len(), bounds)?;
    Ok((obstacles, bounds))
}

#[inline]
fn axes(rotation @ [x, y, z, _]: Quaternion) -> [DVec3; 3] {
    let length = hypot(&rotation);
    let rotation = if length > 0.0 { rotation.map(|k| k / length) } else { [x, y, z, 1.0] };
    DVec3::AXES.map(|axis| rotate(rotation, axis))
}
