//! A set of positions that is searched while it grows.

use std::ops::ControlFlow;

use glam::DVec3;

use crate::spatial::{Aabb, Bvh};
use crate::{Exec, Result};

/// The most positions that wait outside any tree.
const LOOSE: usize = 32;
/// A tree is rebuilt with the newer positions unless it has this many times more than they.
const TIER: usize = 8;

/// Positions in a few trees of falling size, so that no spread of them makes a search slow.
#[derive(Default)]
pub(super) struct PlacedPoints {
    positions: Vec<DVec3>,
    /// Each with its first position. Together they hold all those before `first_loose`.
    trees: Vec<(usize, Bvh)>,
    first_loose: usize,
}

impl PlacedPoints {
    pub fn add(&mut self, exec: &Exec, position: DVec3) -> Result<()> {
        self.positions.extend(position.is_finite().then_some(position));
        let (mut first, len) = (self.first_loose, self.positions.len());
        if len - first < LOOSE {
            return Ok(());
        }
        while let Some((start, _)) =
            self.trees.pop_if(|&mut (start, _)| first - start < TIER * (len - first))
        {
            first = start;
        }
        let newest = &self.positions[first..];
        self.trees.push((first, Bvh::new(exec, newest.len(), |i| Some(Aabb::at(newest[i])))?));
        self.first_loose = len;
        Ok(())
    }

    /// Whether any position is strictly within `distance` of `centre`.
    pub fn is_near(&self, centre: DVec3, distance: f64) -> bool {
        let squared = distance * distance;
        let is_near = |position: &DVec3| (*position - centre).length_squared() < squared;
        let in_tree = |(first, tree): &(usize, Bvh)| {
            let visit = |item: u32| match is_near(&self.positions[first + item as usize]) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            };
            tree.visit(|_, bounds| bounds.distance_squared(centre) < squared, visit).is_break()
        };
        centre.is_finite()
            && (self.trees.iter().any(in_tree)
                || self.positions[self.first_loose..].iter().any(is_near))
    }
}
