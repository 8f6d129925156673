//! The triangles that marching tetrahedra puts in a cube.

use std::sync::LazyLock;

/// The edges of all six tetrahedra: the cube's 12, a diagonal of each face, and one through it.
pub(super) const CUBE_EDGES: usize = 19;

/// A cube's corners are numbered `dx + 2 dy + 4 dz`, and its tetrahedra share the diagonal 0–7.
const TETRAHEDRA: [[u8; 4]; 6] =
    [[0, 1, 3, 7], [0, 3, 2, 7], [0, 2, 6, 7], [0, 6, 4, 7], [0, 4, 5, 7], [0, 5, 1, 7]];

/// Two corners of a tetrahedron.
type Edge = [usize; 2];

/// The triangles of a tetrahedron, given a bit for each solid corner.
const fn cuts(solid: u8) -> &'static [[Edge; 3]] {
    const AB: Edge = [0, 1];
    const AC: Edge = [0, 2];
    const AD: Edge = [0, 3];
    const BC: Edge = [1, 2];
    const BD: Edge = [1, 3];
    const CD: Edge = [2, 3];
    match solid {
        0b0001 | 0b1110 => &[[AB, AC, AD]],
        0b0010 | 0b1101 => &[[AB, BC, BD]],
        0b0100 | 0b1011 => &[[AC, BC, CD]],
        0b1000 | 0b0111 => &[[AD, BD, CD]],
        0b0011 | 0b1100 => &[[AC, AD, BD], [AC, BD, BC]],
        0b0101 | 0b1010 => &[[AB, AD, CD], [AB, CD, BC]],
        0b1001 | 0b0110 => &[[AB, AC, CD], [AB, CD, BD]],
        _ => &[],
    }
}

/// What one pattern of solid corners gives in a whole cube.
#[derive(Clone, Copy)]
pub(super) struct Case {
    edges: [[u8; 2]; CUBE_EDGES],
    edge_count: u8,
    triangles: [[u8; 3]; 12],
    triangle_count: u8,
}

impl Case {
    const EMPTY: Self = Self {
        edges: [[0; 2]; CUBE_EDGES],
        edge_count: 0,
        triangles: [[0; 3]; 12],
        triangle_count: 0,
    };

    fn new(solid: u8) -> Self {
        let mut case = Self::EMPTY;
        for corners in TETRAHEDRA {
            let pattern = (0..4).map(|k| (solid >> corners[k] & 1) << k).sum();
            for cut in cuts(pattern) {
                let triangle = cut.map(|[from, to]| case.edge(corners[from], corners[to]));
                case.triangles[usize::from(case.triangle_count)] = triangle;
                case.triangle_count += 1;
            }
        }
        case
    }

    /// The crossed edges, each once, lower corner first.
    #[inline]
    pub fn edges(&self) -> &[[u8; 2]] {
        &self.edges[..self.edge_count.into()]
    }

    /// The triangles, as places among the [`edges`](Self::edges).
    #[inline]
    pub fn triangles(&self) -> &[[u8; 3]] {
        &self.triangles[..self.triangle_count.into()]
    }

    fn edge(&mut self, from: u8, to: u8) -> u8 {
        let (edge, count) = ([from.min(to), from.max(to)], usize::from(self.edge_count));
        self.edges[..count].iter().position(|&known| known == edge).unwrap_or_else(|| {
            self.edges[count] = edge;
            self.edge_count += 1;
            count
        }) as u8
    }
}

/// The case of each pattern, which has a bit for each solid corner.
pub(super) static CASES: LazyLock<[Case; 256]> =
    LazyLock::new(|| std::array::from_fn(|solid| Case::new(solid as u8)));
