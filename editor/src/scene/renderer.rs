//! Drawing a frame: the sun's shadow map, then the picture.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use pcg_engine::glam::{DVec3, Mat3, Mat4, UVec2, Vec3, Vec4, vec3, vec4};
use wgpu::TextureUsages as Usage;

use super::drawing::Solid;
use super::eyes::Eyes;
use super::pipelines::{COLOUR, DEPTH, Pipelines, SAMPLES};
use super::{Camera, Drawing, Lens};
use crate::gpu::Gpu;

const SHADOW_SIZE: u32 = 3072;
/// Toward the sun: from the left of the first view, so that shadows show.
const SUN: Vec3 = vec3(-0.52, 0.64, 0.566);
/// How much farther than its radius the shadowed region reaches toward the sun and away from it.
const SHADOW_DEPTH: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shading {
    Lit,
    Normals,
    /// Instances are soft lights that add up, which shows where they are dense.
    Glow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sky {
    Studio,
    Day,
    Night,
}

/// Lines on X and Z, which lie over whatever is drawn and on the plane Y = 0 beyond it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub spacing: f64,
    /// How far from the eye it shows.
    pub reach: f32,
    pub colour: Vec3,
}

/// Everything about a picture but what is in it.
#[derive(Clone, Debug, PartialEq)]
pub struct RenderSettings {
    pub size: UVec2,
    pub pixels_per_point: f32,
    pub camera: Camera,
    pub lens: Lens,
    pub shading: Shading,
    pub sky: Sky,
    /// The centre and radius of the region that has shadows.
    pub shadows: (DVec3, f32),
    /// The distance on the ground at which haze hides everything.
    pub haze: Option<f32>,
    /// At most four are drawn.
    pub grids: Vec<Grid>,
    /// Whether the plane Y = 0 shows a grid and the axes, where nothing hides it.
    pub shows_ground: bool,
    pub shows_strokes: bool,
}

/// `Frame` in `frame.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniforms {
    to_clip: Mat4,
    to_shadow: Mat4,
    rays: Mat4,
    sun: Vec4,
    view: Vec4,
    grid_colours: [Vec4; 4],
    grid_squares: [Vec4; 4],
    haze: f32,
    near: f32,
    shading: u32,
    sky: u32,
    eye: Vec4,
}

struct Targets {
    size: UVec2,
    samples: wgpu::TextureView,
    depth: wgpu::TextureView,
    picture: wgpu::TextureView,
}

pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    uniforms: wgpu::Buffer,
    eyes: Eyes,
    shadow_map: wgpu::TextureView,
    groups: [wgpu::BindGroup; 2],
    targets: Targets,
}

impl Renderer {
    pub fn new(gpu: Gpu) -> Self {
        let device = &gpu.device;
        let uniforms = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size_of::<Uniforms>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let shadow_map =
            texture(device, UVec2::splat(SHADOW_SIZE), DEPTH, 1, Usage::TEXTURE_BINDING);
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let uniform = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let depths = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let comparison = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let frame = group(device, [(uniform, uniforms.as_entire_binding())]);
        let shadows = group(
            device,
            [
                (depths, wgpu::BindingResource::TextureView(&shadow_map)),
                (comparison, wgpu::BindingResource::Sampler(&sampler)),
            ],
        );
        Self {
            pipelines: Pipelines::new(device, [&frame.0, &shadows.0]),
            groups: [frame.1, shadows.1],
            targets: Targets::new(device, UVec2::ONE),
            eyes: Eyes::new(device, 1),
            uniforms,
            shadow_map,
            gpu,
        }
    }

    /// The texture is the same one until the size changes.
    pub fn render(
        &mut self,
        settings: &RenderSettings,
        drawings: &[Arc<Drawing>],
    ) -> &wgpu::TextureView {
        let Gpu { device, queue } = &self.gpu;
        let size =
            settings.size.clamp(UVec2::ONE, UVec2::splat(device.limits().max_texture_dimension_2d));
        if size != self.targets.size {
            self.targets = Targets::new(device, size);
        }
        let uniforms = settings.uniforms();
        queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
        self.eyes.write(&self.gpu, settings.camera.eye, drawings);
        let each = |pass: &mut wgpu::RenderPass,
                    to_clip,
                    draw: &dyn Fn(&mut wgpu::RenderPass, &Drawing)| {
            for (place, drawing) in drawings.iter().enumerate() {
                if !drawing.is_bounded || !drawing.bounds_from(&settings.camera).is_outside(to_clip)
                {
                    self.eyes.bind(pass, place);
                    draw(pass, drawing);
                }
            }
        };
        let glows = |solid: &&Solid| solid.is_instances && settings.shading == Shading::Glow;
        let solids = |pass: &mut wgpu::RenderPass,
                      pipelines: &[wgpu::RenderPipeline; 2],
                      to_clip| {
            for (pipeline, is_textured) in pipelines.iter().zip([false, true]) {
                let is_its = |it: &&Solid| !glows(it) && it.shape.texture.is_some() == is_textured;
                pass.set_pipeline(pipeline);
                each(pass, to_clip, &|pass, drawing| {
                    drawing.solids.iter().filter(is_its).for_each(|solid| solid.draw(pass));
                });
            }
        };
        let mut encoder = device.create_command_encoder(&Default::default());

        let mut pass = begin(&mut encoder, None, &self.shadow_map);
        pass.set_bind_group(0, &self.groups[0], &[]);
        if settings.shading != Shading::Normals {
            solids(&mut pass, &self.pipelines.shadow, uniforms.to_shadow);
        }
        drop(pass);

        let mut pass = begin(&mut encoder, Some(&self.targets), &self.targets.depth);
        pass.set_bind_group(0, &self.groups[0], &[]);
        pass.set_bind_group(1, &self.groups[1], &[]);
        solids(&mut pass, &self.pipelines.solid, uniforms.to_clip);
        pass.set_pipeline(&self.pipelines.backdrop);
        pass.draw(0..3, 0..1);
        pass.set_pipeline(&self.pipelines.stroke);
        each(&mut pass, uniforms.to_clip, &|pass, drawing| {
            for (buffer, count) in drawing.strokes.iter().filter(|_| settings.shows_strokes) {
                pass.set_vertex_buffer(1, buffer.slice(..));
                pass.draw(0..6, 0..*count);
            }
        });
        pass.set_pipeline(&self.pipelines.glow);
        each(&mut pass, uniforms.to_clip, &|pass, drawing| {
            for solid in drawing.solids.iter().filter(glows) {
                solid.bind_copies(pass);
                pass.draw(0..6, 0..solid.copies.len() as u32);
            }
        });
        drop(pass);

        queue.submit([encoder.finish()]);
        &self.targets.picture
    }
}

