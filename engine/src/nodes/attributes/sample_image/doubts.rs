//! Ways of reading an image that cook, but are probably not what was meant.

use pcg_kernels::raster::Outside;
use pcg_kernels::{Fault, MORSEL, Result};

use super::{Channels, Read, SampleImage};
use crate::Warning;
use crate::image::{Band, Picture, Places, Probe, Raster, Reading, Sidecar, Values};
use crate::nodes::{Context, file_fault};

/// What elevation models commonly hold where there is no data, besides the extremes of f32.
const USUAL_HOLES: [f32; 5] = [-9999.0, -32767.0, -32768.0, -99999.0, i32::MIN as f32];
const NEARLY_EXTREME: f32 = 1e38;

impl SampleImage {
    /// `extremes` are those of the pixels that were decoded for it.
    pub(super) fn warn(&self, cx: &Context, read: &Read, extremes: Option<[f32; 2]>) -> Result<()> {
        let (raster, Probe { channels, reading, .. }) = (read.picture.specimen(), read.probe);
        let band = Band::new(raster, channels[0], reading);
        let scale = self.unapplied_scale(&band, reading.values);
        let warnings = [
            scale.or_else(|| self.normalized_measurements(raster, reading.values, extremes)),
            self.misscaled_heights(read, &band),
            reversed_rows(read.picture),
            self.undeclared_holes(cx, read, extremes)?,
            self.clamped_points(cx, read)?,
            self.unread_sidecar(cx),
            self.unapplied_orientation(raster),
            self.grey_as_green(raster),
        ];
        for warning in warnings.into_iter().flatten() {
            cx.warn(warning.within(format_args!("{:?}", self.path)));
        }
        Ok(())
    }

    /// Whether a value is taken for a height as it is.
    pub(super) fn has_unit_range(&self) -> bool {
        // The difference of two decimals is rounded.
        (self.bounds_max.y - self.bounds_min.y - 1.0).abs() < 1e-9
    }

    /// Heights of a placed file that are probably not metres.
    fn misscaled_heights(&self, read: &Read, band: &Band) -> Option<Warning> {
        let (low, values) = (self.bounds_min.y, read.probe.reading.values);
        read.placed.filter(|_| self.makes_heights() && values.are_stored())?;
        if self.bounds_max.y == 1.0 && !self.has_unit_range() {
            return Some(Warning::new(
                "image-scale",
                format!(
                    r#"its heights are multiplied by {}, as the y of "boundsMax" is still 1"#,
                    1.0 - low
                ),
                format!("to shift the ground, set that to {}", low + 1.0),
            ));
        }
        let unit = band.unit().filter(|it| it.metres.is_none() && values == Values::Scaled)?;
        Some(Warning::new(
            "image-scale",
            format!("its heights are in {:?}, which is no unit that is known here", unit.name),
            r#"set "values" to "stored", and the y of the bounds to the heights of 0 and 1"#,
        ))
    }

    fn unapplied_scale(&self, band: &Band, values: Values) -> Option<Warning> {
        let [scale, offset] = band.scale()?;
        let takes_for_heights = self.makes_heights() && self.has_unit_range();
        (values == Values::Auto || (values == Values::Stored && takes_for_heights)).then(|| {
            Warning::new(
                "image-scale",
                format!("its scale of {scale} and offset of {offset} are not applied"),
                r#"set "values" to "scaled", or to "normalized" if this is meant"#,
            )
        })
    }

    /// Metres or classes, which use a small part of their type's range, and so come out as nearly 0.
    fn normalized_measurements(
        &self,
        raster: &Raster,
        values: Values,
        extremes: Option<[f32; 2]>,
    ) -> Option<Warning> {
        let (white, [_, greatest]) = (raster.white()?, extremes?);
        let is_low = match white {
            255 => greatest == 1.0 || (self.set_height && greatest > 0.0),
            u16::MAX => greatest > 0.0 && (self.set_height || greatest < 32768.0),
            _ => false,
        };
        let is_doubtful = values == Values::Auto
            && self.has_unit_range()
            && (self.channel != Channels::Alpha && !raster.has_palette());
        (is_low && is_doubtful).then(|| {
            Warning::new(
                "image-normalized",
                format!(
                    "the samples of this GeoTIFF are divided by {white}, so its greatest, \
                     {greatest}, is read as {}",
                    greatest / f32::from(white)
                ),
                r#"set "values" to "stored" for the numbers themselves, or to "normalized" if this is meant"#,
            )
        })
    }

