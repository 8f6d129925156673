//! What makes a file pleasant to write: fields as text, and notes.

use serde_json::json;

use super::{document, load, put, refused, registry};
use crate::{Graph, Param};

fn with_size(size: &str) -> serde_json::Value {
    let mut document = document();
    put(&mut document, "/nodes/0/params/size", size.into());
    document
}

fn saved(graph: &Graph, pointer: &str) -> serde_json::Value {
    let saved: serde_json::Value = serde_json::from_str(&graph.to_json().unwrap()).unwrap();
    saved.pointer(pointer).cloned().unwrap_or_default()
}

#[test]
fn text_is_saved_as_it_was_typed_through_edits_of_what_it_reads() {
    let text = " (@P.y)\t*$scale  + -0";
    let mut graph = load(&with_size(text)).unwrap();
    graph.set("$scale", 5).unwrap();
    assert_eq!(saved(&graph, "/nodes/0/params/size"), text);
    let field = "component(position(), 1) * 5 + -0".parse().unwrap();
    assert_eq!(graph.get("a.size").unwrap(), Param::Field(field));
}

#[test]
fn turning_an_inline_value_rewrites_only_that_value_in_the_text() {
    let text =
        "param('g', {value: -(1) ,max:9})+param( 'v',{value:[1,  2]} ).y*param('g',{value:2e0})";
    let mut graph = load(&with_size(text)).unwrap();
    graph.set("a.size.v", [0.5, -0.0]).unwrap();
    graph.set("a.size.g", 7).unwrap();
    let turned =
        "param('g', {value: 7 ,max:9})+param( 'v',{value:[0.5, -0]} ).y*param('g',{value:7})";
    assert_eq!(saved(&graph, "/nodes/0/params/size"), turned);
}

#[test]
fn a_long_field_may_be_an_array_of_its_lines() {
    let (mut document, lines) =
        (document(), json!(["max(@P.y,", "", "  param('g', { value: 1 }))"]));
    put(&mut document, "/nodes/0/params/size", lines.clone());
    let mut graph = load(&document).unwrap();
    assert_eq!(saved(&graph, "/nodes/0/params/size"), lines);
    graph.set("a.size.g", 20).unwrap();
    assert_eq!(saved(&graph, "/nodes/0/params/size/2"), "  param('g', { value: 20 }))");
    put(&mut document, "/nodes/0/params/size/1", 3.into());
    refused(load(&document), "expected a string, found 3");
}

