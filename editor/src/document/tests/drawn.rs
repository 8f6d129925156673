//! The files that are edited in the 3D view.

use std::fs;

use pcg_engine::Engine;
use pcg_engine::glam::{DVec3, dvec3};

use super::{add, set, wire};
use crate::document::{Command, Document, LineEdit, OnDisk};
use crate::testing::graph_file;

/// Returns the file as it is saved after the edits, and the points that the graph then reads.
fn edited(
    table: &[u8],
    order: &str,
    edits: impl IntoIterator<Item = LineEdit>,
) -> (String, Vec<DVec3>) {
    let (folder, path) = graph_file();
    let file = folder.path().join("roads.csv");
    fs::write(&file, table).unwrap();
    let mut document = Document::open(&path).unwrap();
    document.run([add("dataInput"), set("dataInput_0.path", "roads.csv"), add("pointsToPath")]);
    document.run([set("pointsToPath_0.groupAttr", "name"), set("pointsToPath_0.orderAttr", order)]);
    document.run([Command::Connect(wire("dataInput_0.out", "pointsToPath_0.in"))]);
    let lines = document.inputs().lines[0].clone();
    document.run(edits.into_iter().map(|it| Command::Line(lines.clone(), it)));
    document.save(&path).unwrap();
    assert_eq!(document.follow_files().unwrap(), OnDisk::Same);
    let cooked = Engine::new().cook(&pcg_engine::Graph::load(&path).unwrap()).unwrap();
    let roads = cooked.geometry("pointsToPath_0.out").unwrap();
    let points = Vec::from_iter(roads.points().iter::<pcg_engine::glam::Vec3>("P").unwrap());
    (
        fs::read_to_string(file).unwrap(),
        roads.vertex_points().iter().map(|&it| points[it as usize].as_dvec3()).collect(),
    )
}

#[test]
fn a_spreadsheets_file_keeps_its_habits() {
    let table = "\u{feff}Roads of the valley\r\nName;Width;X;Z\r\n\"a\"; 3,5 ;1;2\r\na;3,5;4;5\r\n";
    let utf16 = Vec::from_iter(table.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [table.as_bytes(), &utf16] {
        let (text, points) =
            edited(bytes, "", [LineEdit::Move { rows: vec![1], to: dvec3(7.25, 9.0, -0.0001) }]);
        assert_eq!(text, table.replace("4;5", "7,25;0"));
        assert_eq!(points, [dvec3(1.0, 0.0, 2.0), dvec3(7.25, 0.0, 0.0)]);
    }
}

#[test]
fn a_level_line_keeps_its_height_and_another_follows_the_ground() {
    let table = b"name,P_x,P_y,P_z\nlake,0,36,0\nlake,1,36,0\nlane,0,1,5\nlane,1,2,5\n";
    let (_, points) =
        edited(table, "", [LineEdit::Move { rows: vec![0, 2], to: dvec3(8.0, 9.0, 8.0) }]);
    assert_eq!([points[0].y, points[2].y], [36.0, 9.0]);
}

#[test]
fn a_new_point_takes_its_place_in_a_line_that_a_column_orders() {
    let table = b"name,rank,x,z\n1,20,2,0\n1,10,0,0\n";
    let insert = LineEdit::Insert { row: 1, is_after: true, at: DVec3::X };
    let (text, points) =
        edited(table, "rank", [insert, LineEdit::Start(vec![DVec3::Z, DVec3::ONE])]);
    assert!(points.iter().map(|it| it.x).eq([0.0, 1.0, 2.0, 0.0, 1.0]), "{text}");
}

#[test]
fn a_name_stays_text_and_a_line_that_is_left_too_short_goes() {
    let table = b"name,x,z\na,0,0\na,1,0\nb,0,5\nb,1,5\n";
    let rename = LineEdit::Set { row: 0, column: "name".into(), text: "=A1, \"b\"".into() };
    let (text, _) = edited(table, "", [rename, LineEdit::Remove(3)]);
    assert_eq!(text, "name,x,z\n\"'=A1, \"\"b\"\"\",0,0\n\"'=A1, \"\"b\"\"\",1,0\n");
}
