//! A geometry as the crop sees it.

use glam::{DVec3, Vec3Swizzles};

use crate::geometry::{Domain, Geometry, HOLE_OF, Numbers, POLYLINE, Type, Vectors};

/// A geometry and where its points are, in the frame of the boxes that it is cropped to.
#[derive(Clone, Copy, Debug)]
pub struct Shapes<'a> {
    pub(super) geometry: &'a Geometry,
    positions: Vectors<'a>,
}

impl<'a> Shapes<'a> {
    /// `None` if its points have no positions.
    pub fn of(geometry: &'a Geometry) -> Option<Self> {
        let positions = geometry.points().get("P");
        let positions = positions.filter(|it| it.ty() != Type::String && it.width() >= 3)?;
        Some(Self { geometry, positions: positions.vectors() })
    }

    /// Whether a crop can leave only some of one of its polylines.
    pub fn has_lines_to_cut(self, cuts_loops: bool) -> bool {
        let (is_cut, counts) = (self.cut_test(cuts_loops), &*self.geometry.topology().counts);
        counts.iter().zip(0..).any(|(&count, primitive)| count > 2 && is_cut(primitive))
    }

    /// About `most` places or fewer, spread over its points and at `step`s along its edges.
    pub fn places(self, step: f64, most: usize) -> Vec<DVec3> {
        const MOST_STEPS: f64 = 16.0;
        let (topology, points) = (self.geometry.topology(), self.geometry.points().len());
        let spread = |len: usize, most: usize| (0..len).step_by(len.div_ceil(most.max(1)).max(1));
        let mut places: Vec<_> =
            spread(points, most / 2).map(|it| self.position(it as u32)).collect();
        let edges = most / 2 / MOST_STEPS as usize;
        for primitive in spread(topology.counts.len(), edges) {
            let share = edges / topology.counts.len().min(edges);
            for rank in spread((topology.counts[primitive] as usize).saturating_sub(1), share) {
                let [from, to] = self.chord(primitive as u32, [rank, rank + 1]);
                let steps = (from.distance(to) / step).ceil().min(MOST_STEPS);
                places.extend((1..steps as u32).map(|it| from.lerp(to, f64::from(it) / steps)));
            }
        }
        places
    }

    /// The same, with every point at a height of 0.
    pub(super) fn flattened(mut self, is_flat: bool) -> Self {
        if is_flat {
            self.positions.0[1] = Numbers::Constant(0.0);
        }
        self
    }

    #[inline]
    pub(super) fn position(&self, point: u32) -> DVec3 {
        self.positions.get(point as usize)
    }

    #[inline]
    pub(super) fn points(&self, primitive: u32) -> &'a [u32] {
        self.geometry.topology().points(primitive as usize)
    }

    pub(super) fn corners(&self, primitive: u32) -> impl Iterator<Item = DVec3> + Clone {
        self.points(primitive).iter().map(|&point| self.position(point))
    }

    /// The corners of two ranks. The rank after the last is the first.
    #[inline]
    pub(super) fn chord(&self, primitive: u32, ranks: [usize; 2]) -> [DVec3; 2] {
        let points = self.points(primitive);
        ranks.map(|rank| self.position(*points.get(rank).unwrap_or(&points[0])))
    }

    /// Whether the stretch between two ranks would be an area, as a primitive of its own.
    pub(super) fn returns(&self, primitive: u32, [first, last]: [usize; 2]) -> bool {
        let [from, to] = self.chord(primitive, [first, last]);
        last - first > 1 && from.xz() == to.xz()
    }

    /// Tells whether a primitive is cut into runs, as against kept whole.
    pub(super) fn cut_test(self, cuts_loops: bool) -> impl Fn(u32) -> bool + use<'a> {
        let is_line = self.geometry.kind_test(POLYLINE);
        move |primitive| {
            let count = self.points(primitive).len();
            is_line.is_some_and(|is_line| is_line(primitive as usize))
                && count > 1
                && (cuts_loops || !self.returns(primitive, [0, count - 1]))
        }
    }

    /// Tells which primitive one is a hole of. Polygon nodes read that whether or not it is a link.
    pub(super) fn outline_test(self) -> impl Fn(u32) -> Option<u32> + use<'a> {
        let primitives = &self.geometry[Domain::Primitive];
        let marks = primitives.get(HOLE_OF).filter(|it| it.ty() != Type::String && it.width() == 1);
        let marks = marks.map(|it| it.numbers(0));
        move |primitive| {
            let outline = marks?.get(primitive as usize);
            let is_index = (0.0..primitives.len() as f64).contains(&outline);
            (is_index && outline == outline.trunc()).then_some(outline as u32)
        }
    }
}
