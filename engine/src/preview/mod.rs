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
//! Polygons are lit surfaces, polylines are wires, loose points are beads, and instances are their
//! asset's [`Placeholder`]. A `color` attribute or channel is read as linear RGB.

// `marks` turns items into triangles, wires and beads; `stage` places them before the camera and
// the sun; `raster` finds the samples they cover; `film` keeps the nearest; `shade` lights it.
mod canvas;
mod film;
mod marks;
mod placeholder;
mod raster;
mod shade;
mod solids;
mod stage;
#[cfg(test)]
mod tests;
mod view;

pub use canvas::Canvas;
pub use placeholder::Placeholder;
pub use view::View;
