//! Fields one point at a time, straight from their formulas, in f64.

use pcg_kernels::hash::{bits, combine, unit, wrap};
use pcg_kernels::noise::{Noise, Sampling, WorleyOutput, reference};

use crate::field::{Binding, Function, NoiseKind, NoiseSeed, NoiseTerm, Term};
use crate::{Field, Geometry};

fn r(x: f64) -> f64 {
    f64::from(x as f32)
}

fn min(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::min_by(a, b, f64::total_cmp) }
}

fn max(a: f64, b: f64) -> f64 {
    -min(-a, -b)
}

pub(super) fn evaluate(field: &Field, cloud: &Geometry, point: usize, seed: u32) -> Vec<f64> {
    let points = cloud.points();
    let read = |name: &str| {
        let attribute = points.get(name).unwrap();
        (0..attribute.tuple_size()).map(|k| attribute.number(point, k).unwrap()).collect::<Vec<_>>()
    };
    let text = |name: &str| points.get(name).unwrap().text(point, 0).unwrap();
    let mut values: Vec<Vec<f64>> = Vec::new();
    for term in &field.expr().terms {
        let unrounded = match term {
            Term::Attribute { name, .. } => {
                values.push(read(name));
                continue;
            }
            Term::Position => read("P"),
            Term::Constant(numbers) => numbers.clone(),
            Term::Named(slot) => match &field.references()[*slot].1 {
                Binding::Literal(numbers) => numbers.clone(),
                other => panic!("{other:?}"),
            },
            Term::AttributeIs { name, value } => vec![f64::from(text(name) == value)],
            Term::ByAttribute { name, cases, default } => {
                let width = cases
                    .iter()
                    .map(|(_, case)| case)
                    .chain([default])
                    .map(|&t| values[t].len())
                    .max();
                let chosen =
                    cases.iter().find(|(key, _)| key == text(name)).map_or(*default, |case| case.1);
                values[chosen].iter().copied().cycle().take(width.unwrap()).collect()
            }
            Term::Index => vec![point as f64],
            Term::Fraction => vec![point as f64 / (points.len() - 1) as f64],
            Term::NodeSeed => vec![seed.into()],
            Term::RandomField { key } => {
                let [x, y, z] = [0, 1, 2].map(|axis| bits(read("P")[axis] as f32));
                vec![unit(combine(&[seed, *key, combine(&[x, y, z, wrap(read("seed")[0])])]))]
            }
            Term::RandomFrom { key, of } => {
                vec![unit(combine(&[seed, *key, bits(values[*of][0] as f32)]))]
            }
            Term::Component { of, index } => vec![values[*of][*index]],
            Term::Ramp { of, stops } => vec![ramp(values[*of][0], stops)],
            Term::Lookup { of, table } => {
                vec![table[((values[*of][0] + 0.5).floor() as usize).min(table.len() - 1)]]
            }
            Term::Noise(term) => noise(term, values[term.position][..].try_into().unwrap(), seed),
            Term::Call(function, operands) => {
                call(*function, &operands.iter().map(|&t| &values[t][..]).collect::<Vec<_>>())
            }
        };
        values.push(unrounded.into_iter().map(r).collect());
    }
    values.pop().unwrap()
}

fn ramp(t: f64, stops: &[[f64; 2]]) -> f64 {
    let (first, last) = (stops[0], stops[stops.len() - 1]);
    if t <= first[0] || t >= last[0] {
        return if t <= first[0] { first[1] } else { last[1] };
    }
    let segment = stops.windows(2).find(|pair| pair[1][0] >= t);
    segment
        .map_or(f64::NAN, |s| s[0][1] + (s[1][1] - s[0][1]) * ((t - s[0][0]) / (s[1][0] - s[0][0])))
}

fn noise(term: &NoiseTerm, position: [f64; 3], context_seed: u32) -> Vec<f64> {
    let seed = match term.seed {
        NoiseSeed::Fixed(seed) => seed,
        NoiseSeed::Node(variant) => combine(&[context_seed, variant]),
        NoiseSeed::NodeNamed(_) => panic!("not generated"),
    };
    let sampling = |noise: Noise, seed, frequency| Sampling {
        frequency,
        offset: term.offset,
        seed: combine(&[noise.salt(), seed]),
    };
    let sample = |noise, seed, frequency| {
        f64::from(reference::sample(noise, position, &sampling(noise, seed, frequency)))
    };
    let (raw, [low, high]) = match term.kind {
        NoiseKind::Single(noise) => (sample(noise, seed, term.frequency), noise.range()),
        NoiseKind::WorleyFeature { exact } => {
            let sampling =
                sampling(Noise::Worley { output: WorleyOutput::F1, exact }, seed, term.frequency);
            return reference::worley_feature(exact, position, &sampling).map(f64::from).into();
        }
        NoiseKind::Fbm(octaves) => {
            let (mut sum, mut amplitude, mut frequency) = (-0.0, 1.0, term.frequency);
            for octave in 0..octaves.count {
                sum = r(sum
                    + r(sample(octaves.base, combine(&[seed, octave]), frequency) * r(amplitude)));
                (amplitude, frequency) = (amplitude * octaves.gain, frequency * octaves.lacunarity);
            }
            (sum, octaves.range())
        }
    };
    vec![if term.normalized { (raw - low) / (high - low) } else { raw }]
}

