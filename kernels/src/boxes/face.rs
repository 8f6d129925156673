//! The sides of a box.

use glam::Vec3;

use crate::{Result, choices, ensure, refuse};

/// A side of a box, or the space inside. Its number is the code that attributes hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Face {
    /// Low y.
    Floor,
    /// Low z.
    South,
    /// High z.
    North,
    /// Low x.
    West,
    /// High x.
    East,
    /// High y.
    Ceiling,
    /// What the sides enclose.
    Interior,
}

/// The box axes that run along, up and out of a face, and which way. Along × up is outward.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct FaceAxes {
    pub along: usize,
    pub along_sign: i32,
    pub up: usize,
    pub up_sign: i32,
    pub out: usize,
    /// 0 for the interior.
    pub out_sign: i32,
}

const NAMES: [&str; 6] = ["floor", "south", "north", "west", "east", "ceiling"];

impl Face {
    /// The six sides, in the order of their codes.
    pub const SIDES: [Self; 6] =
        [Self::Floor, Self::South, Self::North, Self::West, Self::East, Self::Ceiling];

    /// The sides that a `faces` param names.
    pub fn list(names: &[String]) -> Result<Vec<Self>> {
        ensure!(!names.is_empty(), "param \"faces\" is empty; list some of {}", choices(NAMES));
        let mut faces = Vec::with_capacity(NAMES.len());
        for name in names {
            let Some(code) = NAMES.iter().position(|known| known == name) else {
                refuse!("param \"faces\" has {name:?}, but the faces are {}", choices(NAMES));
            };
            ensure!(!faces.contains(&Self::SIDES[code]), "param \"faces\" has {name:?} twice");
            faces.push(Self::SIDES[code]);
        }
        Ok(faces)
    }

    /// The low or the high side on an axis.
    #[inline]
    pub fn on(axis: usize, is_high: bool) -> Self {
        use Face::*;
        [[West, East], [Floor, Ceiling], [South, North]][axis][usize::from(is_high)]
    }

    /// How it lies in its box.
    #[inline]
    pub fn axes(self) -> FaceAxes {
        let ((along, along_sign), (up, up_sign), (out, out_sign)) = match self {
            Self::Floor => ((0, 1), (2, 1), (1, -1)),
            Self::South => ((0, -1), (1, 1), (2, -1)),
            Self::North => ((0, 1), (1, 1), (2, 1)),
            Self::West => ((2, 1), (1, 1), (0, -1)),
            Self::East => ((2, -1), (1, 1), (0, 1)),
            Self::Ceiling => ((0, 1), (2, -1), (1, 1)),
            Self::Interior => ((0, 1), (1, 1), (2, 0)),
        };
        FaceAxes { along, along_sign, up, up_sign, out, out_sign }
    }
}

impl FaceAxes {
    /// The direction out of the face, in the box's axes.
    #[inline]
    pub fn outward(self) -> Vec3 {
        [0, 1, 2].map(|axis| if axis == self.out { self.out_sign as f32 } else { 0.0 }).into()
    }
}
