//! A sheet's columns as the attributes of a standard point cloud.

use pcg_kernels::edits::{OP, SOURCE_ROW};
use pcg_kernels::geometry::{
    self as planar, Attributes, Column, Domain, Plane, Shape, Strings, Type,
};
use pcg_kernels::memory::Buffer;

use super::precise::Precise;
use super::survey::{Inferred, Survey};
use super::{Cell, Sheet, Stated, Value, edits, map, map_columns, names};
use crate::error::shortened;
use crate::io::Importer;
use crate::io::table::cell::number;
use crate::{Error, Geometry, Result, Warning};

/// Attributes beside the standard ones that nodes and exporters read as floats, with their widths.
const VECTORS: [(&str, usize); 3] = [("normal", 3), ("tangent", 3), ("uv", 2)];

/// What a table of strings takes for an entry, besides two copies of its text.
const ENTRY_BYTES: usize = 64;

/// One attribute, and the column that fills each of its components. The rest keep their defaults.
pub(super) struct Attribute {
    pub model: Column,
    pub columns: Vec<Option<usize>>,
    /// Whether the engine reads it, so that a NaN in it can only mean a missing value.
    has_meaning: bool,
}

pub(super) fn points(sheet: &dyn Sheet, importer: &Importer) -> Result<Geometry> {
    let headers = sheet.names();
    let lay_out = |needs_position| match names::attributes(&headers, needs_position) {
        Err(_) if sheet.is_geographic() && !names::has_position(&headers) => {
            Err(Error::invalid(format!(
                "its metadata promises map coordinates, as in {}, but names no column of them",
                map::GEOPARQUET
            )))
        }
        layout => layout,
    };
    let may_be_edits = headers.contains(&OP);
    let layout = lay_out(!may_be_edits)?;
    let surveys = Survey::all(sheet, importer)?;
    let (standard, are_edits) =
        (Attributes::standard(0), edits::are_edits(sheet, &headers, &surveys));
    if may_be_edits && !are_edits {
        lay_out(true)?;
    }
    let mut typing = Typing { sheet, surveys: &surveys, standard, are_edits, warnings: Vec::new() };
    let attributes = layout.into_iter().map(|(name, columns)| typing.attribute(&name, columns));
    let mut attributes = attributes.collect::<Result<Vec<_>>>()?;
    let mut points = Attributes::standard(sheet.len());
    if are_edits {
        points = Attributes::new(Domain::Point, sheet.len());
        for Attribute { model, columns, .. } in &mut attributes {
            let given = columns.iter().flatten().map(|&column| &surveys[column]);
            *model = edits::model(model, given, sheet.len());
        }
    }
    let ranges = [0, 1, 2].map(|axis| surveys[attributes[0].columns[axis]?].range);
    let doubt = match &importer.map {
        Some(_) if are_edits => map::check_edits(&headers, ranges).map(|()| None)?,
        Some(_) => map::far_warning(&headers, ranges),
        None => map::warning(&headers, ranges, sheet.is_geographic()),
    };
    let position = attributes.iter().find(|it| it.model.name() == "P");
    let mut precise =
        Precise::new(position.map_or(&[], |it| &it.columns), &surveys, sheet.len(), importer)?;
    fill(&mut points, &mut precise, sheet, attributes, importer)?;
    if are_edits {
        points.set(Column::new(SOURCE_ROW, Type::U32, [Buffer::copy_of(&sheet.row_numbers())?]));
    }
    let mut cloud =
        Geometry::new(planar::Geometry::cloud(points)).with_precise_positions(precise.positions);
    let is_declared = || sheet.is_geographic() || map_columns::is_map_header(&headers);
    let awaits_origin = importer.map.is_none() && !headers.contains(&"P_x") && is_declared();
    if !are_edits && (names::could_be_on_map(&headers) || awaits_origin) {
        cloud = cloud.on_map(None, None);
    }
    Ok(doubt.into_iter().chain(typing.warnings).fold(cloud, Geometry::with_warning))
}

/// Gives each attribute its type, or refuses the cell that does not fit it.
pub(super) struct Typing<'a> {
    sheet: &'a dyn Sheet,
    surveys: &'a [Survey],
    standard: Attributes,
    are_edits: bool,
    pub warnings: Vec<Warning>,
}

