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
mod item;
pub(crate) mod native;
mod part;
mod precise;
mod size;

pub use attribute::{Attribute, Attributes};
pub use batch::Batch;
pub use builder::GeometryBuilder;
pub use component::{Component, Scalar};
pub(crate) use content_key::ContentKey;
pub use digest::Digest;
pub(crate) use digest::digest;
pub use element::Element;
pub use geometry::Geometry;
pub use id::Id;
pub use item::{Item, ItemKind, Value};
