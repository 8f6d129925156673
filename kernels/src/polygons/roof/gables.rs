//! Turning hip ends into gables.

use glam::DVec3;

use crate::polygons::skeleton::Skeleton;

/// The sine of the least turn at each corner of a gable: 30°.
const LEAST_TURN: f64 = 0.5;
/// The cosine of the least turn at both together: 135°. Less would make a dormer of a bay's side.
const LEAST_RETURN: f64 = -0.7;

/// An upright triangle, counter-clockwise from outside.
pub(super) struct Gable {
    pub edge: usize,
    pub corners: [DVec3; 3],
}

/// Gives each triangular face at the end of a wing to its two neighbours, which meet in a ridge
/// above it. Returns the walls beneath, which stand `overhang` in from the eaves.
///
/// Of two such faces side by side, as on a square, the narrower becomes the gable.
pub(super) fn raise(skeleton: &mut Skeleton, overhang: f64) -> Vec<Gable> {
    let Skeleton { lines, nodes, triangles, .. } = skeleton;
    let apex = |face: &[(usize, [usize; 3])]| match *face {
        [(edge, corners)] => {
            let apex = corners.into_iter().find(|&it| it != edge && it != lines[edge].after)?;
            (nodes[apex].z > overhang).then_some((edge, apex))
        }
        _ => None,
    };
    let mut ends: Vec<_> = triangles.chunk_by(|a, b| a.0 == b.0).filter_map(apex).collect();
    ends.sort_by(|a, b| lines[a.0].length.total_cmp(&lines[b.0].length));

    let (mut gables, mut is_gable) = (Vec::new(), vec![false; lines.len()]);
    for (edge, apex) in ends {
        let line = lines[edge];
        let (arriving, leaving) = (lines[line.before].along, lines[line.after].along);
        let (rise, fall) = (arriving.perp_dot(line.along), line.along.perp_dot(leaving));
        let returns = arriving.dot(leaving) <= LEAST_RETURN || arriving.perp_dot(leaving) < 0.0;
        if !returns || rise.min(fall) < LEAST_TURN || is_gable[line.before] || is_gable[line.after]
        {
            continue;
        }
        is_gable[edge] = true;
        let (run, peak) = (line.length * fall / (rise + fall), nodes.len());
        nodes.push((line.start + line.along * run).extend(run * rise));
        triangles.push((line.before, [edge, peak, apex]));
        triangles.push((line.after, [peak, line.after, apex]));
        let inset =
            |node: usize| nodes[node] + (nodes[apex] - nodes[node]) * (overhang / nodes[apex].z);
        gables.push(Gable { edge, corners: [edge, line.after, peak].map(inset) });
    }
    triangles.retain(|&(face, _)| !is_gable[face]);
    triangles.sort_by_key(|&(face, _)| face);
    gables
}
