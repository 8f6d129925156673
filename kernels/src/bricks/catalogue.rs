//! The kinds of brick that may be laid.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::{Result, ensure, refuse};

/// Numbered entries, each a width, a depth and a height in sites. No two are equal up to a turn.
#[derive(Clone, Debug)]
pub struct Catalogue(Vec<[f64; 3]>);

/// An entry, as listed or turned.
#[derive(Debug)]
pub(super) struct Shape {
    pub width: u32,
    pub depth: u32,
    pub height: u32,
    pub entry: u32,
    pub is_turned: bool,
}

/// The shapes of one height.
#[derive(Debug)]
pub(super) struct Tier {
    pub height: u32,
    /// Those that the grid has room for, by falling area, then entry, the turned one last.
    pub shapes: Vec<Shape>,
    /// How many there are in all.
    pub count: usize,
    /// The next greater height in the catalogue.
    pub next_height: u32,
    /// The greatest [`Shape::reach`].
    pub reach: u32,
}

impl Shape {
    pub fn area(&self) -> u64 {
        u64::from(self.width) * u64::from(self.depth)
    }

    /// The most steps from side to side between two sites of one layer.
    pub fn reach(&self) -> u32 {
        (self.width - 1) + (self.depth - 1)
    }

    /// Its entry's width, depth and height.
    pub fn as_listed(&self) -> [u32; 3] {
        let Self { width, depth, height, .. } = *self;
        if self.is_turned { [depth, width, height] } else { [width, depth, height] }
    }
}

impl Catalogue {
    /// Reads the params `bricks` and `extraBricks`.
    pub fn new(bricks: &[f64], extra: &[f64]) -> Result<Self> {
        ensure!(!bricks.is_empty(), "\"bricks\" is empty; list a width, a depth and a height");
        let (mut entries, mut seen) = (Vec::new(), FxHashMap::default());
        for (param, numbers) in [("bricks", bricks), ("extraBricks", extra)] {
            let (triples, rest) = numbers.as_chunks::<3>();
            ensure!(
                rest.is_empty(),
                "{param:?} has {} numbers, but each entry takes 3: a width, a depth and a height",
                numbers.len()
            );
            if let Some(size) = numbers.iter().find(|&&size| size < 1.0 || size.fract() != 0.0) {
                refuse!("{param:?} holds {size}, but a size is a whole number of sites, 1 or more");
            }
            for &[width, depth, height] in triples {
                let key = [width.min(depth), width.max(depth), height].map(f64::to_bits);
                if let Some(earlier) = seen.insert(key, entries.len()) {
                    refuse!(
                        "{param:?} lists {width}x{depth}x{height}, which entry {earlier} already \
                         gives; remove it, as every entry is also tried turned"
                    );
                }
                entries.push([width, depth, height]);
            }
        }
        Ok(Self(entries))
    }

    /// The shapes for a grid of this size, by falling height.
    pub(super) fn tiers(&self, [wide, _, deep]: [u32; 3]) -> Vec<Tier> {
        let mut shapes = Vec::new();
        for (&sizes, entry) in self.0.iter().zip(0..) {
            // A size that saturates is still more than any grid has.
            let [width, depth, height] = sizes.map(|size| size as u32);
            shapes.push(Shape { width, depth, height, entry, is_turned: false });
            if sizes[0] != sizes[1] {
                shapes.push(Shape { width: depth, depth: width, height, entry, is_turned: true });
            }
        }
        shapes.sort_by_key(|shape| Reverse((shape.height, shape.area())));
        let mut tiers: Vec<Tier> = Vec::new();
        for shape in shapes {
            let (height, next_height) = (shape.height, tiers.last().map(|tier| tier.height));
            if next_height != Some(height) {
                let next_height = next_height.unwrap_or(u32::MAX);
                tiers.push(Tier { height, shapes: Vec::new(), count: 0, next_height, reach: 0 });
            }
            let last = tiers.len() - 1;
            let tier = &mut tiers[last];
            tier.count += 1;
            if shape.width <= wide && shape.depth <= deep {
                tier.reach = tier.reach.max(shape.reach());
                tier.shapes.push(shape);
            }
        }
        tiers
    }
}

/// The tiers that are no higher than `height`.
pub(super) fn tiers_up_to(tiers: &[Tier], height: u32) -> &[Tier] {
    &tiers[tiers.partition_point(|tier| tier.height > height)..]
}
