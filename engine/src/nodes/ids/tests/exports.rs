//! Ids in each format.
#![cfg(feature = "io")]

use serde_json::Value;

use super::*;
use crate::io::{Exporter, Format};

/// Of the instances, and then of the same points.
const IDS: [&str; 2] = ["id_ffffffff00000007", "id_0000000100020003"];

fn cooked() -> crate::Cooked {
    let points = along_x(&[1.0, 2.0]).to_builder().text_attribute(crate::Domain::Point, "id", IDS);
    Trial::of("spawnInstances").input("in", identified(points.build().unwrap())).cook().unwrap()
}

fn written(exporter: Exporter, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    exporter.write(&cooked(), format, &mut bytes).unwrap();
    bytes
}

/// Its document and its buffer.
fn glb(exporter: Exporter) -> (Value, Vec<u8>) {
    let bytes = written(exporter, Format::Glb);
    let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    (serde_json::from_slice(&bytes[20..end]).unwrap(), bytes[end + 8..].to_vec())
}

#[test]
fn a_glb_holds_each_id_as_four_unsigned_shorts() {
    let (document, buffer) = glb(Exporter::new());
    let at = |list: &str, place: &Value| &document[list][place.as_u64().unwrap() as usize];
    let instances = &document["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"];
    for holder in [instances, &document["meshes"][1]["primitives"][0]] {
        let accessor = at("accessors", &holder["attributes"]["_ID"]);
        assert!(accessor["componentType"] == 5123 && accessor["type"] == "VEC4");
        let start = at("bufferViews", &accessor["bufferView"])["byteOffset"].as_u64().unwrap();
        let ids = buffer[start as usize..][..16].as_chunks().0.iter();
        assert!(ids.map(|&bytes| Id::from(u64::from_le_bytes(bytes)).to_string()).eq(IDS));
    }
    assert_eq!(glb(Exporter::new().plain_nodes(true)).0["nodes"][1]["extras"]["id"], IDS[1]);
}

#[test]
fn usd_obj_and_the_dump_hold_ids() {
    let text = |format| String::from_utf8(written(Exporter::new(), format)).unwrap();
    let usd = text(Format::Usda);
    assert_eq!(usd.matches("int64[] ids = [-4294967289, 4295098371]").count(), 2);
    assert!(!usd.contains("primvars:id"));
    assert!(text(Format::Obj).contains(&format!("g {}\np 1\ng {}\np 2\n", IDS[0], IDS[1])));

    let mut dump = Vec::new();
    cooked().write_json(&mut dump).unwrap();
    let column =
        format!(r#"{{"name":"id","type":"id","tupleSize":1,"data":["{}","{}"]}}"#, IDS[0], IDS[1]);
    assert_eq!(String::from_utf8(dump).unwrap().matches(&column).count(), 2);
}

#[test]
fn an_export_and_a_bake_warn_of_instances_of_one_asset_that_share_an_id() {
    use crate::bake::{Bake, Region};
    use crate::world::{Blueprint, Level};

    for (xs, expected) in [([1.0, 2.0, 1.0], 1), ([1.0, 2.0, 3.0], 0)] {
        let mut graph = crate::Graph::new(1);
        graph.add_node("given", "dataInput").unwrap();
        graph.add_node("spawn", "spawnInstances").unwrap();
        graph.set("given.items", crate::Item::from(identified(along_x(&xs)))).unwrap();
        graph.connect(("given", "out"), ("spawn", "in")).unwrap();
        graph.add_output("out", ("spawn", "instances")).unwrap();
        let engine = crate::Engine::new();
        let exported = Exporter::new().warnings(&engine.cook(&graph).unwrap(), Format::Glb);
        let world =
            Blueprint::new(1, [Level::xz("all", graph, 8.0).generation_radius(8.0)]).unwrap();
        let baked = Bake::new(&world, Region::xz([0.0; 2], [8.0; 2]).unwrap()).check(&engine);
        for warnings in [exported, baked.unwrap()] {
            assert_eq!(warnings.iter().filter(|it| it.code() == "duplicate-id").count(), expected);
        }
    }
}
