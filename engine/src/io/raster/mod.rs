//! An attribute of a grid as an image.
//!
//! A [`Raster`] says which. `grid` finds the rows and columns among a geometry's points, `pixels`
//! reads the attribute at them, and `encode` writes the files.

mod encode;
mod grid;
mod pixels;

use std::fmt;
use std::str::FromStr;

pub use self::pixels::Pixels;
pub(crate) use self::pixels::range_around;
use super::Format;
use crate::error::shortened;
use crate::{Error, Result};

/// The name for the height of a grid's points, unless they have an attribute of that name.
const HEIGHT: &str = "height";

/// A point attribute of a grid, to be written as an image with a pixel for each point.
///
/// It parses from `[OUTPUT.]ATTRIBUTE[.FORMAT][=MIN,MAX]`, as in `ground.height.r16=0,600`. The
/// default is the height of whichever output is a grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    output: Option<String>,
    pub(crate) attribute: String,
    pub(crate) format: Option<Format>,
    pub(crate) range: Option<[f64; 2]>,
}

impl Default for Raster {
    fn default() -> Self {
        Self::of(HEIGHT)
    }
}

impl Raster {
    /// `height`, an attribute of up to four numbers, or one component as a table names it: `color_x`.
    pub fn of(attribute: impl Into<String>) -> Self {
        Self { output: None, attribute: attribute.into(), format: None, range: None }
    }

    /// Takes it from this output, and not from whichever is a grid.
    #[must_use]
    pub fn output(self, name: impl Into<String>) -> Self {
        Self { output: Some(name.into()), ..self }
    }

    /// In a bake, writes it in this format.
    pub fn format(self, format: Format) -> Result<Self> {
        match format.is_raster() {
            true => Ok(Self { format: Some(format), ..self }),
            false => Err(Error::invalid(format!("a raster is png, r16, tif or exr, not {format}"))),
        }
    }

    /// In PNG and R16, the values that 0 and 65535 stand for. Otherwise they are 0 and 1 if those will
    /// do, or else the whole numbers around all the values.
    pub fn range(self, min: f64, max: f64) -> Result<Self> {
        match min < max && (max - min).is_finite() {
            true => Ok(Self { range: Some([min, max]), ..self }),
            false => Err(Error::invalid(format!("a range must rise, and {min} to {max} does not"))),
        }
    }

    /// Whether its own format needs a range, and it has none.
    pub(crate) fn lacks_range(&self) -> bool {
        self.range.is_none() && self.format.is_some_and(Format::has_range)
    }

    pub(crate) fn output_name(&self) -> Option<&str> {
        self.output.as_deref()
    }

    /// Whether it may be of this output.
    pub(crate) fn admits(&self, output: &str) -> bool {
        self.output.as_ref().is_none_or(|own| own == output)
    }

    /// Refuses what it says that a file of this format would not heed.
    pub(crate) fn check(&self, format: Format) -> Result<()> {
        let fault = match (self.format, self.range) {
            (Some(own), _) if own != format => format!("it is {own}, but the file is {format}"),
            (_, Some(_)) if !format.has_range() => {
                format!("a {format} holds the values themselves, so it takes no range")
            }
            _ => return Ok(()),
        };
        Err(self.blame(Error::invalid(fault)))
    }

    pub(crate) fn blame(&self, error: Error) -> Error {
        error.within(format_args!("raster {:?}", self.to_string()))
    }
}

impl FromStr for Raster {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let fault = || {
            let form = "[OUTPUT.]ATTRIBUTE[.FORMAT][=MIN,MAX]";
            Error::invalid(format!("expected {form}, not {:?}", shortened(text)))
        };
        let (name, range) = text.rsplit_once('=').map_or((text, None), |it| (it.0, Some(it.1)));
        let with_format = name.rsplit_once('.').and_then(|(name, extension)| {
            Some((name, Some(extension.parse().ok().filter(|it: &Format| it.is_raster())?)))
        });
        let (name, format) = with_format.unwrap_or((name, None));
        let raster = match name.rsplit_once('.') {
            Some((output, attribute)) => Self { format, ..Self::of(attribute).output(output) },
            None => Self { format, ..Self::of(name) },
        };
        let number = |text: &str| text.trim().parse().map_err(|_| fault());
        match range.map(|range| range.split_once(',').ok_or_else(fault)).transpose()? {
            _ if raster.attribute.is_empty() => Err(fault()),
            Some((min, max)) => raster.range(number(min)?, number(max)?),
            None => Ok(raster),
        }
    }
}

impl fmt::Display for Raster {
    /// Its output, if it names one, and its attribute.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.output.iter().try_for_each(|output| write!(f, "{output}."))?;
        f.write_str(&self.attribute)
    }
}