fn call(function: Function, operands: &[&[f64]]) -> Vec<f64> {
    let width = operands.iter().map(|operand| operand.len()).max().unwrap();
    let rows = || {
        (0..width)
            .map(|k| operands.iter().map(|operand| operand[k % operand.len()]).collect::<Vec<_>>())
    };
    let sum = |term: fn(&[f64]) -> f64| rows().fold(0.0, |sum, row| sum + term(&row));
    match function {
        Function::Vec => operands.concat(),
        Function::Choose => {
            let case =
                operands[1..][((operands[0][0] + 0.5).floor() as usize).min(operands.len() - 2)];
            case.iter().copied().cycle().take(width).collect()
        }
        Function::Dot => vec![sum(|x| x[0] * x[1])],
        Function::Length => vec![sum(|x| x[0] * x[0]).sqrt()],
        Function::Distance => vec![sum(|x| r(x[0] - x[1]) * r(x[0] - x[1])).sqrt()],
        Function::Normalize => {
            let squared = sum(|x| x[0] * x[0]);
            operands[0]
                .iter()
                .map(|x| x * if squared > 0.0 { 1.0 / squared.sqrt() } else { 0.0 })
                .collect()
        }
        Function::Cross => {
            let (a, b) = (operands[0], operands[1]);
            vec![
                r(a[1] * b[2]) - r(a[2] * b[1]),
                r(a[2] * b[0]) - r(a[0] * b[2]),
                r(a[0] * b[1]) - r(a[1] * b[0]),
            ]
        }
        _ => rows().map(|row| elementwise(function, &row)).collect(),
    }
}

fn elementwise(function: Function, operands: &[f64]) -> f64 {
    use Function::*;
    match (function, operands) {
        (Add, &[a, b]) => a + b,
        (Sub, &[a, b]) => a - b,
        (Mul, &[a, b]) => a * b,
        (Div, &[a, b]) => a / b,
        (Min, &[a, b]) => min(a, b),
        (Max, &[a, b]) => max(a, b),
        (Abs, &[x]) => x.abs(),
        (Floor, &[x]) => x.floor(),
        (Trunc, &[x]) => x.trunc(),
        (Fract, &[x]) => x - x.floor(),
        (Sign, &[x]) => f64::from(x > 0.0) - f64::from(x < 0.0),
        (Mod, &[x, y]) => x - r(y * r(x / y).floor()),
        (Rem, &[x, y]) => x - r(y * r(x / y).trunc()),
        (Sqrt, &[x]) => x.sqrt(),
        (Pow, &[a, b]) if a.is_nan() || a < 0.0 || b.is_nan() || (a == 1.0 && b.is_infinite()) => {
            f64::NAN
        }
        (Pow, &[a, b]) if b == 0.0 && (a == 0.0 || a.is_infinite()) => f64::NAN,
        (Pow, &[a, b]) => libm::pow(a.abs(), b),
        (Exp, &[x]) => libm::exp(x),
        (Exp2, &[x]) => libm::pow(2.0, x),
        (Log, &[x]) => libm::log(x),
        (Log2, &[x]) => libm::log2(x),
        (Sin, &[x]) => libm::sin(x),
        (Cos, &[x]) => libm::cos(x),
        (Tan, &[x]) => libm::tan(x),
        (Asin, &[x]) => libm::asin(x),
        (Acos, &[x]) => libm::acos(x),
        (Atan, &[x]) => libm::atan(x),
        (Atan2, &[y, x]) => libm::atan2(y, x),
        (Clamp, &[x, low, high]) => min(max(x, low), high),
        (Lerp, &[a, b, t]) => a + (b - a) * t,
        (Remap, &[_, a, b, c, _]) if b - a == 0.0 => c,
        (Remap, &[x, a, b, c, d]) => c + ((x - a) / (b - a)) * (d - c),
        (Smoothstep, &[from, to, x]) if from == to => f64::from(x >= from),
        (Smoothstep, &[from, to, x]) => {
            let t = min(max(r(r(x - from) / r(to - from)), 0.0), 1.0);
            r(t * t) * r(3.0 - r(2.0 * t))
        }
        (Step, &[edge, x]) => f64::from(x >= edge),
        (Select, &[condition, a, b]) => [b, a][usize::from(condition != 0.0)],
        (Lt, &[a, b]) => f64::from(a < b),
        (Le, &[a, b]) => f64::from(a <= b),
        (Gt, &[a, b]) => f64::from(a > b),
        (Ge, &[a, b]) => f64::from(a >= b),
        (Eq, &[a, b]) => f64::from(a == b),
        (Ne, &[a, b]) => f64::from(a != b),
        _ => panic!("{function:?} of {operands:?}"),
    }
}
