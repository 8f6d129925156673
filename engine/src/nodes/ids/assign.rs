//! `assignId`: an identity that no later move changes.

use pcg_kernels::Result;
use pcg_kernels::geometry::ids::{self, ID};
use pcg_kernels::geometry::{Column, Shape};
use pcg_kernels::tape::U32;

use crate::lower::Cloud;
use crate::nodes::{Pin, Pointwise, declare};
use crate::param::Seed;

declare! {
    /// Gives each point that has none a 64-bit `id`, from its position and `seed` attribute. From
    /// here on its random draws follow the id wherever it moves, and its instances carry it.
    struct AssignId("assignId", Attribute, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// The only seed that this node uses. Give each of two layers on the same points its own.
        seed: Seed = 0;
    }
}

impl Pointwise for AssignId {
    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        if cloud.attributes().has_ids() {
            return Ok(());
        }
        let mut id = ids::hash_twice(cloud.identity_keys()?, U32::hash);
        if self.seed.bits != 0 {
            let salt = cloud.trace.uniform_word(self.seed.bits);
            id = id.map(|word| U32::hash([word, salt]));
        }
        let id = written_or(cloud, id)?;
        cloud.write_ids(id);
        Ok(())
    }
}

/// The id that a point has as text, as when it was read from an export, or else the `new` one.
fn written_or<'t>(cloud: &mut Cloud<'t>, new: [U32<'t>; 2]) -> Result<[U32<'t>; 2]> {
    let Some(texts) = cloud.attributes().shaped(ID, Shape::STRING).and_then(Column::strings) else {
        return Ok(new);
    };
    let (trace, written) = (cloud.trace, texts.entries().map(ids::parse).collect::<Vec<_>>());
    let entry = cloud.word(ID, 0)?.unsigned();
    Ok([0, 1].map(|half| {
        let word = |id: &Option<u64>| id.map_or(-1.0, |id| ids::words(id)[half].into());
        let word = entry.entry(trace.table(&written.iter().map(word).collect::<Vec<_>>()));
        new[half].unsigned().when(word.lt(trace.literal(0.0)), word).wrap()
    }))
}
