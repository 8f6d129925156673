//! A window on an endless flat grid, whose tiles' borders may be cut finer than its quads.

use glam::{DVec2, Vec2};

use super::mesh::{self, Triangle};
use crate::geometry::{Attributes, Column, Domain, Geometry, Plane, Type};
use crate::paths::Blocks;
use crate::{Exec, Result, ensure};

/// The point attribute for the side of the quads that a grid's point belongs to.
pub const QUAD_SIZE: &str = "quadSize";

/// A bound that is this near a line of the grid, in quads, is on it.
const ON_LINE: f64 = 1e-6;

/// A grid in XZ with a point at the origin.
#[derive(Clone, Copy, Debug)]
pub struct TerrainGrid {
    /// The length of which every coordinate on a border is a whole multiple. Grids that share it
    /// give their borders the same bits.
    pub unit: f64,
    /// How many units a quad's side is: a whole number.
    pub cuts: f64,
    /// How many quads lie from one border to the next: a whole number.
    pub tile_quads: f64,
}

/// The part of the grid that lies along X or along Z.
struct Axis {
    quads: usize,
    /// The first of its lines that is a border, and how many are.
    first_border: usize,
    borders: usize,
}

/// Numbers the points: the corners row by row, the cuts of the borders that run along X and then of
/// those along Z, and the middle of each quad that touches a border.
struct Layout {
    axes: [Axis; 2],
    cuts: usize,
    tile_quads: usize,
}

impl TerrainGrid {
    /// The quads whose low corners lie in the half-open window.
    pub fn mesh(&self, exec: &Exec, [min, max]: [DVec2; 2]) -> Result<Geometry> {
        let spacing = self.unit * self.cuts;
        let [first, end] = [min, max].map(|bound| (bound / spacing - ON_LINE).ceil());
        let is_finite = [first, end].iter().all(|line| (line * spacing).as_vec2().is_finite());
        ensure!(is_finite, "the window must be finite on X and Z");
        let quads = if end.cmpgt(first).all() { end - first } else { DVec2::ZERO };
        let area = quads.element_product();
        mesh::admit(exec, area + quads.element_sum() + 1.0, 4, 2.0 * area)?;
        let layout = Layout {
            axes: [0, 1].map(|axis| self.axis(first[axis], quads[axis])),
            cuts: self.cuts as usize,
            tile_quads: self.tile_quads as usize,
        };

        let plain = exec.select(area as usize, |quad| layout.fan_size(quad) == 0)?;
        let fanned = exec.select(area as usize, |quad| layout.fan_size(quad) > 0)?;
        let (plain, fanned) = (&*plain, &*fanned);
        let size = |fan: usize| Ok(layout.fan_size(fanned[fan] as usize) as f64);
        let fans = Blocks::new(exec, fanned.len(), size_of::<Triangle>(), "triangles", size)?;
        let middles = layout.first_cut(2);
        let triangles = (2 * plain.len() + fans.total()) as f64;
        let [len, _] = mesh::admit(exec, (middles + fanned.len()) as f64, 4, triangles)?;

        let halves = exec.collect(plain.len(), |quad| {
            let [a, b, c, d] = layout.corners(plain[quad] as usize);
            [[a, b, d], [d, b, c]]
        })?;
        let spokes = fans.collect(exec, |fan, rank| {
            let [from, to] = layout.rim(fanned[fan] as usize, rank);
            [from, to, (middles + fan) as u32]
        })?;
        let vertices = exec.concat(&[halves.as_flattened(), &spokes])?.cast();

        let place = |point: usize| {
            let (steps, is_border) = match point.checked_sub(middles) {
                Some(fan) => (as_steps(layout.place(fanned[fan] as usize)) + 0.5, false),
                None => layout.locate(point),
            };
            let units = (first + steps) * self.cuts;
            (if is_border { units.round() } else { units } * self.unit, is_border)
        };
        let [east, z, north, quad_size] = exec.planes(len, |point| {
            let (place, is_border) = place(point);
            let Vec2 { x, y } = place.as_vec2();
            [x, y, 0.0 - y, if is_border { self.unit } else { spacing } as f32]
        })?;
        let position = match exec.frame {
            None => [east.clone(), Plane::uniform(0_f32), z],
            Some(frame) => {
                let offsets = |at: DVec2| [frame.offset(0, at.x), frame.offset(2, at.y)];
                let [x, z] = exec.planes(len, |point| offsets(place(point).0))?;
                [x, Plane::uniform(frame.offset(1, 0.0)), z]
            }
        };
        let mut points = Attributes::new(Domain::Point, len);
        points.set(Column::new("P", Type::F32, position));
        points.set(Column::new("uv", Type::F32, [east, north]));
        points.set(Column::new(QUAD_SIZE, Type::F32, [quad_size]));
        mesh::assemble(exec, points, vertices)
    }

