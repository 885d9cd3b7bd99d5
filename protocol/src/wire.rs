//! Fields as bytes: integers are little-endian, and a list or a text follows its one-byte length.
//!
//! Reading and writing never fail field by field. An overrun marks the whole message, which spares the
//! ATmega a branch for every field.

/// At most `N` items.
pub type List<T, const N: usize> = heapless::Vec<T, N, u8>;

/// At most `N` bytes of UTF-8.
pub type Text<const N: usize> = heapless::String<N, u8>;

/// The start of `text`, as much as fits.
pub fn clipped<const N: usize>(text: &str) -> Text<N> {
    Text::try_from(&text[..text.floor_char_boundary(N)]).unwrap_or_default()
}

pub trait Wire: Sized {
    fn put(&self, out: &mut crate::Packet);
    fn take(input: &mut Reader) -> Self;
}

pub struct Reader<'a> {
    rest: &'a [u8],
    malformed: bool,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            rest: bytes,
            malformed: false,
        }
    }

    pub fn reject(&mut self) {
        self.malformed = true;
    }

    /// Whether every field was sound and no byte is left.
    pub fn is_complete(&self) -> bool {
        !self.malformed && self.rest.is_empty()
    }
}

impl Wire for u8 {
    #[inline(never)]
    fn put(&self, out: &mut crate::Packet) {
        // Tests show that the longest form of every message fits.
        let _ = out.push(*self);
    }

    #[inline(never)]
    fn take(input: &mut Reader) -> Self {
        input.rest.split_off_first().copied().unwrap_or_else(|| {
            input.reject();
            0
        })
    }
}

macro_rules! halves {
    ($($whole:ty: $half:ty),*) => {$(
        impl Wire for $whole {
            #[inline(never)]
            fn put(&self, out: &mut crate::Packet) {
                (*self as $half).put(out);
                ((*self >> <$half>::BITS) as $half).put(out);
            }

            #[inline(never)]
            fn take(input: &mut Reader) -> Self {
                <$half>::take(input) as Self | (<$half>::take(input) as Self) << <$half>::BITS
            }
        }
    )*};
}
halves!(u16: u8, u32: u16, u64: u32);

macro_rules! signed {
    ($($signed:ty: $unsigned:ty),*) => {$(
        impl Wire for $signed {
            fn put(&self, out: &mut crate::Packet) {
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
    fn put(&self, out: &mut crate::Packet) {
        u8::from(*self).put(out);
    }

    fn take(input: &mut Reader) -> Self {
        u8::take(input) != 0
    }
}

fn put_slice<T: Wire>(items: &[T], out: &mut crate::Packet) {
    (items.len() as u8).put(out);
    items.iter().for_each(|item| item.put(out));
}

impl<T: Wire, const N: usize> Wire for List<T, N> {
    fn put(&self, out: &mut crate::Packet) {
        put_slice(self, out);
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

impl<const N: usize> Wire for Text<N> {
    fn put(&self, out: &mut crate::Packet) {
        put_slice(self.as_bytes(), out);
    }

    fn take(input: &mut Reader) -> Self {
        Self::from_utf8(List::take(input)).unwrap_or_else(|_| {
            input.reject();
            Self::new()
        })
    }
}

/// Declares structs whose bytes are their fields in order.
#[macro_export]
macro_rules! records {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $name { $($(#[$field_meta])* pub $field: $type),* }

        impl $crate::wire::Wire for $name {
            fn put(&self, _out: &mut $crate::Packet) {
                $($crate::wire::Wire::put(&self.$field, _out);)*
            }

            fn take(_input: &mut $crate::wire::Reader) -> Self {
                Self { $($field: $crate::wire::Wire::take(_input)),* }
            }
        }
    )*};
}

/// Declares an enum that travels as one byte. Its first variant is the default.
#[macro_export]
macro_rules! codes {
    ($(#[$meta:meta])* $name:ident {
        $(#[$first_meta:meta])* $first:ident = $first_code:literal,
        $($(#[$variant_meta:meta])* $variant:ident = $code:literal),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $name {
            $(#[$first_meta])* #[default] $first = $first_code,
            $($(#[$variant_meta])* $variant = $code),*
        }

        impl $name {
            pub const fn from_code(code: u8) -> Option<Self> {
                match code {
                    $first_code => Some(Self::$first),
                    $($code => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl $crate::wire::Wire for $name {
            fn put(&self, out: &mut $crate::Packet) {
                $crate::wire::Wire::put(&(*self as u8), out);
            }

            fn take(input: &mut $crate::wire::Reader) -> Self {
                Self::from_code($crate::wire::Wire::take(input)).unwrap_or_else(|| {
                    input.reject();
                    Self::$first
                })
            }
        }
    };
}

/// Declares messages by their kind byte, and an enum of them all for the receiver.
#[macro_export]
macro_rules! messages {
    ($(#[$set_meta:meta])* $set:ident; $($(#[$meta:meta])* $kind:literal => $name:ident $fields:tt)*) => {
        $crate::records! { $($(#[$meta])* $name $fields)* }

        $(impl $crate::packet::Message for $name {
            const KIND: u8 = $kind;
        })*

        $(#[$set_meta])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub enum $set { $($name($name)),* }

        impl $crate::packet::MessageSet for $set {
            #[inline]
            fn take(kind: u8, input: &mut $crate::wire::Reader) -> Option<Self> {
                match kind {
                    $($kind => Some(Self::$name($crate::wire::Wire::take(input))),)*
                    _ => None,
                }
            }
        }
    };
}
