//! `surfaceSample`: points scattered over a mesh.

use pcg_kernels::geometry::{Attributes, Column, Domain, Geometry, NORMAL, Numbers, Plane};
use pcg_kernels::{Result, choices, ensure, refuse, surfaces};

use crate::nodes::{Context, Kernel, Outputs, Pin, declare, one};
use crate::param::{Scalar, Seed};
use crate::{Field, Warning};

declare! {
    /// Scatters points evenly over the area of a triangle mesh. Each gets its triangle's `normal`
    /// and primitive attributes.
    struct SurfaceSample("surfaceSample", Sampler, [Pin::IN], [Pin::OUT]) as Kernel {
        /// How many points to place, before `densityField` thins them.
        count: i64 = 100, at_least(0);
        /// Picks another scatter.
        seed: Seed = 0;
        /// The chance that a point stays. A field reads the scattered points, not the mesh.
        density_field: Scalar = 1.0, at_least(0), at_most(1);
        /// The mesh's point or vertex attributes to interpolate onto the points, before
        /// `densityField` is read. With `normal`, they get the mesh's smooth normals.
        point_attrs: Vec<String> = [], added();
    }
}

impl Kernel for SurfaceSample {
    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (mesh, seed) = (cx.geometry_or_empty("in")?, self.seed.always(cx.seed));
        let mut candidates = surfaces::scatter(cx.exec, mesh, self.count as f64, seed)?;
        // An empty mesh may have lost the attributes that it usually has.
        let is_empty = mesh[Domain::Primitive].is_empty();
        for name in &self.point_attrs {
            ensure!(
                name != "P",
                "\"pointAttrs\" names \"P\", which each point computes; remove it"
            );
            let found = on_corners(mesh, name);
            ensure!(
                found.is_some() || is_empty,
                "\"pointAttrs\" names {name:?}, which is not on the mesh's points or vertices; there \
                 are: {}",
                choices(CORNERS.iter().flat_map(|&it| mesh[it].columns()).map(Column::name))
            );
            if let Some((column, domain)) = found {
                candidates.interpolate(cx.exec, column, domain)?;
            }
        }
        if is_empty {
            return one(candidates.thin(cx.exec, Numbers::Constant(1.0))?);
        }
        self.check_density(cx, mesh, candidates.cloud.points())?;
        let density = self.density_field.rounded();
        let density = cx.with_seed(seed).scalar(&density, &candidates.cloud, Domain::Point)?;
        one(candidates.thin(cx.exec, density.numbers())?)
    }
}

impl SurfaceSample {
    /// Finds the mesh's attributes that `densityField` reads, and that the `samples` were not given.
    fn check_density(&self, cx: &Context, mesh: &Geometry, samples: &Attributes) -> Result<()> {
        for name in self.density_field.field().into_iter().flat_map(Field::attributes) {
            let is_given = ["P", "seed", NORMAL].contains(&name)
                || self.point_attrs.iter().any(|carried| carried == name);
            let Some((column, domain)) = on_corners(mesh, name).filter(|_| !is_given) else {
                continue;
            };
            let fix = format!("add {name:?} to \"pointAttrs\"");
            let Some(default) = samples.get(name) else {
                refuse!(
                    "\"densityField\" reads {name:?}, which the mesh has but the points lack; {fix}"
                )
            };
            let differs = |(plane, &word): (&Plane, &u32)| {
                let words = plane.words();
                (0..mesh[domain].len()).any(|element| words.get(element) != word)
            };
            if column.planes().iter().zip(default.default_words()).any(differs) {
                let cause =
                    format!("\"densityField\" reads the default {name:?}, and not the mesh's");
                cx.warn(Warning::new("uncarried-attribute", cause, fix).about(name));
            }
        }
        Ok(())
    }
}

/// The domains that a triangle's corners take values from, the finer first.
const CORNERS: [Domain; 2] = [Domain::Vertex, Domain::Point];

fn on_corners<'a>(mesh: &'a Geometry, name: &str) -> Option<(&'a Column, Domain)> {
    CORNERS.into_iter().find_map(|domain| Some((mesh[domain].get(name)?, domain)))
}
