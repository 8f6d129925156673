//! A model's image on the device.

use anyhow::{Context, Result};
use image::imageops::{FilterType, resize};
use wgpu::util::{DeviceExt, TextureDataOrder};

use crate::gpu::Gpu;

/// A larger image is shrunk to this.
const MOST_SIDE: u32 = 2048;

/// Group 2 in `frame.wgsl`.
pub(super) fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let texture = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let visibility = wgpu::ShaderStages::FRAGMENT;
    let entries = [(0, texture), (1, sampler)].map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    });
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

/// From a PNG or a JPEG file. If it `is_plain` it is white, and keeps only its holes.
pub(super) fn upload(
    gpu: &Gpu,
    file: &[u8],
    has_holes: bool,
    is_plain: bool,
) -> Result<wgpu::BindGroup> {
    let mut image = image::load_from_memory(file).context("cannot read its texture")?.into_rgba8();
    // Colours are multiplied by alpha, so that those of holes do not bleed into the smaller copies.
    for image::Rgba([colour @ .., alpha]) in image.pixels_mut() {
        *alpha = if has_holes { *alpha } else { u8::MAX };
        let kept = |it: u8| (u16::from(it) * u16::from(*alpha) / 255) as u8;
        *colour = if is_plain { [*alpha; 3] } else { colour.map(kept) };
    }
    let [width, height] = [image.width(), image.height()].map(|it| it.min(MOST_SIDE));
    let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
    let (mip_level_count, mut texels) = (size.max_mips(wgpu::TextureDimension::D2), Vec::new());
    for level in 0..mip_level_count {
        image =
            resize(&image, (width >> level).max(1), (height >> level).max(1), FilterType::Triangle);
        texels.extend_from_slice(&image);
    }
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let Gpu { device, queue } = gpu;
    gpu.guarded(|| {
        let texture = device.create_texture_with_data(
            queue,
            &descriptor,
            TextureDataOrder::default(),
            &texels,
        );
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let view = texture.create_view(&Default::default());
        let resources = [
            (0, wgpu::BindingResource::TextureView(&view)),
            (1, wgpu::BindingResource::Sampler(&sampler)),
        ];
        let entries =
            resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout(device),
            entries: &entries,
        })
    })
}
