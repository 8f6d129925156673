//! Ellipsoids, and where each lies in the Earth.

use glam::{DVec2, DVec3};
use pcg_kernels::math::{atan2, sin, sin_cos};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ellipsoid {
    /// At the equator, in metres.
    pub radius: f64,
    pub flattening: f64,
}

/// A Helmert shift to WGS 84 as PROJ writes it: three lengths, three turns of the position vector in
/// seconds of arc, and a scale in parts per million.
pub(super) type Shift = [f64; 7];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Datum {
    pub ellipsoid: Ellipsoid,
    pub shift: Option<Shift>,
    /// What tells it from others of its ellipsoid, where no shift is known.
    pub name: Option<String>,
}

impl Ellipsoid {
    pub const WGS84: Self = Self::flattened(6_378_137.0, 298.257_223_563);
    pub const GRS80: Self = Self::flattened(6_378_137.0, 298.257_222_101);

    /// An inverse flattening of 0 stands for a sphere.
    pub const fn flattened(radius: f64, inverse_flattening: f64) -> Self {
        let flattening = if inverse_flattening == 0.0 { 0.0 } else { 1.0 / inverse_flattening };
        Self { radius, flattening }
    }

    pub const fn with_axes(radius: f64, polar_radius: f64) -> Self {
        Self { radius, flattening: (radius - polar_radius) / radius }
    }

    pub fn eccentricity_squared(self) -> f64 {
        self.flattening * (2.0 - self.flattening)
    }

    /// Whether both radii agree to a centimetre, as two roundings of one ellipsoid do.
    pub fn is_like(self, other: Self) -> bool {
        (self.radius - other.radius).abs() < 0.01
            && (self.flattening - other.flattening).abs() * self.radius < 0.01
    }

    /// The Earth-centred place on its surface at a longitude and a latitude in degrees.
    pub fn surface(self, degrees: DVec2) -> DVec3 {
        let (up, squared) = (normal(degrees), self.eccentricity_squared());
        let across = self.radius / (1.0 - squared * up.z * up.z).sqrt();
        up * DVec3::new(across, across, across * (1.0 - squared))
    }

    /// The longitude and latitude of an Earth-centred place near its surface.
    pub fn degrees(self, place: DVec3) -> DVec2 {
        let (out, squared) = (place.truncate().length(), self.eccentricity_squared());
        let mut latitude = atan2(place.z, out * (1.0 - squared));
        for _ in 0..4 {
            let sine = sin(latitude);
            let across = self.radius / (1.0 - squared * sine * sine).sqrt();
            latitude = atan2(place.z + squared * across * sine, out);
        }
        DVec2::new(atan2(place.y, place.x).to_degrees(), latitude.to_degrees())
    }
}

/// Which way is up at a longitude and a latitude in degrees.
pub(super) fn normal(degrees: DVec2) -> DVec3 {
    let ((sin_lon, cos_lon), (sin_lat, cos_lat)) =
        (sin_cos(degrees.x.to_radians()), sin_cos(degrees.y.to_radians()));
    DVec3::new(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat)
}

impl Datum {
    pub const WGS84: Self = Self { ellipsoid: Ellipsoid::WGS84, shift: Some([0.0; 7]), name: None };

    /// Without a shift, one on the ellipsoid of satellite surveys is taken to agree with WGS 84.
    pub fn new(ellipsoid: Ellipsoid, shift: Option<Shift>) -> Self {
        let shift = shift.or(ellipsoid.is_like(Ellipsoid::WGS84).then_some([0.0; 7]));
        Self { ellipsoid, shift, name: None }
    }

    /// Whether a place is known to have the same degrees on both.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let is_known = self.shift.is_some() || self.name.is_some();
        is_known
            && self.ellipsoid.is_like(other.ellipsoid)
            && (self.shift, &self.name) == (other.shift, &other.name)
    }

    /// Whether nothing that is known of them tells them apart.
    pub fn may_be(&self, other: &Self) -> bool {
        let is_near = |(a, b): (Shift, Shift)| (0..3).all(|it| (a[it] - b[it]).abs() < 1.0);
        self.ellipsoid.is_like(other.ellipsoid) && self.shift.zip(other.shift).is_none_or(is_near)
    }
}

/// Takes degrees on one datum to degrees on another, by way of WGS 84.
#[derive(Clone, Copy, Debug)]
pub(super) struct DatumChange([(Ellipsoid, Shift); 2]);

impl DatumChange {
    /// None if either's shift is unknown.
    pub fn new(from: &Datum, to: &Datum) -> Option<Self> {
        Some(Self([(from.ellipsoid, from.shift?), (to.ellipsoid, to.shift?)]))
    }

    pub fn reversed(self) -> Self {
        Self([self.0[1], self.0[0]])
    }

    pub fn apply(self, degrees: DVec2) -> DVec2 {
        let parts = |shift: Shift| {
            let turn = DVec3::from_slice(&shift[3..]) * (1_f64 / 3600.0).to_radians();
            (DVec3::from_slice(&shift), turn, 1.0 + shift[6] * 1e-6)
        };
        let [(from, forth), (to, back)] = self.0;
        let (place, (offset, turn, scale)) = (from.surface(degrees), parts(forth));
        let shared = offset + (place + turn.cross(place)) * scale;
        let (offset, turn, scale) = parts(back);
        let place = (shared - offset) / scale;
        to.degrees(place - turn.cross(place))
    }
}
