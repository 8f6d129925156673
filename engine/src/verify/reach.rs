//! Comparing cells that get parts of their inputs with the same cells given the whole.

use indexmap::IndexSet;
use pcg_scheduler::{Cancel, Workers};

use super::Outcome;
use super::compare::same_bytes;
use super::sample::{Sample, cells};
use crate::world::{Basis, CellCooker, CellSet, Coord, Level};
use crate::{Cooked, Error, Item, Result};

/// `None` unless the level has a reach. The `sample`'s cells must be among the `cropped` already.
pub(super) fn check(
    cropped: &mut CellSet,
    level: &Level,
    sample: &Sample,
) -> Result<Option<Outcome>> {
    if !level.has_reach() {
        return Ok(None);
    }
    let (engine, blueprint, cancel) = (cropped.engine, cropped.blueprint, Cancel::new());
    let traits = &blueprint.output_traits()[level.index()];
    let measured = level.outputs().zip(traits).filter(|(_, it)| !it.is_cropped);
    let measured: Vec<_> = measured.map(|(name, _)| name).collect();
    if measured.is_empty() {
        let reason = "its outputs are the parts themselves, so they are meant to differ";
        return Ok(Some(Outcome::Skipped(reason.into())));
    }

    let mut coords: IndexSet<_> = cells(level, &sample.blocks).map(|(_, cell)| cell).collect();
    let mut read = IndexSet::new();
    for coord in coords.clone() {
        if read.insert(Vec::from_iter(blueprint.source_cells(level, coord))) {
            let sources = cropped.sources(level, coord);
            let cell = cropped.cooker(level).context(coord, &sources);
            coords.extend(cell.cells_at_reach(&engine.inline())?);
        }
    }
    cropped.cook(coords.iter().map(|&coord| (level.index(), coord)))?;

    let uncropped = blueprint.without_reaches(level)?;
    let (cropped, basis) = (&*cropped, Basis::new(&uncropped, level.index()));
    let whole = CellCooker::prepare(engine, &uncropped, basis.into(), &cancel)?;
    let compared = |cooked: &Cooked| {
        let mut cooked = cooked.only(|name| measured.contains(&name));
        let items = cooked.outputs.iter_mut().flat_map(|(_, items)| items);
        items.for_each(|item: &mut Item| *item = item.without_run_marks());
        cooked
    };
    let compare = |&coord: &Coord| {
        let expected = whole.cook(coord, &cropped.sources(level, coord), &cancel)?;
        let same = same_bytes(&compared(&expected), &compared(&cropped.of(level)[&coord]));
        let place = format_args!("cell {coord} against one with no reach; raise the reach");
        Ok::<_, Error>(same.err().map(|mismatch| mismatch.located(place)))
    };
    let mismatches = Workers::new(&engine.pool, &cancel).map(&coords, compare)?;
    let passed = format!("{} cells are the same with no reach", coords.len());
    Ok(Some(
        mismatches.into_iter().flatten().next().map_or(Outcome::Passed(passed), Outcome::Failed),
    ))
}
