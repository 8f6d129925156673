//! All of the area that a source covers, for tapes to ask.

use std::sync::Arc;

use glam::DVec3;

use super::areas::Nesting;
use super::index::ZONE_STEPS;
use super::outlined::{Holders, Outlined};
use super::runs::{self, Finder};
use super::source::{Source, SourceOutlines};
use super::table::{Table, serial_for};
use crate::geometry::Geometry;
use crate::isa::Isa;
use crate::spatial::{MISS, Steps};
use crate::tape::{Asked, Lookup, Serial};
use crate::{Exec, Result};

/// Answers [`Question::Area`](crate::tape::Question::Area) as [`Areas`](super::Areas) does. Places
/// must be at height 0.
#[derive(Debug)]
pub struct AreaIndex {
    boundary: Outlined,
    outlines: SourceOutlines,
    /// Without these, every primitive is a miss.
    holders: Option<Holders>,
    is_exact: bool,
    serial: Option<Serial>,
}

impl AreaIndex {
    /// The one that is kept with a source, whose `P` is f32.
    pub fn of(
        exec: &Exec,
        geometry: &Geometry,
        nesting: Nesting,
        finds_primitives: bool,
    ) -> Result<Arc<Self>> {
        geometry.derived().get((nesting, finds_primitives), || {
            let outlines = SourceOutlines::of(exec, &Source::of(exec, geometry)?, |_| true)?;
            let (boundary, is_complete) = outlines.boundary(exec, nesting, |_| true)?;
            Ok(Self {
                boundary: Outlined::new(exec, &boundary, None)?,
                holders: finds_primitives
                    .then(|| Holders::new(exec, &outlines, None))
                    .transpose()?,
                is_exact: is_complete || !finds_primitives,
                serial: serial_for(geometry),
                outlines,
            })
        })
    }

    /// Whether its answers are those of [`Areas`](super::Areas). There, polygons that cover nothing
    /// are found only while others are near some point.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Whether the source has a ring that is more than a line in plan.
    pub fn has_outlines(&self) -> bool {
        self.outlines.has_area()
    }

    fn signed(is_inside: bool, distance: f64) -> f32 {
        (if is_inside { 0.0 - distance } else { distance }) as f32
    }

    fn holder(&self, place: DVec3, is_inside: bool, steps: &mut Steps) -> u32 {
        let holders = self.holders.as_ref().filter(|_| is_inside);
        holders.map_or(MISS, |it| Holders::holder(&self.outlines, &it.rings.rings, place, steps))
    }
}

impl Finder for AreaIndex {
    type Answer = (f32, u32);

    const MISSED: (f32, u32) = (f32::INFINITY, MISS);

    fn settle(&self, centre: DVec3, radius: f64, limits: [f64; 2]) -> Option<(f32, u32)> {
        let mut outlined = self.holders.iter().map(|it| &it.rings).chain([&self.boundary]);
        let (reach, mut steps) = (radius + runs::furthest(limits), ZONE_STEPS);
        outlined.all(|it| it.edges.is_clear(centre, reach)).then_some(())?;
        let is_inside = self.boundary.rings.holds(centre, &mut steps);
        let answer =
            (Self::signed(is_inside, f64::INFINITY), self.holder(centre, is_inside, &mut steps));
        (steps.taken <= steps.allowed).then_some(answer)
    }

    fn find(&self, place: DVec3, limit: f64, steps: &mut Steps) -> (f32, u32) {
        let is_inside = self.boundary.rings.holds(place, steps);
        let nearest = self.boundary.edges.nearest_to(place, limit, steps);
        let primitive = match (self.holder(place, is_inside, steps), &self.holders) {
            (MISS, Some(holders)) => {
                let nearest = holders.rings.edges.nearest_to(place, limit, steps);
                nearest.map_or(MISS, |(edge, _)| holders.owner(&self.outlines, edge))
            }
            (holder, _) => holder,
        };
        (Self::signed(is_inside, nearest.map_or(f64::INFINITY, |it| it.1)), primitive)
    }
}

impl Lookup for AreaIndex {
    fn answer(&self, _: Isa, asked: Asked) -> bool {
        let (places, [distances, primitives]) = (asked.places(), asked.word_results);
        runs::answer(self, (places, asked.wides[0]), |lanes, (distance, primitive)| {
            distances[lanes.clone()].fill(distance.to_bits());
            primitives[lanes].fill(primitive);
        })
    }

    fn serial(&self) -> Option<Serial> {
        self.serial
    }

    /// The boundary's edges; and then the outlines' edges and the primitive of each, and the tree of
    /// the rings, the rings and the primitive of each that is no hole.
    fn table(&self, exec: &Exec) -> Result<Vec<u32>> {
        let mut table = Table::new(8);
        table.segments(exec, &self.boundary.edges)?;
        if let Some(holders) = &self.holders {
            holders.write(exec, &self.outlines, &mut table)?;
        }
        Ok(table.words)
    }
}
