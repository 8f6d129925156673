//! A file's columns as a standard point cloud.

use indexmap::IndexMap;
use pcg_kernels::geometry::{
    self as planar, Attributes, Column, Plane, STANDARD_NAMES, Strings, Type,
};
use pcg_kernels::memory::Buffer;

use crate::{Error, Geometry, Result};

/// One column of a file.
pub(super) enum Cells {
    /// An empty cell is `None`.
    Numbers(Type, Vec<Option<f64>>),
    Texts(Vec<String>),
}

impl Cells {
    /// Whole numbers in the first type that holds them all. Past 32 bits they are kept, as text.
    pub fn integers(all: Vec<Option<i128>>, types: [Type; 2]) -> Self {
        let fits = |&ty: &Type| all.iter().flatten().all(|&it| ty.decode(it as u32) == it as f64);
        match types.into_iter().find(fits) {
            Some(ty) => Self::Numbers(ty, all.iter().map(|it| it.map(|it| it as f64)).collect()),
            None => Self::Texts(
                all.iter().map(|it| it.map_or(String::new(), |it| it.to_string())).collect(),
            ),
        }
    }
}

/// Whether a column is the position's x, y or z.
pub(super) fn axis(header: &str) -> Option<usize> {
    let header = header.to_ascii_lowercase();
    let axis = ["x", "y", "z"].iter().position(|letter| header.ends_with(letter))?;
    let stem = header[..header.len() - 1].trim_end_matches(['_', '.', ' ']);
    matches!(stem, "" | "p" | "pos" | "position").then_some(axis)
}

/// The attribute that a column such as `rot_w`, `color.g` or `weights_5` may be a component of.
fn component(header: &str) -> Option<(&str, usize)> {
    let (stem, suffix) = header.rsplit_once(['_', '.']).filter(|(stem, _)| !stem.is_empty())?;
    let lettered =
        |letters: [&str; 4]| letters.iter().position(|it| it.eq_ignore_ascii_case(suffix));
    let place = lettered(["x", "y", "z", "w"]).or(lettered(["r", "g", "b", "a"]));
    Some((stem, place.or(suffix.parse().ok())?))
}

/// Which columns make each attribute, by name, in the order of their first columns.
fn attributes(headers: &[&str]) -> Result<IndexMap<String, Vec<Option<usize>>>> {
    let mut tuples = IndexMap::<_, Vec<_>>::new();
    for (stem, place) in headers.iter().filter_map(|header| component(header)) {
        tuples.entry(stem).or_default().push(place);
    }
    // `x_1` and `x_2` alone are two attributes, not part of a tuple.
    tuples.retain(|_, places| {
        places.sort_unstable();
        places.len() > 1 && places.iter().copied().eq(0..places.len())
    });
    let mut attributes = IndexMap::from([("P".to_owned(), vec![None; 3])]);
    for (column, &header) in headers.iter().enumerate() {
        let in_tuple = |(stem, place)| Some((stem, place, tuples.get(stem)?.len()));
        let (name, place, width) = (axis(header).map(|axis| ("P", axis, 3)))
            .or_else(|| component(header).and_then(in_tuple))
            .unwrap_or((header, 0, 1));
        let standard = STANDARD_NAMES[1..].iter().find(|known| known.eq_ignore_ascii_case(name));
        let name = standard.copied().unwrap_or(name);
        let columns = attributes.entry(name.to_owned()).or_insert_with(|| vec![None; width]);
        if columns.len() != width || columns[place].replace(column).is_some() {
            let message =
                format!("column {header:?} repeats attribute {name:?}; rename or remove one");
            return Err(Error::invalid(message));
        }
    }
    if !matches!(attributes[0][..], [Some(_), _, Some(_)]) {
        return Err(no_position(headers));
    }
    Ok(attributes)
}

pub(super) fn no_position(headers: &[impl AsRef<str>]) -> Error {
    let found = headers.iter().take(20).map(|header| crate::error::shortened(header.as_ref()));
    Error::invalid(format!(
        "points need columns named x, y and z (y is up, and may be left out); found: {}",
        pcg_kernels::choices(found)
    ))
}

