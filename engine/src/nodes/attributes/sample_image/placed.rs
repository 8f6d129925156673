//! Laying a GeoTIFF where it says that it lies.

use glam::{DAffine2, DMat2, DVec2, DVec3, Vec3Swizzles};
use pcg_kernels::raster::{Alignment, Sampler};
use pcg_kernels::{Fault, Result, ensure, refuse};

use super::{PlaceBy, SampleImage};
use crate::image::{Band, Picture, Values};
use crate::map::Placement;
use crate::nodes::{Context, file_fault};
use crate::{Error, Warning};

/// In pixels: a point that is no further beyond the edge is on it.
const EDGE: f64 = 1e-3;

/// An image on the map, and the map in the world.
pub(super) struct Placed {
    placement: Placement,
    size: DVec2,
    to_map: DAffine2,
    to_pixels: DMat2,
    /// The longitude of its middle, if it is in degrees.
    meridian: Option<f64>,
    /// The scale and offset of heights, where the file states them with its place.
    heights: Option<[f64; 2]>,
}

impl SampleImage {
    /// Nothing if the bounds place it.
    pub(super) fn placed(&self, cx: &Context, picture: &Picture) -> Result<Option<Placed>> {
        let (path, is_forced) = (&self.path, self.placement == PlaceBy::File);
        let warn = |cause: &str, fix: &str| {
            cx.warn(Warning::new("image-placement", format!("{path:?}: {cause}"), fix))
        };
        let has_bounds = (self.bounds_min.xz(), self.bounds_max.xz()) != (DVec2::ZERO, DVec2::ONE);
        let Some(map) = cx.files.map().filter(|_| self.placement != PlaceBy::Bounds) else {
            ensure!(
                !is_forced,
                "\"placement\" is \"file\", which needs a map origin; give --map-origin"
            );
            if let Some(fix) =
                way_to_place(picture).filter(|_| !has_bounds && self.placement == PlaceBy::Auto)
            {
                warn("nothing places it, so it covers one square metre", &fix);
            }
            return Ok(None);
        };
        let georeference = picture.specimen().declared.georeference.as_deref();
        let Some((georeference, to_map)) =
            georeference.and_then(|it| Some((it, it.to_map.as_ref()?)))
        else {
            ensure!(
                !is_forced,
                "\"placement\" is \"file\", but {path:?} does not say where it lies"
            );
            if !has_bounds {
                let fix = r#"set "boundsMin" and "boundsMax", or save it as a GeoTIFF"#;
                warn("it does not say where it lies, so it covers one square metre", fix);
            }
            return Ok(None);
        };
        if has_bounds && !is_forced {
            let fix = r#"leave out their x and z, or set "placement" to "bounds" if this is meant"#;
            warn("it lies between the bounds, and not where its georeference says", fix);
            return Ok(None);
        }
        if has_bounds {
            let fix = r#"leave them out, or set "placement" to "bounds""#;
            warn(
                "it lies where its georeference says, so the x and z of the bounds are unused",
                fix,
            );
        }
        let &to_map = match to_map {
            Ok(to_map) => to_map,
            Err(cause) => refuse!("{path:?} cannot be placed: {cause}"),
        };
        let blame = |error: Error| -> Fault { file_fault(error.within(format_args!("{path:?}"))) };
        let placement =
            map.placement(georeference.crs().map_err(blame)?.as_ref()).map_err(blame)?;
        if let Some(doubt) = placement.doubt() {
            cx.warn(doubt.clone().within(format_args!("{path:?}")));
        }
        let size = DVec2::from(picture.size().map(|len| len as f64));
        let meridian = (!placement.is_affine()).then(|| to_map.transform_point2(size / 2.0).x);
        let (to_pixels, heights) = (to_map.matrix2.inverse(), georeference.heights);
        Ok(Some(Placed { placement, size, to_map, to_pixels, meridian, heights }))
    }

