//! A box for an expression, which colours it and completes its words.

use std::ops::Range;

use eframe::egui::text::{CCursor, CCursorRange, LayoutJob};
use eframe::egui::text_edit::TextEditState;
use eframe::egui::{
    Area, Button, Color32, Id, Key, Modifiers, Order, Response, RichText, TextBuffer, TextEdit,
    TextFormat, TextStyle, Ui,
};
use pcg_engine::FieldFunction;

use super::theme;

const MOST_OFFERS: usize = 8;

/// What an expression can name, besides functions.
#[derive(Default)]
pub struct Vocabulary {
    pub attributes: Vec<String>,
    pub names: Vec<String>,
}

/// The words that could stand for the one being typed.
#[derive(Clone, Default)]
struct Offer {
    /// That word's bytes.
    word: Range<usize>,
    /// Each, and what it is.
    words: Vec<(String, String)>,
    chosen: usize,
}

pub fn show(ui: &mut Ui, id: Id, text: &mut String, vocabulary: &Vocabulary) -> Response {
    let mut offer: Offer = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    let is_offered = !offer.words.is_empty() && text.get(offer.word.clone()).is_some();
    let keys = [Key::ArrowUp, Key::ArrowDown, Key::Tab, Key::Enter];
    let [up, down, tab, enter] =
        keys.map(|key| is_offered && ui.input_mut(|it| it.consume_key(Modifiers::NONE, key)));
    offer.chosen = (offer.chosen + usize::from(down)).saturating_sub(up.into());
    offer.chosen = offer.chosen.min(offer.words.len().saturating_sub(1));

    let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
        let mut job = coloured(ui, text.as_str());
        job.wrap.max_width = width;
        ui.painter().layout_job(job)
    };
    let edit = TextEdit::multiline(text).id(id).font(TextStyle::Monospace).desired_rows(1);
    let edit = edit.desired_width(f32::INFINITY).lock_focus(is_offered).layouter(&mut layouter);
    let mut response = ui.add(edit);
    let mut state = TextEditState::load(ui.ctx(), id).unwrap_or_default();
    let cursor = state.cursor.char_range().map_or(0, |it| it.primary.index.into());
    let cursor = text.char_indices().nth(cursor).map_or(text.len(), |(at, _)| at);
    if response.changed() {
        offer = Offer::at(text, cursor, vocabulary);
    } else if offer.word.end != cursor || !is_offered {
        return response;
    }
    let (clicked, is_hovered) = offer.list(ui, &response);
    match clicked.or((tab || enter).then_some(offer.chosen)).and_then(|it| offer.words.get(it)) {
        Some((word, _)) => {
            text.replace_range(offer.word.clone(), word);
            let end = text[..offer.word.start + word.len()].chars().count();
            state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(end))));
            state.store(ui.ctx(), id);
            response.request_focus();
            response.mark_changed();
        }
        // A click on the list takes the focus before it is known for one.
        None if response.has_focus() || is_hovered => {
            _ = ui.data_mut(|data| data.insert_temp(id, offer))
        }
        None => {}
    }
    response
}

impl Offer {
    fn at(text: &str, cursor: usize, vocabulary: &Vocabulary) -> Self {
        let word = tokens(&text[..cursor]).last().unwrap_or_default();
        let typed = text[word.clone()].to_lowercase();
        let marked = |mark: char, names: &[String], what: &str| {
            Vec::from_iter(names.iter().map(|name| (format!("{mark}{name}"), what.to_owned())))
        };
        let mut words = match typed.chars().next() {
            Some('@') => marked('@', &vocabulary.attributes, "An attribute that comes in."),
            Some('$') => marked('$', &vocabulary.names, "A knob."),
            Some(first) if first.is_alphabetic() && !text[..word.start].ends_with('.') => {
                let entry =
                    |it: &FieldFunction| (format!("{}(", it.name()), it.description().to_owned());
                FieldFunction::all().iter().map(entry).collect()
            }
            _ => Vec::new(),
        };
        let stem = typed.trim_start_matches(['@', '$']);
        words.retain(|(it, _)| it.to_lowercase().contains(stem) && *it != text[word.clone()]);
        words.sort_by_key(|(it, _)| (!it.to_lowercase().starts_with(&typed), it.len(), it.clone()));
        words.dedup();
        words.truncate(MOST_OFFERS);
        Self { word, words, chosen: 0 }
    }

    /// Returns the word that was clicked, and whether the pointer is over the list.
    fn list(&self, ui: &Ui, under: &Response) -> (Option<usize>, bool) {
        let Some((_, about)) = self.words.get(self.chosen) else { return (None, false) };
        let area = Area::new(under.id.with("offer")).order(Order::Foreground).fade_in(false);
        let shown = area.fixed_pos(under.rect.left_bottom()).show(ui.ctx(), |ui| {
            let card = theme::card().inner_margin(6).show(ui, |ui| {
                ui.set_width(under.rect.width() - 14.0);
                ui.spacing_mut().item_spacing.y = 1.0;
                let mut clicked = None;
                for (place, (word, _)) in self.words.iter().enumerate() {
                    let text =
                        RichText::new(word).monospace().color(colour(word.trim_end_matches('(')));
                    clicked = clicked.or(ui
                        .add(Button::selectable(place == self.chosen, text))
                        .clicked()
                        .then_some(place));
                }
                ui.label(RichText::new(about).small().weak());
                clicked
            });
            card.inner
        });
        (shown.inner, shown.response.contains_pointer())
    }
}

/// Cuts any text into strings, words, numbers and single letters.
fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let first = text[start..].chars().next()?;
        let rest = &text[start + first.len_utf8()..];
        let until =
            |goes_on: &dyn Fn(char) -> bool| rest.find(|it| !goes_on(it)).unwrap_or(rest.len());
        let more = match first {
            '\'' | '"' => rest.find(first).map_or(rest.len(), |end| end + 1),
            '0'..='9' => until(&|it| it.is_ascii_alphanumeric() || it == '.'),
            _ if first.is_alphabetic() || "@$_".contains(first) => {
                until(&|it| it.is_alphanumeric() || it == '_')
            }
            _ => 0,
        };
        let end = start + first.len_utf8() + more;
        Some(std::mem::replace(&mut start, end)..end)
    })
}

fn colour(token: &str) -> Color32 {
    match token.chars().next() {
        Some('@') => theme::FUSED,
        Some('$') => theme::OUTPUT,
        Some('\'' | '"') => Color32::from_rgb(190, 220, 140),
        Some('0'..='9') => Color32::from_rgb(240, 160, 130),
        _ if FieldFunction::all().iter().any(|it| it.name() == token) => theme::ACCENT,
        _ => theme::TEXT,
    }
}

fn coloured(ui: &Ui, text: &str) -> LayoutJob {
    let (mut job, font) = (LayoutJob::default(), TextStyle::Monospace.resolve(ui.style()));
    // An empty text still needs its font, for the height of its row.
    for token in tokens(text).map(|it| &text[it]).chain(text.is_empty().then_some("")) {
        job.append(token, 0.0, TextFormat::simple(font.clone(), colour(token)));
    }
    job
}
