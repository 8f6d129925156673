//! Degrees to metres on a grid, and back.
//!
//! The formulas are those of Snyder's *Map Projections: A Working Manual*, and Krüger's series for the
//! transverse Mercator. Each iteration runs a fixed number of times.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec2, DVec3};
use pcg_kernels::math::{asin, atan, atan2, cos, exp, log, pow, sin, sin_cos, tan};

use super::crs::Conversion;
use super::datum::Ellipsoid;

#[derive(Clone, Debug)]
pub(super) struct Projection {
    method: Method,
    figure: Figure,
    /// In degrees.
    central_meridian: f64,
    /// The metres in a radius of the figure.
    scale: f64,
    offset: DVec2,
}

/// Each works in radians from the central meridian, on a figure of radius 1.
#[derive(Clone, Debug)]
enum Method {
    TransverseMercator {
        radius: f64,
        forth: [f64; 4],
        back: [f64; 4],
    },
    Mercator {
        radius: f64,
    },
    /// With a `cone` of ±1 it is the polar stereographic.
    LambertConic {
        cone: f64,
        radius: f64,
    },
    Albers {
        cone: f64,
        apex: f64,
    },
    LambertAzimuthal {
        centre: Centre,
        radii: DVec2,
    },
    ObliqueStereographic(GaussSphere),
    SwissMercator(GaussSphere),
}

impl Projection {
    /// None if the method is not one of ours.
    pub fn new(conversion: &Conversion, ellipsoid: Ellipsoid) -> Option<Self> {
        let is_spherical = conversion.method == "webmerc";
        let figure =
            Figure(if is_spherical { 0.0 } else { ellipsoid.eccentricity_squared().sqrt() });
        let angle = |name| conversion.get(name).to_radians();
        let (origin, parallels) = (angle("lat_0"), [angle("lat_1"), angle("lat_2")]);
        let method = match conversion.method.as_str() {
            "tmerc" => Method::transverse_mercator(ellipsoid.flattening),
            "merc" | "webmerc" => Method::Mercator { radius: figure.parallel(angle("lat_ts")) },
            "lcc" => Method::lambert_conic(figure, parallels),
            "stere" if is_pole(origin) => Method::polar(figure, origin.signum(), angle("lat_ts")),
            "aea" => Method::albers(figure, parallels),
            "laea" => Method::lambert_azimuthal(figure, origin),
            "sterea" => Method::ObliqueStereographic(GaussSphere::new(figure, origin)),
            "somerc" => Method::SwissMercator(GaussSphere::new(figure, origin)),
            _ => return None,
        };
        let scale = ellipsoid.radius * conversion.get("k");
        let false_origin = DVec2::new(conversion.get("x_0"), conversion.get("y_0"));
        let offset = false_origin - method.forward(figure, 0.0, origin) * scale;
        let central_meridian = conversion.get("lon_0");
        offset.is_finite().then_some(Self { method, figure, central_meridian, scale, offset })
    }

    /// Metres east and north. They are not finite where the projection does not reach.
    pub fn forward(&self, degrees: DVec2) -> DVec2 {
        let east = degrees.x - self.central_meridian;
        let east = east - 360.0 * (east / 360.0).round_ties_even();
        let place = self.method.forward(self.figure, east.to_radians(), degrees.y.to_radians());
        place * self.scale + self.offset
    }

    /// The longitude, which may be past ±180, and the latitude.
    pub fn inverse(&self, metres: DVec2) -> DVec2 {
        let (east, latitude) =
            self.method.inverse(self.figure, (metres - self.offset) / self.scale);
        DVec2::new(east.to_degrees() + self.central_meridian, latitude.to_degrees())
    }
}

