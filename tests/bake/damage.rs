//! A rerun after damage to a manifest or a journal ends as a straight bake would.

use super::*;

/// Overlaps `REGION`, leaves some of its cells out, and adds others.
const OTHER: &str = "world.json --region 0,0,30,10 --seed 8";

type Damage = fn(Vec<u8>) -> Vec<u8>;

fn without_line(bytes: Vec<u8>, from_end: usize) -> Vec<u8> {
    let mut lines: Vec<_> = bytes.split(|&byte| byte == b'\n').collect();
    lines.remove(lines.len() - from_end);
    lines.join(&b'\n')
}

/// Changes the first character after the first `text`.
fn changed_after(mut bytes: Vec<u8>, text: &str) -> Vec<u8> {
    let place =
        bytes.windows(text.len()).position(|it| it == text.as_bytes()).unwrap() + text.len();
    bytes[place] = if bytes[place] == b'1' { b'2' } else { b'1' };
    bytes
}

const DAMAGES: [(&str, Damage); 11] = [
    ("empty", |_| Vec::new()),
    ("zeros", |bytes| vec![0; bytes.len()]),
    ("garbage", |_| b"\xff\x01 not a listing".to_vec()),
    ("an empty object", |_| b"{}".to_vec()),
    ("cut in its first line", |bytes| bytes[..9].to_vec()),
    ("cut in its header", |bytes| bytes[..150].to_vec()),
    ("cut in half", |bytes| bytes[..bytes.len() / 2].to_vec()),
    ("without its start", |bytes| bytes[bytes.len() / 2..].to_vec()),
    ("without its last line", |bytes| without_line(bytes, 1)),
    ("without a record", |bytes| without_line(bytes, 8)),
    ("with a wrong checksum", |bytes| changed_after(bytes, r#""xxh128":""#)),
];

impl Site {
    fn damage(&self, file: &str, damage: Damage) {
        fs::write(self.path(file), damage(fs::read(self.path(file)).unwrap())).unwrap();
    }

    /// Puts a copy of one folder in place of another.
    fn copy(&self, from: &str, to: &str) {
        _ = fs::remove_dir_all(self.path(to));
        fs::create_dir(self.path(to)).unwrap();
        for (path, bytes) in self.files(from) {
            match self.path(from).join(&path).is_dir() {
                true => fs::create_dir(self.path(to).join(path)).unwrap(),
                false => fs::write(self.path(to).join(path), bytes).unwrap(),
            }
        }
    }

    /// Starts a bake of `REGION` into `out`, and stops it once it has done this many cells.
    fn interrupt(&self, seed: u32, cells: usize) {
        let world = Blueprint::load(self.path("world.json")).unwrap().with_seed(seed);
        let (region, cancel) = (Region::xz([-20.0; 2], [20.0; 2]).unwrap(), Cancel::new());
        let bake = Bake::new(&world, region).cancel(&cancel).progress(|progress| {
            if progress.done == cells {
                cancel.cancel();
            }
        });
        let stopped = bake.run(&Engine::builder().threads(1).build(), self.path("out"));
        assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    }

    /// Damages a file of `out` in each way in turn, and runs the lines.
    fn assert_recovers(&self, file: &str, lines: &[&str]) {
        self.copy("out", "before");
        for (name, damage) in DAMAGES {
            self.copy("before", "out");
            self.damage(file, damage);
            for line in lines {
                self.run(line).unwrap_or_else(|(_, message)| panic!("{name}: {message}"));
            }
            println!("{file}: {name}");
            self.assert_same("out", "straight");
        }
    }
}

#[test]
fn a_damaged_manifest_leaves_no_orphans_and_no_mixed_seeds() {
    let site = Site::new();
    site.run(&format!("{OTHER} --out straight")).unwrap();
    site.bake("out");
    site.assert_recovers("out/manifest.json", &[&format!("{OTHER} --out out")]);
}

#[test]
fn the_files_of_each_format_are_known_without_their_manifest() {
    let site = Site::new();
    for [first, second] in
        [["usda", "parquet"], ["parquet", "json"], ["json", "pcg"], ["pcg", "usda"]]
    {
        for old in [first, second] {
            site.bake(&format!("out --format {old}"));
            fs::write(site.path("out/manifest.json"), "").unwrap();
            for out in ["out", second] {
                site.run(&format!("{OTHER} --format {second} --out {out}")).unwrap();
            }
            site.assert_same("out", second);
        }
    }
}

#[test]
fn records_past_the_damage_still_save_cooking() {
    let site = Site::new();
    site.bake("out");
    site.copy("out", "straight");
    for (damage, cooked) in [
        ((|bytes| bytes[20..].to_vec()) as Damage, 0),
        (|bytes| changed_after(bytes, r#""generator": ""#), 0),
        (|bytes| changed_after(bytes, r#""points""#), 1),
        (|bytes| changed_after(bytes, r#""key": ""#), 4),
        (|bytes| [b"\xEF\xBB\xBF", &bytes[..]].concat(), 0),
    ] {
        site.damage("out/manifest.json", damage);
        assert_eq!(site.bake("out"), cooked);
        site.assert_same("out", "straight");
    }
}

#[test]
fn a_damaged_journal_leaves_nothing_of_its_bake() {
    let site = Site::new();
    site.run(&format!("{OTHER} --out straight")).unwrap();
    site.bake("out");
    site.interrupt(9, 12);
    site.assert_recovers("out/.pcg-journal.0-of-1", &[&format!("{OTHER} --out out")]);
}

#[test]
fn damage_is_remembered_through_an_interrupted_rerun() {
    let site = Site::new();
    site.run(&format!("{OTHER} --out straight")).unwrap();
    for (name, damage) in DAMAGES {
        for file in ["out/manifest.json", "out/.pcg-journal.0-of-1"] {
            site.bake("out");
            site.interrupt(9, 12);
            site.damage(file, damage);
            site.interrupt(10, 2);
            site.run(&format!("{OTHER} --out out")).unwrap();
            println!("{file}: {name}");
            site.assert_same("out", "straight");
        }
    }
}

#[test]
fn shards_recover_from_a_damaged_manifest_of_theirs_or_of_the_whole() {
    let site = Site::new();
    site.run(&format!("{OTHER} --out straight")).unwrap();
    let shards = [0, 1].map(|index| format!("{OTHER} --out out --shard {index}/2"));
    let lines = [&shards[0], &shards[1], "--merge out"];
    site.bake("out");
    site.assert_recovers("out/manifest.json", &lines);

    // As after a copy that left out hidden files.
    fs::remove_dir_all(site.path("out")).unwrap();
    for index in [0, 1] {
        site.bake(&format!("out --shard {index}/2"));
        fs::remove_file(site.path(&format!("out/.pcg-journal.{index}-of-2"))).unwrap();
    }
    site.assert_recovers("out/manifest.0-of-2.json", &lines);
}

#[test]
fn a_merge_takes_the_cells_of_a_damaged_shard_manifest_from_its_journal() {
    let site = Site::new();
    site.bake("straight");
    site.bake("out --shard 0/2");
    site.bake("out --shard 1/2");
    site.assert_recovers("out/manifest.1-of-2.json", &["--merge out"]);
}

#[test]
fn cells_that_a_crash_left_blank_or_short_go_with_their_manifest() {
    let site = Site::new();
    site.run(&format!("{OTHER} --out straight")).unwrap();
    site.bake("out");
    for file in ["manifest.json", "trees/0_0.glb", "trees/-1_-1.glb"] {
        site.damage(&format!("out/{file}"), |_| Vec::new());
    }
    site.damage("out/trees/1_0.glb", |bytes| bytes[..30].to_vec());
    site.run(&format!("{OTHER} --out out")).unwrap();
    site.assert_same("out", "straight");
}

#[test]
fn the_users_files_outlive_a_damaged_manifest() {
    let site = Site::new();
    site.bake("out --format usda");
    site.copy("out/trees", "out/copies");
    fs::copy(site.path("out/trees/0_0.usda"), site.path("out/trees/0_0.old.usda")).unwrap();
    fs::write(site.path("out/trees/7_7.usda"), "#usda 1.0\ndef \"Mine\"\n{\n}\n").unwrap();
    site.damage("out/trees/-1_-1.usda", |bytes| [&bytes[..], b"# Checked.\n"].concat());
    let theirs = |site: &Site| {
        let mut files = site.files("out");
        let names =
            ["0_0.old.usda", "7_7.usda", "-1_-1.usda"].map(|it| Path::new("trees").join(it));
        files.retain(|path, _| path.starts_with("copies") || names.contains(path));
        files
    };
    let before = theirs(&site);
    site.damage("out/manifest.json", |_| Vec::new());
    site.run(&format!("{OTHER} --out out --format usda")).unwrap();
    assert!(theirs(&site) == before && !site.path("out/trees/-2_-2.usda").exists());

    fs::write(site.path("out/trees/0_0.usda"), "mine").unwrap();
    site.damage("out/manifest.json", |_| Vec::new());
    let (_, message) = site.run(&format!("{OTHER} --out out --format usda")).unwrap_err();
    assert!(message.contains("0_0.usda") && message.contains("left alone"), "{message}");
}

#[test]
fn a_copy_of_a_cell_is_the_users_where_no_record_can_be_lost() {
    let site = Site::new();
    site.bake("out");
    for copy in ["out/trees/2_0.glb", "out/trees/9_9.glb"] {
        fs::copy(site.path("out/trees/0_0.glb"), site.path(copy)).unwrap();
    }
    // Neither the journal of a refused run nor damage to the records of other cells excuses it.
    site.damage("out/manifest.json", |bytes| bytes[..bytes.len() / 2].to_vec());
    for _ in 0..2 {
        assert!(site.run(&format!("{OTHER} --out out")).unwrap_err().1.contains("2_0.glb"));
    }
    fs::remove_file(site.path("out/trees/2_0.glb")).unwrap();
    site.run(&format!("{OTHER} --out out")).unwrap();
    assert!(site.path("out/trees/9_9.glb").exists());
}

#[test]
fn another_programs_manifest_and_a_newer_one_are_refused() {
    let site = Site::new();
    site.bake("out");
    let newer = fs::read_to_string(site.path("out/manifest.json")).unwrap();
    let newer = newer.replace(r#""formatVersion": 1"#, r#""formatVersion": 2"#);
    for (text, words) in [
        (&*newer, "formatVersion is 2"),
        (&newer[..60], "formatVersion is 2"),
        (r#"{"name": "My game"}"#, "left alone"),
        (r#"{"name": "My game", // A comment."#, "left alone"),
        (r#"["a.glb"]"#, "left alone"),
    ] {
        fs::write(site.path("out/manifest.json"), text).unwrap();
        let before = site.files("out");
        let (_, message) = site.run(&format!("{OTHER} --out out")).unwrap_err();
        assert!(message.contains(words) && site.files("out") == before, "{message}");
    }
}
