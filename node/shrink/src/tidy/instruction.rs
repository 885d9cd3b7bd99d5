//! An instruction with its operands.

use std::fmt::{self, Display};

/// From 0 to 31.
pub type Register = u8;

/// The compiler keeps 0 in it, except just after a multiplication.
pub const ZERO: Register = 1;

// The low halves of the three pointers.
pub const X: Register = 26;
pub const Y: Register = 28;
pub const Z: Register = 30;

const POINTERS: [(char, Register); 3] = [('X', X), ('Y', Y), ('Z', Z)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand<'a> {
    Register(Register),
    Number(u8),
    Pointer(Register, Access),
    /// A line of the same function.
    Line(usize),
    /// A symbol, or what the assembler works out from one.
    Text(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Direct,
    Displaced(u8),
    ThenIncrement,
    AfterDecrement,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction<'a> {
    pub mnemonic: &'a str,
    pub operands: Vec<Operand<'a>>,
}

impl<'a> Instruction<'a> {
    pub fn new(mnemonic: &'a str, operands: &[Operand<'a>]) -> Self {
        Self {
            mnemonic,
            operands: operands.to_vec(),
        }
    }

    pub fn parse(line: &'a str) -> Self {
        let line = line.trim();
        let (mnemonic, operands) = line.split_once('\t').unwrap_or((line, ""));
        let operands = operands.split_terminator(", ").map(Operand::parse);
        Self {
            mnemonic,
            operands: operands.collect(),
        }
    }

    /// Where a jump or a branch goes.
    pub fn target(&self) -> Option<usize> {
        match self.operands[..] {
            [Operand::Line(line)] => Some(line),
            _ => None,
        }
    }

    /// Whether the chip has this instruction for these registers.
    pub fn exists(&self) -> bool {
        use Operand::{Pointer, Register};

        match (self.mnemonic, &self.operands[..]) {
            ("andi" | "cpi" | "ldi" | "ori" | "sbci" | "subi", &[Register(a), _]) => a >= 16,
            ("adiw" | "sbiw", &[Register(a), _]) => a >= 24 && a % 2 == 0,
            ("movw", &[Register(a), Register(b)]) => a % 2 == 0 && b % 2 == 0,
            ("lpm", &[_, Pointer(low, _)]) if low != Z => false,
            ("muls", &[Register(a), Register(b)]) => a.min(b) >= 16,
            ("mulsu", &[Register(a), Register(b)]) => a.min(b) >= 16 && a.max(b) < 24,
            (
                _,
                &[Register(data), Pointer(low, access)] | &[Pointer(low, access), Register(data)],
            ) => {
                match access {
                    Access::Direct => matches!(low, X | Y | Z),
                    Access::Displaced(_) => matches!(low, Y | Z),
                    // The result is undefined if the pointer is also the data.
                    _ => matches!(low, X | Y | Z) && data & !1 != low,
                }
            }
            _ => true,
        }
    }
}

impl<'a> Operand<'a> {
    fn parse(text: &'a str) -> Self {
        let register = || Some(Self::Register(text.strip_prefix('r')?.parse().ok()?));
        let negative = || text.parse().ok().map(i8::cast_unsigned);
        let number = || text.parse().ok().or_else(negative).map(Self::Number);
        let pointer = || {
            let &(letter, low) = POINTERS.iter().find(|(letter, _)| text.contains(*letter))?;
            let access = match text.split_once(letter)? {
                ("", "") => Access::Direct,
                ("", "+") => Access::ThenIncrement,
                ("-", "") => Access::AfterDecrement,
                ("", offset) => Access::Displaced(offset.strip_prefix('+')?.parse().ok()?),
                _ => return None,
            };
            Some(Self::Pointer(low, access))
        };
        let known = register().or_else(number).or_else(pointer);
        known.unwrap_or(Self::Text(text))
    }
}

impl Display for Operand<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Register(register) => write!(out, "r{register}"),
            Self::Number(number) => write!(out, "{number}"),
            Self::Line(line) => write!(out, "{line}"),
            Self::Text(text) => write!(out, "{text}"),
            Self::Pointer(low, access) => {
                let (letter, _) = POINTERS[usize::from(low - X) / 2];
                match access {
                    Access::Direct => write!(out, "{letter}"),
                    Access::Displaced(offset) => write!(out, "{letter}+{offset}"),
                    Access::ThenIncrement => write!(out, "{letter}+"),
                    Access::AfterDecrement => write!(out, "-{letter}"),
                }
            }
        }
    }
}
