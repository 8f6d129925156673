//! Colours and frames.

use eframe::egui::{self, Color32, CornerRadius, Frame, Margin, Rgba, Shadow, Stroke, TextStyle};
use pcg_engine::glam::Vec3;
use pcg_engine::{Category, PinKind};

pub const BAR: Color32 = Color32::from_rgb(22, 24, 29);
pub const CANVAS: Color32 = Color32::from_rgb(16, 18, 23);
pub const NODE: Color32 = Color32::from_rgb(34, 37, 45);
pub const EDGE: Color32 = Color32::from_rgb(62, 67, 80);
pub const TEXT: Color32 = Color32::from_rgb(222, 226, 234);
pub const FAINT: Color32 = Color32::from_rgb(150, 157, 172);
pub const ACCENT: Color32 = Color32::from_rgb(110, 176, 255);
pub const FUSED: Color32 = Color32::from_rgb(70, 200, 170);
pub const OUTPUT: Color32 = Color32::from_rgb(255, 205, 96);
pub const NOTE: Color32 = Color32::from_rgb(226, 216, 170);
pub const FAULT: Color32 = Color32::from_rgb(255, 118, 108);

pub fn install(context: &egui::Context) {
    // The font for code has the arrows that the other lacks.
    let mut fonts = egui::FontDefinitions::default();
    let for_code = fonts.families.get(&egui::FontFamily::Monospace).cloned().unwrap_or_default();
    fonts.families.entry(egui::FontFamily::Proportional).or_default().extend(for_code);
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (BAR, Color32::from_rgb(28, 31, 38));
        visuals.window_stroke = Stroke::new(1.0, EDGE);
        visuals.extreme_bg_color = Color32::from_rgb(13, 14, 18);
        visuals.selection.bg_fill = Color32::from_rgb(44, 96, 160);
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.slider_trailing_fill = true;
        visuals.error_fg_color = FAULT;
        visuals.weak_text_color = Some(FAINT);
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_rgb(200, 205, 216);
        visuals.widgets.inactive.fg_stroke.color = TEXT;
        visuals.widgets.inactive.bg_fill = Color32::from_rgb(50, 55, 67);
        visuals.widgets.inactive.weak_bg_fill = Color32::from_rgb(46, 50, 61);
        style.spacing.item_spacing.y = 5.0;
        style.interaction.selectable_labels = false;
        style.text_styles.insert(TextStyle::Small, egui::FontId::proportional(11.0));
    });
}

/// For what floats over the scene.
pub fn card() -> Frame {
    Frame::new()
        .fill(BAR.gamma_multiply(0.95))
        .stroke(Stroke::new(1.0, EDGE))
        .corner_radius(CornerRadius::same(8))
        .inner_margin(Margin::same(12))
        .shadow(Shadow {
            offset: [0, 4],
            blur: 16,
            spread: 0,
            color: Color32::from_black_alpha(70),
        })
}

pub fn linear(colour: Vec3) -> Color32 {
    Rgba::from_rgb(colour.x, colour.y, colour.z).into()
}

/// For a world's level, in linear RGB.
pub fn level(index: usize) -> Vec3 {
    [[1.0, 0.55, 0.08], [0.25, 0.8, 1.0], [1.0, 0.25, 0.6], [0.6, 1.0, 0.3]][index % 4].into()
}

pub fn category(category: Category) -> Color32 {
    let [red, green, blue] = match category {
        Category::Source => [52, 112, 78],
        Category::Sampler => [44, 108, 116],
        Category::Attribute => [56, 84, 140],
        Category::Filter => [140, 82, 48],
        Category::PointOp => [98, 72, 140],
        Category::Surface => [112, 104, 48],
        Category::Spawn => [142, 58, 84],
        Category::Io => [38, 104, 150],
        _ => [78, 86, 104],
    };
    Color32::from_rgb(red, green, blue)
}

pub fn pin(kind: PinKind) -> Color32 {
    match kind {
        PinKind::Geometry => Color32::from_rgb(150, 196, 250),
        PinKind::Instances => Color32::from_rgb(250, 150, 180),
        PinKind::Value => Color32::from_rgb(170, 224, 130),
        _ => Color32::from_rgb(196, 200, 210),
    }
}
