//! Which sites some blocks cover, and which block each belongs to.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::lattice::Block;
use crate::meter::{Meter, Tally};
use crate::{Charge, Exec, Result, ensure};

/// The covered sites as nested stretches: slabs in y, made of strips in z, made of spans in x. Every
/// level of a slab is alike, and so is every row of a strip, so a large block takes no more room
/// than a small one.
#[derive(Default)]
pub(super) struct Cover {
    slabs: Vec<Stretch<Range<usize>>>,
    strips: Vec<Stretch<Range<usize>>>,
    spans: Vec<Span>,
    charge: Charge,
}

/// Some consecutive sites along one axis, and what is in them.
#[derive(Clone, Copy)]
pub(super) struct Stretch<T> {
    pub start: u32,
    pub end: u32,
    pub content: T,
}

pub(super) type Span = Stretch<Owner>;

#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub block: u32,
    /// How many covered sites are before the span in its row.
    pub offset: u32,
}

/// The covered sites with one y and z.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub y: u32,
    pub z: u32,
    /// The number of its first site, in scan order.
    pub first: usize,
    pub spans: &'a [Span],
}

impl Row<'_> {
    /// The number of the site at `x` in one of its spans.
    pub fn site(&self, span: &Span, x: u32) -> usize {
        self.first + (span.content.offset + (x - span.start)) as usize
    }
}

impl Cover {
    /// Gives a site in several blocks to the one of lowest rank. Refuses as soon as there are too
    /// many sites to keep `bytes_each` for.
    pub fn of_overlapping(exec: &Exec, blocks: &[Block], bytes_each: usize) -> Result<Self> {
        let mut open = BinaryHeap::new();
        Meter::elements(exec, bytes_each, "covered sites").run(|sites| {
            Self::new(exec, blocks, |members, rows, spans| {
                let first = spans.len();
                lowest_ranks(blocks, members, &mut open, spans);
                let count = row_len(&spans[first..]) as f64 * rows;
                sites.add(count.min(u32::MAX.into()) as usize)
            })
        })
    }

    /// Refuses blocks that share a site.
    pub fn of_disjoint(exec: &Exec, blocks: &[Block]) -> Result<Self> {
        Meter::elements(exec, size_of::<Span>(), "rows of bricks").run(|count| {
            Self::new(exec, blocks, |members, _, spans| {
                for pair in members.windows(2) {
                    let (one, other) = (&blocks[pair[0] as usize], &blocks[pair[1] as usize]);
                    ensure!(
                        one.high[0] <= other.low[0],
                        "the bricks of points {} and {} overlap; each site can hold one brick",
                        one.point.min(other.point),
                        one.point.max(other.point)
                    );
                }
                let mut offset = 0;
                spans.extend(members.iter().map(|&block| {
                    let Block { low, high, .. } = blocks[block as usize];
                    let content = Owner { block, offset };
                    offset += high[0] - low[0];
                    Span { start: low[0], end: high[0], content }
                }));
                count.add(members.len())
            })
        })
    }

    /// `fill` is given a strip's blocks by ascending x and its number of rows, and adds its spans.
    fn new(
        exec: &Exec,
        blocks: &[Block],
        mut fill: impl FnMut(&[u32], f64, &mut Vec<Span>) -> Result<()>,
    ) -> Result<Self> {
        let (mut cover, mut charged) = (Self::default(), 0);
        let (mut in_slab, mut in_strip) = (Sweep::along(1, blocks), Sweep::along(2, blocks));
        let all = exec.collect(blocks.len(), |block| block as u32)?;
        Meter::work(exec, "steps of overlaying boxes").run(|tally| {
            let mut waiting = &*all;
            while let Some(levels) = in_slab.advance(&mut waiting, tally)? {
                let (first_strip, mut waiting) = (cover.strips.len(), in_slab.sorted_by(2));
                while let Some(rows) = in_strip.advance(&mut waiting, tally)? {
                    let (first, count) =
                        (cover.spans.len(), levels.len() as f64 * rows.len() as f64);
                    fill(in_strip.sorted_by(0), count, &mut cover.spans)?;
                    let content = first..cover.spans.len();
                    cover.strips.push(Stretch { start: rows.start, end: rows.end, content });
                    let bytes = size_of_val(&*cover.spans) + 2 * size_of_val(&*cover.strips);
                    if bytes > charged {
                        charged = 2 * bytes;
                        cover.charge = Charge::default();
                        cover.charge = exec.charge(charged)?;
                    }
                }
                let content = first_strip..cover.strips.len();
                cover.slabs.push(Stretch { start: levels.start, end: levels.end, content });
            }
            Ok(())
        })?;
        Ok(cover)
    }

    /// How many sites are covered.
    pub fn sites(&self) -> usize {
        let in_strip = |strip: &Stretch<Range<usize>>| {
            (strip.end - strip.start) as usize * row_len(&self.spans[strip.content.clone()])
        };
        let in_slab = |slab: &Stretch<Range<usize>>| {
            let level: usize = self.strips[slab.content.clone()].iter().map(in_strip).sum();
            (slab.end - slab.start) as usize * level
        };
        self.slabs.iter().map(in_slab).sum()
    }

