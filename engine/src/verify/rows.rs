//! An output as tables of rows, in which it no longer matters how it was split up or ordered.

use std::collections::BTreeMap;
use std::iter::repeat;

use glam::DVec3;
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
    /// In the world.
    pub position: DVec3,
}

/// An output of one cook, and what its positions are offsets from.
pub(super) type Part<'a> = (&'a [Item], DVec3);

/// Reads outputs into tables that have the same columns.
pub(super) struct Tables {
    /// `P` is first, so that rows sort by where they are.
    pub names: IndexSet<String>,
    /// The tags of the geometries that have primitives.
    meshes: Vec<Vec<String>>,
    /// Whether all the parts are in world space, so that positions count by their very bits.
    is_one_frame: bool,
    /// That of the part that is being read.
    origin: DVec3,
}

impl Tables {
    /// `parts` is everything that will be read.
    pub fn over(parts: &[Part]) -> Self {
        let items = parts.iter().flat_map(|(items, _)| *items);
        let is_one_frame = parts.iter().all(|(_, origin)| *origin == DVec3::ZERO);
        let is_mesh = |item: &&Item| item.as_geometry().is_some_and(|it| it.primitives().len() > 0);
        let meshes = items.filter(is_mesh).map(|item| item.tags().to_vec()).collect();
        Self { names: IndexSet::from(["P".to_owned()]), meshes, is_one_frame, origin: DVec3::ZERO }
    }

    /// The rows of each group that has any, sorted.
    pub fn read(&mut self, parts: &[Part]) -> BTreeMap<Group, Vec<Row>> {
        let mut tables = BTreeMap::<Group, Vec<Row>>::new();
        let items = parts.iter().flat_map(|&(items, origin)| items.iter().zip(repeat(origin)));
        for (item, origin) in items {
            self.origin = origin;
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
        let row = |element| Row { values: Vec::new(), position: self.position(elements, element) };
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
                points(primitive).next().map_or(DVec3::ZERO, |it| self.position(mesh.points(), it));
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
            let is_placed = column == 0 && !self.is_one_frame;
            let absorb = |state, element| match is_placed {
                true => {
                    let bits = self.position(elements, element).to_array().map(number_bits);
                    xxh3_64_with_seed(bytemuck::bytes_of(&bits), state)
                }
                false => fingerprint(attribute, element, state),
            };
            for (index, row) in rows.iter_mut().enumerate() {
                row.values.resize(self.names.len(), 0);
                row.values[column] = members(index).into_iter().fold(row.values[column], absorb);
            }
        }
    }

    fn position(&self, elements: Attributes, element: usize) -> DVec3 {
        let position = elements.get("P").ok();
        let offset = [0, 1, 2].map(|axis| position.and_then(|it| it.number(element, axis)));
        self.origin + DVec3::from(offset.map(Option::unwrap_or_default))
    }
}

/// All NaNs are one.
fn number_bits(number: f64) -> [u8; 8] {
    if number.is_nan() { [0xFF; 8] } else { number.to_le_bytes() }
}

/// A coordinate for a message: one that an f32 holds needs no more digits than that has.
pub(super) fn shown(coordinate: f64) -> f64 {
    let narrow = Some(coordinate as f32).filter(|&it| f64::from(it) == coordinate);
    narrow.and_then(|it| it.to_string().parse().ok()).unwrap_or(coordinate)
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
