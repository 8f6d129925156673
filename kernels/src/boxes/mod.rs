//! Cutting, meshing and testing the boxes that points carry.
//!
//! A point's box is its `boundsMin` and `boundsMax`, in the point's own frame. So cutting is
//! arithmetic on those [`Corners`], and only a [`Placement`] takes them into the world.
//!
//! [`Split`] and [`Shell`] say what each box is cut into, and `pieces` makes a cloud of that.
//! [`BoxMesh`] builds triangles, and [`Contact`] finds the boxes that meet.

mod batches;
mod contact;
mod corners;
mod face;
mod layout;
mod mesh;
mod pieces;
mod placement;
mod shell;
mod slots;
mod split;
mod tolerance;
mod union;

pub use contact::{Contact, ContactMode, Contacts, Detail, PairSlots};
pub use corners::{CORNERS, Corners, unsound};
pub use face::{Face, FaceAxes};
pub use layout::{Fit, Segment, Unit};
pub use mesh::BoxMesh;
pub use placement::{Placement, Placements};
pub use shell::{Shell, ShellSlots};
pub use slots::label_slot;
pub use split::{Split, SplitAxis};
pub use tolerance::{Rounding, ulp};
pub use union::union;

/// The axes, as messages name them.
pub const AXIS_NAMES: [char; 3] = ['x', 'y', 'z'];
