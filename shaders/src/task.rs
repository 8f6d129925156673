//! One cell's, or one graph's, use of a shader, and what comes of it.

use std::sync::Arc;

use pcg_kernels::geometry::Plane;
use pcg_kernels::isa::Isa;
use pcg_kernels::tape::{Bindings, Lookup, Tape};

use crate::{Resident, Shader};

/// Some elements for a shader, with all that it reads for them. Many run in one dispatch.
#[derive(Debug)]
pub struct Task {
    pub(crate) len: usize,
    pub(crate) uniforms: Vec<u64>,
    pub(crate) inputs: Vec<Input>,
    pub(crate) lookups: Vec<Arc<dyn Lookup>>,
    pub(crate) tables: Vec<f64>,
}

/// Where the words of a plane of the bindings are.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Input {
    Host(Plane),
    Device(Resident),
}

impl Task {
    /// `tape` is the shader's, unless that is a search. `input` says where a plane of the bindings is.
    pub fn new(
        isa: Isa,
        (tape, shader): (Option<&Tape>, &Shader),
        len: usize,
        bindings: &Bindings,
        input: impl Fn(&Plane) -> Input,
    ) -> Self {
        let given = || vec![bindings.uniforms.first().copied().unwrap_or_default()];
        Self {
            len,
            uniforms: tape
                .map_or_else(given, |it| it.uniform_bits(isa, bindings, &shader.uniforms)),
            inputs: shader.inputs.iter().map(|&plane| input(&bindings.planes[plane])).collect(),
            lookups: shader.lookups.iter().map(|&it| Arc::clone(&bindings.lookups[it])).collect(),
            tables: bindings.tables.clone(),
        }
    }

    /// How many elements it has.
    pub fn elements(&self) -> usize {
        self.len
    }

    /// The bytes of its planes that must be sent to the device.
    pub fn bytes_to_upload(&self) -> u64 {
        let is_sent =
            |it: &&Input| matches!(it, Input::Host(plane) if plane.as_uniform().is_none());
        (self.inputs.iter().filter(is_sent).count() * self.len * size_of::<u32>()) as u64
    }
}

/// How a task ended.
#[derive(Debug)]
pub enum Outcome {
    /// With what the shader stored.
    Done(Output),
    /// An `Op::Require` was not met.
    Unmet,
    /// Only the CPU can do it, for this reason.
    HandedBack(&'static str),
}

/// What a shader stored: the device's counterpart of [`Results`](pcg_kernels::tape::Results).
#[derive(Debug)]
pub struct Output {
    /// How many elements reached each stage.
    pub counts: Vec<usize>,
    /// The plane of each `Op::Store`.
    pub planes: Vec<Stored>,
    /// The matrices, 16 words each, in as few buffers as the device allows.
    pub transforms: Option<Resident>,
    /// The key of each `Op::Tally`.
    pub tallies: Vec<u32>,
}

/// A stored plane.
#[derive(Debug)]
pub enum Stored {
    /// The same word for every element.
    Uniform(u32),
    /// A word for each element.
    Dense(Resident),
}
