//! What `P` is measured from, in cell space.
//!
//! A frame that *snaps* puts the places around its centre in one binade of f32, whose spacing is the
//! step of a world-wide grid. Narrowing to f32 is then the snap to that grid, so a kernel that knows
//! nothing of frames rounds a new position once, and to the same place in every such frame.

use glam::{BVec3, DVec3};

use super::{Attributes, Column, Plane, Type};
use crate::hash::{bits, combine, wrap};
use crate::{Exec, Result};

/// The numbers in one binade of f32.
const BINADE: f64 = (1 << 23) as f64;
/// How far a snapping frame's centre is from its origin, in binades. The odd part keeps such an origin
/// apart from zero and from the round numbers that other origins are.
const LIFT: f64 = 1.5 + 1.0 / 4096.0;
/// Cells of all the usual sizes share this width, and so one grid and the same identities.
const USUAL_WIDTH: f64 = 1024.0;

/// An origin, and the grid that goes with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The place in the world that offsets are from.
    pub origin: DVec3,
    /// A power of two.
    pub step: f64,
    /// The axes that have the grid. On the others the origin is 0.
    pub axes: [bool; 3],
    /// Whether offsets lie on the grid.
    pub snaps: bool,
    /// Off the grid, another origin rounds differently. With this, a frame keeps its own for whatever
    /// comes so near to it, so that no point's place depends on the others.
    pub grip: Option<f64>,
}

impl Frame {
    /// The world's own, in which `P` is a position.
    pub const WORLD: Self = Self {
        origin: DVec3::ZERO,
        step: USUAL_WIDTH / BINADE,
        axes: [false; 3],
        snaps: false,
        grip: None,
    };

    /// Offsets up to this have steps of a millimetre or less.
    pub const NEAR: f64 = 16_384.0;

    /// The step for cells that are `span` across with their halos. Two of them fit in a binade with room
    /// to spare.
    pub fn step_for(span: f64) -> f64 {
        let span = power_above(span);
        USUAL_WIDTH.max(4.0 * span).min(256.0 * span) / BINADE
    }

    /// The length of the binade.
    pub fn width(&self) -> f64 {
        self.step * BINADE
    }

    /// The place in the world that it suits best.
    pub fn centre(&self) -> DVec3 {
        self.origin + self.lift()
    }

    fn lift(&self) -> DVec3 {
        self.on_axes(DVec3::splat(if self.snaps { LIFT * self.width() } else { 0.0 }))
    }

    /// A vector with 0 on the axes that have no grid.
    pub fn on_axes(&self, vector: DVec3) -> DVec3 {
        DVec3::select(BVec3::from(self.axes), vector, DVec3::ZERO)
    }

    /// The same with its centre at the multiple of `pitch` that is nearest to a place.
    #[must_use]
    pub fn centred(&self, place: DVec3, pitch: f64) -> Self {
        let centre = self.on_axes((place / pitch).round() * pitch + 0.0);
        Self { origin: centre - self.lift(), ..*self }
    }

    /// This frame if it suits what fills a box, and otherwise one around that. The choice is coarse, so
    /// that a small change of the box seldom changes it.
    #[must_use]
    pub fn around(&self, [low, high]: [DVec3; 2]) -> Self {
        let (middle, size) = (low * 0.5 + high * 0.5, (high - low).abs());
        let is_known = middle.is_finite_mask() & size.is_finite_mask();
        let middle = DVec3::select(is_known, middle, self.centre());
        let size = self.on_axes(DVec3::select(is_known, size, DVec3::ZERO)).max_element();
        let room = size.max(self.width() / if self.snaps { 4.0 } else { 1.0 });
        match self.on_axes(middle - self.centre()).abs().max_element() <= room {
            true => *self,
            false => self.centred(middle, power_above(room) / 4.0),
        }
    }

    /// The frame like this one for what fills a box and is now measured from `origin`.
    #[must_use]
    pub fn suiting(&self, origin: DVec3, [low, high]: [DVec3; 2]) -> Self {
        let Some(grip) = self.grip else {
            let own = Self { origin, ..*self };
            let stays = own.around([low, high]) == own;
            return if stays { own } else { self.around([low, high]) };
        };
        let distance = self.farthest([self.origin.max(low).min(high); 2]);
        let world = Self { origin: DVec3::ZERO, ..*self };
        match distance {
            _ if distance > Self::NEAR && world.farthest([low, high]) <= Self::NEAR => world,
            _ if distance <= grip => *self,
            _ => self.around([low, high]),
        }
    }