impl Solid {
    fn bind_copies(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(1, self.transforms.slice());
        for (slot, tints) in (2..).zip(&self.tints) {
            pass.set_vertex_buffer(slot, tints.slice(u64::from(self.copies.start) * 4..));
        }
    }

    fn draw(&self, pass: &mut wgpu::RenderPass) {
        self.bind_copies(pass);
        pass.set_vertex_buffer(5, self.shape.vertices.slice(..));
        if let Some((uvs, texture)) = &self.shape.texture {
            pass.set_vertex_buffer(6, uvs.slice(..));
            pass.set_bind_group(2, texture, &[]);
        }
        pass.set_index_buffer(self.shape.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..self.shape.index_count, 0, 0..self.copies.len() as u32);
    }
}

impl RenderSettings {
    fn uniforms(&self) -> Uniforms {
        let (camera, lens, (centre, radius)) = (self.camera, self.lens, self.shadows);
        let sun = SUN.normalize();
        let across = Vec3::Y.cross(sun).normalize();
        let to_sun = Mat3::from_cols(across, sun.cross(across), sun).transpose();
        // Moving by whole texels keeps the edges of shadows from crawling.
        let texel = 2.0 * radius / SHADOW_SIZE as f32;
        let [centre, eye] = [centre, camera.eye].map(|place| to_sun.as_dmat3() * place);
        let centre = (centre / f64::from(texel)).round() * f64::from(texel);
        let to_shadow = Mat4::from_translation(Vec3::Z * 0.5)
            * Mat4::from_scale(vec3(1.0, 1.0, 0.5 / SHADOW_DEPTH) / radius)
            * Mat4::from_translation((eye - centre).as_vec3())
            * Mat4::from_mat3(to_sun);
        let tangents = Mat3::from_scale(lens.spread) * Mat3::from_translation(-lens.centre);
        let grid = |place: usize| self.grids.get(place);
        Uniforms {
            to_clip: camera.to_clip(lens),
            to_shadow,
            rays: Mat4::from_mat3(camera.axes() * tangents),
            sun: sun.extend(texel),
            view: vec4(
                self.size.x as f32,
                self.size.y as f32,
                self.pixels_per_point,
                self.size.y as f32 * 0.5 / lens.spread.y,
            ),
            grid_colours: [0, 1, 2, 3]
                .map(|place| grid(place).map_or(Vec4::ZERO, |it| it.colour.extend(it.reach))),
            grid_squares: [0, 1, 2, 3].map(|place| {
                let spacing = grid(place).map_or(1.0, |it| it.spacing);
                let [x, z] = [camera.eye.x, camera.eye.z].map(|it| it.rem_euclid(spacing) as f32);
                vec4(spacing as f32, x, z, 0.0)
            }),
            haze: self.haze.map_or(0.0, f32::recip),
            near: camera.near(),
            shading: self.shading as u32,
            sky: self.sky as u32,
            eye: camera.eye.as_vec3().extend(match self.shows_ground {
                true => camera.distance.max(camera.eye.y.abs() as f32),
                false => 0.0,
            }),
        }
    }
}

impl Targets {
    fn new(device: &wgpu::Device, size: UVec2) -> Self {
        Self {
            size,
            samples: texture(device, size, COLOUR, SAMPLES, Usage::empty()),
            depth: texture(device, size, DEPTH, SAMPLES, Usage::empty()),
            picture: texture(device, size, COLOUR, 1, Usage::TEXTURE_BINDING | Usage::COPY_SRC),
        }
    }
}

fn texture(
    device: &wgpu::Device,
    size: UVec2,
    format: wgpu::TextureFormat,
    sample_count: u32,
    usage: Usage,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | Usage::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn group<const N: usize>(
    device: &wgpu::Device,
    bindings: [(wgpu::BindingType, wgpu::BindingResource); N],
) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry = |(binding, (ty, resource))| {
        let layout = wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        (layout, wgpu::BindGroupEntry { binding, resource })
    };
    let (types, entries): (Vec<_>, Vec<_>) = (0..).zip(bindings).map(entry).unzip();
    let layout = wgpu::BindGroupLayoutDescriptor { label: None, entries: &types };
    let layout = device.create_bind_group_layout(&layout);
    let group = wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries };
    let group = device.create_bind_group(&group);
    (layout, group)
}

/// A pass that clears its targets. With a picture, only that is kept, and otherwise the depth.
fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    picture: Option<&Targets>,
    depth: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    use wgpu::StoreOp::{Discard, Store};
    let colour = picture.map(|targets| wgpu::RenderPassColorAttachment {
        view: &targets.samples,
        depth_slice: None,
        resolve_target: Some(&targets.picture),
        ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: Discard },
    });
    let store = if picture.is_some() { Discard } else { Store };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: colour.map(Some).as_slice(),
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
