//! Reading a geometry as polygons on the ground, each an outline with its holes.

use glam::{DVec2, DVec3};

use super::canonical::{Piece, Ring};
use super::holes::Holes;
use super::loops::{Loops, Projection, on_pin, positions};
use super::overlay::{Operation, Overlay, SUBJECT};
use super::plan::tolerance;
use super::ring::{magnitude, sides};
use crate::geometry::{Attributes, Domain, Geometry, HOLE_OF, PRIMTYPE, Vectors};
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::paths::Blocks;
use crate::{Exec, Result, ensure};

/// The fewest tasks that polygons are shared among, if there are enough of them.
const TASKS: usize = 256;

/// A geometry's polygons in XZ. Positions are as [`Projection::flatten`] gives them.
pub(super) struct Outlines<'a> {
    loops: Loops<'a>,
    holes: Option<Holes>,
    /// The loop that is each polygon's outline.
    outlines: Buffer<u32>,
    positions: Vectors<'a>,
}

/// One outline with its holes.
#[derive(Clone, Copy)]
pub(super) struct Polygon<'a> {
    all: &'a Outlines<'a>,
    outline: usize,
}

/// A plane that is not upright.
#[derive(Clone, Copy)]
pub(super) struct Incline {
    through: DVec3,
    pub gradient: DVec2,
}

impl Incline {
    pub fn height(&self, at: DVec2) -> f64 {
        self.through.z + self.gradient.dot(at - self.through.truncate())
    }
}

impl<'a> Outlines<'a> {
    pub fn of(exec: &Exec, geometry: &'a Geometry) -> Result<Self> {
        let loops = on_pin("in", Loops::of(exec, geometry, Projection::Xz))?;
        let holes = on_pin("in", Holes::of(exec, geometry, &loops.primitives))?;
        let is_outline = |ring| !holes.as_ref().is_some_and(|holes| holes.is_hole(ring));
        let outlines = exec.select(loops.len(), is_outline)?;
        let positions = positions(geometry, !outlines.is_empty())?;
        Ok(Self { loops, holes, outlines, positions })
    }

    pub fn geometry(&self) -> &'a Geometry {
        self.loops.geometry
    }

    pub fn get(&self, polygon: usize) -> Polygon<'_> {
        Polygon { all: self, outline: self.outlines[polygon] as usize }
    }

    /// What `make` gives for each polygon, in parallel. The `size`s of all are held to the limits
    /// as so many points.
    pub fn map<T: Send>(
        &self,
        exec: &Exec,
        make: impl Fn(Polygon) -> Result<T> + Sync,
        size: impl Fn(&T) -> usize + Sync,
    ) -> Result<Vec<T>> {
        let (len, points) = (self.outlines.len(), Meter::elements(exec, 64, "points"));
        let parts = exec.workers.morsels(len, len.div_ceil(TASKS).max(1), |polygons| {
            points.run(|points| {
                let mut counted = |polygon: Polygon| {
                    ensure!(
                        polygon.rings().all(|ring| polygon.corners(ring).all(DVec3::is_finite)),
                        "the polygon of primitive {} has a corner that is not finite; filter it out",
                        polygon.primitive()
                    );
                    let made = make(polygon)?;
                    points.add(size(&made)).map(|()| made)
                };
                polygons.map(|polygon| counted(self.get(polygon))).collect::<Result<Vec<_>>>()
            })
        })?;
        Ok(parts.into_iter().flatten().collect())
    }

    /// Gives the elements of `target`, a block for each polygon, its primitive attributes.
    pub fn carry(&self, exec: &Exec, blocks: &Blocks, target: &mut Attributes) -> Result<()> {
        let primitives = &self.geometry()[Domain::Primitive];
        exec.admit_result(target.len() as f64 * primitives.bytes_each() as f64)?;
        for column in primitives.columns() {
            if ![PRIMTYPE, HOLE_OF].contains(&column.name()) {
                let primitive = |polygon| self.get(polygon).primitive();
                target.set_slot(blocks.spread_column(exec, column, primitive)?)?;
            }
        }
        Ok(())
    }
}

impl Polygon<'_> {
    pub fn primitive(self) -> usize {
        self.all.loops.primitives[self.outline] as usize
    }

    /// The loops of its outline and then of its holes.
    pub fn rings(self) -> impl Iterator<Item = usize> {
        let holes = self.all.holes.iter().flat_map(move |holes| holes.within(self.outline));
        [self.outline].into_iter().chain(holes.map(|&hole| hole as usize))
    }

    /// The corners of one of its rings, without their heights.
    pub fn flat(&self, ring: usize) -> &[DVec2] {
        self.all.loops.corners(ring)
    }

    /// The corners of one of its rings.
    pub fn corners(self, ring: usize) -> impl Iterator<Item = DVec3> {
        let Outlines { loops, positions, .. } = self.all;
        let points = loops.geometry.topology().points(loops.primitives[ring] as usize);
        let flatten = |&point: &u32| Projection::Xz.flatten(positions.get(point as usize));
        points[..loops.corners(ring).len()].iter().map(flatten)
    }

    /// The height of its first corner.
    pub fn height(self) -> f64 {
        self.all.loops.heights[self.outline]
    }

    /// How far rounding to f32 may have moved its corners against each other.
    pub fn rounding(self) -> f64 {
        tolerance(magnitude(self.flat(self.outline)))
    }

    /// The plane of its outline, by Newell's method. It must have an area.
    pub fn incline(self) -> Incline {
        let corners: Vec<_> = self.corners(self.outline).collect();
        let first = corners[0];
        let normal: DVec3 = sides(&corners).map(|(a, b)| (a - first).cross(b - first)).sum();
        let middle = corners.iter().map(|&it| it - first).sum::<DVec3>() / corners.len() as f64;
        Incline { through: first + middle, gradient: -normal.truncate() / normal.z }
    }

    /// Its connected parts, whose rings do not cross and are in their one form.
    pub fn pieces(self, exec: &Exec) -> Result<Vec<Piece>> {
        let overlay = Overlay::new(Operation::Union, self.rounding())?;
        let Some(outline) = overlay.border(self.flat(self.outline), SUBJECT) else {
            return Ok(Vec::new());
        };
        let holes = self.rings().skip(1).filter_map(|it| overlay.border(self.flat(it), -SUBJECT));
        overlay.pieces(exec, &[outline].into_iter().chain(holes).collect::<Vec<_>>(), &[])
    }
}

/// The corners of a stored ring.
pub(super) fn widened(ring: &Ring) -> Vec<DVec2> {
    ring.iter().map(|corner| corner.map(f64::from).into()).collect()
}

/// A flattened position or direction, back in the world. Adding 0 makes one of the two zeros.
pub(super) fn unflattened(DVec3 { x, y, z }: DVec3) -> [f32; 3] {
    [x, z, -y].map(|value| value as f32 + 0.0)
}
