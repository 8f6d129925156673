//! Joining what morsels store after a filter, whose places are not known until they have run.
//!
//! Morsels run in waves, and each wave's survivors are copied out before the next begins. So the
//! copies that wait are few and still in the cache, however long the run.

use crate::memory::Buffer;
use crate::{Exec, Result};

/// What a morsel stored that has no place yet: its planes after a filter, and the uniform words.
pub(super) struct Survivors {
    /// How many elements reached each stage.
    pub counts: Vec<usize>,
    words: Buffer<u32>,
    /// Where each plane starts in `words`, and at last where they end.
    starts: Vec<usize>,
}

impl Survivors {
    pub fn new(counts: Vec<usize>, planes: &[Vec<u32>]) -> Result<Self> {
        let mut words = Buffer::new(planes.iter().map(Vec::len).sum())?;
        let (mut starts, mut end) = (Vec::with_capacity(planes.len() + 1), 0);
        for plane in planes {
            words[end..][..plane.len()].copy_from_slice(plane);
            starts.push(end);
            end += plane.len();
        }
        starts.push(end);
        Ok(Self { counts, words, starts })
    }

    pub fn plane(&self, plane: usize) -> &[u32] {
        &self.words[self.starts[plane]..self.starts[plane + 1]]
    }
}

/// How many morsels make a wave: enough that threads seldom wait for its end.
pub(super) fn wave(exec: &Exec) -> usize {
    64.max(16 * exec.workers.threads())
}

/// A plane of survivors, as far as the waves have come.
#[derive(Default)]
pub(super) struct PartialPlane {
    room: Buffer<u32>,
    len: usize,
}

impl PartialPlane {
    /// Adds a wave's parts. With it, `done` of the input's `total` elements have been through.
    pub fn extend(
        &mut self,
        exec: &Exec,
        parts: &[&[u32]],
        done: usize,
        total: usize,
    ) -> Result<()> {
        let len = self.len + parts.iter().map(|part| part.len()).sum::<usize>();
        exec.admit_result((len * size_of::<u32>()) as f64)?;
        if len > self.room.len() {
            // The rest are taken to survive as these did. Doubling bounds the copying if they do not.
            let likely = (len as f64 / done as f64 * total as f64 * 1.02) as usize;
            self.move_to(exec, likely.max(2 * self.room.len()).clamp(len, len + (total - done)))?;
        }
        exec.concat_into(&mut self.room[self.len..len], parts)?;
        self.len = len;
        Ok(())
    }

    /// The whole plane, with little room to spare.
    pub fn finish(mut self, exec: &Exec) -> Result<Buffer<u32>> {
        if self.room.len() > self.len + self.len / 8 {
            self.move_to(exec, self.len)?;
        }
        self.room.truncate(self.len);
        Ok(self.room)
    }

    fn move_to(&mut self, exec: &Exec, room: usize) -> Result<()> {
        let old = std::mem::replace(&mut self.room, Buffer::within(exec, room)?);
        self.room[..self.len].copy_from_slice(&old[..self.len]);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::tape::{Tape, Trace};
    use crate::{Exec, MORSEL};

    #[test]
    fn survivors_keep_their_order_however_they_fall_among_the_waves() {
        let exec = Exec::inline();
        let wave = super::wave(&exec) * MORSEL;
        let len = 2 * wave + 100;
        // Too many expected, too few, and none until the last wave.
        for kept in [0..wave / 2, wave - 9..len, len - 50..len] {
            let trace = Trace::new();
            let [start, end] = [kept.start, kept.end].map(|index| trace.uniform(index as f64));
            let index = trace.index().unsigned();
            trace.keep(start.le(index) & index.lt(end));
            trace.store(trace.index());
            let (program, bindings) = trace.finish();
            let results = Tape::compile(&program).run(&exec, len, &bindings).unwrap().unwrap();
            assert_eq!(results.counts, [len, kept.len()]);
            let found = results.planes[0].words().dense().unwrap();
            assert!(found.iter().map(|&index| index as usize).eq(kept));
        }
    }
}
