//! What each release stored still opens whole, and the scripts written for it still run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pcg_engine::Graph;
use serde_json::Value;
use tempfile::TempDir;

use crate::command::{files, pcg, repository};

/// A copy of a release's folder.
struct Release(TempDir);

fn releases() -> Vec<Release> {
    let entries = fs::read_dir(repository("tests/released")).unwrap().map(|it| it.unwrap().path());
    let releases: Vec<_> = entries.filter(|path| path.is_dir()).map(Release::copy).collect();
    assert!(!releases.is_empty());
    releases
}

impl Release {
    fn copy(folder: PathBuf) -> Self {
        let copy = tempfile::tempdir().unwrap();
        for (path, bytes) in files(&folder) {
            match folder.join(&path).is_dir() {
                true => fs::create_dir(copy.path().join(path)).unwrap(),
                false => fs::write(copy.path().join(path), bytes).unwrap(),
            }
        }
        Self(copy)
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn text(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    /// The first word of each line of a file, and the rest.
    fn rows(&self, file: &str) -> Vec<(String, String)> {
        let row = |line: &str| line.split_once(' ').map(|(a, b)| (a.into(), b.into())).unwrap();
        self.text(file).lines().map(row).collect()
    }

    /// What `pcg` prints in the project's folder, where it must succeed without a warning.
    #[track_caller]
    fn run(&self, line: &str) -> String {
        let output = pcg(&self.path("project"), &line.split(' ').collect::<Vec<_>>());
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success() && !message.contains("warning"), "{line}: {message}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Returns the number of cells cooked.
    #[track_caller]
    fn bake(&self, world: &str, out: &str, flags: &str) -> u64 {
        let line =
            format!("bake {world}.world.json --region 0,0,32,16 --out ../bakes/{out} {flags}");
        let report: Value = serde_json::from_str(&self.run(&format!("--json {line}"))).unwrap();
        report["cooked"].as_u64().unwrap()
    }

    fn baked(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        files(&self.path("bakes").join(name))
    }

    /// The same, less the footprints that its records have gained. Each is the last member on its line.
    fn baked_as_released(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut files = self.baked(name);
        let manifest = files.get_mut(Path::new("manifest.json")).unwrap();
        let bare = |line: &str| match line.split_once(r#","footprint":"#) {
            Some((record, rest)) => record.to_owned() + &rest[rest.rfind('}').unwrap()..],
            None => line.to_owned(),
        };
        let lines = str::from_utf8(manifest).unwrap().split_inclusive('\n').map(bare);
        *manifest = String::from_iter(lines).into_bytes();
        files
    }
}

#[test]
fn graphs_keep_their_digests_and_their_dump() {
    for release in releases() {
        for (digest, line) in release.rows("digests.txt") {
            assert_eq!(release.run(&format!("hash {line}")).trim(), digest, "{line}");
        }
        release.run("export named.json --out dump.json");
        assert_eq!(release.text("project/dump.json"), release.text("named.dump.json"));
    }
}

/// Fails unless `now` has every key of `then`, with the same values or only the same types.
fn assert_holds(now: &Value, then: &Value, same_values: bool, place: &str) {
    let member = |now: Option<&Value>, then, key: &dyn ToString| {
        let place = format!("{place}/{}", key.to_string());
        assert_holds(now.unwrap_or_else(|| panic!("{place} is gone")), then, same_values, &place);
    };
    assert_eq!(std::mem::discriminant(now), std::mem::discriminant(then), "{place}");
    match then {
        Value::Object(members) => {
            members.iter().for_each(|(key, it)| member(now.get(key), it, key))
        }
        Value::Array(items) => {
            // Nodes may fuse into fewer jobs.
            let is_jobs = !same_values && place.ends_with("/jobs");
            let kept = now.as_array().filter(|_| is_jobs).map_or(usize::MAX, |it| it.len().max(1));
            for (index, it) in items.iter().enumerate().take(kept) {
                // A list of params may gain some in its middle.
                let listed = |key| now.as_array()?.iter().find(|it| it.get("key") == Some(key));
                member(it.get("key").map_or(now.get(index), listed), it, &index);
            }
        }
        _ => assert!(!same_values || now == then, "{place} was {then}, and is {now}"),
    }
}

/// A node may gain params, which are then saved too.
#[test]
fn graphs_are_saved_again_with_all_that_they_held() {
    for release in releases() {
        let is_graph = |name: &str| name.ends_with(".json") && !name.ends_with(".world.json");
        for (name, bytes) in files(&release.path("project")) {
            if let Some(name) = name.to_str().filter(|name| is_graph(name)) {
                let saved = Graph::load(release.path("project").join(name)).unwrap().to_json();
                let now = serde_json::from_str(&saved.unwrap()).unwrap();
                assert_holds(&now, &serde_json::from_slice(&bytes).unwrap(), true, name);
            }
        }
    }
}

#[test]
fn commands_keep_their_flags() {
    for release in releases() {
        for (command, flags) in release.rows("flags.txt") {
            let help = release.run(&format!("{command} --help"));
            let words: Vec<_> = help.split([' ', '\n', ',', ':', ']']).collect();
            flags.split(' ').for_each(|it| assert!(words.contains(&it), "{command} has no {it}"));
        }
    }
}

#[test]
fn reports_keep_their_keys() {
    for release in releases() {
        for (name, line) in release.rows("reports.txt") {
            let now = serde_json::from_str(&release.run(&format!("--json {line}"))).unwrap();
            let mut then: Value =
                serde_json::from_str(&release.text(&format!("reports/{name}.json"))).unwrap();
            if !cfg!(target_os = "linux") && name == "bench" {
                // Only Linux tells a process its peak memory.
                then["cases"][0].as_object_mut().unwrap().remove("peakMiB");
                then.as_object_mut().unwrap().remove("peakMiB");
            }
            assert_holds(&now, &then, false, &name);
        }
        release.run("bench named.json --runs 1 --baseline ../reports/bench.json --threshold 1e9");
    }
}

#[test]
fn a_world_bakes_to_the_same_bytes_and_a_rerun_cooks_nothing() {
    for (release, format) in ["json", "parquet"].iter().flat_map(each_release) {
        let (stored, flags) = (release.baked(format), format!("--format {format}"));
        assert_eq!(release.bake("valley", format, &flags), 0);
        assert_eq!(release.bake("valley", "fresh", &flags), 3);
        assert!(release.baked(format) == release.baked("fresh"), "{format}");
        assert!(release.baked_as_released(format) == stored, "{format}");

        // It carries on: the footprints that it has gained tell which cells an edit reaches.
        let flags = format!("{flags} --set land:ground.flip=true");
        assert_eq!(release.bake("valley", format, &flags), 1);
        assert_eq!(release.bake("valley", "edited", &flags), 3);
        assert!(release.baked(format) == release.baked("edited"), "{format}");
    }
}

fn each_release(format: &&'static str) -> impl Iterator<Item = (Release, &'static str)> + use<> {
    releases().into_iter().zip(std::iter::repeat(*format))
}

/// Their bytes may have been corrected since.
#[test]
fn a_bake_of_scenes_is_accepted_as_it_is_and_a_rerun_ends_as_a_fresh_one() {
    for (release, format) in ["glb", "usda"].iter().flat_map(each_release) {
        let (stored, flags) = (release.baked(format), format!("--format {format}"));
        release.run(&format!("bake --merge ../bakes/{format}"));
        assert!(release.baked(format) == stored, "{format}");
        release.bake("valley", format, &flags);
        release.bake("valley", "fresh", &flags);
        assert!(release.baked(format) == release.baked("fresh"), "{format}");
    }
}

#[test]
fn shards_merge_and_resume_from_their_journals() {
    for (release, format) in ["parquet", "glb"].iter().flat_map(each_release) {
        release.run(&format!("bake --merge ../bakes/{format}-shards"));
        assert!(release.baked(&format!("{format}-shards")) == release.baked(format), "{format}");
    }
    for release in releases() {
        // As if it was stopped before its last cell.
        for file in ["manifest.1-of-2.json", "copses/1_0.trees.instances.parquet"] {
            fs::remove_file(release.path("bakes/parquet-shards").join(file)).unwrap();
        }
        assert_eq!(release.bake("valley", "parquet-shards", "--format parquet --shard 1/2"), 1);
        release.run("bake --merge ../bakes/parquet-shards");
        assert!(release.baked_as_released("parquet-shards") == release.baked("parquet"));
    }
}

#[test]
fn shards_of_different_revisions_are_never_merged() {
    for release in releases() {
        release.bake("valley", "fresh", "--format glb");
        if release.baked("fresh") == release.baked("glb") {
            continue;
        }
        assert_eq!(release.bake("valley", "glb-shards", "--shard 1/2"), 2);
        let refusal = pcg(&release.path("bakes"), &["bake", "--merge", "glb-shards"]).stderr;
        assert!(String::from_utf8(refusal).unwrap().contains("versions of pcg"));
        release.bake("valley", "glb-shards", "--shard 0/2");
        release.run("bake --merge ../bakes/glb-shards");
        assert!(release.baked("glb-shards") == release.baked("fresh"));
    }
}

#[cfg(not(windows))]
#[test]
fn a_level_under_a_reserved_name_is_accepted_and_then_moved() {
    for release in releases() {
        let folder = release.path("bakes/device");
        if folder.join("_aux").exists() {
            fs::rename(folder.join("_aux"), folder.join("aux")).unwrap();
        }
        let stored = release.baked("device");
        release.run("bake --merge ../bakes/device");
        assert!(release.baked("device") == stored);
        release.bake("device", "device", "--format json");
        release.bake("device", "fresh", "--format json");
        assert!(release.baked("device") == release.baked("fresh"));
        assert!(!folder.join("aux").exists());
    }
}
