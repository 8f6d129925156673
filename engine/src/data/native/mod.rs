//! Items in the native form, which `docs/native-format.md` lays out.
//!
//! The [`Writer`] gives equal content the same bytes, however it is held in memory. The [`Reader`]
//! trusts nothing: what it returns is safe to hand to any node or exporter.

mod read;
mod write;

use pcg_kernels::geometry::Type;
pub(crate) use read::Reader;
pub(crate) use write::Writer;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Digest, Item};

/// A type is stored as its place here.
const TYPES: [Type; 5] = [Type::F32, Type::I32, Type::U32, Type::Bool, Type::String];

/// What an item holds.
mod kind {
    pub const GEOMETRY: u8 = 0;
    pub const INSTANCES: u8 = 1;
    pub const NUMBER: u8 = 2;
    pub const NUMBERS: u8 = 3;
    pub const TEXT: u8 = 4;
    pub const BOOL: u8 = 5;
}

/// How a plane is stored.
mod layout {
    pub const UNIFORM: u8 = 0;
    pub const DENSE: u8 = 1;
    /// As the number of an earlier dense plane of floats.
    pub const REPEAT: u8 = 2;
}

/// Where a batch's mesh is.
mod mesh {
    pub const NONE: u8 = 0;
    /// In the asset output of its id.
    pub const OUTPUT: u8 = 1;
    pub const INLINE: u8 = 2;
}

/// The bits of a column's marks.
mod mark {
    pub const IDS: u8 = 1;
    pub const LINKS: u8 = 2;
    pub const UNTYPED: u8 = 4;
    pub const MOVED: u8 = 8;
    pub const ALL: u8 = IDS | LINKS | UNTYPED | MOVED;
}

/// The hash of an item's bytes, with no plane or mesh written as a repeat.
pub(super) fn key(item: &Item) -> Digest {
    let mut hasher = Xxh3Default::new();
    Writer::new(&mut |bytes| hasher.update(bytes)).item(item);
    // A part that is known to be too small cooks to a warning, which one that is not lacks.
    let warnings = item.as_geometry().into_iter().flat_map(|geometry| geometry.warnings());
    for warning in warnings.filter(|warning| warning.code() == "short-reach") {
        hasher.update(warning.to_string().as_bytes());
    }
    Digest(hasher.digest128())
}
