//! One triangle mesh for a network of roads.
//!
//! `ribbons` cuts each road at *gates* into *strips*, and `hubs` fills its corners and the places
//! where ends meet. Most strips touch only their neighbours, and are two triangles. `patches`
//! gathers the others, with whatever they touch at their own level, and `paving` overlays and
//! triangulates each patch, at the heights that `levels` gives. `fillets` are fitted to the border
//! of that `mesh`, which is then made again with them. `write` makes the geometries.

mod delaunay;
mod fillets;
mod hubs;
mod levels;
mod mesh;
mod network;
mod patches;
mod paving;
mod ribbons;
mod write;

use glam::DVec3;

use self::mesh::Mesh;
use self::network::Network;
use crate::geometry::{Geometry, Numbers};
use crate::paths::Polylines;
use crate::{Exec, Result};

/// How polylines become roads.
#[derive(Clone, Copy, Debug)]
pub struct Roads<'a> {
    /// The width at each point.
    pub width: Numbers<'a>,
    /// The radius that inner corners are rounded to.
    pub corner_radius: f64,
    /// Roads with more than this between their heights do not join.
    pub clearance: f64,
}

/// The surface of some roads.
#[derive(Debug)]
pub struct RoadSurface {
    /// The triangles.
    pub surface: Geometry,
    /// Their border, as closed polylines with the road on their left.
    pub edges: Geometry,
    /// A place where roads were joined although they are far more than the clearance apart.
    pub tangle: Option<DVec3>,
}

impl Roads<'_> {
    /// The surface of every polyline of the input that has a length in plan.
    pub fn pave(&self, exec: &Exec, input: &Geometry) -> Result<RoadSurface> {
        let lines = Polylines::unless_empty(exec, input)?;
        let positions = input.points().require_f32("P", 3)?.vectors();
        let mut network = Network::of(exec, self, &lines, &positions)?;
        let _charge = exec.charge(network.strips.len() * network::STRIP_BYTES)?;
        hubs::join_ends(exec, &mut network)?;
        let mut mesh = Mesh::of(exec, &network)?;
        if self.corner_radius > 0.0 && fillets::add(exec, &mut network, &mesh)? {
            mesh = Mesh::of(exec, &network)?;
        }
        write::geometries(exec, input, &network, &mesh)
    }
}
