//! The outline that a roof stands on.

use glam::DVec2;

use crate::polygons::canonical::Piece;
use crate::polygons::outlines::widened;
use crate::polygons::overlay::{Operation, Overlay, SUBJECT};
use crate::polygons::ring::sides;
use crate::{Exec, Result};

/// The eaves of a sharp corner are cut off this many overhangs from it.
pub(super) const MITRE_LIMIT: f64 = 4.0;

/// The rings of a piece without the corners that only `rounding` bends, so that one wall has one
/// face. There are none if the outline is no wider than that.
pub(super) fn walls(piece: &Piece, rounding: f64) -> Vec<Vec<DVec2>> {
    let mut rings: Vec<_> = piece.rings().map(|it| straightened(widened(it), rounding)).collect();
    let has_area = rings[0].len() >= 3;
    rings.retain(|ring| has_area && ring.len() >= 3);
    rings
}

/// Each edge runs on for as long as it can pass within `slack` of all the corners that it skips.
fn straightened(mut ring: Vec<DVec2>, slack: f64) -> Vec<DVec2> {
    // The furthest from any point is a true corner.
    let away = |corner: &usize| ring[*corner].distance_squared(ring[0]);
    let first = (0..ring.len()).max_by(|a, b| away(a).total_cmp(&away(b))).unwrap_or(0);
    ring.rotate_left(first);
    let (mut kept, mut anchor) = (vec![ring[0]], ring[0]);
    // The rightmost and the leftmost way that the edge from the anchor may take.
    let mut cone: Option<[DVec2; 2]> = None;
    for (last, corner) in sides(&ring) {
        let way = corner - anchor;
        let is_astray = |[right, left]: [DVec2; 2]| {
            right.perp_dot(way) < 0.0
                || left.perp_dot(way) > 0.0
                || way.length() < last.distance(anchor) - slack
        };
        if cone.is_some_and(is_astray) {
            (anchor, cone) = (last, None);
            kept.push(last);
        }
        let way = corner - anchor;
        if way.length() > slack {
            let aside = way.perp() * (slack / way.length());
            let [right, left] = cone.unwrap_or([way - aside, way + aside]);
            cone = Some([
                if right.perp_dot(way - aside) > 0.0 { way - aside } else { right },
                if left.perp_dot(way + aside) < 0.0 { way + aside } else { left },
            ]);
        }
    }
    kept
}

/// The rings with every edge moved out by `overhang`, and their corners mitred.
pub(super) fn overhanging(
    exec: &Exec,
    rings: &[Vec<DVec2>],
    overhang: f64,
    rounding: f64,
) -> Result<Vec<Piece>> {
    let mut margins = Vec::new();
    for ring in rings {
        let edges: Vec<_> = sides(ring).collect();
        for ((from, corner), (_, to)) in sides(&edges) {
            let (arriving, leaving) = ((corner - from).normalize(), (to - corner).normalize());
            let [out, next] = [arriving, leaving].map(|along| -along.perp() * overhang);
            let mut margin = vec![corner, from, from + out, corner + out];
            let (sin, cos) = (arriving.perp_dot(leaving), arriving.dot(leaving));
            if sin > 0.0 {
                let reach = overhang * (sin / (1.0 + cos).max(0.0)).min(MITRE_LIMIT);
                let (near, far) =
                    (corner + out + arriving * reach, corner + next - leaving * reach);
                margin.pop();
                margin.extend([near, far, corner + next]);
            }
            margins.push(margin);
        }
    }
    united(exec, rings, &margins, rounding / 4.0)
}

/// An outline less its holes, with some `margins` added, and what is within `snap` joined.
pub(super) fn united(
    exec: &Exec,
    rings: &[Vec<DVec2>],
    margins: &[Vec<DVec2>],
    snap: f64,
) -> Result<Vec<Piece>> {
    let overlay = Overlay::new(Operation::Union, snap)?;
    let layers = |ring| if ring == 0 { SUBJECT } else { -SUBJECT };
    let own = rings.iter().enumerate().map(|(ring, corners)| overlay.border(corners, layers(ring)));
    let borders = own.chain(margins.iter().map(|margin| overlay.border(margin, SUBJECT)));
    overlay.pieces(exec, &borders.flatten().collect::<Vec<_>>(), &[])
}
