//! Joining the cells that a derivation has set aside, round after round.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lineage::Lineage;
use super::{Grammar, SOURCE, stamp};
use crate::geometry::{Attributes, Column, Domain, Geometry, Plane, Strings, Type};
use crate::{Exec, Result};

const CUT_OFF: &str = "rulesCutOff";
const CUT_OFF_RULES: &str = "rulesCutOffRules";
const DROPPED: &str = "trailDroppedColumns";

/// Blocks of cells, each with its parents' rows.
#[derive(Debug, Default)]
pub(super) struct Blocks(Vec<(Attributes, Plane)>);

impl Blocks {
    /// Adds cells that descend from `input`. They get back the source that it had, if any, so that
    /// a grammar can run inside a rule of another.
    pub fn push(
        &mut self,
        exec: &Exec,
        input: &Attributes,
        mut cells: Attributes,
        lineage: &Lineage,
    ) -> Result<()> {
        match input.get(SOURCE) {
            Some(outer) => {
                let origins = lineage.origin.words();
                let origins = exec.collect(cells.len(), |cell| origins.get(cell))?;
                cells.set(outer.gather(exec, &origins)?);
            }
            None => drop(cells.remove(SOURCE)),
        }
        cells.charge(exec)?;
        self.0.push((cells, lineage.parent.clone()));
        Ok(())
    }

    /// The finished cells, with how many of each rule were cut off.
    pub fn into_cells(
        self,
        exec: &Exec,
        grammar: &Grammar,
        input: &Geometry,
        cut_off: &[usize],
    ) -> Result<Geometry> {
        let mut cells = self.join(exec, grammar, input)?;
        let counts = cut_off.iter().map(|&count| Plane::Uniform(count as u32));
        cells[Domain::Detail].set(Column::new(CUT_OFF, Type::I32, counts));
        cells[Domain::Detail].set(list(CUT_OFF_RULES, &grammar.rules));
        Ok(cells)
    }

    /// The trail, which leaves out and lists any column that rules saw in different shapes.
    pub fn into_trail(
        mut self,
        exec: &Exec,
        grammar: &Grammar,
        input: &Geometry,
    ) -> Result<Geometry> {
        let (mut shapes, mut clashes) = (FxHashMap::default(), Vec::new());
        for column in self.0.iter().flat_map(|(cells, _)| cells.columns()) {
            let first = shapes.entry(column.name()).or_insert(Some(column.shape()));
            if first.take_if(|first| *first != column.shape()).is_some() {
                clashes.push(column.name().to_owned());
            }
        }
        let dropped: FxHashSet<&str> = clashes.iter().map(String::as_str).collect();
        self.0.iter_mut().for_each(|(cells, _)| cells.remove_all(&dropped));
        let mut trail = self.join(exec, grammar, input)?;
        if !clashes.is_empty() {
            trail[Domain::Detail].set(list(DROPPED, &clashes));
        }
        Ok(trail)
    }

    fn join(self, exec: &Exec, grammar: &Grammar, input: &Geometry) -> Result<Geometry> {
        let parts: Vec<_> = self.0.iter().map(|(cells, _)| cells).collect();
        let mut cells = match parts.is_empty() {
            true => input.points().subset(exec, &[])?,
            false => Attributes::join(exec, Domain::Point, &parts)?,
        };
        let parents = self.0.iter().map(|(cells, parents)| (cells.len(), parents));
        stamp(&mut cells, grammar.parent, Type::I32, Plane::join(exec, parents)?)?;
        let mut joined = Geometry::cloud(cells);
        joined[Domain::Detail] = input[Domain::Detail].gather(exec, &[0])?;
        joined[Domain::Detail].remove_all(&[CUT_OFF, CUT_OFF_RULES].into_iter().collect());
        Ok(joined)
    }
}

/// A detail column with one component for each text.
fn list(name: &str, texts: &[impl AsRef<str>]) -> Column {
    let mut table = Strings::new("");
    let planes: Vec<_> = texts.iter().map(|it| Plane::Uniform(table.intern(it.as_ref()))).collect();
    Column::of_strings(name, table, planes)
}
