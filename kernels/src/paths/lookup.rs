//! Reading polylines at arc positions that come in no order: random ones, or ones that points hold.

use super::queries::Queries;
use super::sample::Samples;
use super::visits::{SKIPPED, ZEROS, encode};
use super::{ArcTable, Blocks, Visits, settle};
use crate::geometry::{Column, Numbers, Plane};
use crate::hash::{bits, combine, unit};
use crate::memory::Buffer;
use crate::{Exec, Result, ensure, math};

/// Points at random arc positions.
#[derive(Debug)]
pub struct Scattered {
    /// Where each one is, as f32.
    pub positions: [Plane; 3],
    /// Its arc position, as f32.
    pub arcs: Plane,
    /// Its seed.
    pub seeds: Plane,
    /// The points of each polyline.
    pub blocks: Blocks,
}

/// Scatters points on each polyline, as many as `counts` has at its primitive.
pub fn scatter(exec: &Exec, table: &ArcTable, counts: Numbers, seed: u32) -> Result<Scattered> {
    let lines = table.lines();
    let count = |line| {
        let primitive = lines.get(line).primitive;
        let count = counts.get(primitive);
        ensure!(
            count.is_finite(),
            "\"count\" is {count} on polyline {primitive}, but must be finite"
        );
        Ok(math::round(count).max(0.0))
    };
    let blocks = Blocks::new(exec, lines.len(), 6 * size_of::<f32>(), "points", count)?;
    let draw = |primitive: usize, rank: usize, stream| {
        combine(&[seed, primitive as u32, rank as u32, stream])
    };
    let arc = |line| {
        let (primitive, length) = (lines.get(line).primitive, table.curve(line).length());
        move |rank| unit(draw(primitive, rank, 0)) * length
    };
    let queries = Queries::new(exec, table, &blocks, arc)?;
    let [x, y, z] = queries
        .answer(exec, table, &blocks, |curve, _, place| curve.position(place).as_vec3().to_array())?
        .map(|axis| queries.restore(exec, axis).map(settle));
    let [arcs, seeds] = blocks.fill(exec, |line| {
        let (arc, primitive) = (arc(line), lines.get(line).primitive);
        move |rank| [(arc(rank) as f32).to_bits(), draw(primitive, rank, 1)]
    })?;
    let (positions, arcs) = ([x?, y?, z?], settle(arcs));
    Ok(Scattered { positions, arcs, seeds: seeds.into(), blocks })
}

/// Moves each point of a polyline that has a length to `targets` along it: a share of that length
/// or, without `as_share`, an arc. Other points keep their place in `positions`.
pub fn slide(
    exec: &Exec,
    table: &ArcTable,
    positions: &[Plane],
    point_count: usize,
    targets: Numbers,
    as_share: bool,
) -> Result<Samples> {
    let visits = Visits::new(exec, table.lines(), point_count)?;
    let arcs = |line| {
        let curve = table.curve(line);
        move |step: usize| {
            let target = targets.get(curve.line.points[step] as usize);
            curve.clamp(if as_share { target * curve.length() } else { target })
        }
    };
    let queries = Queries::new(exec, table, visits.blocks(), arcs)?;
    let answers = queries.answer(exec, table, visits.blocks(), |curve, arc, place| {
        let segment = curve.segment(place.segment);
        let [px, py, pz] = encode(Some(segment.at(place.fraction)));
        let [tx, ty, tz] = encode(segment.direction());
        let words = [px, py, pz, tx, ty, tz, bits((arc / curve.length()) as f32)];
        if curve.length() > 0.0 { words } else { [SKIPPED; 7] }
    })?;
    let [px, py, pz, tx, ty, tz, shares] = answers.map(|words| queries.restore(exec, words));
    Ok(Samples {
        positions: visits.write_vectors(exec, [px?, py?, pz?], positions)?,
        tangents: visits.write_vectors(exec, [tx?, ty?, tz?], &ZEROS)?,
        shares: visits.write(exec, shares?, &Plane::Uniform(0))?,
    })
}

/// Places on one polyline, each between two of its points, at which to read its attributes.
#[derive(Debug)]
pub struct Stations {
    /// The bits of the fraction, and then the two points, low half first.
    places: Buffer<[u64; 2]>,
    queries: Queries,
}

impl Stations {
    /// Locates `len` finite `arcs` on the table's first polyline, which must have a length. With
    /// `wrap` they go round a closed one, and otherwise stop at its ends.
    pub fn locate(
        exec: &Exec,
        table: &ArcTable,
        arcs: Numbers,
        len: usize,
        wrap: bool,
    ) -> Result<Self> {
        let curve = table.curve(0);
        let (lap, wraps) = (curve.length(), wrap && curve.line.is_closed());
        let arc = |station| match arcs.get(station) {
            arc if !wraps => curve.clamp(arc),
            arc if (0.0..lap).contains(&arc) => arc,
            arc => {
                let rest = arc % lap;
                let rest = if rest < 0.0 { rest + lap } else { rest };
                if rest >= lap { 0.0 } else { rest }
            }
        };
        let blocks = Blocks::starting_at(exec, &[0], len)?;
        let queries = Queries::new(exec, table, &blocks, |_| arc)?;
        let [places] = queries.answer(exec, table, &blocks, |curve, _, place| {
            let point = |step: usize| u64::from(curve.line.points[place.segment + step]);
            [[place.fraction.to_bits(), point(0) | point(1) << 32]]
        })?;
        Ok(Self { places, queries })
    }

    /// The first `width` components of a numeric point attribute at each station, as f32 planes.
    /// With `normalize`, each tuple is divided by its length if it has one.
    pub fn read(
        &self,
        exec: &Exec,
        column: &Column,
        width: usize,
        normalize: bool,
    ) -> Result<Vec<Plane>> {
        let places = &*self.places;
        let components: Vec<Numbers> = (0..width).map(|k| column.numbers(k)).collect();
        let value = |values: Numbers, station: usize| {
            let [fraction, points] = places[station];
            let (from, to) =
                (values.get(points as u32 as usize), values.get((points >> 32) as usize));
            from + (to - from) * f64::from_bits(fraction)
        };
        let length = |station| {
            let squares = components.iter().map(|&values| value(values, station)).map(|v| v * v);
            let length = squares.sum::<f64>().sqrt();
            if length > 0.0 { length } else { 1.0 }
        };
        let lengths = normalize.then(|| exec.collect(places.len(), length)).transpose()?;
        let plane = |&values: &Numbers| match lengths.as_deref() {
            Some(lengths) => exec.collect(places.len(), |i| (value(values, i) / lengths[i]) as f32),
            None => exec.collect(places.len(), |i| value(values, i) as f32),
        };
        components
            .iter()
            .map(|values| self.queries.restore(exec, plane(values)?).map(settle))
            .collect()
    }
}
