//! Handing a primitive's attributes to the elements made from it.

use super::Blocks;
use crate::geometry::{Attributes, Column, Domain, Geometry, PRIMTYPE};
use crate::{Exec, Result, ensure};

/// Appends every primitive attribute of `source` but its kind to `target`, whose elements are those
/// of `blocks`. Each block takes the values of `primitive(block)`. A name that is taken is refused.
pub fn carry(
    exec: &Exec,
    source: &Geometry,
    target: &mut Attributes,
    blocks: &Blocks,
    primitive: impl Fn(usize) -> usize + Sync,
) -> Result<()> {
    carry_by(exec, source, target, |column| blocks.spread_column(exec, column, &primitive))
}

/// [`carry`], with `spread` to give each element of `target` its value from a column.
pub fn carry_by(
    exec: &Exec,
    source: &Geometry,
    target: &mut Attributes,
    spread: impl Fn(&Column) -> Result<Column>,
) -> Result<()> {
    let primitives = &source[Domain::Primitive];
    exec.admit_result(target.len() as f64 * primitives.bytes_each() as f64)?;
    for column in primitives.columns().iter().filter(|column| column.name() != PRIMTYPE) {
        let (name, domain) = (column.name(), target.domain());
        ensure!(
            target.get(name).is_none(),
            "primitive attribute {name:?} cannot be carried over, as the output has a {domain} \
             attribute of that name; rename or remove it first"
        );
        target.set(spread(column)?);
    }
    Ok(())
}

impl Blocks {
    /// A column that gives each element the value of `source(block)` in `column`.
    pub fn spread_column(
        &self,
        exec: &Exec,
        column: &Column,
        source: impl Fn(usize) -> usize + Sync,
    ) -> Result<Column> {
        let source: &(dyn Fn(usize) -> usize + Sync) = &source;
        let planes = column.planes().iter().map(|plane| self.spread(exec, plane, source));
        Ok(column.with_planes(planes.collect::<Result<Vec<_>>>()?))
    }
}
