//! Cooks seeded node graphs (scatter, noise, filters, paths, meshes, instances) into geometry.
//!
//! - **The same bytes** on every machine, thread count and GPU.
//! - **Fast**: chains of per-point nodes fuse into one pass over vector lanes, on every core.
//! - **A library, not a framework**: load a [`Graph`], cook it, read plain slices, or glam types.
//! - **Compatible**: it reads the graph format of pcg-ts, and gives its results.
//!
//! ```
//! use pcg_engine::glam::Vec3;
//! use pcg_engine::{Engine, Graph};
//!
//! # std::env::set_current_dir("..").unwrap();
//! let graph = Graph::load("graphs/forest.json")?;
//! let cooked = Engine::new().cook(&graph)?;
//! for batch in cooked.instances("trees")? {
//!     println!("{} of {}", batch.transforms().len(), batch.asset_id());
//! }
//! let top = cooked.geometry("ground")?.points().iter::<Vec3>("P")?.map(|p| p.y).reduce(f32::max);
//! # assert!(top.is_some());
//! # Ok::<(), pcg_engine::Error>(())
//! ```
//!
//! A [`Graph`] is a checked, editable document, whose params may hold [`field`] expressions. An
//! [`Engine`] compiles it to a plan of jobs and runs them, giving [`Cooked`] outputs; a [`Session`]
//! keeps results between edits. A [`world`] cooks one plan for many cells around a viewpoint.
//! A [`Registry`] takes the host's own node types and primitives, and [`preview`] draws results.
//!
//! Two cargo features are on by default: `gpu` (the GPU back end, on wgpu) and `io` (reading and
//! writing meshes, tables and images, and baking). `light-io` is a part of `io` that needs no C
//! compiler and links small: of files, it reads only PNG, raw images, CSV, GeoJSON and OBJ.
//!
//! # How the modules fit
//!
//! Each uses only those on its own row and the rows above.
//!
//! | modules | job |
//! |---|---|
//! | `mark`, `error`, `warning`, `ceilings`, `panics`, `file`, `watch` | what went wrong and where, whole-file writes, and files that change |
//! | `json`, `polygon`, `srgb`, `map`, `data`, `image`, `named_files` | documents as trees, reference systems, the items that pins carry, pixels, and the files that nodes read |
//! | `param`, [`field`] | a node's values, and expressions over elements |
//! | `gpu`, `lower` | turning fields into tapes, and choosing where those run |
//! | `nodes`, `custom` | the built-in node types, and the host's |
//! | `graph`, `registry`, `primitives` | the checked document, and the names that it may use |
//! | `plan` | a graph as jobs, with per-point chains fused |
//! | `cook` | running a plan: engines, sessions and loops |
//! | [`world`] | one plan for many cells |
//! | `schema`, `placeholder`, `dump`, [`io`], [`preview`], [`verify`], `bake` | schemas, files, pictures, checks and bakes |

// Fingerprints and regions have no user without baking, nor some settings without a device.
#![cfg_attr(not(all(feature = "gpu", feature = "io")), allow(dead_code))]
#![cfg_attr(all(feature = "light-io", not(feature = "io")), allow(unused_imports))]

#[cfg(feature = "io")]
pub mod bake;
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
#[cfg_attr(not(feature = "light-io"), path = "io/absent.rs")]
pub mod io;
mod json;
mod lower;
mod map;
mod mark;
mod named_files;
mod nodes;
#[cfg(feature = "light-io")]
mod panics;
mod param;
mod placeholder;
mod plan;
mod polygon;
pub mod preview;
mod primitives;
mod registry;
mod schema;
mod srgb;
pub mod verify;
mod warning;
mod watch;
pub mod world;

pub use cook::{CookOptions, Cooked, Engine, EngineBuilder, NodeReport, Session};
pub use custom::{NodeContext, NodeResult, NodeTypeBuilder};
pub use data::{
    Attribute, Attributes, Batch, Component, Digest, Element, Geometry, GeometryBuilder, Id, Item,
    ItemKind, Scalar, Value,
};
pub use error::{Error, ErrorKind, Result};
pub use field::{Field, FieldFunction};
pub use file::write_file;
pub use glam;
#[cfg(feature = "gpu")]
pub use gpu::{AttributeBuffer, GPU_FEATURES, GpuAdapter, GpuShader, InstanceBuffer};
pub use gpu::{Backend, GpuJob, GpuReport};
pub use graph::{Address, Graph, Meta, NodePin, NodeView, Scope, Spawner, Stranded, UnknownIds};
pub use image::Image;
pub use map::MapOrigin;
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
pub use schema::FileKind;
pub use warning::Warning;
pub use watch::Watch;

/// The hashes that seeds are made with. They give the same results on every machine.
pub mod hash {
    pub use pcg_kernels::hash::{combine, string, unit};
}
