//! From items to canonical bytes.

use std::borrow::Cow;

use pcg_kernels::geometry::{Attributes, Column, Domain, Plane, Topology, Type};
use pcg_kernels::hash::CANONICAL_NAN;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::{TYPES, kind, layout, mark, mesh};
use crate::data::canonical_bits;
use crate::{Batch, Geometry, Item, ItemKind, Value};

/// Words in a stretch that is tested with no branch, so that the test runs on vector lanes.
const STRETCH: usize = 256;

/// Hands the bytes of what it is given to a function. It does no arithmetic on floats.
pub(crate) struct Writer<'a> {
    out: &'a mut dyn FnMut(&[u8]),
    /// The number of each dense plane of floats so far, by its hash. Repeats are found by content,
    /// since which planes are shared in memory depends on fusion.
    planes: Option<FxHashMap<u128, usize>>,
    meshes: FxHashMap<&'a str, &'a Geometry>,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn FnMut(&[u8])) -> Self {
        Self { out, planes: None, meshes: FxHashMap::default() }
    }

    /// Writes a plane that repeats an earlier one as a reference, so that they load as one.
    pub fn finding_repeats(self) -> Self {
        Self { planes: Some(FxHashMap::default()), ..self }
    }

    /// Notes an asset's mesh that has been written, for batches to refer to.
    pub fn know_mesh(&mut self, id: &'a str, mesh: &'a Geometry) {
        self.meshes.insert(id, mesh);
    }

    pub fn item(&mut self, item: &Item) {
        self.list(item.tags(), |writer, tag| writer.text(tag));
        match item.kind() {
            ItemKind::Geometry(geometry) => self.byte(kind::GEOMETRY).geometry(geometry),
            ItemKind::Instances(batches) => self.byte(kind::INSTANCES).list(batches, Self::batch),
            ItemKind::Value(Value::Number(number)) => self.byte(kind::NUMBER).number(*number),
            ItemKind::Value(Value::Numbers(numbers)) => {
                self.byte(kind::NUMBERS).list(numbers, |writer, number| writer.number(*number));
            }
            ItemKind::Value(Value::Text(text)) => self.byte(kind::TEXT).text(text),
            ItemKind::Value(Value::Bool(flag)) => self.byte(kind::BOOL).flag(*flag),
        }
    }

    fn geometry(&mut self, geometry: &Geometry) {
        let origin = geometry.origin();
        let (precise, geometry) = (geometry.precise_positions(), geometry.planar());
        self.count(geometry.points().len());
        self.topology(geometry.topology());
        Domain::ALL.into_iter().for_each(|domain| self.columns(&geometry[domain]));
        self.origin(origin);
        self.list(precise.unwrap_or_default(), |writer, place| writer.numbers(place.to_array()));
    }

    fn origin(&mut self, origin: glam::DVec3) {
        let parts = Some(origin.to_array()).filter(|parts| parts.map(f64::to_bits) != [0; 3]);
        self.flag(parts.is_some());
        parts.into_iter().for_each(|parts| self.numbers(parts));
    }

    fn topology(&mut self, Topology { vertex_points, starts, counts }: &Topology) {
        self.count(vertex_points.len());
        self.words(vertex_points);
        let is_regular = |&size: &usize| {
            counts.len().checked_mul(size) == Some(vertex_points.len())
                && are_equal(counts)
                && starts.iter().enumerate().all(|(place, &start)| start as usize == place * size)
        };
        let size = counts.first().map(|&size| size as usize).filter(is_regular).unwrap_or(0);
        self.count(size);
        if size == 0 {
            self.count(starts.len());
            self.words(starts);
            self.words(counts);
        }
    }

    fn batch(&mut self, batch: &Batch) {
        self.text(&batch.asset_id);
        self.count(batch.len());
        self.words(&canonical(Type::F32, bytemuck::cast_slice(batch.transforms())));
        self.columns(&batch.pose);
        self.columns(&batch.channels);
        match (&batch.mesh, self.meshes.get(batch.asset_id())) {
            (None, _) => _ = self.byte(mesh::NONE),
            (Some(own), Some(known)) if own.ptr_eq(known) => _ = self.byte(mesh::OUTPUT),
            (Some(own), _) => self.byte(mesh::INLINE).geometry(own),
        }
        self.origin(batch.origin);
    }

    fn columns(&mut self, attributes: &Attributes) {
        self.list(attributes.columns(), |writer, column| writer.column(column, attributes.len()));
    }

    fn column(&mut self, column: &Column, len: usize) {
        let (ty, marks) = (column.ty(), column.marks());
        self.text(column.name());
        self.byte(TYPES.iter().take_while(|&&known| known != ty).count() as u8);
        self.byte(
            (u8::from(marks.is_ids) * mark::IDS)
                | (u8::from(marks.is_links) * mark::LINKS)
                | (u8::from(marks.is_untyped) * mark::UNTYPED)
                | (u8::from(marks.moves.is_some()) * mark::MOVED),
        );
        if let Some(moves) = &marks.moves {
            self.list(&moves.nodes, |writer, node| writer.text(node));
            self.numbers(moves.turn);
        }
        let defaults = canonical(ty, column.default_words());
        self.count(column.width());
        self.words(&defaults);
        let numbers = self.table(column, len);
        // Uniform zeros are what makes an untyped column a placeholder.
        let keeps_zeros = marks.is_untyped && !column.is_placeholder();
        for (plane, &default) in column.planes().iter().zip(&*defaults) {
            let uniform = plane.as_uniform();
            let mut words = canonical(ty, held(plane, &uniform, len));
            if let Some(numbers) = &numbers {
                words.to_mut().iter_mut().for_each(|word| *word = numbers[word]);
            }
            // Links of no elements point nowhere, whatever their default.
            let unseen = if marks.is_links { u32::MAX } else { default };
            match words.first().copied().unwrap_or(unseen) {
                0 if keeps_zeros && uniform.is_none() => self.dense(ty, &words),
                word if are_equal(&words) => self.byte(layout::UNIFORM).words(&[word]),
                _ => self.dense(ty, &words),
            }
        }
    }

    /// Writes a string column's default, and then the entries in use as reports list them. Returns
    /// the new number of each, unless none changes.
    fn table(&mut self, column: &Column, len: usize) -> Option<FxHashMap<u32, u32>> {
        let (table, mut entries) = (column.strings()?, column.entries_in_use(len));
        if entries.first() != Some(&0) {
            entries.insert(0, 0);
        }
        self.list(&entries, |writer, &entry| writer.text(table.get(entry)));
        let numbers = entries.iter().copied().zip(0..);
        numbers.clone().any(|(old, new)| old != new).then(|| numbers.collect())
    }

    /// Only floats repeat, since a reader need not check them again for each reference.
    fn dense(&mut self, ty: Type, words: &[u32]) {
        if let Some(planes) = self.planes.as_mut().filter(|_| ty == Type::F32) {
            let next = planes.len();
            let number = *planes.entry(xxh3_128(bytemuck::cast_slice(words))).or_insert(next);
            if number != next {
                return self.byte(layout::REPEAT).count(number);
            }
        }
        self.byte(layout::DENSE).words(words);
    }

    pub fn list<T>(&mut self, entries: &[T], mut entry: impl FnMut(&mut Self, &T)) {
        self.count(entries.len());
        entries.iter().for_each(|each| entry(self, each));
    }

    pub fn text(&mut self, text: &str) {
        self.count(text.len());
        (self.out)(text.as_bytes());
    }

    pub fn numbers<const N: usize>(&mut self, numbers: [f64; N]) {
        numbers.into_iter().for_each(|number| self.number(number));
    }

    fn number(&mut self, number: f64) {
        (self.out)(&canonical_bits(number).to_le_bytes());
    }

    pub fn flag(&mut self, flag: bool) {
        self.byte(flag.into());
    }

    fn byte(&mut self, byte: u8) -> &mut Self {
        (self.out)(&[byte]);
        self
    }

    fn count(&mut self, count: usize) {
        (self.out)(&(count as u64).to_le_bytes());
    }

    fn words(&mut self, words: &[u32]) {
        match cfg!(target_endian = "little") {
            true => (self.out)(bytemuck::cast_slice(words)),
            false => words.iter().for_each(|word| (self.out)(&word.to_le_bytes())),
        }
    }
}

/// The words that a plane holds for `len` elements: one at most, if it is `uniform`.
fn held<'a>(plane: &'a Plane, uniform: &'a Option<u32>, len: usize) -> &'a [u32] {
    let words = plane.words().dense().unwrap_or(uniform.as_slice());
    &words[..len.min(words.len())]
}

/// The same words with one NaN for all.
fn canonical(ty: Type, words: &[u32]) -> Cow<'_, [u32]> {
    let is_nan = |word: u32| f32::from_bits(word).is_nan();
    match ty == Type::F32 && any(words, is_nan) {
        true => words.iter().map(|&word| if is_nan(word) { CANONICAL_NAN } else { word }).collect(),
        false => words.into(),
    }
}

fn are_equal(words: &[u32]) -> bool {
    words.first().is_none_or(|&first| !any(words, |word| word != first))
}

fn any(words: &[u32], test: impl Fn(u32) -> bool) -> bool {
    words.chunks(STRETCH).any(|stretch| stretch.iter().fold(false, |any, &word| any | test(word)))
}
