//! The properties of a map's features as attributes. A map is not made for this engine, so no name is
//! refused: a property that cannot have its own gets another.

use indexmap::IndexMap;
use pcg_kernels::geometry::{Attributes, Domain, Type};
use rustc_hash::FxHashSet;

use super::names::{component, standard};
use super::points::{Attribute, Typing, fill};
use super::precise::Precise;
use super::survey::Survey;
use super::{Sheet, Value};
use crate::error::shortened;
use crate::io::Importer;
use crate::{Result, Warning};

pub(super) struct Properties {
    /// With an element for each row.
    pub by_row: Attributes,
    /// The name of each attribute, and its columns.
    sources: Vec<(String, Vec<Option<usize>>)>,
    pub warnings: Vec<Warning>,
}

impl Properties {
    /// All but the columns that are `taken` by the shapes, under any but the `reserved` names.
    pub fn read(
        sheet: &dyn Sheet,
        taken: &[usize],
        reserved: &[&str],
        importer: &Importer,
    ) -> Result<Self> {
        let (headers, surveys) = (sheet.names(), Survey::all(sheet, importer)?);
        let columns = Vec::from_iter((0..headers.len()).filter(|it| !taken.contains(it)));
        let mut naming = Naming {
            typing: Typing::of_properties(sheet, &surveys),
            own: columns.iter().map(|&column| headers[column]).collect(),
            used: reserved.iter().map(|&name| name.to_owned()).collect(),
            renamed: Vec::new(),
        };
        let (mut attributes, members) = (Vec::new(), sheet.members());
        let mut is_placed = vec![false; headers.len()];
        for (stem, parts) in tuples(&headers, &columns, &members) {
            if let Some(tuple) = naming.tuple(stem, &parts, members[parts[0]]) {
                parts.iter().for_each(|&column| is_placed[column] = true);
                attributes.push(tuple);
            }
        }
        for &column in columns.iter().filter(|&&column| !is_placed[column]) {
            attributes.push(naming.single(headers[column], column)?);
        }
        attributes.sort_by_key(|it| it.columns.iter().flatten().min().copied());
        let source = |it: &Attribute| (it.model.name().to_owned(), it.columns.clone());
        let sources = attributes.iter().map(source).collect();
        let mut by_row = Attributes::new(Domain::Point, sheet.len());
        fill(&mut by_row, &mut Precise::default(), sheet, attributes, importer)?;
        let warnings = naming.warning().into_iter().chain(naming.typing.warnings).collect();
        Ok(Self { by_row, sources, warnings })
    }

    /// Those that some chosen row has.
    pub fn of_rows(&self, sheet: &dyn Sheet, is_chosen: &[bool]) -> Result<Attributes> {
        let mut is_given = vec![false; sheet.headers().len()];
        sheet.each_cell(&mut |cell| {
            let is_empty = cell.value == Value::Missing && cell.text.is_empty();
            is_given[cell.column] |= is_chosen[cell.row] && !is_empty;
            Ok(())
        })?;
        let absent = (self.sources.iter())
            .filter(|(_, columns)| !columns.iter().flatten().any(|&column| is_given[column]));
        let mut kept = self.by_row.clone();
        kept.remove_all(&absent.map(|(name, _)| name.as_str()).collect());
        Ok(kept)
    }
}

/// The columns that may make a tuple, in its order. Numbered ones such as `ID_0` and `ID_1` are
/// properties of their own, unless they are `members` of a list.
fn tuples<'a>(
    headers: &[&'a str],
    columns: &[usize],
    members: &[bool],
) -> impl Iterator<Item = (&'a str, Vec<usize>)> + use<'a> {
    let mut tuples = IndexMap::<_, Vec<_>>::new();
    for &column in columns {
        let is_numbered = headers[column].ends_with(|it: char| it.is_ascii_digit());
        let part = component(headers[column]).filter(|_| members[column] || !is_numbered);
        if let Some((stem, place)) = part {
            tuples.entry(stem).or_default().push((place, column));
        }
    }
    tuples.into_iter().filter_map(|(stem, mut parts)| {
        parts.sort_unstable();
        let is_whole = parts.len() > 1 && parts.iter().map(|it| it.0).eq(0..parts.len());
        is_whole.then(|| (stem, parts.iter().map(|it| it.1).collect()))
    })
}

struct Naming<'a> {
    typing: Typing<'a>,
    /// The columns' own names, which no other column may take.
    own: FxHashSet<&'a str>,
    used: FxHashSet<String>,
    renamed: Vec<String>,
}

impl Naming<'_> {
    /// None if the name is not free, or the cells do not fit what it means.
    fn attribute(&mut self, name: &str, is_own: bool, columns: &[usize]) -> Option<Attribute> {
        let is_free = !self.used.contains(name) && (is_own || !self.own.contains(name));
        let columns = columns.iter().copied().map(Some).collect();
        is_free.then(|| self.typing.attribute(name, columns).ok())?
    }

    fn tuple(&mut self, stem: &str, columns: &[usize], is_list: bool) -> Option<Attribute> {
        let tuple = self.attribute(standard(stem), false, columns);
        let tuple = tuple.filter(|it| is_list || it.model.ty() != Type::String)?;
        self.used.insert(tuple.model.name().to_owned());
        Some(tuple)
    }

    fn single(&mut self, header: &str, column: usize) -> Result<Attribute> {
        let mut names = vec![standard(header), header];
        names.dedup();
        let kept =
            names.into_iter().find_map(|name| self.attribute(name, name == header, &[column]));
        let attribute = match kept {
            Some(attribute) => attribute,
            None => {
                let mut letters = header.chars();
                let first =
                    String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase));
                let stem = format!("feature{first}{}", letters.as_str());
                let (mut name, mut number) = (stem.clone(), self.renamed.len());
                while self.used.contains(&name) || self.own.contains(name.as_str()) {
                    number += 1;
                    name = format!("{stem}{number}");
                }
                self.renamed.push(format!("{:?} as {:?}", shortened(header), shortened(&name)));
                self.typing.attribute(&name, vec![Some(column)])?
            }
        };
        self.used.insert(attribute.model.name().to_owned());
        Ok(attribute)
    }

    fn warning(&self) -> Option<Warning> {
        (!self.renamed.is_empty()).then(|| {
            let message = format!(
                "a property whose name is taken, or means something else here, is read under \
                 another: {}",
                self.renamed[..self.renamed.len().min(20)].join(", ")
            );
            Warning::new("renamed-property", message, "use the new name, or rename it in the file")
        })
    }
}
