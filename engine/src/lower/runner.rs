//! Running what has been traced.

use std::sync::atomic::AtomicU64;

use pcg_kernels::geometry::{Domain, Geometry, Type};
use pcg_kernels::tape::{Results, TapeCache, Trace};
use pcg_kernels::{Exec, Fault, Result};
use smallvec::SmallVec;

use super::cloud::check_width;
use super::{Cloud, Evaluated, Frames, Number};
use crate::Item;
use crate::gpu::{Code, Log, Offload, Reader, Work, at_once, remote_planes};
use crate::param::{Source, Varying};

/// An engine's counts of pipelines that failed and were run again.
#[derive(Debug, Default)]
pub(crate) struct Reruns {
    /// With their lookups left to their kernels.
    pub by_kernels: AtomicU64,
    pub by_nodes: AtomicU64,
}

/// A job's means of running tapes and kernels.
#[derive(Clone, Copy)]
pub(crate) struct Runner<'a> {
    pub exec: Exec<'a>,
    pub tapes: &'a TapeCache,
    pub gpu: Offload<'a>,
    pub reruns: &'a Reruns,
    /// In cell space.
    pub frames: Option<Frames<'a>>,
}

impl<'a> Runner<'a> {
    /// Also reports what runs on a GPU to `log`.
    pub fn logging(self, log: &'a Log) -> Self {
        Self { gpu: Offload { log: Some(log), ..self.gpu }, ..self }
    }

    /// Runs a trace over `len` elements. It is `None` if a guard was not met.
    pub fn run(&self, trace: &Trace, len: usize) -> Result<Option<Results>> {
        at_once(self.gpu.unpausing().run(&self.exec, self.work(trace, len), Reader::ThisJob))
    }

    /// Finishes a trace over `len` elements, and finds its tape.
    pub fn work(&self, trace: &Trace, len: usize) -> Work {
        let (program, bindings) = trace.finish();
        Work { code: Code::Tape(self.tapes.get(program)), len, bindings }
    }

    /// Brings to the host whatever part of a node's inputs is only on a GPU.
    pub async fn await_inputs(&self, inputs: &[Vec<Item>]) -> Result<()> {
        let planes = remote_planes(inputs.iter().flatten());
        self.gpu.fetch(&self.exec, &planes).await
    }

    /// The same, for code that cannot pause.
    pub fn fetch(&self, inputs: &[Vec<Item>]) -> Result<()> {
        at_once(Self { gpu: self.gpu.unpausing(), ..*self }.await_inputs(inputs))
    }

    /// Runs a trace whose guards have been checked already, or that has none.
    pub fn run_unguarded(&self, trace: &Trace, len: usize) -> Result<Results> {
        self.run(trace, len)?.ok_or_else(|| Fault::Refused("a value is not finite".to_owned()))
    }

    /// A param's value for each element of a domain, at the param's own width or at width 1.
    pub fn evaluate<const WIDTH: usize>(
        &self,
        param: &Varying<WIDTH>,
        geometry: &Geometry,
        domain: Domain,
        seed: u32,
    ) -> Result<Evaluated> {
        let evaluated = self.evaluate_any(param, geometry, domain, seed)?;
        check_width(param, evaluated.width())?;
        Ok(evaluated)
    }

    /// A param's value for each element of a domain, of whatever width it has.
    pub fn evaluate_any<const WIDTH: usize>(
        &self,
        param: &Varying<WIDTH>,
        geometry: &Geometry,
        domain: Domain,
        seed: u32,
    ) -> Result<Evaluated> {
        if let Source::Plain(numbers) = &param.source {
            return Ok(Evaluated::Plain(numbers.clone()));
        }
        let (trace, len) = (Trace::new(), geometry[domain].len());
        let mut cloud = Cloud::new(&trace, self, geometry, domain);
        cloud.reseed(seed);
        let mut ty = Type::F32;
        let store = |number: Number| {
            let word;
            (ty, word) = match number {
                Number::I32(word) => (Type::I32, word),
                Number::U32(word) => (Type::U32, word),
                float => (Type::F32, float.single().as_word()),
            };
            trace.store(word)
        };
        let stored: SmallVec<[_; 4]> = cloud.tuple(param)?.into_iter().map(store).collect();
        let Some(results) = self.run(&trace, len)? else {
            let unguarded = self.evaluate_any(&param.unguarded(), geometry, domain, seed)?;
            return unguarded.refuse_non_finite(&self.exec, &param.name, len).map(|()| unguarded);
        };
        Ok(Evaluated::Planes(
            ty,
            stored.into_iter().map(|plane| results.planes[plane].clone()).collect(),
        ))
    }
}
