//! Tables of hand edits, in which an empty cell is not a default.
//!
//! Such a table needs no position and gets no standard attribute that it does not give. An empty cell
//! is NaN or `""`, so it is still known to be one after any filter.

use pcg_kernels::edits::OP;
use pcg_kernels::geometry::ids::{self, ID};
use pcg_kernels::geometry::{Column, Shape, Type};
use pcg_kernels::hash::CANONICAL_NAN;

use super::survey::Survey;
use super::{Sheet, names};

/// Past this, not every integer is an f32.
const EXACT_INTEGERS: f64 = (1 << 24) as f64;

pub(super) fn has_columns(headers: &[impl AsRef<str>]) -> bool {
    [OP, ID].iter().all(|name| headers.iter().any(|it| it.as_ref().eq_ignore_ascii_case(name)))
}

/// A complete table of points whose `id` is something else is just that, whatever its `op` is.
pub(super) fn are_edits(sheet: &dyn Sheet, headers: &[&str], surveys: &[Survey]) -> bool {
    let Some(id) = headers.iter().position(|&it| it == ID).filter(|_| headers.contains(&OP)) else {
        return false;
    };
    let lacks_coordinate = |(header, survey): (&&str, &Survey)| {
        names::position_axis(headers, header).is_some() && survey.first_gap(sheet.len()).is_some()
    };
    let mut has_id = false;
    // The survey has already met any fault.
    _ = sheet.each_cell(&mut |cell| {
        has_id |= cell.column == id && ids::parse(cell.text).is_some();
        Ok(())
    });
    has_id
        || surveys[id].values() == 0
        || !names::has_position(headers)
        || headers.iter().zip(surveys).any(lacks_coordinate)
}

/// The attribute that holds the cells of these columns, where another table's would be `model`.
pub(super) fn model<'a>(
    model: &Column,
    mut columns: impl Iterator<Item = &'a Survey> + Clone,
    len: usize,
) -> Column {
    let is_large = |it: &Survey| it.range.into_iter().flatten().any(|x| x.abs() > EXACT_INTEGERS);
    let ty = match model.ty() {
        ty @ (Type::F32 | Type::String) => ty,
        ty if columns.clone().all(|survey| survey.values() == len) => ty,
        _ if columns.any(is_large) => Type::String,
        _ => Type::F32,
    };
    let blank = Column::zeroed(model.name(), Shape { ty, width: model.width() });
    if ty == Type::F32 {
        blank.with_default(&[f32::from_bits(CANONICAL_NAN).into()])
    } else {
        blank
    }
}
