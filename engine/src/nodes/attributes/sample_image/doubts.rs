//! Ways of reading an image that cook, but are probably not what was meant.

use pcg_kernels::geometry::Column;
use pcg_kernels::{Fault, MORSEL, Result};

use super::{Channels, NoData, SampleImage};
use crate::Warning;
use crate::image::{Band, Raster, Sidecar, Values};
use crate::nodes::Context;

/// What elevation models commonly hold where there is no data, besides the extremes of f32.
const USUAL_HOLES: [f32; 5] = [-9999.0, -32767.0, -32768.0, -99999.0, i32::MIN as f32];
const NEARLY_EXTREME: f32 = 1e38;

impl SampleImage {
    pub(super) fn warn(
        &self,
        cx: &Context,
        raster: &Raster,
        band: &Band,
        positions: &Column,
        len: usize,
    ) -> Result<()> {
        let warnings = [
            self.unapplied_scale(band).or_else(|| self.normalized_measurements(raster)),
            self.undeclared_holes(cx, raster, positions, len)?,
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
    fn has_unit_range(&self) -> bool {
        self.bounds_max.y - self.bounds_min.y == 1.0
    }

    fn unapplied_scale(&self, band: &Band) -> Option<Warning> {
        let [scale, offset] = band.scale()?;
        let takes_for_heights = self.makes_heights() && self.has_unit_range();
        (self.values == Values::Auto || (self.values == Values::Stored && takes_for_heights)).then(
            || {
                Warning::new(
                    "image-scale",
                    format!("its scale of {scale} and offset of {offset} are not applied"),
                    r#"set "values" to "scaled", or to "normalized" if this is meant"#,
                )
            },
        )
    }

    /// Metres or classes, which use a small part of their type's range, and so come out as nearly 0.
    fn normalized_measurements(&self, raster: &Raster) -> Option<Warning> {
        let (white, [_, greatest]) = (raster.white()?, raster.extremes?);
        let is_low = match white {
            255 => greatest == 1.0 || (self.set_height && greatest > 0.0),
            u16::MAX => greatest > 0.0 && (self.set_height || greatest < 32768.0),
            _ => false,
        };
        let is_doubtful = self.values == Values::Auto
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

    /// A point that reads a far outlier of a kind that stands for no data.
    fn undeclared_holes(
        &self,
        cx: &Context,
        raster: &Raster,
        positions: &Column,
        len: usize,
    ) -> Result<Option<Warning>> {
        let is_hole = |&it: &f32| USUAL_HOLES.contains(&it) || it.abs() > NEARLY_EXTREME;
        let suspect = raster.extremes.into_iter().flatten().find(is_hole);
        let Some(suspect) = suspect.filter(|it| it.is_finite() && self.no_data_values.is_empty())
        else {
            return Ok(None);
        };
        let holes = [f64::from(suspect)];
        let unfilled = |holes| self.bands(raster, holes, NoData::Error);
        let (sampler, at) = (self.sampler(raster, cx.exec.origin()), positions.vectors());
        let (with, without) = (unfilled(&holes)?, unfilled(&[])?);
        let reads = |bands, point| self.hole(&sampler, bands, at.get(point)).is_some();
        let found = cx.exec.workers.morsels(len, MORSEL, |mut points| {
            Ok::<_, Fault>(points.any(|point| reads(&with, point) && !reads(&without, point)))
        })?;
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

    fn unread_sidecar(&self, cx: &Context) -> Option<Warning> {
        let sidecar = cx.files.sidecar(&self.path, self.decoding().raw_size)?;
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
