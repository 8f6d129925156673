//! Splitting the elements of a domain by the value of an attribute.

use pcg_scheduler::Workers;
use rustc_hash::FxHashMap;

use super::{Attributes, Column, Plane};
use crate::memory::Buffer;
use crate::{Exec, MORSEL, Result};

impl Attributes {
    /// One part for each distinct word of `keys`, in order of first appearance. Each has every column,
    /// and its elements in their order.
    pub fn partition(&self, exec: &Exec, keys: &Plane) -> Result<Vec<Self>> {
        let (keys, mut numbers, mut sizes) = (keys.words(), FxHashMap::default(), Vec::new());
        let mut homes: Buffer<u32> = exec.buffer(self.len())?;
        for (element, home) in homes.iter_mut().enumerate() {
            if element % MORSEL == 0 {
                exec.check()?;
            }
            *home = *numbers.entry(keys.get(element)).or_insert_with(|| {
                sizes.push(0);
                sizes.len() as u32 - 1
            });
            sizes[*home as usize] += 1;
        }
        // A part has a cost of its own, however few elements it holds.
        exec.admit(sizes.len() as f64, size_of_val(self.columns()), "groups")?;
        let _parts = exec.charge(sizes.len() * self.bytes_when_empty() + self.value_bytes())?;

        // Each plane is read once, in order. Gathering part by part would sweep it for every part.
        let deal = |words: &[u32]| {
            let parts = sizes.iter().map(|&size| Buffer::new(size));
            let mut parts = parts.collect::<Result<Vec<Buffer<u32>>>>()?;
            let mut slots: Vec<_> = parts.iter_mut().map(|part| part.iter_mut()).collect();
            for (&home, &word) in homes.iter().zip(words) {
                if let Some(slot) = slots[home as usize].next() {
                    *slot = word;
                }
            }
            Ok(parts.into_iter())
        };
        let workers = if self.len() > MORSEL { exec.workers } else { Workers::inline() };
        let planes = self.columns().iter().flat_map(Column::planes);
        let dealt: Result<_> =
            workers.map(planes, |plane| plane.words().dense().map(deal).transpose());
        let mut dealt = dealt?;

        let part = |&size: &usize| {
            exec.check()?;
            let mut dealt = dealt.iter_mut().map(|parts| parts.as_mut().and_then(Iterator::next));
            let mut part = self.map(size, |column| {
                let planes = column.planes().iter().zip(&mut dealt);
                Ok(column.with_planes(
                    planes.map(|(whole, own)| own.map_or_else(|| whole.clone(), Plane::from)),
                ))
            })?;
            part.mark_ids(self.has_ids());
            Ok(part)
        };
        sizes.iter().map(part).collect()
    }
}