#[test]
fn a_string_that_is_set_is_kept_but_set_text_saves_json_as_it_always_has() {
    let mut graph = load(&document()).unwrap();
    graph.set("a.size", "@slope*2").unwrap();
    assert_eq!(saved(&graph, "/nodes/0/params/size"), "@slope*2");
    graph.set_json("w.amount", r#""$scale+1""#).unwrap();
    assert_eq!(saved(&graph, "/nodes/1/params/amount"), "$scale+1");
    graph.set_text("a.size", "@slope").unwrap();
    assert_eq!(
        saved(&graph, "/nodes/0/params/size"),
        json!({ "fn": "attribute", "name": "slope" })
    );
    refused(graph.set("a.size", "1 + sine(2)"), "line 1, column 5: ");
}

#[test]
fn text_that_spells_a_plain_value_is_that_value_by_the_same_rules() {
    assert_eq!(load(&with_size(" 0.1")).unwrap().get("a.size").unwrap(), Param::Number(0.1));
    refused(load(&with_size("[1, 2, 3]")), "expected a number or a field");
    refused(load(&with_size("'@P'")), "expected a number or a field");
    refused(load(&with_size("[@P.x, 1]")), "use vec(a, b, c)");
    let mut document = document();
    put(&mut document, "/nodes/0/params/seed", "$scale".into());
    refused(load(&document), "it takes no field; to make it follow a graph param");
}

#[test]
fn a_graph_param_takes_no_text_for_a_target_that_does() {
    let mut document = document();
    let targets = json!([{ "node": "w", "param": "amount" }]);
    put(&mut document, "/params/2", json!({ "name": "s", "value": "@P.y", "targets": targets }));
    refused(load(&document), r#"graph param "s": value: expected a number"#);
}

#[test]
fn an_error_points_into_the_string_past_any_escapes() {
    // Each fault starts at the `§`.
    for (string, message) in [
        ("1 + §sine(2)", r#"param "size": unknown field function "sine""#),
        (r#"attribute(\"é\u00e9\ud83c\udf32🌲\") +\n\t§% 2"#, "unexpected character '%'"),
        ("perlinNoise({ §frequncy : 2 })", r#"did you mean "frequency""#),
        ("let({ §unread: 1 }, 2)", "is never read"),
        ("sin(@P §+ [1, 2])", r#"param "size": widths 3 and 2 do not match"#),
        ("§cross(@P, $scale)", "cross needs width 3, found 1"),
        ("@P§.xz", "`.xz` is not .x, .y, .z or .w"),
        ("2 * §@ a", "expected a name after `@`"),
        ("2 * §$", "expected a name after `$`"),
        ("@P.y §// high", "a field has no comments"),
        ("§slope", "write @slope for an attribute or $slope for a param"),
        ("@kind == §'pine'", "use attributeIs(name, value)"),
        ("let({ dot: 1 }, §dot)", "write dot() for the function, and bind another name"),
        ("perlinNoise({ frequency: §$scale })", "found a field"),
        ("1 +§\n2", "the string is not closed on its line"),
        (r#"@é\u00e9", "", "+ §% 1"#, "unexpected character '%'"),
        (r#"1", "§)", "2"#, "expected an operator"),
        (r#"1 +", "§"#, "found the end of the text"),
        ("max(1, §", "found the end of the text"),
    ] {
        let text = format!("\u{feff}{:#}", with_size("HERE"))
            .replace('\n', "\r\n")
            .replace("HERE", string);
        let text = match string.contains(r#"", ""#) {
            true => text.replace(&format!("\"{string}\""), &format!("[\"{string}\"]")),
            false => text,
        };
        let (before, _) = text.split_once('§').unwrap();
        let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
        let error = registry().from_json(&text.replace('§', "")).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!(
            (error.line(), error.column()),
            (Some(before.lines().count()), Some(column)),
            "{error}"
        );
    }
}

#[test]
fn notes_survive_saving_and_are_no_part_of_a_fingerprint() {
    let mut noted = document();
    let places =
        ["/nodes/0", "/params/1", "/nodes/1/subgraph/params/0", "/nodes/1/subgraph/graph/nodes/1"];
    for place in places {
        put(&mut noted, &format!("{place}/note"), format!("on\n{place}").into());
    }
    let mut graph = load(&noted).unwrap();
    for place in places {
        assert_eq!(saved(&graph, &format!("{place}/note")), format!("on\n{place}"));
    }
    #[cfg(feature = "io")]
    assert_eq!(graph.fingerprint(), load(&document()).unwrap().fingerprint());
    assert_eq!(graph.note("$n").unwrap(), Some("on\n/params/1"));
    graph.set_note("a", None).unwrap();
    graph.set_note("$scale", Some("new")).unwrap();
    assert_eq!((graph.node("a").unwrap().note(), graph.edits()), (None, 0));
    assert_eq!(graph.addresses()[0].schema.note(), Some("new"));
    put(&mut noted, "/nodes/0/note", 3.into());
    refused(load(&noted), "note: expected a string");
}

#[test]
fn a_primitives_hash_covers_neither_notes_nor_the_spelling_of_its_fields() {
    let (mut registry, mut payload) = (registry(), super::payload());
    put(&mut payload, "/graph/nodes/0/params/size", "$amount".into());
    put(&mut payload, "/graph/nodes/0/note", "why".into());
    put(&mut payload, "/params/0/note", "why".into());
    registry.add_primitive("test/typed", &payload.to_string()).unwrap();
    let [plain, typed] = ["test/grow", "test/typed"].map(|name| registry.primitive(name).unwrap());
    assert_eq!(plain.hash(), typed.hash());
}
