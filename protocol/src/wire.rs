//! Fields as bytes: integers are little-endian, and a list or a text follows its one-byte length.
//!
//! Reading and writing never fail field by field. An overrun marks the whole message, which spares
//! the ATmega a branch for every field.

use crate::LinkSpec;

pub const MAX_PACKET: usize = LinkSpec::ZIGBEE.packet_bytes;

pub type Packet = List<u8, MAX_PACKET>;

/// At most `N` items.
pub type List<T, const N: usize> = heapless::Vec<T, N, u8>;

/// At most `N` bytes of UTF-8.
pub type Text<const N: usize> = heapless::String<N, u8>;

/// A message's last field: all the bytes that are left, with no length before them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rest<const N: usize>(pub List<u8, N>);

/// The start of `text`, as much as fits.
pub fn clipped<const N: usize>(text: &str) -> Text<N> {
    Text::try_from(&text[..text.floor_char_boundary(N)]).unwrap_or_default()
}

/// A value that can be a field of a packet.
pub trait Wire: Sized {
    fn put(&self, out: &mut Packet);

    /// What this gives counts only if the reader ends up [complete](Reader::is_complete).
    fn take(input: &mut Reader) -> Self;
}

/// The bytes that are still to be taken. Past their end, it gives zeros.
pub struct Reader<'a> {
    rest: &'a [u8],
    is_malformed: bool,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            rest: bytes,
            is_malformed: false,
        }
    }

    /// Marks the whole message as malformed.
    pub fn reject(&mut self) {
        self.is_malformed = true;
    }

    /// Whether every field was sound and no byte is left.
    pub fn is_complete(&self) -> bool {
        !self.is_malformed && self.rest.is_empty()
    }
}

impl Wire for u8 {
    #[inline(never)]
    fn put(&self, out: &mut Packet) {
        // Tests show that the longest form of every message fits.
        let _ = out.push(*self);
    }

    #[inline(never)]
    fn take(input: &mut Reader) -> Self {
        let Some(&byte) = input.rest.split_off_first() else {
            input.reject();
            return 0;
        };
        byte
    }
}

/// An unsigned integer travels as its low half and then its high half.
macro_rules! unsigned {
    ($($whole:ty: $half:ty),*) => {$(
        impl Wire for $whole {
            #[inline(never)]
            fn put(&self, out: &mut Packet) {
                (*self as $half).put(out);
                ((*self >> <$half>::BITS) as $half).put(out);
            }

            #[inline(never)]
            fn take(input: &mut Reader) -> Self {
                let low = <$half>::take(input);
                let high = <$half>::take(input);
                Self::from(high) << <$half>::BITS | Self::from(low)
            }
        }
    )*};
}
unsigned!(u16: u8, u32: u16, u64: u32);

macro_rules! signed {
    ($($signed:ty: $unsigned:ty),*) => {$(
        impl Wire for $signed {
            fn put(&self, out: &mut Packet) {
                self.cast_unsigned().put(out);
            }

            fn take(input: &mut Reader) -> Self {
                <$unsigned>::take(input).cast_signed()
            }
        }
    )*};
}
signed!(i8: u8, i16: u16, i32: u32, i64: u64);

impl Wire for bool {
    fn put(&self, out: &mut Packet) {
        u8::from(*self).put(out);
    }

    fn take(input: &mut Reader) -> Self {
        u8::take(input) != 0
    }
}

/// As a [`List`] of them would be put.
pub fn put_list<T: Wire>(items: &[T], out: &mut Packet) {
    (items.len() as u8).put(out);
    for item in items {
        item.put(out);
    }
}

impl<T: Wire, const N: usize> Wire for List<T, N> {
    fn put(&self, out: &mut Packet) {
        put_list(self, out);
    }

    fn take(input: &mut Reader) -> Self {
        let mut list = Self::new();
        for _ in 0..u8::take(input) {
            if list.push(T::take(input)).is_err() {
                input.reject();
            }
        }
        list
    }
}

impl<const N: usize> Wire for Rest<N> {
    fn put(&self, out: &mut Packet) {
        for byte in &self.0 {
            byte.put(out);
        }
    }

    fn take(input: &mut Reader) -> Self {
        let bytes = List::from_slice(core::mem::take(&mut input.rest));
        Self(bytes.unwrap_or_else(|_| {
            input.reject();
            List::new()
        }))
    }
}

impl<const N: usize> Wire for Text<N> {
    fn put(&self, out: &mut Packet) {
        put_list(self.as_bytes(), out);
    }

    fn take(input: &mut Reader) -> Self {
        Self::from_utf8(List::take(input)).unwrap_or_else(|_| {
            input.reject();
            Self::new()
        })
    }
}
