//! Computing attributes from other attributes: folding, remapping, and carrying them between
//! domains and between geometries.

mod bundle;
mod fold;
mod lookups;
mod mesh_search;
mod overlay;
mod parallel_rays;
mod promote;
mod quota;
mod remap;
mod shadows;
mod shapes;
mod surface;
#[cfg(test)]
mod tests;
mod triangles;

pub use fold::Totals;
pub use lookups::{PointLookup, corner_lists};
pub use overlay::{hit_flags, misses, overlay};
pub use parallel_rays::ParallelRays;
pub use promote::{Combine, promote};
pub use quota::{Band, Quota, Rebalanced};
pub use remap::Remap;
pub use surface::SurfaceHits;
pub(crate) use surface::interpolate;
pub use triangles::Triangles;
