//! A geometry as the crop sees it.

use glam::{DVec3, Vec3Swizzles};

use crate::geometry::{Column, Domain, Frame, Geometry, HOLE_OF, POLYLINE, Type, Vectors};

/// A geometry and where its points are, in the frame of the boxes that it is cropped to.
#[derive(Clone, Copy, Debug)]
pub struct Shapes<'a> {
    pub(super) geometry: &'a Geometry,
    positions: Vectors<'a>,
    /// Unless its `P` holds the places that its reader will see.
    placement: Option<Placement<'a>>,
    is_flat: bool,
}

/// Where a geometry's points are in the world, and how its reader rounds that.
#[derive(Clone, Copy, Debug)]
pub struct Placement<'a> {
    /// What its `P` is measured from.
    pub origin: DVec3,
    /// A place for each point, which counts in place of `P`.
    pub precise: Option<&'a [DVec3]>,
    /// A frame of the reader's grid, or the world's.
    pub reader: &'a Frame,
}

impl<'a> Shapes<'a> {
    /// `None` if its points have no positions.
    pub fn of(geometry: &'a Geometry) -> Option<Self> {
        let positions = geometry.points().require_vector("P").ok()?.vectors();
        Some(Self { geometry, positions, placement: None, is_flat: false })
    }

    /// The same, with its points where a level will have them.
    #[must_use]
    pub fn placed(self, placement: Placement<'a>) -> Self {
        let is_plain = placement.origin == DVec3::ZERO && !placement.reader.snaps;
        Self { placement: (!is_plain).then_some(placement), ..self }
    }

    /// The words that identity takes from a point's X and Z.
    pub(super) fn keys(self, point: u32) -> [u32; 2] {
        let reader = self.placement.map_or(&Frame::WORLD, |it| it.reader);
        let (frame, place) = (Frame { origin: DVec3::ZERO, ..*reader }, self.position(point));
        [0, 2].map(|axis| frame.key(axis, place[axis] + 0.0))
    }

    /// The largest coordinate that its reader can have for an edge that passes its box.
    pub(super) fn magnitude(self, [from, to]: [DVec3; 2]) -> f64 {
        match self.placement.filter(|it| it.reader.snaps) {
            Some(placement) => 2.0 * placement.reader.width() + from.distance(to),
            None => from.abs().max(to.abs()).max_element(),
        }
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
    pub(super) fn flattened(self, is_flat: bool) -> Self {
        Self { is_flat: self.is_flat || is_flat, ..self }
    }

    #[inline]
    pub(super) fn position(&self, point: u32) -> DVec3 {
        let mut place = self.positions.get(point as usize);
        if let Some(Placement { origin, precise, reader }) = self.placement {
            let world = precise.map_or(place + origin, |places| places[point as usize]);
            place = [0, 1, 2].map(|axis| reader.rounded(axis, world[axis])).into();
        }
        if self.is_flat { place.with_y(0.0) } else { place }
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

    /// The attribute that says which primitives are holes, if it can be read as that.
    pub(super) fn hole_marks(self) -> Option<&'a Column> {
        let marks = self.geometry[Domain::Primitive].get(HOLE_OF);
        marks.filter(|it| it.ty() != Type::String && it.width() == 1)
    }

    /// Tells which primitive one is a hole of. Polygon nodes read that whether or not it is a link.
    pub(super) fn outline_test(self) -> impl Fn(u32) -> Option<u32> + use<'a> {
        let primitives = &self.geometry[Domain::Primitive];
        let marks = self.hole_marks().map(|it| it.numbers(0));
        move |primitive| {
            let outline = marks?.get(primitive as usize);
            let is_index = (0.0..primitives.len() as f64).contains(&outline);
            (is_index && outline == outline.trunc()).then_some(outline as u32)
        }
    }
}
