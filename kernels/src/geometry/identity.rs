//! What an element is, apart from where it stands in its list.
//!
//! Randomness and tie-breaks are keyed on identity, so filtering or reordering changes neither. A
//! point's identity is a hash of its position and seed or, once it has an [id](super::ids), the low
//! word of that. In cell space the position is its place on the grid: see [`Frame::key`].

use super::ids::{self, Ids};
use super::{Attributes, Column, Frame, Geometry, Numbers};
use crate::hash::{self, bits, combine, wrap};
use crate::isa::BLOCK;
use crate::memory::Buffer;
use crate::sort::sort_by;
use crate::{Exec, Fault, MORSEL, Result};

/// The `P` and `seed` columns that identity is made of, or why they will not do.
pub fn sources(points: &Attributes) -> Result<(&Column, Option<&Column>)> {
    let explain = |fault| Fault::Refused(format!("points have no identity: {fault}"));
    let position = points.require_vector("P").map_err(explain)?;
    let seed = points.get("seed").map(|_| points.require_scalar("seed"));
    Ok((position, seed.transpose().map_err(explain)?))
}

/// The four words that each point's identity hashes: the bits of its position, and its seed. Those of a
/// point with an id are that id's.
#[derive(Clone, Copy, Debug)]
pub struct Keys<'a>([Numbers<'a>; 4], Option<Ids<'a>>, Option<&'a Frame>);

impl<'a> Keys<'a> {
    /// Refuses unusable `P` or `seed` columns, but only if there is a point.
    pub fn new(exec: &Exec<'a>, points: &'a Attributes) -> Result<Self> {
        let zero = Numbers::Constant(0.0);
        if points.is_empty() || points.has_ids() {
            return Ok(Self([zero; 4], points.ids(), None));
        }
        let (position, seed) = sources(points)?;
        let [x, y, z] = position.vectors().0;
        Ok(Self([x, y, z, seed.map_or(zero, |seed| seed.numbers(0))], None, exec.frame))
    }

    /// One point's words. With its identity before them and its index after, they are the key of the
    /// canonical order.
    #[inline]
    pub fn get(&self, point: usize) -> [u32; 4] {
        if let Some([low, high]) = self.1.map(|all| ids::words(all.get(point))) {
            return [low, high, 0, 0];
        }
        let [x, y, z, seed] = self.0.map(|numbers| numbers.get(point));
        let frame = self.2.unwrap_or(&Frame::WORLD);
        [frame.key(0, x), frame.key(1, y), frame.key(2, z), wrap(seed)]
    }

    #[inline(always)]
    fn read(&self, key: usize, start: usize, out: &mut [u32]) {
        match (self.0[key], key) {
            (axis, 0..3) if let Some(frame) = self.2 => {
                out.iter_mut()
                    .zip(start..)
                    .for_each(|(word, it)| *word = frame.key(key, axis.get(it)));
            }
            (Numbers::F32(axis), 0..3) => {
                out.iter_mut().zip(&axis[start..]).for_each(|(word, &x)| *word = bits(x));
            }
            (Numbers::U32(seeds), 3) => out.copy_from_slice(&seeds[start..start + out.len()]),
            (Numbers::Constant(_), _) => out.fill(self.get(start)[key]),
            _ => out.iter_mut().zip(start..).for_each(|(word, point)| *word = self.get(point)[key]),
        }
    }
}

/// The identity of every point.
pub fn points(exec: &Exec, points: &Attributes) -> Result<Buffer<u32>> {
    if let Some(all) = points.ids() {
        return exec.collect(points.len(), |point| ids::words(all.get(point))[0]);
    }
    let keys = Keys::new(exec, points)?;
    let mut identities = exec.buffer(points.len())?;
    exec.workers.chunks(&mut identities, MORSEL, |start, part: &mut [u32]| {
        exec.isa.run(
            #[inline(always)]
            || {
                let mut words = [[0; BLOCK]; 4];
                for (block, start) in part.chunks_mut(BLOCK).zip((start..).step_by(BLOCK)) {
                    for (key, words) in words.iter_mut().enumerate() {
                        keys.read(key, start, &mut words[..block.len()]);
                    }
                    for (lane, identity) in block.iter_mut().enumerate().take(BLOCK) {
                        *identity = combine(&[
                            words[0][lane],
                            words[1][lane],
                            words[2][lane],
                            words[3][lane],
                        ]);
                    }
                }
            },
        );
        Ok::<_, Fault>(())
    })?;
    Ok(identities)
}

/// Hashes identities whatever their order, keeping repeats. It sorts them.
pub fn fold(identities: &mut [u32]) -> u32 {
    identities.sort_unstable();
    hash::chain(identities.iter().copied())
}

/// The identity of every primitive: the [`fold`] of its vertices' points.
pub fn primitives(exec: &Exec, geometry: &Geometry) -> Result<Buffer<u32>> {
    let topology = geometry.topology();
    if topology.starts.is_empty() {
        return Ok(Buffer::default());
    }
    let identities = points(exec, geometry.points())?;
    let identities = &*identities;
    exec.collect(topology.starts.len(), |primitive| {
        let corners = topology.points(primitive).iter().map(|&point| identities[point as usize]);
        fold(&mut corners.collect::<smallvec::SmallVec<[u32; 16]>>())
    })
}

/// The points' indices in the order that does not depend on their arrival: by identity, then by
/// [`Keys`], then by index.
pub fn canonical_order(exec: &Exec, cloud: &Attributes) -> Result<Buffer<u32>> {
    let (keys, identities) = (Keys::new(exec, cloud)?, points(exec, cloud)?);
    let identities = &*identities;
    let mut order = exec.collect(cloud.len(), |i| u64::from(identities[i]) << 32 | i as u64)?;
    sort_by(exec, &mut order, u64::cmp)?;
    for tied in order.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|tied| tied.len() > 1) {
        tied.sort_by_key(|&entry| keys.get(entry as u32 as usize));
    }
    let order = &*order;
    exec.collect(order.len(), |rank| order[rank] as u32)
}

/// Each point's place in `order`, which lists every point once.
pub fn ranks(exec: &Exec, order: &[u32]) -> Result<Buffer<u32>> {
    let mut ranks = exec.buffer(order.len())?;
    let slots = &mut *ranks;
    order.iter().zip(0..).for_each(|(&point, rank)| slots[point as usize] = rank);
    Ok(ranks)
}
