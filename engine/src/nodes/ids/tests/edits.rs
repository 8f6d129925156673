//! `applyEdits` on tables as people write them.
#![cfg(feature = "io")]

use super::*;
use crate::Domain;

/// Oaks of size 2 at 0, 10 and 20.
fn oaks() -> Geometry {
    let points = along_x(&[0.0, 10.0, 20.0]).to_builder();
    let points = points.text_attribute(Domain::Point, "species", ["oak"; 3]);
    let points = points.attribute(Domain::Point, "age", [7_i32; 3]);
    identified(points.attribute(Domain::Point, "scale", [Vec3::splat(2.0); 3]).build().unwrap())
}

/// A CSV file in which `$0` to `$2` stand for the oaks' ids.
fn table(text: &str) -> Geometry {
    loaded(text).unwrap()
}

fn loaded(text: &str) -> crate::Result<Geometry> {
    let named = |text: String, (place, id): (usize, Id)| {
        text.replace(&format!("${place}"), &id.to_string())
    };
    let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&file, ids(&oaks()).into_iter().enumerate().fold(text.to_owned(), named))
        .unwrap();
    Geometry::load(&file)
}

fn editing(text: &str) -> Trial {
    Trial::of("applyEdits").input("in", oaks()).input("edits", table(text))
}

fn warnings(trial: &Trial) -> Vec<String> {
    trial.cook().unwrap().warnings().iter().map(ToString::to_string).collect()
}

#[test]
fn an_empty_cell_leaves_its_attribute_alone() {
    let edited = editing(
        "Op;ID;X;Z;Species;Scale;Age;Seed;Note\r\nReplace;$0;;;fir;;;;\r\nmove;$1;11,5;1;;3;0;4294967295;\r\nadd;;5;5;elm;;;;\r\n",
    );
    let points = edited.geometry();
    assert_eq!(
        positions(&points),
        [[0.0; 3], [11.5, 0.0, 1.0], [20.0, 0.0, 0.0], [5.0, 0.0, 5.0]].map(Vec3::from)
    );
    assert_eq!(texts(&points, "species"), ["fir", "oak", "oak", "elm"]);
    assert!(
        points.points().iter::<Vec3>("scale").unwrap().eq([2.0, 3.0, 2.0, 1.0].map(Vec3::splat))
    );
    assert!(points.points().iter::<i32>("age").unwrap().eq([7, 0, 7, 0]));
    assert!(points.points().iter::<u32>("seed").unwrap().eq([0, u32::MAX, 0, 0]));
    assert_eq!(
        (points.points().all().len(), warnings(&edited)),
        (oaks().points().all().len(), vec![])
    );
}

#[test]
fn a_table_needs_no_position_and_no_rows() {
    assert_eq!(ids(&editing("op,id\nremove,$1\n").geometry()), [0, 2].map(|it| ids(&oaks())[it]));
    for header in ["op,id", "op,id,x,y,z,species\n"] {
        assert_eq!(ids(&editing(header).geometry()), ids(&oaks()));
    }
    let nothing = Trial::of("applyEdits").input("in", along_x(&[]));
    assert_eq!(ids(&nothing.clone().geometry()), []);
    assert_eq!(
        ids(&nothing.input("edits", table("op,id,x,z\nmove,$1,1,2")).geometry()),
        [ids(&oaks())[1]]
    );
}

