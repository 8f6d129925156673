//! The parts of commands that need the feature `gpu`.

#[cfg(not(feature = "gpu"))]
pub use absent::*;
#[cfg(feature = "gpu")]
pub use present::*;

#[cfg(feature = "gpu")]
mod present {
    use anyhow::Result;
    use pcg_engine::{Engine, EngineBuilder, GpuAdapter, GpuShader, Graph};
    use serde_json::{Value, json};

    use crate::report::gpu::names;
    use crate::report::pretty;

    pub fn resident(builder: EngineBuilder) -> Result<EngineBuilder> {
        Ok(builder.resident(true))
    }

    pub fn shaders(engine: &Engine, graph: &Graph, json: bool) -> Result<String> {
        let shaders = engine.shaders(graph)?;
        if json {
            let entry = |it: &GpuShader| json!({ "nodes": names(it.nodes()), "wgsl": it.source(), "f64Operations": it.f64_operations() });
            return Ok(pretty(&json!({ "shaders": Value::from_iter(shaders.iter().map(entry)) })));
        }
        // Quoting keeps an id with a line break inside the comment.
        let listing = |it: &GpuShader| {
            let (nodes, counts) = (names(it.nodes()), it.f64_operations());
            format!(
                "// nodes {nodes:?}\n// f64 operations for an element, by stage: {counts:?}\n{}\n",
                it.source()
            )
        };
        Ok(shaders.iter().map(listing).collect())
    }

    pub fn adapters(json: bool) -> Result<String> {
        let adapters = GpuAdapter::all();
        if json {
            let entry = |it: &GpuAdapter| {
                json!({
                    "name": it.name(),
                    "driver": it.driver(),
                    "software": it.is_software(),
                    "fit": it.problem().is_none(),
                    "problem": it.problem(),
                    "mended": Vec::from_iter(it.mended()),
                })
            };
            let adapters = Value::from_iter(adapters.iter().map(entry));
            return Ok(pretty(&json!({ "adapters": adapters })));
        }
        let line = |it: &GpuAdapter| {
            let verdict = match it.problem() {
                Some(problem) => format!("not fit: {problem}"),
                None if it.is_software() => {
                    "passed the self-test; software, so only --backend gpu uses it".to_owned()
                }
                None => "passed the self-test".to_owned(),
            };
            let mended = it.mended().map(|what| {
                format!("  shaders bring their own {what}, as the driver is not exact\n")
            });
            format!("{} ({})\n  {verdict}\n{}", it.name(), it.driver(), String::from_iter(mended))
        };
        Ok(match adapters.is_empty() {
            true => "no Vulkan adapter was found\n".to_owned(),
            false => adapters.iter().map(line).collect(),
        })
    }
}

#[cfg(not(feature = "gpu"))]
mod absent {
    use anyhow::{Result, bail};
    use pcg_engine::{Engine, EngineBuilder, Graph};

    fn missing<T>() -> Result<T> {
        bail!("this build has no GPU back end; build it with the cargo feature \"gpu\"")
    }

    pub fn resident(_: EngineBuilder) -> Result<EngineBuilder> {
        missing()
    }

    pub fn shaders(_: &Engine, _: &Graph, _json: bool) -> Result<String> {
        missing()
    }

    pub fn adapters(_json: bool) -> Result<String> {
        missing()
    }
}
