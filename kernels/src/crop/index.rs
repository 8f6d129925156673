//! Finding what touches a box.

use std::ops::ControlFlow;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::areas::Areas;
use super::part::start_arc;
use super::rows::Rows;
use super::runs::{self, Run};
use super::shapes::Shapes;
use super::tree::{Sweep, Tree, arrange};
use crate::memory::Buffer;
use crate::paths::Blocks;
use crate::spatial::Aabb;
use crate::{Exec, Result};

/// Added to every reach, for the rounding in a search that goes exactly that far.
const ROUNDING: f64 = 1e-7;
/// Polygons are welded across less than this share of their coordinates.
const WELD: f64 = 1.0 / 65536.0;

/// How a geometry is cropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Heights count for nothing.
    pub is_flat: bool,
    /// A closed polyline is cut as an open one is.
    pub cuts_loops: bool,
    /// Each run has its [`RUN_ARC`](super::RUN_ARC).
    pub keeps_arcs: bool,
    /// Each run has its [`RUN_OF`](super::RUN_OF), and does not end on a very short segment.
    pub keeps_joints: bool,
    /// An area that crosses an edge in the box is kept. Their union splits the edge at a rounded
    /// place, which bends all of it a little.
    pub keeps_crossings: bool,
    /// The points are the rows of a table of edits.
    pub is_edits: bool,
}

/// A loose point, an area, or a segment of a polyline. They sort in the geometry's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
struct Element {
    /// [`NONE`] for a point.
    primitive: u32,
    /// The point, the segment's first vertex on its polyline, or [`NONE`] for an area.
    rank: u32,
}

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    element: Element,
    ends: [f32; 6],
}

/// What a box keeps of a geometry.
#[derive(Debug)]
pub struct Selection<'a> {
    pub(super) points: Vec<u32>,
    pub(super) runs: Vec<Run>,
    /// Where each run starts on its polyline, if that is wanted.
    pub(super) arcs: Option<Vec<f64>>,
    /// Whether the part has [`RUN_OF`](super::RUN_OF).
    pub(super) links_runs: bool,
    pub(super) rows: Option<&'a Rows>,
}

impl Selection<'_> {
    /// The points that are kept, ascending.
    pub fn points(&self) -> &[u32] {
        &self.points
    }

    /// How many primitives the part has.
    pub fn primitives(&self) -> usize {
        self.runs.len()
    }

    /// Whether it has only some of a polyline.
    pub fn cuts(&self, shapes: Shapes) -> bool {
        self.runs.iter().any(|run| !run.is_whole(shapes))
    }
}

/// Answers any box for one geometry, which each call must be given again.
#[derive(Debug)]
pub struct Index {
    options: Options,
    /// In the tree's order.
    elements: Buffer<Element>,
    tree: Tree,
    /// Those with a position that is not finite.
    everywhere: Vec<Element>,
    areas: Areas,
    has_areas: bool,
    rows: Option<Rows>,
    /// The arc at each vertex of each primitive.
    arcs: Option<(Blocks, Buffer<f64>)>,
}

impl Index {
    /// It takes time near-linear in the geometry's size.
    pub fn new(exec: &Exec, shapes: Shapes, options: Options) -> Result<Self> {
        let arcs = options.keeps_arcs.then(|| measure(exec, shapes)).transpose()?;
        let shapes = shapes.flattened(options.is_flat);
        let is_cut = shapes.cut_test(options.cuts_loops);
        let areas = Areas::new(exec, shapes, |primitive| !is_cut(primitive))?;

        let (counts, points) =
            (&*shapes.geometry.topology().counts, shapes.geometry.points().len());
        let primitives = 0..counts.len() as u32;
        let vertices: f64 = counts.iter().map(|&count| f64::from(count)).sum();
        exec.admit_work(vertices, "vertices to crop")?;
        let mut is_used = exec.filled(points, 0_u8)?;
        for &point in primitives.clone().flat_map(|primitive| shapes.points(primitive)) {
            is_used[point as usize] = 1;
        }
        let pieces = primitives.flat_map(|primitive| {
            let cut = is_cut(primitive).then(|| 0..counts[primitive as usize] - 1);
            let whole = cut.is_none().then_some(NONE);
            cut.into_iter().flatten().chain(whole).map(move |rank| Element { primitive, rank })
        });
        let loose = (0..points as u32).filter(|&point| is_used[point as usize] == 0);
        let all = pieces.chain(loose.map(|rank| Element { primitive: NONE, rank }));

        let rows = options.is_edits.then(|| Rows::new(exec, shapes)).transpose()?;
        let has_areas = all.clone().any(|element| element.rank == NONE);
        let mut entries = exec.buffer::<Entry>(all.clone().count())?;
        let (mut everywhere, mut len) = (Vec::new(), 0);
        for element in all {
            let ends = sweep(shapes, &areas, element).0.map(|end| (end.min + end.max) * 0.5);
            let is_placed = match element {
                Element { primitive: NONE, rank } => shapes.position(rank).is_finite(),
                Element { primitive, rank: NONE } => {
                    counts[primitive as usize] > 0
                        && shapes.corners(primitive).all(DVec3::is_finite)
                }
                _ => ends.iter().all(|end| end.is_finite()),
            };
            let row = rows.as_ref().filter(|_| element.primitive == NONE);
            let is_grouped = row.map(|rows| rows.is_placed(element.rank));
            if is_placed && is_grouped != Some(false) {
                entries[len] = Entry { element, ends: bytemuck::cast(ends.map(|it| it.as_vec3())) };
                len += 1;
            } else if is_grouped != Some(true) {
                everywhere.push(element);
            }
        }
        let entries = &mut entries[..len];
        arrange(entries, &|entry| &entry.ends);
        let elements = exec.collect(len, |place| entries[place].element)?;
        let tree = Tree::new(exec, len, |place| sweep(shapes, &areas, elements[place]))?;
        Ok(Self { options, elements, tree, everywhere, areas, has_areas, rows, arcs })
    }

