//! Sixteen f32 lanes: the few vector operations that the hot loops are written in.

use super::memory::Element;

pub const LANES: usize = 16;

/// `2^x` for `x` in `[-0.5, 0.5]`, highest power first. The first is exact to f32, and the second
/// to well within bf16.
const EXP2_FINE: [f32; 7] = [
    1.535_336_2e-4,
    1.339_887_4e-3,
    9.618_437e-3,
    5.550_332_5e-2,
    2.402_264_8e-1,
    std::f32::consts::LN_2,
    1.0,
];
const EXP2_COARSE: [f32; 4] = [5.517_167e-2, 2.426_111_2e-1, 6.932_61e-1, 9.999_281e-1];

/// # Safety
/// Every method needs the processor to have the implementation's instructions. Pointers must be
/// valid for all lanes, and need no alignment.
pub trait Lanes: Copy {
    /// How many vectors wide a tile of six rows can be without running out of registers.
    const TILE_VECTORS: usize;

    unsafe fn splat(value: f32) -> Self;
    unsafe fn load(from: *const f32) -> Self;
    unsafe fn store(self, to: *mut f32);
    /// Stores `self` and then `next` as `E`.
    unsafe fn store_narrowed<E: Element>(self, next: Self, to: *mut E);
    unsafe fn add(self, other: Self) -> Self;
    unsafe fn sub(self, other: Self) -> Self;
    unsafe fn mul(self, other: Self) -> Self;
    unsafe fn div(self, other: Self) -> Self;
    /// `other`, if either is NaN.
    unsafe fn max(self, other: Self) -> Self;
    unsafe fn mul_add(self, factor: Self, addend: Self) -> Self;
    /// Adds the products of the two bf16 values in each lane of `a` and `b`.
    unsafe fn add_pair_products(self, a: Self, b: Self) -> Self;
    /// For values of a magnitude below `2^22`.
    unsafe fn round(self) -> Self;
    /// Times `2^power` for a whole `power`. Zero for a power of -160 or less.
    unsafe fn scale(self, power: Self) -> Self;
    unsafe fn largest(self) -> f32;
    unsafe fn total(self) -> f32;
    /// Asks for a cache line that will be needed soon. Any address is allowed.
    unsafe fn prefetch(address: *const u8);

    /// As accurate as `E` needs. Minus infinity gives zero.
    #[inline(always)]
    unsafe fn exp2<E: Element>(self) -> Self {
        let terms: &[f32] = match E::PER_WORD {
            1 => &EXP2_FINE,
            _ => &EXP2_COARSE,
        };
        unsafe {
            let x = Self::splat(-160.0).max(self);
            let whole = x.round();
            let fraction = x.sub(whole);
            let mut value = Self::splat(terms[0]);
            for &term in &terms[1..] {
                value = value.mul_add(fraction, Self::splat(term));
            }
            value.scale(whole)
        }
    }
}

/// Arrays, which the compiler turns into whatever vectors the target has.
#[derive(Clone, Copy)]
pub struct Portable<const FUSED: bool>([f32; LANES]);

impl<const FUSED: bool> Portable<FUSED> {
    #[inline(always)]
    fn zip(self, other: Self, operation: impl Fn(f32, f32) -> f32) -> Self {
        let mut lanes = self.0;
        for (lane, other) in lanes.iter_mut().zip(other.0) {
            *lane = operation(*lane, other);
        }
        Self(lanes)
    }

    #[inline(always)]
    fn map_bits(self, operation: impl Fn(u32) -> u32) -> Self {
        self.zip(self, |value, _| f32::from_bits(operation(value.to_bits())))
    }
}

/// Adding this leaves a float's whole part in its lowest bits.
const ROUNDER: f32 = (3 << 22) as f32;

impl<const FUSED: bool> Lanes for Portable<FUSED> {
    const TILE_VECTORS: usize = 1;

    #[inline(always)]
    unsafe fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    unsafe fn load(from: *const f32) -> Self {
        Self(unsafe { from.cast::<[f32; LANES]>().read_unaligned() })
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut f32) {
        unsafe { to.cast::<[f32; LANES]>().write_unaligned(self.0) }
    }

    #[inline(always)]
    unsafe fn store_narrowed<E: Element>(self, next: Self, to: *mut E) {
        for lane in 0..LANES {
            unsafe {
                to.add(lane).write(E::narrow(self.0[lane]));
                to.add(LANES + lane).write(E::narrow(next.0[lane]));
            }
        }
    }

    #[inline(always)]
    unsafe fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }

    #[inline(always)]
    unsafe fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a - b)
    }

    #[inline(always)]
    unsafe fn mul(self, other: Self) -> Self {
        self.zip(other, |a, b| a * b)
    }

    #[inline(always)]
    unsafe fn div(self, other: Self) -> Self {
        self.zip(other, |a, b| a / b)
    }

    #[inline(always)]
    unsafe fn max(self, other: Self) -> Self {
        self.zip(other, |a, b| if a > b { a } else { b })
    }

    #[inline(always)]
    unsafe fn mul_add(self, factor: Self, addend: Self) -> Self {
        let mut lanes = addend.0;
        for (lane, sum) in lanes.iter_mut().enumerate() {
            *sum = match FUSED {
                true => self.0[lane].mul_add(factor.0[lane], *sum),
                false => self.0[lane] * factor.0[lane] + *sum,
            };
        }
        Self(lanes)
    }

    #[inline(always)]
    unsafe fn add_pair_products(self, a: Self, b: Self) -> Self {
        let low = |lanes: Self| lanes.map_bits(|bits| bits << 16);
        let high = |lanes: Self| lanes.map_bits(|bits| bits & 0xffff_0000);
        unsafe { high(a).mul_add(high(b), low(a).mul_add(low(b), self)) }
    }

    #[inline(always)]
    unsafe fn round(self) -> Self {
        self.zip(self, |value, _| value + ROUNDER - ROUNDER)
    }

    #[inline(always)]
    unsafe fn scale(self, power: Self) -> Self {
        self.zip(power, |value, power| {
            let biased = power.clamp(-127.0, 128.0) + (ROUNDER + 127.0);
            value * f32::from_bits(biased.to_bits() << 23)
        })
    }

    #[inline(always)]
    unsafe fn largest(self) -> f32 {
        self.0.into_iter().fold(f32::NEG_INFINITY, f32::max)
    }

    #[inline(always)]
    unsafe fn total(self) -> f32 {
        self.0.into_iter().sum()
    }

    #[inline(always)]
    unsafe fn prefetch(_: *const u8) {}
}
