//! The 3D view, without its widgets.
//!
//! A [`Stage`] turns cooked items into a [`Drawing`] on the device, off the UI thread. The
//! [`Renderer`] draws any number of those into a texture, as a [`Camera`] and a [`Look`] say.

mod bounds;
mod camera;
mod colouring;
mod drawing;
mod mesh;
mod pipelines;
mod renderer;
mod stage;

pub use bounds::Bounds;
pub use camera::{Camera, Lens};
pub use colouring::{Colouring, Legend, attribute_names, ramp};
pub use drawing::{Drawing, Tally};
pub use renderer::{Grid, Look, Renderer, Shading, Sky};
pub use stage::{Assets, Stage};
