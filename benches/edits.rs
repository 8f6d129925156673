//! What an edit to the example island costs: in a bake, and in a running world. And what loading saves.
//!
//! `cargo bench --bench edits --features io -- [bake] [dig] [load] [search]`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use pcg_engine::bake::{Bake, Region};
use pcg_engine::io::Format;
use pcg_engine::world::{Blueprint, Cell, Coord, Event, HitShape, View, World};
use pcg_engine::{Engine, Image};

/// The allocator of the `pcg` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
const WORLD: &str = "landscape.world.json";
const HEIGHTS: &str = "landscape/height.png";
/// The heightmap's side. It has a pixel for 16 m, and 64 samples to a metre of height.
const SIDE: usize = 513;

/// A copy of the island, to edit.
struct Island(tempfile::TempDir);

impl Island {
    fn copy() -> Result<Self> {
        let (from, to) = (Path::new("../graphs/worlds"), Self(tempfile::tempdir()?));
        fs::copy(from.join(WORLD), to.path(WORLD))?;
        fs::create_dir(to.path("landscape"))?;
        for file in from.join("landscape").read_dir()? {
            let file = file?;
            fs::copy(file.path(), to.path("landscape").join(file.file_name()))?;
        }
        Ok(to)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn load(&self) -> Result<Blueprint> {
        Ok(Blueprint::load(self.path(WORLD))?)
    }

    /// The cells cooked and the seconds taken, with a new engine and every file read again.
    fn bake(&self, format: Format) -> Result<(usize, f64)> {
        let (began, world) = (Instant::now(), self.load()?);
        let bake = Bake::new(&world, Region::xz([-4096.0; 2], [4096.0; 2])?).format(format);
        Ok((bake.run(&Engine::new(), self.path("out"))?.cooked, began.elapsed().as_secs_f64()))
    }

    /// A bake writes only the files whose bytes change.
    fn times_written(&self) -> Result<BTreeMap<PathBuf, SystemTime>> {
        let mut times = BTreeMap::new();
        for level in self.path("out").read_dir()? {
            for file in level?.path().read_dir().into_iter().flatten() {
                let file = file?;
                times.insert(file.path(), file.metadata()?.modified()?);
            }
        }
        Ok(times)
    }

    /// The cells cooked, the cells whose bytes changed, and the seconds taken.
    fn rebake(&self) -> Result<[f64; 3]> {
        let (before, (cooked, seconds)) = (self.times_written()?, self.bake(Format::Glb)?);
        let changed =
            self.times_written()?.into_iter().filter(|(file, time)| before[file] != *time);
        Ok([cooked as f64, changed.count() as f64, seconds])
    }

    fn write_heights(&self, heights: &[u16]) -> Result<()> {
        let mut encoder =
            png::Encoder::new(fs::File::create(self.path(HEIGHTS))?, SIDE as u32, SIDE as u32);
        encoder.set_depth(png::BitDepth::Sixteen);
        let bytes = Vec::from_iter(heights.iter().flat_map(|it| it.to_be_bytes()));
        Ok(encoder.write_header()?.write_image_data(&bytes)?)
    }
}

/// The median and the worst.
fn spread(values: impl Iterator<Item = f64>) -> String {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    format!("median {:.2}, most {:.2}", values[values.len() / 2], values[values.len() - 1])
}

/// Pixels on a grid over the island, whatever is there.
fn places() -> impl Iterator<Item = [usize; 2]> {
    (0..49).map(|place| [83 + 57 * (place % 7), 91 + 55 * (place / 7)])
}

fn bakes() -> Result<()> {
    let island = Island::copy()?;
    let mut rebake = {
        let (island, mut runs, mut full) = (&island, 0, 0.0);
        // A shared host's speed drifts, so each rebake is held against a full bake of the same minute.
        move || -> Result<[f64; 4]> {
            let [cooked, changed, seconds] = island.rebake()?;
            if runs % 8 == 0 {
                fs::remove_dir_all(island.path("out"))?;
                full = island.bake(Format::Glb)?.1;
            }
            runs += 1;
            Ok([cooked, changed, seconds, full])
        }
    };
    island.bake(Format::Glb)?;
    println!("a rebake with nothing changed: {:.3} s", island.rebake()?[2]);
    let report = |what: &str, runs: &[[f64; 4]]| {
        println!("{what}, {} times", runs.len());
        println!("  cells cooked: {}", spread(runs.iter().map(|it| it[0])));
        println!(
            "  for each that changed: {}",
            spread(runs.iter().map(|it| it[0] / it[1].max(1.0)))
        );
        println!(
            "  per cent of a full bake's time: {}",
            spread(runs.iter().map(|it| 100.0 * it[2] / it[3]))
        );
        println!(
            "  under a tenth: {} times",
            runs.iter().filter(|it| it[2] < it[3] / 10.0).count()
        );
        println!("  seconds: {}", spread(runs.iter().map(|it| it[2])));
        println!("  seconds of a full bake: {}", spread(runs.iter().map(|it| it[3])));
    };

    let (table, mut runs) = (island.path("landscape/roads.csv"), Vec::new());
    let roads = fs::read_to_string(&table)?;
    for row in 1..roads.lines().count() {
        let mut rows = Vec::from_iter(roads.lines().map(String::from));
        let (rest, z) = rows[row].rsplit_once(',').ok_or("a road's row has no z")?;
        rows[row] = format!("{rest},{}", z.parse::<f64>()? + 60.0);
        fs::write(&table, rows.join("\n"))?;
        runs.push(rebake()?);
        fs::write(&table, &roads)?;
        island.rebake()?;
    }
    report("one road point moved 60 m", &runs);

    let world = World::new(&Engine::new(), island.load()?);
    let (mut heights, mut runs) = (world.image(HEIGHTS)?.read_u16([0, 0], [SIDE; 2])?, Vec::new());
    for [column, row] in places() {
        let patch = (0..9).map(|pixel| (row + pixel / 3) * SIDE + column + pixel % 3);
        patch.for_each(|pixel| heights[pixel] += 5 * 64);
        island.write_heights(&heights)?;
        runs.push(rebake()?);
    }
    report("a patch of 48 m raised 5 m", &runs);
    Ok(())
}

/// What the polls after a dig did.
#[derive(Default)]
struct Dig {
    cells: BTreeMap<String, BTreeSet<Coord>>,
    /// The polls up to the one that showed the hole in all of the finest ground. The first is in its own frame.
    until_seen: f64,
    until_settled: f64,
    /// The longest that the frame's own thread spent, in milliseconds.
    longest: f64,
}

fn dig(world: &mut World, view: &View, at: [usize; 2]) -> Result<Dig> {
    let (mut began, mut dig) = (Instant::now(), Dig::default());
    let mut hole = world.image(HEIGHTS)?.read_u16(at, [1, 1])?;
    hole[0] = hole[0].saturating_sub(128);
    world.patch_image(HEIGHTS, at, &Image::from_u16(1, 1, hole)?)?;
    let dug = world.cells("near")?.filter(|(cell, _)| cell.is_stale());
    let mut unseen = BTreeSet::from_iter(dug.map(|(cell, _)| cell.coord()));
    loop {
        let update = world.poll(view)?;
        dig.longest = dig.longest.max(1e3 * began.elapsed().as_secs_f64());
        dig.until_settled += 1.0;
        for event in world.take_events() {
            if let Event::Ready(cell, _) = event {
                dig.cells.entry(cell.level().to_owned()).or_default().insert(cell.coord());
                if cell.level() == "near" && unseen.remove(&cell.coord()) {
                    dig.until_seen = dig.until_settled;
                }
            }
        }
        if update.settled {
            return Ok(dig);
        }
        std::thread::sleep(FRAME.saturating_sub(began.elapsed()));
        began = Instant::now();
    }
}

fn digs() -> Result<()> {
    let island = Island::copy()?;
    let (mut world, mut digs) = (World::new(&Engine::new(), island.load()?), Vec::new());
    for at in places() {
        let [x, z] = at.map(|pixel| pixel as f64 * 16.0 - 4096.0);
        let view = View::at([x, 0.0, z]);
        world.update(&view)?;
        digs.push(dig(&mut world, &view, at)?);
    }
    let (by_roads, elsewhere): (Vec<_>, Vec<_>) =
        digs.iter().partition(|it| it.cells.contains_key("plan"));
    for (what, digs) in
        [("that the plan does not read", elsewhere), ("that the plan reads", by_roads)]
    {
        println!("a dig of one pixel {what}, {} times", digs.len());
        println!(
            "  most cells of a level: {}",
            spread(
                digs.iter().map(|it| it
                    .cells
                    .values()
                    .map(|it| it.len() as f64)
                    .fold(0.0, f64::max))
            )
        );
        println!("  polls until it is seen: {}", spread(digs.iter().map(|it| it.until_seen)));
        println!("  polls until all is cooked: {}", spread(digs.iter().map(|it| it.until_settled)));
        println!(
            "  longest time on the frame's thread, ms: {}",
            spread(digs.iter().map(|it| it.longest))
        );
    }
    Ok(())
}

/// Each level's cells in turn, on one thread, through a world that checks every footprint.
fn loads() -> Result<()> {
    let (island, engine) = (Island::copy()?, Engine::builder().threads(1).build());
    island.bake(Format::Pcg)?;
    let [mut cooking, mut loading] =
        [island.load()?, island.load()?].map(|it| World::new(&engine, it));
    loading.stream_from(island.path("out"))?;
    let view = View::at([0.0; 3]);
    for world in [&mut cooking, &mut loading] {
        world.update(&view)?;
    }
    for level in ["plan", "far", "near", "plants"] {
        // The bake has only the island, and the world goes on over the sea.
        let is_baked = |cell: &Cell| {
            island
                .path(&format!("out/{level}/{}_{}.pcg", cell.coord()[0], cell.coord()[1]))
                .exists()
        };
        let cells = Vec::from_iter(cooking.cells(level)?.map(|(cell, _)| cell).filter(is_baked));
        let mut rounds = [Vec::new(), Vec::new()];
        for _ in 0..5 {
            for (world, rounds) in [&mut cooking, &mut loading].into_iter().zip(&mut rounds) {
                cells.iter().try_for_each(|cell| world.invalidate_cell(level, cell.coord()))?;
                rounds.push(1e3 * world.update(&view)?.elapsed.as_secs_f64() / cells.len() as f64);
            }
        }
        let [cook, load] = rounds.map(|mut rounds| {
            rounds.sort_by(f64::total_cmp);
            rounds[2]
        });
        let digests = |world: &World| {
            Ok::<_, pcg_engine::Error>(Vec::from_iter(
                world.cells(level)?.map(|(_, it)| it.digest()),
            ))
        };
        assert_eq!(digests(&cooking)?, digests(&loading)?);
        println!(
            "{level}, {} cells: {cook:.2} ms to cook one, {load:.2} ms to load: {:.1} times",
            cells.len(),
            cook / load
        );
    }
    Ok(())
}

/// With every cell of plants stored.
fn searches() -> Result<()> {
    let folder = Island::copy()?;
    let island = folder.load()?;
    let levels = island.levels().iter().map(|level| match level.name() {
        "plants" => level.to_builder().generation_radius(4500.0),
        _ => level.to_builder(),
    });
    let mut world = World::new(&Engine::new(), Blueprint::new(island.seed(), levels)?);
    world.update(&View::at([0.0; 3]))?;
    let all = world.search().within([0.0; 3], 1e4)?;
    let (mut radii, mut rays) = (Vec::new(), Vec::new());
    let trunk = |_: &str| HitShape::Box([-0.1, 0.0, -0.1], [0.1, 2.0, 0.1]);
    for [x, y, z] in all.iter().step_by(1000).map(|hit| hit.position()) {
        let began = Instant::now();
        black_box(world.search().within([x, y, z], 20.0)?);
        let between = began.elapsed().as_secs_f64();
        black_box(world.search().first_along(
            [x + 1.0, y + 1.5, z],
            [1.0, 0.0, 0.3],
            200.0,
            trunk,
        )?);
        radii.push(1e3 * between);
        rays.push(1e3 * (began.elapsed().as_secs_f64() - between));
    }
    println!("among {} instances, ms", all.len());
    println!(
        "  within 20 m: {}\n  along a ray: {}",
        spread(radii.into_iter()),
        spread(rays.into_iter())
    );
    Ok(())
}

fn main() -> Result<()> {
    let chosen = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with('-')));
    let wants = |part: &str| chosen.is_empty() || chosen.iter().any(|it| it == part);
    wants("bake").then(bakes).transpose()?;
    wants("dig").then(digs).transpose()?;
    wants("load").then(loads).transpose()?;
    wants("search").then(searches).transpose()?;
    Ok(())
}
