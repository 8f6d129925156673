//! Pushing aside or removing the boxes that block a view.

use glam::DVec3;

use super::placed::PlacedPoints;
use super::view::{EyeRange, Sightlines, View};
use crate::geometry::{
    Attributes, Column, Geometry, Numbers, Plane, Shape, Type, Vectors, identity,
};
use crate::meter::{Meter, Tally};
use crate::rotation::{IDENTITY, matrix};
use crate::sort::sort_by;
use crate::spatial::effort::mean_exceeds;
use crate::spatial::{OrientedBox, PointIndex, coherent_order};
use crate::{Exec, Result};

/// Boxes that one task decides.
const BOXES_PER_TASK: usize = 512;
/// Boxes that take more tests than this are quicker in a fitted view.
const EASY_TESTS: usize = 1024;

/// Points as boxes of their `scale` and `rot`, and how each may get out of the way.
#[derive(Clone, Copy, Debug)]
pub struct Blockers<'a> {
    /// The points.
    pub points: &'a Attributes,
    /// Where this is 0, a point stays whatever it blocks.
    pub include: Numbers<'a>,
    /// The line that each moves along.
    pub push_axis: Vectors<'a>,
    /// How far each may move.
    pub push_max: Numbers<'a>,
    /// The distance between the places tried, above 0.
    pub push_step: f64,
    /// The room that each needs if it moves.
    pub push_clearance: Numbers<'a>,
}

/// A box in the way, and the first step at which it no longer is.
#[derive(Clone, Copy)]
struct Move {
    point: usize,
    axis: DVec3,
    /// 1 to go along the axis, or -1 to go against it.
    side: f64,
    step: u32,
}

/// Whether a box may stay where it is.
enum Verdict {
    Stays,
    /// With its first move, if it has one.
    Blocks(Option<Move>),
}

/// The blockers' columns, and the view that they stand in.
struct Scene<'a> {
    blockers: &'a Blockers<'a>,
    positions: Vectors<'a>,
    rotations: [Numbers<'a>; 4],
    scales: Vectors<'a>,
    view: View,
}

impl Blockers<'_> {
    /// The points that do not block the sightlines, or that can be moved until they do not.
    pub fn clear(&self, exec: &Exec, sightlines: &Sightlines) -> Result<Geometry> {
        let mut scene = Scene::new(exec, self, sightlines)?;
        let work = Meter::work(exec, "tests of a sight chord against a box");
        let len = self.points.len();
        let tests = |point| work.measure(|work| scene.judge(point, work));
        if mean_exceeds(len, EASY_TESTS + scene.view.fitting_steps() / len.max(1), tests)? {
            scene.view.fit(exec)?;
        }
        // Neighbours search the same part of the view, which then stays in the cache.
        let unplaced = exec.select(len, |point| !scene.positions.get(point).is_finite())?;
        let order = exec.concat(&[coherent_order(exec, scene.positions, len)?, unplaced])?;
        let verdicts = exec.workers.map(order.chunks(BOXES_PER_TASK), |points| {
            work.run(|work| {
                let (mut blocking, mut moves) = (Vec::new(), Vec::new());
                for point in points.iter().map(|&point| point as usize) {
                    if let Verdict::Blocks(escape) = scene.judge(point, work)? {
                        blocking.push(point as u32);
                        moves.extend(escape);
                    }
                }
                Ok((blocking, moves))
            })
        })?;
        let (mut kept, mut moves) = (exec.filled(len, 1_u8)?, Vec::new());
        for (blocking, more) in verdicts {
            blocking.into_iter().for_each(|point| kept[point as usize] = 0);
            moves.extend(more);
        }
        if moves.iter().any(|moving| self.push_clearance.get(moving.point) > 0.0) {
            moves = scene.make_room(exec, moves, &kept, &work)?;
        }
        sort_by(exec, &mut moves, |a, b| a.point.cmp(&b.point))?;
        let kept = &mut *kept;
        moves.iter().for_each(|moving| kept[moving.point] = 1);
        let survivors = exec.select(kept.len(), |point| kept[point] != 0)?;
        let mut points = self.points.subset(exec, &survivors)?;
        if let (Some(position), false) = (points.get_mut("P"), moves.is_empty()) {
            let place = |moving: &Move| survivors.partition_point(|&p| (p as usize) < moving.point);
            let moved: Vec<_> = moves.iter().map(|m| (place(m), scene.destination(m))).collect();
            rewrite(exec, position, survivors.len(), &moved)?;
        }
        Ok(Geometry::cloud(points))
    }

    fn reach(&self, point: usize) -> f64 {
        self.push_max.get(point).max(0.0)
    }

    fn steps(&self, point: usize) -> f64 {
        (self.reach(point) / self.push_step).floor()
    }
}

