//! Copying picked elements of one column over another.

use crate::geometry::{Attributes, Column, EntryMap, Plane, Strings, Type};
use crate::spatial::MISS;
use crate::{Exec, Result};

/// The column `name` of `target`, with each element that has a pick copied from `source`.
///
/// Where the pick is [`MISS`], a column of the source's shape keeps its value. Any other column, or
/// none, gives way to the source's default.
pub fn overlay(
    exec: &Exec,
    target: &Attributes,
    name: &str,
    source: &Column,
    picks: &[u32],
) -> Result<Column> {
    let blank = || source.at_default().renamed(name);
    let base = target.shaped(name, source.shape()).cloned().unwrap_or_else(blank);
    let is_total = !picks.contains(&MISS);
    let (mut table, mut renumbered) = (None, None);
    if let (Some(own), Some(more), false) =
        (base.strings(), source.strings(), base.shares_strings(source))
    {
        let table = table.insert(Strings::new(own.get(0)));
        let picked = (0..picks.len() * source.width()).filter_map(|place| {
            let pick = Some(picks[place / source.width()]).filter(|&pick| pick != MISS)?;
            Some(source.planes()[place % source.width()].words().get(pick as usize))
        });
        let kept = table.absorb(exec, own, base.words(picks.len()))?;
        renumbered = Some([kept, table.absorb(exec, more, picked)?]);
    }
    let readers = renumbered.as_ref().map(|maps| maps.each_ref().map(EntryMap::reader));
    let keep = |word: u32| readers.map_or(word, |[keep, _]| keep(word));
    let translate = |word: u32| readers.map_or(word, |[_, translate]| translate(word));

    let has_hits = picks.iter().any(|&pick| pick != MISS);
    let merge = |(old, new): (&Plane, &Plane)| {
        let everywhere = new.as_uniform().filter(|_| has_hits).map(translate);
        let is_unchanged = || everywhere == old.as_uniform().map(keep);
        if let Some(word) = everywhere.filter(|_| is_total || is_unchanged()) {
            return Ok(Plane::Uniform(word));
        }
        let (old, new) = (old.words(), new.words());
        let word = |element: usize| match picks[element] {
            MISS => keep(old.get(element)),
            pick => translate(new.get(pick as usize)),
        };
        exec.collect(picks.len(), word).map(Plane::from)
    };
    let planes: Vec<_> =
        base.planes().iter().zip(source.planes()).map(merge).collect::<Result<_>>()?;
    let described = table.map(|table| Column::of_strings(name, table, planes.clone()));
    let written = described.unwrap_or(base).with_planes(planes);
    Ok(if is_total { written.fresh() } else { written })
}

/// How many picks are [`MISS`].
pub fn misses(picks: &[u32]) -> usize {
    picks.iter().filter(|&&pick| pick == MISS).count()
}

/// A bool column that is true where there is a pick.
pub fn hit_flags(exec: &Exec, name: &str, picks: &[u32]) -> Result<Column> {
    let plane = match picks.contains(&MISS) {
        true => exec.collect(picks.len(), |element| u32::from(picks[element] != MISS))?.into(),
        false => Plane::Uniform(1),
    };
    Ok(Column::new(name, Type::Bool, [plane]))
}
