//! A model reads no file outside its own folder, unless it is allowed to.

use pcg_engine::io::{Importer, Model};
use serde_json::json;

use super::gltf::Gltf;
use super::*;
use crate::command::pcg;

/// A folder with `a.bin` and `a.png`, and copies of both in `model/inner parts`.
fn nested() -> TempDir {
    let folder = Gltf::new().saved();
    let [outer, inner] = ["", "model/inner parts"].map(|it| folder.path().join(it));
    fs::create_dir_all(&inner).unwrap();
    fs::write(outer.join("a.png"), PNG).unwrap();
    for name in ["a.bin", "a.png"] {
        fs::copy(outer.join(name), inner.join(name)).unwrap();
    }
    folder
}

fn gltf_naming(folder: &TempDir, buffer: &str, image: &str) -> PathBuf {
    let (mut json, path) = (Gltf::new().json, folder.path().join("model/a.gltf"));
    json["buffers"] = json!([{ "uri": buffer, "byteLength": 36 }]);
    json["images"] = json!([{ "uri": image }]);
    fs::write(&path, json.to_string()).unwrap();
    path
}

#[test]
fn every_way_out_of_a_gltfs_folder_needs_the_flag() {
    let folder = nested();
    let root = folder.path().display();
    let mut ways = vec![format!("{root}/"), format!("file://{root}/"), format!("FILE:{root}/")];
    ways.extend(["../", "%2E%2e%2F", "..\\", "..%5C", "inner parts/../../"].map(String::from));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(folder.path(), folder.path().join("model/link")).unwrap();
        ways.push("link/".to_owned());
    }
    for way in ways {
        for [buffer, image] in [[&way, "inner parts/"], ["inner parts/", &way]] {
            let path = gltf_naming(&folder, &format!("{buffer}a.bin"), &format!("{image}a.png"));
            assert_refused(Model::load(&path), "--allow-outside-files");
            Importer::new().outside_files(true).model(&path).unwrap();
        }
    }
    for absent in ["../absent.bin", "C:\\absent.bin"] {
        assert_refused(Geometry::load(gltf_naming(&folder, absent, "")), "--allow-outside-files");
    }
    for way in ["inner%20parts/", "inner parts\\", "../model/inner parts/"] {
        Model::load(gltf_naming(&folder, &format!("{way}a.bin"), &format!("{way}a.png"))).unwrap();
    }
}

#[test]
fn an_objs_library_and_textures_need_the_flag_too() {
    let folder = nested();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("a.mtl", "newmtl m\n");
    write("model/inner parts/a.mtl", "newmtl m\nmap_Kd ..\\..\\a.png\n");
    write("pass.json", PASS);
    for library in ["../a.mtl", "inner parts/a.mtl"] {
        write("model/a.obj", &format!("mtllib {library}\nusemtl m\n{TRIANGLE}"));
        let run = |flags: &[&str]| {
            let export = ["export", "pass.json", "--asset", "asset=model/a.obj", "--out", "a.glb"];
            pcg(folder.path(), &[&export, flags].concat())
        };
        let refused = run(&[]);
        let message = String::from_utf8_lossy(&refused.stderr);
        assert!(
            !refused.status.success() && message.contains("--allow-outside-files"),
            "{message}"
        );
        assert!(run(&["--allow-outside-files"]).status.success());
        Geometry::load(folder.path().join("model/a.obj")).unwrap();
    }
}
