//! Tables of hand edits, in which an empty cell is not a default.
//!
//! Such a table needs no position and gets no standard attribute that it does not give. An empty cell
//! is NaN or `""`, so it is still known to be one after any filter.

use glam::DVec2;
use pcg_kernels::edits::{OP, VERBS};
use pcg_kernels::geometry::ids::{self, ID};
use pcg_kernels::geometry::{Column, Shape, Type};
use pcg_kernels::hash::CANONICAL_NAN;

use super::survey::Survey;
use super::{Sheet, names};
use crate::io::Importer;
use crate::{MapOrigin, Result};

/// Past this, not every integer is an f32.
const EXACT_INTEGERS: f64 = (1 << 24) as f64;

pub(super) fn has_columns(headers: &[impl AsRef<str>]) -> bool {
    [OP, ID].iter().all(|name| headers.iter().any(|it| it.as_ref().eq_ignore_ascii_case(name)))
}

pub(super) fn holds_edits(sheet: &dyn Sheet, importer: &Importer) -> Result<bool> {
    let headers = sheet.names();
    Ok(headers.contains(&OP) && are_edits(sheet, &headers, &Survey::all(sheet, importer)?))
}

/// Whether seeming edits are features of a map that have a property `op`. They name nothing by an id,
/// and their places cannot be in the world's own axes.
pub(super) fn are_features(
    sheet: &dyn Sheet,
    importer: &Importer,
    map: &MapOrigin,
    is_declared: bool,
) -> Result<bool> {
    let (headers, mut has_id) = (sheet.names(), false);
    sheet.each_cell(&mut |cell| {
        has_id |= headers[cell.column] == ID && ids::parse(cell.text.trim()).is_some();
        Ok(())
    })?;
    if has_id || sheet.len() == 0 {
        return Ok(false);
    }
    if is_declared || !names::has_position(&headers) {
        return Ok(true);
    }
    let surveys = Survey::all(sheet, importer)?;
    let range = |axis| surveys[headers.iter().position(|it| names::axis(it) == Some(axis))?].range;
    let is_near = |place: DVec2| place.distance(map.place()) < map.place().length() / 20.0;
    let ranges = range(0).zip(range(1));
    Ok(ranges.is_some_and(|(x, y)| (0..2).all(|end| is_near(DVec2::new(x[end], y[end])))))
}

/// Some row must be an edit. Even then, a complete table of points is just that, unless it names a thing
/// by an id or does nothing but add.
pub(super) fn are_edits(sheet: &dyn Sheet, headers: &[&str], surveys: &[Survey]) -> bool {
    let [op, id] = [OP, ID].map(|name| headers.iter().position(|&it| it == name));
    let Some(op) = op else { return false };
    let (mut has_verb, mut adds, mut has_id) = (false, 0, false);
    // The survey has already met any fault.
    _ = sheet.each_cell(&mut |cell| {
        let text = cell.text.trim();
        if cell.column == op {
            has_verb |= VERBS.iter().any(|verb| verb.eq_ignore_ascii_case(text));
            adds += usize::from(text.eq_ignore_ascii_case("add"));
        }
        has_id |= Some(cell.column) == id && ids::parse(text).is_some();
        Ok(())
    });
    let lacks_coordinate = |(header, survey): (&&str, &Survey)| {
        names::position_axis(headers, header).is_some() && survey.first_gap(sheet.len()).is_some()
    };
    let is_complete =
        names::has_position(headers) && !headers.iter().zip(surveys).any(lacks_coordinate);
    let only_adds = adds == sheet.len() && id.is_none_or(|id| surveys[id].values() == 0);
    match is_complete {
        true => has_verb && (has_id || only_adds),
        false => has_verb || sheet.len() == 0,
    }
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
