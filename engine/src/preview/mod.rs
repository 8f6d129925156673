//! A shaded picture of cooked items, drawn without a GPU, and the shapes that stand in for assets.
//!
//! ```
//! use pcg_engine::preview::{Canvas, View};
//! use pcg_engine::{Engine, Geometry, Item, glam::Vec3};
//!
//! let items = [Item::from(Geometry::builder([Vec3::ZERO, Vec3::X]).build()?)];
//! let canvas = Canvas::framing(&Engine::new(), &View::new(64, 40), &items)?;
//! canvas.draw(&items)?;
//! assert_eq!(canvas.to_rgba()?.len(), 64 * 40 * 4);
//! # Ok::<(), pcg_engine::Error>(())
//! ```
//!
//! Polygons are lit surfaces, polylines are tubes, loose points are spheres, and instances are their
//! batch's [mesh](crate::Batch::mesh), or else their asset's [`Placeholder`]. A `color` attribute
//! or channel is read as linear RGB, and a [`ColorScale`] gives colours to any other attribute.

// `items` and `instances` turn items into triangles, tubes and spheres; `projections` places them before
// the camera and the sun; `raster` finds the samples they cover; `framebuffer` keeps the nearest; `shade`
// lights it.
mod canvas;
mod color_scale;
mod framebuffer;
mod instances;
mod items;
mod projections;
mod raster;
mod shade;
#[cfg(test)]
mod tests;
mod view;

pub use canvas::Canvas;
pub use color_scale::ColorScale;
pub use view::View;

pub use crate::placeholder::Placeholder;
