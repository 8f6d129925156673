//! Making a cloud with a point for each piece of each box.
//!
//! One pass bounds how many pieces each box gives, and a second cuts. Pieces wait in a short list,
//! from which each plane is written in turn, so no list of all the pieces is ever stored.

use super::CORNERS;
use super::batches::{batches, totals};
use super::slots::Slot;
use crate::geometry::ids::{self, Ids};
use crate::geometry::{Attributes, Column, Domain, Geometry, Numbers, Shape, Words};
use crate::hash::combine;
use crate::memory::Buffer;
use crate::meter::{Meter, Tally};
use crate::{Exec, Result, split_by};

/// So many pieces stay in the first cache.
const WAITING: usize = 128;
const STEPS: &str = "segments of boxes";

/// A part of a box, with `N` words for its slots.
#[derive(Clone, Copy)]
pub(super) struct Piece<const N: usize> {
    /// What is hashed into its seed and its id.
    pub number: u32,
    /// Its low and high face on each axis. Those of an axis that is never cut are not read.
    pub spans: [[f32; 2]; 3],
    /// The components of each slot in turn.
    pub slots: [u32; N],
}

/// What a box is cut into.
pub(super) trait Cutter<const N: usize>: Sync {
    /// The most pieces that a box can give, and about how many steps cutting it takes.
    fn measure(&self, point: usize) -> Result<[f64; 2]>;

    /// Gives a box's pieces in order, and counts those steps.
    fn cut(&self, point: usize, steps: &mut Tally, emit: impl FnMut(Piece<N>)) -> Result<()>;
}

/// The cloud to cut.
pub(super) struct Pieces<'a> {
    pub input: &'a Geometry,
    /// Where this is 0, a box comes out as it is.
    pub picked: Numbers<'a>,
    /// Whether any box may be cut on each axis.
    pub cut_axes: [bool; 3],
    /// The first is the label's.
    pub slots: &'a [Slot<'a>],
    /// The label's column, with the labels in its table, unless that slot has no name.
    pub labels: Option<Column>,
}

/// What a plane of the result holds for a piece.
#[derive(Clone, Copy)]
enum Source {
    Inherited,
    Seed,
    /// The low or the high word.
    Id(usize),
    Face {
        axis: usize,
        side: usize,
    },
    Slot(usize),
}

/// A plane that has to be written.
struct Target {
    column: usize,
    component: usize,
    source: Source,
}