    fn axis(&self, first: f64, quads: f64) -> Axis {
        let first_border = (-first).rem_euclid(self.tile_quads);
        let borders = match self.cuts > 1.0 && quads > 0.0 {
            true => ((quads - first_border) / self.tile_quads).floor() + 1.0,
            false => 0.0,
        };
        let [quads, first_border, borders] = [quads, first_border, borders].map(|it| it as usize);
        Axis { quads, first_border, borders }
    }
}

fn as_steps(place: [usize; 2]) -> DVec2 {
    DVec2::from(place.map(|line| line as f64))
}

impl Layout {
    fn place(&self, quad: usize) -> [usize; 2] {
        [quad % self.axes[0].quads, quad / self.axes[0].quads]
    }

    fn corner(&self, [column, row]: [usize; 2]) -> u32 {
        (row * (self.axes[0].quads + 1) + column) as u32
    }

    /// Anticlockwise from above, beginning with the lowest.
    fn ring(&self, quad: usize) -> [[usize; 2]; 4] {
        let [x, z] = self.place(quad);
        [[x, z], [x, z + 1], [x + 1, z + 1], [x + 1, z]]
    }

    fn corners(&self, quad: usize) -> [u32; 4] {
        self.ring(quad).map(|place| self.corner(place))
    }

    /// Which of an axis's borders one of its lines is.
    fn border(&self, axis: usize, line: usize) -> Option<usize> {
        let Axis { first_border, borders, .. } = self.axes[axis];
        let past = line.checked_sub(first_border).filter(|_| borders > 0)?;
        past.is_multiple_of(self.tile_quads).then_some(past / self.tile_quads)
    }

    /// The first point among the cuts of the borders that run along an axis, or after them all for 2.
    fn first_cut(&self, along: usize) -> usize {
        let [x, z] = &self.axes;
        let corners = if x.quads == 0 { 0 } else { (x.quads + 1) * (z.quads + 1) };
        let edges = [z.borders * x.quads, x.borders * z.quads];
        corners + edges[..along].iter().sum::<usize>() * (self.cuts - 1)
    }

    /// The first cut in one side of a quad, if that side lies on a border.
    fn cuts_of(&self, quad: usize, side: usize) -> Option<usize> {
        let (ring, along) = (self.ring(quad), 1 - side % 2);
        let border = self.border(1 - along, ring[side][1 - along])?;
        let edge = border * self.axes[along].quads + ring[0][along];
        Some(self.first_cut(along) + edge * (self.cuts - 1))
    }

    /// How many triangles a quad that touches a border has, and 0 for any other.
    fn fan_size(&self, quad: usize) -> usize {
        if self.cuts == 1 {
            return 0;
        }
        match (0..4).filter(|&side| self.cuts_of(quad, side).is_some()).count() {
            0 => 0,
            cut => cut * self.cuts + 4 - cut,
        }
    }

    /// The ends of one piece of a quad's rim.
    fn rim(&self, quad: usize, mut piece: usize) -> [u32; 2] {
        let corners = self.corners(quad);
        for side in 0..4 {
            let (ends, cuts) = ([corners[side], corners[(side + 1) % 4]], self.cuts_of(quad, side));
            match cuts {
                None if piece == 0 => return ends,
                Some(first) if piece < self.cuts => {
                    return [piece, piece + 1].map(|step| match step {
                        0 => ends[0],
                        _ if step == self.cuts => ends[1],
                        // The last two sides run against their axes.
                        _ => (first + if side < 2 { step } else { self.cuts - step } - 1) as u32,
                    });
                }
                _ => piece -= cuts.map_or(1, |_| self.cuts),
            }
        }
        unreachable!("a fan has no more pieces than its sides do")
    }

    /// Where a corner or a cut lies, in quads from the first corner, and whether that is on a border.
    fn locate(&self, point: usize) -> (DVec2, bool) {
        let Some(along) = [1, 0].into_iter().find(|&along| point >= self.first_cut(along)) else {
            let columns = self.axes[0].quads + 1;
            let place = [point % columns, point / columns];
            return (as_steps(place), (0..2).any(|axis| self.border(axis, place[axis]).is_some()));
        };
        let (cut, quads) = (point - self.first_cut(along), self.axes[along].quads);
        let (edge, step) = (cut / (self.cuts - 1), cut % (self.cuts - 1) + 1);
        let mut steps = DVec2::ZERO;
        steps[along] = (edge % quads) as f64 + step as f64 / self.cuts as f64;
        steps[1 - along] =
            (self.axes[1 - along].first_border + edge / quads * self.tile_quads) as f64;
        (steps, true)
    }
}
