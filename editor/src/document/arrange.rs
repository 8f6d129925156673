//! The size of a node, and the automatic layout.
//!
//! Nodes go in columns, so that wires run to the right. Real graphs are long chains, so the columns
//! wrap into bands like lines of text.

use std::collections::HashMap;

use pcg_engine::glam::{Vec2, vec2};

use super::{Node, Wire};

pub const NODE_WIDTH: f32 = 132.0;
pub const TITLE_HEIGHT: f32 = 38.0;
pub const PIN_PITCH: f32 = 16.0;
pub(super) const ROW_GAP: f32 = 22.0;
const COLUMN_PITCH: f32 = NODE_WIDTH + 34.0;
const BAND_GAP: f32 = 8.0;
/// The width of a layout over its height, which suits the lower part of a window.
const ASPECT: f32 = 4.2;
const WINDOW_ASPECT: f32 = 1.8;
pub(super) const MOST_BELOW_SCENE: usize = 60;
/// Shorter chains are easier to read in one line.
const LEAST_WRAP: usize = 8;

/// Of a node with so many pins on its longer side.
pub(super) fn node_size(pins: usize) -> Vec2 {
    vec2(NODE_WIDTH, TITLE_HEIGHT + pins as f32 * PIN_PITCH + 6.0)
}

/// A position for each node. Wires to other nodes do not count.
pub(super) fn arrange(nodes: &[&Node], wires: &[Wire]) -> Vec<Vec2> {
    let places: HashMap<_, usize> = nodes.iter().map(|node| &node.id).zip(0..).collect();
    let mut sources = vec![Vec::new(); places.len()];
    let mut targets = sources.clone();
    let ends = |wire: &Wire| Some((*places.get(&wire.from.node)?, *places.get(&wire.to.node)?));
    for (from, to) in wires.iter().filter_map(ends) {
        sources[to].push(from);
        targets[from].push(to);
    }
    // Nearly every node has one or two pins a side. Giving them equal room keeps rows straight.
    let heights = nodes.iter().map(|node| node.size().y.max(node_size(2).y) + ROW_GAP);
    let heights: Vec<_> = heights.collect();
    // A large graph is read with the whole window to itself.
    let is_large = nodes.len() > MOST_BELOW_SCENE;
    let aspect = if is_large { WINDOW_ASPECT } else { ASPECT };
    // Its unconnected parts follow one another, since side by side they would mix in every band.
    let parts = if is_large { parts(&sources, &targets) } else { vec![(0..nodes.len()).collect()] };
    let depths = depths(&sources, &targets);
    let columns = Vec::from_iter(parts.into_iter().flat_map(|mut part| {
        part.sort_by_key(|&node| (depths[node], node));
        Vec::from_iter(part.chunk_by(|&a, &b| depths[a] == depths[b]).map(<[_]>::to_vec))
    }));
    let size = |wrap| {
        let positions = stack(&columns, wrap, &sources, &heights);
        let corners = positions.iter().zip(&heights).map(|(at, &it)| *at + vec2(COLUMN_PITCH, it));
        let size = corners.fold(Vec2::ZERO, Vec2::max);
        (size.x.max(size.y * aspect), positions)
    };
    // Steps of a tenth keep huge graphs quick.
    let wider = |&wrap: &usize| (wrap < columns.len()).then_some(wrap + wrap.div_ceil(10));
    let wraps = std::iter::successors(Some(LEAST_WRAP), wider);
    wraps.map(size).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1
}

/// The sets of nodes that wires join.
fn parts(sources: &[Vec<usize>], targets: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut seen = vec![false; sources.len()];
    let mut is_new = |node: usize| !std::mem::replace(&mut seen[node], true);
    let part = |first: usize| {
        let (mut part, mut next) = (vec![is_new(first).then_some(first)?], 0);
        while let Some(&node) = part.get(next) {
            next += 1;
            part.extend(sources[node].iter().chain(&targets[node]).filter(|&&it| is_new(it)));
        }
        Some(part)
    };
    (0..sources.len()).filter_map(part).collect()
}

/// The column of each node. A side branch is drawn up next to the node that it feeds.
fn depths(sources: &[Vec<usize>], targets: &[Vec<usize>]) -> Vec<usize> {
    let mut waiting: Vec<_> = sources.iter().map(Vec::len).collect();
    let mut order: Vec<_> = (0..sources.len()).filter(|&node| waiting[node] == 0).collect();
    let (mut column, mut next) = (vec![0; sources.len()], 0);
    while let Some(&node) = order.get(next) {
        next += 1;
        for &target in &targets[node] {
            column[target] = column[target].max(column[node] + 1);
            waiting[target] -= 1;
            order.extend((waiting[target] == 0).then_some(target));
        }
    }
    for &node in order.iter().rev() {
        let latest = targets[node].iter().map(|&target| column[target] - 1).min();
        column[node] = latest.unwrap_or(column[node]);
    }
    column
}

/// Places each node as nearly level with its sources in the same band as the others leave room for.
fn stack(
    columns: &[Vec<usize>],
    wrap: usize,
    sources: &[Vec<usize>],
    heights: &[f32],
) -> Vec<Vec2> {
    let (mut positions, mut top) = (vec![Vec2::ZERO; heights.len()], 0.0);
    for band in columns.chunks(wrap) {
        let tallest = band.iter().map(|column| column.iter().map(|&node| heights[node]).sum());
        let bottom = top + tallest.fold(0.0, f32::max);
        for (place, column) in band.iter().enumerate() {
            let level = |node: usize| {
                let levels = sources[node].iter().map(|&source| positions[source].y);
                levels.reduce(f32::min).unwrap_or(f32::INFINITY)
            };
            let mut column: Vec<_> = column.iter().map(|&node| (level(node), node)).collect();
            column.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut left: f32 = column.iter().map(|&(_, node)| heights[node]).sum();
            let mut y = top;
            for (level, node) in column {
                if level.is_finite() {
                    y = y.max(level.min(bottom - left));
                }
                positions[node] = vec2(place as f32 * COLUMN_PITCH, y);
                y += heights[node];
                left -= heights[node];
            }
        }
        top = bottom + BAND_GAP;
    }
    positions
}
