//! A cell of a few corners, which is cut without a branch that depends on its shape.

use glam::DVec2;

use super::outline::{Outline, crossing, excess, square};
use crate::isa::{Isa, LANES};
use crate::spatial::signs;

/// The corners that nearly every cell stays within, and that one pass looks at.
pub(super) const USUAL: usize = 8;
/// A ring has fewer corners than this.
pub(super) const ROOM: usize = LANES;
/// Where a crossing is written that does not become a corner.
const UNUSED: u8 = ROOM as u8 - 1;

/// The [`Splice`] of each ring of up to [`USUAL`] corners, at `1 << len | beyond`.
pub(super) static SPLICES: [Splice; 2 << USUAL] = {
    let (mut splices, mut key) = ([Splice::GIVE_UP; 2 << USUAL], 1 << 3);
    while key < splices.len() {
        let len = key.ilog2();
        splices[key] = Splice::new(len, key as u32 - (1 << len), 0);
        key += 1;
    }
    splices
};

/// How a cut changes the list of corners.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub(super) struct Splice {
    /// The ends of the edge that goes beyond the bisector, and of the one that comes back.
    pub edges: [[u8; 2]; 2],
    /// The places of their crossings in the new list.
    pub crossings: [u8; 2],
    /// The corners from this place on move to the next one.
    pub from: u8,
    pub to: u8,
    pub len: u8,
}

impl Splice {
    const GIVE_UP: Self =
        Self { edges: [[0, 1]; 2], crossings: [UNUSED; 2], from: 0, to: 0, len: 0 };

    /// The masks have a bit for each corner that is `beyond` the bisector, or exactly `on` it.
    const fn new(len: u32, beyond: u32, on: u32) -> Self {
        if beyond == 0 {
            return Self { len: len as u8, ..Self::GIVE_UP };
        }
        let next_is_beyond = beyond >> 1 | (beyond & 1) << (len - 1);
        let (exits, entries) = (next_is_beyond & !beyond, beyond & !next_is_beyond);
        // Rounding can dent a cell, so that a bisector crosses it more than twice.
        if !exits.is_power_of_two() {
            return Self::GIVE_UP;
        }
        let (exit, entry) = (exits.trailing_zeros(), entries.trailing_zeros());
        let [after_exit, after_entry] = [
            if exit + 1 < len { exit + 1 } else { 0 },
            if entry + 1 < len { entry + 1 } else { 0 },
        ];
        let [exit_adds, entry_adds] = [!on >> exit & 1, !on >> after_entry & 1];
        let (exit_place, entry_place, new_len) = match beyond & 1 {
            0 => (exit + 1, exit + 1 + exit_adds, len + exit - entry + exit_adds + entry_adds),
            _ => (entry_adds + exit - entry, 0, exit - entry + exit_adds + entry_adds),
        };
        if new_len < 3 || new_len >= ROOM as u32 {
            return Self::GIVE_UP;
        }
        Self {
            edges: [[exit as u8, after_exit as u8], [entry as u8, after_entry as u8]],
            crossings: [
                if exit_adds == 1 { exit_place as u8 } else { UNUSED },
                if entry_adds == 1 { entry_place as u8 } else { UNUSED },
            ],
            from: entry as u8 + 1,
            to: (entry_place + entry_adds) as u8,
            len: new_len as u8,
        }
    }
}

/// A ring's place in a list, and the offset of the neighbour to cut it by.
#[derive(Clone, Copy, Default)]
pub(super) struct Cut {
    pub neighbour: DVec2,
    pub ring: u32,
    /// Of its entry in [`SPLICES`] once it is measured, or 0 if the ring is too long to have one.
    key: u32,
}

/// Makes cuts of different rings as [`Outline::cut`] would, or gives up on a ring. There is room in
/// `excesses` for each.
#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn cut_each(isa: Isa, rings: &mut [Ring], cuts: &mut [Cut], excesses: &mut [Excesses]) {
    #[cfg(target_arch = "x86_64")]
    if isa.level() == crate::isa::Level::Avx512 {
        // SAFETY: an `Isa` of this level exists only where its features have been detected.
        return unsafe { super::avx512::cut_each(rings, cuts) };
    }
    let _ = isa;

    // Apart, each loop is short enough for the processor to be at many rings at once.
    for (cut, excesses) in cuts.iter_mut().zip(&mut *excesses) {
        cut.key = rings[cut.ring as usize].measure(cut.neighbour, excesses);
    }
    for (cut, excesses) in cuts.iter().zip(&*excesses) {
        rings[cut.ring as usize].cut(cut, excesses);
    }
}

/// Where the first corners of a ring are beside a neighbour's bisector.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Excesses([f64; USUAL]);

/// A cell being cut, relative to its site. Its arithmetic must not overflow.
#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct Ring {
    /// What follows the corners is arbitrary, and gives room to move them as a block.
    axes: [[f64; 2 * ROOM]; 2],
    /// 0 once a cut has been given up.
    pub len: usize,
}

