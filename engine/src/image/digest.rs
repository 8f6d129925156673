//! Digests of a raster's content, which are the same however it was made.

use pcg_kernels::raster::Rectangle;
use xxhash_rust::xxh3::Xxh3Default;

use super::Raster;
use super::raster::{Samples, Window};
use crate::Digest;

/// What a file declares that can change the value of any sample.
#[derive(Default, PartialEq)]
pub(super) struct Meaning<'a> {
    /// Unless it is the greatest of the type.
    white: Option<u16>,
    is_white_zero: bool,
    no_data: Option<u16>,
    has_cut_outs: bool,
    palette: &'a [[u16; 3]],
    /// Unless they all change nothing.
    scales: &'a [[f64; 2]],
}

fn add(hasher: &mut Xxh3Default, numbers: impl IntoIterator<Item = usize>) {
    numbers.into_iter().for_each(|number| hasher.update(&(number as u64).to_le_bytes()));
}

impl Raster {
    pub(super) fn meaning(&self) -> Meaning<'_> {
        let declared = &self.declared;
        let full = if matches!(self.samples, Samples::U8(_)) { u8::MAX.into() } else { u16::MAX };
        let is_scaled = declared.scales.iter().any(|&scale| scale != [1.0, 0.0]);
        Meaning {
            white: self.white().filter(|&white| white != full),
            is_white_zero: declared.is_white_zero,
            no_data: declared.no_data,
            has_cut_outs: self.has_cut_outs(),
            palette: &declared.palette,
            scales: if is_scaled { &declared.scales } else { &[] },
        }
    }

    /// Whether its samples mean anything else than a host's.
    pub(super) fn declares_meaning(&self) -> bool {
        self.meaning() != Meaning::default()
    }

    /// The key of an [`Image`](super::Image). Bakes store it.
    pub(super) fn key(&self) -> Digest {
        let whole = self.size().map(|len| 0..len);
        let has_holes = self.declared.mask.as_ref().is_some_and(|mask| mask.contains(&0));
        if has_holes || self.declared.frame.is_some() || self.declares_meaning() {
            return self.digest_within([whole].into_iter());
        }
        let mut hasher = Xxh3Default::new();
        add(&mut hasher, [self.size[0], self.size[1], self.bands]);
        self.each_run(whole, |run| hasher.update(run));
        Digest(hasher.digest128())
    }

    /// Covers all that decides the values in some rectangles, each a first column and row and a last
    /// column and row of the whole picture. What lies beyond the picture is left out.
    pub fn digest_of(&self, rectangles: &[Rectangle]) -> Digest {
        self.digest_within(rectangles.iter().map(|&it| window_of(it)))
    }

    pub(super) fn digest_within(&self, rectangles: impl Iterator<Item = Window>) -> Digest {
        let (size, window) = (self.size(), self.window());
        let mut hasher = PixelHasher::new(self, size);
        for rectangle in rectangles {
            // Pixels that are not stored are all alike, so it is enough to say which are.
            let [columns, rows] = [0, 1].map(|axis| {
                let (asked, stored) = (&rectangle[axis], &window[axis]);
                let end = asked.end.min(size[axis]) as i64;
                (asked.start as i64).max(stored.start)..end.min(stored.end)
            });
            if columns.is_empty() || rows.is_empty() {
                continue;
            }
            hasher.start([columns.start, rows.start, columns.end, rows.end].map(|it| it as _));
            let stored = [(columns, window[0].start), (rows, window[1].start)]
                .map(|(it, origin)| (it.start - origin) as usize..(it.end - origin) as usize);
            hasher.add(self, stored, [0; 2]);
        }
        hasher.finish()
    }
}

/// A digest of rectangles, whose rows may come from several rasters.
pub(super) struct PixelHasher {
    samples: Xxh3Default,
    holes: Xxh3Default,
}

impl PixelHasher {
    /// For a picture of this size, whose samples are of the kind that `specimen` has.
    pub fn new(specimen: &Raster, size: [usize; 2]) -> Self {
        let mut hasher = Xxh3Default::new();
        let Meaning { white, is_white_zero, no_data, has_cut_outs, palette, scales } =
            specimen.meaning();
        add(&mut hasher, [size[0], size[1], specimen.bands, specimen.samples.bytes_each()]);
        add(&mut hasher, [white, no_data].map(|it| it.map_or(0, |it| usize::from(it) + 1)));
        add(&mut hasher, [is_white_zero.into(), has_cut_outs.into(), palette.len(), scales.len()]);
        hasher.update(bytemuck::cast_slice(palette.as_flattened()));
        hasher.update(bytemuck::cast_slice(scales.as_flattened()));
        Self { samples: hasher, holes: Xxh3Default::new() }
    }

    /// Starts a rectangle, by its first column and row and those after its last.
    pub fn start(&mut self, corners: [usize; 4]) {
        add(&mut self.samples, corners);
    }

    /// Takes the digest of some pixels in their place.
    pub fn add_digest(&mut self, digest: Digest) {
        self.samples.update(&digest.0.to_le_bytes());
    }

    /// Takes the next rows from a raster whose first pixel is at `origin` among the stored ones. A
    /// mask that hides nothing there leaves no trace.
    pub fn add(&mut self, raster: &Raster, [columns, rows]: Window, [left, top]: [usize; 2]) {
        let mut hidden = Vec::new();
        for (mask, row) in raster.declared.mask.iter().cycle().zip(rows.clone()) {
            let marks = &mask[row * raster.size[0]..][columns.clone()];
            if marks.contains(&0) {
                hidden.clear();
                hidden.extend(marks.iter().map(|&mark| u8::from(mark == 0)));
                add(&mut self.holes, [top + row, left + columns.start, left + columns.end]);
                self.holes.update(&hidden);
            }
        }
        raster.each_run([columns, rows], |run| self.samples.update(run));
    }

    pub fn finish(mut self) -> Digest {
        self.add_digest(Digest(self.holes.digest128()));
        Digest(self.samples.digest128())
    }
}

pub(super) fn window_of([left, top, right, bottom]: Rectangle) -> Window {
    [(left, right), (top, bottom)]
        .map(|(first, last)| first as usize..(last as usize).saturating_add(1))
}
