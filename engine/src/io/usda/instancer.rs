//! An item's batches as one `PointInstancer`, with a prototype for each.

use std::io;
use std::iter::repeat_n;

use super::geometry::primvar_names;
use super::prototypes::Prototype;
use super::text::{Layer, floats};
use crate::Batch;
use crate::io::extent::Extent;
use crate::io::names::{Names, identifier};
use crate::io::pose::Poses;
use crate::io::{Exporter, SharedFiles};

impl Layer<'_> {
    pub(super) fn instancer(
        &mut self,
        prototypes: &[Prototype],
        options: &Exporter,
        files: &mut SharedFiles,
        names: &mut Names,
    ) -> io::Result<()> {
        let batches = &Vec::from_iter(prototypes.iter().map(|it| it.batch));
        if batches.is_empty() {
            return Ok(());
        }
        self.open("PointInstancer", "instances", names)?;
        self.translate(options.origin.as_dvec3())?;
        let instances = || {
            batches
                .iter()
                .flat_map(|it| repeat_n(Poses::new(it, options.origin), it.len()).zip(0..))
        };
        let places = batches.iter().enumerate().flat_map(|(place, it)| repeat_n(place, it.len()));
        self.array("int[] protoIndices", places)?;
        self.array(
            "point3f[] positions",
            instances().map(|(all, it)| floats(all.translation(it))),
        )?;
        // Readers older than `orientationsf` have only the half-precision one.
        for declaration in ["quath[] orientations", "quatf[] orientationsf"] {
            let rotations = instances().map(|(all, it)| all.rotation(it));
            self.array(declaration, rotations.map(|[x, y, z, w]| floats([w, x, y, z])))?;
        }
        self.array("float3[] scales", instances().map(|(all, it)| floats(all.scale(it))))?;
        let ids = batches.iter().map(|it| Some((it.channels.ids()?, it.len())));
        if let Some(ids) = ids.collect::<Option<Vec<_>>>() {
            self.ids(ids.into_iter().flat_map(|(all, len)| (0..len).map(move |it| all.get(it))))?;
        }
        self.channels(batches)?;

        let extents = prototypes.iter().map(|&Prototype { batch, extent, .. }| {
            Some(extent?.instanced(Poses::new(batch, options.origin), batch.len()))
        });
        if let Some(extents) = extents.collect::<Option<Vec<_>>>() {
            self.extent(extents.into_iter().fold(Extent::EMPTY, Extent::union))?;
        }
        self.prototypes(prototypes, files)?;
        self.close()
    }

    /// The channels that every batch has, as those of one spawner do.
    fn channels(&mut self, batches: &[&Batch]) -> io::Result<()> {
        let mut names = primvar_names();
        for first in batches[0].channels.columns().iter().filter(|it| !it.is_ids()) {
            let (name, shape) = (first.name(), first.shape());
            let columns =
                batches.iter().map(|it| Some((it.channels.shaped(name, shape)?, it.len())));
            let Some(columns) = columns.collect::<Option<Vec<_>>>() else { continue };
            let elements = columns.iter().flat_map(|&(column, len)| repeat_n(column, len).zip(0..));
            if name == "color" {
                let colors = elements
                    .map(|(all, it)| floats([0, 1, 2].map(|k| all.numbers(k).get(it) as f32)));
                self.interpolated("color3f[] primvars:displayColor", "vertex", colors)?;
            } else {
                self.primvar(&names.unique(identifier(name)), shape, "vertex", elements)?;
            }
        }
        Ok(())
    }
}
