//! Folders that other processes use at the same time, and that Windows must be able to hold.

use std::fs::{File, TryLockError};
use std::sync::Mutex;

use pcg_engine::bake::Shard;

use super::*;

fn shard_of(world: &Blueprint, index: u32) -> Bake<'_> {
    let region = Region::xz([-20.0; 2], [20.0; 2]).unwrap();
    Bake::new(world, region).shard(Shard::new(index, 2).unwrap())
}

/// Where locks are mandatory, no byte of a locked file can be read or written through another handle.
#[test]
fn no_locked_file_has_a_byte_in_it_and_a_running_shards_records_are_read() {
    let (site, engine) = (Site::new(), Engine::builder().threads(1).build());
    let world = Blueprint::load(site.path("world.json")).unwrap();
    let seen = Mutex::new(Vec::new());
    let look = |progress: pcg_engine::bake::Progress| {
        if progress.done < progress.total {
            return;
        }
        for path in fs::read_dir(site.path("out")).unwrap().map(|entry| entry.unwrap().path()) {
            let file = File::open(&path).ok();
            if let Some(Err(TryLockError::WouldBlock)) = file.map(|it| it.try_lock()) {
                assert_eq!(path.metadata().unwrap().len(), 0, "{path:?}");
                seen.lock().unwrap().push(path);
            }
        }
        // Of this region, the other shard gets cells that only the running one's journal lists.
        let other = site.run("world.json --region -20,-20,20,0 --out out --shard 1/2").unwrap();
        assert_eq!([&other["cooked"], &other["reused"]], [0, 5]);
        let (_, message) = site.run("--merge out").unwrap_err();
        assert!(message.contains("shard 0/2, is still writing"), "{message}");
    };
    shard_of(&world, 0).progress(look).run(&engine, site.path("out")).unwrap();
    assert_eq!(*seen.lock().unwrap(), [site.path("out/.pcg-lock.0-of-2")]);
}

/// Windows replaces no file that is open.
#[test]
fn a_shard_does_not_replace_its_manifest_while_another_reads_it() {
    let (site, cancel) = (Site::new(), Cancel::new());
    site.bake("out --shard 0/2 --seed 8");
    let before = site.read("out/manifest.0-of-2.json");
    let reader = File::create(site.path("out/.pcg-lock.manifests")).unwrap();
    reader.lock_shared().unwrap();

    let world = Blueprint::load(site.path("world.json")).unwrap();
    let bake = shard_of(&world, 0).cancel(&cancel).progress(|progress| {
        if progress.done == progress.total {
            cancel.cancel();
        }
    });
    assert_eq!(
        bake.run(&Engine::new(), site.path("out")).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
    assert_eq!(site.read("out/manifest.0-of-2.json"), before);
    drop(reader);
    assert_eq!(site.bake("out --shard 0/2"), 0);
    assert_ne!(site.read("out/manifest.0-of-2.json"), before);
}

#[test]
fn a_shard_that_is_started_twice_waits_for_its_first_run() {
    let site = Site::new();
    fs::create_dir(site.path("out")).unwrap();
    let first = File::create(site.path("out/.pcg-lock.1-of-2")).unwrap();
    first.lock().unwrap();
    let first = Mutex::new(Some(first));
    let world = Blueprint::load(site.path("world.json")).unwrap();
    let bake = shard_of(&world, 1).progress(|progress| {
        assert_eq!(progress.is_waiting, first.lock().unwrap().is_some());
        first.lock().unwrap().take();
    });
    assert_eq!(bake.run(&Engine::new(), site.path("out")).unwrap().cooked, 10);
}

#[test]
fn no_name_is_a_device_of_windows_or_too_long_for_it() {
    let (site, long) = (Site::new(), "é".repeat(400));
    site.edit("trees.json", |graph| graph["outputs"][0]["name"] = long.clone().into());
    for name in ["CON", "nul", "Com1", "lpt9", "aux.x", "prn ", &long] {
        site.edit("world.json", |world| world["levels"][1]["name"] = name.into());
        site.run("world.json --region 0,0,1,1 --out out --format parquet").unwrap();
        let manifest = site.read("out/manifest.json");
        let path = manifest["cells"][1]["files"][0]["path"].as_str().unwrap();
        let (folder, _) = path.split_once('/').unwrap();
        assert!(folder.len() > 8 && !folder.contains(['.', ' ']) && path.len() < 150, "{path}");
        assert_eq!(site.files("out").len(), 5);
    }
}
