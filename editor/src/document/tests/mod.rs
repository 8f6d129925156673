mod bodies;
mod collapse;
mod commands;
mod drawn;
mod files;
mod knobs;
mod random;
mod text;
mod worlds;

use pcg_engine::glam::Vec2;
use pcg_engine::{Graph, Param};

use super::{Command, Content, Document, Layout, Place, Template, Wire};
use crate::testing::GRAPH;

impl Document {
    pub fn graph(&self) -> &Graph {
        let Content::Graph(graph) = self.content() else { panic!("it is a world") };
        graph
    }

    pub fn layout(&self) -> &Layout {
        &self.view().unwrap().sheet.layout
    }

    fn run(&mut self, commands: impl IntoIterator<Item = Command>) {
        commands
            .into_iter()
            .for_each(|it| _ = self.apply(&it).unwrap_or_else(|error| panic!("{it:?}: {error:#}")));
    }

    fn enter(&mut self, level: Option<usize>, trail: &[&str]) {
        self.go_to(Place { level, trail: ids(trail) }).unwrap();
    }

    fn refusal(&mut self, command: Command) -> String {
        format!("{:#}", self.apply(&command).unwrap_err())
    }
}

/// One that counts as saved.
fn document() -> Document {
    let mut document = Document::pasted(GRAPH).unwrap();
    document.on_disk.clear();
    document
}

fn add(name: &str) -> Command {
    Command::Add { template: Template::Type(name.to_owned()), at: Vec2::ZERO, join: None }
}

fn starter(name: &str) -> Command {
    let template = Template::Starter(super::STARTERS.iter().find(|it| it.name == name).unwrap());
    Command::Add { template, at: Vec2::ZERO, join: None }
}

fn wire(from: &str, to: &str) -> Wire {
    Wire { from: from.split_once('.').unwrap().into(), to: to.split_once('.').unwrap().into() }
}

fn ids(ids: &[&str]) -> Vec<String> {
    ids.iter().map(|&id| id.to_owned()).collect()
}

/// Those of the graph as it runs.
fn wires(document: &Document) -> Vec<String> {
    document.graph().connections().map(|(from, to)| format!("{} > {}", from.0, to.0)).collect()
}

fn set(address: &str, value: impl Into<Param>) -> Command {
    Command::Set { addresses: vec![address.to_owned()], value: value.into() }
}

fn json(document: &Document) -> String {
    document.graph().to_json().unwrap()
}

fn count(document: &Document) -> Param {
    document.graph().get("scatter.count").unwrap()
}
