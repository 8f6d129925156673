//! JSON is read and printed as JavaScript does it, and faults are found in the text.

use super::*;
use crate::{Error, ErrorKind};

fn reprinted(text: &str, layout: Layout) -> String {
    read(text, |json| Ok(json.print(layout))).unwrap()
}

#[test]
fn index_keys_come_first_and_a_repeated_key_keeps_its_first_place() {
    let text = r#"{"b":1,"10":2,"a":3,"2":4,"b":5,"02":6,"4294967295":7}"#;
    let ordered = r#"{"2":4,"10":2,"b":5,"a":3,"02":6,"4294967295":7}"#;
    assert_eq!(reprinted(text, Layout::Compact), ordered);
}

#[test]
fn numbers_print_as_in_javascript() {
    let text = "\u{feff}[1.0, 1e-6, 1e-7, 1e20, 1.5e21, -0, 9007199254740993, 0.1]";
    let printed = "[1,0.000001,1e-7,100000000000000000000,1.5e+21,0,9007199254740992,0.1]";
    assert_eq!(reprinted(text, Layout::Compact), printed);
    assert!(read("-0", Json::number).unwrap().is_sign_negative());
}

#[test]
fn keys_sort_by_utf16_unit() {
    assert_eq!(
        reprinted(r#"{"～":1,"🌲":2,"a":"\u0001"}"#, Layout::Sorted),
        r#"{"a":"\u0001","🌲":2,"～":1}"#
    );
}

#[test]
fn indenting_keeps_empty_containers_on_one_line() {
    assert_eq!(
        reprinted(r#"{"a":[],"b":[{}]}"#, Layout::Indented),
        "{\n  \"a\": [],\n  \"b\": [\n    {}\n  ]\n}"
    );
}

#[test]
fn a_fault_has_the_line_and_column_of_its_value_in_characters() {
    let position = |error: Error| (error.line().unwrap(), error.column().unwrap());
    let text = "{\"x\": 1, \"é\\\"[\": [-1e+3, null],\r\n \"é\": 0, \"x\": true}";
    assert_eq!(position(read(text, |it| it.get("x").unwrap().number()).unwrap_err()), (2, 15));
    assert_eq!(position(read("{\n \"é\": ?}", |_| Ok(())).unwrap_err()), (2, 7));
}

#[test]
fn a_comment_is_pointed_to_wherever_it_stands() {
    for text in [
        "§// a\n{}",
        "{ §/* a */ }",
        "{\"é\": §// a\n1}",
        "{\"a\": 1 §// a\n}",
        "[1,\n §// a\n2]",
        "{} §// a",
    ] {
        let error = read(&text.replace('§', ""), |_| Ok(())).unwrap_err();
        let [line, column] = crate::error::line_and_column(text, text.find('§').unwrap());
        assert!(error.to_string().contains(r#"it has no comments; write a "note""#), "{error}");
        assert_eq!((error.line(), error.column()), (Some(line), Some(column)), "{text}");
    }
}

#[test]
fn files_that_are_not_utf8_json_are_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("g.json");
    assert_eq!(read_file(&path, |_| Ok(())).unwrap_err().kind(), ErrorKind::Io);
    let files: [(&[u8], _); 4] = [
        (b"\xFF\xFE{\0}\0", "g.json: the file is UTF-16"),
        (b"[\n\"\xE9\"]", "g.json:2:2: this is not UTF-8"),
        (b"[1,]", "g.json:1:4: not valid JSON: trailing comma"),
        (b"", "g.json:1:1: not valid JSON"),
    ];
    for (bytes, message) in files {
        std::fs::write(&path, bytes).unwrap();
        let error = read_file(&path, |_| Ok(())).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!(error.file(), Some(&*path));
    }
}
