//! Outputs as flat tables, with a column for each component of each attribute.

mod cell;
mod guard;
mod read;
mod write_csv;
#[cfg(feature = "io")]
mod write_parquet;

use std::borrow::Cow;

use glam::DVec3;
use indexmap::IndexMap;
use pcg_kernels::geometry::{Attributes, Column, Domain, Plane, Shape, Strings, Type, ids};

pub(super) use self::read::{read_csv, read_geojson, read_parquet};
use super::names::Names;
use crate::{Batch, Cooked, Error, Geometry, Item, ItemKind, Result, Value};

/// What the rows of a table are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rows {
    Instances,
    Of(Domain),
    Values,
}

impl Rows {
    const ALL: [(Self, &str); 6] = [
        (Self::Instances, "instances"),
        (Self::Of(Domain::Point), "points"),
        (Self::Of(Domain::Vertex), "vertices"),
        (Self::Of(Domain::Primitive), "primitives"),
        (Self::Of(Domain::Detail), "detail"),
        (Self::Values, "values"),
    ];

    /// Whether an item gives a table of these rows anything to say.
    fn are_in(self, item: &Item) -> bool {
        match (self, item.kind()) {
            (Self::Instances, ItemKind::Instances(_)) | (Self::Values, ItemKind::Value(_)) => true,
            (Self::Of(domain), ItemKind::Geometry(geometry)) => match domain {
                Domain::Point => true,
                Domain::Detail => geometry.attributes(domain).all().len() > 0,
                _ => !geometry.attributes(domain).is_empty(),
            },
            _ => false,
        }
    }
}

/// One kind of element of one output: what a Parquet or CSV file holds.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    output: &'a str,
    items: &'a [Item],
    rows: Rows,
    kind: &'static str,
    /// If there is one, positions are written as doubles, with this added.
    origin: Option<DVec3>,
}

impl<'a> Table<'a> {
    /// The tables of every output, in order. An output without items has an empty table of points.
    pub fn all(cooked: &'a Cooked) -> impl Iterator<Item = Self> {
        cooked.outputs().flat_map(|(output, items)| {
            let origin = Some(cooked.origin_of(output)).filter(|&it| it != DVec3::ZERO);
            let table = move |(rows, kind)| Self { output, items, rows, kind, origin };
            let tables = Rows::ALL.into_iter().map(table);
            tables.filter(move |table| match items {
                [] => table.rows == Rows::Of(Domain::Point),
                _ => items.iter().any(|item| table.rows.are_in(item)),
            })
        })
    }

    /// The table of this name, the first table of this output, or that of the only output.
    pub(super) fn choose(cooked: &'a Cooked, name: Option<&str>) -> Result<Self> {
        let (all, names) = (|| Self::all(cooked), || Self::all(cooked).map(|table| table.name()));
        match name {
            Some(name) => (all().find(|table| table.name() == name))
                .or_else(|| all().find(|table| table.output == name))
                .ok_or_else(|| Error::unknown("table", name, names())),
            None => all().next().filter(|_| cooked.outputs().len() == 1).ok_or_else(|| {
                let names = pcg_kernels::choices(names());
                Error::invalid(format!("the file holds one table; choose one of: {names}"))
            }),
        }
    }

    /// The same with positions as doubles, if that is asked for, whatever their origin.
    pub(super) fn widened(self, is_asked: bool) -> Self {
        Self { origin: self.origin.or(is_asked.then_some(DVec3::ZERO)), ..self }
    }

    /// The name of its output.
    pub fn output(&self) -> &'a str {
        self.output
    }

    /// What its rows are: `instances`, `points`, `vertices`, `primitives`, `detail` or `values`.
    pub fn kind(&self) -> &'static str {
        self.kind
    }

    /// Its output and its kind, as in `trees.instances`.
    pub fn name(&self) -> String {
        format!("{}.{}", self.output, self.kind)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        let rows = |item: &Item| match (self.rows, item.kind()) {
            (Rows::Instances, ItemKind::Instances(batches)) => batches.iter().map(Batch::len).sum(),
            (Rows::Of(domain), ItemKind::Geometry(geometry)) => geometry.attributes(domain).len(),
            _ => 1,
        };
        self.items.iter().filter(|item| self.rows.are_in(item)).map(rows).sum()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn flatten(&self) -> Result<Flat> {
        let mut sections = Vec::new();
        for (place, item) in self.items.iter().enumerate().filter(|(_, it)| self.rows.are_in(it)) {
            let first = sections.len();
            match (self.rows, item.kind()) {
                (_, ItemKind::Instances(batches)) => {
                    sections.extend(batches.iter().map(Section::of_batch))
                }
                (Rows::Of(domain), ItemKind::Geometry(it)) => {
                    sections.push(Section::of_domain(it, domain)?)
                }
                (_, ItemKind::Value(value)) => sections.push(Section::of_value(value)),
                _ => {}
            }
            if self.items.len() > 1 {
                let column = Column::filled("item", Type::U32, &[place as f64]);
                sections[first..].iter_mut().for_each(|it| it.columns.insert(0, column.clone()));
            }
        }
        if sections.iter().all(|section| section.columns.is_empty()) {
            // A file needs a column, and readers of many files want the usual ones.
            let standard = Attributes::standard(0);
            sections = vec![match self.rows {
                Rows::Instances => Section::of_instances("", 0, &standard.columns()[..3]),
                _ => Section { len: 0, columns: standard.columns()[..1].to_vec() },
            }];
        }
        let has_places = matches!(self.rows, Rows::Instances | Rows::Of(Domain::Point));
        Ok(Flat::new(sections, self.origin.filter(|_| has_places)))
    }
}

