//! Polygons as triangles, for files and pictures.

use glam::Vec3;

/// Cuts a polygon, which may be concave, into triangles of its corners that keep its winding.
pub(crate) fn triangulate(corners: &[Vec3]) -> Vec<u32> {
    let fan = || (2..corners.len() as u32).flat_map(|last| [0, last - 1, last]).collect();
    if corners.len() <= 3 || !corners.iter().all(|corner| corner.is_finite()) {
        return fan();
    }
    let wide: Vec<[f64; 3]> = corners.iter().map(|corner| corner.as_dvec3().into()).collect();
    let (mut flat, mut triangles) = (Vec::new(), Vec::new());
    if earcut::utils3d::project3d_to_2d(&wide, wide.len(), &mut flat) {
        earcut::Earcut::new().earcut(flat, &[], &mut triangles);
    }
    if triangles.is_empty() { fan() } else { triangles }
}
