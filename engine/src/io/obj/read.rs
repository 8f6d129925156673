//! An OBJ file as one geometry.
//!
//! The OBJ crates read `l` records as faces or cut them into segments, and renumber or drop points.
//! Polylines and point order matter here, and the few records that carry them are simple.

use glam::{Vec2, Vec3, Vec4};
use pcg_kernels::geometry::Domain;

use crate::error::shortened;
use crate::io::import::{chain, with_primitives};
use crate::io::text;
use crate::polygon::triangulate;
use crate::{Element, Error, Geometry, GeometryBuilder, Result};

#[derive(Clone, Copy)]
struct Corner {
    point: u32,
    uv: Option<u32>,
    normal: Option<u32>,
}

#[derive(Default)]
struct Mesh {
    positions: Vec<Vec3>,
    colors: Vec<Option<Vec4>>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    triangles: Vec<[Corner; 3]>,
    polylines: Vec<Vec<u32>>,
}

pub(in crate::io) fn read(bytes: &[u8], _: &crate::io::Importer) -> Result<Geometry> {
    // Only comments and names can be in another encoding, and neither is kept.
    let text = text::decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into());
    let (mut mesh, mut record, mut offset) = (Mesh::default(), String::new(), 0);
    for line in text.split_inclusive('\n') {
        let content = line.split('#').next().unwrap_or_default().trim_end();
        record.push_str(content.trim_end_matches('\\'));
        record.push(' ');
        if !content.ends_with('\\') {
            mesh.record(&record).map_err(|error| error.at_offset(&text, offset))?;
            record.clear();
        }
        offset += line.len();
    }
    mesh.record(&record)?;
    // An export of nothing has a comment at least. An empty file is what a failed one leaves.
    let is_comment = |line: &str| line.trim().is_empty() || line.starts_with('#');
    if mesh.positions.is_empty() && (text.trim().is_empty() || !text.lines().all(is_comment)) {
        return Err(Error::invalid("this is not an OBJ mesh: it has no \"v\" lines"));
    }
    mesh.geometry()
}

impl Mesh {
    fn record(&mut self, record: &str) -> Result<()> {
        let mut words = record.split_whitespace();
        match words.next().unwrap_or_default() {
            "v" => {
                let numbers = numbers(words, 3)?;
                self.positions.push(Vec3::from_slice(&numbers));
                let alpha = numbers.get(6).copied().unwrap_or(1.0);
                self.colors.push(numbers.get(3..6).map(|rgb| Vec3::from_slice(rgb).extend(alpha)));
            }
            "vt" => {
                let numbers = numbers(words, 1)?;
                self.uvs.push(Vec2::new(numbers[0], numbers.get(1).copied().unwrap_or(0.0)));
            }
            "vn" => self.normals.push(Vec3::from_slice(&numbers(words, 3)?)),
            "f" => {
                let corners = self.corners(words, 3)?;
                let outline: Vec<_> =
                    corners.iter().map(|it| self.positions[it.point as usize]).collect();
                let triangles = triangulate(&outline);
                let triangles = triangles.as_chunks().0.iter();
                self.triangles
                    .extend(triangles.map(|it| it.map(|corner| corners[corner as usize])));
            }
            "l" => match self.corners(words, 2)?[..] {
                // Modellers write a path as one segment a line.
                [start, end] => chain(&mut self.polylines, [start.point, end.point]),
                ref all => self.polylines.push(all.iter().map(|corner| corner.point).collect()),
            },
            "curv" | "surf" => {
                return Err(Error::invalid("cannot read free-form curves; export them as a mesh"));
            }
            _ => {}
        }
        Ok(())
    }

    fn corners<'a>(
        &self,
        words: impl Iterator<Item = &'a str>,
        least: usize,
    ) -> Result<Vec<Corner>> {
        let corner = |word: &str| {
            let mut parts = word.split('/');
            let point = index(parts.next().unwrap_or_default(), self.positions.len(), "v")?;
            let mut optional = |len, keyword| {
                parts
                    .next()
                    .filter(|it| !it.is_empty())
                    .map(|it| index(it, len, keyword))
                    .transpose()
            };
            let uv = optional(self.uvs.len(), "vt")?;
            Ok(Corner { point, uv, normal: optional(self.normals.len(), "vn")? })
        };
        at_least(least, "vertices", words.map(corner).collect::<Result<_>>()?)
    }

    fn geometry(self) -> Result<Geometry> {
        let mut builder = Geometry::builder(self.positions.iter().copied());
        if self.colors.iter().any(Option::is_some) {
            let colors = self.colors.iter().map(|color| color.unwrap_or(Vec4::ONE));
            builder = builder.attribute(Domain::Point, "color", colors);
        }
        let triangles: Vec<_> = self.triangles.iter().map(|it| it.map(|it| it.point)).collect();
        builder = with_primitives(builder, &triangles, &self.polylines);
        let normal = |it: &Corner| Some(self.normals[it.normal? as usize]);
        builder = self.shade(builder, "normal", normal, Vec3::Y);
        self.shade(builder, "uv", |it| Some(self.uvs[it.uv? as usize]), Vec2::ZERO).build()
    }

    /// A point attribute if the corners on each point agree, and a vertex attribute if not.
    fn shade<T: Element + PartialEq>(
        &self,
        builder: GeometryBuilder,
        name: &str,
        value: impl Fn(&Corner) -> Option<T>,
        filler: T,
    ) -> GeometryBuilder {
        let corners = self.triangles.as_flattened();
        let mut given = corners.iter().filter_map(|it| Some((it.point, value(it)?))).peekable();
        if given.peek().is_none() {
            return builder;
        }
        let mut by_point = vec![None; self.positions.len()];
        if given.all(|(point, value)| *by_point[point as usize].get_or_insert(value) == value) {
            return builder.attribute(
                Domain::Point,
                name,
                by_point.iter().map(|it| it.unwrap_or(filler)),
            );
        }
        let on_lines = self.polylines.iter().flatten().map(|_| filler);
        let on_faces = corners.iter().map(|corner| value(corner).unwrap_or(filler));
        builder.attribute(Domain::Vertex, name, on_faces.chain(on_lines))
    }
}

fn numbers<'a>(words: impl Iterator<Item = &'a str>, least: usize) -> Result<Vec<f32>> {
    let number = |word: &str| {
        word.parse().ok().filter(|number: &f32| number.is_finite()).ok_or_else(|| {
            Error::invalid(format!(
                "expected a finite number such as 1.5, not {:?}",
                shortened(word)
            ))
        })
    };
    at_least(least, "numbers", words.map(number).collect::<Result<_>>()?)
}

fn at_least<T>(least: usize, what: &str, found: Vec<T>) -> Result<Vec<T>> {
    match found.len() {
        len if len < least => {
            Err(Error::invalid(format!("expected at least {least} {what}, not {len}")))
        }
        _ => Ok(found),
    }
}

/// Indices count from 1, or back from the latest record if they are negative.
fn index(word: &str, len: usize, keyword: &str) -> Result<u32> {
    let place = word.parse::<i64>().ok().map(|it| if it < 0 { len as i64 + it } else { it - 1 });
    let place = place.filter(|&place| (0..len as i64).contains(&place));
    place.map(|place| place as u32).ok_or_else(|| {
        let word = shortened(word);
        Error::invalid(format!(
            "{word:?} is not the index of one of the {len} {keyword:?} lines above"
        ))
    })
}
