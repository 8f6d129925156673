//! A road as a strip for each segment, and a wedge outside each bend.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::pieces::{Incline, Piece, Shape};
use crate::crop::line_of;
use crate::geometry::Numbers;
use crate::polygons::ring::sides;
use crate::proximity::source::{Edge, Source};
use crate::{Exec, Result};

/// A segment shorter than this share of its width has no grade that can be trusted.
pub(crate) const STUB: f64 = 1.0 / 64.0;

/// A strip, as seen from one of its ends.
#[derive(Clone, Copy)]
struct Arm {
    primitive: u32,
    end: DVec3,
    way: DVec2,
    radius: f64,
    incline: Incline,
}

impl Arm {
    /// Arms that meet are together, counter-clockwise, whatever their order in the source.
    fn key(&self) -> [f64; 7] {
        let DVec2 { x, y } = self.way;
        let bearing = if y < 0.0 { x - 1.0 } else { 1.0 - x };
        [self.end.x, self.end.z, bearing, -x.signum() * y, self.end.y, self.radius, self.grade()]
            .map(|it| it + 0.0)
    }

    fn grade(&self) -> f64 {
        self.incline.slope.dot(self.way)
    }
}

/// Adds the pieces of the `listed` edges. Roads join wherever they share a place in plan.
pub(super) fn add(
    exec: &Exec,
    source: &Source,
    (edges, listed): (&[Edge], &[u32]),
    widths: Numbers,
    pieces: &mut Vec<Piece>,
) -> Result<()> {
    exec.admit_bytes(listed.len() as f64 * 3.0 * (size_of::<Piece>() + size_of::<Arm>()) as f64)?;
    let grade_of = |edge: Edge| {
        let [from, to] = source.ends(edge);
        (to.y - from.y) / from.xz().distance(to.xz())
    };
    let line_of = line_of(source.geometry);
    let mut arms = Vec::with_capacity(2 * listed.len());
    for &number in listed {
        let (number, edge) = (number as usize, edges[number as usize]);
        let [from, to] = source.ends(edge);
        let length = from.xz().distance(to.xz());
        if length == 0.0 {
            continue;
        }
        let heading = (to - from).xz() / length;
        let radii = edge.vertices.map(|it| 0.5 * widths.get(source.point(it as usize)).max(0.0));
        let mut grade = grade_of(edge);
        // Two points that nearly coincide would otherwise dig a pit.
        if length < STUB * (radii[0] + radii[1]) {
            let beside = [number.wrapping_sub(1), number + 1].map(|it| edges.get(it).copied());
            let beside = beside.into_iter().flatten().filter(|it| it.primitive == edge.primitive);
            let steepest = beside.map(|it| grade_of(it).abs()).fold(1.0, f64::min);
            grade = grade.clamp(-steepest, steepest);
        }
        let through = if to.y < from.y { to } else { from };
        let incline = Incline { through, slope: heading * grade };
        let shape = Shape::Strip { from: from.xz(), heading, length, radii };
        pieces.push(Piece { shape, incline });
        let primitive = line_of(edge.primitive);
        arms.push(Arm { primitive, end: from, way: heading, radius: radii[0], incline });
        arms.push(Arm { primitive, end: to, way: -heading, radius: radii[1], incline });
    }
    exec.check()?;
    exec.workers.sort_by(&mut arms, |a, b| match a.end.xz() == b.end.xz() {
        true => a.key().partial_cmp(&b.key()).unwrap_or(std::cmp::Ordering::Equal),
        false => (a.end.x + 0.0).total_cmp(&(b.end.x + 0.0)).then(a.end.z.total_cmp(&b.end.z)),
    });
    for meeting in arms.chunk_by_mut(|a, b| a.end.xz() == b.end.xz()) {
        pieces.extend(wedges(meeting));
        if meeting.len() > 2 {
            // A lane that leaves the outside of a wider road's bend does not fill it.
            meeting.sort_by_key(|arm| arm.primitive);
            pieces.extend(meeting.chunk_by(|a, b| a.primitive == b.primitive).flat_map(wedges));
        }
    }
    exec.check()
}

/// A wedge wherever some arms, which are in order, leave more than half a turn free.
fn wedges(arms: &[Arm]) -> impl Iterator<Item = Piece> {
    let gaps = sides(arms).filter(|(first, second)| first.way.perp_dot(second.way) < 0.0);
    gaps.map(|(first, second)| wedge(first, second))
}

/// A bend is level at the height of its corner. The plane of an arm that climbs from the corner is
/// under that, and unlike a level one does not cut into the arm.
fn wedge(first: Arm, second: Arm) -> Piece {
    let through = if second.end.y < first.end.y { second.end } else { first.end };
    let climbing = [first, second].into_iter().filter(|arm| arm.grade() >= 0.0);
    let gentlest = climbing.min_by(|a, b| a.grade().total_cmp(&b.grade()));
    let slope = gentlest.map_or(DVec2::ZERO, |arm| arm.incline.slope);
    let (ways, radius) = ([first.way, second.way], first.radius.max(second.radius));
    Piece {
        shape: Shape::Wedge { apex: through.xz(), ways, radius },
        incline: Incline { through, slope },
    }
}
