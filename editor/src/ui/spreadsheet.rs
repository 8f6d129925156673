//! The attributes of what is shown, an element to a row.

use eframe::egui::{Align, ComboBox, DragValue, Layout, RichText, ScrollArea, Ui};
use egui_extras::{Column, TableBuilder};
use pcg_engine::{Attribute, AttributeType, Attributes, Domain, Item, ItemKind};

use super::text::grouped;

const ROW_HEIGHT: f32 = 18.0;
/// Scrolling is in f32 points, which cannot tell many more rows apart.
const PAGE: usize = 200_000;
const DOMAINS: [(Domain, &str); 4] = [
    (Domain::Point, "points"),
    (Domain::Vertex, "vertices"),
    (Domain::Primitive, "primitives"),
    (Domain::Detail, "detail"),
];

#[derive(Default)]
pub struct Spreadsheet {
    sheet: usize,
    domain: usize,
    page: usize,
}

impl Spreadsheet {
    pub fn show(&mut self, ui: &mut Ui, outputs: &[(String, Vec<Item>)]) {
        let sheets = sheets(outputs);
        self.sheet = self.sheet.min(sheets.len().saturating_sub(1));
        let Some(&(_, item, batch)) = sheets.get(self.sheet) else {
            ui.weak("There are no items.");
            return ui.take_available_space();
        };
        let tables = ui.horizontal(|ui| {
            let menu = ComboBox::from_id_salt("sheet").width(180.0);
            menu.show_index(ui, &mut self.sheet, sheets.len(), |place| &sheets[place].0)
                .accessible_name("Item");
            let tables = self.choose_tables(ui, item, batch);
            let pages = tables.first().map_or(0, |table| table.len().div_ceil(PAGE)).max(1);
            self.page = self.page.clamp(1, pages);
            if pages > 1 {
                let page = DragValue::new(&mut self.page).range(1..=pages).prefix("page ");
                ui.add(page.suffix(format!(" of {pages}")));
            }
            if !item.tags().is_empty() {
                ui.weak(format!("tags: {}", item.tags().join(", ")));
            }
            tables
        });
        ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| self.table(ui, &tables.inner));
    }

    fn choose_tables<'a>(
        &mut self,
        ui: &mut Ui,
        item: &'a Item,
        batch: usize,
    ) -> Vec<Attributes<'a>> {
        match item.kind() {
            ItemKind::Geometry(geometry) => {
                for (place, (domain, name)) in DOMAINS.into_iter().enumerate() {
                    let count = grouped(geometry.attributes(domain).len());
                    ui.selectable_value(&mut self.domain, place, format!("{name}: {count}"));
                }
                vec![geometry.attributes(DOMAINS[self.domain].0)]
            }
            ItemKind::Instances(batches) => {
                ui.label(format!("instances: {}", grouped(batches[batch].len())));
                vec![batches[batch].pose(), batches[batch].channels()]
            }
            other => {
                ui.monospace(item.as_value().map_or(format!("{other:?}"), |it| format!("{it:?}")));
                Vec::new()
            }
        }
    }

    /// The tables are side by side, and equally long.
    fn table(&self, ui: &mut Ui, tables: &[Attributes]) {
        let Some(rows) = tables.first().map(|table| table.len()) else { return };
        let attributes = tables.iter().flat_map(|table| table.all());
        let columns: Vec<_> =
            attributes.flat_map(|it| (0..it.tuple_size()).map(move |part| (it, part))).collect();
        let first = (self.page - 1) * PAGE;
        TableBuilder::new(ui)
            .striped(true)
            .auto_shrink(false)
            .cell_layout(Layout::right_to_left(Align::Center))
            .column(Column::exact(64.0))
            .columns(Column::exact(88.0).clip(true), columns.len())
            .header(ROW_HEIGHT, |mut header| {
                header.col(|ui| _ = ui.weak("#"));
                for &(attribute, component) in &columns {
                    header.col(|ui| _ = ui.strong(heading(attribute, component)));
                }
            })
            .body(|body| {
                body.rows(ROW_HEIGHT, (rows - first).min(PAGE), |mut row| {
                    let element = first + row.index();
                    row.col(|ui| _ = ui.weak(element.to_string()));
                    for &(attribute, component) in &columns {
                        let text = RichText::new(cell(attribute, element, component));
                        row.col(|ui| _ = ui.label(text.monospace()));
                    }
                });
            });
    }
}

/// The name of each item, or of each batch of one, with the item and the batch's place.
fn sheets(outputs: &[(String, Vec<Item>)]) -> Vec<(String, &Item, usize)> {
    let mut sheets = Vec::new();
    for (output, items) in outputs {
        for (place, item) in items.iter().enumerate() {
            let name = if items.len() > 1 { format!("{output}[{place}]") } else { output.clone() };
            match item.as_instances() {
                Some(batches) => sheets.extend(
                    (0..)
                        .zip(batches)
                        .map(|(at, it)| (format!("{name}: {}", it.asset_id()), item, at)),
                ),
                None => sheets.push((name, item, 0)),
            }
        }
    }
    sheets
}

fn heading(attribute: Attribute, component: usize) -> String {
    match attribute.tuple_size() {
        1 => attribute.name().to_owned(),
        _ => format!("{}[{component}]", attribute.name()),
    }
}

fn cell(attribute: Attribute, element: usize, component: usize) -> String {
    let number = attribute.number(element, component).unwrap_or_default();
    match attribute.ty() {
        AttributeType::String => attribute.text(element, component).unwrap_or_default().to_owned(),
        AttributeType::Bool => (number != 0.0).to_string(),
        // The debug form takes an exponent where the plain one would run out of the column.
        AttributeType::F32 => format!("{:?}", number as f32),
        _ => number.to_string(),
    }
}
