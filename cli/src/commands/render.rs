//! `pcg render`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::Args;
use pcg_engine::glam::{DVec3, Vec3};
use pcg_engine::preview::{Canvas, View};
#[cfg(feature = "io")]
use pcg_engine::world::Blueprint;
use pcg_engine::{Domain, Engine, Item};
use serde_json::{Value, json};

use crate::cooking::{EngineFlags, GraphFlags};
use crate::drawing::coloring::Coloring;
use crate::drawing::svg::TopView;
use crate::drawing::{Counts, png};
use crate::exit::misuse;
use crate::files;
use crate::number::{Number, UNBOUNDED};
#[cfg(feature = "io")]
use crate::region::Area;
use crate::report::{self, count, number_text, quoted, sparse, statistic};
use crate::subject::Subject;
use crate::target::{Target, TargetFlags};

#[derive(Args)]
pub struct Render {
    /// A graph file, or a world file with --region or with --level and --cell.
    graph: PathBuf,
    /// The file to write: a shaded view if it ends in .png, and otherwise SVG [default: SVG on stdout].
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The picture's width [default: 800, or 1280 for PNG].
    #[arg(long, value_name = "PX")]
    width: Option<Number>,
    /// A point's radius [default: 1.5, or for PNG what suits their number].
    #[arg(long, value_name = "PX")]
    radius: Option<Number>,
    /// Colour points and primitives by this attribute.
    #[arg(long, value_name = "NAME")]
    attr: Option<String>,
    /// Read --attr on this domain alone.
    #[arg(long, value_name = "DOMAIN", requires = "attr", value_parser = ["point", "primitive"])]
    attr_domain: Option<String>,
    /// Draw this part of a world. xyz levels take X0,Y0,Z0,X1,Y1,Z1, and path levels an arc, S0,S1.
    #[cfg(feature = "io")]
    #[arg(long, value_name = "X0,Z0,X1,Z1", conflicts_with_all = ["cell", "node"])]
    region: Option<Area>,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    edits: GraphFlags,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    caps: Caps,
    #[command(flatten)]
    camera: Camera,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "SVG")]
struct Caps {
    /// Thin points and instances to at most this many [default: 50000].
    #[arg(long, value_name = "N")]
    max_points: Option<Number>,
    /// Thin primitives to at most this many [default: 20000].
    #[arg(long, value_name = "N")]
    max_primitives: Option<Number>,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "PNG")]
struct Camera {
    /// The picture's height [default: 5/8 of its width].
    #[arg(long, value_name = "PX")]
    height: Option<Number>,
    /// Degrees around Y: 0 looks from +Z, and 90 from +X [default: 35].
    #[arg(long, value_name = "DEGREES")]
    yaw: Option<Number>,
    /// Degrees above the horizon, from -90 to 90 [default: 30].
    #[arg(long, value_name = "DEGREES")]
    pitch: Option<Number>,
    /// Magnification; at 1 everything just fits [default: 1].
    #[arg(long, value_name = "FACTOR")]
    zoom: Option<Number>,
    /// The place to put in the middle of the picture.
    #[arg(long, value_name = "X,Y,Z", value_parser = place)]
    focus: Option<DVec3>,
    /// Stand the camera here, as on a road. It looks at --focus, or else by --yaw and --pitch.
    #[arg(long, value_name = "X,Y,Z", value_parser = place)]
    eye: Option<DVec3>,
}

struct Scene {
    /// Where it is from, as a line of a report and as the first members of a JSON one.
    heading: String,
    report: Value,
    items: Vec<Item>,
    /// What their positions and the frame are offsets from.
    origin: DVec3,
    /// The box for a shaded view to show, unless that is everything.
    frame: Option<[Vec3; 2]>,
    warnings: Vec<Value>,
}

fn continued(mut report: Value, rest: Value) -> Value {
    for (key, value) in rest.as_object().into_iter().flatten() {
        report[key] = value.clone();
    }
    sparse(report)
}

fn place(text: &str) -> Result<DVec3> {
    let parts = text.split(',').map(|part| part.parse().map(|Number(x)| x));
    let place = parts.collect::<Result<Vec<_>>>()?.try_into().ok().map(DVec3::from_array);
    place
        .filter(|place| place.as_vec3().is_finite())
        .ok_or_else(|| anyhow!("expected three numbers"))
}

impl Render {
    pub fn run(&self, json: bool) -> Result<String> {
        let is_png = |out: &&Path| out.extension().is_some_and(|it| it.eq_ignore_ascii_case("png"));
        match self.out.as_deref().filter(is_png) {
            Some(_) if self.caps != Caps::default() => {
                Err(misuse("--max-points and --max-primitives are for SVG; a PNG shows everything"))
            }
            Some(out) => self.shaded(out, json),
            None if self.camera != Camera::default() => Err(misuse(
                "--height, --yaw, --pitch, --zoom, --focus and --eye need --out FILE.png",
            )),
            None if json && self.out.is_none() => {
                Err(misuse("--json needs --out, as the SVG would go to stdout too"))
            }
            None => self.top_down(json),
        }
    }

