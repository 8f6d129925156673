//! What a result takes, for the memory budget.
//!
//! Buffers and string tables are shared between results, so each carries its own charge. The rest is
//! small, and is counted with every item that has it.

use std::ptr;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Attributes, Column, Domain, Geometry, Plane};
use crate::memory::Buffer;
use crate::{Exec, Result};

/// A shared buffer's handle, and the allocator's rounding.
const BUFFER_OVERHEAD: usize = 96;

impl Plane {
    /// Charges what it may share, and returns the bytes of the rest. It has `len` words.
    pub fn charge(&self, exec: &Exec, len: usize) -> Result<usize> {
        match self {
            Self::Uniform(_) => Ok(0),
            Self::Dense(buffer) => Ok(BUFFER_OVERHEAD + buffer.charge(exec)?),
            Self::Remote(_) => Ok(BUFFER_OVERHEAD + len * size_of::<u32>()),
        }
    }
}

impl Attributes {
    /// Charges what it may share, and returns the bytes of the rest.
    pub fn charge(&self, exec: &Exec) -> Result<usize> {
        let mut own = size_of_val(self.columns());
        for column in self.columns() {
            column.strings().map(|table| table.charge(exec)).transpose()?;
            for plane in column.planes() {
                own += plane.charge(exec, self.len())?;
            }
        }
        Ok(own)
    }

    /// What a part of it takes, however few elements that has.
    pub fn bytes_when_empty(&self) -> usize {
        size_of::<Geometry>() + size_of_val(self.columns()) + self.varying() * BUFFER_OVERHEAD
    }

    /// The bytes of its values, shared or not.
    pub fn value_bytes(&self) -> usize {
        self.varying() * self.len() * size_of::<u32>()
    }

    /// How many planes are not uniform.
    fn varying(&self) -> usize {
        let planes = self.columns().iter().flat_map(Column::planes);
        planes.filter(|plane| plane.as_uniform().is_none()).count()
    }
}

impl Geometry {
    /// Charges what it may share, and returns the bytes of the rest.
    pub fn charge(&self, exec: &Exec) -> Result<usize> {
        let domains = Domain::ALL.into_iter().map(|domain| self[domain].charge(exec));
        let topology = self.topology_buffers().into_iter().map(|buffer| buffer.charge(exec));
        let own: Result<usize> = domains.chain(topology).sum();
        Ok(own? + size_of::<Self>() + size_of_val(self.topology()))
    }

    /// The bytes of its values and topology, shared or not.
    pub fn value_bytes(&self) -> usize {
        let domains = Domain::ALL.into_iter().map(|domain| self[domain].value_bytes());
        domains.chain(self.topology_buffers().map(|buffer| size_of_val(&**buffer))).sum()
    }

    fn topology_buffers(&self) -> [&Buffer<u32>; 3] {
        let topology = self.topology();
        [&topology.vertex_points, &topology.starts, &topology.counts]
    }
}

/// Adds up the memory of results that are alive together, with whatever they share counted once.
/// It reads no values, so a plane on a device stays there.
#[derive(Debug, Default)]
pub struct Census {
    seen: FxHashSet<usize>,
    /// The sum so far.
    pub bytes: usize,
}

impl Census {
    /// Counts `bytes` for what is at this address, and returns true, unless it has been counted.
    pub fn add<T: ?Sized>(&mut self, owner: *const T, bytes: usize) -> bool {
        let is_new = self.seen.insert(owner.addr());
        self.bytes += if is_new { bytes } else { 0 };
        is_new
    }

    /// Counts a plane of `len` words.
    pub fn plane(&mut self, plane: &Plane, len: usize) {
        let bytes = BUFFER_OVERHEAD + len * size_of::<u32>();
        match plane {
            Plane::Uniform(_) => {}
            Plane::Dense(buffer) => _ = self.add(Arc::as_ptr(buffer), bytes),
            Plane::Remote(remote) => _ = self.add(Arc::as_ptr(remote), bytes),
        }
    }

    /// Counts columns, with their planes and string tables.
    pub fn attributes(&mut self, attributes: &Attributes) {
        self.bytes += size_of_val(attributes.columns());
        for column in attributes.columns() {
            if let Some(table) = column.strings() {
                self.add(ptr::from_ref(table), table.bytes());
            }
            column.planes().iter().for_each(|plane| self.plane(plane, attributes.len()));
        }
    }

    /// Counts a geometry, with its attributes and topology.
    pub fn geometry(&mut self, geometry: &Geometry) {
        if self.add(ptr::from_ref(geometry), size_of::<Geometry>()) {
            Domain::ALL.into_iter().for_each(|domain| self.attributes(&geometry[domain]));
            let lists = geometry.topology_buffers().map(|buffer| size_of_val(&**buffer));
            self.add(ptr::from_ref(geometry.topology()), lists.iter().sum());
        }
    }
}