/// The rows that one geometry, batch or value gives.
struct Section {
    len: usize,
    columns: Vec<Column>,
}

impl Section {
    fn of_batch(batch: &Batch) -> Self {
        let columns = batch.pose.columns().iter().chain(batch.channels.columns());
        Self::of_instances(batch.asset_id(), batch.len(), columns)
    }

    fn of_instances<'c>(
        id: &str,
        len: usize,
        columns: impl IntoIterator<Item = &'c Column>,
    ) -> Self {
        let columns = [text("assetId", id)].into_iter().chain(columns.into_iter().cloned());
        Self { len, columns: columns.collect() }
    }

    fn of_domain(geometry: &Geometry, domain: Domain) -> Result<Self> {
        let topology: &[(&str, &[u32])] = match domain {
            Domain::Vertex => &[("point", geometry.vertex_points())],
            Domain::Primitive => &[
                ("vertexStart", geometry.primitive_starts()),
                ("vertexCount", geometry.primitive_counts()),
            ],
            _ => &[],
        };
        let mut columns = Vec::new();
        for (name, indices) in topology {
            let plane = pcg_kernels::memory::Buffer::copy_of(indices)?;
            columns.push(Column::new(name, Type::U32, [plane]));
        }
        let attributes = &geometry.planar()[domain];
        columns.extend_from_slice(attributes.columns());
        Ok(Self { len: attributes.len(), columns })
    }

    /// As JSON text, since values have any shape and are wider than an attribute's numbers.
    fn of_value(value: &Value) -> Self {
        let number = |&number: &f64| crate::json::number_text(number);
        let value = match value {
            Value::Number(it) => number(it),
            Value::Numbers(all) => {
                format!("[{}]", all.iter().map(number).collect::<Vec<_>>().join(","))
            }
            Value::Text(it) => serde_json::Value::from(it.as_str()).to_string(),
            Value::Bool(it) => it.to_string(),
        };
        Self { len: 1, columns: vec![text("value", &value)] }
    }
}

fn text(name: &str, value: &str) -> Column {
    Column::of_strings(name, Strings::new(value), [Plane::Uniform(0)])
}

/// A table ready to write.
struct Flat {
    /// The number of rows in each section.
    lens: Vec<usize>,
    fields: Vec<Field>,
}

/// One column of a file.
struct Field {
    name: String,
    ty: Type,
    component: usize,
    /// For a coordinate that is written as a double: what its values are offsets from.
    origin: Option<f64>,
    /// For each section, the attribute that fills it. Without one, its cells are empty.
    sources: Vec<Option<Column>>,
}

impl Field {
    /// One cell of a field of text, from one of its sources.
    fn text<'a>(&self, source: &'a Column, row: usize) -> Cow<'a, str> {
        match source.ids() {
            Some(all) => ids::text(all.get(row)).to_string().into(),
            None => source.text(row, self.component).into(),
        }
    }

    fn has_ids(&self) -> bool {
        self.sources.iter().flatten().any(Column::is_ids)
    }
}

impl Flat {
    fn new(sections: Vec<Section>, origin: Option<DVec3>) -> Self {
        let mut attributes = IndexMap::<_, Vec<Option<Column>>>::new();
        for (place, section) in sections.iter().enumerate() {
            let mut names = Names::default();
            for column in &section.columns {
                let shape = if column.is_ids() { Shape::STRING } else { column.shape() };
                let key = (names.unique(column.name().to_owned()), shape);
                let sources = attributes.entry(key).or_insert_with(|| vec![None; sections.len()]);
                sources[place] = Some(column.clone());
            }
        }
        let (mut names, mut fields) = (Names::default(), Vec::new());
        for ((name, shape), sources) in attributes {
            let origin =
                origin.filter(|_| name == "P" && shape.ty == Type::F32 && shape.width >= 3);
            fields.extend((0..shape.width).map(|component| Field {
                name: names.unique(component_name(&name, component, shape.width).into()),
                ty: shape.ty,
                component,
                origin: origin.and_then(|it| it.to_array().get(component).copied()),
                sources: sources.clone(),
            }));
        }
        Self { lens: sections.iter().map(|section| section.len).collect(), fields }
    }
}

/// `density`, `P_x` or `weights_5`.
pub(super) fn component_name(attribute: &str, component: usize, width: usize) -> Cow<'_, str> {
    match width {
        1 => attribute.into(),
        2..=4 => format!("{attribute}_{}", ['x', 'y', 'z', 'w'][component]).into(),
        _ => format!("{attribute}_{component}").into(),
    }
}
