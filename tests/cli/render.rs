//! `pcg render`.

use serde_json::json;

use super::{WorkDir, chain, keys, node};

/// Five points along X, joined into a polyline. Doubling overflows what `spoil` makes huge.
fn path() -> WorkDir {
    WorkDir::with(chain([
        node("line", "pointLine", json!({ "count": 5, "start": [0, 0, 0], "end": [4, 0, 2] })),
        node("path", "pointsToPath", json!({})),
        node("spoil", "setAttribute", json!({ "name": "P", "tupleSize": 3 })),
        node("double", "transformPoints", json!({ "scale": [2, 2, 2] })),
    ]))
}

#[test]
fn an_svg_has_paths_and_then_circles() {
    let expected = r##"<svg xmlns="http://www.w3.org/2000/svg" width="108" height="58" viewBox="0 0 108 58">
<!-- pcg render: 3 points, 0 instances, 1 primitives; x right, z down (top-down view) -->
<rect x="0" y="0" width="108" height="58" fill="#ffffff"/>
<g fill="none" stroke="#2563eb" stroke-width="1.2" stroke-linecap="round" stroke-linejoin="round">
<path d="M4 4L29 16.5L54 29L79 41.5L104 54"/>
</g>
<g fill="#1f2937">
<circle cx="4" cy="4" r="0.063"/>
<circle cx="54" cy="29" r="0.063"/>
<circle cx="104" cy="54" r="0.063"/>
</g>
</svg>
"##;
    assert_eq!(
        path().text("render g.json --node path --width 108 --radius .0625 --max-points 4"),
        expected
    );
}

#[test]
fn a_vertex_that_is_not_finite_splits_its_path() {
    let dir = path();
    let line =
        "render g.json --node double --width 108 --set spoil.value=position()+eq(index(),2)*3e38";
    assert!(dir.text(line).contains("<path d=\"M4 4L29 16.5M79 41.5L104 54\"/>"));
    let report = dir.json(&format!("{line} --out g.svg"));
    assert_eq!([&report["points"], &report["pointsTotal"], &report["skipped"]], [4, 5, 2]);

    let nothing = dir.json("render g.json --node double --set spoil.value=3e38 --out g.svg");
    assert_eq!(
        (&nothing["primitives"], &nothing["height"], nothing.get("bounds")),
        (&json!(0), &json!(800), None)
    );
}

#[test]
fn polygons_are_closed() {
    let svg = WorkDir::with(chain([node("mesh", "meshPrimitive", json!({}))]))
        .text("render g.json --node mesh");
    assert!(
        svg.contains(
            "\"/>\n<g fill=\"none\" stroke=\"#9ca3af\" stroke-width=\"1.2\">\n<path d=\"M"
        )
    );
    assert!(
        svg.lines().filter(|line| line.starts_with("<path")).all(|line| line.ends_with("Z\"/>"))
    );
}

#[test]
fn an_attribute_colours_the_marks() {
    let dir = WorkDir::new();
    let expected = "\
wrote g.svg  800x798
g.json — output \"points\"
1038 of 1038 points, 0 of 0 primitives, 0 of 0 instances
colored by \"density\" — point values on the circles
bounds (world) x 0.004381..99.973503  z 0.246978..99.986687
";
    let line = "render g.json --output points --attr density --out g.svg";
    assert_eq!(dir.text(line), expected);
    let svg = String::from_utf8(dir.read("g.svg")).unwrap();
    assert!(svg.contains("<g fill=\"#440154\">\n<circle cx=\"323.897\" cy=\"661.65\" r=\"1.5\"/>"));
    let groups: Vec<_> = svg.lines().filter(|line| line.starts_with("<g")).collect();
    assert!(groups.len() == 8 && groups.is_sorted());
    assert_eq!(
        keys(&dir.json(line)),
        "path target out width height points pointsTotal primitives primitivesTotal instances \
         instancesTotal deviceInstances skipped colorAttr colorDomains bounds warnings"
    );
    assert!(path().text("render g.json --node line --attr P").contains("<g fill=\"#ff0080\">"));
    dir.exits(1, "render g.json --attr density --attr-domain primitive");
}

#[test]
fn points_and_instances_are_thinned_as_one_sequence() {
    let report = WorkDir::new().json("render g.json --max-points 600 --out g.svg");
    assert_eq!([&report["points"], &report["instances"]], [260, 259]);
}

#[test]
fn a_png_follows_its_flags_and_not_the_threads() {
    let dir = WorkDir::new();
    let picture = |flags: &str| {
        dir.text(&format!("render g.json --output points --out g.PNG --width 48 {flags}"));
        dir.read("g.PNG")
    };
    let plain = picture("--threads 1");
    let reader = png::Decoder::new(std::io::Cursor::new(&plain)).read_info().unwrap();
    assert_eq!(reader.info().size(), (48, 30));
    assert_eq!(picture("--threads 3"), plain);
    for flags in
        ["--yaw -20", "--pitch 60", "--zoom 2", "--focus 0,0,0", "--radius 2", "--attr density"]
    {
        assert_ne!(picture(flags), plain, "{flags}");
    }
}
