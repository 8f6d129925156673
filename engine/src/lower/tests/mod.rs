//! Fields on the tape, against a naive evaluator and known values.

mod oracle;
pub(crate) mod random;

use pcg_kernels::geometry::Domain;
use pcg_kernels::hash::{bits, fnv1a};
use pcg_kernels::isa::Isa;
use pcg_kernels::tape::TapeCache;

use crate::nodes::trial::Trial;
use crate::param::{Scalar, Source};
use crate::{Cancel, Engine, Field, Geometry, Graph, Item};

const SEED: u32 = 2454708624;

/// Each point's components, with every NaN made one.
pub(crate) fn evaluate(engine: &Engine, field: &Field, cloud: &Geometry) -> Vec<Vec<u64>> {
    let (cancel, tapes) = (Cancel::new(), TapeCache::default());
    let param = Scalar {
        name: "value".into(),
        source: Source::Field(field.clone()),
        guarded: false,
        is_unrounded: false,
        written: None,
    };
    let values = engine
        .runner(&cancel, &tapes)
        .evaluate_any(&param, cloud.planar(), Domain::Point, SEED)
        .unwrap();
    let point =
        |point| (0..values.width()).map(|k| canonical(values.component(k).get(point))).collect();
    (0..cloud.points().len()).map(point).collect()
}

fn canonical(x: f64) -> u64 {
    if x.is_nan() { f64::NAN } else { x }.to_bits()
}

#[test]
fn random_expressions_agree_with_the_oracle_on_every_instruction_set() {
    let cloud = random::awkward_cloud(275);
    for text in random::expressions(400) {
        let field: Field = text.parse().unwrap_or_else(|error| panic!("{text}: {error}"));
        let expected = |point| {
            oracle::evaluate(&field, &cloud, point, SEED).into_iter().map(canonical).collect()
        };
        let expected: Vec<Vec<_>> = (0..cloud.points().len()).map(expected).collect();
        for isa in Isa::available() {
            let found = evaluate(&Engine::new().with_isa(isa), &field, &cloud);
            let wrong = (0..expected.len()).find(|&point| found[point] != expected[point]);
            assert_eq!(
                wrong.map(|point| (point, &found[point], &expected[point])),
                None,
                "{isa:?}: {text}"
            );
        }
    }
}

#[test]
fn the_random_expressions_use_every_function() {
    let all: String =
        random::expressions(400).map(|text| text.parse::<Field>().unwrap().to_json()).collect();
    let all = all.replace(char::is_whitespace, "");
    let unused = crate::FieldFunction::all().iter().map(|function| function.name());
    let unused: Vec<_> =
        unused.filter(|name| !all.contains(&format!("\"fn\":\"{name}\""))).collect();
    assert_eq!(unused, [""; 0]);
}

#[test]
fn columns_have_their_known_fingerprints() {
    let mut graph = Graph::new(7);
    graph.add_node("scatter", "pointScatterInBounds").unwrap();
    graph.set("scatter.count", 2000).unwrap();
    graph.set("scatter.boundsMax", [100.0, 0.0, 100.0]).unwrap();
    graph.add_output("points", ("scatter", "out")).unwrap();
    let engine = Engine::new();
    let cooked = engine.cook(&graph).unwrap();
    let cases = [
        ("position()", 0xa590eb88),
        ("mod(X - 50, 7.3)", 0xc2480a3d),
        ("rem(X - 50, 7.3)", 0xf3884e25),
        ("fract(X - 50)", 0x3ad2611a),
        ("smoothstep(10.1, 90.3, X)", 0xb0e28e3b),
        ("distance(position(), [0.3, -0.7, 1.9])", 0xb2bbaa0d),
        ("cross(position(), [0.3, -0.7, 1.9])", 0x741cc911),
        ("pow(X, 0.7)", 0xfc3724d5),
        ("log2(X)", 0x7a0a8980),
        ("nodeSeed()", 0x90b93b85),
        ("randomField()", 0x3aa843b1),
        ("randomField('species')", 0xb0c1dd50),
        ("randomFrom(floor(X), 3)", 0x1a1b4654),
        ("perlinNoise({ seed: { from: 'node', variant: 5 }, frequency: 0.17 })", 0xe7d838c4),
        ("fbm(simplexNoise, { seed: { from: 'node', variant: 5 }, frequency: 0.17 })", 0x60f64953),
        ("worleyNoise({ frequency: 0.17, output: 'cell' })", 0x5294efbf),
        ("worleyFeature({ frequency: 0.17, offset: [1, 2, 3] })", 0x7967faa7_u32),
    ];
    for (text, fingerprint) in cases {
        let field = text.replace('X', "component(position(), 0)").parse().unwrap();
        let values = evaluate(&engine, &field, cooked.geometry("points").unwrap()).concat();
        let bytes = values.into_iter().flat_map(|x| bits(f64::from_bits(x) as f32).to_le_bytes());
        assert_eq!(fnv1a(bytes.map(u32::from)), fingerprint, "{text}");
    }
}

#[test]
fn choose_rounds_halves_up_stops_at_the_ends_and_takes_the_first_case_for_nan() {
    let cloud = random::awkward_cloud(1);
    for (k, expected) in [
        ("-3", 10.0),
        ("0.49999997", 10.0),
        ("0.5", 11.0),
        ("1.5", 12.0),
        ("1 / 0", 12.0),
        ("0 / 0", 10.0),
    ] {
        let field = format!("choose({k}, 10, 11, 12)").parse().unwrap();
        assert_eq!(evaluate(&Engine::new(), &field, &cloud), [[canonical(expected)]], "{k}");
    }
}

#[test]
fn a_bound_integer_column_stays_exact() {
    let cloud = random::awkward_cloud(64);
    let values = |text: &str| evaluate(&Engine::new(), &text.parse().unwrap(), &cloud);
    assert_eq!(values("let({ s: attribute('seed') }, s)"), values("attribute('seed')"));
    assert_ne!(values("choose(0, attribute('seed'))"), values("attribute('seed')"));
}

#[test]
fn refusals_give_the_param_and_the_path_even_with_no_points() {
    let cases = [
        (
            "1 + attribute('gone')",
            "param \"value\" at $.args[1]: no point attribute \"gone\"; there are: \"P\"",
        ),
        ("attribute('kind')", "\"kind\" is string"),
        ("attribute('v', 2)", "is f32x3, but is read with tupleSize 2"),
        ("attributeIs('a', 'x')", "must be a string"),
        ("attribute('v') + [1, 2]", "widths 3 and 2"),
        ("cross(attribute('a'), [1, 2, 3])", "width 3, not 1 and 3"),
        ("component(attribute('v'), 3)", "no component 3"),
        ("ramp(attribute('v'), [[0, 1]])", "width 1, not 3"),
        ("perlinNoise({ position: attribute('a') })", "position has width 3, not 1"),
        ("choose(attribute('v'), 1)", "k of width 1, not 3"),
        ("choose(0, attribute('v'), [1, 2])", "widths 3 and 2"),
        ("let({ a: attribute('gone') }, a + a)", "at $.bind.a: no point attribute"),
        ("select(1, 2, param('free'))", "param \"free\" has no value"),
    ];
    for (text, message) in cases {
        let input = Item::from(random::awkward_cloud(0));
        let refusal = Trial::of("setAttribute").field("value", text).input("in", input).refusal();
        assert!(refusal.contains(message), "{text}: {refusal}");
    }
}
