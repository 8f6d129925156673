//! What a result takes, for the memory budget.
//!
//! Buffers and string tables are shared between results, so each carries its own charge. The rest is
//! small, and is counted with every item that has it.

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
