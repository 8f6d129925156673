//! Asking for a file. Its path can always be typed, since not every desktop has a file chooser.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::{Duration, Instant};

use eframe::egui::{Button, Key, RichText, TextEdit, Ui};
use pcg_engine::io::Format;

use super::actions::Next;
use crate::ui::{Choice, theme};

/// The system's chooser gives the same answer when it cannot open as when it is cancelled, but nobody
/// cancels it this soon.
const SOONEST_CANCEL: Duration = Duration::from_millis(600);

#[derive(Clone)]
pub enum Purpose {
    Open,
    Save {
        then: Option<Next>,
    },
    Export(Format),
    Portable,
    Edit(Choice),
    /// For this asset id.
    Model(String),
}

pub struct PathBox {
    pub purpose: Purpose,
    pub error: Option<String>,
    text: String,
    is_new: bool,
    /// Whether the user has been told that the typed file exists.
    is_warned: bool,
    chooser: Option<Receiver<(Option<PathBuf>, Duration)>>,
}

impl Purpose {
    /// The dialog's title, its button, and the extensions that it suggests.
    fn words(&self) -> (String, &'static str, Vec<&'static str>) {
        match self {
            Self::Open => ("Open a graph or a world".into(), "Open", vec!["json"]),
            Self::Save { .. } => ("Save as".into(), "Save", vec!["json"]),
            Self::Export(format) => {
                ("Export what is shown".into(), "Export", vec![format.extension()])
            }
            Self::Portable => ("Export the graph for pcg-ts".into(), "Export", vec!["json"]),
            Self::Edit(Choice::Body(_)) => {
                ("Collapse the nodes into a new graph file".into(), "Collapse", vec!["json"])
            }
            Self::Edit(Choice::Level(_)) => {
                ("A graph for the new level".into(), "Add", vec!["json"])
            }
            Self::Edit(Choice::Node(..)) => {
                ("Add a graph file as a node".into(), "Add", vec!["json"])
            }
            Self::Edit(Choice::Param { address, is_input }) => {
                let extensions = vec!["glb", "gltf", "obj", "csv", "tsv", "parquet", "geojson"];
                let extensions = if *is_input { extensions } else { Vec::new() };
                (format!("A file for {address}"), "Choose", extensions)
            }
            Self::Model(id) => (format!("A model for {id}"), "Load", vec!["glb", "gltf", "obj"]),
        }
    }

    fn writes(&self) -> bool {
        matches!(
            self,
            Self::Save { .. } | Self::Export(_) | Self::Portable | Self::Edit(Choice::Body(_))
        )
    }
}

impl PathBox {
    /// It starts in the folder of `beside`, or else the working one.
    pub fn new(purpose: Purpose, beside: Option<&Path>, name: &str) -> Self {
        let folder = beside.and_then(Path::parent).map(Path::to_owned);
        let folder = folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let file = match &purpose {
            Purpose::Save { .. } => format!("{name}.json"),
            Purpose::Portable => format!("{name}.portable.json"),
            Purpose::Export(Format::Json) => format!("{name}.dump.json"),
            Purpose::Export(format) => format!("{name}.{}", format.extension()),
            Purpose::Edit(Choice::Body(_)) => "part.json".to_owned(),
            _ => String::new(),
        };
        let text = folder.join(file).to_string_lossy().into_owned();
        Self { purpose, error: None, text, is_new: true, is_warned: false, chooser: None }
    }

    /// The path, once it has been settled on.
    pub fn show(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let (title, verb, extensions) = self.purpose.words();
        ui.set_width(520.0);
        ui.heading(&title);
        let typed = ui.horizontal(|ui| {
            let field = TextEdit::singleline(&mut self.text).desired_width(440.0);
            let field = ui.add(field).accessible_name("Path");
            if ui.add_enabled(self.chooser.is_none(), Button::new("Browse…")).clicked() {
                self.browse(ui, title, extensions.clone());
            }
            field
        });
        let typed = typed.inner;
        if typed.changed() {
            (self.error, self.is_warned) = (None, false);
        }
        let is_entered = typed.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if std::mem::take(&mut self.is_new) || is_entered {
            typed.request_focus();
        }
        if let Some(error) = &self.error {
            ui.label(RichText::new(error).color(theme::FAULT));
        }
        let buttons = ui.horizontal(|ui| {
            let is_pressed = ui.button(if self.is_warned { "Replace" } else { verb }).clicked();
            if ui.button("Cancel").clicked() {
                ui.close();
            }
            is_pressed
        });
        if buttons.inner || is_entered {
            return self.typed_path(extensions.first().unwrap_or(&""));
        }
        let chosen = self.chooser.as_ref()?.try_recv();
        self.chooser.take_if(|_| chosen != Err(TryRecvError::Empty));
        let (path, waited) = chosen.ok()?;
        if path.is_none() && waited < SOONEST_CANCEL {
            let remedy = "type the path, or install xdg-desktop-portal or zenity";
            self.error = Some(format!("This desktop has no file dialog; {remedy}."));
            typed.request_focus();
        }
        // The system's chooser has asked about replacing the file itself.
        let path = path?;
        self.text = path.to_string_lossy().into_owned();
        Some(path)
    }

    fn typed_path(&mut self, extension: &str) -> Option<PathBuf> {
        // A path that is copied from a file manager may come in quotes.
        let mut path = PathBuf::from(self.text.trim().trim_matches('"'));
        if path.as_os_str().is_empty() || path.is_dir() {
            self.error = Some("Give the name of a file.".to_owned());
            return None;
        }
        if self.purpose.writes() && path.extension().is_none() {
            path.set_extension(extension);
        }
        if self.purpose.writes() && path.exists() && !std::mem::replace(&mut self.is_warned, true) {
            self.error = Some(format!("{} already exists.", path.display()));
            return None;
        }
        Some(path)
    }

    fn browse(&mut self, ui: &Ui, title: String, extensions: Vec<&'static str>) {
        let (path, writes) = (PathBuf::from(self.text.trim()), self.purpose.writes());
        let ((sender, receiver), context) = (channel(), ui.ctx().clone());
        self.chooser = Some(receiver);
        std::thread::spawn(move || {
            let mut dialog = rfd::FileDialog::new().set_title(title);
            if !extensions.is_empty() {
                dialog = dialog.add_filter(extensions.join(", "), &extensions);
            }
            let dialog = match path.parent().zip(path.file_name()).filter(|_| !path.is_dir()) {
                Some((folder, name)) => {
                    dialog.set_directory(folder).set_file_name(name.to_string_lossy())
                }
                None => dialog.set_directory(&path),
            };
            let asked = Instant::now();
            let chosen = if writes { dialog.save_file() } else { dialog.pick_file() };
            _ = sender.send((chosen, asked.elapsed()));
            context.request_repaint();
        });
    }
}
