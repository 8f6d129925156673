//! Searches of a cloud among itself, while its points are on a device.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Domain, Geometry, Plane};
use pcg_kernels::spatial::Crowd;
use pcg_kernels::tape::{Bindings, Results, Trace};

use super::Context;
use crate::gpu::{Code, Reader, Share, Work};
use crate::lower::{Cloud, Number};
use crate::param::Scalar;

impl<'a> Context<'a> {
    /// The geometry on `in`, if its points are for the device to search.
    pub(super) fn crowd(&self) -> Option<&'a Geometry> {
        let (input, gpu) = (self.geometry("in").ok()?, self.runner.gpu);
        let planes = input.points().require_f32("P", 3).ok()?.planes();
        let is_there =
            || gpu.share == Share::WhatPays && planes.iter().any(|it| gpu.holds_only(it));
        (!input.points().is_empty() && (gpu.share == Share::All || is_there())).then_some(input)
    }

    /// It is `None` if a param is not as the search takes it, which the kernel must then deal with.
    pub(super) async fn search(
        &self,
        crowd: Crowd,
        input: &Geometry,
        distance: &Scalar,
        priority: Option<&Scalar>,
    ) -> Result<Option<Results>> {
        let (len, given) = (input.points().len(), distance.plain());
        let mut planes = input.points().require("P")?.planes()[..3].to_vec();
        planes.resize(6, Plane::Uniform(0));
        if given.is_none() || priority.is_some() {
            let Some((work, stored)) = self.trace_params(input, distance, priority)? else {
                return Ok(None);
            };
            let Some(results) = self.runner.gpu.run(self.exec, work, Reader::Later).await? else {
                return Ok(None);
            };
            planes.splice(3.., stored.map(|plane| results.planes[plane].clone()));
        }
        let uniforms = Vec::from_iter(given.map(f64::to_bits));
        let work = Work {
            code: Code::Crowd(crowd),
            len,
            bindings: Bindings { planes, uniforms, ..Bindings::default() },
        };
        self.runner.gpu.run(self.exec, work, Reader::Later).await
    }

    /// A tape that stores each point's distance, priority and identity.
    fn trace_params(
        &self,
        input: &Geometry,
        distance: &Scalar,
        priority: Option<&Scalar>,
    ) -> Result<Option<(Work, [usize; 3])>> {
        let trace = Trace::new();
        let mut cloud = Cloud::new(&trace, self.runner, input, Domain::Point);
        cloud.reseed(self.seed);
        let mut words = [trace.literal_word(0); 3];
        for (word, param) in words.iter_mut().zip([Some(distance), priority]) {
            match param.filter(|it| it.plain().is_none()).map(|it| cloud.param(it)).transpose()? {
                Some([Number::F32(value)]) => *word = value.as_word(),
                Some(_) => return Ok(None),
                None => {}
            }
        }
        if priority.is_some() {
            words[2] = cloud.identity()?;
        }
        let stored = words.map(|word| trace.store(word));
        Ok(Some((self.runner.work(&trace, input.points().len()), stored)))
    }
}
