//! The nearest point of a source, and where rays meet it, for tapes to ask.

use std::sync::Arc;

use glam::DVec3;

use super::ParallelRays;
use crate::geometry::{Column, Domain, Geometry};
use crate::isa::{BLOCK, Isa};
use crate::spatial::{MISS, NearestPoints};
use crate::tape::{Asked, Lookup, WordList};
use crate::{Exec, Result};

/// Answers [`Question::Point`](crate::tape::Question::Point).
#[derive(Debug)]
pub struct PointLookup {
    index: Arc<NearestPoints>,
    positions: Column,
}

impl PointLookup {
    /// Over the index that is kept with a source.
    pub fn of(exec: &Exec, source: &Geometry) -> Result<Arc<Self>> {
        let positions = source.points().require_vector("P")?.clone();
        Ok(Arc::new(Self { index: NearestPoints::of(exec, source)?, positions }))
    }
}

impl Lookup for PointLookup {
    fn answer(&self, isa: Isa, asked: Asked) -> bool {
        let (places, [picks, distances]) = (asked.places(), asked.word_results);
        if !self.index.answer(isa, places, asked.wides[0], picks) {
            return false;
        }
        distances.fill(f32::INFINITY.to_bits());
        if picks.iter().fold(MISS, |all, &pick| all & pick) != MISS {
            let sources = self.positions.vectors();
            for (lane, &pick) in picks.iter().enumerate().filter(|it| *it.1 != MISS) {
                let place = DVec3::from(places.map(|axis| axis[lane].into()));
                distances[lane] = ((sources.get(pick as usize) - place).length() as f32).to_bits();
            }
        }
        true
    }
}

/// It answers [`Question::Ray`](crate::tape::Question::Ray).
impl Lookup for ParallelRays {
    fn answer(&self, isa: Isa, asked: Asked) -> bool {
        let (origins, [numbers, first, second, third, ..]) = (asked.places(), asked.wide_results);
        let primitives = &mut [MISS; BLOCK][..numbers.len()];
        let is_answered =
            self.answer(isa, origins, asked.wides[0], primitives, [first, second, third]);
        for (number, &primitive) in numbers.iter_mut().zip(&*primitives) {
            *number = primitive.cast_signed().into();
        }
        is_answered
    }
}

/// For each triangle among a geometry's primitives, the element of a domain that each corner reads.
pub fn corner_lists(exec: &Exec, source: &Geometry, domain: Domain) -> Result<[Arc<WordList>; 3]> {
    let topology = source.topology();
    let len = topology.counts.len();
    let lists = source.derived().get(domain, || {
        let corners = exec.planes(len, |primitive| match topology.vertices(primitive) {
            vertices if vertices.len() == 3 => {
                [0, 1, 2].map(|it| topology.element(domain, primitive, vertices.start + it) as u32)
            }
            _ => [0; 3],
        })?;
        Ok(corners.map(|plane| WordList::new(plane, len)))
    });
    lists.map(Arc::unwrap_or_clone)
}