impl Method {
    /// To the fourth order, which leaves under a micrometre.
    fn transverse_mercator(flattening: f64) -> Self {
        let n = flattening / (2.0 - flattening);
        let (n2, n3, n4) = (n * n, n * n * n, n * n * n * n);
        Self::TransverseMercator {
            radius: (1.0 + n2 / 4.0 + n4 / 64.0) / (1.0 + n),
            forth: [
                n / 2.0 - n2 * 2.0 / 3.0 + n3 * 5.0 / 16.0 + n4 * 41.0 / 180.0,
                n2 * 13.0 / 48.0 - n3 * 3.0 / 5.0 + n4 * 557.0 / 1440.0,
                n3 * 61.0 / 240.0 - n4 * 103.0 / 140.0,
                n4 * 49_561.0 / 161_280.0,
            ],
            back: [
                n / 2.0 - n2 * 2.0 / 3.0 + n3 * 37.0 / 96.0 - n4 / 360.0,
                n2 / 48.0 + n3 / 15.0 - n4 * 437.0 / 1440.0,
                n3 * 17.0 / 480.0 - n4 * 37.0 / 840.0,
                n4 * 4397.0 / 161_280.0,
            ],
        }
    }

    fn lambert_conic(figure: Figure, [first, second]: [f64; 2]) -> Self {
        let cone = match first == second {
            true => sin(first),
            false => {
                log(figure.parallel(first) / figure.parallel(second))
                    / (figure.isometric(second) - figure.isometric(first))
            }
        };
        Self::cone_true_at(figure, cone, first)
    }

    fn cone_true_at(figure: Figure, cone: f64, latitude: f64) -> Self {
        let radius = figure.parallel(latitude) * exp(cone * figure.isometric(latitude)) / cone;
        Self::LambertConic { cone, radius }
    }

    fn polar(figure @ Figure(e): Figure, cone: f64, true_at: f64) -> Self {
        if true_at != 0.0 && !is_pole(true_at) {
            return Self::cone_true_at(figure, cone, true_at.copysign(cone));
        }
        let radius = 2.0 * cone / (pow(1.0 + e, 1.0 + e) * pow(1.0 - e, 1.0 - e)).sqrt();
        Self::LambertConic { cone, radius }
    }

    fn albers(figure: Figure, parallels: [f64; 2]) -> Self {
        let squares = parallels.map(|it| figure.parallel(it) * figure.parallel(it));
        let areas = parallels.map(|it| figure.area(sin(it)));
        let cone = match parallels[0] == parallels[1] {
            true => sin(parallels[0]),
            false => (squares[0] - squares[1]) / (areas[1] - areas[0]),
        };
        Self::Albers { cone, apex: squares[0] + cone * areas[0] }
    }

    fn lambert_azimuthal(figure: Figure, origin: f64) -> Self {
        let (centre, radius) =
            (Centre::at(figure.authalic(origin)), (figure.area(1.0) / 2.0).sqrt());
        let stretch = match is_pole(origin) {
            true => 1.0,
            false => figure.parallel(origin) / (radius * centre.cos),
        };
        Self::LambertAzimuthal { centre, radii: DVec2::new(radius * stretch, radius / stretch) }
    }

    fn forward(&self, figure: Figure, east: f64, latitude: f64) -> DVec2 {
        match *self {
            Self::TransverseMercator { radius, forth, .. } => {
                let (slope, (sin_east, cos_east)) =
                    (sinh(figure.isometric(latitude)), sin_cos(east));
                let across = asinh(sin_east / DVec2::new(slope, cos_east).length());
                // Some 70° from the meridian the series stops converging.
                if across.abs() > 1.7 {
                    return DVec2::NAN;
                }
                let sphere = DVec2::new(across, atan2(slope, cos_east));
                (sphere + krueger(forth, sphere)) * radius
            }
            Self::Mercator { radius } => DVec2::new(east, figure.isometric(latitude)) * radius,
            Self::LambertConic { cone, radius } => {
                unrolled(cone * east, radius * exp(-cone * figure.isometric(latitude)))
            }
            Self::Albers { cone, apex } => {
                unrolled(cone * east, (apex - cone * figure.area(sin(latitude))).sqrt() / cone)
            }
            Self::LambertAzimuthal { centre, radii } => {
                let seen = centre.view(east, figure.authalic(latitude));
                seen.truncate() * (2.0 / (1.0 + seen.z)).sqrt() * radii
            }
            Self::ObliqueStereographic(sphere) => {
                let seen = sphere.view(figure, east, latitude);
                seen.truncate() * (2.0 * sphere.radius / (1.0 + seen.z))
            }
            Self::SwissMercator(sphere) => {
                let seen = sphere.view(figure, east, latitude);
                DVec2::new(atan2(seen.x, seen.z), atanh(seen.y)) * sphere.radius
            }
        }
    }

