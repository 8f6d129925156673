//! The chords that must stay clear for a path to be seen ahead.

use std::ops::ControlFlow;

use glam::DVec3;

use super::segments::{EVERYWHERE, segment_bounds};
use crate::geometry::{Geometry, Numbers, Topology, Vectors};
use crate::memory::Buffer;
use crate::meter::Tally;
use crate::paths::{ArcTable, Blocks, Polylines};
use crate::spatial::effort::FITTING_STEPS;
use crate::spatial::{Aabb, Bvh, OrientedBox, Steps};
use crate::{Exec, Fault, MORSEL, Result, ensure};

/// An eye over each vertex of a path, looking along it.
#[derive(Clone, Copy, Debug)]
pub struct Sightlines<'a> {
    /// Polylines, or a cloud that stands for one open polyline.
    pub path: &'a Geometry,
    /// How much arc each point must see.
    pub look_ahead: Numbers<'a>,
    /// From each point to its eye.
    pub eye_offset: Vectors<'a>,
    /// How many chords each eye has, at least 1.
    pub samples: usize,
}

/// Every eye of some [`Sightlines`], and its chords.
pub(super) struct View {
    /// For each eye, its position and then the vector to each of its targets.
    fans: Buffer<DVec3>,
    stride: usize,
    bounds: Buffer<Aabb>,
    tree: Bvh,
    fitted: Option<Fitted>,
    pub longest_chord: f64,
}

/// What keeps searches short where the bounds of many fans overlap.
struct Fitted {
    /// For each node of the view's tree, a padded box around its chords.
    chords: Buffer<OrientedBox>,
    /// A tree over the eyes alone.
    eyes: Bvh,
}

/// The eyes that count for one box: those within a distance of where it first stood.
#[derive(Clone, Copy)]
pub(super) struct EyeRange {
    pub centre: DVec3,
    pub squared_reach: f64,
}

impl EyeRange {
    #[inline]
    fn distance_to(&self, eye: DVec3) -> Option<f64> {
        Some((eye - self.centre).length_squared()).filter(|&squared| squared <= self.squared_reach)
    }
}

impl View {
    pub fn new(exec: &Exec, sightlines: &Sightlines) -> Result<Self> {
        let Sightlines { path, look_ahead, eye_offset, samples } = *sightlines;
        let (positions, len) = (path.points().require_vector("P")?.vectors(), path.points().len());
        let implied;
        let runs = if path.topology().starts.is_empty() {
            let points = exec.collect(len, |point| point as u32)?;
            implied = Topology::packed(exec, points, exec.filled(1, len as u32)?)?;
            Polylines::untyped(exec, &implied)?
        } else {
            let runs = Polylines::of(exec, path)?;
            ensure!(!runs.is_empty(), "input \"sight\" has primitives, but none is a polyline");
            runs
        };
        let count = |run| Ok(runs.get(run).walk().len() as f64);
        let eyes = Blocks::new(exec, runs.len(), size_of::<Aabb>(), "eyes", count)?;
        let table = ArcTable::new(exec, runs, positions)?;
        let stride = samples + 1;
        exec.admit(eyes.total() as f64 * samples as f64, size_of::<DVec3>(), "sight chords")?;

        let mut fans = exec.buffer::<DVec3>(eyes.total() * stride)?;
        let mut bounds = exec.buffer::<Aabb>(eyes.total())?;
        let task = MORSEL / stride + 1;
        let tasks = fans.chunks_mut(task * stride).zip(bounds.chunks_mut(task)).enumerate();
        let longest = exec.workers.map(tasks, |(index, (fans, bounds))| {
            let spans = eyes.spans(index * task..index * task + bounds.len());
            let vertices = spans.flat_map(|(run, vertices)| {
                let curve = table.curve(run);
                vertices.map(move |vertex| (curve, vertex))
            });
            let mut longest = 0.0_f64;
            for ((fan, bounds), (curve, vertex)) in
                fans.chunks_mut(stride).zip(bounds).zip(vertices)
            {
                let (point, length) = (curve.line.points[vertex] as usize, curve.length());
                let eye = positions.get(point) + eye_offset.get(point);
                let ahead = look_ahead.get(point).max(0.0);
                let wraps = curve.line.is_closed() && length > 0.0;
                let mut segment = vertex.min(curve.line.segments() - 1);
                fan[0] = eye;
                for (target, sample) in fan[1..].iter_mut().zip(1_u32..) {
                    let arc = curve.arc(vertex) + (ahead * f64::from(sample)) / samples as f64;
                    let arc = if wraps && arc >= length { arc % length } else { arc };
                    let place = curve.locate_near(arc, segment);
                    (*target, segment) = (curve.position(place), place.segment);
                }
                *bounds = segment_bounds(fan.iter().copied());
                for target in &mut fan[1..] {
                    *target -= eye;
                    longest = longest.max(target.length_squared());
                }
            }
            Ok::<_, Fault>(longest)
        })?;
        let (all_fans, all_bounds) = (&*fans, &*bounds);
        let seeing = |eye: usize| (!all_fans[eye * stride].is_nan()).then(|| all_bounds[eye]);
        let tree = Bvh::new(exec, eyes.total(), seeing)?;
        let longest_chord = longest.into_iter().fold(0.0, f64::max).sqrt();
        Ok(Self { fans, stride, bounds, tree, fitted: None, longest_chord })
    }

