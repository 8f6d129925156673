//! The dialog that starts a bake.

use anyhow::{Result, bail, ensure};
use eframe::egui::{ComboBox, Grid, TextEdit, Ui};
use pcg_engine::bake::Region;
use pcg_engine::io::Format;
use pcg_engine::world::CellMode;

use super::App;
use super::editing::Editing;
use crate::baking::{Baking, Order};
use crate::document::Content;
use crate::ui::theme;

const TILES: &str = "3dtiles";
const FORMATS: [&str; 8] = ["glb", TILES, "usda", "tscn", "parquet", "csv", "json", "pcg"];

#[derive(Clone)]
pub struct BakeForm {
    /// If it is empty, the folder's own.
    region: String,
    folder: String,
    format: &'static str,
    removes: bool,
    error: Option<String>,
}

impl BakeForm {
    /// It offers the region of the folder's last bake, or else one round the viewer.
    pub fn new(editing: &Editing) -> Self {
        let document = &editing.document;
        let beside = document.path().and_then(|it| it.parent()).map(ToOwned::to_owned);
        let beside = beside.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let folder = beside.join(format!("{}.bake", document.name().trim_end_matches(".world")));
        let around =
            editing.flying.as_ref().filter(|_| Region::of_bake(&folder).is_err()).map(|flying| {
                let last = flying.blueprint().levels().last();
                let size = last.map(|it| it.cell_size()).filter(|it| it.is_finite()).unwrap_or(1.0);
                let (eye, reach) = (flying.pilot.camera.eye, f64::from(flying.pilot.reach));
                let [low, high] =
                    [((eye - reach) / size).floor() * size, ((eye + reach) / size).ceil() * size];
                match last.map(|it| (it.mode(), it.path_length())) {
                    Some((_, Some(length))) => format!("0, {length}"),
                    Some((CellMode::Xyz, _)) => format!(
                        "{}, {}, {}, {}, {}, {}",
                        low.x, low.y, low.z, high.x, high.y, high.z
                    ),
                    _ => format!("{}, {}, {}, {}", low.x, low.z, high.x, high.z),
                }
            });
        let folder = folder.to_string_lossy().into_owned();
        Self {
            region: around.unwrap_or_default(),
            folder,
            format: FORMATS[0],
            removes: false,
            error: None,
        }
    }

    fn order(&self) -> Result<Order> {
        let folder = std::path::PathBuf::from(self.folder.trim().trim_matches('"'));
        ensure!(!folder.as_os_str().is_empty(), "give a folder to bake into");
        let words = self.region.split([',', ' ']).filter(|word| !word.is_empty());
        let region = match words.map(str::parse).collect::<Result<Vec<f64>, _>>().as_deref() {
            Ok([]) if let Ok(own) = Region::of_bake(&folder) => own,
            Ok(&[start, end]) => Region::arc(start, end)?,
            Ok(&[x0, z0, x1, z1]) => Region::xz([x0, z0], [x1, z1])?,
            Ok(&[x0, y0, z0, x1, y1, z1]) => Region::xyz([x0, y0, z0], [x1, y1, z1])?,
            _ => bail!(
                "give the region as X0, Z0, X1, Z1; for cubes with a Y in each, and for a path as S0, S1"
            ),
        };
        let is_tileset = self.format == TILES;
        let format = if is_tileset { Format::Glb } else { self.format.parse()? };
        Ok(Order { region, folder, format, is_tileset, removes: self.removes })
    }
}

impl App {
    pub(super) fn bake_form(&mut self, ui: &mut Ui, form: &mut BakeForm) {
        ui.set_width(520.0);
        ui.heading("Bake the world");
        Grid::new("bake").spacing([12.0, 8.0]).show(ui, |ui| {
            ui.label("region");
            let region =
                TextEdit::singleline(&mut form.region).hint_text("that of the folder's last bake");
            ui.add_sized([440.0, 18.0], region)
                .on_hover_text("X0, Z0, X1, Z1")
                .accessible_name("Region");
            ui.end_row();
            ui.label("folder");
            ui.add_sized([440.0, 18.0], TextEdit::singleline(&mut form.folder))
                .accessible_name("Folder");
            ui.end_row();
            ui.label("format");
            let menu =
                ComboBox::from_id_salt("format").selected_text(form.format).show_ui(ui, |ui| {
                    FORMATS
                        .into_iter()
                        .for_each(|it| _ = ui.selectable_value(&mut form.format, it, it));
                });
            menu.response.accessible_name("Format");
        });
        ui.checkbox(
            &mut form.removes,
            "Remove the cells of an earlier bake that are not in this one",
        );
        if self.editing.document.has_unsaved_work() {
            ui.weak("It bakes the world as it is here, with its unsaved edits.");
        }
        form.error.iter().for_each(|error| _ = ui.colored_label(theme::FAULT, error));
        ui.horizontal(|ui| {
            if let (true, Content::World(world, _)) =
                (ui.button("Bake").clicked(), self.editing.document.content())
            {
                match form.order() {
                    Ok(order) => {
                        self.bake = Some(Baking::start(
                            &self.host.engine,
                            world,
                            self.exporter(),
                            order,
                            &self.host.wake,
                        ));
                        self.bake_form =
                            Some(BakeForm { removes: false, error: None, ..form.clone() });
                        ui.close();
                    }
                    Err(error) => form.error = Some(format!("{error:#}")),
                }
            }
            if ui.button("Cancel").clicked() {
                ui.close();
            }
        });
    }
}