    /// The greatest finite offset of these places, on the axes that have the grid.
    pub fn farthest(&self, places: [DVec3; 2]) -> f64 {
        let offsets = places.map(|place| self.on_axes(place - self.origin).abs().to_array());
        offsets.into_iter().flatten().filter(|it| it.is_finite()).fold(0.0, f64::max)
    }

    /// How many steps a coordinate is from the world's origin, with halves going up.
    #[inline]
    pub fn steps(&self, world: f64) -> f64 {
        (world * (1.0 / self.step) + 0.5).floor()
    }

    /// A coordinate of the world on the grid or, where there is none to snap to, as an f32.
    #[inline]
    pub fn rounded(&self, axis: usize, world: f64) -> f64 {
        if self.snaps && self.axes[axis] {
            self.steps(world) * self.step
        } else {
            (world as f32).into()
        }
    }

    /// What `P` holds for a coordinate of the world.
    #[inline]
    pub fn offset(&self, axis: usize, world: f64) -> f32 {
        let snaps = self.snaps && self.axes[axis];
        ((if snaps { self.steps(world) * self.step } else { world }) - self.origin[axis]) as f32
    }

    /// Whether identity takes an axis from the grid. Near the world's origin and off the grid, it takes the
    /// bits of `P`, so that a prototype is the same in either space.
    #[inline]
    pub fn keys_by_grid(&self, axis: usize) -> bool {
        self.axes[axis] && (self.snaps || self.origin != DVec3::ZERO)
    }

    /// The word that identity hashes for one component of `P`. It is the same in every frame of a grid.
    #[inline]
    pub fn key(&self, axis: usize, offset: f64) -> u32 {
        if !self.keys_by_grid(axis) {
            return bits(offset as f32);
        }
        let steps = self.steps(offset + self.origin[axis]);
        combine(&[wrap(steps), wrap((steps * Self::PER_WORD).floor())])
    }

    /// Scales a whole number to its high word.
    pub const PER_WORD: f64 = 1.0 / (1_u64 << 32) as f64;

    /// A column of `len` offsets `from` another origin, as offsets in this frame.
    pub fn take(&self, exec: &Exec, column: &Column, len: usize, from: DVec3) -> Result<Column> {
        let mut taken = column.clone();
        for (axis, plane) in taken.planes_mut().iter_mut().enumerate().take(3) {
            if from[axis] == self.origin[axis] && !(self.snaps && self.axes[axis]) {
                continue;
            }
            let numbers = column.numbers(axis);
            let offset = |element| self.offset(axis, numbers.get(element) + from[axis]);
            *plane = match plane.as_uniform() {
                Some(_) => Plane::uniform(offset(0)),
                None => exec.collect(len, offset)?.into(),
            };
        }
        Ok(taken)
    }
}

impl Column {
    /// Whether it is a `P` that is measured from its frame's origin, on whatever domain.
    pub fn is_position(&self) -> bool {
        self.name() == "P" && self.ty() == Type::F32 && self.width() >= 3
    }

    /// What to read for a copy of its `len` values under another `name`. Only `P` holds offsets, and
    /// any other attribute holds places of the world.
    pub fn to_copy_as(&self, exec: &Exec, name: &str, len: usize) -> Result<Self> {
        let is_vector = self.ty() == Type::F32 && self.width() >= 3;
        match exec.frame.filter(|_| is_vector && (self.name() == "P") != (name == "P")) {
            None => Ok(self.clone()),
            Some(frame) if name == "P" => frame.take(exec, self, len, DVec3::ZERO),
            Some(frame) => Frame::WORLD.take(exec, self, len, frame.origin),
        }
    }
}

impl Attributes {
    /// Its `P`, if that [is a position](Column::is_position).
    pub fn position(&self) -> Option<&Column> {
        self.get("P").filter(|column| column.is_position())
    }
}

/// The least power of two that is not below a positive number.
fn power_above(number: f64) -> f64 {
    let below = f64::from_bits(number.to_bits() & f64::INFINITY.to_bits());
    if below < number { (2.0 * below).max(f64::MIN_POSITIVE) } else { below }
}
