//! The edges that a sweep line crosses, from the bottom up.

use glam::DVec2;

use super::ring::turn;

/// A block is broken up once it has twice this many edges.
const BLOCK: usize = 32;

/// An edge, from its earlier end to its later.
#[derive(Clone, Copy)]
pub(super) struct Crossed {
    pub from: DVec2,
    pub to: DVec2,
    pub edge: u32,
}

/// A sorted list in short blocks, so that a change moves little. Only the first can be empty.
pub(super) struct Front {
    blocks: Vec<Vec<Crossed>>,
}

impl Front {
    pub fn new() -> Self {
        Self { blocks: vec![Vec::new()] }
    }

    /// Moves past a vertex. The edges that end there are added to `ended`, and `starting` take
    /// their place. Returns the edge beneath.
    pub fn pass(
        &mut self,
        vertex: DVec2,
        ended: &mut Vec<u32>,
        starting: impl ExactSizeIterator<Item = Crossed>,
    ) -> Option<u32> {
        let is_beneath = |edge: &Crossed| turn(edge.from, edge.to, vertex) > 0.0;
        let block = self.blocks[1..].partition_point(|block| is_beneath(&block[0]));
        let place = self.blocks[block].partition_point(is_beneath);
        let beneath = place.checked_sub(1).map(|place| self.blocks[block][place].edge);

        let mut take = |edges: &[Crossed]| {
            let count = edges.iter().take_while(|edge| edge.to == vertex).count();
            ended.extend(edges[..count].iter().map(|crossed| crossed.edge));
            count
        };
        let end = place + take(&self.blocks[block][place..]);
        if end == self.blocks[block].len() {
            while let Some(next) = self.blocks.get_mut(block + 1) {
                let count = take(next);
                next.drain(..count);
                if !next.is_empty() {
                    break;
                }
                self.blocks.remove(block + 1);
            }
        }

        let edges = &mut self.blocks[block];
        if starting.len() == end - place {
            edges[place..end].iter_mut().zip(starting).for_each(|(slot, edge)| *slot = edge);
        } else {
            edges.splice(place..end, starting);
        }
        if edges.len() >= 2 * BLOCK {
            let parts: Vec<_> = edges.chunks(BLOCK).map(<[_]>::to_vec).collect();
            self.blocks.splice(block..=block, parts);
        }
        beneath
    }
}