    /// Loads the file, and refuses an `--out` that it is made from. What it returns does the cooking,
    /// so that a bad file is reported before a bad flag, and both before any wait.
    fn load<'a>(&'a self, engine: &'a Engine) -> Result<Box<dyn FnOnce() -> Result<Scene> + 'a>> {
        #[cfg(feature = "io")]
        if let Some(area) = self.region {
            let world = self.edits.load_world(&self.graph, engine)?;
            self.out
                .iter()
                .try_for_each(|out| files::spare_all(&self.graph, &world.files(), out))?;
            return Ok(Box::new(move || self.region_scene(engine, &world, area)));
        }
        let subject = self.target.subject.load(&self.graph, &self.edits, engine)?;
        self.out.iter().try_for_each(|out| subject.spare(out))?;
        Ok(Box::new(move || self.scene(engine, &subject)))
    }

    fn scene(&self, engine: &Engine, subject: &Subject) -> Result<Scene> {
        let Target { label, cooked, warnings, .. } =
            self.target.cook(engine, &subject.graph, &self.engine.warnings)?;
        let report = json!({ "path": self.graph.to_string_lossy(), "target": label });
        Ok(Scene {
            heading: format!("{} — {label}", subject.name()),
            report: subject.placed(report),
            items: cooked.scene()?.flat_map(|(_, items)| items).cloned().collect(),
            origin: cooked.origin().into(),
            frame: None,
            warnings,
        })
    }

    #[cfg(feature = "io")]
    fn region_scene(&self, engine: &Engine, world: &Blueprint, area: Area) -> Result<Scene> {
        let (level, output) = (self.target.subject.level.as_deref(), self.target.output.as_deref());
        let found = area.gather(engine, world, level, output)?;
        let label = count(found.cells, "cell");
        Ok(Scene {
            heading: format!("{} — {label}", self.graph.display()),
            report: json!({ "path": self.graph.to_string_lossy(), "target": label, "cells": found.cells }),
            frame: area.frame(&found),
            origin: found.origin,
            warnings: self.engine.warnings.heed(&found.warnings)?,
            items: found.items,
        })
    }

    fn radius(&self) -> Result<Option<f64>> {
        self.radius.map(|it| it.such_that("--radius", "above 0", |px| px > 0.0)).transpose()
    }

    fn coloring(&self, items: &[Item]) -> Result<Option<Coloring>> {
        let is_read = |it: &Domain| self.attr_domain.as_ref().is_none_or(|name| name == it.name());
        let domains: Vec<_> =
            [Domain::Point, Domain::Primitive].into_iter().filter(is_read).collect();
        let coloring = self.attr.as_ref().map(|name| Coloring::new(items, name, &domains));
        Ok(coloring.transpose()?.filter(|coloring| !coloring.domains.is_empty()))
    }

    fn top_down(&self, json: bool) -> Result<String> {
        let engine = self.engine.engine()?;
        let cook = self.load(&engine)?;
        let positive = |flag, given: Option<Number>, default| {
            given.map_or(Ok(default), |number| number.whole::<usize>(flag, 1..=UNBOUNDED))
        };
        let is_width = |px: f64| px >= 1.0 && px.fract() == 0.0;
        let width = self.width.unwrap_or(Number(800.0));
        let width = width.such_that("--width", "an integer of at least 1", is_width)?;
        let max_points = positive("--max-points", self.caps.max_points, 50_000)?;
        let max_primitives = positive("--max-primitives", self.caps.max_primitives, 20_000)?;
        let radius = self.radius()?.unwrap_or(1.5);
        let Scene { heading, report, items, origin, warnings, .. } = cook()?;
        let coloring = self.coloring(&items)?;
        let mut view = TopView::new(&items, coloring.as_ref(), max_points, max_primitives);
        let (svg, height) = view.svg(width, radius);
        if origin != DVec3::ZERO {
            view.bounds = view.bounds.map(|ends| ends.map(|[x, z]| [origin.x + x, origin.z + z]));
        }
        let Some(out) = &self.out else { return Ok(svg) };
        files::write(out, svg.as_bytes())?;

        let (drawn, total) = (view.drawn, Counts::of(&items));
        if json {
            return Ok(report::pretty(&continued(
                report,
                json!({
                    "out": out.to_string_lossy(),
                    "width": width, "height": height,
                    "points": drawn.points, "pointsTotal": total.points,
                    "primitives": drawn.primitives, "primitivesTotal": total.primitives,
                    "instances": drawn.instances, "instancesTotal": total.instances,
                    "deviceInstances": 0, "skipped": view.skipped,
                    "colorAttr": coloring.as_ref().map(|it| &it.name),
                    "colorDomains": coloring.as_ref().map(domain_names),
                    "bounds": view.bounds.map(|[min, max]| json!({ "min": min, "max": max })),
                    "warnings": warnings,
                }),
            )));
        }
        let size = [width, height].map(number_text).join("x");
        let heading = format!("wrote {}  {size}\n{heading}\n", out.display());
        Ok(heading + &view_text(&view, total, coloring.as_ref()))
    }