impl<'a> Typing<'a> {
    /// For the properties of features, whose positions come from elsewhere.
    pub fn of_properties(sheet: &'a dyn Sheet, surveys: &'a [Survey]) -> Self {
        let mut standard = Attributes::standard(0);
        standard.remove("P");
        Self { sheet, surveys, standard, are_edits: false, warnings: Vec::new() }
    }

    pub fn attribute(&mut self, name: &str, mut columns: Vec<Option<usize>>) -> Result<Attribute> {
        let given: Vec<usize> = columns.iter().flatten().copied().collect();
        let is_vector = VECTORS.contains(&(name, columns.len()));
        let known = self.standard.get(name).cloned();
        let known =
            known.or_else(|| is_vector.then(|| Column::zeroed(name, Shape::f32(given.len()))));
        let Some(model) = known.filter(|_| !self.names_colors(name, &given)) else {
            let shape = Shape { ty: self.inferred_type(name, &given)?, width: given.len() };
            return Ok(Attribute {
                model: Column::zeroed(name, shape),
                columns,
                has_meaning: false,
            });
        };
        match (name, columns.len()) {
            ("scale", 1) => columns = vec![columns[0]; 3],
            ("color", 3) => columns.push(None),
            _ => {}
        }
        given.iter().try_for_each(|&column| self.check_numbers(name, column))?;
        if columns.len() != model.width() {
            let (has, needs) = (columns.len(), model.width());
            return Err(Error::invalid(format!(
                "the standard attribute {name:?} takes {needs} columns, not {has}; rename them"
            )));
        }
        Ok(Attribute { model, columns, has_meaning: true })
    }

    /// Whether it is a `color` of words, which a survey may well have. That is warned of.
    fn names_colors(&mut self, name: &str, columns: &[usize]) -> bool {
        let ("color", &[column]) = (name, columns) else { return false };
        let survey = &self.surveys[column];
        let Some((row, text)) = survey.texts.first.as_ref().filter(|_| !survey.is_mostly_values(1))
        else {
            return false;
        };
        let message =
            format!("column \"color\" holds text such as {text:?}, so it colours nothing");
        let fix = "rename it, or give color_r, color_g and color_b from 0 to 1";
        self.warn(name, *row, message, fix);
        true
    }

    fn check_numbers(&self, attribute: &str, column: usize) -> Result<()> {
        let (survey, decimal) = (&self.surveys[column], self.sheet.decimal_mark());
        let gap =
            survey.first_gap(self.sheet.len()).filter(|_| attribute == "P" && !self.are_edits);
        let unfit = survey.unfit_for_seeds.first.as_ref().filter(|_| attribute == "seed");
        let (row, fault) = match (gap, survey.first_stray(), unfit) {
            (Some((row, text)), ..) if number(text, decimal).is_some() => {
                (row, format!("needs a finite number in every row, not {text:?}"))
            }
            (Some((row, text)), ..) => {
                (row, format!("needs a number such as 1234{decimal}5, not {text:?}"))
            }
            (_, Some((row, text)), _) => (
                *row,
                format!(
                    "needs a number such as 1234{decimal}5, not {text:?}; mend or empty the cell, \
                     or rename the column"
                ),
            ),
            (.., Some((row, text))) => {
                (*row, format!("needs a whole number from 0 to 4294967295, not {text:?}"))
            }
            _ => return Ok(()),
        };
        let header = shortened(&self.sheet.headers()[column].name);
        Err(self.sheet.blame(row, Error::invalid(format!("column {header:?} {fault}"))))
    }

