//! The triangles of one patch.

use glam::{DVec2, DVec3, IVec2};

use super::delaunay::{flipped, rungs};
use super::levels::Levels;
use super::mesh::Triangle;
use super::network::{NONE, Network, rounded};
use super::patches::Patches;
use crate::meter::Tally;
use crate::polygons::arrangement::{Arrangement, Crossings, Edge};
use crate::polygons::monotone;
use crate::polygons::strokes::{Stroke, StrokeIndex};
use crate::polygons::weld::Vertices;
use crate::{Exec, Result};

/// Triangles, and the points that they add. Gate `g` has points `2g` and `2g + 1`, and these are
/// numbered after those of all gates.
#[derive(Default)]
pub(super) struct Paving {
    pub points: Vec<DVec3>,
    pub triangles: Vec<Triangle>,
}

impl Paving {
    /// Adds the triangles of the patch with these cells, which ascend.
    pub fn add(
        &mut self,
        exec: &Exec,
        network: &Network,
        patches: &Patches,
        cells: &[u32],
        work: &mut Tally,
    ) -> Result<()> {
        let triangle = |points, strip: u32| Triangle {
            points,
            strip,
            is_junction: patches.is_junction[strip as usize],
        };
        if let [strip] = *cells {
            let [first, last] = network.strips[strip as usize].gates.map(|gate| 2 * gate);
            let halves = [[first, first + 1, last + 1], [first, last + 1, last]];
            self.triangles.extend(halves.map(|points| triangle(points, strip)));
            return Ok(());
        }
        let strips = &cells[..cells.partition_point(|&cell| network.filler(cell).is_none())];
        let label = |cell: u32| patches.labels[cell as usize];
        let exit = |(strip, end): (u32, usize)| {
            let leaves = label(network.through(strip, end)?) != label(strip);
            leaves.then_some(network.strips[strip as usize].gates[end])
        };
        let exits: Vec<u32> =
            strips.iter().flat_map(|&it| [(it, 0), (it, 1)]).filter_map(exit).collect();
        let shared: Vec<DVec2> =
            exits.iter().flat_map(|&it| network.gates[it as usize].sides).collect();
        let border = StrokeIndex::new(exec, border(exec, network, cells, &shared)?)?;

        // The corners are more than a tolerance from other edges, so rounding crosses none.
        let mut arrangement =
            Arrangement::new(exec, network.tolerance / 64.0, border.strokes().len())?;
        let mut numbers = Vec::new();
        for (place, &corner) in shared.iter().enumerate() {
            numbers
                .push((arrangement.vertices.weld(corner), 2 * exits[place / 2] + place as u32 % 2));
        }
        for stroke in border.strokes() {
            let [from, to] = [stroke.from, stroke.to].map(|end| arrangement.vertices.weld(end));
            arrangement.edges.push(Edge { layers: IVec2::X, ..Edge::default() }.between(from, to));
        }
        let first_inner = arrangement.vertices.positions.len() as u32;
        for inner in inner_points(network, strips, &border) {
            arrangement.vertices.weld(inner);
        }
        let known = arrangement.vertices.positions.len();
        let widest = strips.iter().map(|&strip| network.half_width(strip)).fold(0.0, f64::max);
        let corners = (&arrangement.vertices.positions[..], first_inner as usize);
        for rung in rungs(exec, corners, &border, 1.5 * widest, work)? {
            arrangement.add_cut(rung);
        }
        let subdivision = arrangement.subdivide(exec, Crossings::Avoid { most: usize::MAX })?;
        let original = |vertex: u32| subdivision.vertices[vertex as usize].1;
        let is_inner = |vertex| (first_inner..known as u32).contains(&original(vertex));
        let triangles = monotone::fill_through(exec, &subdivision, is_inner)?;

        let levels = Levels::new(exec, network, strips, &exits)?;
        let mut points = vec![NONE; subdivision.vertices.len()];
        numbers.into_iter().for_each(|(vertex, point)| points[vertex as usize] = point);
        for corners in flipped(&triangles, |vertex| subdivision.position(vertex), work)? {
            let positions = corners.map(|vertex| subdivision.position(vertex));
            for (vertex, position) in corners.map(original).into_iter().zip(positions) {
                if points[vertex as usize] == NONE {
                    let (_, height, steps) = levels.at(position);
                    points[vertex as usize] = (2 * network.gates.len() + self.points.len()) as u32;
                    self.points.push(position.extend(height));
                    work.add(steps)?;
                }
            }
            let (strip, _, steps) = levels.at(positions.iter().sum::<DVec2>() / 3.0);
            let points = corners.map(|vertex| points[original(vertex) as usize]);
            self.triangles.push(triangle(points, strip));
            work.add(steps)?;
        }
        Ok(())
    }
}

/// The edges round the union of some cells, as they will be stored, with the union on their left.
/// The `fixed` corners do not move.
fn border(exec: &Exec, network: &Network, cells: &[u32], fixed: &[DVec2]) -> Result<Vec<Stroke>> {
    let corners = cells.iter().map(|&cell| network.with_outline(cell, <[_]>::len)).sum();
    let mut arrangement = Arrangement::new(exec, network.tolerance, corners)?;
    arrangement.vertices.weld_each(fixed.iter().copied()).for_each(drop);
    for &cell in cells {
        // A fillet may cross itself, and must not then take away from a road.
        let layer =
            if network.filler(cell).is_some_and(|it| it.is_fillet) { IVec2::Y } else { IVec2::X };
        network
            .with_outline(cell, |outline| arrangement.add_outline(outline.iter().copied(), layer));
    }
    let subdivision = arrangement.subdivide(exec, Crossings::Split)?;
    let edge = |(edge, &above): (&Edge, &IVec2)| {
        let [from, to] = [edge.from, edge.to].map(|end| rounded(subdivision.position(end)));
        match [above, above - edge.layers].map(|layers| layers.max_element() > 0) {
            [true, false] => Some(Stroke { from, to, radius: 0.0 }),
            [false, true] => Some(Stroke { from: to, to: from, radius: 0.0 }),
            _ => None,
        }
    };
    Ok(subdivision.edges.iter().zip(&subdivision.layers).filter_map(edge).collect())
}

/// Points of the centrelines, well apart and well inside the border, which hold the surface to them.
fn inner_points(network: &Network, strips: &[u32], border: &StrokeIndex) -> Vec<DVec2> {
    let narrowest =
        strips.iter().map(|&strip| network.half_width(strip)).fold(f64::INFINITY, f64::min);
    let mut points = Vertices::new(0.125 * narrowest, strips.len());
    for gate in strips.iter().flat_map(|&strip| network.gates_of(strip)) {
        let (centre, radius) = (rounded(gate.centre.truncate()), 0.125 * gate.half_width);
        let mut is_inside = true;
        border.near(&Stroke { from: centre, to: centre, radius }, |edge| {
            is_inside &= !border.strokes()[edge].is_within(radius, centre);
        });
        if is_inside {
            points.weld(centre);
        }
    }
    points.positions
}