    fn shaded(&self, out: &Path, json: bool) -> Result<String> {
        let engine = self.engine.engine()?;
        let cook = self.load(&engine)?;
        let side = |flag, given: Option<Number>, default| {
            given.map_or(Ok(default), |it| it.whole::<u32>(flag, 1..=View::MAX_SIDE.into()))
        };
        let width = side("--width", self.width, 1280)?;
        let height = side("--height", self.camera.height, (width * 5).div_ceil(8))?;
        let mut view = self.camera.aim(View::new(width, height))?;
        if let Some(radius) = self.radius()? {
            view = view.with_point_radius(radius.clamp(1e-30, 1e30) as f32);
        }
        let Scene { heading, report, mut items, origin, frame, warnings } = cook()?;
        let view = self.camera.place(view, origin);
        let coloring = self.coloring(&items)?;
        if let Some(coloring) = &coloring {
            items = items.iter().map(|item| png::painted(item, coloring)).collect::<Result<_>>()?;
        }
        let canvas = match frame {
            Some([min, max]) => Canvas::new(&engine, &view, min, max)?,
            None => Canvas::framing(&engine, &view, &items)?,
        };
        canvas.draw(&items)?;
        files::write(out, &png::encode(width, height, &canvas.to_rgba()?)?)?;

        let Counts { points, primitives, instances } = Counts::of(&items);
        Ok(match json {
            true => report::pretty(&continued(
                report,
                json!({
                    "out": out.to_string_lossy(),
                    "width": width, "height": height,
                    "points": points, "primitives": primitives, "instances": instances,
                    "colorAttr": coloring.as_ref().map(|it| &it.name),
                    "colorDomains": coloring.as_ref().map(domain_names),
                    "warnings": warnings,
                }),
            )),
            false => format!(
                "wrote {}  {width}x{height}\n{heading}\n{}, {}, {}\n",
                out.display(),
                count(points, "point"),
                count(primitives, "primitive"),
                count(instances, "instance"),
            ),
        })
    }
}

impl Camera {
    fn aim(&self, mut view: View) -> Result<View> {
        if let Some(Number(yaw)) = self.yaw {
            view = view.with_yaw((yaw % 360.0) as f32);
        }
        if let Some(pitch) = self.pitch {
            let pitch = pitch.such_that("--pitch", "from -90 to 90", |it| it.abs() <= 90.0)?;
            view = view.with_pitch(pitch as f32);
        }
        if let Some(zoom) = self.zoom {
            let allowed = |zoom| (0.01..=1000.0).contains(&zoom);
            view = view.with_zoom(zoom.such_that("--zoom", "from 0.01 to 1000", allowed)? as f32);
        }
        Ok(view)
    }

    /// `origin` is that of what is drawn.
    fn place(&self, view: View, origin: DVec3) -> View {
        let [focus, eye] = [self.focus, self.eye].map(|it| Some((it? - origin).as_vec3()));
        eye.into_iter().fold(focus.into_iter().fold(view, View::with_focus), View::with_eye)
    }
}

fn domain_names(coloring: &Coloring) -> Vec<&str> {
    coloring.domains.iter().map(|domain| domain.name()).collect()
}

fn view_text(view: &TopView, total: Counts, coloring: Option<&Coloring>) -> String {
    let drawn = view.drawn;
    let mut text = format!(
        "{} of {}, {} of {}, {} of {}",
        drawn.points,
        count(total.points, "point"),
        drawn.primitives,
        count(total.primitives, "primitive"),
        drawn.instances,
        count(total.instances, "instance"),
    );
    if view.skipped > 0 {
        text += &format!(", {} skipped (not finite)", view.skipped);
    }
    if drawn != total {
        text += "  (--max-points and --max-primitives set how many are drawn)";
    }
    if let Some(coloring) = coloring {
        let uses = coloring.domains.iter().map(|domain| match domain {
            Domain::Point => "point values on the circles",
            _ => "primitive values on the paths",
        });
        let uses = uses.collect::<Vec<_>>().join(", ");
        text += &format!("\ncolored by {} — {uses}", quoted(&coloring.name));
    }
    let span = |min: f64, max: f64| format!("{}..{}", statistic(min), statistic(max));
    text + &match view.bounds {
        Some([min, max]) => {
            format!("\nbounds (world) x {}  z {}\n", span(min[0], max[0]), span(min[1], max[1]))
        }
        None => "\nnothing was drawn\n".to_owned(),
    }
}
