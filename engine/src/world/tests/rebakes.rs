//! A bake that is brought up to date equals a fresh one, and cooks little.

use std::fs;
use std::path::{Path, PathBuf};

use super::site::Site;
use super::*;
use crate::bake::{Bake, Reason, Region, Shard, merge};
use crate::io::Format;
use crate::nodes::trial::rounds;
use crate::{Cooked, Error, Item, Value};

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let (name, path) = (PathBuf::from(entry.file_name()), entry.path());
        found.insert(name.clone(), fs::read(&path).unwrap_or_default());
        if path.is_dir() {
            found.extend(files(&path).into_iter().map(|(inner, bytes)| (name.join(inner), bytes)));
        }
    }
    found
}

fn square([x, z]: [f32; 2], side: f64) -> Region {
    let min = [x, z].map(f64::from);
    Region::xz(min, min.map(|it| it + side)).unwrap()
}

/// The plan, and 36 cells of trees.
fn bake(blueprint: &Blueprint) -> Bake<'_> {
    Bake::new(blueprint, square([0.0; 2], 96.0)).format(Format::Pcg)
}

fn due(site: &Site) -> Vec<(String, Reason)> {
    let forecast = bake(&site.load()).dry_run(&engine(2), site.path("out")).unwrap();
    forecast.due.into_iter().map(|it| (format!("{} {}", it.level, it.coord), it.reason)).collect()
}

fn baked(seed: u32) -> Site {
    let site = Site::new(seed);
    assert_eq!(bake(&site.load()).run(&engine(2), site.path("out")).unwrap().cooked, 37);
    site
}

#[test]
fn after_any_edits_a_rebake_equals_a_fresh_bake() {
    let (mut cooked, mut reused) = (0, 0);
    for seed in 0..2 * rounds() {
        let (mut site, mut side, mut format) = (baked(seed), 96.0, Format::Pcg);
        let (out, engine) = (site.path("out"), engine(1 + seed as usize % 3));
        for step in 0..10 {
            site.edit();
            if site.below(4) == 0 {
                // It leaves cells that may be out of date, and the next edit may undo that.
                let (world, part) = (site.load(), square(site.place().map(|it| it / 2.0), 20.0));
                let bake = Bake::new(&world, Region::of_bake(&out).unwrap()).format(format);
                bake.only(part).run(&engine, &out).unwrap();
                site.edit();
            }
            match site.below(12) {
                0 => side = [64.0, 80.0, 96.0][site.below(3)],
                1 => format = [Format::Pcg, Format::Glb, Format::Parquet][site.below(3)],
                2 => _ = fs::remove_file(out.join("trees/1_1.pcg")),
                _ => {}
            }
            let world = site.load();
            let bake = || Bake::new(&world, square([0.0; 2], side)).format(format);
            let before = files(&out);
            let forecast = bake().dry_run(&engine, &out).unwrap();
            assert!(files(&out) == before);
            if site.below(5) == 0 {
                for index in 0..2 {
                    bake().shard(Shard::new(index, 2).unwrap()).run(&engine, &out).unwrap();
                }
                merge(&engine, &out).unwrap();
            } else {
                let report = bake().run(&engine, &out).unwrap();
                assert_eq!((forecast.due.len(), forecast.reused), (report.cooked, report.reused));
                (cooked, reused) = (cooked + report.cooked, reused + report.reused);
            }
            let fresh = tempfile::tempdir().unwrap();
            bake().run(&engine, &fresh).unwrap();
            let [ours, fresh] = [files(&out), files(fresh.path())];
            let differs = ours.iter().find(|(path, bytes)| fresh.get(*path) != Some(bytes));
            assert!(ours == fresh, "seed {seed}, step {step}: {:?}", differs.map(|it| it.0));
        }
    }
    assert!(cooked > 0 && reused > cooked, "{cooked} were cooked, and {reused} reused");
}

#[test]
fn a_dry_run_names_each_cell_that_could_see_an_edit_and_why() {
    let mut site = baked(1);
    assert_eq!(due(&site), []);
    site.stones.push([88.0, 8.0]);
    site.raise([2, 82], 12);
    let image = Reason::Image("height.r8".into());
    let expected =
        [("trees [5, 0]".into(), Reason::Input("stones".into())), ("trees [0, 5]".into(), image)];
    assert_eq!(due(&site), expected);

    let mut site = baked(1);
    site.road[13][1] += 0.5;
    site.save();
    let due = due(&site);
    assert_eq!(due[0], ("plan [0, 0]".into(), Reason::File("road.csv".into())));
    assert!(
        due.len() < 8 && due.contains(&("trees [2, 2]".into(), Reason::Input("road".into()))),
        "{due:?}"
    );
}

