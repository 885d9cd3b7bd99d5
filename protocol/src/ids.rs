//! A type for each kind of identifier, so that one cannot stand in for another.

use crate::program;
use crate::wire::{Packet, Reader, Wire};

macro_rules! identifiers {
    ($($(#[$meta:meta])* $name:ident($number:ty);)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[repr(transparent)]
        pub struct $name(pub $number);

        impl Wire for $name {
            #[inline(always)]
            fn put(&self, out: &mut Packet) {
                self.0.put(out);
            }

            #[inline(always)]
            fn take(input: &mut Reader) -> Self {
                Self(Wire::take(input))
            }
        }
    )*};
}

identifiers! {
    /// What a board calls itself in packets. The console gives each new board a random one.
    BoardId(u32);

    /// The checksum of a program's bytes.
    ProgramId(u32);

    /// A model's answer: the position of a class or a cluster among the model's own.
    Label(u8);
}

impl BoardId {
    /// Of a board that no console has named. A `Query` to it is for every node that hears it.
    pub const UNNAMED: Self = Self(0);
}

impl ProgramId {
    /// Of the program that a node runs until it is given one.
    pub const FULL: Self = Self::of(&program::FULL);

    pub const fn of(program: &[u8]) -> Self {
        Self(program::CRC.checksum(program))
    }
}

impl Label {
    /// Of a node that runs no model, or whose model lacks a reading.
    pub const NONE: Self = Self(0xFF);

    /// Where it stands in a list of classes. That of [`Self::NONE`] is past the end of any.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}
