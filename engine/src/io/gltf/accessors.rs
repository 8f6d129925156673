//! Numbers out of buffers, whatever their type, with every range checked.

use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::buffer::View;
use gltf::json::validation::{Checked, USize64};
use gltf::json::{Accessor, Index};

use super::{File, invalid};
use crate::Result;

/// Where some tuples lie, and how to read them.
#[derive(Clone, Copy)]
struct Layout {
    view: Index<View>,
    offset: USize64,
    count: usize,
    width: usize,
    ty: ComponentType,
}

impl File<'_> {
    /// An accessor's tuples as floats. Components that they lack are 1, which is what alpha wants.
    pub(super) fn tuples<T: From<[f32; N]>, const N: usize>(
        &self,
        index: Index<Accessor>,
    ) -> Result<Vec<T>> {
        let (numbers, width) = self.numbers(index)?;
        if width > N || width < N.min(3) || !numbers.iter().all(|number| number.is_finite()) {
            return Err(invalid(format_args!(
                "accessor {index} must hold tuples of {N} finite numbers"
            )));
        }
        let tuple =
            |all: &[f64]| std::array::from_fn(|it| all.get(it).map_or(1.0, |&it| it as f32));
        Ok(numbers.chunks_exact(width).map(|all| tuple(all).into()).collect())
    }

    /// How many tuples an accessor claims to have.
    pub(super) fn count(&self, index: Index<Accessor>) -> Result<f64> {
        Ok(self.get("accessor", index)?.count.0 as f64)
    }

    /// An accessor's components end to end, and how many make a tuple.
    pub(super) fn numbers(&self, index: Index<Accessor>) -> Result<(Vec<f64>, usize)> {
        let accessor = self.get("accessor", index)?;
        let (Checked::Valid(GenericComponentType(ty)), Checked::Valid(shape)) =
            (accessor.component_type, accessor.type_)
        else {
            return Err(invalid(format_args!("accessor {index} has an unknown type")));
        };
        let width = shape.multiplicity();
        let count = self.folder.exec.admit(self.count(index)?, 0, "vertices")?;
        self.folder.exec.admit_bytes(count as f64 * (8 * width) as f64)?;
        self.numbers_read.set(self.numbers_read.get() + (count * width) as f64);
        self.folder.exec.admit_work(self.numbers_read.get(), "numbers to read")?;
        let offset = accessor.byte_offset.unwrap_or_default();
        let mut numbers = match accessor.buffer_view {
            Some(view) => self.unpack(Layout { view, offset, count, width, ty })?,
            None => vec![0.0; count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            let (at, new, count) =
                (&sparse.indices, &sparse.values, count.min(sparse.count.0 as usize));
            let values =
                Layout { view: new.buffer_view, offset: new.byte_offset, count, width, ty };
            let Checked::Valid(IndexComponentType(ty)) = at.component_type else {
                return Err(invalid(format_args!("accessor {index} has an unknown type of index")));
            };
            let places =
                Layout { view: at.buffer_view, offset: at.byte_offset, count, width: 1, ty };
            for (place, tuple) in
                self.unpack(places)?.into_iter().zip(self.unpack(values)?.chunks(width))
            {
                let slot = numbers.chunks_mut(width).nth(place as usize);
                slot.ok_or_else(|| invalid("a sparse index is out of range"))?
                    .copy_from_slice(tuple);
            }
        }
        if accessor.normalized && ty != ComponentType::F32 {
            let is_signed = matches!(ty, ComponentType::I8 | ComponentType::I16);
            let most = ((1_u64 << (8 * ty.size() - usize::from(is_signed))) - 1) as f64;
            numbers.iter_mut().for_each(|number| *number = (*number / most).max(-1.0));
        }
        Ok((numbers, width))
    }

    /// The bytes of a buffer view.
    pub(super) fn view(&self, index: Index<View>) -> Result<&[u8]> {
        let view = self.get("buffer view", index)?;
        let buffer = self.buffers.get(view.buffer.value());
        let rest = buffer.and_then(|it| it.get(view.byte_offset.unwrap_or_default().0 as usize..));
        rest.and_then(|rest| rest.get(..view.byte_length.0 as usize)).ok_or_else(|| {
            invalid(format_args!(
                "buffer view {index} runs past the end of its buffer, which may be truncated"
            ))
        })
    }

    fn unpack(&self, Layout { view, offset, count, width, ty }: Layout) -> Result<Vec<f64>> {
        let size = width * ty.size();
        let stride = self.get("buffer view", view)?.byte_stride.map_or(size, |it| it.0.max(size));
        let bytes = self.view(view)?.get(offset.0 as usize..).unwrap_or_default();
        let tuples = bytes.chunks(stride).filter_map(|tuple| tuple.get(..size)).take(count);
        let number = |bytes: &[u8]| {
            let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
            match ty {
                ComponentType::F32 => f32::from_bits(word).into(),
                ComponentType::I8 => (word as i8).into(),
                ComponentType::I16 => (word as i16).into(),
                _ => f64::from(word),
            }
        };
        let numbers: Vec<_> =
            tuples.flat_map(|tuple| tuple.chunks(ty.size()).map(number)).collect();
        if numbers.len() < count * width {
            return Err(invalid(format_args!(
                "an accessor runs past the end of buffer view {view}"
            )));
        }
        Ok(numbers)
    }
}
