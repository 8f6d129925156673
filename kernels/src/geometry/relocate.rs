//! Copying points to new positions.

use super::{Attributes, Plane};
use crate::{Exec, Result};

impl Attributes {
    /// The listed points, with `position` as the first three planes of `P`. The planes must be of
    /// that column's type.
    pub fn gather_to(mut self, exec: &Exec, points: &[u32], position: [Plane; 3]) -> Result<Self> {
        // Uniform planes cost nothing to gather.
        self.set_position([0; 3].map(Plane::Uniform));
        let mut gathered = self.gather(exec, points)?;
        gathered.set_position(position);
        Ok(gathered)
    }

    fn set_position(&mut self, position: [Plane; 3]) {
        let planes = self.get_mut("P").into_iter().flat_map(|column| column.planes_mut());
        planes.zip(position).for_each(|(plane, new)| *plane = new);
    }
}
