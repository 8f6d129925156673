//! Fields in their three spellings: JSON, text and Rust.

use super::*;
use crate::{ErrorKind, Param};

fn field(text: &str) -> Field {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[track_caller]
fn refused(outcome: crate::Result<Field>, message: &str) {
    let error = outcome.expect_err(message).to_string();
    assert!(error.contains(message), "wanted {message:?} in: {error}");
}

/// One use of every function.
#[rustfmt::skip]
fn every_function() -> Vec<Expression> {
    let (x, p) = (&attribute("x"), &position());
    vec![
        abs(x), acos(x), add(x, 1), asin(x), atan(x), atan2(x, 2), attribute_of_width("N", 3),
        attribute_is("kind", ""), by_attribute("kind", [("b c", 1), ("7", 2), ("fn", 3)], p),
        clamp(x, 0, 1), p.w(), constant([1, 2]), cos(x), cross(p, [0.0, -0.0, 1.0]), distance(p, 1),
        x / 2, dot(p, glam::Vec3::X), eq(x, 1), exp(x), exp2(x),
        fbm(Base::Worley, noise().octaves(2).gain(0.4).lacunarity(3.0).normalized()),
        floor(x), fract(x), fraction(), ge(x, 1), gt(x, 1), index(), le(x, 1), length(p),
        lerp(x, 1, 0.5), log(x), log2(x), lookup(x, [1.0, 1e-7]), lt(x, 1), max(x, 1), min(x, 1),
        modulo(x, 2), 2.0 * index(), ne(x, 1), node_seed(), normalize(p), param_or("k", 2),
        perlin_noise(noise().node_seed(param_or("v", 3))), position(), pow(x, 2),
        ramp(x, [[0.0, 1.0], [1.0, 0.0]]), random_field("a\"\n"), random_from(x, 3), rem(x, 2),
        remap(x, 0, 1, 2, 3), select(x, 1, 2), sign(x), simplex_noise(noise()), sin(x),
        smoothstep(0, 1, x), sqrt(x), step(1, x), -index(), tan(x), trunc(x),
        value_noise(noise().seed(4).offset([1.0, 2.0, 3.0]).position(p * 2)), vec3(x, 0, p),
        worley_feature(noise().exact(false)), worley_noise(noise().output(WorleyOutput::Gap)),
    ]
}

#[test]
fn every_function_can_be_built_printed_parsed_and_loaded() {
    assert_eq!((every_function().len(), FieldFunction::all().len()), (64, 64));
    for (expression, function) in every_function().into_iter().zip(FieldFunction::all()) {
        let built = expression.build().unwrap();
        let start = format!(r#"{{"fn":"{}""#, function.name());
        assert!(built.to_json().starts_with(&start), "{built} is not {start}");
        assert_eq!(field(&built.to_string()).to_json(), built.to_json());
        assert_eq!(field(&built.to_string()), built);
        assert_eq!(Field::from_json(&built.to_json()).unwrap().to_json(), built.to_json());
    }
}

#[test]
fn printing_adds_only_the_parentheses_that_the_tree_needs() {
    let example = r#"clamp(fbm(perlinNoise, { frequency: 0.03 }) * 2 + 1, 0, 1) > param("cut", { value: 0.5 })"#;
    for (text, printed) in [
        (example, example),
        ("(1 - 2) - (3 - 4) * (5 / 6)", "1 - 2 - (3 - 4) * (5 / 6)"),
        ("1 < 2 && 3 == 4 || -index()", "max((1 < 2) * (3 == 4), 0 - index())"),
        ("1 - -(1) * -0", "1 - -1 * -0"),
        ("add(1., .5e1,)", "1 + 5"),
        (r"attribute('\ud83c\udf32\'')", r#"attribute("🌲'")"#),
        ("param('a', {max: 2, 'value': [1,],})", r#"param("a", { value: [1], max: 2 })"#),
        ("fbm('valueNoise', {})", "fbm(valueNoise, {})"),
    ] {
        assert_eq!(field(text).to_string(), printed);
    }
}

#[test]
fn bad_text_is_refused_with_its_line_and_column() {
    for (text, message) in [
        (" ", "line 1, column 2: expected an expression"),
        ("index() index()", "column 9: expected an operator or the end"),
        ("[1, 2]", "a plain value is not a field"),
        ("1 +\n sine(2)", r#"line 2, column 2: unknown field function "sine" (did you mean"#),
        ("sin()", "too few arguments for sin(x)"),
        ("attribute('a', 1, 2)", "too many arguments for attribute(name, tupleSize?)"),
        ("vec()", "too few"),
        ("P * 2", "write position()"),
        ("index() % 2", "column 9: unexpected character '%'"),
        ("+index()", "expected an expression, found `+`"),
        ("1 + -[1]", "after `-`"),
        ("attribute('a\n')", "not closed"),
        (r"attribute('\x')", "unknown escape"),
        (r"attribute('\u12')", "four hex digits"),
        ("1e + 2", "exponent"),
        ("1e999 + 2", "found Infinity"),
        ("perlinNoise({seed: 1, seed: 2})", "column 23: key \"seed\" is repeated"),
        ("param('a', {name: 'b'})", "unknown key \"name\""),
        ("sin(1", "expected `,` or `)`, found the end"),
    ] {
        refused(text.parse(), message);
    }
}

#[test]
fn a_bad_spec_is_refused_with_its_path() {
    for (json, message) in [
        ("3", "$: expected an object"),
        ("{}", r#"$: missing key "fn""#),
        (r#"{"fn":1}"#, "$.fn: expected a string"),
        (r#"{"fn":"index","args":[]}"#, r#"$: index: unknown key "args""#),
        (r#"{"fn":"sin"}"#, r#"missing key "args""#),
        (r#"{"fn":"sin","args":1}"#, "$.args: expected an array"),
        (r#"{"fn":"add","args":[1]}"#, "$.args: add takes 2 (a, b), found 1"),
        (r#"{"fn":"vec","args":[]}"#, "vec takes 1 or more"),
        (r#"{"fn":"valueNoise","opts":null}"#, "$.opts: expected an object, found null"),
    ] {
        refused(Field::from_json(json), message);
    }
    for (text, message) in [
        ("1 + sin('a')", "$.args[1].args[0]: expected a field, a number or an array"),
        ("sin([])", "one or more numbers"),
        ("sin([[1]])", "expected a finite number"),
        ("constant(index())", "$.value: expected a number"),
        ("attribute('')", "$.name: expected a string that is not empty"),
        ("attribute('a', 0)", "$.tupleSize: expected a whole number of 1 or more"),
        ("attributeIs('a', 1)", "$.value: expected a string"),
        ("byAttribute('a', {}, 0)", "$.cases: expected at least one case"),
        ("byAttribute('a', {b: true}, 0)", "$.cases.b: expected a field"),
        ("byAttribute('a', {b: [1, 2]}, position())", "widths 2 and 3"),
        ("randomField(true)", "$.key: expected a number or a string"),
        ("component(1, 0.5)", "$.index: expected a whole number"),
        ("ramp(1, [])", "at least one stop"),
        ("ramp(1, [[0, 1], [0, 2]])", "$.stops[1]: each stop's position"),
        ("ramp(1, [[0]])", "expected [position, value]"),
        ("lookup(1, [])", "1 to 32 numbers"),
        ("sin(position() + [1, 2])", "column 16: $.args[0]: widths 3 and 2 do not match"),
        ("dot(vec(1, [2, 3], 4), worleyFeature())", "widths 4 and 3"),
        ("cross(attribute('a'), 1)", "cross needs width 3, found 1"),
        ("1 + perlinNoise({seed: 0.5})", "$.args[1].opts.seed: expected a whole number or"),
        ("perlinNoise({seed: {}})", r#"missing key "from""#),
        ("perlinNoise({seed: {from: 'graph'}})", r#"valid: "node""#),
        ("perlinNoise({seed: {from: 'node', salt: 1}})", r#"unknown key "salt""#),
        ("perlinNoise({seed: {from: 'node', variant: 16777217}})", "from 0 to 16777216"),
        ("perlinNoise({seed: {from: 'node', variant: index()}})", "$.opts.seed.variant: expected"),
        ("perlinNoise({seed: {from: 'node', variant: param('v', {value: [1]})}})", "whole number"),
        ("perlinNoise({octaves: 2})", r#"$.opts: unknown key "octaves""#),
        ("perlinNoise({offset: [1, 2]})", "an array of 3 numbers"),
        ("perlinNoise({normalized: 1})", "true or false"),
        ("worleyNoise({output: 'f3'})", r#"valid: "f1", "f2", "f2-f1", "cell""#),
        ("worleyFeature({frequency: 0})", "other than 0"),
        ("worleyFeature({normalized: true})", "unknown key"),
        ("fbm(fbm)", r#"$.base: unknown noise "fbm""#),
        ("fbm(valueNoise, {octaves: 33})", "from 1 to 32"),
        ("fbm(valueNoise, {gain: 1e300, normalized: true})", "no range"),
        ("param('a.b')", "without a \".\""),
        ("param('a', {min: 0})", "need a value"),
        ("param('a', {value: 1, min: 2, max: 1})", "range is empty"),
        ("param('a', {value: [1, 5], max: 2})", "5 is above the maximum of 2"),
        ("param('a', {value: 1, description: ' '})", "not blank"),
    ] {
        refused(text.parse(), message);
    }
}

#[test]
fn a_width_check_stops_at_the_first_unknown_operand() {
    assert!("lerp(attribute('a'), [1, 2], position())".parse::<Field>().is_ok());
    refused("lerp([1, 2], position(), attribute('a'))".parse(), "widths 2 and 3");
    let pair = Param::from([1, 2]);
    refused(field("position() + param('a')").bind(|_| Some(&pair)), "widths 3 and 2");
}

#[test]
fn equal_subexpressions_are_one_term_whose_path_is_the_first() {
    let field = field("0 + sin(index()) * sin(index()) + -0 + constant(0)");
    let terms = &field.expr().terms;
    assert_eq!(terms.len(), 8);
    let sine = terms.iter().position(|term| matches!(term, Term::Call(Function::Sin, _))).unwrap();
    assert_eq!(field.path(sine), "$.args[0].args[0].args[1].args[0]");
}

#[test]
fn fields_are_equal_once_named_values_are_put_in() {
    let reader = field("param('a') * param('b', {value: 2})");
    let (wave, three) = (Param::from(field("sin(index())")), Param::from(3));
    let bound = reader.bind(|name| (name == "a").then_some(&wave)).unwrap();
    assert_eq!(bound, field("sin(index()) * 2"));
    assert_ne!(bound, reader);
    assert_eq!(reader.bind(|_| Some(&three)).unwrap(), field("3 * 3"));
    assert!(std::ptr::eq(bound.expr(), reader.expr()));
    assert_ne!(field("sin(0)"), field("sin(-0)"));
    assert_ne!(field("param('a')"), field("param('b')"));
}

#[test]
fn expressions_nest_256_deep_and_no_deeper() {
    let chain = |levels| (1..levels).fold(index(), |inner, _| inner + 1);
    let deepest = chain(256).build().unwrap();
    assert_eq!(field(&deepest.to_string()), deepest);
    assert_eq!(Field::from_json(&deepest.to_json()).unwrap(), deepest);
    for outcome in [
        chain(257).build(),
        chain(20_000).build(),
        format!("{deepest} + 1").parse(),
        ("1 + ".repeat(100_000) + "1").parse(),
        "(".repeat(100_000).parse(),
        "-".repeat(100_000).parse(),
        Field::from_json(&"[".repeat(100_000)),
    ] {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn fields_that_double_at_every_binding_are_refused() {
    let doubling = field("param('a') + param('a')");
    let bound = (0..64).try_fold(field("index()"), |inner, _| {
        let inner = Param::from(inner);
        doubling.bind(|_| Some(&inner))
    });
    assert_eq!(bound.unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn mangled_text_is_refused_or_prints_back_to_itself() {
    let texts: Vec<Vec<char>> = every_function()
        .iter()
        .map(|it| it.build().unwrap().to_string().chars().collect())
        .collect();
    let mut accepted = 0;
    for round in 0..6000 {
        let draw = |salt, bound: usize| pcg_kernels::hash::combine(&[round, salt]) as usize % bound;
        let (mut text, other) = (texts[draw(0, 64)].clone(), &texts[draw(1, 64)]);
        let (start, from) = (draw(2, text.len()), draw(3, other.len()));
        let odd = ['é', '\\', '-', '🌲', '\n', '.'].get(draw(4, 20));
        let graft = other[from..].iter().take(draw(5, 6)).chain(odd).copied();
        text.splice(start..text.len().min(start + draw(6, 4)), graft);
        match String::from_iter(text).parse::<Field>() {
            Ok(parsed) => {
                accepted += 1;
                assert_eq!(field(&parsed.to_string()), parsed);
            }
            Err(error) => assert!(error.line().is_some(), "{error}"),
        }
    }
    assert!(accepted > 100);
}