    /// The `values` that hold for a placed image. An elevation model's heights are its own numbers.
    pub(super) fn placed_values(&self) -> Result<Values> {
        if self.values != Values::Auto || !self.makes_heights() {
            return Ok(self.values);
        }
        let (path, low, high) = (&self.path, self.bounds_min.y, self.bounds_max.y);
        ensure!(
            self.has_unit_range(),
            "{path:?} may hold metres, which the y of the bounds would multiply by {}; to shift the \
             ground, make them 1 apart, as {low} and {} are, or else set \"values\" to \"scaled\" \
             or \"normalized\"",
            (high - low) as f32,
            low + 1.0
        );
        Ok(Values::Scaled)
    }
}

/// What would place an image that is surely more than a square metre, where there is no map origin.
fn way_to_place(picture: &Picture) -> Option<String> {
    let georeference = picture.specimen().declared.georeference.as_deref();
    let bounds = r#"set "boundsMin" and "boundsMax""#;
    match georeference.and_then(|it| it.to_map.as_ref()) {
        Some(Ok(to_map)) => {
            let size = DVec2::from(picture.size().map(|len| len as f64));
            let middle = to_map.transform_point2(size / 2.0 - 0.5);
            let digits = if middle.abs().max_element() <= 360.0 { 4 } else { 0 };
            let DVec2 { x, y } = middle;
            Some(format!(
                "pass --map-origin {x:.digits$},{y:.digits$}, which is its middle, or {bounds}"
            ))
        }
        to_map => (to_map.is_some() || picture.is_set()).then(|| bounds.to_owned()),
    }
}

impl Placed {
    /// The same sampler, for points that are given as [pixels](Self::pixel).
    pub fn sampler(&self, sampler: Sampler) -> Sampler {
        let (start, end) = (DVec2::splat(-0.5), self.size - 0.5);
        Sampler { zero: DVec2::ZERO, start, end, alignment: Alignment::Cells, ..sampler }
    }

    /// The scale and offset that remain after any that the band has. Heights become metres by them.
    pub fn conversion(&self, band: &Band, makes_heights: bool) -> [f64; 2] {
        let stated = self.heights.filter(|_| band.scale().is_none()).unwrap_or([1.0, 0.0]);
        let usual = self.placement.height_scale();
        let unit = band.unit().map_or(usual, |unit| unit.metres_given(usual));
        stated.map(|it| if makes_heights { it * unit } else { it })
    }

    /// The column and row under a place in the world, with the first pixel's centre at 0.
    pub fn pixel(&self, world: DVec3) -> DVec2 {
        let mut place = self.placement.to_map(world.xz());
        if let Some(meridian) = self.meridian {
            // A grid may count longitude to 360, or reach across the antimeridian.
            place.x -= 360.0 * ((place.x - meridian) / 360.0).round();
        }
        self.to_pixels * (place - self.to_map.translation)
    }

    /// A slope by column and row as one by x and z. A grid of degrees turns and stretches from place
    /// to place, though too slowly to tell within a metre.
    pub fn slope(&self, world: DVec3, by_pixel: DVec2) -> DVec2 {
        let at = if self.placement.is_affine() { DVec2::ZERO } else { world.xz() };
        let [here, east, south] =
            [DVec2::ZERO, DVec2::X, DVec2::Y].map(|it| self.placement.to_map(at + it));
        (self.to_pixels * DMat2::from_cols(east - here, south - here)).transpose() * by_pixel
    }

    pub fn holds(&self, pixel: DVec2) -> bool {
        pixel.min_element() >= -0.5 - EDGE
            && (self.size - pixel).min_element() >= 0.5 - EDGE
            && pixel.is_finite()
    }

    /// The least and the greatest x and z of its corners, if the world reaches them.
    pub fn extent(&self) -> Option<[DVec2; 2]> {
        let mut extent = [DVec2::INFINITY, DVec2::NEG_INFINITY];
        for corner in [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE] {
            let place = self.to_map.transform_point2(corner * self.size - 0.5);
            let place = self.placement.to_world(place.into()).ok()?;
            extent = [extent[0].min(place), extent[1].max(place)];
        }
        Some(extent)
    }
}
