//! The tags by which a GeoTIFF that is written says where it lies.

use glam::DVec2;

use super::{Crs, MapOrigin, Site};
use crate::Result;

/// The keys of a projected system whose pixels are areas.
const PROJECTED: [[u16; 4]; 2] = [[1024, 0, 1, 1], [1025, 0, 1, 1]];
const PROJECTED_CRS: u16 = 3072;

/// Those of a transverse Mercator in metres, whose longitude, latitude, false easting, false northing
/// and scale are the doubles.
const CENTRED: [[u16; 4]; 9] = [
    [PROJECTED_CRS, 0, 1, 32_767],
    [3074, 0, 1, 32_767],
    [3075, 0, 1, 1],
    [3076, 0, 1, 9001],
    [3080, 34_736, 1, 0],
    [3081, 34_736, 1, 1],
    [3082, 34_736, 1, 2],
    [3083, 34_736, 1, 3],
    [3092, 34_736, 1, 4],
];
const GEOGRAPHIC_CRS: u16 = 2048;

pub(crate) struct GeoTags {
    /// Where the image's top left corner lies, and how far a column and a row go.
    pub corner: DVec2,
    pub steps: [DVec2; 2],
    /// The GeoKeyDirectory and its doubles. They are empty if the system has no EPSG code.
    pub keys: Vec<u16>,
    pub doubles: Vec<f64>,
}

impl GeoTags {
    /// For an image whose corner and pixel size are given along the world's x and z. Without a site,
    /// its map is the world, with north along −Z.
    pub fn new(site: Option<&Site>, corner: DVec2, size: DVec2) -> Result<Self> {
        let crs = site.and_then(|site| site.crs.as_deref());
        let code = crs.and_then(|crs| crs.strip_prefix("EPSG:")?.parse().ok());
        let (crs, [east, north]) =
            (crs.map(Crs::parse).transpose()?, site.map_or([0.0; 2], |it| it.origin));
        let is_centred = crs.as_ref().is_some_and(Crs::is_geographic);
        let origin =
            if is_centred { MapOrigin::new(0.0, 0.0) } else { MapOrigin::new(east, north) }?;
        let grid = crs.filter(|_| !is_centred);
        let corner = origin.placement(grid.as_ref())?.to_map(corner);
        let from_zero = MapOrigin::new(0.0, 0.0)?.placement(grid.as_ref())?;
        let steps = DVec2::AXES.map(|axis| from_zero.to_map(axis * size));

        let (own, doubles) = match code {
            None => (Vec::new(), Vec::new()),
            Some(code) if is_centred => (
                [&[[GEOGRAPHIC_CRS, 0, 1, code]][..], &CENTRED].concat(),
                vec![east, north, 0.0, 0.0, 1.0],
            ),
            Some(code) => (vec![[PROJECTED_CRS, 0, 1, code]], Vec::new()),
        };
        let head = [1, 1, 0, (PROJECTED.len() + own.len()) as u16];
        let keys = code.map_or(Vec::new(), |_| [&[head][..], &PROJECTED, &own].concat().concat());
        Ok(Self { corner, steps, keys, doubles })
    }
}
