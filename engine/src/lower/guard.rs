//! A per-point node's own refusals of single elements.
//!
//! A pipeline only learns that some guard was not met. The node is then lowered again by itself,
//! to a tape that stores which guard each element fails and the numbers that its message shows.

use pcg_kernels::geometry::{Domain, Geometry};
use pcg_kernels::tape::{F32, Mask, Trace};
use pcg_kernels::{Fault, Result, refuse};

use super::{Cloud, Runner};

/// The most numbers that a message shows.
const SHOWN: usize = 4;

type Message = dyn Fn(usize, [f32; SHOWN]) -> String;

pub(super) struct Guard<'t> {
    condition: Mask<'t>,
    shown: [F32<'t>; SHOWN],
    message: Box<Message>,
}

impl<'t> Cloud<'t> {
    /// Refuses unless `condition` holds for every element. The message is made from the index of the
    /// first that fails any guard, and its values of `shown`.
    pub fn ensure<const N: usize>(
        &mut self,
        condition: Mask<'t>,
        shown: [F32<'t>; N],
        message: impl Fn(usize, [f32; N]) -> String + 'static,
    ) {
        const { assert!(N <= SHOWN) };
        if !self.diagnosing {
            return self.trace.require(condition);
        }
        let unused = self.trace.literal_f32(0.0);
        self.guards.push(Guard {
            condition,
            shown: std::array::from_fn(|place| shown.get(place).copied().unwrap_or(unused)),
            message: Box::new(move |element, all| {
                message(element, std::array::from_fn(|k| all[k]))
            }),
        });
    }

    /// After [diagnosing](Self::diagnose), refuses with the message of the first guard that is not met.
    pub fn name_unmet_guard(self) -> Result<()> {
        let (trace, len) = (self.trace, self.attributes().len());
        let (mut unmet, mut shown) =
            (trace.literal_word(u32::MAX), [trace.literal_f32(0.0); SHOWN]);
        for (place, guard) in self.guards.iter().enumerate().rev() {
            unmet = unmet.when(guard.condition, trace.literal_word(place as u32));
            shown = std::array::from_fn(|k| shown[k].when(guard.condition, guard.shown[k]));
        }
        let (unmet, shown) = (trace.store(unmet), shown.map(|value| trace.store(value.as_word())));
        let Some(results) = self.runner.run(trace, len)? else { return Ok(()) };
        let unmet = results.planes[unmet].words();
        let guard = |element| Some((element, self.guards.get(unmet.get(element) as usize)?));
        let Some((element, guard)) = (0..len).find_map(guard) else { return Ok(()) };
        let shown = shown.map(|plane| f32::from_bits(results.planes[plane].words().get(element)));
        Err(Fault::Refused((guard.message)(element, shown)))
    }
}

impl Runner<'_> {
    /// The geometry that `lower` makes of `input`'s points, for a kernel that ends in per-point work.
    pub fn rewrite(
        &self,
        input: &Geometry,
        seed: u32,
        lower: impl Fn(&mut Cloud) -> Result<()>,
    ) -> Result<Geometry> {
        let trace = Trace::new();
        let mut cloud = Cloud::new(&trace, self, input, Domain::Point);
        cloud.begin_node(seed);
        lower(&mut cloud)?;
        let snapshot = cloud.snapshot()?;
        if let Some(results) = self.run(&trace, input.points().len())? {
            return snapshot.assemble(&self.exec, &results);
        }
        let mut cloud = Cloud::new(&trace, self, input, Domain::Point);
        cloud.begin_node(seed);
        cloud.diagnose();
        lower(&mut cloud)?;
        cloud.name_unmet_guard()?;
        refuse!("a guard was not met")
    }
}
