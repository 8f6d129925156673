//! Making triangle meshes, and sampling meshes and volumes.
//!
//! Each maker works out its size first, has the limits admit it, and then fills its planes in
//! parallel parts whose places are known in advance.

mod bridge;
mod caps;
mod contour;
mod extrude;
mod lattice;
pub(crate) mod mesh;
mod pairs;
mod primitive;
mod prism;
mod probes;
mod profile;
mod ring;
mod round;
mod scatter;
mod skin;
mod smooth;
mod sweep;
mod terrain;
mod tetrahedra;
mod twist;
mod volume;

pub use bridge::bridge;
pub use contour::{ContourLattice, Inside};
pub use extrude::{Extrusion, Heading};
pub use primitive::{Orientation, Slab};
pub use probes::{Probes, is_rough, probed_normals};
pub use profile::Profile;
pub use scatter::{Candidates, scatter};
pub use smooth::smooth_normals;
pub use sweep::{SectionAxis, Sweep};
pub use terrain::{QUAD_SIZE, TerrainGrid};
pub use volume::{Volume, finite_bounds};
