//! The part of an item that touches a box.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use glam::DVec3;
use pcg_kernels::crop::{Index, Options, Placement, RUN_ARC, RUN_OF, Selection, Shapes, keep};
use pcg_kernels::geometry::{Domain, Frame};
use pcg_kernels::spatial::Aabb;
use pcg_kernels::{Exec, Result};
use pcg_scheduler::Workers;

use super::{Batch, Geometry, Item, ItemKind};

/// How an item is cropped, and the grid of the level that reads it.
type Way = (Options, Option<Frame>);
/// One for its geometry or for each batch, unless that has no positions.
type Built = Arc<[Option<Index>]>;

/// What has been worked out about an item in order to crop it.
#[derive(Default)]
pub(super) struct Indices {
    /// For each way that it has been cropped.
    built: Mutex<Vec<(Way, Built)>>,
    ranges: Mutex<Vec<(String, Option<[f64; 2]>)>>,
}

/// What a box keeps of an item.
pub(crate) struct Part {
    pub item: Item,
    /// Its points or instances, and its things: the primitives, or else the same again.
    pub counts: [usize; 2],
    /// It has only some of a polyline.
    pub cuts_lines: bool,
}

impl fmt::Debug for Indices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Indices")
    }
}

impl Item {
    /// What touches `bounds` widened by `reach`. A value, or a geometry without positions, stays whole.
    /// For a level in cell space, `exec` has a frame of its grid.
    pub(crate) fn part(
        &self,
        exec: &Exec,
        options: Options,
        bounds: Aabb,
        reach: f64,
    ) -> Result<Part> {
        let (mut counts, mut cuts_lines) = ([0; 2], false);
        let whole = Part { item: self.clone(), counts, cuts_lines };
        let geometries = self.placed();
        let indices = self.indexed(exec, options, &geometries)?;
        let mut selections = geometries.iter().zip(&*indices).map(|(geometry, index)| {
            let (index, shapes) = index.as_ref().zip(geometry.shapes(exec.frame))?;
            let kept = index.select(shapes, bounds, reach);
            let (points, primitives) = (kept.points().len(), kept.primitives());
            counts[0] += points;
            counts[1] += if primitives == 0 { points } else { primitives };
            cuts_lines |= kept.cuts(shapes);
            Some((kept, shapes))
        });
        let kind = match self.kind() {
            ItemKind::Value(_) => return Ok(whole),
            ItemKind::Geometry(geometry) => {
                let Some((kept, shapes)) = selections.next().flatten() else { return Ok(whole) };
                let part = geometry.with_planar(kept.part(exec, shapes)?);
                let kept =
                    |all: &[DVec3]| kept.points().iter().map(|&it| all[it as usize]).collect();
                let precise = geometry.precise_positions().map(kept);
                ItemKind::Geometry(precise.into_iter().fold(part, Geometry::with_precise_positions))
            }
            ItemKind::Instances(batches) => {
                let part = |(batch, selection): (&Batch, Option<(Selection, _)>)| match selection {
                    Some((kept, _)) if kept.points().is_empty() => None,
                    Some((kept, _)) => Some(batch.subset(exec, kept.points())),
                    None => Some(Ok(batch.clone())),
                };
                ItemKind::Instances(
                    batches.iter().zip(selections).filter_map(part).collect::<Result<_>>()?,
                )
            }
        };
        Ok(Part { item: Self::new(kind, self.tags()), counts, cuts_lines })
    }

    /// About `most` places or fewer, spread over its elements and at `step`s along its edges.
    pub(crate) fn places(&self, step: f64, most: usize) -> Vec<DVec3> {
        let geometries = self.placed();
        let shapes = geometries.iter().filter_map(|geometry| geometry.shapes(None));
        shapes.flat_map(|shapes| shapes.places(step, most / geometries.len())).collect()
    }

    pub(crate) fn has_lines_to_cut(&self, cuts_loops: bool) -> bool {
        let shapes = self.as_geometry().and_then(|geometry| Shapes::of(geometry.planar()));
        shapes.is_some_and(|shapes| shapes.has_lines_to_cut(cuts_loops))
    }

    /// The least and the greatest number in a point attribute, if it has any.
    pub(crate) fn range_of(&self, attribute: &str) -> Option<[f64; 2]> {
        let points = self.as_geometry()?.planar().points();
        let column = points.get(attribute).filter(|column| column.strings().is_none())?;
        let mut known = self.indices().ranges.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, range)) = known.iter().find(|(name, _)| name == attribute) {
            return *range;
        }
        let components = (0..column.width()).map(|component| column.numbers(component));
        let numbers = components.flat_map(|it| (0..points.len()).map(move |point| it.get(point)));
        let range = numbers.map(|it| [it; 2]).reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]);
        known.push_mut((attribute.to_owned(), range)).1
    }

    /// The same, without what runs remember of their polylines.
    pub(crate) fn without_run_marks(&self) -> Self {
        let Some(geometry) = self.as_geometry() else { return self.clone() };
        let mut bare = geometry.planar().clone();
        bare[Domain::Primitive].remove_all(&[RUN_ARC, RUN_OF].into_iter().collect());
        Self::from(geometry.with_planar(bare)).with_tags(self.tags())
    }

    /// They are built on the calling thread. One that waited for others would take up another cell's
    /// work, and meet its own lock.
    fn indexed(&self, exec: &Exec, options: Options, geometries: &[Geometry]) -> Result<Built> {
        let way = (options, exec.frame.copied());
        let mut built = self.indices().built.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, indices)) = built.iter().find(|(known, _)| *known == way) {
            return Ok(Arc::clone(indices));
        }
        let exec = Exec { workers: Workers::inline(), ..*exec };
        let index = |it: &Geometry| {
            it.shapes(exec.frame).map(|it| Index::new(&exec, it, options)).transpose()
        };
        let indices: Arc<[_]> = geometries.iter().map(index).collect::<Result<_>>()?;
        built.push((way, Arc::clone(&indices)));
        Ok(indices)
    }
}

impl Geometry {
    fn shapes<'a>(&'a self, grid: Option<&'a Frame>) -> Option<Shapes<'a>> {
        let (origin, precise) = (self.origin(), self.precise_positions());
        let placement = Placement { origin, precise, reader: grid.unwrap_or(&Frame::WORLD) };
        Some(Shapes::of(self.planar())?.placed(placement))
    }
}

impl Batch {
    /// The `kept` instances (ascending).
    pub(crate) fn subset(&self, exec: &Exec, kept: &[u32]) -> Result<Self> {
        let words = self.transforms.words();
        let word = |place: usize| words.get(16 * kept[place / 16] as usize + place % 16);
        Ok(Self {
            transforms: exec.collect(16 * kept.len(), word)?.into(),
            pose: keep(exec, &self.pose, kept)?,
            channels: keep(exec, &self.channels, kept)?,
            ..self.clone()
        })
    }
}
