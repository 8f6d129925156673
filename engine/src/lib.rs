//! Cooks seeded node graphs into the same bytes on every machine.

#![allow(dead_code, unused_imports)]

mod ceilings;
mod data;
mod error;
pub mod field;
mod graph;
mod json;
mod nodes;
mod param;
mod primitives;
mod registry;

pub use data::{
    Attribute, Attributes, Batch, Element, Geometry, GeometryBuilder, Item, ItemKind, Value,
};
pub use error::{Error, ErrorKind, Result};
pub use field::{Field, FieldFunction};
pub use glam;
pub use graph::{Address, Graph, Meta, NodePin, NodeView, Scope, Stranded};
pub use nodes::{Category, NodeType, Pin, PinKind};
pub use param::{Param, ParamSchema, ParamType};
pub use pcg_kernels::Limits;
pub use pcg_kernels::geometry::{Domain, Type as AttributeType};
pub use registry::{Primitive, Registry};
