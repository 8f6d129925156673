//! The points, lines and rings of a file's features, as any format gives them.

use geo_traits::{
    CoordTrait, Dimensions, GeometryCollectionTrait, GeometryTrait, GeometryType, LineStringTrait,
    MultiLineStringTrait, MultiPointTrait, MultiPolygonTrait, PointTrait, PolygonTrait,
};
use glam::DVec3;

use crate::error::shortened;
use crate::io::Importer;
use crate::map::Crs;
use crate::panics::silenced;
use crate::{Error, Result, Warning};

/// What a position takes, here and in the geometry that is built from it.
const POSITION_BYTES: usize = 64;
/// How many positions are added between looks at the limits.
const UNCHECKED: usize = 1 << 12;
/// The parser of WKT recurses, with no limit of its own.
const MOST_BRACKETS: usize = 32;
/// In the type of extended WKB, the flag for a code that follows it.
const HAS_SRID: u32 = 1 << 29;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Line,
    Outline,
    /// In the last outline.
    Hole,
}

pub(super) struct Path {
    pub role: Role,
    /// Its positions. A closed one does not repeat its first.
    pub points: std::ops::Range<u32>,
    pub is_closed: bool,
}

pub(super) struct Shapes<'a> {
    importer: &'a Importer,
    /// East, north and height.
    pub positions: Vec<DVec3>,
    /// The row that each position is from. They never decrease.
    pub rows: Vec<u32>,
    /// A position on none of these is a point.
    pub paths: Vec<Path>,
    pub warnings: Vec<Warning>,
    /// Whether the last outline was kept, as its holes need.
    has_outline: bool,
}

impl<'a> Shapes<'a> {
    pub fn new(importer: &'a Importer) -> Self {
        let (positions, rows, paths, warnings) = Default::default();
        Self { importer, positions, rows, paths, warnings, has_outline: false }
    }

    /// NaN for both east and north is how binary formats write an empty point.
    pub fn point(&mut self, row: usize, position: DVec3) -> Result<()> {
        if position.x.is_nan() && position.y.is_nan() {
            return Ok(());
        }
        if self.positions.len() % UNCHECKED == UNCHECKED - 1 {
            self.admit_more(1)?;
        }
        self.positions.push(if position.z.is_nan() { position.with_z(0.0) } else { position });
        self.rows.push(row as u32);
        Ok(())
    }

    /// Holds its positions and so many more to the limits.
    pub fn admit_more(&self, more: usize) -> Result<()> {
        self.importer
            .admit((self.positions.len() + more) as f64, POSITION_BYTES, "points")
            .map(drop)
    }

    /// One with too few positions to be a line or a ring is left out.
    pub fn path(
        &mut self,
        row: usize,
        role: Role,
        positions: impl IntoIterator<Item = DVec3>,
    ) -> Result<()> {
        let start = self.positions.len();
        positions.into_iter().try_for_each(|position| self.point(row, position))?;
        let added = &self.positions[start..];
        let returns = added.len() > 2 && added.first() == added.last();
        let is_closed = role != Role::Line || (returns && added.len() > 3);
        let len = added.len() - usize::from(is_closed && returns);
        let is_kept = len >= 2 + usize::from(is_closed) && (role != Role::Hole || self.has_outline);
        let end = if is_kept { start + len } else { start };
        self.positions.truncate(end);
        self.rows.truncate(end);
        self.paths.extend(is_kept.then_some(Path {
            role,
            points: start as u32..end as u32,
            is_closed,
        }));
        if role == Role::Outline {
            self.has_outline = is_kept;
        }
        Ok(())
    }

    /// An outline, and then its holes.
    pub fn polygon(
        &mut self,
        row: usize,
        rings: impl IntoIterator<Item = impl IntoIterator<Item = DVec3>>,
    ) -> Result<()> {
        let roles = std::iter::once(Role::Outline).chain(std::iter::repeat(Role::Hole));
        roles.zip(rings).try_for_each(|(role, ring)| self.path(row, role, ring))
    }

    pub fn wkb(&mut self, row: usize, bytes: &[u8]) -> Result<()> {
        let geometry = wkb::reader::read_wkb(bytes);
        self.geometry(row, &geometry.map_err(|cause| unreadable("WKB", cause))?)
    }

    /// WKT, or WKB in hex as PostGIS writes it. Returns the system that it names, as in
    /// `SRID=4326;POINT (1 2)`.
    pub fn text(&mut self, row: usize, text: &str) -> Result<Option<Crs>> {
        let Some(bytes) = hex_wkb(text) else { return self.wkt(row, text) };
        // The reader panics on some damage.
        silenced(|| self.wkb(row, &bytes))
            .unwrap_or_else(|_| Err(unreadable("WKB", "it is damaged")))?;
        let has_code = wkb_word(&bytes, 0).is_some_and(|kind| kind & HAS_SRID != 0);
        let code = wkb_word(&bytes, 1).filter(|&code| has_code && code != 0);
        code.map(|code| Crs::parse(&code.to_string())).transpose()
    }

