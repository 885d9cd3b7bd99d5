//! Declarations from which a type's bytes follow, so that reading and writing cannot disagree.

/// Declares structs whose bytes are their fields in order.
#[macro_export]
macro_rules! records {
    ($(
        $(#[$meta:meta])*
        $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? }
    )*) => {$(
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
    (
        $(#[$set_meta:meta])* $set:ident;
        $($(#[$meta:meta])* $kind:literal => $name:ident $fields:tt)*
    ) => {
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
