//! Digests of a raster's content, which are the same however it was made.

use std::ops::Range;

use xxhash_rust::xxh3::Xxh3Default;

use super::Raster;
use super::raster::Samples;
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
    pub fn digest_of(&self, rectangles: &[[u32; 4]]) -> Digest {
        let range = |first: u32, last: u32| first as usize..(last as usize).saturating_add(1);
        self.digest_within(rectangles.iter().map(|it| [range(it[0], it[2]), range(it[1], it[3])]))
    }

    fn digest_within(&self, rectangles: impl Iterator<Item = [Range<usize>; 2]>) -> Digest {
        let (mut hasher, mut holes) = (Xxh3Default::new(), Xxh3Default::new());
        let Meaning { white, is_white_zero, no_data, has_cut_outs, palette, scales } =
            self.meaning();
        let (size, window) = (self.size(), self.window());
        add(&mut hasher, [size[0], size[1], self.bands, self.samples.bytes_each()]);
        add(&mut hasher, [white, no_data].map(|it| it.map_or(0, |it| usize::from(it) + 1)));
        add(&mut hasher, [is_white_zero.into(), has_cut_outs.into(), palette.len(), scales.len()]);
        hasher.update(bytemuck::cast_slice(palette.as_flattened()));
        hasher.update(bytemuck::cast_slice(scales.as_flattened()));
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
            add(&mut hasher, [columns.start, rows.start, columns.end, rows.end].map(|it| it as _));
            let [columns, rows] = [(columns, window[0].start), (rows, window[1].start)]
                .map(|(it, origin)| (it.start - origin) as usize..(it.end - origin) as usize);
            self.add_holes(&mut holes, &columns, rows.clone());
            self.each_run([columns, rows], |run| hasher.update(run));
        }
        hasher.update(&holes.digest128().to_le_bytes());
        Digest(hasher.digest128())
    }

    /// A mask that hides nothing there leaves no trace.
    fn add_holes(&self, hasher: &mut Xxh3Default, columns: &Range<usize>, rows: Range<usize>) {
        let (Some(mask), mut hidden) = (&self.declared.mask, Vec::new()) else { return };
        for row in rows {
            let marks = &mask[row * self.size[0]..][columns.clone()];
            if marks.contains(&0) {
                hidden.clear();
                hidden.extend(marks.iter().map(|&mark| u8::from(mark == 0)));
                add(hasher, [row, columns.start, columns.end]);
                hasher.update(&hidden);
            }
        }
    }
}
