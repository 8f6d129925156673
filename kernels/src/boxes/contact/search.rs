//! Finding the targets that each query meets.

use std::hash::{Hash, Hasher};
use std::ops::ControlFlow;
use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use smallvec::SmallVec;

use super::body::{Extent, Query, Stored, bounds};
use super::exclusion::Exclusion;
use super::index::Index;
use super::{Contact, Detail};
use crate::memory::Buffer;
use crate::spatial::effort::Searches;
use crate::spatial::{MISS, Steps};
use crate::{Exec, Result};

/// Distances that differ by this share of the coordinates in them are a tie.
const TIE: f64 = 1e-12;
/// The steps that an exact test counts for.
const TEST_STEPS: usize = 2;

/// What one query meets.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Met {
    pub count: u32,
    pub nearest: u32,
}

impl Met {
    pub const NOTHING: Self = Self { count: 0, nearest: MISS };
}

pub(super) struct Search<'a> {
    pub contact: Contact<'a>,
    pub detail: Detail,
    pub queries: Buffer<Stored>,
    /// `None` if they are the queries.
    pub targets: Option<Buffer<Stored>>,
    pub exclusion: Exclusion<'a>,
    pub plain: Index,
    /// Made once searches of the plain index prove long.
    pub fitted: OnceLock<Index>,
}

impl Search<'_> {
    pub fn targets(&self) -> &[Stored] {
        self.targets.as_ref().unwrap_or(&self.queries)
    }

    /// A query with its margins, unless they leave nothing of it.
    #[inline]
    pub fn query(&self, point: usize) -> Option<Query<'_>> {
        let (stored, [both, low, high]) = (&self.queries[point], &self.contact.margins);
        let (below, above) = (both.get(point) + low.get(point), both.get(point) + high.get(point));
        let Extent { centre, half } = stored.own();
        let own =
            Extent { centre: centre + 0.5 * (above - below), half: half + 0.5 * (below + above) };
        own.half.cmpge(DVec3::ZERO).all().then(|| Query { stored, own, placed: stored.place(own) })
    }

    /// Gives the targets that a query meets, in no stated order, unless the steps run out.
    #[inline]
    pub fn each_met(
        &self,
        point: usize,
        query: &Query,
        steps: &mut Steps,
        mut found: impl FnMut(u32, &Stored) -> ControlFlow<()>,
    ) {
        let (index, targets) = (self.fitted.get().unwrap_or(&self.plain), self.targets());
        let (is_excluded, mut tests) = (self.exclusion.of(point), 0);
        let _ = index.visit(query.stored.hull(&query.placed), steps, |item| {
            let target = &targets[item as usize];
            tests += 1;
            match !is_excluded(item as usize) && self.contact.mode.meets(query, target) {
                true => found(item, target),
                false => ControlFlow::Continue(()),
            }
        });
        steps.taken += TEST_STEPS * tests;
    }
}

impl Searches for Search<'_> {
    type Answer = Met;
    /// The fitted index stays in the search, for listing pairs.
    type Fitted = ();

    fn items(&self) -> usize {
        self.targets().len()
    }

    fn fit(&self, exec: &Exec) -> Result<()> {
        let queries = (0..self.queries.len()).filter_map(|point| self.query(point));
        let bounds = queries.map(|query| bounds(&query.stored.hull(&query.placed)));
        let size = bounds.map(|it| it.max - it.min).sum::<DVec3>() / self.queries.len() as f64;
        let index = Index::fitted(exec, self.targets(), size)?;
        self.fitted.get_or_init(|| index);
        Ok(())
    }

    fn key(&self, query: usize) -> impl Hash + Eq {
        Key(self, query)
    }

    fn find(&self, point: usize, _: Option<&()>, steps: &mut Steps) -> Met {
        let Some(query) = self.query(point) else { return Met::NOTHING };
        let centre = query.placed.extent.centre;
        let largest = centre.abs().max_element();
        let (mut count, mut least, mut tying) = (0, f64::INFINITY, f64::INFINITY);
        let mut near = SmallVec::<[(u32, f64); 16]>::new();
        self.each_met(point, &query, steps, |item, target| {
            count += 1;
            if self.detail == Detail::Nearest {
                let squared = (target.place(target.own()).extent.centre - centre).length_squared();
                if squared < least {
                    let noise = TIE * (squared + 2.0 * largest * squared.sqrt());
                    (least, tying) = (squared, squared + noise + (TIE * largest) * (TIE * largest));
                }
                if squared <= tying {
                    near.push((item, squared));
                }
            }
            if self.detail == Detail::Any {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        let nearest = near.iter().filter(|(_, squared)| *squared <= tying).map(|&(item, _)| item);
        Met { count, nearest: nearest.min().unwrap_or(MISS) }
    }
}

/// A query, which equals those that must meet the same targets.
struct Key<'a>(&'a Search<'a>, usize);

impl Key<'_> {
    fn bits(&self) -> impl Hash + Eq + use<> {
        let Self(search, point) = *self;
        let margins = search.contact.margins.map(|it| it.get(point).to_array().map(f64::to_bits));
        (*search.queries[point].words(), margins, search.exclusion.key(point))
    }
}

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits().hash(state);
    }
}

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl Eq for Key<'_> {}
