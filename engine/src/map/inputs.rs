//! Whether the files of a graph or a world lie on one map.

use std::path::PathBuf;

use super::{Crs, MapOrigin};
use crate::{Error, Result};

/// A file whose places depend on the map origin, and how it was read.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MapInput {
    pub file: PathBuf,
    /// The system that it states, or that its degrees were taken to be in.
    pub crs: Option<Crs>,
    /// Without one, it was read as a scene's.
    pub origin: Option<MapOrigin>,
}

impl MapOrigin {
    /// The system that it is in, if that is given or the inputs show it. Inputs that cannot share it
    /// are refused; the first in order is compared with each of the rest.
    pub(crate) fn shared_system(&self, inputs: &[MapInput]) -> Result<Option<Crs>> {
        if let Some(input) = inputs.iter().find(|input| input.origin.as_ref() != Some(self)) {
            let then = input
                .origin
                .as_ref()
                .map_or("no map origin".into(), |it| format!("the map origin {it}"));
            let message = format!(
                "it was read with {then}, and now that is {self}; set the origin before binding \
                 files, or read them with Importer::map_origin"
            );
            return Err(Error::invalid(message).in_file(&input.file).named_here());
        }
        let stated = || inputs.iter().filter_map(|input| Some((input, input.crs.as_ref()?)));
        if let Some(given) = self.system() {
            for (input, crs) in stated() {
                self.placement(Some(crs)).map_err(|it| it.in_file(&input.file).named_here())?;
            }
            return Ok(Some(given.clone()));
        }
        let first = stated().find(|(_, crs)| !crs.is_geographic()).or_else(|| stated().next());
        let Some((first, crs)) = first else { return Ok(None) };
        for other in inputs {
            let fix = match (&other.crs, crs.is_geographic()) {
                (Some(own), true) if own.is_geographic() => continue,
                (Some(own), false) if own.is_same(crs) => continue,
                (None, false) if crs.to_metres() == glam::DMat2::IDENTITY => continue,
                (Some(own), _) if own.is_geographic() => {
                    format!("pass --map-crs {crs} to project it, with the origin on that grid")
                }
                (Some(_), _) => "convert one of them in a GIS program".to_owned(),
                (None, false) => format!("pass --map-crs {crs} if both are in that"),
                (None, true) => {
                    "name its grid with --map-crs, and give the origin in that".to_owned()
                }
            };
            let own =
                other.crs.as_ref().map_or("states no system".into(), |it| format!("is in {it}"));
            let (first, other) = (first.file.display(), other.file.display());
            return Err(Error::invalid(format!("{first} is in {crs}, but {other} {own}; {fix}")));
        }
        Ok(Some(if crs.is_geographic() { Crs::wgs84() } else { crs.clone() }))
    }
}
