//! `meshFromField`: the level surface of a field.

use glam::DVec3;
use pcg_kernels::geometry::Domain;
use pcg_kernels::surfaces::{ContourLattice, Inside};
use pcg_kernels::{Result, ensure, refuse};

use super::volume::bounds;
use crate::Field;
use crate::field::Term;
use crate::nodes::{Context, Kernel, Outputs, Pin, Placing, Reach, declare, one};
use crate::param::{Scalar, choice};

choice!(impl Inside { Below = "below", Above = "above" });

declare! {
    /// Meshes the surface on which a field equals a value. Its cubes are aligned to the world, so
    /// the meshes of neighbouring boxes meet exactly.
    struct MeshFromField("meshFromField", Source, [Pin::optional("in")], [Pin::OUT]) as Kernel {
        /// A function of position. It may not use `index`, `fraction` or `attribute`.
        field: Scalar = 0.0;
        /// The value that the field has on the surface.
        iso_value: f64 = 0.0;
        /// The edge of a cube. Halving it gives about four times the triangles.
        cell_size: f64 = 1.0, at_least(0);
        /// The lowest corner of the box to mesh, when there is no input to take bounds from.
        bounds_min: DVec3 = [-8.0; 3];
        /// The highest corner of that box.
        bounds_max: DVec3 = [8.0; 3];
        /// Whether the solid is where the field is below `isoValue` or above it.
        inside: Inside = Inside::Below;
    }
}

impl Kernel for MeshFromField {
    fn placing(&self) -> Placing<'_> {
        Placing::filling(self.bounds_min, self.bounds_max)
    }

    fn reach(&self) -> Reach {
        Reach::WINDOW
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let cell_size = self.cell_size;
        ensure!(cell_size > 0.0, "param \"cellSize\" must be above 0, not {cell_size}");
        if let Some(function) = self.field.field().and_then(lattice_dependent) {
            refuse!(
                "param \"field\" uses `{function}`, but is sampled on a lattice whose numbering \
                 changes with the box and which has no attributes of the input; use `position`"
            );
        }
        let bounds = bounds(cx, [self.bounds_min, self.bounds_max])?;
        let lattice = bounds.map(|bounds| ContourLattice::cover(cx.exec, bounds, cell_size));
        let Some(lattice) = lattice.transpose()?.flatten() else {
            return one(ContourLattice::empty_mesh(cx.exec)?);
        };
        let samples = lattice.samples(cx.exec, cx.seed)?;
        let values = cx.scalar(&self.field.rounded(), &samples, Domain::Point)?;
        drop(samples);
        one(lattice.contour(cx.exec, values.numbers(), self.iso_value, self.inside)?)
    }
}

/// A function in the field, or in one bound to it, that would see the lattice rather than space.
fn lattice_dependent(field: &Field) -> Option<&'static str> {
    field.all_terms().find_map(|term| match term {
        Term::Fraction => Some("fraction"),
        Term::Index => Some("index"),
        Term::Attribute { .. } => Some("attribute"),
        _ => None,
    })
}
