//! Cutting a ring within two vectors, which AVX-512 can reorder in one step.

use std::arch::x86_64::*;

use bytemuck::cast;
use glam::DVec2;

use super::ring::{Cut, Ring, SPLICES, USUAL};

/// Marks a lane that takes the crossing of an edge, and not its first end.
const CROSSES: u8 = 1 << 7;

/// The [`SPLICES`], as where each new corner comes from.
static SHUFFLES: [Shuffle; SPLICES.len()] = {
    let (mut shuffles, mut key) = ([Shuffle { lanes: [0; USUAL], len: 0 }; SPLICES.len()], 0);
    while key < shuffles.len() {
        let (splice, mut place) = (&SPLICES[key], 0);
        while place < splice.len && splice.len as usize <= USUAL {
            let [[exit, after_exit], [entry, after_entry]] = splice.edges;
            shuffles[key].len = splice.len;
            shuffles[key].lanes[place as usize] = match place {
                _ if place == splice.crossings[0] => CROSSES | after_exit << 3 | exit,
                _ if place == splice.crossings[1] => CROSSES | after_entry << 3 | entry,
                _ if place >= splice.to => place - splice.to + splice.from,
                _ => place,
            };
            place += 1;
        }
        key += 1;
    }
    shuffles
};

#[derive(Clone, Copy)]
#[repr(align(16))]
struct Shuffle {
    /// An old corner in the low three bits, and the other end of its edge in the next three.
    lanes: [u8; USUAL],
    /// 0 if the corners do not fit.
    len: u8,
}

#[target_feature(enable = "avx512f,avx512dq")]
#[inline(never)]
pub(super) fn cut_each(rings: &mut [Ring], cuts: &[Cut]) {
    for Cut { ring, neighbour, .. } in cuts {
        cut(&mut rings[*ring as usize], neighbour);
    }
}

/// The arithmetic is that of `outline`, operation for operation.
#[target_feature(enable = "avx512f,avx512dq")]
#[inline]
fn cut(ring: &mut Ring, neighbour: &DVec2) {
    if ring.len > USUAL {
        return ring.cut_unusual(neighbour);
    }
    let [xs, zs] = ring.usual();
    let (x, z): (__m512d, __m512d) = (cast(*xs), cast(*zs));
    let dot = _mm512_add_pd(
        _mm512_mul_pd(x, _mm512_set1_pd(neighbour.x)),
        _mm512_mul_pd(z, _mm512_set1_pd(neighbour.y)),
    );
    let excess = _mm512_sub_pd(_mm512_add_pd(dot, dot), _mm512_set1_pd(neighbour.length_squared()));
    let present = (1_u32 << ring.len) - 1;
    let beyond = _mm512_mask_cmp_pd_mask::<_CMP_GT_OQ>(present as u8, excess, _mm512_setzero_pd());
    let on = _mm512_mask_cmp_pd_mask::<_CMP_EQ_OQ>(present as u8, excess, _mm512_setzero_pd());
    let shuffle = &SHUFFLES[(present as usize + 1 + usize::from(beyond)) % SHUFFLES.len()];
    if on != 0 || shuffle.len == 0 {
        return ring.cut_unusual(neighbour);
    }

    let from = _mm512_cvtepi8_epi64(_mm_cvtsi64_si128(cast(shuffle.lanes)));
    let (to, crosses) = (_mm512_srli_epi64::<3>(from), _mm512_movepi64_mask(from));
    let (at_from, at_to) = (_mm512_permutexvar_pd(from, excess), _mm512_permutexvar_pd(to, excess));
    let along = _mm512_maskz_div_pd(crosses, at_from, _mm512_sub_pd(at_from, at_to));
    let [xs, zs] = ring.usual();
    for (axis, old) in [(xs, x), (zs, z)] {
        let (from, to) = (_mm512_permutexvar_pd(from, old), _mm512_permutexvar_pd(to, old));
        let step = _mm512_mul_pd(_mm512_sub_pd(to, from), along);
        *axis = cast(_mm512_mask_add_pd(from, crosses, from, step));
    }
    ring.len = shuffle.len.into();
}