#[test]
fn a_part_is_updated_and_the_rest_is_kept_and_known_to_be_out_of_date() {
    let (mut site, engine) = (baked(2), engine(2));
    let (out, part) = (site.path("out"), square([0.0; 2], 20.0));
    let before = files(&out);
    site.lift = 1.0;
    site.save();
    let world = site.load();
    let report = bake(&world).only(part).run(&engine, &out).unwrap();
    assert_eq!((report.cooked, report.reused, report.outdated), (4, 1, 32));
    assert_eq!(files(&out).iter().filter(|(path, bytes)| before[*path] != **bytes).count(), 4 + 1);
    assert_eq!(due(&site).len(), 32);
    assert!(merge(&engine, &out).is_err());

    let refusal = |bake: Bake, out: &Path| bake.run(&engine, out).unwrap_err().to_string();
    assert!(
        refusal(bake(&world).only(part).format(Format::Glb), &out).contains("its bake is in pcg")
    );
    assert!(refusal(bake(&world).only(square([500.0; 2], 9.0)), &out).contains("lies outside"));
    assert!(refusal(bake(&world).only(part), &site.path("new")).contains("no finished bake"));
    let smaller = Bake::new(&world, part).format(Format::Pcg).only(part);
    assert!(refusal(smaller, &out).contains("another region"));
}

#[test]
fn a_removal_that_is_declined_changes_nothing() {
    let (site, engine) = (baked(3), engine(2));
    let (world, out) = (site.load(), site.path("out"));
    let before = files(&out);
    for (side, format, cells) in [(32.0, Format::Pcg, 32), (96.0, Format::Glb, 37)] {
        let bake = Bake::new(&world, square([0.0; 2], side)).format(format);
        assert_eq!(bake.dry_run(&engine, &out).unwrap().removal.cells, cells);
        let error = bake.confirm_removal(|_| false).run(&engine, &out).unwrap_err().to_string();
        assert!(error.contains(&format!("removing {cells} of its 37 cells")), "{error}");
        assert!(files(&out) == before);
    }
    let larger = Bake::new(&world, square([0.0; 2], 112.0)).format(Format::Pcg);
    assert_eq!(larger.confirm_removal(|_| false).run(&engine, &out).unwrap().cooked, 13);
}

#[test]
fn a_source_that_could_not_see_an_edit_is_not_cooked_to_find_that_out() {
    static COOKS: AtomicU32 = AtomicU32::new(0);
    // A source is asked for its data once to check it, and once more if it is then cooked.
    let count = || COOKS.swap(0, Ordering::Relaxed);
    let (out, engine) = (tempfile::tempdir().unwrap(), engine(2));
    let run = |changed: f64| {
        let supply = Bind::supply(move |cell| {
            COOKS.fetch_add(1, Ordering::Relaxed);
            Ok(vec![Item::from(Value::Number(if cell.coord()[0] == 0 { changed } else { 0.0 }))])
        });
        let level = |name| Level::xz(name, chain(&[("in:dataInput", "")]), 10.0);
        let source = level("source").bind("in.items", supply).bake_outputs([""; 0]);
        let reader =
            level("reader").generation_radius(1.0).bind("in.items", Bind::parent("points"));
        let world = blueprint([source, reader]);
        let region = Region::xz([0.0; 2], [80.0, 10.0]).unwrap();
        (Bake::new(&world, region).format(Format::Json).run(&engine, &out).unwrap().cooked, count())
    };
    assert_eq!([run(1.0), run(1.0), run(2.0)], [(8, 8), (0, 8), (1, 9)]);
}

#[test]
fn a_world_loads_what_still_holds_and_cooks_the_rest() {
    let (mut site, view) = (baked(4), at(48.0, 48.0));
    let streamed = |site: &Site| {
        let [mut loading, mut cooking] = [0; 2].map(|_| World::new(&engine(2), site.load()));
        loading.stream_from(site.path("out")).unwrap();
        settle(&mut loading, &view);
        cooking.update(&view).unwrap();
        assert_eq!(digests(&loading), digests(&cooking));
        let warnings = loading.take_warnings().into_iter().filter(|it| it.code() == "damaged-cell");
        (loading.total_loaded(), loading.total_cooked(), warnings.count())
    };
    // The plan and 32 cells of trees are loaded. The 9 of groves have no files.
    assert_eq!(streamed(&site), (33, 9, 0));
    site.stones.push([56.0, 40.0]);
    site.save();
    assert_eq!(streamed(&site), (32, 10, 0));

    let cell = |name: &str| site.path("out/trees").join(name);
    let mut bytes = fs::read(cell("1_1.pcg")).unwrap();
    assert!(Cooked::from_bytes(&bytes).unwrap().output("trees").is_ok());
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(cell("1_1.pcg"), bytes).unwrap();
    fs::copy(cell("4_1.pcg"), cell("1_4.pcg")).unwrap();
    fs::remove_file(cell("2_2.pcg")).unwrap();
    assert_eq!(streamed(&site), (29, 13, 1));

    let mut world = World::new(&engine(1), site.load());
    let refusal: Error = world.stream_from(site.path("deep")).unwrap_err();
    assert!(refusal.to_string().contains("--format pcg"), "{refusal}");
    let pack = files(&site.path("out"));
    world.stream_from_callback(move |path| {
        pack.get(Path::new(path)).cloned().ok_or(std::io::ErrorKind::NotFound.into())
    });
    world.update(&view).unwrap();
    assert_eq!(world.total_loaded(), 29);
}
