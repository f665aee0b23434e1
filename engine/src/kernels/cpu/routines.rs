//! The hot loops compiled for each instruction set, and the choice among them at run time.

use super::lanes::Portable;
use super::loops::{self, PAIR, PANEL, Softmax, TILE_ROWS, Tile};
use super::memory::Element;

type Weigh<E> = unsafe fn(&[f32], &mut [E], &mut Softmax, &mut [f32]);
type AddNorm<E> = unsafe fn(&mut [f32], &[f32], &[f32], f32, &mut [E]);

/// Only [`Routines::available`] makes these, so the processor can run whichever one is at hand.
#[derive(Clone, Copy)]
pub struct Routines<E> {
    pub name: &'static str,
    multiply: [unsafe fn(&Tile<E>); TILE_ROWS],
    weigh: Weigh<E>,
    gate: unsafe fn(&[f32; PANEL], &mut [E; PAIR]),
    add_norm: AddNorm<E>,
}

macro_rules! routines {
    ($name:literal, $lanes:ty $(, $features:literal)?) => {{
        $(#[target_feature(enable = $features)])?
        unsafe fn multiply<E: Element, const ROWS: usize>(tile: &Tile<E>) {
            unsafe { loops::multiply::<$lanes, E, ROWS>(tile) }
        }
        $(#[target_feature(enable = $features)])?
        unsafe fn weigh<E: Element>(a: &[f32], b: &mut [E], c: &mut Softmax, d: &mut [f32]) {
            unsafe { loops::weigh::<$lanes, E>(a, b, c, d) }
        }
        $(#[target_feature(enable = $features)])?
        unsafe fn gate<E: Element>(sums: &[f32; PANEL], output: &mut [E; PAIR]) {
            unsafe { loops::gate::<$lanes, E>(sums, output) }
        }
        $(#[target_feature(enable = $features)])?
        unsafe fn add_norm<E: Element>(a: &mut [f32], b: &[f32], c: &[f32], d: f32, e: &mut [E]) {
            loops::add_norm(a, b, c, d, e)
        }
        Routines {
            name: $name,
            multiply: [
                multiply::<E, 1>,
                multiply::<E, 2>,
                multiply::<E, 3>,
                multiply::<E, 4>,
                multiply::<E, 5>,
                multiply::<E, 6>,
            ],
            weigh: weigh::<E>,
            gate: gate::<E>,
            add_norm: add_norm::<E>,
        }
    }};
}

/// Whether the processor multiplies bf16 values itself.
pub fn has_fast_bf16() -> bool {
    #[cfg(target_arch = "x86_64")]
    return has_avx512() && is_x86_feature_detected!("avx512bf16");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

#[cfg(target_arch = "x86_64")]
fn has_avx512() -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512bw")
}

impl<E: Element> Routines<E> {
    /// All that this processor can run, the fastest first.
    pub fn available() -> Vec<Self> {
        let mut sets = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            use super::avx512::Avx512;
            if E::PER_WORD == 2 && has_fast_bf16() {
                sets.push(routines!(
                    "AVX-512 BF16",
                    Avx512<true>,
                    "avx512f,avx512dq,avx512bw,avx512bf16"
                ));
            }
            if has_avx512() {
                sets.push(routines!(
                    "AVX-512",
                    Avx512<false>,
                    "avx512f,avx512dq,avx512bw"
                ));
            }
            if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
                sets.push(routines!("AVX2", Portable<true>, "avx2,fma"));
            }
        }
        const FUSED: bool = cfg!(target_arch = "aarch64");
        sets.push(routines!("portable", Portable<FUSED>));
        sets
    }

    /// # Safety
    /// The tile's pointers must be valid for this many rows.
    pub unsafe fn multiply(&self, rows: usize, tile: &Tile<E>) {
        unsafe { self.multiply[rows - 1](tile) }
    }

    pub fn weigh(&self, scores: &[f32], weights: &mut [E], state: &mut Softmax, out: &mut [f32]) {
        // SAFETY: see the type.
        unsafe { (self.weigh)(scores, weights, state, out) }
    }

    pub fn gate(&self, sums: &[f32; PANEL], output: &mut [E; PAIR]) {
        // SAFETY: see the type.
        unsafe { (self.gate)(sums, output) }
    }

    /// `update` may be empty.
    pub fn add_norm(
        &self,
        sum: &mut [f32],
        update: &[f32],
        weight: &[f32],
        eps: f32,
        out: &mut [E],
    ) {
        // SAFETY: see the type.
        unsafe { (self.add_norm)(sum, update, weight, eps, out) }
    }
}
