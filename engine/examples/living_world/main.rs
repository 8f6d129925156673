//! A small game: packed assets, two players, digging, building, felling a tree, and saving and loading.

use std::collections::BTreeMap;
use std::time::Duration;

use pcg_engine::world::{Blueprint, Cell, Event, HitShape, View, World};
use pcg_engine::{Digest, Engine, Geometry, Id, Image};
use serde::{Deserialize, Serialize};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// It has a pixel for each metre, and a sample of 1024 for each metre of height.
const HEIGHTMAP: &str = "height.r16";
const PLAYERS: [[f64; 3]; 2] = [[70.0, 12.0, 70.0], [150.0, 14.0, 90.0]];

/// Stands for the game's archive. Nothing here reads the disk.
fn packed(path: &str) -> std::io::Result<Vec<u8>> {
    let slope = |pixel: u32| (8192 + 32 * (pixel % 257) + 16 * (pixel / 257)) as u16;
    Ok(match path {
        "valley.world.json" => include_bytes!("assets/valley.world.json").into(),
        "ground.json" => include_bytes!("assets/ground.json").into(),
        "houses.json" => include_bytes!("assets/houses.json").into(),
        "trees.json" => include_bytes!("assets/trees.json").into(),
        HEIGHTMAP => (0..257 * 257).flat_map(|pixel| slope(pixel).to_le_bytes()).collect(),
        _ => return Err(std::io::ErrorKind::NotFound.into()),
    })
}

/// All that the players have changed. The rest is cooked again.
#[derive(Default, Serialize, Deserialize)]
struct Save {
    digs: Vec<[usize; 2]>,
    houses: Vec<[f32; 3]>,
    felled: Vec<u64>,
}

struct Game {
    world: World,
    save: Save,
}

/// Stands for a cell's buffers on the GPU. It goes when the cell is evicted.
struct Uploaded(Digest);

impl Game {
    fn load(engine: &Engine, save: Save) -> Result<Self> {
        let mut world = World::new(engine, Blueprint::load_from("valley.world.json", packed)?);
        world.set_budget(Some(64 << 20));
        world.set_removed_instances(save.felled.into_iter().map(Id::from))?;
        let mut game = Self { world, save: Save { houses: save.houses, ..Save::default() } };
        game.place_houses()?;
        save.digs.into_iter().try_for_each(|at| game.dig(at))?;
        Ok(game)
    }

    fn save(&mut self) -> Result<String> {
        self.save.felled = self.world.removed_instances().into_iter().map(u64::from).collect();
        Ok(serde_json::to_string(&self.save)?)
    }

    /// Lowers three metres square by half a metre.
    fn dig(&mut self, at: [usize; 2]) -> Result<()> {
        let mut hole = self.world.image(HEIGHTMAP)?.read_u16(at, [3, 3])?;
        hole.iter_mut().for_each(|height| *height = height.saturating_sub(512));
        self.world.patch_image(HEIGHTMAP, at, &Image::from_u16(3, 3, hole)?)?;
        self.save.digs.push(at);
        Ok(())
    }

    /// Hands every level all the plots. Each cell gets those within its reach.
    fn place_houses(&mut self) -> Result<()> {
        let corners = |&[x, y, z]: &[f32; 3]| {
            [[x, y, z], [x, y, z + 6.0], [x + 9.0, y, z + 6.0], [x + 9.0, y, z]]
        };
        let outline = |house: usize| [0, 1, 2, 3, 0].map(|corner| 4 * house as u32 + corner);
        let plots =
            Geometry::slice_builder(&Vec::from_iter(self.save.houses.iter().flat_map(corners)))
                .polylines((0..self.save.houses.len()).map(outline))
                .build()?;
        for level in ["ground", "houses", "trees"] {
            self.world.set_input(level, "plots", [plots.clone()])?;
        }
        Ok(())
    }

    /// Swings an axe from where the first player stands, toward the nearest tree.
    fn fell(&mut self) -> Result<Id> {
        let from = PLAYERS[0];
        let near = self.world.search().within(from, 30.0)?;
        let [x, y, z] = near.first().ok_or("no tree is near")?.position();
        let aim = [x - from[0], y + 1.0 - from[1], z - from[2]];
        let trunk = |_: &str| HitShape::Box([-0.3, 0.0, -0.3], [0.3, 6.0, 0.3]);
        let hit = self.world.search().first_along(from, aim, 30.0, trunk)?;
        let id = hit.and_then(|hit| hit.id()).ok_or("the axe missed")?;
        self.world.remove_instances([id])?;
        Ok(id)
    }

    /// One frame. It counts the cells that it uploads, and says whether that is all of them.
    fn frame(&mut self, uploads: &mut BTreeMap<String, usize>) -> Result<bool> {
        let view = View::at(PLAYERS[0]).and(View::at(PLAYERS[1])).keep_going();
        let update = self.world.poll(&view)?;
        for event in self.world.take_events() {
            match event {
                // The same poll may have evicted a cell that became ready.
                Event::Ready(cell, cooked) if self.world.entities().contains(cell.entity()) => {
                    self.world.attach(cell.entity(), Uploaded(cooked.digest()))?;
                    *uploads.entry(cell.level().to_owned()).or_default() += 1;
                    // Trees are kept, to be searched.
                    if cell.level() != "trees" {
                        self.world.release(cell.entity())?;
                    }
                }
                Event::Failed(failure) => return Err(failure.error.into()),
                _ => {}
            }
        }
        if let Some(warning) = self.world.take_warnings().first() {
            return Err(warning.to_string().into());
        }
        std::thread::sleep(Duration::from_millis(16));
        Ok(update.settled)
    }

    /// Plays until nothing is left to cook, and says what `happened` and what that cost.
    fn settle(&mut self, happened: &str) -> Result<()> {
        let mut uploads = BTreeMap::new();
        while !self.frame(&mut uploads)? {}
        println!("{happened}: uploaded {uploads:?}");
        Ok(())
    }

    fn picture(&self) -> BTreeMap<String, Digest> {
        let mut cells = self.world.entities().query::<(&Cell, &Uploaded)>();
        let named =
            cells.iter().map(|(cell, it)| (format!("{} {}", cell.level(), cell.coord()), it.0));
        named.collect()
    }
}

fn main() -> Result<()> {
    let engine = Engine::new();
    let mut game = Game::load(&engine, Save::default())?;
    game.settle("two players arrive")?;

    game.dig([76, 76])?;
    game.settle("one digs a hole")?;

    let mut uploads = BTreeMap::new();
    for step in 0..20 {
        game.dig([134 + step, 80])?;
        game.frame(&mut uploads)?;
    }
    println!("the other digs a trench for 20 frames: uploaded {uploads:?} meanwhile");
    game.settle("and stops")?;

    game.save.houses.push([140.0, 14.0, 105.0]);
    game.place_houses()?;
    game.settle("a house is built")?;

    let tree = game.fell()?;
    game.settle(&format!("tree {tree} is felled"))?;

    let saved = game.save()?;
    let mut loaded = Game::load(&engine, serde_json::from_str(&saved)?)?;
    loaded.settle(&format!("a save of {} bytes is loaded", saved.len()))?;
    assert_eq!(loaded.picture(), game.picture());
    println!("all {} cells are as they were", game.picture().len());

    engine.shut_down();
    Ok(())
}