#[test]
fn other_tables_with_these_columns_are_still_standard_points() {
    for text in [
        "op,id,x,z\nadd,17,1,2",
        "op,x,z\nadd,1,2\nremove,3,4",
        "op,id,x,z\ncut,,1,2",
        "op,id,x,z\ncut,$0,1,2",
        "op,id,x,z",
        "op,id\nA,17\nx,y,z\n1,2,3",
    ] {
        assert!(table(text).points().get("rot").is_ok(), "{text}");
    }
    for (text, cause) in [
        ("x,y,op,id\n1,2,cut,5", "need an origin"),
        ("x,y,z,op,id\n4,,6,fill,6", "needs a number"),
        ("op,id\ndelete,$0", "each op is one of"),
    ] {
        let refusal = loaded(text).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn additions_need_no_column_of_ids() {
    let [bare, usual] = ["op,x,z\nAdd,1,2", "op,id,x,z\nadd,,1,2"];
    assert!(table(bare).points().get("rot").is_err());
    assert_eq!(ids(&editing(bare).geometry()), ids(&editing(usual).geometry()));
    assert!(editing("op,x,z\nadd,1,2\nremove,,").refusal().contains("row 3: it has no id"));
}

#[test]
fn a_column_that_is_nearly_an_attribute_is_warned_of() {
    let slip = editing("op,id,specis,note,speed,lot\nreplace,$0,elm,by the gate,1,2");
    for trial in [slip.clone(), slip.param("attributesOnly", true)] {
        let [warning] = &warnings(&trial)[..] else { panic!("{:?}", warnings(&trial)) };
        assert!(warning.contains(r#""specis" makes a new attribute (did you mean "species"?)"#));
    }
}

#[test]
fn a_pinned_thing_without_an_asset_is_warned_of_where_it_stands() {
    let rows = "op,id,x,z,species\nadd,,1,1,elm\nmove,$0,30,0,\nadd,,31,0,";
    let cell = |from: f64, to: f64| {
        let trial = editing(rows).param("inheritDistance", 0);
        warnings(&trial.param("boundsMin", [from, -1e30, 0.0]).param("boundsMax", [to, 1e30, 9.0]))
    };
    assert!(cell(0.0, 25.0).is_empty());
    let [warning] = &cell(25.0, 50.0)[..] else { panic!() };
    assert!(warning.contains(r#"row 3 (and 1 more) pins a thing that has no "species""#));
    // Species that are drawn later are not missed.
    let early = Trial::of("applyEdits").input("in", identified(along_x(&[0.0])));
    assert!(warnings(&early.input("edits", table(rows))).is_empty());
}

#[test]
fn an_added_thing_has_an_id_from_its_place_and_not_its_row() {
    let added = |text| ids(&editing(text).geometry())[3..].to_vec();
    let alone = added("op,id,x,z,age\nadd,,1,2,3");
    let among = added("age,z,x,note,id,op\n,4,4,,,add\n9,2.0,1,by the gate,,add\n4,2,1,,,add");
    assert!(among[1] == alone[0] && among[0] != alone[0] && among[2] != alone[0]);
}

#[test]
fn a_bad_row_is_refused_by_its_line_even_after_a_filter() {
    for (row, cause) in [
        ("delete,$0,,,,a", "unknown op \"delete\""),
        (",$0,,,,a", "unknown op \"\""),
        ("remove,17,,,,a", "\"17\" is not an id"),
        ("remove,,,,,a", "it has no id"),
        ("move,$0,1,,,a", "a move or an add needs a finite x and z"),
        ("replace,$0,,,1.5,a", "\"age\" is i32, and cannot be \"1.5\""),
        ("replace,$0,,,old,a", "\"age\" is i32, and cannot be \"old\""),
    ] {
        let rows = table(&format!("Edits\n\nop,id,x,z,age,layer\nremove,$1,,,,b\n{row}\n"));
        let own =
            Trial::of("filterByAttribute").param("attribute", "layer").param("comparison", "eq");
        let own = own.param("stringValue", "a").input("in", rows).geometry();
        let refusal = Trial::of("applyEdits").input("in", oaks()).input("edits", own).refusal();
        assert!(refusal.contains(&format!("input \"edits\": row 5: {cause}")), "{refusal}");
    }
    let flat = editing("op,id,x,z\nadd,,1,1").param("boundsMax", [9.0; 3]);
    assert!(flat.refusal().contains("row 2: it needs a y"));
    assert!(Trial::of("applyEdits").input("in", along_x(&[1.0])).refusal().contains("assignId"));
}

#[test]
fn a_move_too_far_to_inherit_warns_of_what_it_loses() {
    let far = |text| editing(text).param("inheritDistance", 5);
    let [warning, _] = &warnings(&far("op,id,x,z,age\nmove,$0,30,0,1"))[..] else { panic!() };
    assert!(
        warning.contains("row 2")
            && warning.contains(r#"loses "scale", "species"; give the row its"#),
        "{warning}"
    );
    assert!(warnings(&far("op,id,x,z,age,scale,assetId\nmove,$0,30,0,1,1,fir")).is_empty());
    assert!(
        warnings(&far("op,id,x,z,species\nmove,$0,30,0,fir").param("inheritDistance", 0))
            .is_empty()
    );
}

#[test]
fn a_second_node_sets_only_attributes() {
    let late = editing(
        "op,id,x,z,assetId\nremove,$0,,,\nmove,$1,3,3,fir\nadd,,1,1,elm\nreplace,id_0000000000000001,,,",
    );
    let late = late.param("attributesOnly", true);
    assert_eq!(positions(&late.geometry()), positions(&oaks()));
    assert_eq!(texts(&late.geometry(), "species"), ["oak", "fir", "oak"]);
    assert!(warnings(&late).is_empty());
}

#[test]
fn rows_of_an_export_read_back_as_edits_and_as_ids() {
    let spawn =
        Trial::of("spawnInstances").param("assetAttr", "species").param("colorAttr", "color");
    let cooked = spawn.input("in", oaks()).cook().unwrap();
    for exported in crate::io::Table::all(&cooked) {
        let mut csv = Vec::new();
        exported.write_csv(&mut csv).unwrap();
        let csv = String::from_utf8(csv).unwrap();
        let file = tempfile::Builder::new().suffix(".parquet").tempfile().unwrap();
        exported.write_parquet(file.as_file()).unwrap();
        for read in [table(&csv), Geometry::load(&file).unwrap()] {
            assert_eq!(ids(&identified(read)), ids(&oaks()));
        }
        let rows = csv.lines().zip(["op", "remove", "replace", "move"]);
        let text: String =
            rows.map(|(row, op)| format!("{op},{}\n", row.replace("oak", "fir"))).collect();
        let edited = editing(&text).geometry();
        assert_eq!(
            (ids(&edited), texts(&edited, "species")),
            (ids(&oaks())[1..].to_vec(), vec!["fir"; 2])
        );
    }
}
