//! The render pipelines over the shaders in `wgsl/`.

use wgpu::{CompareFunction, TextureFormat, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::mesh::{Stroke, Vertex};

/// egui wants gamma-encoded texels in a plain format, so the shader encodes them.
pub const COLOUR: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const SAMPLES: u32 = 4;

const SOURCE: &str = concat!(
    include_str!("wgsl/frame.wgsl"),
    include_str!("wgsl/backdrop.wgsl"),
    include_str!("wgsl/solids.wgsl"),
    include_str!("wgsl/overlays.wgsl"),
);

pub struct Pipelines {
    /// These two are for shapes without a texture, and then for those with one.
    pub shadow: [wgpu::RenderPipeline; 2],
    pub solid: [wgpu::RenderPipeline; 2],
    pub backdrop: wgpu::RenderPipeline,
    pub stroke: wgpu::RenderPipeline,
    pub glow: wgpu::RenderPipeline,
}

const fn buffer(
    stride: usize,
    step_mode: VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> Option<VertexBufferLayout<'_>> {
    Some(VertexBufferLayout { array_stride: stride as u64, step_mode, attributes })
}

/// With no stride, everything in a draw reads the same one.
const EYE: Option<VertexBufferLayout> =
    buffer(0, VertexStepMode::Instance, &vertex_attr_array![10 => Float32x3, 11 => Float32x3]);

/// The eye, a copy's matrix, the planes of its tint, and then the shape's vertices and any uvs.
const SOLID: [Option<VertexBufferLayout>; 7] = [
    EYE,
    buffer(
        64,
        VertexStepMode::Instance,
        &vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4],
    ),
    buffer(4, VertexStepMode::Instance, &vertex_attr_array![4 => Float32]),
    buffer(4, VertexStepMode::Instance, &vertex_attr_array![5 => Float32]),
    buffer(4, VertexStepMode::Instance, &vertex_attr_array![6 => Float32]),
    buffer(
        size_of::<Vertex>(),
        VertexStepMode::Vertex,
        &vertex_attr_array![7 => Float32x3, 8 => Float32x3, 9 => Float32x4],
    ),
    buffer(12, VertexStepMode::Vertex, &vertex_attr_array![12 => Float32x3]),
];

const STROKE: [Option<VertexBufferLayout>; 2] = [
    EYE,
    buffer(
        size_of::<Stroke>(),
        VertexStepMode::Instance,
        &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4],
    ),
];

/// Light adds up toward white without clipping.
const SCREEN: wgpu::BlendState = wgpu::BlendState {
    color: wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::One,
        dst_factor: wgpu::BlendFactor::OneMinusSrc,
        operation: wgpu::BlendOperation::Add,
    },
    alpha: wgpu::BlendComponent::OVER,
};

impl Pipelines {
    /// `layouts` are those of the frame's uniforms and of the shadow map.
    pub fn new(device: &wgpu::Device, layouts: [&wgpu::BindGroupLayout; 2]) -> Self {
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("scene"),
            source: wgpu::ShaderSource::Wgsl(SOURCE.into()),
        });
        let texture = super::texture::layout(device);
        let pipeline = |name: &str, buffers: &[_], writes_depth, blend| {
            let (is_shadow, is_textured) = (name.ends_with("shadow"), name.starts_with("textured"));
            let groups =
                [Some(layouts[0]), Some(layouts[1]).filter(|_| !is_shadow), Some(&texture)];
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &groups[..if is_textured { 3 } else { 2 }],
                ..Default::default()
            });
            let [vertex, fragment] = ["vertex", "fragment"].map(|stage| format!("{name}_{stage}"));
            let targets = [Some(wgpu::ColorTargetState { blend, ..COLOUR.into() })];
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(name),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(&vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                fragment: (!is_shadow || is_textured).then(|| wgpu::FragmentState {
                    module,
                    entry_point: Some(&fragment),
                    compilation_options: Default::default(),
                    targets: if is_shadow { &[] } else { &targets },
                }),
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(writes_depth),
                    depth_compare: Some(CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                primitive: Default::default(),
                multisample: wgpu::MultisampleState {
                    count: if is_shadow { 1 } else { SAMPLES },
                    ..Default::default()
                },
                multiview_mask: None,
                cache: None,
            })
        };
        let solid = |(name, buffers): (&str, usize)| pipeline(name, &SOLID[..buffers], true, None);
        Self {
            shadow: [("shadow", 6), ("textured_shadow", 7)].map(solid),
            solid: [("solid", 6), ("textured", 7)].map(solid),
            backdrop: pipeline("backdrop", &[], false, None),
            stroke: pipeline("stroke", &STROKE, true, Some(wgpu::BlendState::ALPHA_BLENDING)),
            glow: pipeline("glow", &SOLID[..5], false, Some(SCREEN)),
        }
    }
}