/// Gives some elements of a column new vectors.
fn rewrite(exec: &Exec, column: &mut Column, len: usize, moved: &[(usize, DVec3)]) -> Result<()> {
    let ty = column.ty();
    for (axis, plane) in column.planes_mut().iter_mut().enumerate().take(3) {
        let mut words = exec.buffer::<u32>(len)?;
        let slots = &mut *words;
        plane.words().read(0, slots);
        moved.iter().for_each(|&(element, to)| slots[element] = ty.encode(to[axis]));
        *plane = Plane::from(words);
    }
    Ok(())
}

impl<'a> Scene<'a> {
    fn new(exec: &Exec, blockers: &'a Blockers<'a>, sightlines: &Sightlines) -> Result<Self> {
        let points = blockers.points;
        let optional = |name: &str, width: usize| {
            let fits = |shape: Shape| shape.ty != Type::String && shape.width == width;
            let require = |_| points.require_where(name, format_args!("{width} numbers"), fits);
            points.get(name).map(require).transpose()
        };
        let positions = points.require_vector("P")?.vectors();
        let rotations = optional("rot", 4)?
            .map_or(IDENTITY.map(Numbers::Constant), |rot| [0, 1, 2, 3].map(|k| rot.numbers(k)));
        let scales = optional("scale", 3)?.map_or(Vectors::constant(DVec3::ZERO), Column::vectors);
        identity::Keys::new(exec, points)?;
        let is_shared = blockers.push_max.as_constant().is_some();
        for point in 0..if is_shared { points.len().min(1) } else { points.len() } {
            exec.admit(blockers.steps(point), 0, "places to push a box to")?;
        }
        Ok(Self { blockers, positions, rotations, scales, view: View::new(exec, sightlines)? })
    }

    #[inline]
    fn stand(&self, point: usize) -> (OrientedBox, EyeRange) {
        let rotation @ [x, y, z, w] = self.rotations.map(|numbers| numbers.get(point));
        let length = (x * x + y * y + z * z + w * w).sqrt();
        let rotation = if length > 0.0 { rotation.map(|k| k * (1.0 / length)) } else { IDENTITY };
        let axes = bytemuck::cast(matrix(rotation, DVec3::ONE));
        let (centre, half_extents) =
            (self.positions.get(point), self.scales.get(point).abs() * 0.5);
        let reach = self.view.longest_chord + half_extents.length() + self.blockers.reach(point);
        (
            OrientedBox { centre, axes, half_extents },
            EyeRange { centre, squared_reach: reach * reach },
        )
    }

    fn judge(&self, point: usize, work: &mut Tally) -> Result<Verdict> {
        if self.blockers.include.get(point) == 0.0 {
            return Ok(Verdict::Stays);
        }
        let (shape, range) = self.stand(point);
        match self.view.is_blocked(&shape, &range, work)? {
            true => self.first_move(point, work).map(Verdict::Blocks),
            false => Ok(Verdict::Stays),
        }
    }

    fn destination(&self, moving: &Move) -> DVec3 {
        let distance = f64::from(moving.step) * self.blockers.push_step * moving.side;
        self.positions.get(moving.point) + moving.axis * distance
    }

