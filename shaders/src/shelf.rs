//! The tables of lookups, which stay on the device from one batch to the next.
//!
//! They are laid end to end in one buffer. When that is full, another takes its place, and gets only
//! those that are asked for again.

use pcg_kernels::Exec;
use pcg_kernels::tape::{Lookup, Serial};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::pool::Purpose;
use crate::resident::WORD;
use crate::{Gpu, Result};

/// A new buffer has this many times the room that is needed at once, and at least so many words.
const SPARE: usize = 4;
const SMALLEST: usize = 1 << 22;

#[derive(Debug, Default)]
pub(crate) struct Shelf {
    buffer: Option<wgpu::Buffer>,
    used: usize,
    places: FxHashMap<Serial, u32>,
}

impl Gpu {
    /// A buffer that holds the tables of these lookups, and where each is, unless they cannot fit.
    pub(crate) fn stock(
        &self,
        exec: &Exec,
        lookups: &[&dyn Lookup],
    ) -> Result<Option<(wgpu::Buffer, Vec<u32>)>> {
        let serials = lookups.iter().map(|it| it.serial()).collect::<Option<Vec<_>>>();
        let Some(serials) = serials else { return Ok(None) };
        let mut tables = FxHashMap::<Serial, Vec<u32>>::default();
        // Tables are made in parallel, so not under the lock, and another thread may clear the shelf.
        loop {
            let mut shelf = self.shelf.lock();
            let room = shelf.buffer.as_ref().map(|it| (it.size() / WORD) as usize - shelf.used);
            let new = tables.iter().filter(|(serial, _)| !shelf.places.contains_key(serial));
            let fits = room.is_some_and(|room| new.map(|it| it.1.len()).sum::<usize>() <= room);
            let is_had = |it| tables.contains_key(it) || (fits && shelf.places.contains_key(it));
            let mut listed = FxHashSet::default();
            let missing =
                serials.iter().zip(lookups).filter(|(it, _)| !is_had(it) && listed.insert(*it));
            let missing = Vec::from_iter(missing);
            if !missing.is_empty() {
                drop(shelf);
                let made = exec.workers.morsels(missing.len(), 16, |places| {
                    let table =
                        |(serial, it): &(&Serial, &&dyn Lookup)| Ok((**serial, it.table(exec)?));
                    missing[places].iter().map(table).collect::<pcg_kernels::Result<Vec<_>>>()
                })?;
                tables.extend(made.into_iter().flatten());
                continue;
            }
            if !fits {
                let needed: usize = tables.values().map(Vec::len).sum();
                if needed > self.binding_words() {
                    return Ok(None);
                }
                let words = if needed == 0 { 64 } else { (SPARE * needed).max(SMALLEST) };
                let bytes = words.min(self.binding_words()) as u64 * WORD;
                *shelf = Shelf {
                    buffer: Some(self.pool.allocate(Purpose::Storage, bytes)?),
                    ..Shelf::default()
                };
            }
            let Shelf { buffer: Some(buffer), used, places } = &mut *shelf else { return Ok(None) };
            let mut added = Vec::new();
            for (serial, table) in tables {
                places.entry(serial).or_insert_with(|| {
                    added.extend(&table);
                    (*used + added.len() - table.len()) as u32
                });
            }
            if !added.is_empty() {
                self.queue.write_buffer(
                    buffer,
                    *used as u64 * WORD,
                    bytemuck::cast_slice::<u32, _>(&added),
                );
                *used += added.len();
            }
            return Ok(Some((buffer.clone(), serials.iter().map(|it| places[it]).collect())));
        }
    }
}