    fn inferred_type(&mut self, name: &str, columns: &[usize]) -> Result<Type> {
        let (headers, surveys) = (self.sheet.headers(), self.surveys);
        let infer = |&column: &usize| surveys[column].infer(headers[column].stated);
        let is_numeric = |column: &usize| match infer(column) {
            Inferred::Numbers(_) => true,
            Inferred::Text => {
                let survey = &surveys[*column];
                headers[*column].stated != Stated::Text
                    && !survey.has_guarded
                    && survey.is_mostly_values(if columns.len() == 1 { 2 } else { 1 })
            }
            Inferred::Blank(_) | Inferred::Identifiers => false,
        };
        if let &[column] = columns
            && let Some((row, text)) = surveys[column].first_stray().filter(|_| is_numeric(&column))
        {
            let name = shortened(name);
            let message = format!("{text:?} makes all of column {name:?} text, though most is not");
            let fix = "mend or empty the cell, or put an apostrophe before one of the numbers";
            self.warn(&name, *row, message, fix);
            return Ok(Type::String);
        }
        if !columns.iter().any(is_numeric) {
            return Ok(
                match columns
                    .iter()
                    .map(infer)
                    .find(|it| !matches!(it, Inferred::Blank(Type::I32 | Type::F32)))
                {
                    Some(_) => Type::String,
                    None if headers[columns[0]].stated == Stated::Nothing => Type::I32,
                    None => Type::F32,
                },
            );
        }
        columns.iter().try_for_each(|&column| self.check_numbers(name, column))?;
        let mut types = columns.iter().map(infer).map(|inferred| match inferred {
            Inferred::Blank(Type::String) => Type::I32,
            Inferred::Blank(ty) | Inferred::Numbers(ty) => ty,
            Inferred::Identifiers | Inferred::Text => Type::F32,
        });
        let first = types.next().unwrap_or(Type::F32);
        Ok(if types.all(|ty| ty == first) { first } else { Type::F32 })
    }

    fn warn(&mut self, name: &str, row: usize, message: String, fix: &str) {
        // Finding a row's line reads the file again.
        const MOST_WARNINGS: usize = 8;
        if self.warnings.len() < MOST_WARNINGS {
            let message = self.sheet.blame(row, Error::invalid(message)).to_string();
            self.warnings.push(Warning::new("text-column", message, fix).about(name));
        }
    }
}

/// Where the cells of one column go. One that is no attribute has no words.
#[derive(Default)]
struct Target {
    attribute: usize,
    words: Buffer<u32>,
}

pub(super) fn fill(
    points: &mut Attributes,
    precise: &mut Precise,
    sheet: &dyn Sheet,
    attributes: Vec<Attribute>,
    importer: &Importer,
) -> Result<()> {
    let mut targets: Vec<_> = sheet.headers().iter().map(|_| Target::default()).collect();
    for (place, attribute) in attributes.iter().enumerate() {
        for (&column, &default) in attribute.columns.iter().zip(attribute.model.default_words()) {
            if let Some(target) = column.map(|it| &mut targets[it]).filter(|it| it.words.is_empty())
            {
                *target = Target {
                    attribute: place,
                    words: importer.exec().filled(sheet.len(), default)?,
                };
            }
        }
    }
    let is_text = |it: &Attribute| it.model.ty() == Type::String;
    let mut tables: Vec<_> =
        attributes.iter().map(|it| is_text(it).then(|| Strings::new(""))).collect();
    let mut text_bytes = 0;
    sheet.each_cell(&mut |Cell { row, column, value, text }| {
        let Target { attribute, words } = &mut targets[column];
        if words.is_empty() {
            return Ok(());
        }
        let Attribute { model, has_meaning, .. } = &attributes[*attribute];
        if let Some(table) = &mut tables[*attribute] {
            let known = table.entries().len();
            words[row] = match value {
                Value::Missing if *has_meaning => 0,
                Value::Whole(whole, _) if text.is_empty() => table.intern(&whole.to_string()),
                _ => table.intern(text),
            };
            if table.entries().len() > known {
                text_bytes += ENTRY_BYTES + 2 * text.len();
                importer.admit_bytes(text_bytes as f64)?;
            }
        } else if let Some(number) = value.number().filter(|it| !(*has_meaning && it.is_nan())) {
            words[row] = model.ty().encode(number);
            precise.add(row, column, number);
        }
        Ok(())
    })?;
    let planes: Vec<Plane> = targets.into_iter().map(|target| target.words.into()).collect();
    for (Attribute { model, columns, .. }, table) in attributes.into_iter().zip(tables) {
        let planes = columns.iter().zip(model.default_words()).map(|(column, &default)| {
            column.map_or(Plane::Uniform(default), |column| planes[column].clone())
        });
        points.set(match table {
            Some(table) => Column::of_strings(model.name(), table, planes),
            None => model.with_planes(planes),
        });
    }
    Ok(())
}
