//! Finding where a field changes sign along polylines.

use bytemuck::{Pod, Zeroable};

use crate::geometry::{Attributes, Column, Numbers, Plane, Shape, Type};
use crate::hash::combine;
use crate::memory::Buffer;
use crate::paths::{Blocks, Polylines};
use crate::{Exec, Fault, MORSEL, Result, ensure};

const MOST_STEPS: usize = 64;
/// A search ends once it has narrowed to this share of its segment.
const NARROWEST: f64 = 1.0 / (1_u64 << 32) as f64;

/// A place on a segment that has one end kept.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Cut {
    /// The segment's points, in the polyline's order.
    ends: [u32; 2],
    kept: u32,
    seed: u32,
    fraction: f64,
}

/// Two fractions of a segment, with a change of sign between them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bracket {
    kept_at: f64,
    dropped_at: f64,
    kept_value: f64,
    dropped_value: f64,
    crossing: u32,
    is_open: u32,
}

impl Bracket {
    /// Where to look next: where a straight line through both values is zero, or else halfway.
    #[inline(always)]
    fn guess(&self, halves: bool) -> f64 {
        let Self { kept_at, dropped_at, kept_value, dropped_value, .. } = *self;
        let zero = kept_at + (dropped_at - kept_at) * (kept_value / (kept_value - dropped_value));
        let is_between =
            (kept_at < zero) & (zero < dropped_at) | (dropped_at < zero) & (zero < kept_at);
        if is_between & !halves { zero } else { 0.5 * (kept_at + dropped_at) }
    }

    /// Takes in the value at `fraction`, and gives the next fraction to try.
    #[inline(always)]
    fn narrow(&mut self, fraction: f64, value: f64) -> f64 {
        let before = (self.dropped_at - self.kept_at).abs();
        // Which side a probe falls on cannot be predicted, so this indexes where it could branch.
        let mut sides = [[self.kept_at, self.kept_value], [self.dropped_at, self.dropped_value]];
        sides[usize::from(value < 0.0)] = [fraction, value];
        [[self.kept_at, self.kept_value], [self.dropped_at, self.dropped_value]] = sides;
        let after = (self.dropped_at - self.kept_at).abs();
        let is_open = (value != 0.0) & (after > NARROWEST) & (after < before);
        self.is_open = is_open.into();
        if is_open { self.guess(after > 0.5 * before) } else { fraction }
    }
}

/// The segments of some polylines that have exactly one end kept, in order.
#[derive(Debug)]
pub struct Crossings<'a> {
    pub(super) lines: &'a Polylines<'a>,
    values: Numbers<'a>,
    /// The crossings of each polyline.
    pub(super) by_line: Blocks,
    /// Each crossing's place among the segments of its polyline.
    pub(super) segments: Buffer<u32>,
    cuts: Buffer<Cut>,
}

impl<'a> Crossings<'a> {
    /// A point is kept if its value is not negative. Until a [`search`](Self::search), each cut is
    /// at its segment's kept end.
    pub fn find(
        exec: &Exec,
        lines: &'a Polylines<'a>,
        values: Numbers<'a>,
        seed: u32,
    ) -> Result<Self> {
        let is_kept = move |point: u32| values.get(point as usize) >= 0.0;
        let size = |line| Ok(lines.get(line).segments() as f64);
        let all = Blocks::new(exec, lines.len(), 1, "segments", size)?;
        let [crosses] = all.fill(exec, |line| {
            let points = lines.get(line).points;
            move |segment| [u8::from(is_kept(points[segment]) != is_kept(points[segment + 1]))]
        })?;
        let crosses = &*crosses;
        let found = &*exec.select(crosses.len(), |segment| crosses[segment] != 0)?;
        let by_line = all.over(exec, found)?;
        let [segments] = by_line.fill(exec, |line| {
            let (found, first) = (&found[by_line.range(line)], all.range(line).start as u32);
            move |rank| [found[rank] - first]
        })?;
        let [cuts] = by_line.fill(exec, |line| {
            let (segments, line) = (&segments[by_line.range(line)], lines.get(line));
            move |rank| {
                let segment = segments[rank];
                let ends = [0, 1].map(|end| line.points[segment as usize + end]);
                let end = usize::from(is_kept(ends[1]));
                let seed = combine(&[seed, line.primitive as u32, segment]);
                [Cut { ends, kept: ends[end], seed, fraction: end as f64 }]
            }
        })?;
        Ok(Self { lines, values, by_line, segments, cuts })
    }

