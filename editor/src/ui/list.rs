//! A list of texts or numbers, with a box for each entry.

use eframe::egui::{Response, Ui};

/// A longer list is easier to edit as text.
pub const MOST_ENTRIES: usize = 64;

/// Returns whether it changed. A new entry is a copy of the last.
pub fn show<T: Clone + Default>(
    ui: &mut Ui,
    name: &str,
    entries: &mut Vec<T>,
    mut widget: impl FnMut(&mut Ui, &mut T) -> Response,
) -> bool {
    let (mut is_changed, mut removed, mut raised) = (false, None, None);
    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing = [3.0, 2.0].into();
        for (place, entry) in entries.iter_mut().enumerate() {
            ui.horizontal(|ui| {
                is_changed |=
                    widget(ui, entry).accessible_name(format!("{name} {place}")).changed();
                if ui.small_button("×").accessible_name(format!("Remove {name} {place}")).clicked()
                {
                    removed = Some(place);
                }
                if place > 0 && ui.small_button("↑").on_hover_text("Move it up").clicked() {
                    raised = Some(place);
                }
            });
        }
        if ui.small_button("+").accessible_name(format!("Add to {name}")).clicked() {
            entries.push(entries.last().cloned().unwrap_or_default());
            is_changed = true;
        }
    });
    raised.inspect(|&place| entries.swap(place - 1, place));
    removed.inspect(|&place| _ = entries.remove(place));
    is_changed || removed.or(raised).is_some()
}