impl Ring {
    pub const GIVEN_UP: Self = Self { axes: [[0.0; 2 * ROOM]; 2], len: 0 };

    #[inline(always)]
    pub fn start(&mut self, radius: f64) {
        let corners = square(radius);
        (0..).zip(corners).for_each(|(place, corner)| self.set(place, corner));
        self.len = corners.len();
    }

    pub fn copy_to(&self, outline: &mut Outline) {
        outline.corners.clear();
        outline.corners.extend((0..self.len).map(|place| self.corner(place)));
    }

    /// The first [`USUAL`] corners, by axis.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub fn usual(&mut self) -> [&mut [f64; USUAL]; 2] {
        let [xs, zs] = &mut self.axes;
        [&mut xs.as_chunks_mut().0[0], &mut zs.as_chunks_mut().0[0]]
    }

    /// [`USUAL`] corners from `FIRST` on, by axis and rounded. The site stands in for any too few.
    #[inline(always)]
    pub fn rounded<const FIRST: usize>(&self) -> [[f32; USUAL]; 2] {
        const PRESENT: &[[u32; ROOM]; 2] = &[[u32::MAX; ROOM], [0; ROOM]];
        let present = &PRESENT.as_flattened()[ROOM - self.len % ROOM + FIRST..][..USUAL];
        let mut rounded = [[0.0; USUAL]; 2];
        for (rounded, axis) in rounded.iter_mut().zip(&self.axes) {
            for place in 0..USUAL {
                let bits = (axis[FIRST + place] as f32).to_bits();
                rounded[place] = f32::from_bits(bits & present[place]);
            }
        }
        rounded
    }

    /// The first half of a cut, which gives its key.
    #[inline(always)]
    fn measure(&self, neighbour: DVec2, excesses: &mut Excesses) -> u32 {
        excesses.0 = self.excesses(neighbour);
        let key = 1 << self.len | self.mask(&excesses.0, |excess| excess > 0.0);
        if self.len <= USUAL { key } else { 0 }
    }

    #[inline(always)]
    fn cut(&mut self, &Cut { ref neighbour, key, .. }: &Cut, excesses: &Excesses) {
        let splice = &SPLICES[key as usize % SPLICES.len()];
        let [[exit, _], [_, after_entry]] = splice.edges;
        let is_within = |place: u8| excesses.0[usize::from(place) % USUAL] < 0.0;
        if key != 0 && is_within(exit) && is_within(after_entry) {
            self.splice(splice, &excesses.0);
        } else {
            self.cut_unusual(neighbour);
        }
    }

    /// Cuts a ring that has many corners, or one on the bisector.
    #[inline(never)]
    pub fn cut_unusual(&mut self, neighbour: &DVec2) {
        let excesses = self.excesses::<ROOM>(*neighbour);
        let beyond = self.mask(&excesses, |excess| excess > 0.0);
        if beyond != 0 {
            let on = self.mask(&excesses, |excess| excess == 0.0);
            self.splice(&Splice::new(self.len as u32, beyond, on), &excesses);
        }
    }

    #[inline(always)]
    fn excesses<const N: usize>(&self, neighbour: DVec2) -> [f64; N] {
        let mut excesses = [0.0; N];
        for (place, slot) in excesses.iter_mut().enumerate() {
            *slot = excess(self.corner(place), neighbour);
        }
        excesses
    }

    /// A bit for each corner whose excess passes a test.
    #[inline(always)]
    fn mask<const N: usize>(&self, excesses: &[f64; N], test: impl Fn(f64) -> bool) -> u32 {
        let mut passed = [0; LANES];
        for place in 0..N {
            passed[place] = -i8::from(test(excesses[place]));
        }
        signs(passed) & ((1 << self.len) - 1)
    }

    #[inline(always)]
    fn splice<const N: usize>(&mut self, splice: &Splice, excesses: &[f64; N]) {
        let mut crossings = [DVec2::ZERO; 2];
        for (slot, [from, to]) in crossings.iter_mut().zip(splice.edges) {
            let (from, to) = (usize::from(from) % N, usize::from(to) % N);
            *slot = crossing(self.corner(from), self.corner(to), excesses[from], excesses[to]);
        }
        let (from, to) = (usize::from(splice.from) % ROOM, usize::from(splice.to) % ROOM);
        for axis in &mut self.axes {
            let mut moved = [0.0; N];
            moved.copy_from_slice(&axis[from..from + N]);
            axis[to..to + N].copy_from_slice(&moved);
        }
        for (place, corner) in splice.crossings.into_iter().zip(crossings) {
            self.set(usize::from(place) % ROOM, corner);
        }
        self.len = splice.len.into();
    }

    #[inline(always)]
    fn corner(&self, place: usize) -> DVec2 {
        DVec2::new(self.axes[0][place], self.axes[1][place])
    }

    #[inline(always)]
    fn set(&mut self, place: usize, corner: DVec2) {
        (self.axes[0][place], self.axes[1][place]) = (corner.x, corner.y);
    }
}
