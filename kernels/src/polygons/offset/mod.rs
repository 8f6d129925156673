//! Moving paths sideways, and growing and shrinking outlines.
//!
//! Each begins with a raw `side`, which still has its loops. An overlay then keeps what is on the
//! border of the region that was swept: `open` for a polyline and `closed` for a polygon.

mod closed;
mod open;
mod side;

use glam::DVec2;
pub use side::Join;
use side::Knot;

use super::Holes;
use super::plan::flat;
use crate::geometry::{Column, Domain, Geometry, HOLE_OF, Numbers, POLYLINE, Type, Vectors};
use crate::meter::Meter;
use crate::paths::{Blend, Blocks, Polyline, Polylines, carry_by, settle};
use crate::{Exec, Result, ensure};

/// Primitives that one task offsets.
const LINES_PER_TASK: usize = 16;

/// One polyline of the result.
struct Run {
    /// Each one's plan position, and the place that it takes its height and attributes from.
    corners: Vec<(DVec2, Blend)>,
    primitive: u32,
    is_closed: bool,
    /// How many runs before it its outline is, or 0 if it is no hole.
    after_outline: usize,
}

/// How to offset the primitives of a geometry.
#[derive(Clone, Copy, Debug)]
pub struct Offset<'a> {
    /// For each point, how far to the right of an open polyline, or out of a polygon.
    pub distance: Numbers<'a>,
    /// What fills the outside of a corner.
    pub join: Join,
}

impl Offset<'_> {
    /// The polylines that each open polyline and each polygon becomes, in the input's order.
    pub fn apply(&self, exec: &Exec, input: &Geometry) -> Result<Geometry> {
        let lines = Polylines::untyped(exec, input.topology())?;
        if lines.is_empty() {
            Polylines::unless_empty(exec, input)?;
        }
        let positions = &input.points().require_f32("P", 3)?.vectors();
        let is_polyline = input.kind_test(POLYLINE);
        let is_ring = |line: Polyline| {
            line.is_closed()
                || line.points.len() > 2 && is_polyline.is_some_and(|is| !is(line.primitive))
        };
        let rings: Vec<u32> =
            lines.iter().filter(|&it| is_ring(it)).map(|it| it.primitive as u32).collect();
        let holes = Holes::of(exec, input, &rings)?;

        let offset = |line: Polyline| {
            let knots = |line| self.knots(positions, line, is_ring(line));
            let primitive = line.primitive as u32;
            let Ok(ring) = rings.binary_search(&primitive) else {
                return open::offset(exec, &knots(line)?, self.join, primitive);
            };
            if holes.as_ref().is_some_and(|holes| holes.is_hole(ring)) {
                return Ok(Vec::new());
            }
            let within = holes.iter().flat_map(|holes| holes.within(ring));
            let within = within.filter_map(|&hole| lines.line_of(rings[hole as usize] as usize));
            let all = [line].into_iter().chain(within.map(|hole| lines.get(hole)));
            closed::offset(exec, all.map(knots).collect::<Result<_>>()?, self.join, primitive)
        };
        let size = Meter::elements(exec, size_of::<(DVec2, Blend)>(), "offset points");
        let parts = exec.workers.morsels(lines.len(), LINES_PER_TASK, |numbers| {
            size.run(|size| {
                let mut runs = Vec::new();
                for run in numbers.map(|line| offset(lines.get(line))) {
                    let run = run?;
                    size.add(run.iter().map(|run| run.corners.len()).sum())?;
                    runs.extend(run);
                }
                Ok(runs)
            })
        })?;
        write(exec, input, &parts.into_iter().flatten().collect::<Vec<_>>())
    }

    /// A primitive's points, without those that repeat the one before in plan.
    fn knots(&self, positions: &Vectors, line: Polyline, is_ring: bool) -> Result<Vec<Knot>> {
        let knot = |&point: &u32| {
            let distance = self.distance.get(point as usize);
            ensure!(
                distance.abs() <= f64::from(f32::MAX),
                "\"distance\" is {distance} on point {point}, but must be finite"
            );
            let flat = flat(positions, line, point)?;
            Ok(Knot { position: flat.truncate(), height: flat.z, distance, point })
        };
        let mut knots = line.walk().iter().map(knot).collect::<Result<Vec<_>>>()?;
        knots.dedup_by_key(|knot| knot.position);
        if is_ring && matches!(knots[..], [first, .., last] if first.position == last.position) {
            knots.pop();
        }
        Ok(knots)
    }
}

fn write(exec: &Exec, input: &Geometry, runs: &[Run]) -> Result<Geometry> {
    let size = |run: usize| Ok(runs[run].corners.len() as f64);
    let blocks = Blocks::new(exec, runs.len(), size_of::<Blend>(), "offset points", size)?;
    let blends = blocks.collect(exec, |run, rank| runs[run].corners[rank].1)?;
    let mut points = Blend::points(exec, input.points(), &blends)?;
    let [x, z] = blocks.fill(exec, |run| {
        move |rank| {
            let (position, _) = runs[run].corners[rank];
            [position.x as f32, 0.0 - position.y as f32]
        }
    })?;
    if let Some([old_x, _, old_z, ..]) = points.get_mut("P").map(Column::planes_mut) {
        (*old_x, *old_z) = (settle(x), settle(z));
    }
    let mut output = Geometry::cloud(points);
    let topology = blocks.polylines(exec, |run| runs[run].is_closed, |point| point as u32)?;
    output.set_primitives(topology, POLYLINE);
    let sources = exec.collect(runs.len(), |run| runs[run].primitive)?;
    carry_by(exec, input, &mut output[Domain::Primitive], |column| column.gather(exec, &sources))?;
    let outlines = exec.collect(runs.len(), |run| match runs[run].after_outline {
        0 => -1,
        after => (run - after) as i32,
    })?;
    let outlines = Column::new(HOLE_OF, Type::I32, [settle(outlines)]).with_default(&[-1.0]);
    output[Domain::Primitive].set(outlines.into_links(runs.len()));
    output[Domain::Detail] = input[Domain::Detail].gather(exec, &[0])?;
    Ok(output)
}
