//! From the arcs of a shaken outline to the verified faces of the true one.

use glam::{DMat3, DVec2, DVec3};

use super::Skeleton;
use crate::polygons::ring::sides;
use crate::polygons::triangulate;
use crate::{Exec, Result};

/// Holds a node back along a direction that its planes hardly fix.
const DAMPING: f64 = 0.01;
/// Each leaves about a fiftieth of a node's error.
const REFINEMENTS: usize = 4;

impl Skeleton {
    /// Fills each face with triangles. Returns false if the arcs do not close one.
    pub(super) fn fill(&mut self, exec: &Exec) -> Result<bool> {
        let both =
            |arc: &super::Arc| [(arc.faces[0], arc.from, arc.to), (arc.faces[1], arc.to, arc.from)];
        let mut steps: Vec<_> = self.arcs.iter().flat_map(both).collect();
        steps.sort_unstable();
        for steps in steps.chunk_by(|a, b| a.0 == b.0) {
            let face = steps[0].0;
            let mut ring = vec![self.lines[face].after];
            for place in 0..steps.len() {
                let Ok(step) = steps.binary_search_by_key(&ring[place], |step| step.1) else {
                    return Ok(false);
                };
                ring.push(steps[step].2);
            }
            if let [a, b, c] = ring[..] {
                self.triangles.push((face, [a, b, c]));
                continue;
            }
            let corners: Vec<_> = ring.iter().map(|&node| self.nodes[node].truncate()).collect();
            let triangles = triangulate(exec, &corners, std::slice::from_ref(&(0..ring.len())))?;
            let named = |triangle: [u32; 3]| (face, triangle.map(|corner| ring[corner as usize]));
            self.triangles.extend(triangles.into_iter().map(named));
        }
        Ok(true)
    }

    /// Shrinks the arcs that are shorter than `weld` to nothing, and moves each node, which is
    /// measured from `origin`, to where the true planes of its faces meet.
    pub(super) fn settle(&mut self, origin: DVec2, weld: f64) {
        let welded = self.welded(weld);
        for (_, triangle) in &mut self.triangles {
            *triangle = triangle.map(|node| welded[node]);
        }
        self.triangles.retain(|&(_, [a, b, c])| a != b && b != c && c != a);

        self.nodes.iter_mut().for_each(|node| *node += origin.extend(0.0));
        let faces = self.triangles.iter().flat_map(|&(face, nodes)| nodes.map(|node| (node, face)));
        let mut faces: Vec<_> = faces.collect();
        faces.sort_unstable();
        faces.dedup();
        for faces in faces.chunk_by(|a, b| a.0 == b.0) {
            let node = faces[0].0;
            self.nodes[node] = match self.lines.get(node) {
                Some(line) => line.start.extend(0.0),
                None => self.refined(self.nodes[node], faces.iter().map(|it| it.1)),
            };
        }
        for (node, &kept) in welded.iter().enumerate() {
            self.nodes[node] = self.nodes[kept];
        }
    }

    /// The node that stands for each. Every corner stands for itself.
    fn welded(&self, weld: f64) -> Vec<usize> {
        let mut kept: Vec<_> = (0..self.nodes.len()).collect();
        for arc in &self.arcs {
            let [from, to] = [arc.from, arc.to].map(|mut node| {
                while kept[node] != node {
                    kept[node] = kept[kept[node]];
                    node = kept[node];
                }
                node
            });
            if from.max(to) >= self.lines.len() && self.nodes[from].distance(self.nodes[to]) < weld
            {
                kept[from.max(to)] = from.min(to);
            }
        }
        (0..kept.len()).for_each(|node| kept[node] = kept[kept[node]]);
        kept
    }

    /// The point near `node` that best fits the planes of some faces, by damped least squares.
    fn refined(&self, mut node: DVec3, faces: impl Iterator<Item = usize> + Clone) -> DVec3 {
        let planes =
            faces.map(|face| &self.lines[face]).map(|it| (it, it.along.perp().extend(-1.0)));
        let mut normal = DMat3::from_diagonal(DVec3::splat(DAMPING));
        for (_, row) in planes.clone() {
            normal += DMat3::from_cols(row * row.x, row * row.y, row * row.z);
        }
        let inverse = normal.inverse();
        for _ in 0..REFINEMENTS {
            let pulls =
                planes.clone().map(|(it, row)| row * (node.z - it.distance(node.truncate())));
            node += inverse * pulls.sum::<DVec3>();
        }
        node
    }

    /// Whether, to within `slack`, each triangle lies in its face's plane, above the ground, and
    /// faces up, and whether they close up into a surface whose only border is the outline. Such a
    /// surface covers each point of the polygon exactly once.
    pub(super) fn is_roof(&self, slack: f64) -> bool {
        let is_sound = |&(face, triangle): &(usize, [usize; 3])| {
            let nodes = triangle.map(|node| self.nodes[node]);
            let is_on_plane = |node: &DVec3| {
                (self.lines[face].distance(node.truncate()) - node.z).abs() <= slack
                    && node.z >= -slack
            };
            let [a, b, c] = nodes.map(DVec3::truncate);
            let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
            nodes.iter().all(is_on_plane) && (b - a).perp_dot(c - a) >= -slack * longest
        };
        let eaves = self.lines.iter().enumerate().map(|(corner, line)| (line.after, corner));
        let mut forward: Vec<_> =
            self.triangles.iter().flat_map(|(_, nodes)| sides(nodes)).chain(eaves).collect();
        let mut backward: Vec<_> = forward.iter().map(|&(from, to)| (to, from)).collect();
        forward.sort_unstable();
        backward.sort_unstable();
        forward == backward && self.triangles.iter().all(is_sound)
    }
}
