//! What pins carry and cooks return: [`Item`]s of geometry, values and instances.
//!
//! These are the public faces of the kernels' planar storage, which they hide.

mod attribute;
mod batch;
mod bounds;
mod builder;
mod component;
mod content_key;
mod digest;
mod element;
mod geometry;
mod id;
mod instance_tree;
mod item;
pub(crate) mod native;
mod origin;
mod part;
mod precise;
mod size;

pub use attribute::{Attribute, Attributes};
pub use batch::Batch;
pub use builder::GeometryBuilder;
pub use component::{Component, Scalar};
pub(crate) use content_key::ContentKey;
pub use digest::Digest;
pub(crate) use digest::{canonical_bits, digest, digest_at};
pub use element::Element;
pub use geometry::Geometry;
pub use id::Id;
pub(crate) use instance_tree::{Extent, InstanceTree};
pub use item::{Item, ItemKind, Value};
pub(crate) use origin::{Corners, extent};
