//! Reads parameters that have been checked already.

use core::marker::PhantomData;

use crate::arithmetic::{dot, next_byte, next_word, skip_if_above};

/// A place in a slice of bytes. Nothing stops it at the end: callers of the unsafe methods must
/// know that the bytes are there.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    next: *const u8,
    borrowed: PhantomData<&'a [u8]>,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn start_of(bytes: &'a [u8]) -> Self {
        Self {
            next: bytes.as_ptr(),
            borrowed: PhantomData,
        }
    }

    #[inline(always)]
    pub fn after(self, bytes: usize) -> Self {
        Self {
            next: self.next.wrapping_add(bytes),
            ..self
        }
    }

    /// Moves past that many bytes, and gives the place of the first.
    #[inline(always)]
    pub fn skip(&mut self, bytes: usize) -> Self {
        let first = *self;
        *self = first.after(bytes);
        first
    }

    #[inline(always)]
    pub unsafe fn byte(&mut self) -> u8 {
        // SAFETY: the caller vouches for the byte.
        unsafe { next_byte(&mut self.next) }
    }

    #[inline(always)]
    pub unsafe fn word(&mut self) -> i16 {
        // SAFETY: the caller vouches for both bytes.
        unsafe { next_word(&mut self.next) }
    }

    /// Takes the rest of a tree's split on the feature at `offset`, and so comes to one of its
    /// children.
    #[inline(always)]
    pub unsafe fn branch(&mut self, features: *const i16, offset: u8) {
        // SAFETY: the caller vouches for the split, its feature and its children.
        unsafe { skip_if_above(&mut self.next, features, offset) }
    }

    /// Takes `count` weights, which is not 0, and adds as many weighted features to `sum`.
    #[inline(always)]
    pub unsafe fn dot(&mut self, sum: i32, features: *const i16, count: u8) -> i32 {
        // SAFETY: the caller vouches for the weights and the features.
        unsafe { dot(sum, &mut self.next, features, count) }
    }
}
