//! Reading and replacing a rectangle of a raster, or saying why not.

use std::ops::Range;

use bytemuck::Pod;

use super::Raster;
use super::raster::Samples;
use crate::{Error, Result};

impl Raster {
    /// The columns and rows of the picture that are stored. They may reach beyond it.
    pub(super) fn window(&self) -> [Range<i64>; 2] {
        let origin = self.declared.frame.map_or([0; 2], |frame| frame.origin);
        [0, 1].map(|axis| origin[axis]..origin[axis] + self.size[axis] as i64)
    }

    /// A rectangle of the picture, as columns and rows of the stored pixels.
    fn stored(&self, at: [usize; 2], size: [usize; 2]) -> Result<[Range<usize>; 2]> {
        let ([column, row], [width, height], whole) = (at, size, self.size());
        let refuse = |of: String| {
            let rectangle = format!("{width} × {height} pixels at column {column}, row {row}");
            Err(Error::invalid(format!("{rectangle} stick out of {of}")))
        };
        if (0..2).any(|axis| at[axis].saturating_add(size[axis]) > whole[axis]) {
            return refuse(format!("the image, which is {} × {}", whole[0], whole[1]));
        }
        let window = self.window();
        let start = [0, 1].map(|axis| at[axis] as i64 - window[axis].start);
        if (0..2).any(|axis| start[axis] < 0 || start[axis] as usize + size[axis] > self.size[axis])
        {
            let ([width, height], [columns, rows]) = (self.size, window);
            return refuse(format!(
                "the EXR's data window, which is {width} × {height} at column {}, row {}",
                columns.start, rows.start
            ));
        }
        Ok([0, 1].map(|axis| start[axis] as usize..start[axis] as usize + size[axis]))
    }

    /// The samples of a rectangle, if they are of the type that is so named.
    pub(super) fn read<T: Pod>(
        &self,
        ty: &str,
        at: [usize; 2],
        size: [usize; 2],
    ) -> Result<Vec<T>> {
        let own = self.samples.type_name();
        if own != ty {
            return Err(Error::invalid(format!("the image's samples are {own}, not {ty}")));
        }
        let rectangle = self.stored(at, size)?;
        let mut samples = Vec::with_capacity(size[0] * size[1] * self.bands);
        self.each_run(rectangle, |run| samples.extend_from_slice(bytemuck::cast_slice(run)));
        Ok(samples)
    }

    /// The same with another's samples in a rectangle. What it declares holds for them too.
    pub(super) fn patched(&self, at: [usize; 2], patch: &Self) -> Result<Self> {
        let kind = |it: &Self| format!("{} × {}", it.bands, it.samples.type_name());
        if (patch.bands, patch.samples.type_name()) != (self.bands, self.samples.type_name()) {
            return Err(Error::invalid(format!(
                "the patch's channels are {}, but the image's are {}",
                kind(patch),
                kind(self)
            )));
        }
        let means_otherwise = patch.declares_meaning() && patch.meaning() != self.meaning();
        if means_otherwise || patch.declared.mask.is_some() || patch.declared.frame.is_some() {
            return Err(Error::invalid(
                "the patch's file declares a mask, window, palette, depth, scale or no-data value \
                 of its own, which would be lost; make the patch from samples",
            ));
        }
        let rectangle = self.stored(at, patch.size)?;
        // A palette has a colour for each sample up to this one.
        let white = self.declared.white.unwrap_or(u16::MAX);
        match patch.greatest_unsigned() {
            greatest if greatest > white => Err(Error::invalid(format!(
                "the patch has the sample {greatest}, but the image's go up to {white}"
            ))),
            _ => Ok(self.overwritten(rectangle, patch)),
        }
    }

    fn greatest_unsigned(&self) -> u16 {
        let mut greatest = 0;
        self.each_run(self.size.map(|len| 0..len), |run| {
            greatest = greatest.max(match self.samples {
                Samples::U8(_) => run.iter().copied().max().unwrap_or(0).into(),
                Samples::U16(_) => bytemuck::cast_slice(run).iter().copied().max().unwrap_or(0),
                Samples::F32(_) => 0,
            });
        });
        greatest
    }
}