    /// The rows that have a covered site, in scan order.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let levels =
            self.slabs.iter().flat_map(|slab| (slab.start..slab.end).map(move |y| (y, slab)));
        let strips = levels.flat_map(|(y, slab)| {
            self.strips[slab.content.clone()].iter().map(move |strip| (y, strip))
        });
        let rows =
            strips.flat_map(|(y, strip)| (strip.start..strip.end).map(move |z| (y, z, strip)));
        rows.scan(0, |next, (y, z, strip)| {
            let (spans, first) = (&self.spans[strip.content.clone()], *next);
            *next += row_len(spans);
            Some(Row { y, z, first, spans })
        })
    }

    /// The x, y and z of some ascending sites, and the block that each belongs to.
    pub fn locate(
        &self,
        sites: impl IntoIterator<Item = usize>,
    ) -> impl Iterator<Item = ([u32; 3], u32)> {
        let spans = self.rows().flat_map(|row| row.spans.iter().map(move |span| (row, span)));
        let mut spans = spans.peekable();
        sites.into_iter().map_while(move |site| {
            while spans.next_if(|(row, span)| row.site(span, span.end) <= site).is_some() {}
            let (row, span) = spans.peek()?;
            let x = span.start + (site - row.site(span, span.start)) as u32;
            Some(([x, row.y, row.z], span.content.block))
        })
    }

    /// Visits, once each, the pairs of disjoint blocks of which the second stands on the first.
    pub fn links(
        &self,
        blocks: &[Block],
        tally: &mut Tally,
        mut visit: impl FnMut([u32; 2]),
    ) -> Result<()> {
        for pair in self.slabs.windows(2).filter(|pair| pair[0].end == pair[1].start) {
            let [lower, upper] = [0, 1].map(|side| &self.strips[pair[side].content.clone()]);
            for (lower, upper, rows) in overlaps(lower, upper) {
                let [lower, upper] = [lower, upper].map(|strip| &self.spans[strip.content.clone()]);
                tally.add(lower.len() + upper.len())?;
                for (lower, upper, _) in overlaps(lower, upper) {
                    let link = [lower.content.block, upper.content.block];
                    let [one, other] = link.map(|block| blocks[block as usize].low[2]);
                    if link[0] != link[1] && rows.start == one.max(other) {
                        visit(link);
                    }
                }
            }
        }
        Ok(())
    }
}

/// Each two stretches that share sites, out of two ascending lists, with those sites.
pub(super) fn overlaps<'a, T>(
    mut ones: &'a [Stretch<T>],
    mut others: &'a [Stretch<T>],
) -> impl Iterator<Item = (&'a Stretch<T>, &'a Stretch<T>, Range<u32>)> {
    std::iter::from_fn(move || {
        loop {
            let (one, other) = (ones.first()?, others.first()?);
            let shared = one.start.max(other.start)..one.end.min(other.end);
            ones = &ones[usize::from(one.end == shared.end)..];
            others = &others[usize::from(other.end == shared.end)..];
            if !shared.is_empty() {
                return Some((one, other, shared));
            }
        }
    })
}

fn row_len(spans: &[Span]) -> usize {
    spans.last().map_or(0, |last| (last.content.offset + (last.end - last.start)) as usize)
}

/// Adds the spans of a row of `waiting` blocks, which ascend in x. `open` is empty before and after.
fn lowest_ranks(
    blocks: &[Block],
    mut waiting: &[u32],
    open: &mut BinaryHeap<Reverse<(u32, u32)>>,
    spans: &mut Vec<Span>,
) {
    let next_start = |waiting: &[u32]| waiting.first().map(|&block| blocks[block as usize].low[0]);
    let (mut start, mut offset) = (0, 0);
    loop {
        while next_start(waiting) == Some(start) {
            open.push(Reverse((blocks[waiting[0] as usize].rank, waiting[0])));
            waiting = &waiting[1..];
        }
        while open.peek().is_some_and(|top| blocks[top.0.1 as usize].high[0] <= start) {
            open.pop();
        }
        start = match (open.peek(), next_start(waiting)) {
            (None, None) => return,
            (None, Some(next)) => next,
            (Some(&Reverse((_, block))), next) => {
                let end = blocks[block as usize].high[0].min(next.unwrap_or(u32::MAX));
                spans.push(Span { start, end, content: Owner { block, offset } });
                offset += end - start;
                end
            }
        };
    }
}

/// A plane that moves along an axis, and the blocks that it cuts.
struct Sweep<'a> {
    axis: usize,
    blocks: &'a [Block],
    cut: Vec<u32>,
    place: u32,
}

impl<'a> Sweep<'a> {
    fn along(axis: usize, blocks: &'a [Block]) -> Self {
        Self { axis, blocks, cut: Vec::new(), place: 0 }
    }

    /// Moves on to the next stretch in which it cuts some blocks, and the same ones throughout. It
    /// takes those that it reaches from `waiting`, where they ascend along its axis.
    fn advance(&mut self, waiting: &mut &[u32], tally: &mut Tally) -> Result<Option<Range<u32>>> {
        let (axis, blocks) = (self.axis, self.blocks);
        let low = |&block: &u32| blocks[block as usize].low[axis];
        let high = |&block: &u32| blocks[block as usize].high[axis];
        self.cut.retain(|block| high(block) > self.place);
        let start = match waiting.first() {
            _ if !self.cut.is_empty() => self.place,
            Some(block) => low(block),
            None => return Ok(None),
        };
        let reached = waiting.iter().take_while(|&block| low(block) == start).count();
        self.cut.extend(&waiting[..reached]);
        *waiting = &waiting[reached..];
        self.place =
            self.cut.iter().map(high).fold(waiting.first().map_or(u32::MAX, low), u32::min);
        tally.add(self.cut.len())?;
        Ok(Some(start..self.place))
    }

    /// The cut blocks, ascending along another axis. Most are in order from the last stretch, which
    /// the stable sort makes use of.
    fn sorted_by(&mut self, axis: usize) -> &[u32] {
        self.cut.sort_by_key(|&block| self.blocks[block as usize].low[axis]);
        &self.cut
    }
}
