//! Finding the first output and attribute on which two results disagree.

use std::collections::BTreeSet;

use pcg_kernels::geometry::Domain;

use super::Mismatch;
use super::rows::{Group, Part, Row, Subject, Tables, fingerprint, shown};
use crate::data::digest;
use crate::{Cooked, Item};

/// An attribute, unless the difference lies elsewhere, and what differs.
type Difference = (Option<String>, String);

/// Two cooks of the same thing, which must have the same bytes in the same order.
pub(super) fn same_bytes(expected: &Cooked, found: &Cooked) -> Result<(), Mismatch> {
    let origins = [expected.origin, found.origin];
    for (expected, found) in expected.outputs().zip(found.outputs()) {
        if digest([expected].into_iter()) != digest([found].into_iter()) {
            let elsewhere = (None, "its order, tags or topology differ".to_owned());
            let (whole, part) = ((expected.1, origins[0]), (found.1, origins[1]));
            let difference = same_elements(whole, &[part]).err().unwrap_or(elsewhere);
            return Err(mismatch(expected.0, difference));
        }
    }
    Ok(())
}

/// One cook against the cells that cover the same ground. It returns how many rows each output has.
pub(super) fn same_content(whole: &Cooked, cells: &[&Cooked]) -> Result<Vec<usize>, Mismatch> {
    let output = |(place, (name, items)): (usize, (&str, &[Item]))| {
        // An asset's mesh covers no ground, and each cell has the whole of it.
        if whole.assets.contains(place) {
            return Ok(items.len());
        }
        let parts: Vec<_> =
            cells.iter().filter_map(|cell| Some((cell.output(name).ok()?, cell.origin))).collect();
        same_elements((items, whole.origin), &parts)
            .map_err(|difference| mismatch(name, difference))
    };
    whole.outputs().enumerate().map(output).collect()
}

fn mismatch(output: &str, (attribute, detail): Difference) -> Mismatch {
    Mismatch { output: output.to_owned(), attribute, detail }
}

fn same_elements(whole: Part, parts: &[Part]) -> Result<usize, Difference> {
    let mut tables = Tables::over(&[&[whole], parts].concat());
    let (expected, found, whole) = (tables.read(&[whole]), tables.read(parts), whole.0);
    for group in expected.keys().chain(found.keys()) {
        let [expected, found] =
            [&expected, &found].map(|it| it.get(group).map_or(&[][..], Vec::as_slice));
        same_rows(&tables, group, expected, found)?;
    }
    let summary = summaries(whole);
    for part in parts.iter().map(|(part, _)| summaries(part)) {
        // Items come and go with the points in them, so a cell may lack some of the whole's.
        if let Some((name, _)) = part.difference(&summary).next() {
            return Err(match name {
                Some(_) => (name.clone(), "a detail value differs".to_owned()),
                None => (None, "a value differs".to_owned()),
            });
        }
    }
    Ok(expected.values().map(Vec::len).sum::<usize>()
        + whole.iter().filter_map(Item::as_value).count())
}

fn same_rows(
    tables: &Tables,
    group: &Group,
    expected: &[Row],
    found: &[Row],
) -> Result<(), Difference> {
    let subject = match &group.0 {
        Subject::Points => "points".to_owned(),
        Subject::Primitives => "primitives".to_owned(),
        Subject::Instances(asset) => format!("instances of {asset:?}"),
    };
    if expected.len() != found.len() {
        let detail = format!("{} {subject} where there should be {}", found.len(), expected.len());
        return Err((Some("P".to_owned()), detail));
    }
    for (column, name) in tables.names.iter().enumerate() {
        let value = |row: &Row| row.values.get(column).copied().unwrap_or(0);
        let mut differing = expected.iter().zip(found).filter(|(a, b)| value(a) != value(b));
        if let Some((first, _)) = differing.next() {
            let (count, total) = (differing.count() + 1, expected.len());
            let position = first.position.to_array().map(shown);
            // Rows are paired by position, so once positions differ the pairs mean nothing.
            let detail = match column {
                0 => format!("the {total} {subject} are not in the same places"),
                _ => format!("{count} of {total} {subject} differ, one at {position:?}"),
            };
            return Err((Some(name.clone()), detail));
        }
    }
    Ok(())
}

/// What describes an item as a whole, and so is not shared out: detail attributes and plain values.
fn summaries(items: &[Item]) -> BTreeSet<(Option<String>, String)> {
    let geometries = items.iter().filter_map(Item::as_geometry);
    let details = geometries.flat_map(|geometry| geometry.attributes(Domain::Detail).all());
    let details = details.map(|it| (Some(it.name().to_owned()), fingerprint(it, 0, 0).to_string()));
    details
        .chain(items.iter().filter_map(Item::as_value).map(|it| (None, format!("{it:?}"))))
        .collect()
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::Geometry;

    fn cloud(rows: &[(f32, u32)]) -> Cooked {
        let points = Geometry::builder(rows.iter().map(|&(x, _)| Vec3::splat(x)));
        let points = points.attribute(Domain::Point, "kind", rows.iter().map(|&(_, kind)| kind));
        Cooked::of(vec![("rocks".into(), vec![points.build().unwrap().into()])])
    }

    #[test]
    fn order_matters_between_two_cooks_but_not_between_a_cook_and_its_parts() {
        let (whole, reversed) = (cloud(&[(1.0, 7), (2.0, 8)]), cloud(&[(2.0, 8), (1.0, 7)]));
        assert_eq!(same_bytes(&whole, &reversed).unwrap_err().attribute, None);
        assert_eq!(same_content(&whole, &[&cloud(&[(2.0, 8)]), &cloud(&[(1.0, 7)])]), Ok(vec![2]));
    }

    #[test]
    fn parts_with_origins_of_their_own_are_compared_in_the_world() {
        let at = |origin: f64, rows| Cooked { origin: glam::DVec3::splat(origin), ..cloud(rows) };
        let (whole, first) = (at(6e6, &[(1.0, 7), (8.25, 8)]), at(6e6, &[(1.0, 7)]));
        assert_eq!(same_content(&whole, &[&first, &at(6e6 + 8.0, &[(0.25, 8)])]), Ok(vec![2]));
        let torn = same_content(&whole, &[&first, &at(6e6 + 8.0, &[(0.2501, 8)])]);
        assert_eq!(torn.unwrap_err().attribute.unwrap(), "P");
        let other = same_content(&whole, &[&first, &at(6e6 + 8.0, &[(0.25, 9)])]).unwrap_err();
        assert!(other.detail.contains("one at [6000008.25, "), "{other}");
    }

    #[test]
    fn a_mismatch_names_the_output_and_the_attribute() {
        let whole = cloud(&[(1.0, 7), (0.0, 8)]);
        assert_eq!(
            same_bytes(&whole, &cloud(&[(1.0, 9), (0.0, 8)])).unwrap_err().to_string(),
            r#"output "rocks", attribute "kind": 1 of 2 points differ, one at [1.0, 1.0, 1.0]"#
        );
        let negative_zero = same_bytes(&whole, &cloud(&[(1.0, 7), (-0.0, 8)])).unwrap_err();
        assert_eq!(negative_zero.attribute.unwrap(), "P");
        assert!(same_content(&whole, &[&whole, &cloud(&[(1.0, 7)])]).is_err());
    }
}
