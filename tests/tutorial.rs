//! The tutorials, followed as a reader would.

use crate::command::{pcg, repository};

#[test]
fn every_file_and_command_of_the_first_graph_works() {
    follow("docs/first-graph.md");
}

#[test]
fn every_file_and_command_of_the_first_world_works() {
    follow("docs/first-world.md");
}

fn follow(page: &str) {
    let page = std::fs::read_to_string(repository(page)).unwrap();
    let (folder, mut commands) = (tempfile::tempdir().unwrap(), 0);
    let parts: Vec<_> = page.split("```").collect();
    for [prose, block] in parts.as_chunks().0 {
        if let Some(graph) = block.strip_prefix("json") {
            let name = prose.split("Save this as `").nth(1).unwrap().split('`').next().unwrap();
            std::fs::write(folder.path().join(name), graph).unwrap();
        }
        for line in block.lines().filter_map(|line| line.strip_prefix("$ pcg ")) {
            let mut words = shlex::split(line).unwrap();
            if words[0] == "render" {
                words.push("--width=48".to_owned());
            }
            if words[0] != "nodes" {
                words.push("--deny-warnings".to_owned());
            }
            let output = pcg(folder.path(), &words.iter().map(String::as_str).collect::<Vec<_>>());
            assert!(
                output.status.success(),
                "pcg {line}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            commands += 1;
        }
    }
    assert_eq!(commands, page.matches("$ pcg ").count());
}
