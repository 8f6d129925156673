//! Places in a world, and routes through them, as the command line gives them.

use std::str::FromStr;

use anyhow::{Error, Result, bail, ensure};
use pcg_engine::glam::DVec3;

use crate::number::Number;

/// `X,Y,Z`, `X,Z` on the ground, or one number: an arc position, which is held as X.
#[derive(Clone, Copy, Debug)]
pub struct Waypoint {
    pub position: DVec3,
    pub is_arc: bool,
}

/// Straight legs between waypoints.
#[derive(Clone, Debug)]
pub struct Route(pub Vec<Waypoint>);

impl FromStr for Waypoint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text.split(',').map(|part| part.trim().parse().map(|Number(x)| x));
        let (position, is_arc) = match numbers.collect::<Result<Vec<_>>>()?[..] {
            [arc] => ([arc, 0.0, 0.0], true),
            [x, z] => ([x, 0.0, z], false),
            [x, y, z] => ([x, y, z], false),
            _ => bail!("expected X,Y,Z or X,Z or an arc position, with a colon between places"),
        };
        Ok(Self { position: position.into(), is_arc })
    }
}

impl FromStr for Route {
    type Err = Error;

    /// Colons, semicolons and spaces all part waypoints, but not a space that follows a comma.
    fn from_str(text: &str) -> Result<Self> {
        let text = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
        let places = text.split([':', ';', ' ']).filter(|place| !place.is_empty());
        let waypoints = places.map(str::parse).collect::<Result<Vec<_>>>()?;
        ensure!(!waypoints.is_empty(), "expected at least one place");
        Ok(Self(waypoints))
    }
}

impl Route {
    fn legs(&self) -> impl Iterator<Item = (DVec3, DVec3)> {
        self.0.windows(2).map(|ends| (ends[0].position, ends[1].position))
    }

    pub fn length(&self) -> f64 {
        self.legs().map(|(from, to)| from.distance(to)).sum()
    }

    /// The position this far along it, or its end.
    pub fn position_at(&self, mut distance: f64) -> DVec3 {
        for (from, to) in self.legs() {
            if distance < from.distance(to) {
                return from.lerp(to, distance / from.distance(to));
            }
            distance -= from.distance(to);
        }
        self.0.last().map_or(DVec3::ZERO, |end| end.position)
    }
}
