//! A param's values, as kernel nodes read them.

use pcg_kernels::geometry::{Numbers, Plane, Type, Vectors};
use pcg_kernels::{Exec, Fault, MORSEL, Result, refuse};
use smallvec::SmallVec;

/// A param's value for every element of a domain.
pub(crate) enum Evaluated {
    Plain(SmallVec<[f64; 3]>),
    Planes(Type, SmallVec<[Plane; 3]>),
}

impl Evaluated {
    pub fn width(&self) -> usize {
        match self {
            Self::Plain(numbers) => numbers.len(),
            Self::Planes(_, planes) => planes.len(),
        }
    }

    /// Reads a scalar param.
    pub fn numbers(&self) -> Numbers<'_> {
        self.component(0)
    }

    /// Reads a vector param.
    pub fn vectors(&self) -> Vectors<'_> {
        Vectors([0, 1, 2].map(|axis| self.component(axis % self.width())))
    }

    pub fn component(&self, component: usize) -> Numbers<'_> {
        match self {
            Self::Plain(numbers) => Numbers::Constant(numbers[component]),
            Self::Planes(ty, planes) => Numbers::new(*ty, &planes[component]),
        }
    }

    /// Refuses NaN and the infinities, naming the first and counting the elements that have one.
    pub(super) fn refuse_non_finite(&self, exec: &Exec, name: &str, len: usize) -> Result<()> {
        let components: Vec<_> = (0..self.width()).map(|k| self.component(k)).collect();
        let bad_component =
            |element| components.iter().position(|numbers| !numbers.get(element).is_finite());
        let found = exec.workers.morsels(len, MORSEL, |range| {
            let mut bad = range.filter_map(|element| Some((element, bad_component(element)?)));
            Ok::<_, Fault>(bad.next().map(|first| (first, 1 + bad.count())))
        })?;
        let Some(&((element, component), _)) = found.iter().flatten().next() else { return Ok(()) };
        let count: usize = found.iter().flatten().map(|(_, count)| count).sum();
        let value = components[component].get(element);
        let value = if value.is_nan() {
            "NaN"
        } else if value > 0.0 {
            "Infinity"
        } else {
            "-Infinity"
        };
        refuse!(
            "param {name:?} is {value} at element {element}, component {component}; \
             {count} of {len} elements are not finite"
        )
    }
}
