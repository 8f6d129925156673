//! Where a ray enters a box.

use glam::{DMat3, DVec3, Mat4};

#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
}

impl Ray {
    /// How many times its direction it goes to reach a box. That is 0 from inside.
    pub fn entry(self, [low, high]: [DVec3; 2]) -> Option<f64> {
        let (mut entry, mut exit) = (0.0, f64::INFINITY);
        for axis in 0..3 {
            let [low, high] = [low, high].map(|corner| corner[axis] - self.origin[axis]);
            let step = self.direction[axis];
            if step != 0.0 {
                let (near, far) = if step > 0.0 { (low, high) } else { (high, low) };
                // Compared, since `max` may give either of 0 and −0.
                entry = if near / step > entry { near / step } else { entry };
                exit = exit.min(far / step);
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (entry <= exit).then_some(entry)
    }

    /// The same ray in an instance's own frame, unless its scale has flattened that.
    pub fn seen_from(self, transform: &Mat4) -> Option<Self> {
        let [x, y, z, place] = [0, 1, 2, 3].map(|it| transform.col(it).truncate().as_dvec3());
        let basis = DMat3::from_cols(x, y, z);
        let inverse = (basis.determinant() != 0.0).then(|| basis.inverse())?;
        let (origin, direction) = (inverse * (self.origin - place), inverse * self.direction);
        (origin.is_finite() && direction.is_finite()).then_some(Self { origin, direction })
    }
}
