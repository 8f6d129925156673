//! An index as words, for a device.
//!
//! A table starts with the place of each of its sections, counted from its own start. `search.wgsl`
//! reads what is written here.

use glam::{DVec2, DVec3, Vec3};

use super::index::{Index, Shapes};
use super::rings::Rings;
use super::segments::Segments;
use crate::geometry::Geometry;
use crate::spatial::Aabb;
use crate::tape::Serial;
use crate::{Exec, Result};

/// A device compares coordinates as f32, and squares their differences.
const LARGEST: f32 = 1e15;

/// A serial for an index over a source, unless that has a coordinate which a device would flush to
/// zero or overflow on. Its `P` is f32.
pub(super) fn serial_for(source: &Geometry) -> Option<Serial> {
    let is_tame = |x: f32| !x.is_subnormal() && x.abs() <= LARGEST;
    let planes = source.points().get("P").map_or(&[][..], |it| it.planes());
    let mut planes = planes.iter().map(|plane| plane.words());
    let len = source.points().len();
    planes
        .all(|it| (0..len).all(|point| is_tame(f32::from_bits(it.get(point)))))
        .then(Serial::fresh)
}

pub(super) struct Table {
    pub words: Vec<u32>,
    /// How many sections have been started.
    sections: usize,
}

impl Table {
    /// The place of a section that is never started is 0.
    pub fn new(sections: usize) -> Self {
        Self { words: vec![0; sections], sections: 0 }
    }

    /// Starts the next section with these words.
    pub fn section(&mut self, words: impl IntoIterator<Item = u32>) {
        self.words[self.sections] = self.words.len() as u32;
        self.sections += 1;
        self.words.extend(words);
    }

    /// One section: its depth, its number of items, the box of each node, and the items.
    pub fn tree(&mut self, exec: &Exec, index: &Index<impl Shapes>) -> Result<()> {
        let hull = |&shape: &u32| index.shapes.hull(shape as usize);
        let around = |shapes: &[u32]| Aabb::around(shapes.iter().flat_map(hull));
        let (boxes, items) =
            (index.tree.fold(exec, around, |a, b| a.union(*b))?, index.tree.items());
        self.section([boxes.len().ilog2() - 1, items.len() as u32]);
        for Aabb { min, max } in boxes.iter() {
            // Rounded outwards, by more than a device flushes. An empty box stays finite.
            let spare = |corner: Vec3| corner.abs() * 1e-6 + 1e-30;
            let [min, max] = [min, max].map(|it| it.as_vec3().clamp(-FAR, FAR));
            let corners = [min - spare(min), max + spare(max)];
            self.words.extend(bytemuck::cast::<_, [u32; 6]>(corners));
        }
        self.words.extend(items);
        Ok(())
    }

    /// Two sections: the tree, and the ends of each segment as f32.
    pub fn segments(&mut self, exec: &Exec, index: &Index<Segments>) -> Result<()> {
        self.tree(exec, index)?;
        let ends = (0..index.shapes.count()).flat_map(|segment| index.shapes.hull(segment));
        self.section(ends.flat_map(|end: DVec3| end.as_vec3().to_array().map(f32::to_bits)));
        Ok(())
    }

    /// One section. For each ring it has the place and the number of its corners and of its holes.
    /// The corners, as f32, and the holes follow.
    pub fn rings<H: Iterator<Item = usize>>(&mut self, rings: &Rings, holes: impl Fn(usize) -> H) {
        let records = self.words.len();
        self.section(std::iter::repeat_n(0, 4 * rings.count()));
        for ring in 0..rings.count() {
            let (first, corners) = (self.words.len(), rings.corners(ring));
            let words = |corner: &DVec2| corner.as_vec2().to_array().map(f32::to_bits);
            self.words.extend(corners.iter().flat_map(words));
            let first_hole = self.words.len();
            self.words.extend(holes(ring).map(|hole| hole as u32));
            let record = [first, corners.len(), first_hole, self.words.len() - first_hole];
            self.words[records + 4 * ring..][..4].copy_from_slice(&record.map(|it| it as u32));
        }
    }
}

const FAR: Vec3 = Vec3::splat(1e18);
