//! [`Lanes`] in AVX-512, with or without its bf16 instructions.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::lanes::{LANES, Lanes, Portable};
use super::memory::Element;

#[derive(Clone, Copy)]
pub struct Avx512<const BF16: bool>(__m512);

macro_rules! lane_by_lane {
    ($($method:ident => $intrinsic:ident),*) => {$(
        #[inline(always)]
        unsafe fn $method(self, other: Self) -> Self {
            Self(unsafe { $intrinsic(self.0, other.0) })
        }
    )*};
}

impl<const BF16: bool> Lanes for Avx512<BF16> {
    const TILE_VECTORS: usize = 4;

    lane_by_lane!(
        add => _mm512_add_ps,
        sub => _mm512_sub_ps,
        mul => _mm512_mul_ps,
        div => _mm512_div_ps,
        max => _mm512_max_ps,
        scale => _mm512_scalef_ps
    );

    #[inline(always)]
    unsafe fn splat(value: f32) -> Self {
        Self(unsafe { _mm512_set1_ps(value) })
    }

    #[inline(always)]
    unsafe fn load(from: *const f32) -> Self {
        Self(unsafe { _mm512_loadu_ps(from) })
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut f32) {
        unsafe { _mm512_storeu_ps(to, self.0) }
    }

    #[inline(always)]
    unsafe fn store_narrowed<E: Element>(self, next: Self, to: *mut E) {
        unsafe {
            if BF16 && E::PER_WORD == 2 {
                let pairs = _mm512_cvtne2ps_pbh(next.0, self.0);
                to.cast::<__m512bh>().write_unaligned(pairs);
            } else {
                let values = [self.0, next.0];
                let values = values.as_ptr().cast::<f32>();
                Portable::<true>::load(values)
                    .store_narrowed(Portable::load(values.add(LANES)), to);
            }
        }
    }

    #[inline(always)]
    unsafe fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(unsafe { _mm512_fmadd_ps(self.0, factor.0, addend.0) })
    }

    #[inline(always)]
    unsafe fn add_pair_products(self, a: Self, b: Self) -> Self {
        unsafe {
            if BF16 {
                let a = transmute::<__m512, __m512bh>(a.0);
                let b = transmute::<__m512, __m512bh>(b.0);
                return Self(_mm512_dpbf16_ps(self.0, a, b));
            }
            a.high().mul_add(b.high(), a.low().mul_add(b.low(), self))
        }
    }

    #[inline(always)]
    unsafe fn round(self) -> Self {
        const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;
        Self(unsafe { _mm512_roundscale_ps::<NEAREST>(self.0) })
    }

    #[inline(always)]
    unsafe fn largest(self) -> f32 {
        unsafe { _mm512_reduce_max_ps(self.0) }
    }

    #[inline(always)]
    unsafe fn total(self) -> f32 {
        unsafe { _mm512_reduce_add_ps(self.0) }
    }

    #[inline(always)]
    unsafe fn prefetch(address: *const u8) {
        unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}

impl<const BF16: bool> Avx512<BF16> {
    /// The first bf16 value of each lane.
    #[inline(always)]
    unsafe fn low(self) -> Self {
        Self(unsafe { _mm512_castsi512_ps(_mm512_slli_epi32::<16>(_mm512_castps_si512(self.0))) })
    }

    #[inline(always)]
    unsafe fn high(self) -> Self {
        Self(unsafe { _mm512_and_ps(self.0, _mm512_set1_ps(f32::from_bits(0xffff_0000))) })
    }
}
