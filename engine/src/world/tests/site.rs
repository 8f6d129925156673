//! A small world in a folder, with every kind of footprint, and the edits that a designer makes to it.

use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::hash::{combine, unit};
use crate::{Geometry, Image};

/// The heightmap's side. It has a pixel for each unit of the ground, from 0 on.
pub const SIDE: usize = 129;

pub struct Site {
    folder: TempDir,
    draws: [u32; 2],
    pub road: Vec<[f32; 2]>,
    pub stones: Vec<[f32; 2]>,
    pub heights: Vec<u8>,
    pub lift: f64,
    pub reach: f64,
}

/// What an edit changed.
pub enum Edit {
    Road,
    Stones,
    Pixels([usize; 2], Image),
    Lift,
    Reach,
}

fn graph(nodes: Value, wires: &[[&str; 3]], outputs: &[[&str; 3]]) -> Value {
    let wire = |&[from, to, pin]: &[&str; 3]| json!({ "from": [from, "out"], "to": [to, pin] });
    let output = |&[id, pin, name]: &[&str; 3]| json!({ "id": id, "pin": pin, "name": name });
    json!({
        "formatVersion": 1, "seed": 1, "nodes": nodes,
        "connections": Vec::from_iter(wires.iter().map(wire)),
        "outputs": Vec::from_iter(outputs.iter().map(output)),
    })
}

fn drape(path: &str, normal: &str) -> Value {
    json!({ "id": "drape", "type": "sampleImage", "params": {
        "path": path, "rawWidth": SIDE, "setHeight": true, "normalAttr": normal, "boundsMax": [128, 8, 128] } })
}

impl Site {
    /// `plan` drapes a road. `groves` has no files, and keeps off the road. `trees` reads both, and stones.
    pub fn new(seed: u32) -> Self {
        let (folder, none) = (tempfile::tempdir().unwrap(), Vec::new());
        let (road, stones) = (none.clone(), none);
        let mut site = Self {
            folder,
            draws: [seed, 0],
            road,
            stones,
            heights: Vec::new(),
            lift: 0.0,
            reach: 3.0,
        };
        site.road =
            (0..40).map(|it| [3.0 * it as f32, 3.0 * it as f32 + site.below(6) as f32]).collect();
        site.stones = (0..12).map(|_| site.place()).collect();
        site.heights = (0..SIDE * SIDE).map(|_| site.below(256) as u8).collect();

        let input = |id| json!({ "id": id, "type": "dataInput" });
        let near = |id: &str| json!({ "id": id, "type": "sampleNearestPath", "params": { "maxDistance": 3, "attributes": ["density"] } });
        let scatter = |density| json!({ "id": "scatter", "type": "pointScatterInWorld", "params": { "density": density, "cellSize": 8 } });
        let plan = json!([
            { "id": "points", "type": "dataInput", "params": { "path": "road.csv" } },
            drape("height.r8", ""),
            { "id": "line", "type": "pointsToPath" },
        ]);
        let wires = [["points", "drape", "in"], ["drape", "line", "in"]];
        site.write(
            "plan.json",
            graph(plan, &wires, &[["line", "out", "road"], ["drape", "out", "posts"]]),
        );
        let groves =
            json!([scatter(0.01), drape("../height.r8", ""), input("road"), near("verge")]);
        let wires =
            [["scatter", "drape", "in"], ["drape", "verge", "in"], ["road", "verge", "source"]];
        std::fs::create_dir(site.path("deep")).unwrap();
        site.write("deep/groves.json", graph(groves, &wires, &[["verge", "out", "groves"]]));
        let trees = json!([
            scatter(0.03), { "id": "name", "type": "assignId" }, drape("height.r8", "normal"),
            input("road"), near("verge"), input("groves"), input("stones"),
            { "id": "lift", "type": "transformPoints", "params": { "translate": "vec(0, $lift + min(@pathDist, 3), 0)" } },
            { "id": "spawn", "type": "spawnInstances" },
        ]);
        let wires = [
            ["scatter", "name", "in"],
            ["name", "drape", "in"],
            ["drape", "verge", "in"],
            ["road", "verge", "source"],
            ["verge", "lift", "in"],
            ["lift", "spawn", "in"],
        ];
        let outputs = [
            ["spawn", "instances", "trees"],
            ["groves", "out", "groves"],
            ["stones", "out", "stones"],
        ];
        site.write("trees.json", graph(trees, &wires, &outputs));
        site.save();
        site
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: impl ToString) {
        std::fs::write(self.path(name), text.to_string()).unwrap();
    }

