//! The attributes of what is shown, an element to a row.

use eframe::egui::{
    Align, ComboBox, DragValue, Layout, RichText, Role, ScrollArea, Sense, Ui, WidgetInfo,
};
use egui_extras::{Column, TableBuilder};
use pcg_engine::glam::Vec3;
use pcg_engine::{Attribute, AttributeType, Attributes, Batch, Domain, Item, ItemKind};

use super::text::grouped;
use crate::scene::Picked;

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
    /// The column that orders the rows, and whether they descend.
    sort: Option<(usize, bool)>,
    /// The elements in that order. It is empty until it is worked out.
    order: Vec<u32>,
    selected: Option<usize>,
    /// Whether the selected row is still to be brought into view.
    scrolls: bool,
}

/// Where the element of a row that was clicked is, and whether it is an instance.
pub type Clicked = (Vec3, bool);

impl Spreadsheet {
    /// The outputs have been cooked again.
    pub fn outdate(&mut self) {
        (self.order, self.selected) = (Vec::new(), None);
    }

    /// Shows the row of an instance, if an output has that one.
    pub fn select(&mut self, outputs: &[(String, Vec<Item>)], picked: &Picked) {
        let place = |it: &Batch| position(it.pose(), picked.index);
        let is_it = |(_, item, batch): &(_, &Item, usize)| {
            let batch = item.as_instances().map(|it| &it[*batch]);
            batch.is_some_and(|it| {
                it.asset_id() == picked.batch.asset_id() && place(it) == place(&picked.batch)
            })
        };
        if let Some(sheet) = sheets(outputs).iter().position(is_it) {
            *self = Self { sheet, selected: Some(picked.index), scrolls: true, ..Self::default() };
            self.page = picked.index / PAGE + 1;
        }
    }

    pub fn show(&mut self, ui: &mut Ui, outputs: &[(String, Vec<Item>)]) -> Option<Clicked> {
        let shown = (self.sheet, self.domain);
        let sheets = sheets(outputs);
        self.sheet = self.sheet.min(sheets.len().saturating_sub(1));
        let Some(&(_, item, batch)) = sheets.get(self.sheet) else {
            ui.weak("There are no items.");
            ui.take_available_space();
            return None;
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
        if shown != (self.sheet, self.domain) {
            self.sort = None;
            self.outdate();
        }
        let area = ScrollArea::horizontal().auto_shrink(false);
        let element = area.show(ui, |ui| self.table(ui, &tables.inner)).inner?;
        self.selected = Some(element);
        let Some(geometry) = item.as_geometry() else {
            return Some((position(tables.inner[0], element)?, true));
        };
        let points = match DOMAINS[self.domain].0 {
            Domain::Point => vec![element as u32],
            Domain::Vertex => vec![geometry.vertex_points()[element]],
            Domain::Primitive => geometry.primitives().nth(element)?.to_vec(),
            _ => return None,
        };
        let places = points.iter().filter_map(|&point| position(geometry.points(), point as usize));
        Some((places.sum::<Vec3>() / points.len() as f32, false))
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

    /// The tables are side by side, and equally long. Returns the element that was clicked.
    fn table(&mut self, ui: &mut Ui, tables: &[Attributes]) -> Option<usize> {
        let (rows, first, mut clicked) = (tables.first()?.len(), (self.page - 1) * PAGE, None);
        let width = |it: Attribute| if it.id(0).is_some() { 1 } else { it.tuple_size() };
        let attributes = tables.iter().flat_map(|table| table.all());
        let columns: Vec<_> =
            attributes.flat_map(|it| (0..width(it)).map(move |part| (it, part))).collect();
        self.put_in_order(&columns, rows);
        let mut table = TableBuilder::new(ui).striped(true).auto_shrink(false).sense(Sense::CLICK);
        if let Some(element) = self.selected.filter(|_| std::mem::take(&mut self.scrolls)) {
            table = table.scroll_to_row(element % PAGE, Some(Align::Center));
        }
        let column =
            |it: &(Attribute, _)| Column::exact(if it.0.id(0).is_some() { 150.0 } else { 88.0 });
        let table =
            table.cell_layout(Layout::right_to_left(Align::Center)).column(Column::exact(64.0));
        let (mut sort, table) = (
            self.sort,
            columns.iter().fold(table, |table, it| table.column(column(it).clip(true))),
        );
        let table = table.header(ROW_HEIGHT, |mut header| {
            header.col(|ui| sort = sort.filter(|_| !ui.selectable_label(false, "#").clicked()));
            for (place, &(attribute, component)) in columns.iter().enumerate() {
                let descends = sort.filter(|it| it.0 == place).map(|it| it.1);
                let arrow = descends.map_or("", |it| if it { " ↓" } else { " ↑" });
                let name = heading(attribute, component);
                header.col(|ui| {
                    let button = ui.selectable_label(
                        descends.is_some(),
                        RichText::new(name.clone() + arrow).strong(),
                    );
                    if button.accessible_name(format!("Sort by {name}")).clicked() {
                        sort = Some((place, descends == Some(false)));
                    }
                });
            }
        });
        table.body(|body| {
            body.rows(ROW_HEIGHT, (rows - first).min(PAGE), |mut row| {
                let place = first + row.index();
                let element = self.order.get(place).map_or(place, |&it| it as usize);
                row.set_selected(self.selected == Some(element));
                row.col(|ui| {
                    ui.weak(element.to_string()).widget_info(|| {
                        WidgetInfo::labeled(Role::Button, true, format!("Row {element}"))
                    })
                });
                for &(attribute, component) in &columns {
                    let text = RichText::new(cell(attribute, element, component));
                    row.col(|ui| _ = ui.label(text.monospace()));
                }
                clicked = clicked.or(row.response().clicked().then_some(element));
            });
        });
        if std::mem::replace(&mut self.sort, sort) != sort {
            self.order.clear();
        }
        clicked
    }

    fn put_in_order(&mut self, columns: &[(Attribute, usize)], rows: usize) {
        let sort = self.sort.and_then(|(column, descends)| Some((*columns.get(column)?, descends)));
        let Some(((attribute, component), descends)) = sort.filter(|_| self.order.len() != rows)
        else {
            return;
        };
        self.order = (0..rows as u32).collect();
        if attribute.ty() == AttributeType::String || attribute.id(0).is_some() {
            self.order.sort_by_cached_key(|&it| cell(attribute, it as usize, component));
        } else {
            let numbers = Vec::from_iter(attribute.numbers(component));
            self.order.sort_by(|&a, &b| numbers[a as usize].total_cmp(&numbers[b as usize]));
        }
        if descends {
            self.order.reverse();
        }
    }
}

fn position(table: Attributes, element: usize) -> Option<Vec3> {
    let [x, y, z] = [0, 1, 2].map(|axis| Some(table.get("P").ok()?.number(element, axis)? as f32));
    Some(Vec3::new(x?, y?, z?))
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
        _ if attribute.id(0).is_some() => attribute.name().to_owned(),
        1 => attribute.name().to_owned(),
        _ => format!("{}[{component}]", attribute.name()),
    }
}

pub fn cell(attribute: Attribute, element: usize, component: usize) -> String {
    let number = attribute.number(element, component).unwrap_or_default();
    match attribute.ty() {
        _ if let Some(id) = attribute.id(element) => id.to_string(),
        AttributeType::String => attribute.text(element, component).unwrap_or_default().to_owned(),
        AttributeType::Bool => (number != 0.0).to_string(),
        // The debug form takes an exponent where the plain one would run out of the column.
        AttributeType::F32 => format!("{:?}", number as f32),
        _ => number.to_string(),
    }
}