    fn inverse(&self, figure: Figure, place: DVec2) -> (f64, f64) {
        match *self {
            Self::TransverseMercator { radius, back, .. } => {
                let sphere = place / radius - krueger(back, place / radius);
                let (across, (sin_along, cos_along)) = (sinh(sphere.x), sin_cos(sphere.y));
                let slope = sin_along / DVec2::new(across, cos_along).length();
                (atan2(across, cos_along), figure.of_isometric(asinh(slope)))
            }
            Self::Mercator { radius } => (place.x / radius, figure.of_isometric(place.y / radius)),
            Self::LambertConic { cone, radius } => {
                let isometric = -log(place.length() / radius.abs()) / cone;
                (rolled(cone, place), figure.of_isometric(isometric))
            }
            Self::Albers { cone, apex } => {
                let area = apex / cone - place.length_squared() * cone;
                (rolled(cone, place), figure.of_area(area))
            }
            Self::LambertAzimuthal { centre, radii } => {
                let (flat, squared) = (place / radii, (place / radii).length_squared());
                let seen = (flat * (1.0 - squared / 4.0).sqrt()).extend(1.0 - squared / 2.0);
                let (east, authalic) = centre.place(seen);
                (east, figure.of_area(sin(authalic) * figure.area(1.0)))
            }
            Self::ObliqueStereographic(sphere) => {
                let flat = place / (2.0 * sphere.radius);
                sphere.place(figure, (flat * 2.0).extend(1.0 - flat.length_squared()))
            }
            Self::SwissMercator(sphere) => {
                let (sin_along, cos_along) = sin_cos(place.x / sphere.radius);
                sphere
                    .place(figure, DVec3::new(sin_along, sinh(place.y / sphere.radius), cos_along))
            }
        }
    }
}

/// An ellipsoid of radius 1, by its eccentricity.
#[derive(Clone, Copy, Debug)]
struct Figure(f64);

impl Figure {
    /// The radius of a parallel.
    fn parallel(self, latitude: f64) -> f64 {
        let (sine, cosine) = sin_cos(latitude);
        cosine / (1.0 - self.0 * self.0 * sine * sine).sqrt()
    }

    /// How far north a Mercator map has a latitude.
    fn isometric(self, latitude: f64) -> f64 {
        asinh(tan(latitude)) - self.0 * atanh(self.0 * sin(latitude))
    }

    fn of_isometric(self, isometric: f64) -> f64 {
        let refined = |latitude, _| atan(sinh(isometric + self.0 * atanh(self.0 * sin(latitude))));
        (0..7).fold(0.0, refined)
    }

    /// The area from the equator to the latitude of this sine, over π.
    fn area(self, sine: f64) -> f64 {
        let Self(e) = self;
        let arc = if e == 0.0 { sine } else { atanh(e * sine) / e };
        (1.0 - e * e) * (sine / (1.0 - e * e * sine * sine) + arc)
    }

    fn of_area(self, area: f64) -> f64 {
        let squared = self.0 * self.0;
        let refined = |sine: f64, _| {
            let shrink = 1.0 - squared * sine * sine;
            sine + (area - self.area(sine)) * shrink * shrink / (2.0 * (1.0 - squared))
        };
        asin((0..4).fold(area / 2.0, refined).clamp(-1.0, 1.0))
    }

    /// The latitude on a sphere of the same area.
    fn authalic(self, latitude: f64) -> f64 {
        match is_pole(latitude) {
            true => latitude,
            false => asin((self.area(sin(latitude)) / self.area(1.0)).clamp(-1.0, 1.0)),
        }
    }
}

/// A latitude on the central meridian of a sphere.
#[derive(Clone, Copy, Debug)]
struct Centre {
    sin: f64,
    cos: f64,
}