    /// A far outlier among the samples, of a kind that stands for no data.
    pub(super) fn suspected_hole(&self, extremes: Option<[f32; 2]>) -> Option<f32> {
        let is_hole = |&it: &f32| USUAL_HOLES.contains(&it) || it.abs() > NEARLY_EXTREME;
        let suspect = extremes.into_iter().flatten().find(is_hole);
        suspect.filter(|it| it.is_finite() && self.no_data_values.is_empty())
    }

    /// A point that reads such a sample.
    fn undeclared_holes(
        &self,
        cx: &Context,
        Read { picture, probe, .. }: &Read,
        extremes: Option<[f32; 2]>,
    ) -> Result<Option<Warning>> {
        let Some(suspect) = self.suspected_hole(extremes) else { return Ok(None) };
        let holes = [f64::from(suspect)];
        let [with, without] = [&holes[..], &[]].map(|no_data| Probe {
            reading: Reading { no_data, fill: None, ..probe.reading },
            ..*probe
        });
        let sample = |probe| picture.sample(probe, cx.exec).map_err(file_fault);
        let (with, without) = (sample(&with)?, sample(&without)?);
        let reads = |point| with.hole(point).is_some() && without.hole(point).is_none();
        let found = cx
            .exec
            .workers
            .morsels(probe.len, MORSEL, |mut points| Ok::<_, Fault>(points.any(reads)))?;
        Ok(found.contains(&true).then(|| {
            let number =
                if suspect.abs() < 1e10 { format!("{suspect:.0}") } else { format!("{suspect:e}") };
            Warning::new(
                "image-undeclared-no-data",
                format!("points read the sample {number}, which usually stands for no data"),
                format!(r#"set "noDataValues" to [{number}], and "noData" to "fill" or "mark""#),
            )
        }))
    }

    /// A map does not go on beyond its edge, so points there suggest a wrong origin or region.
    fn clamped_points(&self, cx: &Context, read: &Read) -> Result<Option<Warning>> {
        let (Some(placed), Places::Mapped(pixels), Outside::Clamp) =
            (read.placed, read.probe.places, self.outside)
        else {
            return Ok(None);
        };
        let held = cx.exec.workers.morsels(pixels.len(), MORSEL, |points| {
            Ok::<_, Fault>(pixels[points].iter().all(|&pixel| placed.holds(pixel)))
        })?;
        Ok(held.contains(&false).then(|| {
            let extent = placed.extent().map_or(String::new(), |[min, max]| {
                format!(", which spans x {:.0} to {:.0} and z {:.0} to {:.0}", min.x, max.x, min.y, max.y)
            });
            Warning::new(
                "image-outside",
                format!("points take the values of its edge, as they lie outside the image{extent}"),
                r#"check the map origin, or set "outside" to "constant" or "mirror" if this is meant"#,
            )
        }))
    }

    fn unread_sidecar(&self, cx: &Context) -> Option<Warning> {
        let sidecar = cx.files.sidecar(&self.path, self.decoding(cx).raw_size)?;
        let (what, fix) = match sidecar {
            Sidecar::Mask => ("mask", "save the image as a GeoTIFF with an internal mask"),
            Sidecar::Scale => ("scale and offset", "save the image as a GeoTIFF that holds them"),
            Sidecar::NoData if !self.no_data_values.is_empty() => return None,
            Sidecar::NoData => ("no-data value", r#"list it in "noDataValues""#),
        };
        let message =
            format!("the .{} file beside it, with its {what}, is not read", sidecar.extension());
        Some(Warning::new("image-sidecar", message, fix))
    }

    fn unapplied_orientation(&self, raster: &Raster) -> Option<Warning> {
        raster.declared.is_turned.then(|| {
            Warning::new(
                "image-orientation",
                "its rows are read as stored, though its Orientation tag has viewers turn or flip it",
                "save it upright, without the tag",
            )
        })
    }

    fn grey_as_green(&self, raster: &Raster) -> Option<Warning> {
        let has_two_measurements = raster.bands == 2 && !raster.declared.has_alpha;
        (has_two_measurements && self.band == 0 && self.channel == Channels::Green).then(|| {
            Warning::new(
                "image-channel",
                r#"it has two bands, so channel "g" is the first, as grey"#,
                r#"set "band" to 1 or 2"#,
            )
        })
    }
}

fn reversed_rows(picture: &Picture) -> Option<Warning> {
    picture.seems_reversed().then(|| {
        Warning::new(
            "image-tile-rows",
            "its rows of tiles fit better in the other order",
            r#"set "tileRows" to "fromBottom", or to "fromTop" if this is meant"#,
        )
    })
}
