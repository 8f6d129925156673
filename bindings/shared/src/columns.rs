//! Attributes whose type is known only at run time.

use std::collections::HashMap;

use pcg_engine::{Attribute, AttributeType, Component, Result, Scalar};

/// One component of a numeric or bool attribute, as its bits.
pub fn words(attribute: Attribute<'_>, component: usize) -> Result<Component<'_, u32>> {
    fn bits<T: Scalar + bytemuck::Pod>(component: Component<T>) -> Component<u32> {
        match component {
            Component::Slice(values) => Component::Slice(bytemuck::cast_slice(values)),
            Component::Uniform(value) => Component::Uniform(bytemuck::cast(value)),
        }
    }
    match attribute.ty() {
        AttributeType::F32 => attribute.component::<f32>(component).map(bits),
        AttributeType::I32 => attribute.component::<i32>(component).map(bits),
        _ => attribute.component(component),
    }
}

/// A string attribute as its distinct strings, and the place among those of each element's components.
pub fn texts(attribute: Attribute<'_>) -> (Vec<&str>, Vec<u32>) {
    let (table, width) = (attribute.distinct_texts(), attribute.tuple_size());
    let places: HashMap<&str, u32> = table.iter().copied().zip(0..).collect();
    let all = (0..attribute.len() * width).filter_map(|it| attribute.text(it / width, it % width));
    let indices = all.map(|text| places[text]).collect();
    (table, indices)
}