impl Centre {
    fn at(latitude: f64) -> Self {
        let (sin, cos) = sin_cos(latitude);
        Self { sin, cos }
    }

    /// A place as a unit vector, whose axes point east, north and up here.
    fn view(self, east: f64, latitude: f64) -> DVec3 {
        let ((sin_east, cos_east), (north, out)) = (sin_cos(east), sin_cos(latitude));
        let ahead = out * cos_east;
        DVec3::new(
            out * sin_east,
            self.cos * north - self.sin * ahead,
            self.sin * north + self.cos * ahead,
        )
    }

    /// The inverse of `view`, for a vector of any length.
    fn place(self, seen: DVec3) -> (f64, f64) {
        let north = self.cos * seen.y + self.sin * seen.z;
        let ahead = self.cos * seen.z - self.sin * seen.y;
        (atan2(seen.x, ahead), atan2(north, DVec2::new(seen.x, ahead).length()))
    }
}

/// The sphere that the figure maps to, with true angles and the least stretch about one latitude.
#[derive(Clone, Copy, Debug)]
struct GaussSphere {
    centre: Centre,
    radius: f64,
    ratio: f64,
    offset: f64,
}

impl GaussSphere {
    fn new(figure @ Figure(e): Figure, origin: f64) -> Self {
        let ((sine, cosine), squared) = (sin_cos(origin), e * e);
        let ratio = (1.0 + squared * cosine * cosine * cosine * cosine / (1.0 - squared)).sqrt();
        Self {
            centre: Centre::at(asin(sine / ratio)),
            radius: (1.0 - squared).sqrt() / (1.0 - squared * sine * sine),
            ratio,
            offset: atanh(sine / ratio) - ratio * figure.isometric(origin),
        }
    }

    fn view(self, figure: Figure, east: f64, latitude: f64) -> DVec3 {
        let isometric = self.ratio * figure.isometric(latitude) + self.offset;
        self.centre.view(self.ratio * east, atan(sinh(isometric)))
    }

    fn place(self, figure: Figure, seen: DVec3) -> (f64, f64) {
        let (east, latitude) = self.centre.place(seen);
        (east / self.ratio, figure.of_isometric((asinh(tan(latitude)) - self.offset) / self.ratio))
    }
}

/// The sum of `terms[j] · sin(2(j + 1)ζ)`, where ζ is the complex number north + i·east.
fn krueger(terms: [f64; 4], place: DVec2) -> DVec2 {
    let ((sine, cosine), growth) = (sin_cos(2.0 * place.y), exp(2.0 * place.x));
    let (sinh, cosh) = ((growth - 1.0 / growth) / 2.0, (growth + 1.0 / growth) / 2.0);
    let twice_cosine = DVec2::new(cosine * cosh, -sine * sinh) * 2.0;
    let (mut last, mut wave) = (DVec2::ZERO, DVec2::new(sine * cosh, cosine * sinh));
    let mut sum = DVec2::ZERO;
    for term in terms {
        sum += wave * term;
        (last, wave) = (wave, twice_cosine.rotate(wave) - last);
    }
    DVec2::new(sum.y, sum.x)
}

/// A place on a cone that is laid flat, measured from its apex.
fn unrolled(angle: f64, distance: f64) -> DVec2 {
    DVec2::new(sin(angle), -cos(angle)) * distance
}

/// The longitude of such a place.
fn rolled(cone: f64, place: DVec2) -> f64 {
    atan2(place.x * cone.signum(), -place.y * cone.signum()) / cone
}

fn is_pole(latitude: f64) -> bool {
    (latitude.abs() - FRAC_PI_2).abs() < 1e-10
}

// These are exact to a part in 1e16 of 1, though not of a result near 0. On the Earth that is a nanometre.

fn sinh(x: f64) -> f64 {
    (exp(x) - exp(-x)) / 2.0
}

fn asinh(x: f64) -> f64 {
    log(x.abs() + (1.0 + x * x).sqrt()).copysign(x)
}

fn atanh(x: f64) -> f64 {
    log((1.0 + x) / (1.0 - x)) / 2.0
}