    /// About how many steps it takes to [`fit`](Self::fit) the view.
    pub fn fitting_steps(&self) -> usize {
        self.fans.len().saturating_mul(FITTING_STEPS)
    }

    /// Prepares for searches that would otherwise meet too many fans. It changes no answer.
    pub fn fit(&mut self, exec: &Exec) -> Result<()> {
        let (fans, stride) = (&*self.fans, self.stride);
        let ends = |&eye: &u32| {
            let fan = &fans[eye as usize * stride..][..stride];
            fan[1..].iter().map(|&chord| fan[0] + chord).chain([fan[0]])
        };
        let around = |eyes: &[u32]| OrientedBox::around(eyes.iter().flat_map(ends)).padded();
        let seeing =
            |eye: usize| Some(fans[eye * stride]).filter(|eye| !eye.is_nan()).map(Aabb::at);
        let (chords, eyes) =
            (self.tree.summarise(exec, around)?, Bvh::new(exec, self.bounds.len(), seeing)?);
        self.fitted = Some(Fitted { chords, eyes });
        Ok(())
    }

    /// Whether a chord of an eye in range hits the box.
    pub fn is_blocked(&self, by: &OrientedBox, range: &EyeRange, work: &mut Tally) -> Result<bool> {
        if range.centre.is_nan() || range.squared_reach.is_nan() {
            return Ok(false);
        }
        let (around, fans, bounds, mut tests) = (by.bounds(), &*self.fans, &*self.bounds, 1);
        let fitted = self.fitted.as_ref().filter(|_| around != EVERYWHERE);
        let (fitted, mut nodes) = (fitted.map(|fitted| (&*fitted.chords, by.padded())), 0);
        let search = self.tree.visit(
            |node, upright| {
                upright.overlaps(&around)
                    && fitted.as_ref().is_none_or(|(chords, by)| {
                        nodes += 1;
                        !chords[node].is_apart(by)
                    })
            },
            |eye| {
                let fan = &fans[eye as usize * self.stride..][..self.stride];
                tests += 1;
                if !bounds[eye as usize].overlaps(&around) || range.distance_to(fan[0]).is_none() {
                    return ControlFlow::Continue(());
                }
                tests += self.stride;
                match fan[1..].iter().any(|&chord| by.is_hit(fan[0], chord)) {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            },
        );
        work.add(tests + nodes).map(|()| search.is_break())
    }

    /// The nearest eye in range, the earliest on a tie.
    pub fn nearest_eye(&self, range: &EyeRange, work: &mut Tally) -> Result<Option<DVec3>> {
        let eye = |eye: u32| self.fans[eye as usize * self.stride];
        let floor = |_, bounds: &Aabb| Some(bounds.distance_squared(range.centre));
        let cost = |candidate| range.distance_to(eye(candidate));
        let fitted = self.fitted.as_ref().filter(|_| range.centre.is_finite());
        let (tree, mut steps) =
            (fitted.map_or(&self.tree, |fitted| &fitted.eyes), Steps::UNLIMITED);
        let nearest = tree.cheapest(range.squared_reach, &mut steps, floor, cost);
        work.add(steps.taken).map(|()| nearest.map(|(nearest, _)| eye(nearest)))
    }
}
