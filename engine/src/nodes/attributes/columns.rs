//! Rules for the columns that several attribute nodes read and report.

use pcg_kernels::attributes::{hit_flags, misses};
use pcg_kernels::geometry::{Attributes, Column, Domain, Geometry, Plane, Shape, Type};
use pcg_kernels::{Exec, Fault, Result};

/// `name`, unless it is empty.
pub(super) fn name_or<'a>(name: &'a str, fallback: &'a str) -> &'a str {
    if name.is_empty() { fallback } else { name }
}

/// The column of this name, which must be numeric and at most 4 wide.
pub(super) fn require_tuple<'a>(elements: &'a Attributes, name: &str) -> Result<&'a Column> {
    elements.require_where(name, "1 to 4 numbers", |s| s.ty != Type::String && s.width <= 4)
}

/// Refuses a report that would replace a column of another shape. An empty name is no report.
pub(super) fn check_report(elements: &Attributes, name: &str, shape: Shape) -> Result<()> {
    if name.is_empty() { Ok(()) } else { elements.check_slot(name, shape) }
}

/// Says that a refusal is about the `source` input.
pub(super) fn on_source(fault: Fault) -> Fault {
    fault.on_input("source")
}

/// The `hitAttr` and `missCountAttr` of a transfer.
pub(super) struct HitReports<'a> {
    pub hit: &'a str,
    pub miss_count: &'a str,
}

impl HitReports<'_> {
    pub fn check(&self, input: &Geometry) -> Result<()> {
        check_report(input.points(), self.hit, Shape::BOOL)?;
        check_report(&input[Domain::Detail], self.miss_count, Shape::U32)
    }

    pub fn write(&self, exec: &Exec, output: &mut Geometry, picks: &[u32]) -> Result<()> {
        if !self.hit.is_empty() {
            output.points_mut().set(hit_flags(exec, self.hit, picks)?);
        }
        if !self.miss_count.is_empty() {
            let count = Plane::uniform(misses(picks) as u32);
            output[Domain::Detail].set(Column::new(self.miss_count, Type::U32, [count]));
        }
        Ok(())
    }
}
