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

/// One use of every function. `var` stands only inside a `let`.
#[rustfmt::skip]
fn every_function() -> Vec<Expression> {
    let (x, p) = (&attribute("x"), &position());
    vec![
        abs(x), acos(x), add(x, 1), asin(x), atan(x), atan2(x, 2), attribute_of_width("N", 3),
        attribute_is("kind", ""), box_measure(BoxMeasure::Center), by_attribute("kind", [("b c", 1), ("7", 2), ("fn", 3)], p),
        choose(x, [1, 2]), clamp(x, 0, 1), p.w(), constant([1, 2]), cos(x), cross(p, [0.0, -0.0, 1.0]), distance(p, 1),
        x / 2, dot(p, glam::Vec3::X), eq(x, 1), exp(x), exp2(x),
        fbm(Base::Worley, noise().octaves(2).gain(0.4).lacunarity(3.0).normalized()),
        floor(x), fract(x), fraction(), ge(x, 1), gt(x, 1), index(), le(x, 1), length(p),
        lerp(x, 1, 0.5), let_in([("b", x + 1), ("fn", -var("b"))], var("fn") * var("b")),
        log(x), log2(x), lookup(x, [1.0, 1e-7]), lt(x, 1), max(x, 1), min(x, 1),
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
    assert_eq!((every_function().len(), FieldFunction::all().len()), (67, 68));
    let functions = FieldFunction::all().iter().filter(|function| function.name() != "var");
    for (expression, function) in every_function().into_iter().zip(functions) {
        let built = expression.build().unwrap();
        let start = format!(r#"{{"fn":"{}""#, function.name());
        assert!(built.to_json().starts_with(&start), "{built} is not {start}");
        assert_eq!(field(&built.to_string()).to_json(), built.to_json());
        assert_eq!(field(&built.to_string()), built);
        assert_eq!(field(&built.to_text()).to_json(), built.to_json());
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
        ("let({'z': 1, a: var('z')}, -a)", "let({ z: 1, a: z }, 0 - a)"),
    ] {
        assert_eq!(field(text).to_string(), printed);
    }
}

#[test]
fn the_short_forms_stand_for_their_functions_and_are_printed_where_they_can() {
    for (short, long) in [
        (
            "@P.y * $relief + @höhe",
            "component(position(), 1) * param('relief') + attribute('höhe')",
        ),
        ("-@N.w", "0 - component(attribute('N'), 3)"),
        ("(0 - @N).x.x", "component(component(0 - attribute('N'), 0), 0)"),
        (
            "(@a + 1).z - -sin(@P).y",
            "component(attribute('a') + 1, 2) - (0 - component(sin(position()), 1))",
        ),
        ("byAttribute(\"k\", { $a: $a }, 0)", "byAttribute('k', { '$a': param('a') }, 0)"),
        (r#"attribute("P") + attribute("a b") + attribute("a", 1)"#, ""),
        (r#"param("a-b") + component(@a, 4) + component(2, 0) + (-0 - @a)"#, ""),
    ] {
        let long = field(if long.is_empty() { short } else { long });
        assert_eq!(field(short).to_json(), long.to_json());
        assert_eq!(long.to_text(), short);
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
        ("choose(1)", "too few arguments for choose(k, case…)"),
        ("let({a: 1})", "too few arguments for let(bind, body)"),
        ("let(index(), 1)", "column 5: expected the names to bind"),
        ("let({a: a}, a)", "column 9: `a` is a bare name"),
        ("let({a: 1}, a) + a", "column 18: `a` is a bare name"),
        ("let({sin: 1}, sin)", "write sin()"),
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
        (r#"{"fn":"choose","args":[1]}"#, "choose takes 2 or more"),
        (r#"{"fn":"let","args":[1]}"#, r#"missing key "bind""#),
        (r#"{"fn":"let","bind":[],"args":[1]}"#, "$.bind: expected an object"),
        (r#"{"fn":"let","bind":{"a":1},"args":[1,2]}"#, "let takes 1 (body), found 2"),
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
        ("choose(position(), 1)", "k of width 1, found 3"),
        ("choose(attribute('a'), [1, 2], position())", "widths 2 and 3"),
        ("box('width')", r#"$.name: unknown box measure "width""#),
        ("box('size') + [1, 2]", "widths 3 and 2"),
        ("let({}, 1)", "$.bind: expected at least one name"),
        ("let({$a: 1}, $a)", "is not a letter or `_`"),
        ("let({'': 1}, 1)", "is not a letter or `_`"),
        ("let({box: 1}, var('box'))", "is a field function"),
        ("let({__proto__: 1}, __proto__)", "is reserved"),
        ("let({a: 1}, let({a: 2}, a))", r#"$.args[0].bind: "a" is already bound"#),
        ("let({a: 1, b: a}, 2)", r#"$.bind: "b" is never read"#),
        ("let({a: var('b'), b: 1}, a)", r#"$.bind.a.name: no `let` binds "b""#),
        ("let({size: 1}, var('sise'))", r#"did you mean "size""#),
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
        ("@P".to_owned() + &".x".repeat(100_000)).parse(),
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
fn a_let_equals_its_body_written_out() {
    for (text, written_out) in [
        ("let({ a: index(), b: a * 2 }, a + b)", "index() + index() * 2"),
        ("let({ a: sin(1), b: a }, let({ c: b }, c))", "sin(1)"),
        ("let({ a: 1 }, a) + let({ a: 2 }, a)", "1 + 2"),
        ("let({ a: let({ a: 1 }, a + a) }, a)", "1 + 1"),
        (
            "let({ x0: [1, 2, 3] }, valueNoise({ position: x0 }))",
            "valueNoise({ position: [1, 2, 3] })",
        ),
    ] {
        assert_eq!(field(text), field(written_out), "{text}");
        assert_eq!(field(text).expr().size, field(written_out).expr().size, "{text}");
        assert_eq!(field(text).to_string(), text);
    }
}

#[test]
fn a_named_value_is_found_in_a_binding_and_has_names_of_its_own() {
    let reader = field("let({ a: param('p', { value: 1 }) }, a * a)");
    let inner = Param::from(field("let({ a: index() }, a + 1)"));
    assert_eq!(reader.bind(|_| Some(&inner)).unwrap(), field("(index() + 1) * (index() + 1)"));
    let turned = reader.turn("p", &Param::from(2)).unwrap();
    assert_eq!(turned.to_string(), r#"let({ a: param("p", { value: 2 }) }, a * a)"#);
}

#[test]
fn a_box_measure_is_its_expression_and_as_deep() {
    let nested = |text: &str, levels| {
        (0..levels).fold(field(text).into(), |it: Expression, _| abs(it)).build()
    };
    let (lo, hi) = ("attribute('boundsMin', 3)", "attribute('boundsMax', 3)");
    let mut cases = vec![];
    let mut add = |names: [String; 4], lo: &str, hi: &str, levels: usize| {
        let texts = [lo.into(), hi.into(), format!("{hi} - {lo}"), format!("0.5 * ({lo} + {hi})")];
        cases.extend(names.into_iter().zip(texts).zip([0, 0, 1, 2].map(|more| levels + more)));
    };
    add(["lo", "hi", "size", "center"].map(String::from), lo, hi, 1);
    for (k, axis) in ["x", "y", "z"].into_iter().enumerate() {
        let names = ["#0", "#1", "s#", "c#"].map(|name| name.replace('#', axis));
        add(names, &format!("component({lo}, {k})"), &format!("component({hi}, {k})"), 2);
    }
    for ((name, written_out), levels) in cases {
        let text = format!("box('{name}')");
        assert_eq!(field(&text), field(&written_out), "{name}");
        assert!(
            nested(&text, 256 - levels).is_ok() && nested(&text, 257 - levels).is_err(),
            "{name}"
        );
    }
    let measures = [BoxMeasure::Lo, BoxMeasure::Hi, BoxMeasure::Size, BoxMeasure::Center];
    assert_eq!(measures.map(BoxMeasure::name), ["lo", "hi", "size", "center"]);
}

/// A `let` in which each binding is `step` of the one before, which `#` stands for.
fn chain_of_bindings(first: &str, step: &str, count: usize) -> crate::Result<Field> {
    let binding = |at: usize| format!(", v{}: {}", at + 1, step.replace('#', &format!("v{at}")));
    format!("let({{ v0: {first}{} }}, v{count})", (0..count).map(binding).collect::<String>())
        .parse()
}

#[test]
fn a_var_is_as_deep_as_its_operand_and_a_let_takes_no_level() {
    assert!(chain_of_bindings("index()", "# + 1", 255).is_ok());
    assert!(chain_of_bindings("1", "# + 1", 256).is_ok());
    assert!(chain_of_bindings("1", "#", 10_000).is_ok());
    refused(chain_of_bindings("index()", "# + 1", 256), "256 levels");
    let deep = chain_of_bindings("index()", "# + 1", 254).unwrap();
    assert!(
        let_in([("a", deep.clone().into()), ("b", index())], var("a") + abs(var("b")))
            .build()
            .is_ok()
    );
    refused(let_in([("a", deep)], abs(abs(var("a")))).build(), "256 levels");
}

#[test]
fn a_binding_is_one_term_however_often_it_is_read_and_runaway_doubling_is_refused() {
    let doubled = chain_of_bindings("param('p')", "# + #", 20).unwrap();
    assert_eq!(doubled.expr().terms.len(), 21);
    let inner = Param::from(doubled.clone());
    for outcome in [
        chain_of_bindings("index()", "# + #", 40),
        chain_of_bindings("index()", "vec(#, #)", 200),
        doubled.bind(|_| Some(&inner)),
    ] {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn mangled_text_is_refused_or_prints_back_to_itself() {
    let texts: Vec<Vec<char>> = every_function()
        .iter()
        .map(|it| it.build().unwrap())
        .flat_map(|it| [it.to_string(), it.to_text()].map(|text| text.chars().collect()))
        .collect();
    let mut accepted = 0;
    for round in 0..std::env::var("PCG_FUZZ_ROUNDS").map_or(3, |it| it.parse().unwrap()) * 4000 {
        let draw = |salt, bound: usize| pcg_kernels::hash::combine(&[round, salt]) as usize % bound;
        let (mut text, other) = (texts[draw(0, texts.len())].clone(), &texts[draw(1, texts.len())]);
        let (start, from) = (draw(2, text.len()), draw(3, other.len()));
        let odd = ['é', '\\', '-', '🌲', '\n', '.', '@', '$', '/'].get(draw(4, 24));
        let graft = other[from..].iter().take(draw(5, 6)).chain(odd).copied();
        text.splice(start..text.len().min(start + draw(6, 4)), graft);
        match String::from_iter(text).parse::<Field>() {
            Ok(parsed) => {
                accepted += 1;
                assert_eq!(field(&parsed.to_string()), parsed);
                assert_eq!(field(&parsed.to_text()), parsed);
            }
            Err(error) => assert!(error.line().is_some(), "{error}"),
        }
    }
    assert!(accepted > 100);
}
