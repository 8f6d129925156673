//! The 3D view, without its widgets.
//!
//! An [`Uploader`] turns cooked items into a [`Drawing`] on the device, off the UI thread. The
//! [`Renderer`] draws any number of those into a texture, as a [`Camera`] and [`RenderSettings`] say.
//! [`Scenery`] finds what the pointer is over, with no device.

mod bounds;
mod camera;
mod colouring;
mod drawing;
mod eyes;
mod mesh;
mod picking;
mod pipelines;
mod renderer;
#[cfg(test)]
mod tests;
mod texture;
mod uploader;

pub use bounds::Bounds;
pub use camera::{Camera, Lens};
pub use colouring::{Colouring, Legend, attribute_names};
pub use drawing::{DrawCounts, Drawing};
pub use picking::{Pickable, Picked, Ray, Scenery};
pub use renderer::{Grid, RenderSettings, Renderer, Shading, Sky};
pub use uploader::{Assets, Uploader};
