//! Heightmaps that are sets of tiles.

use std::io;

use pcg_engine::bake::{Bake, Region};
use pcg_engine::io::Importer;
use pcg_engine::world::Blueprint;
use pcg_engine::{Image, Registry, Watch};

use super::*;

const TERRAIN: &str = r#"{"formatVersion": 1, "seed": 0,
    "nodes": [{"id": "in", "type": "terrainTile", "params": {"boundsMax": [48, 0, 48], "spacing": 0.5}},
              {"id": "map", "type": "sampleImage", "params": {"path": "tiles/t_x{x}_y{y}.r16", "rawWidth": 17,
               "boundsMax": [48, 9, 48], "setHeight": true, "normalAttr": "normal"}}],
    "connections": [{"from": ["in", "out"], "to": ["map", "in"]}],
    "outputs": [{"id": "map", "pin": "out", "name": "out"}]}"#;

const WORLD: &str = r#"{"formatVersion": 1, "seed": 0, "levels": [
    {"name": "ground", "graph": "terrain.json", "cellSize": 8, "generationRadius": 12,
     "bind": {"in.boundsMin": {"from": "min"}, "in.boundsMax": {"from": "max"}}}]}"#;

/// A square of rough ground, from this column and row on.
fn ground([left, top]: [u32; 2], side: u32) -> Vec<u16> {
    let height = |it| pcg_engine::hash::combine(&[left + it % side, top + it / side]) as u16;
    (0..side * side).map(height).collect()
}

fn raw(samples: &[u16]) -> Vec<u8> {
    samples.iter().flat_map(|it| it.to_le_bytes()).collect()
}

fn tile(folder: &TempDir, [x, y]: [u32; 2]) -> PathBuf {
    folder.path().join(format!("tiles/t_x{x:02}_y{y:02}.r16"))
}

/// 3 × 3 tiles of this side, each `step` pixels after the last.
fn terrain(side: u32, step: u32) -> TempDir {
    let folder =
        folder_with(&[("terrain.json", TERRAIN.as_bytes()), ("world.json", WORLD.as_bytes())]);
    fs::create_dir(folder.path().join("tiles")).unwrap();
    for place in (0..9).map(|it| [it % 3, it / 3]) {
        fs::write(tile(&folder, place), raw(&ground(place.map(|it| it * step), side))).unwrap();
    }
    folder
}

fn graph(folder: &TempDir, params: &[&str]) -> Graph {
    let mut graph = Graph::load(folder.path().join("terrain.json")).unwrap();
    for (name, value) in params.iter().map(|param| param.split_once('=').unwrap()) {
        graph.set_text(&format!("map.{name}"), value).unwrap();
    }
    graph
}

fn cook(folder: &TempDir, params: &[&str]) -> pcg_engine::Result<Cooked> {
    Engine::new().cook(&graph(folder, params))
}

