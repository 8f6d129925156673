//! An output as tables of rows, in which it no longer matters how it was split up or ordered.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use pcg_kernels::geometry::{Domain, Type};
use pcg_kernels::hash::bits;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Attribute, Attributes, Batch, Geometry, Item, ItemKind};

/// What a table's rows are.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject {
    Points,
    /// Each with its vertices and their points. A cell keeps the far end of an edge that it owns, so
    /// the points of a geometry with primitives are not shared out, and are compared only through these.
    Primitives,
    Instances(String),
}

/// A subject, and the tags of the items that it is drawn from.
pub(super) type Group = (Subject, Vec<String>);

pub(super) struct Row {
    /// A fingerprint of each attribute, by its place in [`Tables::names`]. Zero is an absent one.
    pub values: Vec<u64>,
    pub position: [f32; 3],
}

/// Reads outputs into tables that have the same columns.
pub(super) struct Tables {
    /// `P` is first, so that rows sort by where they are.
    pub names: IndexSet<String>,
    /// The tags of the geometries that have primitives.
    meshes: Vec<Vec<String>>,
}

impl Tables {
    /// `items` is everything that will be read.
    pub fn over<'a>(items: impl Iterator<Item = &'a Item>) -> Self {
        let is_mesh = |item: &&Item| item.as_geometry().is_some_and(|it| it.primitives().len() > 0);
        let meshes = items.filter(is_mesh).map(|item| item.tags().to_vec()).collect();
        Self { names: IndexSet::from(["P".to_owned()]), meshes }
    }

    /// The rows of each group that has any, sorted.
    pub fn read<'a>(&mut self, items: impl Iterator<Item = &'a Item>) -> BTreeMap<Group, Vec<Row>> {
        let mut tables = BTreeMap::<Group, Vec<Row>>::new();
        for item in items {
            let tags = item.tags().to_vec();
            let parts = match item.kind() {
                ItemKind::Geometry(mesh) if self.meshes.contains(&tags) => {
                    vec![(Subject::Primitives, self.primitives(mesh))]
                }
                ItemKind::Geometry(cloud) => vec![(Subject::Points, self.rows(cloud.points()))],
                ItemKind::Instances(batches) => {
                    let subject = |batch: &Batch| Subject::Instances(batch.asset_id().to_owned());
                    batches.iter().map(|batch| (subject(batch), self.instances(batch))).collect()
                }
                ItemKind::Value(_) => Vec::new(),
            };
            for (subject, rows) in parts.into_iter().filter(|(_, rows)| !rows.is_empty()) {
                tables.entry((subject, tags.clone())).or_default().extend(rows);
            }
        }
        let columns = self.names.len();
        for rows in tables.values_mut() {
            rows.iter_mut().for_each(|row| row.values.resize(columns, 0));
            rows.sort_unstable_by(|a, b| a.values.cmp(&b.values));
        }
        tables
    }

    fn rows(&mut self, elements: Attributes) -> Vec<Row> {
        let row = |element| Row { values: Vec::new(), position: position(elements, element) };
        let mut rows: Vec<_> = (0..elements.len()).map(row).collect();
        self.absorb(&mut rows, elements, |row| [row]);
        rows
    }

    fn instances(&mut self, batch: &Batch) -> Vec<Row> {
        let mut rows = self.rows(batch.pose());
        self.absorb(&mut rows, batch.channels(), |row| [row]);
        rows
    }

    fn primitives(&mut self, mesh: &Geometry) -> Vec<Row> {
        let vertices = |primitive: usize| {
            let start = mesh.primitive_starts()[primitive] as usize;
            start..start + mesh.primitive_counts()[primitive] as usize
        };
        let points = |primitive| vertices(primitive).map(|it| mesh.vertex_points()[it] as usize);
        let mut rows = self.rows(mesh.attributes(Domain::Primitive));
        for (primitive, row) in rows.iter_mut().enumerate() {
            row.position =
                points(primitive).next().map_or([0.0; 3], |it| position(mesh.points(), it));
        }
        self.absorb(&mut rows, mesh.points(), points);
        self.absorb(&mut rows, mesh.attributes(Domain::Vertex), vertices);
        rows
    }

    /// Adds to each row the values of the elements that `members` names for it.
    fn absorb<I: IntoIterator<Item = usize>>(
        &mut self,
        rows: &mut [Row],
        elements: Attributes,
        members: impl Fn(usize) -> I,
    ) {
        for attribute in elements.all() {
            let (column, _) = self.names.insert_full(attribute.name().to_owned());
            for (index, row) in rows.iter_mut().enumerate() {
                row.values.resize(self.names.len(), 0);
                let absorb = |state, element| fingerprint(attribute, element, state);
                row.values[column] = members(index).into_iter().fold(row.values[column], absorb);
            }
        }
    }
}

fn position(elements: Attributes, element: usize) -> [f32; 3] {
    let position = elements.get("P").ok();
    [0, 1, 2].map(|axis| position.and_then(|it| it.number(element, axis)).unwrap_or(0.0) as f32)
}

/// Hashes one element's value into `state`. Strings count by their text, and all NaNs as one.
pub(super) fn fingerprint(attribute: Attribute, element: usize, state: u64) -> u64 {
    let column = attribute.column();
    column.planes().iter().enumerate().fold(state, |state, (component, plane)| {
        let word = plane.words().get(element);
        match column.ty() {
            Type::String => xxh3_64_with_seed(column.text(element, component).as_bytes(), state),
            Type::F32 => xxh3_64_with_seed(&bits(f32::from_bits(word)).to_le_bytes(), state),
            _ => xxh3_64_with_seed(&word.to_le_bytes(), state),
        }
    })
}
