//! The searches of a cloud among itself that a device can make, over bare planes.

use super::{Neighbourhood, PairDistance, Spacing};
use crate::geometry::{Attributes, Column, Domain, Numbers, Plane, Type, ids};
use crate::tape::{Bindings, Results};
use crate::{Exec, Result};

/// A search whose bindings are six planes: x, y, z, a distance and a priority as f32, and the
/// identity. If there is a uniform, that f64 is the distance instead. It gives one plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crowd {
    /// How many neighbours each point has within its distance.
    Count {
        /// Whether a point is its own neighbour.
        include_self: bool,
    },
    /// 1 for each point that [`Spacing`] keeps. The one tally is how many were left undecided.
    Space {
        /// What two points need.
        pairs: PairDistance,
        /// The most rounds.
        rounds: usize,
    },
}

impl Crowd {
    /// Searches on the CPU.
    pub fn run(self, exec: &Exec, len: usize, bindings: &Bindings) -> Result<Results> {
        let planes = &bindings.planes;
        let mut points = Attributes::new(Domain::Point, len);
        points.set(Column::new("P", Type::F32, planes[..3].to_vec()));
        points.set(ids::column([planes[5].clone(), Plane::Uniform(0)]));
        let given = bindings.uniforms.first().map(|&bits| Numbers::Constant(f64::from_bits(bits)));
        let distances = given.unwrap_or(Numbers::new(Type::F32, &planes[3]));
        let (plane, tallies) = match self {
            Self::Count { include_self } => {
                let rule = Neighbourhood { radii: distances, most: None, include_self };
                (rule.gather(exec, &points, None)?.counts, Vec::new())
            }
            Self::Space { pairs, rounds } => {
                let priorities = Numbers::new(Type::F32, &planes[4]);
                let spaced =
                    Spacing { distances, pairs, priorities, rounds }.apply(exec, &points)?;
                let mut kept = exec.filled(len, 0_u32)?;
                spaced.survivors.iter().for_each(|&point| kept[point as usize] = 1);
                (kept.into(), vec![spaced.undecided as u32])
            }
        };
        Ok(Results { counts: vec![len], planes: vec![plane], transforms: None, tallies })
    }
}
