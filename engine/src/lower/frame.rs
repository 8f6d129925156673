//! `P` on the tape in cell space: a place of the world when it is read, and an offset when it is stored.
//!
//! Origins and steps are uniforms, so no cell compiles a tape of its own.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Domain, Frame, Geometry, Type};
use pcg_kernels::tape::{F32, F64, Trace, U32};

use super::cloud::check_width;
use super::precision::Precision;
use super::{Cloud, Evaluated, Number, Runner};
use crate::param::Vector;

/// The frames of a step in cell space, beside the one of its inputs, which its `Exec` has.
#[derive(Clone, Copy)]
pub(crate) struct Frames<'a> {
    /// The one that the step, and any in its body, works in unless its points are far from that.
    pub home: &'a Frame,
    /// The one of its outputs, unless each keeps its own.
    pub destination: Option<&'a Frame>,
}

/// [`Frame::steps`].
fn steps<'t>(frame: &Frame, world: F64<'t>) -> F64<'t> {
    (world * world.uniform(1.0 / frame.step) + 0.5).floor()
}

/// [`Frame::offset`].
fn offset<'t>(frame: &Frame, axis: usize, world: F64<'t>) -> F32<'t> {
    if frame.axes.get(axis) != Some(&true) {
        return world.narrow();
    }
    let place = if frame.snaps { steps(frame, world) * world.uniform(frame.step) } else { world };
    (place - world.uniform(frame.origin[axis])).narrow()
}

impl<'t> Cloud<'t> {
    pub(super) fn precision(&self) -> Precision {
        if self.frame.is_some() { Precision::Double } else { Precision::Single }
    }

    /// The frame of an attribute that holds offsets.
    pub(super) fn frame_of(&self, name: &str) -> Option<&'t Frame> {
        self.frame.filter(|_| name == "P" && self.attributes.position().is_some())
    }

    /// The coordinate in the world of one component of `P`.
    pub(super) fn place(frame: &Frame, axis: usize, stored: Number<'t>) -> Number<'t> {
        match frame.axes.get(axis) {
            Some(true) => Number::F64(stored.wide() + stored.wide().uniform(frame.origin[axis])),
            _ => stored,
        }
    }

    /// Stores coordinates of the world in `P`, which is from then on in the frame of the step's outputs.
    pub(super) fn write_places(&mut self, frame: &'t Frame, places: impl Iterator<Item = F64<'t>>) {
        let frame = self.runner.frames.and_then(|it| it.destination).unwrap_or(frame);
        self.write_words("P", places.enumerate().map(|(k, it)| offset(frame, k, it).as_word()));
        self.frame = Some(frame);
    }

    /// A coordinate as it would be once it is stored in `P`.
    pub fn as_stored(&self, axis: usize, world: F64<'t>) -> F64<'t> {
        let frame = self.frame.unwrap_or(&Frame::WORLD);
        Self::place(frame, axis, Number::F32(offset(frame, axis, world))).wide()
    }

    /// The first three components of `P`, as they are stored.
    pub fn offsets(&mut self) -> Result<[F32<'t>; 3]> {
        let ty = self.attributes.require_vector("P")?.ty();
        let words = [self.word("P", 0)?, self.word("P", 1)?, self.word("P", 2)?];
        Ok(words.map(|word| Number::stored(ty, word).single()))
    }

    /// [`Frame::key`] of each component of `P`.
    pub(super) fn position_keys(&mut self) -> Result<[U32<'t>; 3]> {
        let position = self.position()?;
        Ok([0, 1, 2].map(|axis| match self.frame.filter(|it| it.keys_by_grid(axis)) {
            Some(frame) => {
                let steps = steps(frame, position[axis].wide());
                U32::hash([steps.wrap(), (steps * Frame::PER_WORD).floor().wrap()])
            }
            None => position[axis].single().bits(),
        }))
    }
}

impl Runner<'_> {
    /// An unguarded param that is a place, as an offset for each element of a domain.
    pub fn evaluate_offsets(
        &self,
        param: &Vector,
        geometry: &Geometry,
        domain: Domain,
        seed: u32,
    ) -> Result<Evaluated> {
        let Some(frame) = self.exec.frame else {
            return self.evaluate(param, geometry, domain, seed);
        };
        let trace = Trace::new();
        let mut cloud = Cloud::new(&trace, self, geometry, domain);
        cloud.reseed(seed);
        let place = cloud.tuple(&param.unrounded(&self.exec))?;
        check_width(param, place.len())?;
        if let Some(plain) = param.plain() {
            return Ok(Evaluated::Plain((plain - frame.origin).to_array().into()));
        }
        let store =
            |k: usize| trace.store(offset(frame, k, place[k % place.len()].wide()).as_word());
        let stored = [0, 1, 2].map(store);
        let results = self.run_unguarded(&trace, geometry[domain].len())?;
        Ok(Evaluated::Planes(Type::F32, stored.map(|plane| results.planes[plane].clone()).into()))
    }
}
