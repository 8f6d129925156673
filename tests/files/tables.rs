//! Points from CSV and Parquet.

use pcg_engine::io::{Exporter, Format, Importer};
use pcg_engine::{AttributeType, Domain, ErrorKind, Limits, hash};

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
        ("x,y\n1,2\n", "need an origin"),
        (
            "x,z,scale\r1,2,3\r1,2,big\r",
            r#":3:1: column "scale" needs a number such as 1234.5, not "big""#,
        ),
        ("x,z,density\n1,2,high\n", r#"column "density" needs a number"#),
        ("x,z,density\n1,2,0.5\n1,2,true\n", r#":3:1: column "density""#),
        ("x,z,uv_x,uv_y\n1,2,?,?\n", r#"column "uv_x" needs a number"#),
        ("x,z,wind_x,wind_y\n1,2,3,4\n1,2,calm,calm\n", r#":3:1: column "wind_x""#),
        ("x,z,seed\n1,2,7\n1,2,9000000000\n", r#":3:1: column "seed" needs a whole number"#),
        ("x,z,kind\n1,2,oa\0\0", ":2:1: this row has a NUL character"),
        ("x,z,seed\n1,2,0.5\n", r#"not "0.5""#),
        ("x,z\n1,2\n3\n5,6\n", r#":3:1: column "z" needs a number"#),
        ("x,z,kind\n1,2,\"oak\n3,4,ash\n", ":2:1: a quote opens in this row and never closes"),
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
        // Ids read back as text, which this node takes up.
        let mut reader = Graph::new(0);
        reader.add_node("file", "dataInput").unwrap();
        reader.add_node("name", "assignId").unwrap();
        reader.connect(("file", "out"), ("name", "in")).unwrap();
        reader.add_output("cloud", ("name", "out")).unwrap();
        reader.set("file.items", pcg_engine::Item::from(load(name, bytes).unwrap())).unwrap();
        let read = Engine::new().cook(&reader).unwrap();
        let [found, expected] = [&read, &all].map(|it| digest(it.geometry("cloud").unwrap()));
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

fn texts(geometry: &Geometry, name: &str) -> Vec<String> {
    let column = geometry.points().get(name).unwrap();
    (0..geometry.points().len()).map(|row| column.text(row, 0).unwrap().to_owned()).collect()
}

fn warnings(text: &str) -> Vec<String> {
    let cooked = cooked(&load("a.csv", text).unwrap());
    cooked.warnings().iter().map(ToString::to_string).collect()
}

fn exported(geometry: &Geometry) -> String {
    let mut bytes = Vec::new();
    Exporter::new().write(&cooked(geometry), Format::Csv, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn words_for_a_missing_value_are_empty_cells_but_not_in_text() {
    let table = |word: &str| {
        let header = "x,z,scale,seed,age,alive,wind_x,wind_y,uv_x,uv_y";
        format!("{header}\n1,2,4,007,30,true,1.5,{word},1,0\n3,4{}\n", format!(",{word}").repeat(8))
    };
    let empty = load("a.csv", table("")).unwrap();
    assert!(empty.points().iter::<Vec3>("scale").unwrap().eq([Vec3::splat(4.0), Vec3::ONE]));
    assert!(empty.points().iter::<u32>("seed").unwrap().eq([7, 0]));
    assert!(empty.points().iter::<[f32; 2]>("uv").unwrap().eq([[1.0, 0.0], [0.0; 2]]));
    for word in ["NA", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "\\N", "-", "<NA>"] {
        assert_eq!(digest(&load("a.csv", table(word)).unwrap()), digest(&empty), "{word}");
    }
    let places = load("a.csv", "x,z,country,only,density\n1,2,NA,NA,NA\n3,4,ZA,NA,NA\n").unwrap();
    assert_eq!([texts(&places, "country"), texts(&places, "only")], [["NA", "ZA"], ["NA", "NA"]]);
    assert!(places.points().iter::<f32>("density").unwrap().eq([1.0, 1.0]));
}

#[test]
fn a_stray_cell_that_makes_a_column_text_is_warned_of() {
    let [warning] = &warnings("x,z,age\n1,2,30\n1,2,3O\n1,2,8\n")[..] else { panic!() };
    assert!(
        warning.contains(r#"line 3, column 1: "3O" makes all of column "age" text"#),
        "{warning}"
    );
    assert!(warning.ends_with("[text-column]"));
    assert!(warnings("x,z,color\n1,2,red\n")[0].contains("colours nothing"));
    for meant in
        ["'30\n1,2,3O\n1,2,8\n1,2,9\n1,2,9\n1,2,9", "A\n1,2,B\n1,2,3", "01\n1,2,20\n1,2,30"]
    {
        assert_eq!(warnings(&format!("x,z,plot\n1,2,{meant}\n")), [""; 0]);
    }
}

#[test]
fn map_coordinates_are_called_that() {
    for refused in [
        "Longitude,Latitude\n11.5,48.1\n",
        "Survey of 2019\n\n\"id\";\"easting\";\"northing\";\"z\"\n1;2;3;4\n",
        "WKT,name\n\"POINT (1 2)\",a\n",
        "X,Y\n691000,5335000\n",
        "POINT_X,POINT_Y\n691000,5335000\n",
    ] {
        assert_refused(load("a.csv", refused), "map coordinates");
    }
    for doubtful in [
        "X,Y,Z\n691000.5,5335000.5,520\n",
        "X,Y,Z\n-41000,-23000,12\n-41050,-23080,14\n",
        "x,y,z\n11.571,48.137,519\n11.574,48.139,523\n",
        "x,y,z\n691000.5,520,-5335000.5\n",
        "x,y,z,lon,lat\n0,0,5,11.5,48.1\n90,70,6,11.6,48.2\n",
    ] {
        assert!(warnings(doubtful)[0].ends_with("[map-coordinates]"), "{doubtful}");
    }
    for scene in [
        "x,y,z\n8000,2400,7000\n0,0,0\n",
        "x,y,z\n5,2,0\n5,2,100\n",
        "x,y,z\n-200000,-200000,-200000\n200000,200000,200000\n",
        "x,y,z,lon,lat\n0,5,0,11.5,48.1\n90,6,70,11.6,48.2\n",
        "P_x,P_y,P_z\n691000.5,520,-5335000.5\n",
    ] {
        assert_eq!(warnings(scene), [""; 0], "{scene}");
    }
}

#[test]
fn exported_text_is_no_formula_and_numbers_stay_numbers() {
    let labels = ["=A1*2", "-3", "@x", "\tgo", " +1", "3/4", "TRUE", "NA", "oak", "'Gala'", "a;=b"];
    let builder = Geometry::builder(labels.map(|_| Vec3::NEG_X));
    let cloud = builder.text_attribute(Domain::Point, "=sum", labels).build().unwrap();
    let text = exported(&cloud);
    assert!(text.starts_with("P_x,P_y,P_z,'=sum\n-1.0,0.0,0.0,'=A1*2\n"), "{text}");
    let cells: Vec<_> = text.lines().skip(2).map(|line| &line["-1.0,0.0,0.0,".len()..]).collect();
    let guarded = ["'-3", "'@x", "\"'\tgo\"", "\"' +1\"", "'3/4", "'TRUE", "'NA"];
    assert_eq!(cells, [&guarded[..], &["oak", "'Gala'", "\"a;=b\""]].concat());
}

#[test]
fn any_exported_text_reads_back_unchanged() {
    const PIECES: [&str; 26] = [
        "'", "'", " ", "\"", ",", ";", "\t", "\n", "\r", "\0", "=", "-", "+", "@", "0", "7", ".",
        "e", "NA", "NaN", "true", "inf", "é", "\u{a0}", "\u{feff}", "oak",
    ];
    let text = |seed: u32| -> String {
        let draw = |salt: u32| hash::combine(&[seed, salt]);
        (0..draw(9) % 5).map(|place| PIECES[draw(place) as usize % PIECES.len()]).collect()
    };
    for rows in [1, 3] {
        let columns: std::collections::BTreeMap<_, _> = (0..1500)
            .map(|column| {
                let name = format!("{}n{column}{}", text(column), text(!column)).to_lowercase();
                let cells = (0..rows).map(|row| text(hash::combine(&[column, row, rows])));
                (name, cells.collect::<Vec<_>>())
            })
            .collect();
        let floats = (0..rows).map(|_| f32::NAN);
        let mut builder = Geometry::builder((0..rows).map(|_| Vec3::ONE));
        builder = builder.attribute(Domain::Point, "x", floats);
        for (name, cells) in &columns {
            builder = builder.text_attribute(Domain::Point, name, cells);
        }
        let found = load("a.csv", exported(&builder.build().unwrap())).unwrap();
        for (name, cells) in &columns {
            assert!(
                found.points().get(name).is_ok_and(|it| it.ty() == AttributeType::String),
                "{name:?}: {cells:?}"
            );
            assert_eq!(&texts(&found, name), cells, "{name:?}");
        }
        assert!(found.points().iter::<f32>("x").unwrap().all(f32::is_nan));
        assert!(cooked(&found).warnings().is_empty());
    }
}

#[test]
fn a_table_past_the_limits_is_refused() {
    let names: String = (0..300).map(|column| format!(",c{column}")).collect();
    let (ragged, long) = (format!("x,z{names}\n{}", "1,2\n".repeat(900)), "x,z\n1,2\n3,4\n5,6\n");
    let mut parquet = Vec::new();
    let three = cooked(&load("a.csv", long).unwrap());
    Exporter::new().write(&three, Format::Parquet, &mut parquet).unwrap();
    let folder = folder_with(&[
        ("ragged.csv", ragged.as_bytes()),
        ("long.csv", long.as_bytes()),
        ("long.parquet", &parquet),
    ]);
    for (name, limits) in [
        ("ragged.csv", Limits::default().with_bytes(1_000_000)),
        ("long.csv", Limits::default().with_bytes(10)),
        ("long.csv", Limits::default().with_elements(2)),
        ("long.parquet", Limits::default().with_elements(2)),
    ] {
        let path = folder.path().join(name);
        assert!(Importer::new().geometry(&path).is_ok());
        let error = Importer::new().limits(limits).geometry(&path).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{name}: {error}");
    }
}
