//! The number types of the CPU kernels, and the memory that their threads share.

use std::marker::PhantomData;
use std::ops::Range;

use memmap2::MmapMut;
use tch::{Device, Kind, Tensor};

/// A type that tensors can be viewed as.
pub trait Stored: Copy + Send + Sync + 'static {
    const KIND: Kind;
}

/// What weights, keys, values and the inputs of products are held in. Sums are always f32.
pub trait Element: Stored {
    /// How many make up the 32-bit word that one lane multiplies at a time.
    const PER_WORD: usize = 4 / size_of::<Self>();

    fn narrow(value: f32) -> Self;
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Bf16(u16);

impl Stored for f32 {
    const KIND: Kind = Kind::Float;
}

impl Stored for i64 {
    const KIND: Kind = Kind::Int64;
}

impl Stored for Bf16 {
    const KIND: Kind = Kind::BFloat16;
}

impl Element for f32 {
    #[inline(always)]
    fn narrow(value: f32) -> Self {
        value
    }
}

impl Element for Bf16 {
    /// Rounds to the nearest, ties to even.
    #[inline(always)]
    fn narrow(value: f32) -> Self {
        let bits = value.to_bits();
        let rounded = bits.wrapping_add(0x7fff + (bits >> 16 & 1));
        Self((if value.is_nan() { 0x7fc0_0000 } else { rounded } >> 16) as u16)
    }
}

pub fn values<T: Stored>(tensor: &Tensor) -> &[T] {
    // SAFETY: `start` checks the type and layout. Kernels write only to tensors they have borrowed
    // mutably.
    unsafe { std::slice::from_raw_parts(start(tensor), tensor.numel()) }
}

pub fn values_mut<T: Stored>(tensor: &mut Tensor) -> &mut [T] {
    // SAFETY: as above.
    unsafe { std::slice::from_raw_parts_mut(start(tensor), tensor.numel()) }
}

fn start<T: Stored>(tensor: &Tensor) -> *mut T {
    assert!(tensor.kind() == T::KIND && tensor.device() == Device::Cpu && tensor.is_contiguous());
    assert!(tensor.numel() > 0);
    tensor.data_ptr().cast()
}

/// A matrix whose contents are still to be written.
pub fn matrix<T: Stored>(rows: usize, width: usize) -> Tensor {
    Tensor::empty([rows as i64, width as i64], (T::KIND, Device::Cpu))
}

/// Zeroed pages, which take up memory only once they are written.
pub struct Pages<T> {
    map: MmapMut,
    length: usize,
    element: PhantomData<T>,
}

impl<T: Stored> Pages<T> {
    pub fn new(length: usize) -> Self {
        let map = MmapMut::map_anon(length * size_of::<T>()).expect("out of memory");
        // Only a hint: the weights and the cache are streamed, and small pages slow that down.
        #[cfg(target_os = "linux")]
        map.advise(memmap2::Advice::HugePage).ok();
        Self {
            map,
            length,
            element: PhantomData,
        }
    }

    pub fn values(&self) -> &[T] {
        // SAFETY: pages are aligned, and any bits are a valid `T`.
        unsafe { std::slice::from_raw_parts(self.map.as_ptr().cast(), self.length) }
    }

    pub fn values_mut(&mut self) -> &mut [T] {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts_mut(self.map.as_mut_ptr().cast(), self.length) }
    }
}

/// A slice of which several threads each write their own part.
pub struct Shared<'a, T> {
    start: *mut T,
    length: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: the callers of `part` keep their parts apart.
unsafe impl<T: Send> Sync for Shared<'_, T> {}

impl<'a, T> Shared<'a, T> {
    pub fn new(values: &'a mut [T]) -> Self {
        Self {
            start: values.as_mut_ptr(),
            length: values.len(),
            borrow: PhantomData,
        }
    }

    /// The start of `range`, which is checked to lie inside.
    #[inline(always)]
    pub fn pointer(&self, range: Range<usize>) -> *mut T {
        assert!(range.start <= range.end && range.end <= self.length);
        self.start.wrapping_add(range.start)
    }

    /// # Safety
    /// Nothing else may use these values while the result lives.
    #[inline(always)]
    #[expect(clippy::mut_from_ref, reason = "the caller promises exclusive use")]
    pub unsafe fn part(&self, first: usize, length: usize) -> &mut [T] {
        unsafe { std::slice::from_raw_parts_mut(self.pointer(first..first + length), length) }
    }
}