    /// Moves each cut as near to the change of sign as it can while staying on the kept side. All
    /// take each step together: `field` is given their probes, which have the columns of `points`,
    /// and `numbers` reads what it returns.
    pub fn search<V>(
        &mut self,
        exec: &Exec,
        points: &Attributes,
        field: impl Fn(Attributes) -> Result<V>,
        numbers: impl Fn(&V) -> Numbers,
    ) -> Result<()> {
        let (cuts, values) = (&*self.cuts, self.values);
        let mut brackets = exec.collect(cuts.len(), |crossing| {
            let Cut { ends, kept, fraction, .. } = cuts[crossing];
            let kept_value = values.get(kept as usize);
            Bracket {
                kept_at: fraction,
                dropped_at: 1.0 - fraction,
                kept_value,
                dropped_value: values.get(ends[usize::from(fraction == 0.0)] as usize),
                crossing: crossing as u32,
                is_open: (kept_value != 0.0).into(),
            }
        })?;
        let first = &*brackets;
        let mut probes =
            exec.collect(cuts.len(), |i| Cut { fraction: first[i].guess(false), ..cuts[i] })?;
        self.retire(exec, &mut brackets, &mut probes)?;

        for _ in 0..MOST_STEPS {
            if probes.is_empty() {
                break;
            }
            let values = field(points_at(exec, points, &probes)?)?;
            let open = self.step(exec, &mut brackets, &mut probes, numbers(&values))?;
            // Until enough have ended to be worth a copy, those repeat their last probe.
            if 4 * open <= 3 * probes.len() {
                self.retire(exec, &mut brackets, &mut probes)?;
            }
        }
        self.record(&brackets);
        Ok(())
    }

    /// Narrows each open bracket by the value at its probe, and counts those that stay open.
    fn step(
        &self,
        exec: &Exec,
        brackets: &mut [Bracket],
        probes: &mut [Cut],
        values: Numbers,
    ) -> Result<usize> {
        let parts = brackets.chunks_mut(MORSEL).zip(probes.chunks_mut(MORSEL));
        let open = exec.workers.map(parts.enumerate(), |(part, (brackets, probes))| {
            let mut open = 0;
            for ((bracket, probe), place) in brackets.iter_mut().zip(probes).zip(part * MORSEL..) {
                if bracket.is_open != 0 {
                    let (value, crossing) = (values.get(place), bracket.crossing as usize);
                    ensure!(
                        value.is_finite(),
                        "param \"field\" is {value} on polyline {}, at {} of the way along segment \
                         {}; it must be finite between points too",
                        self.lines.get(self.by_line.owner(crossing)).primitive,
                        probe.fraction,
                        self.segments[crossing]
                    );
                    probe.fraction = bracket.narrow(probe.fraction, value);
                    open += bracket.is_open as usize;
                }
            }
            Ok::<_, Fault>(open)
        })?;
        Ok(open.iter().sum())
    }

    /// Leaves only the searches that are still open.
    fn retire(
        &mut self,
        exec: &Exec,
        brackets: &mut Buffer<Bracket>,
        probes: &mut Buffer<Cut>,
    ) -> Result<()> {
        let (all, their_probes) = (&**brackets, &**probes);
        let open = &*exec.select(all.len(), |place| all[place].is_open != 0)?;
        if open.len() < all.len() {
            self.record(all);
            *probes = exec.collect(open.len(), |place| their_probes[open[place] as usize])?;
            *brackets = exec.collect(open.len(), |place| all[open[place] as usize])?;
        }
        Ok(())
    }

    fn record(&mut self, brackets: &[Bracket]) {
        let cuts = &mut *self.cuts;
        brackets.iter().for_each(|it| cuts[it.crossing as usize].fraction = it.kept_at);
    }

    /// Whether a point is kept.
    #[inline]
    pub(super) fn keeps(&self, point: u32) -> bool {
        self.values.get(point as usize) >= 0.0
    }

    /// Whether a crossing's cut has left its kept end, and so is a point of its own.
    #[inline]
    pub(super) fn is_cut(&self, crossing: usize) -> bool {
        let fraction = self.cuts[crossing].fraction;
        0.0 < fraction && fraction < 1.0
    }

    /// The point at each crossing's cut.
    pub(super) fn points(&self, exec: &Exec, points: &Attributes) -> Result<Attributes> {
        points_at(exec, points, &self.cuts)
    }
}

/// A point at each cut. Floats are mixed from both ends, and the rest come from the kept one.
fn points_at(exec: &Exec, points: &Attributes, cuts: &[Cut]) -> Result<Attributes> {
    exec.admit_result(cuts.len() as f64 * points.bytes_each() as f64)?;
    let mix = |ends: [u32; 2], fraction: f64| {
        let [from, to] = ends.map(|word| f64::from(f32::from_bits(word)));
        ((from + (to - from) * fraction) as f32).to_bits()
    };
    let plane = |column: &Column, plane: &Plane| {
        let (len, words) = (cuts.len(), plane.words());
        let made = match (column.ty(), words.dense()) {
            _ if column.name() == "seed" && column.shape() == Shape::U32 => {
                exec.collect(len, |i| cuts[i].seed)?
            }
            // Mixing a value with itself still changes −0 and the infinities.
            (Type::F32, None) => return Ok(Plane::Uniform(mix([words.get(0); 2], 0.5))),
            (_, None) => return Ok(plane.clone()),
            (Type::F32, Some(words)) => exec.collect(len, |i| {
                mix(cuts[i].ends.map(|end| words[end as usize]), cuts[i].fraction)
            })?,
            (_, Some(words)) => exec.collect(len, |i| words[cuts[i].kept as usize])?,
        };
        Ok(Plane::from(made))
    };
    points.map(cuts.len(), |column| {
        let planes = column.planes().iter().map(|each| plane(column, each));
        Ok(column.with_planes(planes.collect::<Result<Vec<_>>>()?))
    })
}