impl Pieces<'_> {
    pub fn cut<const N: usize>(self, exec: &Exec, cutter: &impl Cutter<N>) -> Result<Geometry> {
        let mut points = self.columns()?;
        let (targets, picked, has_ids) = (self.targets(&points), self.picked, points.has_ids());
        let batches = batches(exec, points.len(), |point| match picked.get(point) != 0.0 {
            true => cutter.measure(point),
            false => Ok([1.0; 2]),
        })?;
        let [most, steps] = totals(&batches);
        let most = exec.admit(most, targets.len() * size_of::<u32>(), "places for pieces")?;
        exec.admit_work(steps, STEPS)?;

        let buffers = targets.iter().map(|_| exec.buffer(most));
        let mut buffers: Vec<Buffer<u32>> = buffers.collect::<Result<_>>()?;
        let rooms = || batches.iter().map(|batch| batch.sizes[0] as usize);
        let mut parts: Vec<_> = buffers.iter_mut().map(|plane| split_by(plane, rooms())).collect();
        let tasks = batches.iter().map(|batch| {
            let planes = targets.iter().zip(&mut parts).map(|(target, parts)| {
                let old = points.columns()[target.column].planes()[target.component].words();
                (target.source, old, parts.next().unwrap_or_default())
            });
            (batch, planes.collect())
        });
        let counts = exec.workers.map(tasks, |(batch, planes)| {
            let waiting = Vec::with_capacity(WAITING.min(batch.sizes[0] as usize));
            let mut writer =
                Writer { planes, ids: points.ids(), waiting, any_passed: false, written: 0 };
            Meter::work(exec, STEPS).run(|steps| {
                batch.boxes.clone().try_for_each(|point| match picked.get(point) != 0.0 {
                    true => cutter.cut(point, steps, |piece| writer.push(point, false, piece)),
                    false => {
                        let unread = Piece { number: 0, spans: [[0.0; 2]; 3], slots: [0; N] };
                        writer.push(point, true, unread);
                        Ok(())
                    }
                })
            })?;
            writer.flush();
            Ok::<_, crate::Fault>(writer.written)
        })?;
        drop(parts);

        let len = counts.iter().sum();
        for (target, mut buffer) in targets.iter().zip(buffers) {
            if len < most {
                let parts = split_by(&mut buffer, rooms()).zip(&counts);
                let used: Vec<_> = parts.map(|(part, &count)| &part[..count]).collect();
                buffer = exec.concat(&used)?;
            }
            points.columns_mut()[target.column].planes_mut()[target.component] = buffer.into();
        }
        points.mark_ids(has_ids);
        let mut cloud = Geometry::cloud(points.with_len(len));
        cloud[Domain::Detail] = self.input[Domain::Detail].clone();
        cloud[Domain::Detail].mark_copied();
        Ok(cloud)
    }

    /// The result's columns, over the input's planes.
    fn columns(&self) -> Result<Attributes> {
        let mut points = self.input.points().clone();
        if let Some(labels) = &self.labels {
            points.set(labels.clone());
        }
        for (place, slot) in self.slots.iter().enumerate().skip(1) {
            slot.check_name(&self.slots[..place])?;
            if !slot.name.is_empty() {
                points.set(slot.column(&points)?);
            }
        }
        match points.get("seed") {
            Some(_) => drop(points.require_shaped("seed", Shape::U32)?),
            None => points.set(Column::zeroed("seed", Shape::U32)),
        }
        points.mark_copied();
        Ok(points)
    }

    /// The planes that pieces change, and the dense ones that they inherit.
    fn targets(&self, points: &Attributes) -> Vec<Target> {
        let first_word = |name: &str| {
            let place = self.slots.iter().position(|it| it.name == name && !name.is_empty())?;
            Some(self.slots[..place].iter().map(|slot| slot.default.len()).sum::<usize>())
        };
        let mut targets = Vec::with_capacity(2 * points.columns().len());
        for (place, column) in points.columns().iter().enumerate() {
            let side = CORNERS.iter().position(|&name| name == column.name());
            let slot = first_word(column.name());
            for (component, plane) in column.planes().iter().enumerate() {
                let source = match (side, slot) {
                    (Some(side), _) if self.cut_axes[component] => {
                        Source::Face { axis: component, side }
                    }
                    (_, Some(word)) => Source::Slot(word + component),
                    _ if column.name() == "seed" => Source::Seed,
                    _ if column.is_ids() => Source::Id(component),
                    _ if plane.as_uniform().is_some() => continue,
                    _ => Source::Inherited,
                };
                targets.push(Target { column: place, component, source });
            }
        }
        targets
    }
}

/// A piece, or a box that is passed on whole.
struct Row<const N: usize> {
    point: u32,
    is_passed: bool,
    piece: Piece<N>,
}

/// Fills one batch's part of each plane.
struct Writer<'a, const N: usize> {
    /// What each holds, the input's plane in its place, and the part.
    planes: Vec<(Source, Words<'a>, &'a mut [u32])>,
    ids: Option<Ids<'a>>,
    waiting: Vec<Row<N>>,
    any_passed: bool,
    written: usize,
}

impl<const N: usize> Writer<'_, N> {
    #[inline(always)]
    fn push(&mut self, point: usize, is_passed: bool, piece: Piece<N>) {
        if self.waiting.len() == WAITING {
            self.flush();
        }
        self.waiting.push(Row { point: point as u32, is_passed, piece });
        self.any_passed |= is_passed;
    }

    #[inline(never)]
    fn flush(&mut self) {
        let rows = &self.waiting[..];
        for (source, old, part) in &mut self.planes {
            let old = *old;
            let inherited = |row: &Row<N>| old.get(row.point as usize);
            let part = &mut part[self.written..][..rows.len()];
            match *source {
                Source::Inherited => {
                    fill(part, rows, inherited);
                    continue;
                }
                Source::Seed => {
                    fill(part, rows, |row| combine(&[inherited(row), row.piece.number]))
                }
                Source::Id(half) => fill(part, rows, |row| {
                    let parent = self.ids.map_or(0, |all| all.get(row.point as usize));
                    ids::words(ids::derive(parent, row.piece.number.into()))[half]
                }),
                Source::Face { axis, side } => {
                    fill(part, rows, |row| row.piece.spans[axis][side].to_bits());
                }
                Source::Slot(word) => fill(part, rows, |row| row.piece.slots[word]),
            }
            if self.any_passed {
                for (word, row) in part.iter_mut().zip(rows) {
                    *word = std::hint::select_unpredictable(row.is_passed, inherited(row), *word);
                }
            }
        }
        self.written += rows.len();
        self.waiting.clear();
        self.any_passed = false;
    }
}

#[inline(always)]
fn fill<T>(part: &mut [u32], rows: &[T], word: impl Fn(&T) -> u32) {
    part.iter_mut().zip(rows).for_each(|(slot, row)| *slot = word(row));
}
