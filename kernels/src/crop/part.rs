//! Making a geometry of what was selected, and what its runs remember of their polylines.

use rustc_hash::FxHashMap;

use super::index::Selection;
use super::shapes::Shapes;
use crate::edits::SOURCE_ROW;
use crate::geometry::ids::{self, Ids};
use crate::geometry::{Attributes, Column, Domain, Geometry, Plane, Strings, Topology, Type};
use crate::{Exec, Result};

/// The primitive attribute for where a run starts on its polyline: the low and high bits of an f64.
pub const RUN_ARC: &str = "runArc";
/// The primitive attribute that links each later run of a polyline to its first.
pub const RUN_OF: &str = "runOf";

/// Tells the arc position at which a primitive starts, which is 0 unless it is a run.
pub fn start_arc(geometry: &Geometry) -> impl Fn(usize) -> f64 + Copy + Sync {
    let arcs = geometry[Domain::Primitive].shaped(RUN_ARC, ids::SHAPE).map(Ids::of);
    move |primitive| arcs.map_or(0.0, |arcs| f64::from_bits(arcs.get(primitive)))
}

/// Tells the first run of the polyline that a primitive was cut from, or else the primitive itself.
pub fn line_of(geometry: &Geometry) -> impl Fn(u32) -> u32 + Copy + Sync {
    let links = geometry[Domain::Primitive].get(RUN_OF).filter(|it| it.is_links());
    let links = links.map(|it| it.planes()[0].words());
    move |primitive| links.map_or(primitive, |links| links.get(primitive as usize).min(primitive))
}

/// Whether a geometry that is searched is only a part, so that it may well lack what is sought.
pub fn is_part(geometry: &Geometry) -> bool {
    geometry[Domain::Primitive].get(RUN_OF).is_some_and(Column::is_links)
}

/// The `kept` elements (ascending, perhaps with repeats), with string tables of their own.
pub fn keep(exec: &Exec, all: &Attributes, kept: &[u32]) -> Result<Attributes> {
    let mut part = all.keep(exec, kept)?;
    for column in part.columns_mut() {
        let Some(shared) = column.strings().filter(|it| it.entries().len() > 1) else { continue };
        let (mut own, mut numbers) = (Strings::new(shared.get(0)), FxHashMap::default());
        let mut renumber = |plane: &Plane| {
            let (words, mut renumbered) = (plane.words(), exec.buffer::<u32>(kept.len())?);
            for (element, slot) in renumbered.iter_mut().enumerate() {
                let word = words.get(element);
                *slot = *numbers.entry(word).or_insert_with(|| own.intern(shared.get(word)));
            }
            Ok(crate::paths::settle(renumbered))
        };
        let planes = column.planes().iter().map(&mut renumber).collect::<Result<Vec<_>>>()?;
        *column = Column::of_strings(column.name(), own, planes);
    }
    part.mark_copied();
    part.mark_ids(all.get(ids::ID).is_some_and(Column::is_ids));
    Ok(part)
}

impl Selection<'_> {
    /// What was selected from `shapes`, in its order and with all its attributes.
    pub fn part(&self, exec: &Exec, shapes: Shapes) -> Result<Geometry> {
        let (whole, runs) = (shapes.geometry, &self.runs);
        let old = whole.topology();
        let total = runs.iter().map(|run| run.ranks.len() as f64).sum();
        let mut vertices = Vec::with_capacity(exec.admit(total, size_of::<u32>(), "vertices")?);
        for run in runs {
            let start = old.starts[run.primitive as usize];
            vertices.extend(run.ranks.clone().map(|rank| start + rank as u32));
        }
        let points = exec.collect(vertices.len(), |vertex| {
            let point = old.vertex_points[vertices[vertex] as usize];
            self.points.partition_point(|&kept| kept < point) as u32
        })?;
        let counts = exec.collect(runs.len(), |run| runs[run].ranks.len() as u32)?;

        let mut part = Geometry::cloud(keep(exec, whole.points(), &self.points)?);
        part.set_topology(Topology::packed(exec, points, counts)?);
        part[Domain::Vertex] = keep(exec, &whole[Domain::Vertex], &vertices)?;
        part[Domain::Primitive] = self.primitive_attributes(exec, shapes)?;
        part[Domain::Detail] = keep(exec, &whole[Domain::Detail], &[0])?;
        if let Some(rows) = self.rows {
            rows.describe(&mut part[Domain::Detail]);
            // Messages and tallies name a row by its place in the whole table.
            if whole.points().get(SOURCE_ROW).is_none() {
                let number = |row: usize| [self.points[row] + 1];
                part.points_mut().set(Column::from_fn(
                    exec,
                    SOURCE_ROW,
                    self.points.len(),
                    number,
                )?);
            }
        }
        Ok(part)
    }

    fn primitive_attributes(&self, exec: &Exec, shapes: Shapes) -> Result<Attributes> {
        let (all, runs) = (&shapes.geometry[Domain::Primitive], &self.runs);
        let originals: Vec<_> = runs.iter().map(|run| run.primitive).collect();
        let mut kept = keep(exec, all, &originals)?;
        if let Some(marks) = shapes.hole_marks() {
            kept.set(self.holes(exec, shapes, marks)?);
        }
        // Bare points must not come to look like something that had primitives.
        if all.columns().is_empty() {
            return Ok(kept);
        }
        if let Some(arcs) = &self.arcs {
            let bits = |run: usize| ids::words(arcs[run].to_bits());
            kept.set(Column::from_fn(exec, RUN_ARC, runs.len(), bits)?);
        }
        if self.links_runs || is_part(shapes.geometry) {
            let (line_of, mut firsts) = (line_of(shapes.geometry), FxHashMap::default());
            let mut links = exec.buffer::<i32>(runs.len())?;
            for ((link, &original), run) in links.iter_mut().zip(&originals).zip(0..) {
                let first = *firsts.entry(line_of(original)).or_insert(run);
                *link = if first == run { -1 } else { first };
            }
            let links = Column::new(RUN_OF, Type::I32, [links]).with_default(&[-1.0]);
            kept.set(links.into_links(runs.len()));
        }
        Ok(kept)
    }

    /// A ring is no hole of an outline that was cut, or left out.
    fn holes(&self, exec: &Exec, shapes: Shapes, marks: &Column) -> Result<Column> {
        let (runs, outline_of) = (&self.runs, shapes.outline_test());
        let renumbered = exec.collect(runs.len(), |run| {
            let Some(outline) = outline_of(runs[run].primitive) else {
                return marks.planes()[0].words().get(runs[run].primitive as usize);
            };
            let place = runs.binary_search_by_key(&outline, |it| it.primitive).ok();
            let place = place.filter(|&place| runs[place].is_whole(shapes));
            marks.ty().encode(place.map_or(-1.0, |place| place as f64))
        })?;
        let column = marks.with_planes([renumbered]);
        Ok(if marks.is_links() { column.into_links(runs.len()) } else { column })
    }
}
