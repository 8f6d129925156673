//! Copying picked elements of one column over another.

use crate::geometry::{Attributes, Column, Plane, Type};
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
    let mut table = base.strings().cloned();
    let numbers = table.as_mut().zip(source.strings()).map(|(table, more)| table.absorb(more));
    let translate = |word: u32| numbers.as_ref().map_or(word, |numbers| numbers[word as usize]);

    let is_total = !picks.contains(&MISS);
    let merge = |(old, new): (&Plane, &Plane)| {
        let everywhere = new.as_uniform().map(translate);
        if let Some(word) = everywhere.filter(|_| is_total || everywhere == old.as_uniform()) {
            return Ok(Plane::Uniform(word));
        }
        let (old, new) = (old.words(), new.words());
        let word = |element: usize| match picks[element] {
            MISS => old.get(element),
            pick => translate(new.get(pick as usize)),
        };
        exec.collect(picks.len(), word).map(Plane::from)
    };
    let planes: Vec<_> =
        base.planes().iter().zip(source.planes()).map(merge).collect::<Result<_>>()?;
    let described = table.map(|table| Column::of_strings(name, table, planes.clone()));
    Ok(described.unwrap_or(base).with_planes(planes))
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
