//! Cooks seeded node graphs into the same bytes on every machine.

#![allow(dead_code, unused_imports)]

mod ceilings;
mod cook;
mod custom;
mod data;
mod dump;
mod error;
pub mod field;
mod file;
mod gpu;
mod graph;
mod image;
#[cfg(feature = "io")]
pub mod io;
mod json;
mod lower;
mod nodes;
mod param;
mod plan;
pub mod preview;
mod primitives;
mod registry;
pub mod world;

pub use cook::{CookOptions, Cooked, Engine, EngineBuilder, NodeReport, Session};
pub use custom::{NodeContext, NodeResult, NodeTypeBuilder};
pub use data::{
    Attribute, Attributes, Batch, Digest, Element, Geometry, GeometryBuilder, Item, ItemKind, Value,
};
pub use error::{Error, ErrorKind, Result};
pub use field::{Field, FieldFunction};
pub use file::write_file;
pub use glam;
pub use gpu::{Backend, GpuJob, GpuReport};
#[cfg(feature = "gpu")]
pub use gpu::{GPU_FEATURES, GpuAdapter, GpuShader, InstanceBuffer};
pub use graph::{Address, Graph, Meta, NodePin, NodeView, Scope, Stranded};
pub use image::Image;
pub use nodes::{Category, NodeType, Pin, PinKind};
pub use param::{Param, ParamSchema, ParamType};
pub use pcg_kernels::Limits;
pub use pcg_kernels::geometry::{Domain, Type as AttributeType};
pub use pcg_scheduler::Cancel;
#[cfg(feature = "gpu")]
pub use pcg_shaders::wgpu;
pub use plan::{Explanation, PlannedJob};
pub use rayon;
pub use registry::{Primitive, Registry};

/// The hashes that seeds are made with. They give the same results on every machine.
pub mod hash {
    pub use pcg_kernels::hash::{combine, string, unit};
}