    fn wkt(&mut self, row: usize, text: &str) -> Result<Option<Crs>> {
        let named = text.strip_prefix("SRID=").and_then(|rest| rest.split_once(';'));
        let text = named.map_or(text, |(_, shape)| shape);
        let mut depths = text.bytes().scan(0_usize, |depth, byte| {
            *depth = (*depth + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
            Some(*depth)
        });
        if depths.any(|depth| depth > MOST_BRACKETS) {
            return Err(Error::invalid(format!("its WKT nests over {MOST_BRACKETS} deep")));
        }
        let full = without_empty_members(text);
        let text = full.as_deref().unwrap_or(text);
        // GDAL and PostGIS write heights without the Z that announces them.
        let with_heights = |cause| text.replacen('(', " Z (", 1).parse().map_err(|_| cause);
        let geometry: wkt::Wkt = text.parse().or_else(with_heights).map_err(|cause| {
            unreadable("WKT", format_args!("{cause}, in {:?}", shortened(text)))
        })?;
        self.geometry(row, &geometry)?;
        named.filter(|(code, _)| *code != "0").map(|(code, _)| Crs::parse(code)).transpose()
    }

    fn geometry(&mut self, row: usize, geometry: &impl GeometryTrait<T = f64>) -> Result<()> {
        match geometry.as_type() {
            GeometryType::Point(point) => self.stored_point(row, point),
            GeometryType::MultiPoint(all) => {
                all.points().try_for_each(|it| self.stored_point(row, &it))
            }
            GeometryType::LineString(line) => self.stored_path(row, Role::Line, line),
            GeometryType::MultiLineString(all) => {
                all.line_strings().try_for_each(|it| self.stored_path(row, Role::Line, &it))
            }
            GeometryType::Polygon(polygon) => self.stored_polygon(row, polygon),
            GeometryType::MultiPolygon(all) => {
                all.polygons().try_for_each(|it| self.stored_polygon(row, &it))
            }
            GeometryType::GeometryCollection(all) => {
                all.geometries().try_for_each(|it| self.geometry(row, &it))
            }
            _ => Err(Error::invalid("its geometry is no point, line or polygon")),
        }
    }

    fn stored_point(&mut self, row: usize, point: &impl PointTrait<T = f64>) -> Result<()> {
        point.coord().map_or(Ok(()), |coord| self.point(row, position(coord)))
    }

    fn stored_path(
        &mut self,
        row: usize,
        role: Role,
        line: &impl LineStringTrait<T = f64>,
    ) -> Result<()> {
        self.path(row, role, line.coords().map(position))
    }

    fn stored_polygon(&mut self, row: usize, polygon: &impl PolygonTrait<T = f64>) -> Result<()> {
        let Some(outline) = polygon.exterior() else { return Ok(()) };
        self.stored_path(row, Role::Outline, &outline)?;
        polygon.interiors().try_for_each(|hole| self.stored_path(row, Role::Hole, &hole))
    }
}

/// The bytes of text that is all hex digits, and starts as WKB does.
pub(super) fn hex_wkb(text: &str) -> Option<Vec<u8>> {
    let digits = ["\\x", "0x"].iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text);
    let digit = |byte: Option<&u8>| char::from(*byte?).to_digit(16);
    let byte = |pair: &[u8]| Some((digit(pair.first())? << 4 | digit(pair.get(1))?) as u8);
    let bytes: Vec<u8> = digits.as_bytes().chunks(2).map(byte).collect::<Option<_>>()?;
    let kind = wkb_word(&bytes, 1).and(wkb_word(&bytes, 0))? & 0x0fff_ffff;
    (kind < 4000 && (1..=17).contains(&(kind % 1000))).then_some(bytes)
}

/// One of the words that follow the byte order.
fn wkb_word(bytes: &[u8], place: usize) -> Option<u32> {
    let word = *bytes.get(1 + 4 * place..)?.first_chunk()?;
    [u32::from_be_bytes(word), u32::from_le_bytes(word)].get(usize::from(bytes[0])).copied()
}

/// The parser takes no `MULTIPOINT (EMPTY, (1 2))`.
fn without_empty_members(text: &str) -> Option<String> {
    const STEPS: [(&str, &str); 7] = [
        ("( ", "("),
        (" )", ")"),
        (" ,", ","),
        (", ", ","),
        (",EMPTY", ""),
        ("(EMPTY,", "("),
        ("(EMPTY)", " EMPTY"),
    ];
    text.contains("EMPTY").then(|| {
        let spaced = Vec::from_iter(text.split_whitespace()).join(" ");
        STEPS.iter().fold(spaced, |text, (from, to)| text.replace(from, to))
    })
}

/// A measure is dropped.
fn position(coord: impl CoordTrait<T = f64>) -> DVec3 {
    let has_height = matches!(coord.dim(), Dimensions::Xyz | Dimensions::Xyzm);
    DVec3::new(coord.x(), coord.y(), coord.nth(2).filter(|_| has_height).unwrap_or(0.0))
}

fn unreadable(format: &str, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "cannot read its geometry as {format} of points, lines or polygons: {cause}"
    ))
}
