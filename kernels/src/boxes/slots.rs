//! The attributes that a box node writes on the boxes that it works on, and keeps on the rest.

use crate::geometry::{Attributes, Column, STANDARD_NAMES, Shape, Strings, Type};
use crate::{Result, ensure};

/// A point attribute that a param names. An empty name writes none.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub param: &'static str,
    pub name: &'a str,
    pub ty: Type,
    /// One number for each component.
    pub default: &'static [f64],
}

impl<'a> Slot<'a> {
    pub fn label(name: &'a str) -> Self {
        Self { param: "labelAttr", name, ty: Type::String, default: &[0.0] }
    }

    /// An i32 that is −1 until it is written.
    pub fn index(param: &'static str, name: &'a str) -> Self {
        Self { param, name, ty: Type::I32, default: &[-1.0] }
    }

    /// An i32 that is 0 until it is written.
    pub fn amount(param: &'static str, name: &'a str) -> Self {
        Self { param, name, ty: Type::I32, default: &[0.0] }
    }

    /// An f32x3 that is zero until it is written.
    pub fn direction(param: &'static str, name: &'a str) -> Self {
        Self { param, name, ty: Type::F32, default: &[0.0; 3] }
    }

    /// Refuses a standard attribute's name, or one that an `earlier` slot has.
    pub fn check_name(&self, earlier: &[Self]) -> Result<()> {
        let Self { param, name, .. } = *self;
        ensure!(
            !STANDARD_NAMES.contains(&name),
            "param {param:?} is {name:?}, which is a standard attribute; choose another name"
        );
        for other in earlier.iter().filter(|_| !name.is_empty()) {
            ensure!(
                other.name != name,
                "params {:?} and {param:?} are both {name:?}; give each its own name",
                other.param
            );
        }
        Ok(())
    }

    /// The column that `points` already has, or a new one at its default.
    pub fn column(&self, points: &Attributes) -> Result<Column> {
        points.check_slot(self.name, Shape { ty: self.ty, width: self.default.len() })?;
        let new = || Column::filled(self.name, self.ty, self.default);
        Ok(points.get(self.name).cloned().unwrap_or_else(new))
    }
}

/// The column for a `labelAttr` of this name, unless that is empty, and the number that each label
/// has in it. It keeps the values that `points` has, and shares their table if that has every
/// label.
pub fn label_slot<'a>(
    points: &Attributes,
    name: &str,
    labels: impl Iterator<Item = &'a str> + Clone,
) -> Result<(Option<Column>, Vec<u32>)> {
    if name.is_empty() {
        return Ok((None, vec![0; labels.count()]));
    }
    let slot = Slot::label(name);
    slot.check_name(&[])?;
    let column = slot.column(points)?;
    let known = labels.clone().map(|label| column.strings()?.find(label)).collect();
    if let Some(numbers) = known {
        return Ok((Some(column), numbers));
    }
    let mut table = column.strings().cloned().unwrap_or_else(|| Strings::new(""));
    let numbers = labels.map(|label| table.intern(label)).collect();
    let grown = Column::of_strings(name, table, column.planes().iter().cloned());
    Ok((Some(grown.with_planes(column.planes().iter().cloned())), numbers))
}
