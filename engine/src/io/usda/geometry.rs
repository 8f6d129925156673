//! Geometries as `Mesh`, `BasisCurves` and `Points` prims, with their attributes as primvars.

use std::io;

use glam::Vec3;
use pcg_kernels::geometry::Domain;

use super::text::{Float, Layer, floats};
use crate::io::Mode;
use crate::io::extent::{Extent, WIDTH};
use crate::io::names::{Names, identifier};
use crate::io::surface::{Corner, Source, Surface};

/// For each domain, what USD calls it on one prim, and the corners that its values are taken at.
type Layout<'a> = [(&'static str, &'a [Corner]); 4];

impl Layer<'_> {
    pub(super) fn surface(&mut self, surface: &Surface, names: &mut Names) -> io::Result<()> {
        let points: Vec<_> = surface.points().collect();
        let whole = ("constant", &points[..1]);
        let corners = |primitives: &[usize]| -> (Vec<_>, Vec<_>, Vec<_>) {
            let each = || primitives.iter().map(|&primitive| surface.corners(primitive));
            let firsts = each().filter_map(|mut corners| corners.next());
            (each().flatten().collect(), firsts.collect(), each().map(|it| it.len()).collect())
        };
        if !surface.polygons.is_empty() {
            let (corners, firsts, counts) = corners(&surface.polygons);
            self.open("Mesh", "mesh", names)?;
            self.double_sided()?;
            self.faces(counts, corners.iter().map(|corner| corner.point))?;
            let layout =
                [("vertex", &points[..]), ("faceVarying", &corners), ("uniform", &firsts), whole];
            self.attributes(surface, Mode::Triangles, layout)?;
            self.close()?;
        }
        if !surface.polylines.is_empty() {
            let (corners, firsts, counts) = corners(&surface.polylines);
            self.open("BasisCurves", "curves", names)?;
            self.curves(counts)?;
            let layout =
                [("vertex", &corners[..]), ("vertex", &corners), ("uniform", &firsts), whole];
            self.attributes(surface, Mode::Lines, layout)?;
            self.close()?;
        }
        if surface.is_cloud() {
            self.open("Points", "points", names)?;
            self.widths()?;
            if let Some(ids) = surface.geometry.points().ids() {
                self.ids(points.iter().map(|corner| ids.get(corner.point)))?;
            }
            self.attributes(
                surface,
                Mode::Points,
                [("vertex", &points), ("", &[]), ("", &[]), whole],
            )?;
            self.close()?;
        }
        Ok(())
    }

    pub(super) fn double_sided(&mut self) -> io::Result<()> {
        self.line("uniform bool doubleSided = 1")
    }

    pub(super) fn faces(
        &mut self,
        counts: impl IntoIterator<Item = usize>,
        indices: impl IntoIterator<Item = usize>,
    ) -> io::Result<()> {
        self.line(r#"uniform token subdivisionScheme = "none""#)?;
        self.array("int[] faceVertexCounts", counts)?;
        self.array("int[] faceVertexIndices", indices)
    }

    pub(super) fn curves(&mut self, counts: impl IntoIterator<Item = usize>) -> io::Result<()> {
        self.line(r#"uniform token type = "linear""#)?;
        self.array("int[] curveVertexCounts", counts)?;
        self.widths()
    }

    pub(super) fn widths(&mut self) -> io::Result<()> {
        self.interpolated("float[] widths", "constant", [Float(WIDTH)])
    }

    pub(super) fn ids(&mut self, ids: impl Iterator<Item = u64>) -> io::Result<()> {
        self.array("int64[] ids", ids.map(u64::cast_signed))
    }

    pub(super) fn extent(&mut self, extent: Extent) -> io::Result<()> {
        self.array("float3[] extent", extent.corners().map(floats::<3>))
    }

    pub(super) fn points(
        &mut self,
        mode: Mode,
        points: impl Iterator<Item = Vec3> + Clone,
    ) -> io::Result<()> {
        self.extent(Extent::of(mode, points.clone()))?;
        self.array("point3f[] points", points.map(floats::<3>))
    }

    fn attributes(&mut self, surface: &Surface, mode: Mode, layout: Layout) -> io::Result<()> {
        let place =
            |domain: Domain| (layout[domain as usize].0, layout[domain as usize].1.iter().copied());
        self.points(mode, place(Domain::Point).1.map(|corner| surface.positions.vec3(corner)))?;
        if let Some(normals) = surface.normals {
            let (interpolation, corners) = place(normals.domain);
            let values = corners.map(|corner| floats::<3>(normals.vec3(corner)));
            self.interpolated("normal3f[] normals", interpolation, values)?;
        }
        if let Some(uvs) = surface.uvs {
            let (interpolation, corners) = place(uvs.domain);
            let values = corners.map(|corner| floats::<2>(uvs.vec2(corner)));
            self.interpolated("texCoord2f[] primvars:st", interpolation, values)?;
        }
        if let Some(colors) = surface.colors {
            let (interpolation, corners) = place(colors.domain);
            let values = corners.clone().map(|corner| floats::<3>(colors.vec3(corner)));
            self.interpolated("color3f[] primvars:displayColor", interpolation, values)?;
            let alphas = corners.map(|corner| Float(colors.vec4(corner).w));
            if alphas.clone().any(|alpha| alpha.0 != 1.0) {
                self.interpolated("float[] primvars:displayOpacity", interpolation, alphas)?;
            }
        }

        let mut names = primvar_names();
        for Source { column, domain } in surface.others() {
            let (interpolation, corners) = place(domain);
            let elements = corners.map(|corner| (column, corner.element(domain)));
            let name = names.unique(identifier(column.name()));
            self.primvar(&name, column.shape(), interpolation, elements)?;
        }
        Ok(())
    }
}

/// A scope in which the primvars that mean something to USD are taken.
pub(super) fn primvar_names() -> Names {
    let mut names = Names::default();
    for taken in ["st", "displayColor", "displayOpacity", "normals", "widths"] {
        names.unique(taken.to_owned());
    }
    names
}
