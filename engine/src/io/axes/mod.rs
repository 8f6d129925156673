//! Another program's axes and unit, and what is written in them.

mod outputs;

use std::fmt;
use std::str::FromStr;

use glam::{DVec3, Vec3, Vec4};

use super::{Mode, Part};
use crate::error::shortened;
use crate::{Error, Result};

/// The axes and the unit that a file is written in.
///
/// It parses from a preset's name, or from the file's X, Y and Z in terms of the graph's, as in `x,-z,y`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axes {
    /// For each of the file's axes, the graph's that it runs along.
    along: [usize; 3],
    is_reversed: [bool; 3],
    /// In metres.
    unit: f64,
}

impl Default for Axes {
    /// The graph's own, which are glTF's and Godot's too: Y up, right-handed, in metres.
    fn default() -> Self {
        Self::OWN
    }
}

impl Axes {
    const OWN: Self = Self { along: [0, 1, 2], is_reversed: [false; 3], unit: 1.0 };
    /// `x,z,y` in centimetres: Z up and left-handed, as Unreal imports glTF.
    pub const UNREAL: Self = Self { along: [0, 2, 1], unit: 0.01, ..Self::OWN };
    /// `-x,y,z` in metres: Y up and left-handed, as Unity imports models.
    pub const UNITY: Self = Self { is_reversed: [true, false, false], ..Self::OWN };
    /// `x,-z,y` in metres: Z up and right-handed.
    pub const BLENDER: Self =
        Self { along: [0, 2, 1], is_reversed: [false, true, false], unit: 1.0 };

    const PRESETS: [(&str, Self); 4] = [
        ("unreal", Self::UNREAL),
        ("unity", Self::UNITY),
        ("blender", Self::BLENDER),
        ("godot", Self::OWN),
    ];

    /// The same axes with a unit of so many metres, from a millionth to a million.
    pub fn with_unit(self, metres: f64) -> Result<Self> {
        match (1e-6..=1e6).contains(&metres) {
            true => Ok(Self { unit: metres, ..self }),
            false => Err(Error::invalid(format!(
                "a unit must be from 0.000001 to 1000000 metres, not {metres}"
            ))),
        }
    }

    /// The length of its unit, in metres.
    pub fn unit(self) -> f64 {
        self.unit
    }

    /// Whether it has the other handedness than the graph.
    pub(super) fn mirrors(self) -> bool {
        let [x, y, z] = DVec3::AXES.map(|axis| self.direction(axis));
        x.cross(y).dot(z) < 0.0
    }

    pub(super) fn direction(self, direction: DVec3) -> DVec3 {
        // Subtracting from zero makes no −0.
        DVec3::from([0, 1, 2].map(|axis| match self.is_reversed[axis] {
            true => 0.0 - direction[self.along[axis]],
            false => direction[self.along[axis]],
        }))
    }

    pub(super) fn position(self, position: DVec3) -> DVec3 {
        self.direction(position) * self.unit.recip()
    }

    /// The axis of a quaternion turns round in a mirror.
    fn rotation_axis(self, axis: DVec3) -> DVec3 {
        self.direction(if self.mirrors() { 0.0 - axis } else { axis })
    }

    fn scale(self, scale: DVec3) -> DVec3 {
        DVec3::from(self.along.map(|axis| scale[axis]))
    }

    pub(super) fn part(self, part: &Part) -> Part {
        let (mut part, mirrors) = (part.clone(), self.mirrors());
        let turned = |direction: Vec3| self.direction(direction.as_dvec3()).as_vec3();
        let side = |tangent: Vec4| if mirrors { -tangent.w } else { tangent.w };
        part.positions.iter_mut().for_each(|it| *it = self.position(it.as_dvec3()).as_vec3());
        part.normals.iter_mut().for_each(|it| *it = turned(*it));
        part.tangents.iter_mut().for_each(|it| *it = turned(it.truncate()).extend(side(*it)));
        if mirrors && part.mode == Mode::Triangles {
            part.indices.as_chunks_mut::<3>().0.iter_mut().for_each(|it| it.swap(1, 2));
        }
        part
    }
}

impl FromStr for Axes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_ascii_lowercase();
        if !lower.contains(',') {
            let preset = Self::PRESETS.iter().find(|(name, _)| *name == lower);
            let names = Self::PRESETS.map(|(name, _)| name);
            return preset.map(|it| it.1).ok_or_else(|| Error::unknown("preset", text, names));
        }
        let axis = |word: &str| {
            let letter = word.strip_prefix(['-', '+']).unwrap_or(word);
            Some((["x", "y", "z"].iter().position(|it| *it == letter)?, word.starts_with('-')))
        };
        match lower.split(',').map(str::trim).map(axis).collect::<Vec<_>>()[..] {
            [Some(x), Some(y), Some(z)] if x.0 != y.0 && y.0 != z.0 && z.0 != x.0 => {
                Ok(Self { along: [x.0, y.0, z.0], is_reversed: [x.1, y.1, z.1], unit: 1.0 })
            }
            _ => Err(Error::invalid(format!(
                "expected each of x, y and z once, as in \"x,-z,y\", not {:?}",
                shortened(text)
            ))),
        }
    }
}

impl fmt::Display for Axes {
    /// The axes as they parse, without the unit.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let axis = |axis: usize| {
            let sign = if self.is_reversed[axis] { "-" } else { "" };
            format!("{sign}{}", ["x", "y", "z"][self.along[axis]])
        };
        f.pad(&[0, 1, 2].map(axis).join(","))
    }
}
