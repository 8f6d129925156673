//! One channel of a raster, for tapes to ask.

use std::fmt;
use std::sync::Arc;

use pcg_kernels::isa::{BLOCK, Isa};
use pcg_kernels::tape::{Asked, Lookup, Serial};
use pcg_kernels::{Exec, Fault, Result};

use super::{Band, Channel, Raster, Reading, Values};

/// A device holds an f64 for each pixel. A larger image is sampled on the CPU.
const MOST_PORTABLE_PIXELS: usize = 1 << 25;

/// Answers [`Question::Pixels`](pcg_kernels::tape::Question::Pixels).
pub(crate) struct PixelLookup {
    raster: Arc<Raster>,
    channel: Channel,
    values: Values,
    no_data: Vec<f64>,
    fill: Option<f64>,
    makes_heights: bool,
}

impl PixelLookup {
    /// The reading has no conversion.
    pub fn of(raster: &Arc<Raster>, channel: Channel, reading: Reading) -> Arc<dyn Lookup> {
        let (Reading { values, fill, makes_heights, .. }, no_data) =
            (reading, reading.no_data.to_vec());
        Arc::new(Self { raster: Arc::clone(raster), channel, values, no_data, fill, makes_heights })
    }

    fn band(&self) -> Band<'_> {
        let &Self { values, ref no_data, fill, makes_heights, .. } = self;
        let reading = Reading { values, no_data, fill, makes_heights, conversion: None };
        Band::new(&self.raster, self.channel, reading)
    }
}

impl Lookup for PixelLookup {
    fn answer(&self, isa: Isa, Asked { wides, wide_results, .. }: Asked) -> bool {
        let (band, [width, height]) = (self.band(), self.raster.size());
        let mut indices = [[0_u32; BLOCK]; 4];
        for ((indices, wholes), size) in
            indices.iter_mut().zip(wides).zip([width, width, height, height])
        {
            clamp(isa, wholes, (size - 1) as f64, indices);
        }
        for (corner, values) in wide_results.into_iter().take(4).enumerate() {
            band.read(isa, &indices[corner % 2], &indices[2 + corner / 2], values);
        }
        true
    }

    fn serial(&self) -> Option<Serial> {
        let [width, height] = self.raster.size();
        let no_data = Vec::from_iter(self.no_data.iter().map(|it| it.to_bits()));
        let key = (
            self.channel,
            self.values,
            no_data,
            self.fill.map(f64::to_bits),
            self.band().is_cut_out(),
        );
        let serial = self.raster.derived.get(key, || Ok(Serial::fresh())).ok();
        serial.filter(|_| width * height <= MOST_PORTABLE_PIXELS).map(|it| *it)
    }

    fn table(&self, exec: &Exec) -> Result<Vec<u32>> {
        let (band, [width, height]) = (self.band(), self.raster.size());
        exec.admit_bytes((width * height * size_of::<f64>()) as f64)?;
        let mut table = vec![0; 2 + 2 * width * height];
        table[..2].copy_from_slice(&[width as u32, height as u32]);
        exec.workers.chunks(table[2..].as_chunks_mut().0, 1 << 16, |first, pixels| {
            for (words, pixel) in pixels.iter_mut().zip(first..) {
                *words = bytemuck::cast::<_, [u32; 2]>(band.at(pixel % width, pixel / width));
            }
            Ok::<_, Fault>(())
        })?;
        Ok(table)
    }
}

fn clamp(isa: Isa, wholes: &[f64], last: f64, indices: &mut [u32]) {
    isa.run(
        #[inline(always)]
        || {
            for (index, &whole) in indices.iter_mut().zip(wholes) {
                let whole = if whole > 0.0 { whole } else { 0.0 };
                // The sum's low bits are the number.
                *index = ((if whole < last { whole } else { last }) + (1_u64 << 52) as f64)
                    .to_bits() as u32;
            }
        },
    );
}

impl fmt::Debug for PixelLookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PixelLookup").field("channel", &self.channel).finish_non_exhaustive()
    }
}
