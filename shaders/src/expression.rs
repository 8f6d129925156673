//! A tape's instructions as WGSL expressions.

use pcg_kernels::noise::{Noise, WorleyOutput};
use pcg_kernels::rotation::LocalAxis;
use pcg_kernels::tape::{Arithmetic, Class, Comparison, Op, Table, Transcendental};

/// An instruction that depends on its operands alone.
pub fn expression(op: Op, operands: &[String]) -> String {
    let operand = |place: usize| operands.get(place).map_or("", String::as_str);
    let (a, b, c) = (operand(0), operand(1), operand(2));
    let vector = |from: usize| format!("Vector({})", operands[from..from + 3].join(", "));
    let quaternion = |from: usize| format!("Quaternion({})", operands[from..from + 4].join(", "));
    let table = |Table { start, len }| format!("{a}, TABLES + {start}u, {len}u");
    let shells = |exact| if exact { 3 } else { 1 };
    match op {
        Op::Arithmetic(Class::Word, op) => match op {
            Arithmetic::Add => format!("word_sum({a}, {b})"),
            Arithmetic::Sub => format!("word_sum({a}, {b} ^ SIGN)"),
            Arithmetic::Mul => format!("word_product({a}, {b})"),
            Arithmetic::Div => format!("word_quotient({a}, {b})"),
            Arithmetic::Min => format!("word_least({a}, {b})"),
            Arithmetic::Max => format!("word_greatest({a}, {b})"),
            Arithmetic::Abs => format!("{a} & ~SIGN"),
            Arithmetic::Floor => format!("word_round_down({a})"),
            Arithmetic::Trunc => format!("word_round_in({a})"),
            Arithmetic::Sqrt => format!("word_root({a})"),
        },
        Op::Arithmetic(Class::Wide, op) => match op {
            Arithmetic::Add => format!("{a} + {b}"),
            Arithmetic::Sub => format!("{a} - {b}"),
            Arithmetic::Mul => format!("{a} * {b}"),
            Arithmetic::Div => format!("divide({a}, {b})"),
            Arithmetic::Min => format!("least({a}, {b})"),
            Arithmetic::Max => format!("greatest({a}, {b})"),
            Arithmetic::Abs => format!("magnitude({a})"),
            Arithmetic::Floor => format!("round_down({a})"),
            Arithmetic::Trunc => format!("round_in({a})"),
            Arithmetic::Sqrt => format!("sqrt({a})"),
        },
        Op::Compare(class, test) => {
            let width = if class == Class::Word { "word_" } else { "" };
            let (not, sign) = match test {
                Comparison::Eq => ("", "=="),
                Comparison::Ne => ("~", "=="),
                Comparison::Lt => ("", "<"),
                Comparison::Le => ("", "<="),
            };
            let holds = format!("{width}ordinal({a}) {sign} {width}ordinal({b})");
            format!("{not}mask({width}ordered({a}, {b}) & ({holds}))")
        }
        Op::Transcendental(function) => {
            format!("math_{}({})", transcendental(function), operands.join(", "))
        }
        Op::Select(Class::Word) => format!("({a} & {b}) | (~{a} & {c})"),
        Op::Select(Class::Wide) => format!("pick({a} != 0u, {b}, {c})"),
        Op::And => format!("{a} & {b}"),
        Op::Or => format!("{a} | {b}"),
        Op::Not => format!("~{a}"),
        Op::SameBits => format!("mask({a} == {b})"),
        Op::IsFinite => format!("mask(word_is_finite({a}))"),

        Op::Widen => format!("widen({a})"),
        Op::Narrow => format!("narrow({a})"),
        Op::FromU32 => format!("from_u32({a})"),
        Op::FromI32 => format!("from_i32(bitcast<i32>({a}))"),
        Op::Wrap => format!("wrap({a})"),
        Op::Bits => format!("canonical({a})"),
        Op::Hash => {
            let start = format!("hash_start({}u)", operands.len());
            let state = operands.iter().fold(start, |state, v| format!("hash_in({state}, {v})"));
            format!("hash_finish({state})")
        }
        Op::Unit => format!("unit_word({a})"),

        Op::Ramp(stops) => format!("ramp({})", table(stops)),
        Op::Entry(entries) => format!("table_entry({})", table(entries)),
        Op::Rank(entries) => format!("rank({})", table(entries)),

        Op::Noise(noise) => {
            let point = format!("{} * {} + {}", vector(1), operand(4), vector(5));
            let reach = match noise {
                Noise::Worley { exact, .. } => format!(", {}", shells(exact)),
                _ => String::new(),
            };
            format!("{}({a}, {point}{reach})", noise_function(noise))
        }
        Op::WorleyFeature { exact } => {
            let (position, frequency, offset) = (vector(1), operand(4), vector(5));
            format!("worley_feature({a}, {position}, {frequency}, {offset}, {})", shells(exact))
        }

        Op::Euler => format!("euler({}, {})", vector(0), vector(3)),
        Op::Rotate => format!("rotate({}, {})", quaternion(0), vector(4)),
        Op::Product => format!("quaternion_product({}, {})", quaternion(0), quaternion(4)),
        Op::Orient(axis) => {
            let backward = matches!(axis, LocalAxis::NegX | LocalAxis::NegY | LocalAxis::NegZ);
            format!("orient({}, {}, {}u, {backward})", vector(0), vector(3), axis.component())
        }
        Op::Matrix => {
            format!("basis(vec4({}), vec3({}))", operands[..4].join(", "), operands[4..].join(", "))
        }

        Op::Literal(..) | Op::Uniform(..) => unreachable!("the host works out {op:?}"),
        Op::Index
        | Op::Load(_)
        | Op::Lookup(..)
        | Op::Tally(..)
        | Op::Require
        | Op::Keep
        | Op::Store(_)
        | Op::StoreTransform => {
            unreachable!("{op:?} is a statement")
        }
    }
}

fn transcendental(function: Transcendental) -> &'static str {
    match function {
        Transcendental::Sin => "sin",
        Transcendental::Cos => "cos",
        Transcendental::Tan => "tan",
        Transcendental::Asin => "asin",
        Transcendental::Acos => "acos",
        Transcendental::Atan => "atan",
        Transcendental::Exp => "exp",
        Transcendental::Exp2 => "exp2",
        Transcendental::Log => "log",
        Transcendental::Log2 => "log2",
        Transcendental::SinCos => "sin_cos",
        Transcendental::Atan2 => "atan2",
        Transcendental::FieldPow => "field_pow",
    }
}

fn noise_function(noise: Noise) -> &'static str {
    match noise {
        Noise::Value => "value_noise",
        Noise::Perlin => "perlin_noise",
        Noise::Simplex => "simplex_noise",
        Noise::Worley { output: WorleyOutput::F1, .. } => "worley_f1",
        Noise::Worley { output: WorleyOutput::F2, .. } => "worley_f2",
        Noise::Worley { output: WorleyOutput::Gap, .. } => "worley_gap",
        Noise::Worley { output: WorleyOutput::Cell, .. } => "worley_cell",
    }
}