    /// What touches `bounds` widened by `reach`. Its X and Z must be finite.
    pub fn select(&self, shapes: Shapes, bounds: Aabb, reach: f64) -> Selection<'_> {
        let (shapes, window) =
            (shapes.flattened(self.options.is_flat), bounds.grown(reach + ROUNDING));
        let (mut points, mut areas, mut segments) = (Vec::new(), Vec::new(), Vec::new());
        let mut found = Vec::new();
        self.each_near(&|sweep| sweep.may_touch(&window), |element| {
            let touches = match element {
                Element { primitive, rank: NONE } => self.areas.touches(shapes, primitive, &window),
                _ => sweep(shapes, &self.areas, element).touches(&window),
            };
            found.extend(touches.then_some(element));
        });
        if self.options.keeps_crossings && self.options.is_flat {
            for area in found.iter().filter(|it| it.rank == NONE) {
                self.add_crossers(shapes, area.primitive, &window, &mut areas);
            }
        }
        found.extend(&self.everywhere);
        found.sort_unstable();
        for Element { primitive, rank } in found {
            match (primitive, rank) {
                (NONE, point) => points.push(point),
                (area, NONE) => areas.push(area),
                _ => segments.push([primitive, rank]),
            }
        }
        self.areas.complete(shapes, &mut areas);

        self.rows.iter().for_each(|rows| rows.complete(&mut points));
        let Options { keeps_joints, keeps_crossings, .. } = self.options;
        let mut runs = runs::join(shapes, &segments, if keeps_joints { reach } else { 0.0 });
        runs.extend(areas.into_iter().map(|area| Run::whole(shapes, area)));
        runs.sort_by_key(|run| run.primitive);
        points.extend(runs.iter().flat_map(|run| &shapes.points(run.primitive)[run.ranks.clone()]));
        points.sort();
        points.dedup();
        let arcs = self.arcs.as_ref().map(|(blocks, arcs)| {
            let of = |run: &Run| arcs[blocks.range(run.primitive as usize)].get(run.ranks.start);
            runs.iter().map(|run| of(run).copied().unwrap_or(0.0)).collect()
        });
        // An empty part must not change when the first area is added far away.
        let links_runs =
            !points.is_empty() && (keeps_joints || (keeps_crossings && self.has_areas));
        Selection { points, runs, arcs, links_runs, rows: self.rows.as_ref() }
    }

    fn each_near(&self, near: &impl Fn(&Sweep) -> bool, mut visit: impl FnMut(Element)) {
        _ = self.tree.walk(near, &mut |places, is_near| {
            if is_near {
                self.elements[places].iter().copied().for_each(&mut visit);
            }
            ControlFlow::Continue(())
        });
    }

    /// Lists the areas that come close to an edge of `area` that is partly in the window.
    fn add_crossers(&self, plan: Shapes, area: u32, window: &Aabb, crossers: &mut Vec<u32>) {
        let mut follow = |ends: [DVec3; 2], is_near: bool| {
            let edge = Sweep::segment(ends);
            if !is_near || !edge.touches(window) || ends.iter().all(|&end| window.contains(end)) {
                return false;
            }
            let weld = WELD * plan.magnitude(ends);
            let bounds = edge.bounds().grown(weld);
            let near =
                |it: &Sweep| it.may_touch(&bounds) && edge.may_touch(&it.bounds().grown(weld));
            let mut crosses = |ends, is_near| is_near && near(&Sweep::segment(ends));
            self.each_near(&near, |Element { primitive, rank }| {
                let is_other = rank == NONE && primitive != area;
                if is_other && self.areas.any_stretch(plan, primitive, &near, &mut crosses) {
                    crossers.push(primitive);
                }
            });
            false
        };
        self.areas.any_stretch(plan, area, &|it| it.may_touch(window), &mut follow);
    }
}

#[inline]
fn sweep(shapes: Shapes, areas: &Areas, Element { primitive, rank }: Element) -> Sweep {
    match (primitive, rank) {
        (NONE, point) => Sweep::segment([shapes.position(point); 2]),
        (area, NONE) => areas.sweep(shapes, area),
        _ => Sweep::segment(shapes.chord(primitive, [rank as usize, rank as usize + 1])),
    }
}

/// It sums in the order that the path nodes do, so a run that goes on from one has their bits.
fn measure(exec: &Exec, shapes: Shapes) -> Result<(Blocks, Buffer<f64>)> {
    let (counts, start) = (&*shapes.geometry.topology().counts, start_arc(shapes.geometry));
    let count = |primitive: usize| Ok(counts[primitive].into());
    let blocks = Blocks::new(exec, counts.len(), size_of::<f64>(), "vertices", count)?;
    let mut arcs = exec.buffer(blocks.total())?;
    for primitive in 0..counts.len() {
        let mut arc = start(primitive);
        for (rank, slot) in arcs[blocks.range(primitive)].iter_mut().enumerate() {
            let [from, to] = shapes.chord(primitive as u32, [rank, rank + 1]);
            (*slot, arc) = (arc, arc + from.distance(to));
        }
    }
    Ok((blocks, arcs))
}
