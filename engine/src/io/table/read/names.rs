//! Which attribute each column's name makes it a part of.

use indexmap::IndexMap;
use pcg_kernels::edits::VERBS;
use pcg_kernels::geometry::STANDARD_NAMES;

use super::{edits, map};
use crate::error::shortened;
use crate::{Error, Result};

type Layout = IndexMap<String, Vec<Option<usize>>>;

/// Whether the position is named as our own exports name it.
pub(super) fn is_exported(headers: &[impl AsRef<str>]) -> bool {
    ["P_x", "P_y", "P_z"].iter().all(|name| headers.iter().any(|it| it.as_ref() == *name))
}

/// Whether a column is the position's x, y or z.
pub(super) fn axis(header: &str) -> Option<usize> {
    let header = header.to_ascii_lowercase();
    let axis = ["x", "y", "z"].iter().position(|letter| header.ends_with(letter))?;
    let stem = header[..header.len() - 1].trim_end_matches(['_', '.', ' ']);
    matches!(stem, "" | "p" | "pos" | "position").then_some(axis)
}

/// [`axis`], but beside `P_x` a column `x` is an attribute of its own.
pub(super) fn position_axis(headers: &[&str], header: &str) -> Option<usize> {
    axis(header).filter(|_| header.starts_with("P_") || !is_exported(headers))
}

/// The attribute that a column such as `rot_w`, `color.g` or `weights_5` may be a component of.
pub(super) fn component(header: &str) -> Option<(&str, usize)> {
    let (stem, suffix) = header.rsplit_once(['_', '.']).filter(|(stem, _)| !stem.is_empty())?;
    let lettered =
        |letters: [&str; 4]| letters.iter().position(|it| it.eq_ignore_ascii_case(suffix));
    let place = lettered(["x", "y", "z", "w"]).or(lettered(["r", "g", "b", "a"]));
    Some((stem, place.or(suffix.parse().ok())?))
}

/// Which columns make each attribute, by name, in the order of their first columns.
pub(super) fn attributes(headers: &[&str], needs_position: bool) -> Result<Layout> {
    let attributes = lay_out(headers)?;
    if needs_position && !matches!(attributes[0][..], [Some(_), _, Some(_)]) {
        return Err(no_position(headers));
    }
    Ok(attributes)
}

/// The standard attribute that a name stands for in any case, or else the name.
pub(super) fn standard(name: &str) -> &str {
    let known = STANDARD_NAMES[1..].iter().find(|known| known.eq_ignore_ascii_case(name));
    known.copied().unwrap_or(name)
}

fn lay_out(headers: &[&str]) -> Result<Layout> {
    let mut attributes = Layout::from([("P".to_owned(), vec![None; 3])]);
    let mut tuples = IndexMap::<_, Vec<_>>::new();
    for (stem, place) in headers.iter().filter_map(|header| component(header)) {
        tuples.entry(stem).or_default().push(place);
    }
    // `x_1` and `x_2` alone are two attributes, not part of a tuple.
    tuples.retain(|_, places| {
        places.sort_unstable();
        places.len() > 1 && places.iter().copied().eq(0..places.len())
    });
    for (column, &header) in headers.iter().enumerate() {
        let in_tuple = |(stem, place)| Some((stem, place, tuples.get(stem)?.len()));
        let (name, place, width) = (position_axis(headers, header).map(|axis| ("P", axis, 3)))
            .or_else(|| component(header).and_then(in_tuple))
            .unwrap_or((header, 0, 1));
        let name = standard(name);
        let columns = attributes.entry(name.to_owned()).or_insert_with(|| vec![None; width]);
        if columns.len() != width || columns[place].replace(column).is_some() {
            let (header, name) = (shortened(header), shortened(name));
            let message =
                format!("column {header:?} repeats attribute {name:?}; rename or remove one");
            return Err(Error::invalid(message));
        }
    }
    Ok(attributes)
}

pub(super) fn no_position(headers: &[impl AsRef<str>]) -> Error {
    let found = pcg_kernels::choices(headers.iter().take(20).map(|it| shortened(it.as_ref())));
    let hint = map::in_place_of_position(headers).map(|what| {
        format!(
            "; for map coordinates, as in {what}, name the columns x and y, lon and lat, or WKT"
        )
    });
    let of_edits =
        || format!("; in a table of edits, each op is one of: {}", pcg_kernels::choices(VERBS));
    let hint = hint.or_else(|| edits::has_columns(headers).then(of_edits));
    Error::invalid(format!(
        "points need columns named x, y and z (y is up, and may be left out); found: {found}{}",
        hint.unwrap_or_default()
    ))
}

/// Whether it has a y, and not under the name that our own exports give it.
pub(super) fn could_be_on_map(headers: &[&str]) -> bool {
    !headers.contains(&"P_y") && headers.iter().any(|it| axis(it) == Some(1))
}

/// Whether some columns are the position's x and z.
pub(super) fn has_position(headers: &[impl AsRef<str>]) -> bool {
    [0, 2].iter().all(|&wanted| headers.iter().any(|it| axis(it.as_ref()) == Some(wanted)))
}
