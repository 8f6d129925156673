//! How a picture is taken.

use glam::Vec3;

use crate::{Error, Result};

/// The size of a picture and where it is seen from. The default angles give a three-quarter view.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct View {
    pub(super) size: [u32; 2],
    pub(super) yaw: f32,
    pub(super) pitch: f32,
    pub(super) zoom: f32,
    pub(super) focus: Option<Vec3>,
    pub(super) eye: Option<Vec3>,
    pub(super) point_radius: Option<f32>,
}

impl View {
    /// The most pixels along either side.
    pub const MAX_SIDE: u32 = 8192;

    /// A picture of this many pixels.
    pub fn new(width: u32, height: u32) -> Self {
        let size = [width, height];
        Self { size, yaw: 35.0, pitch: 30.0, zoom: 1.0, focus: None, eye: None, point_radius: None }
    }

    /// Degrees around Y: 0 looks from +Z, and 90 from +X. The default is 35.
    pub fn with_yaw(self, yaw: f32) -> Self {
        Self { yaw, ..self }
    }

    /// Degrees above the horizon, from −90 to 90. The default is 30.
    pub fn with_pitch(self, pitch: f32) -> Self {
        Self { pitch, ..self }
    }

    /// Magnification. At 1, the default, everything just fits.
    pub fn with_zoom(self, zoom: f32) -> Self {
        Self { zoom, ..self }
    }

    /// The place in the world to put in the middle of the picture.
    pub fn with_focus(self, focus: Vec3) -> Self {
        Self { focus: Some(focus), ..self }
    }

    /// Stands the camera at a place in the world, with a wide lens. It looks at the focus, or else the
    /// way that the yaw and pitch give. Only what is about as near as the focus has shadows.
    pub fn with_eye(self, eye: Vec3) -> Self {
        Self { eye: Some(eye), ..self }
    }

    /// The radius of a point, in pixels. By default it suits the number of points.
    pub fn with_point_radius(self, pixels: f32) -> Self {
        Self { point_radius: Some(pixels), ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        let positive = |x: f32| x > 0.0 && x.is_finite();
        let fault = if self.size.iter().any(|side| !(1..=Self::MAX_SIDE).contains(side)) {
            format!("width and height must be from 1 to {} pixels", Self::MAX_SIDE)
        } else if !self.yaw.is_finite()
            || ![self.focus, self.eye].iter().flatten().all(|it| it.is_finite())
        {
            "yaw and focus must be finite, as must its eye".to_owned()
        } else if self.eye.is_some() && self.eye == self.focus {
            "eye and focus must differ".to_owned()
        } else if !(-90.0..=90.0).contains(&self.pitch) {
            "pitch must be from -90 to 90 degrees".to_owned()
        } else if !positive(self.zoom) || !self.point_radius.is_none_or(positive) {
            "zoom and point radius must be finite and above 0".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("a picture's {fault}")))
    }

    /// Samples across and down the picture.
    pub(super) fn samples(&self) -> [usize; 2] {
        self.size.map(|side| side as usize * self.supersampling())
    }

    /// Samples along each side of a pixel. Larger pictures take fewer, to bound their memory.
    pub(super) fn supersampling(&self) -> usize {
        match self.size[0] * self.size[1] {
            ..=2_100_000 => 3,
            2_100_001..=17_000_000 => 2,
            _ => 1,
        }
    }
}
