//! Positions in f64, kept beside `P` for the levels that are in cell space.

use std::sync::Arc;

use glam::DVec3;
use pcg_kernels::geometry as planar;
use pcg_kernels::{Charge, Exec, Result};

/// One for each point. Nothing that changes the points or their `P` may keep them.
#[derive(Debug)]
pub(super) struct PrecisePositions {
    pub positions: Vec<DVec3>,
    charge: Charge,
}

impl PrecisePositions {
    /// Nothing if `P` says as much. A coordinate that is not finite stands for the one in `P`.
    pub fn of(geometry: &planar::Geometry, mut positions: Vec<DVec3>) -> Option<Arc<Self>> {
        let points = geometry.points();
        let narrow = points.require_vector("P").ok()?.vectors();
        if positions.len() != points.len() {
            return None;
        }
        let mut says_more = false;
        for (point, position) in positions.iter_mut().enumerate() {
            let (narrow, is_given) = (narrow.get(point), position.is_finite_mask());
            says_more |= (is_given & position.cmpne(narrow)).any();
            *position = DVec3::select(is_given, *position, narrow);
        }
        says_more.then(|| {
            positions.shrink_to_fit();
            Arc::new(Self { positions, charge: Charge::default() })
        })
    }

    pub fn charge(&self, exec: &Exec) -> Result<()> {
        self.charge.set(exec, || Ok(size_of_val(&*self.positions)))
    }
}