/// `blame` says where a row is in the file.
pub(super) fn points(
    columns: &[(String, Cells)],
    len: usize,
    blame: impl Fn(usize, Error) -> Error,
) -> Result<Geometry> {
    let headers: Vec<&str> = columns.iter().map(|(header, _)| header.as_str()).collect();
    let (standard, mut points) = (Attributes::standard(0), Attributes::standard(len));
    for (name, places) in attributes(&headers)? {
        let mut parts: Vec<_> = places.iter().map(|place| place.map(|it| &columns[it])).collect();
        if name == "P" {
            for (header, cells) in parts.iter().flatten() {
                if let Some(row) = first_unusable(cells) {
                    let message = format!("column {header:?} needs a finite number in every row");
                    return Err(blame(row, Error::invalid(message)));
                }
            }
        }
        let is_text = |part: &&(String, Cells)| matches!(part.1, Cells::Texts(_));
        let texts = parts.iter().flatten().copied().filter(is_text).count();
        let known = standard.get(&name).filter(|_| texts == 0);
        match (&*name, parts.len()) {
            ("scale", 1) if texts == 0 => parts = vec![parts[0]; 3],
            ("color", 3) if texts == 0 => parts.push(None),
            _ => {}
        }
        let column = match known {
            Some(known) if known.width() == parts.len() => numbers(known, &parts)?,
            Some(known) => {
                let (has, needs) = (parts.len(), known.width());
                return Err(Error::invalid(format!(
                    "the standard attribute {name:?} takes {needs} columns, not {has}; rename them"
                )));
            }
            None if texts == 0 => {
                let mut types = parts.iter().flatten().map(|(_, cells)| match cells {
                    Cells::Numbers(ty, _) => *ty,
                    Cells::Texts(_) => Type::String,
                });
                let first = types.next().unwrap_or(Type::F32);
                let ty = if types.all(|ty| ty == first) { first } else { Type::F32 };
                numbers(&Column::filled(&name, ty, &vec![0.0; parts.len()]), &parts)?
            }
            None => strings(&name, &parts)?,
        };
        points.set(column);
    }
    Ok(Geometry::new(planar::Geometry::cloud(points)))
}

fn first_unusable(cells: &Cells) -> Option<usize> {
    match cells {
        Cells::Numbers(_, all) => {
            all.iter().position(|it| !it.is_some_and(|it| (it as f32).is_finite()))
        }
        Cells::Texts(all) => (!all.is_empty()).then_some(0),
    }
}

type Parts<'a> = [Option<&'a (String, Cells)>];

/// A column like `model`, whose default fills the gaps.
fn numbers(model: &Column, parts: &Parts) -> Result<Column> {
    let planes = parts.iter().zip(model.default_words()).map(|(part, &default)| match part {
        Some((_, Cells::Numbers(_, all))) => {
            plane(all.iter().map(|cell| cell.map_or(default, |number| model.ty().encode(number))))
        }
        _ => Ok(Plane::Uniform(default)),
    });
    Ok(model.with_planes(planes.collect::<Result<Vec<_>>>()?))
}

fn strings(name: &str, parts: &Parts) -> Result<Column> {
    let mut table = Strings::new("");
    let planes = parts.iter().flatten().map(|(header, cells)| match cells {
        Cells::Texts(all) => plane(all.iter().map(|text| table.intern(text))),
        Cells::Numbers(..) => Err(Error::invalid(format!(
            "column {header:?} holds numbers, but another column of {name:?} holds text"
        ))),
    });
    let planes = planes.collect::<Result<Vec<_>>>()?;
    Ok(Column::of_strings(name, table, planes))
}

fn plane(words: impl Iterator<Item = u32>) -> Result<Plane> {
    Ok(Buffer::copy_of(&words.collect::<Vec<_>>())?.into())
}