#[test]
fn borders_are_worked_out_from_the_size_unless_the_pixels_disagree() {
    for (side, step, stated) in
        [(17, 16, "auto"), (16, 16, "auto"), (17, 17, "separate"), (16, 15, "shared")]
    {
        let (folder, whole) = (terrain(side, step), 2 * step + side);
        fs::write(folder.path().join("whole.r16"), raw(&ground([0, 0], whole))).unwrap();
        let [size, whole_size] = [side, whole].map(|it| format!("rawWidth={it}"));
        let tiled = cook(&folder, &[&size, &format!("tileBorders={stated}")]).unwrap();
        assert_eq!(
            tiled.digest(),
            cook(&folder, &[&whole_size, "path=whole.r16"]).unwrap().digest()
        );
        if stated != "auto" {
            assert_refused(cook(&folder, &[&size]), r#"set "tileBorders""#);
        }
    }
    assert_refused(
        cook(&terrain(17, 16), &["tileRows=fromBottom"]),
        r#"set "tileRows" to "fromTop""#,
    );
}

#[test]
fn an_island_whose_rows_count_from_the_bottom_is_noticed() {
    for (side, step) in [(65, 64), (64, 64)] {
        let (folder, size) =
            (folder_with(&[("terrain.json", TERRAIN.as_bytes())]), format!("rawWidth={side}"));
        fs::create_dir(folder.path().join("tiles")).unwrap();
        for [x, y] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
            let height = |it: u32| {
                let [across, down] = [x * step + it % side, y * step + it / side];
                3000_u32.saturating_sub(across.abs_diff(60).pow(2) + down.abs_diff(58).pow(2))
                    as u16
            };
            let heights = Vec::from_iter((0..side * side).map(height));
            fs::write(tile(&folder, [x, 1 - y]), raw(&heights)).unwrap();
        }
        let codes = |param| {
            let cooked = cook(&folder, &[&size, param]).unwrap();
            Vec::from_iter(cooked.warnings().iter().map(|it| it.code().to_owned()))
        };
        assert!(codes("tileRows=fromBottom").is_empty() && codes("tileRows=fromTop").is_empty());
        if side == step {
            assert_eq!(codes("tileRows=auto"), ["image-tile-rows"]);
            continue;
        }
        for borders in ["tileBorders=auto", "tileBorders=shared"] {
            assert_refused(cook(&folder, &[&size, borders]), r#"set "tileRows" to "fromBottom""#);
        }
    }
}

#[test]
fn a_set_without_bounds_and_a_sidecar_beside_any_tile_are_warned_of() {
    let folder = terrain(17, 16);
    fs::write(tile(&folder, [2, 1]).with_added_extension("msk"), []).unwrap();
    let cooked = cook(&folder, &["boundsMax=[1,9,1]"]).unwrap();
    let codes = Vec::from_iter(cooked.warnings().iter().map(|it| it.code()));
    assert!(codes.contains(&"image-placement") && codes.contains(&"image-sidecar"), "{codes:?}");
}

#[test]
fn a_set_that_does_not_fit_together_is_refused_with_the_cause() {
    let odd = [
        ("t_x01_y01.r16", raw(&[0; 81]), "t_x01_y01.r16: the file has 162 bytes"),
        ("t_x1_y1.r16", raw(&[0; 289]), "are the same tile"),
        ("t_x2000000_y0.r16", raw(&[0; 289]), "2000001 × 3 tiles are over the limit"),
    ];
    for (name, bytes, cause) in odd {
        let folder = terrain(17, 16);
        fs::write(folder.path().join("tiles").join(name), bytes).unwrap();
        assert_refused(cook(&folder, &[]), cause);
    }
    let folder = terrain(17, 16);
    let misspelt = graph(&folder, &["path=tiles/t_{x}_{y}.r16"]);
    assert_refused(Engine::new().cook(&misspelt), "no file matches the pattern");
    assert_eq!(misspelt.warnings()[0].code(), "missing-file");
    assert_eq!(graph(&folder, &[]).warnings(), []);
}

#[test]
fn a_missing_tile_has_no_data() {
    let folder = terrain(17, 16);
    fs::remove_file(tile(&folder, [2, 1])).unwrap();
    assert_refused(cook(&folder, &[]), "lacks the tile with x 2 and y 1, which point");
    let marked = cook(&folder, &["noData=mark", "normalAttr="]).unwrap();
    let marks = marked.geometry("out").unwrap().points().iter::<bool>("noData").unwrap();
    // Its neighbours give three of its borders.
    assert_eq!(marks.filter(|&it| it).count(), 32 * 31);
    assert_refused(
        cook(&terrain(17, 16), &["path=tiles/t_x{x:0..3}_y{y}.r16"]),
        "the tile with x 3 and y 0",
    );
}

#[test]
fn a_file_with_braces_in_its_name_is_no_pattern() {
    let folder = terrain(17, 16);
    fs::write(folder.path().join("tiles/t_x{x}_y{y}.r16"), raw(&[u16::MAX; 289])).unwrap();
    assert!(
        positions(cook(&folder, &[]).unwrap().geometry("out").unwrap())
            .iter()
            .all(|it| it.y == 9.0)
    );
}

#[test]
fn numbers_may_name_folders() {
    let folder = terrain(17, 16);
    let expected = cook(&folder, &[]).unwrap().digest();
    for [x, y] in (0..9).map(|it| [it % 3, it / 3]) {
        let column = folder.path().join(format!("{}/in", x as i32 - 1));
        fs::create_dir_all(&column).unwrap();
        fs::rename(tile(&folder, [x, y]), column.join(format!("{}.r16", y + 1))).unwrap();
    }
    assert_eq!(cook(&folder, &["path=./{x}/in/{z}.r16"]).unwrap().digest(), expected);
}

#[test]
fn a_callback_is_asked_for_the_tiles_in_the_stated_ranges() {
    let folder = terrain(17, 16);
    let root = folder.path().to_owned();
    let read = move |name: &str| -> io::Result<_> { fs::read(root.join(name)) };
    let mut packed =
        Importer::new().files(read).load_graph(&Registry::builtin(), "terrain.json").unwrap();
    assert_refused(Engine::new().cook(&packed), "must state the numbers of its tiles");
    packed.set("map.path", "tiles/t_x{x:0..2}_y{y:0..2}.r16").unwrap();
    assert_eq!(Engine::new().cook(&packed).unwrap().digest(), cook(&folder, &[]).unwrap().digest());
}

#[test]
fn a_session_and_a_watch_notice_tiles_that_change_or_appear() {
    let folder = terrain(17, 16);
    let mut session = Engine::new().session(graph(&folder, &["noData=fill"]));
    let (files, first) = (session.graph().files(), session.cook().unwrap().digest());
    assert!(files.len() == 10 && files.contains(&tile(&folder, [2, 1])));
    assert_eq!(session.cook().unwrap().nodes_cooked(), 0);
    let watch = Watch::of(files);
    assert_eq!(watch.now(), watch);
    fs::write(tile(&folder, [3, 0]), raw(&ground([48, 0], 17))).unwrap();
    assert_ne!(watch.now(), watch);
    assert_ne!(session.cook().unwrap().digest(), first);
    fs::remove_file(tile(&folder, [3, 0])).unwrap();
    assert_eq!(session.cook().unwrap().digest(), first);
    fs::write(tile(&folder, [0, 0]), raw(&[5; 289])).unwrap();
    assert_ne!(session.cook().unwrap().digest(), first);
}

#[test]
fn a_set_can_be_moved_away_from_and_read_whole() {
    let (folder, elsewhere) = (terrain(17, 16), tempfile::tempdir().unwrap());
    let mut graph = graph(&folder, &[]);
    let image: Image = graph.image("tiles/t_x{x}_y{y}.r16").unwrap();
    assert_eq!(image.read_u16([0, 0], [49, 49]).unwrap(), ground([0, 0], 49));
    graph.move_to(elsewhere.path()).unwrap();
    assert_eq!(Engine::new().cook(&graph).unwrap().digest(), cook(&folder, &[]).unwrap().digest());
}

#[test]
fn after_an_edit_to_a_tile_only_the_cells_that_read_it_are_baked_again() {
    let folder = terrain(17, 16);
    let bake = |out: &str| {
        let (world, out) =
            (Blueprint::load(folder.path().join("world.json")).unwrap(), folder.path().join(out));
        let bake = Bake::new(&world, Region::xz([0.0; 2], [48.0; 2]).unwrap()).format(Format::Pcg);
        let cooked = bake.run(&Engine::new(), &out).unwrap().cooked;
        let cells = (0..36).map(|it| out.join(format!("ground/{}_{}.pcg", it % 6, it / 6)));
        (cooked, Vec::from_iter(cells.map(|path| fs::read(path).unwrap())))
    };
    let before = bake("out");
    let mut edited = ground([16, 16], 17);
    edited[4 * 17 + 4] ^= 0x4000;
    fs::write(tile(&folder, [1, 1]), raw(&edited)).unwrap();
    let (updated, fresh) = (bake("out"), bake("fresh"));
    assert_eq!([before.0, updated.0, fresh.0], [36, 1, 36]);
    assert!(updated.1 == fresh.1 && updated.1 != before.1);
}
