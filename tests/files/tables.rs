//! Points from CSV and Parquet.

use pcg_engine::AttributeType;
use pcg_engine::io::{Exporter, Format};

use super::*;

const CLEAN: &str = "x,y,z,species,height,age\n1.5,0,-2,oak,12.5,40\n3,1,2.25,épicéa,8,7\n";

#[test]
fn extra_columns_become_attributes_of_a_standard_cloud() {
    let text =
        "x,z,scale,Density,assetId,age,alive,wind_x,wind_y,code\n1,2,3,,oak,-4,TRUE,5,6.5,007\n";
    let trees = load("trees.csv", text).unwrap();
    let points = trees.points();
    assert_eq!(positions(&trees), [Vec3::new(1.0, 0.0, 2.0)]);
    assert!(points.iter::<Vec3>("scale").unwrap().eq([Vec3::splat(3.0)]));
    assert!(points.iter::<f32>("density").unwrap().eq([1.0]));
    assert!(points.iter::<i32>("age").unwrap().eq([-4]));
    assert!(points.iter::<bool>("alive").unwrap().eq([true]));
    assert!(points.iter::<[f32; 2]>("wind").unwrap().eq([[5.0, 6.5]]));
    assert_eq!(points.get("assetId").unwrap().text(0, 0), Some("oak"));
    assert_eq!(points.get("code").unwrap().text(0, 0), Some("007"));
    assert_eq!(points.get("seed").unwrap().ty(), AttributeType::U32);
}

#[test]
fn a_table_as_people_save_it_reads_as_the_clean_one() {
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let utf16 = format!("\u{feff}{}", CLEAN.replace(',', "\t"));
    let mut saved: Vec<Vec<u8>> = vec![utf16.encode_utf16().flat_map(u16::to_le_bytes).collect()];
    saved.extend(
        [
            format!("\u{feff}{CLEAN}"),
            CLEAN.replace('\n', "\r\n"),
            CLEAN.replace('\n', "\r"),
            CLEAN.replace(',', ";"),
            format!("sep=;\n{}", CLEAN.replace(',', ";").replace('.', ",")),
            CLEAN.replace(',', " , "),
            CLEAN.replace('\n', ",\n\n,,,,,\n"),
            format!("Tree survey, north\n\n{}\n{rows}", header.to_uppercase()),
        ]
        .map(String::into_bytes),
    );
    let clean = digest(&load("trees.csv", CLEAN).unwrap());
    for bytes in saved {
        let found = digest(&load("trees.CSV", &bytes).unwrap());
        assert_eq!(found, clean, "{:?}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_doubtful_table_is_refused_at_its_line() {
    for (text, cause) in [
        ("x,y,z\n1,2,3\n\n1,n/a,3\n", r#":4:1: column "y" needs a number"#),
        ("x,y,z\n1,NaN,3\n", r#":2:1: column "y" needs a finite number"#),
        ("x,y,z\n1,5,2,3\n", "4 cells, but the header has 3"),
        ("x;y;z\n1,5;1.200;3\n", "disagree on the decimal mark"),
        ("x\tz\n1,200\t3\n", "thousands"),
        ("x,y\n1,2\n", "columns named x, y and z"),
        ("lat,lon\n1,2\n", "lat"),
        ("x,z,age,Age\n1,2,3,4\n", r#"repeats attribute "age""#),
        ("x,z,rot\n1,2,90\n", "takes 4 columns, not 1"),
        ("", "columns named x, y and z"),
    ] {
        assert_refused(load("trees.csv", text), cause);
    }
    assert_refused(load("trees.csv", b"x,z,kind\n1,2,\xE9pic\xE9a\n"), "save the file as UTF-8");
    assert_refused(load("trees.parquet", CLEAN), "cannot read it as Parquet");
    assert_refused(load("trees.xlsx", CLEAN), "parquet");
}

#[test]
fn exported_points_read_back_to_the_same_bits() {
    let mut graph = Graph::load(scene()).unwrap();
    graph.set("tint.name", "tint").unwrap();
    let all = Engine::new().cook(&graph).unwrap();
    for (name, format) in [("cloud.csv", Format::Csv), ("cloud.parquet", Format::Parquet)] {
        let mut bytes = Vec::new();
        Exporter::new().table("cloud").write(&all, format, &mut bytes).unwrap();
        // A cell's outer white space is trimmed from CSV, and one of these names ends in some.
        let [found, expected] =
            [&load(name, bytes).unwrap(), all.geometry("cloud").unwrap()].map(|cloud| {
                let numeric = cloud.points().all().filter(|it| it.ty() != AttributeType::String);
                let numbers = |it: pcg_engine::Attribute| -> Vec<_> {
                    (0..it.tuple_size()).flat_map(|k| it.numbers(k)).map(f64::to_bits).collect()
                };
                numeric.map(|it| (it.name().to_owned(), it.ty(), numbers(it))).collect::<Vec<_>>()
            });
        assert!(found == expected, "{name}");
    }
}

#[test]
fn items_with_different_attributes_share_a_table() {
    let items = ["x,z,age\n1,2,3\n", "x,z,kind\n4,5,oak\n"].map(|it| load("a.csv", it).unwrap());
    let mut graph = Graph::from_json(PASS).unwrap();
    graph.set("in.items", items.map(Item::from)).unwrap();
    let both = Engine::new().cook(&graph).unwrap();
    for (name, format) in [("a.csv", Format::Csv), ("a.parquet", Format::Parquet)] {
        let mut bytes = Vec::new();
        Exporter::new().write(&both, format, &mut bytes).unwrap();
        let joined = load(name, bytes).unwrap();
        assert!(joined.points().get("item").unwrap().numbers(0).eq([0.0, 1.0]));
        assert!(joined.points().get("age").unwrap().numbers(0).eq([3.0, 0.0]));
        assert_eq!(joined.points().get("kind").unwrap().text(1, 0), Some("oak"));
    }
}