    pub fn save(&self) {
        for (name, rows) in [("road.csv", &self.road), ("stones.csv", &self.stones)] {
            let rows = rows.iter().map(|[x, z]| format!("{x},0,{z}\n"));
            self.write(name, "x,y,z\n".to_owned() + &String::from_iter(rows));
        }
        std::fs::write(self.path("height.r8"), &self.heights).unwrap();
        let binds = |more: Value| {
            let mut binds = json!({
                "scatter.boundsMin": { "from": "min" }, "scatter.boundsMax": { "from": "max" },
                "road.items": { "from": "level", "level": "plan", "output": "road", "reach": self.reach },
            });
            binds.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap());
            binds
        };
        let groves =
            json!({ "groves.items": { "from": "parent", "output": "groves", "reach": 0 } });
        self.write("site.world.json", json!({
            "formatVersion": 1, "seed": 3, "params": [{ "name": "lift", "value": self.lift }],
            "levels": [
                { "name": "plan", "graph": "plan.json", "cellSize": "unbounded", "bakeOutputs": ["posts"] },
                { "name": "groves", "graph": "deep/groves.json", "cellSize": 32, "bakeOutputs": [], "bind": binds(json!({})) },
                { "name": "trees", "graph": "trees.json", "cellSize": 16, "generationRadius": 50,
                  "inputs": { "stones": { "file": "stones.csv", "reach": 2 } }, "bind": binds(groves) },
            ],
        }));
    }

    pub fn load(&self) -> Blueprint {
        Blueprint::load(self.path("site.world.json")).unwrap()
    }

    pub fn table(&self, name: &str) -> Geometry {
        crate::io::Importer::new().geometry(self.path(name)).unwrap()
    }

    /// The next of its seeded draws.
    pub fn below(&mut self, count: usize) -> usize {
        self.draws[1] += 1;
        (unit(combine(&self.draws)) * count as f64) as usize
    }

    pub fn place(&mut self) -> [f32; 2] {
        [0; 2].map(|_| self.below(2 * 96) as f32 / 2.0)
    }

    /// Raises a square of pixels, and saves.
    pub fn raise(&mut self, at: [usize; 2], side: usize) -> Edit {
        let mut patch = Vec::new();
        for row in at[1]..at[1] + side {
            for height in &mut self.heights[row * SIDE + at[0]..][..side] {
                *height = height.wrapping_add(100);
                patch.push(*height);
            }
        }
        self.save();
        Edit::Pixels(at, Image::from_u8(side, side, patch).unwrap())
    }

    /// Makes a seeded edit, and saves. Some undo an earlier one, or change nothing.
    pub fn edit(&mut self) -> Edit {
        let edit = match self.below(12) {
            0..3 => {
                let point = self.below(32);
                self.road[point][1] += self.below(9) as f32 - 4.0;
                Edit::Road
            }
            3..6 => {
                let (stone, place) = (self.below(self.stones.len()), self.place());
                match self.below(3) {
                    0 => self.stones.insert(stone, place),
                    1 if self.stones.len() > 1 => _ = self.stones.remove(stone),
                    _ => self.stones[stone] = place,
                }
                Edit::Stones
            }
            6..10 => {
                let (at, side) = (self.place().map(|it| it as usize), 1 + self.below(4));
                return self.raise(at, side);
            }
            10 => {
                self.lift = self.below(2) as f64;
                Edit::Lift
            }
            _ => {
                self.reach = [1.0, 3.0][self.below(2)];
                Edit::Reach
            }
        };
        self.save();
        edit
    }
}
