//! The values that rows give to attributes.

use super::cell::Cell;
use super::table::{Edits, Fate, in_row};
use crate::geometry::ids::ID;
use crate::geometry::{Attributes, Column, Plane};
use crate::{Exec, Fault, Result, ensure};

/// The column in which an export of instances names their assets.
pub const ASSET: &str = "assetId";

/// What the rows set of one attribute.
pub(super) struct Setting {
    /// The attribute as the points have it, with any new strings in its table.
    pub column: Column,
    /// For each component and each thing, the last word that a row gives.
    pub words: Vec<Vec<Option<u32>>>,
}

impl Edits<'_> {
    /// The positions of the pinned things.
    pub(super) fn placement(&self, points: &Attributes) -> Result<Setting> {
        let word = |fate, axis: usize| match fate {
            Fate::Pinned(_, to) if !to[axis].is_nan() => Some(to[axis].to_bits()),
            _ => None,
        };
        let words = (0..3).map(|axis| self.things.iter().map(|it| word(it.fate, axis)).collect());
        Ok(Setting { column: points.require("P")?.clone(), words: words.collect() })
    }

    /// Every row is checked, wherever its thing is, so that all cells of a world refuse alike.
    pub(super) fn settings(
        &self,
        exec: &Exec,
        points: &Attributes,
        asset_attr: &str,
    ) -> Result<Vec<Setting>> {
        let renames = !["", "P", ID].contains(&asset_attr) && points.get(ASSET).is_none();
        let (assets, mut columns): (Vec<_>, Vec<_>) =
            self.columns().partition(|column| renames && column.name() == ASSET);
        let planes: usize = columns.iter().map(|column| column.width()).sum();
        exec.admit_bytes(planes as f64 * (self.things.len() * size_of::<Option<u32>>()) as f64)?;

        let setting = |name: &str, given: &[&Column]| {
            exec.check()?;
            let column = points.get(name).cloned();
            let column = column.unwrap_or_else(|| Column::zeroed(name, given[0].shape()));
            let words = vec![vec![None; self.things.len()]; column.width()];
            let mut setting = Setting { column, words };
            let read = given.iter().try_for_each(|given| setting.read(self, given));
            read.map(|()| setting).map_err(|fault| fault.on_input("edits"))
        };
        let mut settings = Vec::new();
        if let [assets] = assets[..] {
            // A column of the attribute's own name has the last word.
            let own = columns.extract_if(.., |column| column.name() == asset_attr);
            settings.push(setting(asset_attr, &[vec![assets], own.collect()].concat())?);
        }
        for given in columns {
            settings.push(setting(given.name(), &[given])?);
        }
        Ok(settings)
    }
}

impl Setting {
    /// A column of one component sets them all, and any other the first so many.
    fn read(&mut self, edits: &Edits, given: &Column) -> Result<()> {
        let (name, shape) = (self.column.name(), self.column.shape());
        ensure!(
            given.width() <= shape.width,
            "it gives {} components of {name:?}, which is {shape}",
            given.width()
        );
        let mut table = self.column.strings().cloned();
        let set = if given.width() == 1 { shape.width } else { given.width() };
        for (place, row) in edits.live_rows() {
            for (component, words) in self.words[..set].iter_mut().enumerate() {
                let Some(cell) = Cell::of(given, place, component % given.width()) else {
                    continue;
                };
                let word = table.as_mut().map(|table| cell.intern(table));
                let word = word.or_else(|| cell.word(shape.ty)).ok_or_else(|| {
                    let cause =
                        format!("{name:?} is {shape}, and cannot be {:?}", cell.to_string());
                    in_row(row.number, &Fault::Refused(cause))
                })?;
                words[row.thing as usize] = Some(word);
            }
        }
        if let Some(table) = table {
            self.column = Column::of_strings(name, table, self.column.planes().to_vec());
        }
        Ok(())
    }

    /// The attribute, given the place of each point's thing.
    pub fn written(&self, exec: &Exec, things: &[u32]) -> Result<Column> {
        let plane = |(plane, words): (&Plane, &Vec<Option<u32>>)| {
            if words.iter().all(Option::is_none) {
                return Ok(plane.clone());
            }
            let (old, new) = (plane.words(), |point: usize| *words.get(things[point] as usize)?);
            exec.collect(things.len(), |point| new(point).unwrap_or(old.get(point)))
                .map(Plane::from)
        };
        let planes = self.column.planes().iter().zip(&self.words).map(plane);
        Ok(self.column.with_planes(planes.collect::<Result<Vec<_>>>()?))
    }
}
