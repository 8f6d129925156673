//! Reading a whole input's queries a block at a time.

use std::ops::Range;

use super::grid::as_f32;
use crate::geometry::{Numbers, Vectors};
use crate::isa::BLOCK;

/// Room for a block of places, as f32, and their limits.
pub(crate) struct QueryBlock<'a> {
    places: Vectors<'a>,
    limits: Numbers<'a>,
    /// What is the same for every query is only written once.
    spare_places: [[f32; BLOCK]; 3],
    spare_limits: [f64; BLOCK],
}

impl<'a> QueryBlock<'a> {
    pub fn new(places: Vectors<'a>, limits: Numbers<'a>) -> Self {
        let constant = |numbers: Numbers| numbers.as_constant().unwrap_or_default();
        let spare_places = places.0.map(|numbers| [constant(numbers) as f32; BLOCK]);
        Self { places, limits, spare_places, spare_limits: [constant(limits); BLOCK] }
    }

    /// The queries in a range of `order`, or of all of them.
    pub fn read(&mut self, order: Option<&[u32]>, range: Range<usize>) -> ([&[f32]; 3], &[f64]) {
        let (order, len) = (order.map(|order| &order[range.clone()]), range.len());
        let query = |lane: usize| order.map_or(range.start + lane, |order| order[lane] as usize);
        let limits = self.spare_limits[..len].iter_mut().enumerate();
        match (self.limits, order) {
            (Numbers::Constant(_), _) => {}
            (Numbers::F32(values), None) => {
                limits.zip(&values[range.clone()]).for_each(|((_, limit), &x)| *limit = x.into());
            }
            _ => limits.for_each(|(lane, limit)| *limit = self.limits.get(query(lane))),
        }
        let mut axes = [&[][..]; 3];
        for ((axis, spare), numbers) in
            axes.iter_mut().zip(&mut self.spare_places).zip(self.places.0)
        {
            let spare = &mut spare[..len];
            *axis = match (numbers, order) {
                (Numbers::Constant(_), _) => spare,
                (_, None) => as_f32(numbers, range.start, spare),
                (_, Some(order)) => {
                    numbers.gather(order, spare);
                    spare
                }
            };
        }
        (axes, &self.spare_limits[..len])
    }
}
