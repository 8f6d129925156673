//! Joining segments into polylines. Modellers write a path's edges in any order and direction.

use std::ops::Range;

/// Segments and whole polylines, in a file's order.
#[derive(Default)]
pub(super) struct Lines {
    points: Vec<u32>,
    pieces: Vec<Range<usize>>,
}

/// The pieces that end on one point.
#[derive(Clone, Copy, Default)]
struct Meeting {
    count: u8,
    first_two: [u32; 2],
}

impl Lines {
    /// Adds a segment, or a polyline if there are more than two points.
    pub fn push(&mut self, points: impl IntoIterator<Item = u32>) {
        let start = self.points.len();
        self.points.extend(points);
        self.pieces.push(start..self.points.len());
    }

    /// The joined polylines have at least this many vertices.
    pub fn segment_count(&self) -> usize {
        self.points.len() - self.pieces.len()
    }

    /// Polylines that run on through every point where exactly two pieces end.
    ///
    /// One that was given whole keeps its direction, and takes on segments but never another such.
    /// Any other runs the way that most of its segments do, or else its first. A loop starts where its
    /// first segment does.
    pub fn joined(&self) -> Vec<Vec<u32>> {
        let meetings = self.meetings();
        let mut is_taken = vec![false; self.pieces.len()];
        let (segments, wholes): (Vec<_>, Vec<_>) =
            (0..self.pieces.len()).partition(|&piece| self.piece(piece).len() == 2);
        let mut polylines = Vec::new();
        for first in wholes.into_iter().chain(segments) {
            if std::mem::replace(&mut is_taken[first], true) {
                continue;
            }
            let mut line = self.piece(first).to_vec();
            if self.is_dot(first) {
                // It adds nothing to a line that passes through it.
                polylines.extend((meetings[line[0] as usize].count == 0).then_some((first, line)));
                continue;
            }
            let (is_segment, mut agreement) = (line.len() == 2, 1);
            for side in [1, -1] {
                agreement += side * self.extend(&mut line, &meetings, &mut is_taken);
                line.reverse();
            }
            if is_segment && agreement < 0 {
                line.reverse();
            }
            polylines.push((first, line));
        }
        polylines.sort_by_key(|&(first, _)| first);
        polylines.into_iter().map(|(_, line)| line).collect()
    }

    /// Adds segments at a line's end. Returns how many more of them point onward than back.
    fn extend(&self, line: &mut Vec<u32>, meetings: &[Meeting], is_taken: &mut [bool]) -> isize {
        let (mut at, mut agreement) = (line[line.len() - 1], 0);
        while let Meeting { count: 2, first_two } = meetings[at as usize] {
            let Some(next) = first_two.into_iter().find(|&it| !is_taken[it as usize]) else {
                break;
            };
            let &[start, end] = self.piece(next as usize) else { break };
            is_taken[next as usize] = true;
            (at, agreement) =
                if start == at { (end, agreement + 1) } else { (start, agreement - 1) };
            line.push(at);
        }
        agreement
    }

    fn meetings(&self) -> Vec<Meeting> {
        let len = self.points.iter().max().map_or(0, |&last| last as usize + 1);
        let mut meetings = vec![Meeting::default(); len];
        for piece in (0..self.pieces.len()).filter(|&piece| !self.is_dot(piece)) {
            let points = self.piece(piece);
            for end in [points[0], points[points.len() - 1]] {
                let meeting = &mut meetings[end as usize];
                if let Some(slot) = meeting.first_two.get_mut(usize::from(meeting.count)) {
                    *slot = piece as u32;
                }
                meeting.count = meeting.count.saturating_add(1);
            }
        }
        meetings
    }

    fn piece(&self, piece: usize) -> &[u32] {
        &self.points[self.pieces[piece].clone()]
    }

    /// Whether it is a segment from a point to itself.
    fn is_dot(&self, piece: usize) -> bool {
        matches!(self.piece(piece), [start, end] if start == end)
    }
}

#[cfg(test)]
mod tests {
    use pcg_kernels::hash::combine;

    use super::*;

    fn joined(pieces: &[&[u32]]) -> Vec<Vec<u32>> {
        let mut lines = Lines::default();
        pieces.iter().for_each(|piece| lines.push(piece.iter().copied()));
        lines.joined()
    }

    #[test]
    fn shuffled_segments_run_the_way_that_most_of_them_do() {
        let segment = |at: u32| if at % 3 == 1 { [at + 1, at] } else { [at, at + 1] };
        for seed in 0..8 {
            let mut segments: Vec<_> = (0..2000).map(segment).collect();
            segments.sort_by_key(|&[start, end]| combine(&[seed, start, end]));
            let pieces: Vec<_> = segments.iter().map(|it| &it[..]).collect();
            assert_eq!(joined(&pieces), [Vec::from_iter(0..=2000)]);
        }
    }

    #[test]
    fn loops_close_and_junctions_split() {
        assert_eq!(joined(&[&[1, 2], &[0, 3], &[0, 1], &[2, 3]]), [[1, 2, 3, 0, 1]]);
        let lasso = joined(&[&[0, 1], &[1, 2], &[3, 4], &[2, 3], &[4, 2]]);
        assert_eq!(lasso, [&[0, 1, 2][..], &[2, 3, 4, 2]]);
        assert_eq!(joined(&[&[0, 1], &[1, 2], &[1, 3]]), [[0, 1], [1, 2], [1, 3]]);
        assert_eq!(joined(&[&[0, 1], &[1, 1], &[1, 2], &[5, 5]]), [&[0, 1, 2][..], &[5, 5]]);
    }

    #[test]
    fn a_whole_polyline_keeps_its_direction_and_takes_on_only_segments() {
        assert_eq!(joined(&[&[0, 1], &[1, 2], &[4, 3, 2], &[4, 5]]), [[5, 4, 3, 2, 1, 0]]);
        assert_eq!(joined(&[&[0, 1, 2], &[2, 3, 4]]), [[0, 1, 2], [2, 3, 4]]);
    }
}
