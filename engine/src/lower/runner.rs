//! Running what has been traced.

use std::sync::atomic::AtomicU64;

use pcg_kernels::geometry::{Domain, Geometry, Type};
use pcg_kernels::tape::{Results, TapeCache, Trace};
use pcg_kernels::{Exec, Fault, Result};
use smallvec::SmallVec;

use super::cloud::check_width;
use super::{Cloud, Evaluated, Frames, Number};
use crate::Item;
use crate::gpu::{Log, Offload, Reader};
use crate::param::{Source, Varying};

/// A job's means of running tapes and kernels.
#[derive(Clone, Copy)]
pub(crate) struct Runner<'a> {
    pub exec: Exec<'a>,
    pub tapes: &'a TapeCache,
    pub gpu: Offload<'a>,
    /// The engine's count of pipelines that were run again node by node.
    pub reruns: &'a AtomicU64,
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
        self.run_for(Reader::ThisJob, trace, len)
    }

    /// [`run`](Self::run), for planes that the job itself may not need on the host.
    pub fn run_for(&self, reader: Reader, trace: &Trace, len: usize) -> Result<Option<Results>> {
        let (program, bindings) = trace.finish();
        self.gpu.run(&self.exec, self.tapes.get(program), len, bindings, reader)
    }

    /// Brings to the host whatever part of a node's inputs is only on a GPU.
    pub fn fetch(&self, inputs: &[Vec<Item>]) -> Result<()> {
        self.gpu.fetch(&self.exec, inputs.iter().flatten().flat_map(Item::planes))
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
