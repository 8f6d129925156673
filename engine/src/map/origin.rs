//! The place on a map that is the world's origin.

use std::fmt;
use std::sync::Arc;

use glam::DVec2;

use super::Crs;
use crate::json::Json;
use crate::{Error, Result};

/// Past this, f64 no longer holds a place to the millimetre.
const FARTHEST: f64 = 1e12;

/// Says that inputs are in map coordinates, and which place on the map is the world's origin. East
/// becomes +X, north −Z and height Y, in metres. `docs/maps.md` has the rules.
///
/// ```
/// use pcg_engine::{Graph, MapOrigin};
///
/// let mut graph = Graph::new(1);
/// graph.set_map_origin(Some(MapOrigin::new(500_000.0, 5_400_000.0)?.with_crs("EPSG:32633")?));
/// # Ok::<(), pcg_engine::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct MapOrigin {
    pub(super) place: DVec2,
    /// As it was written, and as it was understood.
    crs: Option<Arc<(String, Crs)>>,
}

impl MapOrigin {
    /// A place in the inputs' own units. Where those are degrees, it is a longitude and a latitude.
    pub fn new(easting: f64, northing: f64) -> Result<Self> {
        // Adding zero makes the two zeros one, as a saved file would.
        let place = DVec2::new(easting, northing) + 0.0;
        match place.is_finite() && place.abs().max_element() <= FARTHEST {
            true => Ok(Self { place, crs: None }),
            false => Err(Error::invalid(format!(
                "a map origin must be within 1e12 of zero, not {easting:e},{northing:e}"
            ))),
        }
    }

    /// Names the reference system that the origin is in: a code such as `EPSG:32633`, a PROJ string,
    /// WKT or PROJJSON. Inputs that state none are taken to be in it, and degrees are projected into it.
    pub fn with_crs(self, text: &str) -> Result<Self> {
        let crs = Crs::parse(text)?;
        if crs.is_geographic() && !self.may_be_degrees() {
            let (x, y) = self.place.into();
            return Err(Error::invalid(format!(
                "{crs} is in degrees, but the map origin {x},{y} is no longitude and latitude"
            )));
        }
        Ok(Self { crs: Some(Arc::new((text.to_owned(), crs))), ..self })
    }

    /// The easting, or the longitude.
    pub fn easting(&self) -> f64 {
        self.place.x
    }

    /// The northing, or the latitude.
    pub fn northing(&self) -> f64 {
        self.place.y
    }

    /// The reference system, as it was given.
    pub fn crs(&self) -> Option<&str> {
        self.crs.as_deref().map(|(text, _)| text.as_str())
    }

    pub(crate) fn place(&self) -> DVec2 {
        self.place
    }

    pub(crate) fn system(&self) -> Option<&Crs> {
        self.crs.as_deref().map(|(_, crs)| crs)
    }

    /// Whether its numbers could be a longitude and a latitude.
    pub(crate) fn may_be_degrees(&self) -> bool {
        self.place.x.abs() <= 180.0 && self.place.y.abs() <= 90.0
    }

    /// Whether it is in degrees unless the inputs say otherwise. At 0,0 it is more likely a local grid's.
    pub(crate) fn seems_in_degrees(&self) -> bool {
        let by_its_numbers = self.may_be_degrees() && self.place != DVec2::ZERO;
        self.system().map_or(by_its_numbers, Crs::is_geographic)
    }

    /// The one that holds where `outer` overrides `inner`. If it names no system it keeps the inner one,
    /// unless that is in degrees and it is not.
    pub(crate) fn overriding(outer: Option<&Self>, inner: Option<&Self>) -> Option<Self> {
        let Some(outer) = outer else { return inner.cloned() };
        let inherited = inner.and_then(|inner| inner.crs.clone());
        let inherited = inherited.filter(|it| outer.may_be_degrees() || !it.1.is_geographic());
        Some(Self { place: outer.place, crs: outer.crs.clone().or(inherited) })
    }

    /// The `map` of a graph or a world file.
    pub(crate) fn read(json: &Json) -> Result<Self> {
        let map = json.closed(&["origin", "crs"])?;
        let origin = map.required("origin", |json| match json.numbers()?[..] {
            [easting, northing] => Self::new(easting, northing),
            _ => Err(json.expected("[easting, northing]")),
        })?;
        Ok(map.optional("crs", |crs| origin.clone().with_crs(crs.name()?))?.unwrap_or(origin))
    }

    pub(crate) fn json(&self) -> Json {
        let origin = Json::array(self.place.to_array());
        Json::sparse([("origin", Some(origin)), ("crs", self.crs().map(Json::from))])
    }
}

/// Keys hold this text.
impl fmt::Debug for MapOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MapOrigin({:?}, {:?}, {:?})", self.place.x, self.place.y, self.crs())
    }
}

impl fmt::Display for MapOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.place.x, self.place.y)?;
        self.system().map_or(Ok(()), |crs| write!(f, " in {crs}"))
    }
}