    /// The shortest move away from the nearest eye that clears the view, whatever else is there.
    fn first_move(&self, point: usize, work: &mut Tally) -> Result<Option<Move>> {
        let axis = self.blockers.push_axis.get(point);
        if axis.length() == 0.0 || self.blockers.steps(point) == 0.0 {
            return Ok(None);
        }
        let (axis, (_, range)) = (axis / axis.length(), self.stand(point));
        let nearest = self.view.nearest_eye(&range, work)?;
        let is_behind = nearest.is_some_and(|eye| (range.centre - eye).dot(axis) < 0.0);
        self.next_move(
            Move { point, axis, side: if is_behind { -1.0 } else { 1.0 }, step: 0 },
            work,
        )
    }

    /// The next step after this one that clears the view.
    fn next_move(&self, from: Move, work: &mut Tally) -> Result<Option<Move>> {
        let (shape, range) = self.stand(from.point);
        for step in from.step + 1..=self.blockers.steps(from.point) as u32 {
            work.add(1)?;
            let further = Move { step, ..from };
            let moved = OrientedBox { centre: self.destination(&further), ..shape };
            if !self.view.is_blocked(&moved, &range, work)? {
                return Ok(Some(further));
            }
        }
        Ok(None)
    }

    /// Lengthens or drops moves until each is clear of the points before it in canonical order.
    fn make_room(
        &self,
        exec: &Exec,
        mut moves: Vec<Move>,
        stays: &[u8],
        work: &Meter,
    ) -> Result<Vec<Move>> {
        let ranks = identity::ranks(exec, &identity::canonical_order(exec, self.blockers.points)?)?;
        let (ranks, clearance) = (&*ranks, |m: &Move| self.blockers.push_clearance.get(m.point));
        let least = moves.iter().map(clearance).filter(|&room| room > 0.0).fold(f64::MAX, f64::min);
        let fixed = &*exec.select(stays.len(), |point| stays[point] != 0)?;
        let positions = self.blockers.points.require_vector("P")?.gather(exec, fixed)?;
        let index = PointIndex::new(exec, positions.vectors(), fixed.len(), least)?;
        let search = index.search();
        // The first move from this one on that has room among the points that stay where they are.
        let among_fixed = |mut trying: Option<Move>, work: &mut Tally| {
            while let Some(moving) = trying.filter(|moving| clearance(moving) > 0.0) {
                let (to, room) = (self.destination(&moving), clearance(&moving));
                let (is_crowded, compared) = search.any_within(to, room, |slot, squared| {
                    let other = fixed[search.points()[slot] as usize] as usize;
                    ranks[other] < ranks[moving.point] && squared < room * room
                });
                work.add(1 + compared)?;
                if !is_crowded {
                    break;
                }
                trying = self.next_move(moving, work)?;
            }
            Ok(trying)
        };
        // Those points are known already, so only the movers' room among each other is sequential.
        let parts = exec.workers.map(moves.chunks(BOXES_PER_TASK), |moves| {
            work.run(|work| {
                let roomy = moves.iter().filter_map(|&m| among_fixed(Some(m), work).transpose());
                roomy.collect::<Result<Vec<_>>>()
            })
        })?;
        moves = parts.concat();
        sort_by(exec, &mut moves, |a, b| ranks[a.point].cmp(&ranks[b.point]))?;
        work.run(|work| {
            let (mut placed, mut settled) = (PlacedPoints::default(), Vec::new());
            for first in moves {
                let mut trying = Some(first);
                while let Some(moving) = trying {
                    let (to, room) = (self.destination(&moving), clearance(&moving));
                    work.add(1)?;
                    if room <= 0.0 || !placed.is_near(to, room) {
                        placed.add(exec, to)?;
                        settled.push(moving);
                        break;
                    }
                    trying = among_fixed(self.next_move(moving, work)?, work)?;
                }
            }
            Ok(settled)
        })
    }
}
