//! The 3D picture as an egui image. It is drawn again only when something in it has changed.

use std::sync::Arc;

use eframe::egui::{self, Color32, Rect, TextureId, Ui, pos2};
use eframe::egui_wgpu::RenderState;
use pcg_engine::glam::{UVec2, Vec2};

use crate::gpu::Gpu;
use crate::scene::{Drawing, RenderSettings, Renderer, Shading};

pub struct Viewport {
    state: RenderState,
    renderer: Renderer,
    texture: Option<TextureId>,
    shown: Option<(RenderSettings, Vec<Arc<Drawing>>)>,
    /// The number and time of the last frame in which the picture changed.
    last_drawn: (u64, f64),
    frame_seconds: Option<f64>,
}

impl Viewport {
    pub fn new(state: RenderState, gpu: Gpu) -> Self {
        let renderer = Renderer::new(gpu);
        Self {
            state,
            renderer,
            texture: None,
            shown: None,
            last_drawn: (0, 0.0),
            frame_seconds: None,
        }
    }

    /// `brightness` is from 0 to 1.
    pub fn paint(
        &mut self,
        ui: &Ui,
        rect: Rect,
        settings: RenderSettings,
        drawings: Vec<Arc<Drawing>>,
        brightness: f32,
    ) {
        let is_current = self.shown.as_ref().is_some_and(|(shown, before)| {
            *shown == settings
                && before.iter().map(Arc::as_ptr).eq(drawings.iter().map(Arc::as_ptr))
        });
        if !is_current {
            let picture = self.renderer.render(&settings, &drawings);
            let (device, filter) = (&self.state.device, wgpu::FilterMode::Linear);
            let mut textures = self.state.renderer.write();
            match self.texture {
                Some(id) => {
                    textures.update_egui_texture_from_wgpu_texture(device, picture, filter, id)
                }
                None => {
                    self.texture = Some(textures.register_native_texture(device, picture, filter))
                }
            }
            drop(textures);
            self.shown = Some((settings, drawings));
            self.count_frame(ui.ctx());
        }
        if let Some(texture) = self.texture {
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.painter().image(texture, rect, whole, Color32::WHITE.gamma_multiply(brightness));
        }
    }

    /// Lets go of the drawings that it last showed.
    pub fn clear(&mut self) {
        self.shown = None;
    }

    /// As it was when the picture last moved. An idle editor draws no frames to count.
    pub fn frames_per_second(&self) -> Option<f64> {
        self.frame_seconds.map(f64::recip)
    }

    fn count_frame(&mut self, context: &egui::Context) {
        let (number, time) = (context.cumulative_frame_nr(), context.time());
        let seconds = time - self.last_drawn.1;
        if number == self.last_drawn.0 + 1 && context.requested_repaint_last_pass() && seconds > 0.0
        {
            let mean = self.frame_seconds.unwrap_or(seconds);
            self.frame_seconds = Some(mean + (seconds - mean) * (seconds * 4.0).min(1.0));
        }
        self.last_drawn = (number, time);
    }
}

pub fn pixels(ui: &Ui, rect: Rect) -> UVec2 {
    (vector(rect.size()) * ui.pixels_per_point()).round().as_uvec2()
}

pub fn vector(vector: egui::Vec2) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}

/// The factor that this frame's wheel or pinch asks for.
pub fn wheel_zoom(ui: &Ui) -> f32 {
    ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y * 0.004).exp())
}

pub fn choose_shading(ui: &mut Ui, chosen: &mut Shading) {
    for (shading, name) in
        [(Shading::Lit, "Lit"), (Shading::Normals, "Normals"), (Shading::Glow, "Glow")]
    {
        ui.selectable_value(chosen, shading, name);
    }
}
