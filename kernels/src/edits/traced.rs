//! Bringing edits about on a tape, which can remove and change points but add none.

use std::sync::Arc;

use super::table::{Edits, Fate, Row};
use super::{Window, setting::Setting};
use crate::geometry::{Attributes, Column, ids};
use crate::isa::Isa;
use crate::spatial::MISS;
use crate::tape::{Asked, F32, Fold, Lookup, Mask, Question, Serial, Tally, Trace, U32, WordList};
use crate::{Exec, Result};

/// A tally has a bit for each of 32 things, and a tape has no more than eight of them.
const MOST_THINGS: usize = 256;

/// The ids of the things, ascending, each with its place.
#[derive(Debug)]
struct IdList(Vec<(u64, u32)>, Serial);

impl Lookup for IdList {
    fn answer(&self, _: Isa, Asked { words: [low, high, _], word_results, .. }: Asked) -> bool {
        let [places, _] = word_results;
        for (place, (&low, &high)) in places.iter_mut().zip(low.iter().zip(high)) {
            let id = u64::from(high) << 32 | u64::from(low);
            *place = self.0.binary_search_by_key(&id, |it| it.0).map_or(MISS, |it| self.0[it].1);
        }
        true
    }

    fn serial(&self) -> Option<Serial> {
        Some(self.1)
    }

    fn table(&self, _: &Exec) -> Result<Vec<u32>> {
        let entries =
            self.0.iter().flat_map(|&(id, place)| ids::words(id).into_iter().chain([place]));
        Ok(std::iter::once(self.0.len() as u32).chain(entries).collect())
    }
}

/// Edits that are on a tape. The program depends on which attributes they set, but not on their rows,
/// so that the cells of a world share it.
pub struct TracedEdits<'t> {
    /// Whether a point is neither removed nor pinned elsewhere.
    pub stays: Mask<'t>,
    /// Whether it is the original of a pinned thing.
    pub is_pinned: Mask<'t>,
    /// The attributes that rows set. For each component: whether a point's row does, and the word.
    pub settings: Vec<(Column, Vec<(Mask<'t>, U32<'t>)>)>,
    /// Which things the points have been, for [`Edits::unmatched_by`].
    pub made: Vec<Tally>,
}

impl Edits<'_> {
    /// Records them for points with these attributes and ids, unless they pin a thing in the window.
    pub fn trace<'t>(
        &self,
        exec: &Exec,
        trace: &'t Trace,
        (points, id): (&Attributes, [U32<'t>; 2]),
        asset_attr: &str,
        window: Window,
    ) -> Result<Option<TracedEdits<'t>>> {
        let len = self.things.len();
        if len > MOST_THINGS || self.pinned_within(window)?.contains(&true) {
            return Ok(None);
        }
        let mut sorted = Vec::from_iter(self.things.iter().map(|thing| thing.id).zip(0..));
        sorted.sort_unstable();
        let list = Arc::new(IdList(sorted, Serial::fresh()));
        let [thing] = trace.ask_words((Question::Id, list), &id, &[]);
        let of_thing = |word: &(dyn Fn(usize) -> u32 + Sync)| {
            exec.collect(len, word).map(|words| thing.word_of(WordList::new(words.into(), len)))
        };
        let is = |word: U32<'t>, value: u32| word.eq(trace.literal_word(value));

        let fate = of_thing(&|thing| match self.things[thing].fate {
            Fate::InPlace => 0,
            Fate::Removed => 1,
            Fate::Pinned(..) => 2,
        })?;
        let made = (0..len.div_ceil(32).next_power_of_two()).map(|word| {
            let bit = of_thing(&|thing| u32::from(thing / 32 == word) << (thing % 32))?;
            Ok(trace.tally(Fold::Union, bit))
        });
        let made = made.collect::<Result<_>>()?;
        let setting = |Setting { column, words }| {
            let component = |words: &Vec<Option<u32>>| {
                let is_set = of_thing(&|thing| words[thing].is_some().into())?;
                Ok((is(is_set, 1), of_thing(&|thing| words[thing].unwrap_or_default())?))
            };
            Ok((column, words.iter().map(component).collect::<Result<_>>()?))
        };
        let settings = self.settings(exec, points, asset_attr)?.into_iter().map(setting);
        let settings = settings.collect::<Result<_>>()?;
        Ok(Some(TracedEdits { stays: is(fate, 0), is_pinned: is(fate, 2), settings, made }))
    }

    /// The rows that change nothing, given a run's tallies.
    pub fn unmatched_by(&self, made: &[Tally], tallies: &[u32]) -> Vec<Row> {
        let is_made = |thing: usize| made[thing / 32].word(tallies) >> (thing % 32) & 1 == 1;
        self.unmatched(&Vec::from_iter((0..self.things.len()).map(is_made)))
    }
}

impl Window {
    /// Whether it [`holds`](Self::holds) each point.
    pub fn holds_each<'t>(&self, trace: &'t Trace, position: [F32<'t>; 3]) -> Mask<'t> {
        (0..3).filter(|&axis| !self.is_open(axis)).fold(trace.literal_mask(true), |all, axis| {
            let place = position[axis].widen();
            all & trace.uniform(self.min[axis]).le(place) & place.lt(trace.uniform(self.max[axis]))
        })
    }
}
