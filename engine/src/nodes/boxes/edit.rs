//! Giving some of a cloud's points new boxes, on the tape.

use pcg_kernels::Result;
use pcg_kernels::boxes::{CORNERS, Corners, unsound};
use pcg_kernels::tape::{F32, F64, Mask};

use crate::lower::Cloud;
use crate::param::Scalar;

/// A box's low and high face on one axis.
pub(super) type Span<'t> = [F64<'t>; 2];

/// The boxes as they were, and which of them a node works on.
pub(super) struct Edit<'t> {
    pub is_picked: Mask<'t>,
    stored: [[F32<'t>; 2]; 3],
}

impl<'t> Edit<'t> {
    pub fn begin(cloud: &mut Cloud<'t>, picks: &Scalar) -> Result<Self> {
        Corners::columns(cloud.attributes())?;
        let [picks] = cloud.param(picks)?;
        let is_picked = !picks.wide().eq(cloud.trace.literal(0.0));
        let mut stored = [[cloud.trace.literal_f32(0.0); 2]; 3];
        for (axis, faces) in stored.iter_mut().enumerate() {
            *faces =
                [cloud.word(CORNERS[0], axis)?.as_f32(), cloud.word(CORNERS[1], axis)?.as_f32()];
        }
        Ok(Self { is_picked, stored })
    }

    pub fn span(&self, axis: usize) -> Span<'t> {
        self.stored[axis].map(F32::widen)
    }

    /// [`Cloud::ensure`], of the picked points alone.
    pub fn ensure<const N: usize>(
        &self,
        cloud: &mut Cloud<'t>,
        condition: Mask<'t>,
        shown: [F32<'t>; N],
        message: impl Fn(usize, [f32; N]) -> String + 'static,
    ) {
        cloud.ensure(condition | !self.is_picked, shown, message);
    }

    /// Refuses a picked box whose faces are not finite or not in order.
    pub fn ensure_sound(&self, cloud: &mut Cloud<'t>) {
        for (axis, [low, high]) in self.stored.into_iter().enumerate() {
            let is_sound = low.is_finite() & high.is_finite() & low.le(high);
            self.ensure(cloud, is_sound, [low, high], move |point, span| {
                unsound(point, axis, span)
            });
        }
    }

    /// Refuses new values for a picked point that are not finite.
    pub fn ensure_finite(&self, cloud: &mut Cloud<'t>, values: &[F32<'t>]) {
        let all = values.iter().map(|value| value.is_finite()).reduce(|all, one| all & one);
        self.ensure(cloud, all.unwrap_or(self.is_picked), [], |point, []| {
            format!("the new box of point {point} is beyond the range of f32; use smaller numbers")
        });
    }

    /// Stores the picked points' new faces.
    pub fn finish(&self, cloud: &mut Cloud<'t>, spans: [[F32<'t>; 2]; 3]) {
        for (side, name) in CORNERS.into_iter().enumerate() {
            let face =
                |axis: usize| spans[axis][side].when(self.is_picked, self.stored[axis][side]);
            cloud.write_words(name, [0, 1, 2].map(|axis| face(axis).as_word()));
        }
    }
}

/// The coordinate at `fraction` of the way from the low face to the high one.
pub(super) fn between<'t>([low, high]: Span<'t>, fraction: F64<'t>) -> F64<'t> {
    (fraction.literal(1.0) - fraction) * low + fraction * high
}

/// The tolerance of a length between two corners.
pub(super) fn tolerance<'t>([low, high]: Span<'t>) -> F64<'t> {
    low.abs().max(high.abs()).ulp() * 2.0
}

/// `chosen` where `condition` holds, and `otherwise` where it does not.
pub(super) fn either<'t>(condition: Mask<'t>, chosen: Span<'t>, otherwise: Span<'t>) -> Span<'t> {
    [0, 1].map(|side| chosen[side].when(condition, otherwise[side]))
}
