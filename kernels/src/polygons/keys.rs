//! Matching primitives of two geometries by the value of an attribute.

use rustc_hash::FxHashMap;

use crate::geometry::{Column, Domain, Geometry, Key, Shape, Strings, Type};
use crate::memory::Buffer;
use crate::{Exec, Fault, MORSEL, Result, ensure};

/// Numbers the values of a primitive attribute in the order that they are met.
pub(super) struct Keys<'a> {
    name: &'a str,
    numbers: FxHashMap<Key<'a>, u32>,
    /// The key of each number.
    met: Vec<Key<'a>>,
    /// The column that was read first.
    column: Option<&'a Column>,
}

impl<'a> Keys<'a> {
    /// An empty name gives every primitive the number 0.
    pub fn named(name: &'a str) -> Self {
        Self { name, numbers: FxHashMap::default(), met: Vec::new(), column: None }
    }

    /// The number of the key of each of the `primitives`.
    pub fn read(
        &mut self,
        exec: &Exec,
        geometry: &'a Geometry,
        primitives: &[u32],
    ) -> Result<Buffer<u32>> {
        let (name, mut numbers) = (self.name, exec.filled(primitives.len(), 0)?);
        if name.is_empty() || primitives.is_empty() {
            return Ok(numbers);
        }
        let is_single = |shape: Shape| shape.width == 1;
        let column =
            geometry[Domain::Primitive].require_where(name, "one number or string", is_single)?;
        let (first, is_text) =
            (self.column.get_or_insert(column).ty(), column.ty() == Type::String);
        ensure!(
            (first == Type::String) == is_text,
            "primitive attribute {name:?} is {}, but {first} on input \"in\"; make both numbers or both strings",
            column.ty()
        );
        for (place, (slot, &primitive)) in numbers.iter_mut().zip(primitives).enumerate() {
            if place % MORSEL == 0 {
                exec.check()?;
            }
            let key = Key::of(column, primitive as usize).map_err(|value| {
                Fault::Refused(format!(
                    "primitive attribute {name:?} is {value} on primitive {primitive}, but must be a whole number"
                ))
            })?;
            *slot = *self.numbers.entry(key).or_insert_with(|| {
                self.met.push(key);
                self.met.len() as u32 - 1
            });
        }
        Ok(numbers)
    }

    /// A column like the one that was read first, with the key of each number.
    pub fn to_column(&self, exec: &Exec) -> Result<Option<Column>> {
        let Some(model) = self.column else { return Ok(None) };
        let mut table = model.strings().map(|table| Strings::new(table.get(0)));
        let mut words = exec.buffer(self.met.len())?;
        for (word, key) in words.iter_mut().zip(&self.met) {
            *word = match *key {
                Key::Text(text) => table.as_mut().map_or(0, |table| table.intern(text)),
                Key::Number(bits) => {
                    let (name, ty, value) = (self.name, model.ty(), f64::from_bits(bits));
                    ensure!(
                        holds(ty, value),
                        "primitive attribute {name:?} is {value} on input \"clip\", which its type \
                         on input \"in\", {ty}, cannot hold; give both the same type"
                    );
                    ty.encode(value)
                }
            };
        }
        Ok(Some(match table {
            Some(table) => Column::of_strings(self.name, table, [words.into()]),
            None => model.with_planes([words]),
        }))
    }
}

/// Whether a whole number reads back from a column of a type as itself.
fn holds(ty: Type, value: f64) -> bool {
    ty.decode(ty.encode(value)) == value && (ty != Type::Bool || value <= 1.0)
}
