//! Pairing the polylines of two geometries.

use rustc_hash::FxHashMap;

use crate::geometry::{Column, Domain, Geometry, Key};
use crate::memory::Buffer;
use crate::paths::{ArcTable, Polyline};
use crate::{Exec, Fault, MORSEL, Result, refuse};

/// The polylines on one input, measured.
pub(super) struct Rails<'a> {
    pub pin: &'static str,
    pub geometry: &'a Geometry,
    pub table: ArcTable<'a>,
}

impl<'a> Rails<'a> {
    /// Refuses points without a polyline.
    pub fn of(exec: &Exec, pin: &'static str, geometry: &'a Geometry) -> Result<Self> {
        let table = ArcTable::of_possibly_empty(exec, geometry);
        Ok(Self { pin, geometry, table: table.map_err(|fault| fault.on_input(pin))? })
    }

    fn len(&self) -> usize {
        self.table.lines().len()
    }

    pub fn line(&self, line: usize) -> Polyline<'a> {
        self.table.lines().get(line)
    }

    fn key(&self, column: &'a Column, line: usize) -> Result<Key<'a>> {
        let primitive = self.line(line).primitive;
        Key::of(column, primitive).map_err(|value| {
            Fault::Refused(format!(
                "primitive attribute {:?} is {value} on polyline {primitive} of {:?}, but must be \
                 a whole number or a string",
                column.name(),
                self.pin
            ))
        })
    }

    /// Visits each line with its key.
    fn each_key(
        &self,
        exec: &Exec,
        name: &str,
        mut visit: impl FnMut(usize, Key<'a>) -> Result<()>,
    ) -> Result<()> {
        if self.len() == 0 {
            return Ok(());
        }
        let primitives = &self.geometry[Domain::Primitive];
        let column = primitives.require_where(name, "one value", |shape| shape.width == 1);
        let column = column.map_err(|fault| fault.on_input(self.pin))?;
        (0..self.len()).try_for_each(|line| {
            if line % MORSEL == 0 {
                exec.check()?;
            }
            visit(line, self.key(column, line)?)
        })
    }

    fn repeated(&self, name: &str, key: Key, lines: [usize; 2]) -> Fault {
        let [first, second] = lines.map(|line| self.line(line).primitive);
        Fault::Refused(format!(
            "{name:?} is {key} on both polylines {first} and {second} of {:?}; give each its own \
             value",
            self.pin
        ))
    }

    fn unmatched(&self, name: &str, key: Key, line: usize, other: &Self) -> Fault {
        Fault::Refused(format!(
            "{name:?} is {key} on polyline {} of {:?}, but on none of {:?}; add its partner, or \
             filter it out",
            self.line(line).primitive,
            self.pin,
            other.pin
        ))
    }

    /// For each polyline, the line number of its partner in `other`: the one with the same value of
    /// the primitive attribute `name`, or with the same place if that is empty.
    pub fn partners(&self, exec: &Exec, other: &Self, name: &str) -> Result<Buffer<u32>> {
        if !name.is_empty() {
            return self.partners_by_key(exec, other, name);
        }
        let (own, others) = (self.len(), other.len());
        if own != others {
            refuse!(
                "{:?} has {own} polylines and {:?} has {others}, but they pair up one to one",
                self.pin,
                other.pin
            );
        }
        exec.collect(own, |line| line as u32)
    }

    fn partners_by_key(&self, exec: &Exec, other: &Self, name: &str) -> Result<Buffer<u32>> {
        const NONE: u32 = u32::MAX;
        exec.admit_bytes(2.0 * self.len() as f64 * size_of::<(Key, u32)>() as f64)?;
        let mut lines = FxHashMap::default();
        lines.reserve(self.len());
        self.each_key(exec, name, |line, key| match lines.insert(key, line as u32) {
            Some(first) => Err(self.repeated(name, key, [first as usize, line])),
            None => Ok(()),
        })?;
        let mut partners = exec.filled(self.len(), NONE)?;
        let slots = &mut *partners;
        other.each_key(exec, name, |line, key| {
            let own = lines.get(&key).ok_or_else(|| other.unmatched(name, key, line, self))?;
            match std::mem::replace(&mut slots[*own as usize], line as u32) {
                NONE => Ok(()),
                first => Err(other.repeated(name, key, [first as usize, line])),
            }
        })?;
        if other.len() < self.len() {
            self.each_key(exec, name, |line, key| match slots[line] {
                NONE => Err(self.unmatched(name, key, line, other)),
                _ => Ok(()),
            })?;
        }
        Ok(partners)
    }
}
