//! What the registers, the flags and the memory hold at one point of a function.

use super::instruction::{Instruction, ZERO};
use super::value::{Condition, FALSE, Value, Values};

/// A register, or one of the following.
pub type Place = u8;

// The flags. Only `brvs`, `brhs` and their opposites read V and H, and those are not run here.
pub const CARRY: Place = 32;
pub const IS_ZERO: Place = 33;
pub const NEGATIVE: Place = 34;
pub const SIGN: Place = 35;
pub const TRANSFER: Place = 36;

/// Memory, the stack and I/O, as the history of every access to them. So none can be dropped, added
/// or moved past another.
pub const WORLD: Place = 37;

const PLACES: usize = 38;

/// One bit for each [`Place`].
pub type Places = u64;

pub const REGISTERS: Places = places(0, 31);
pub const FLAGS: Places = places(CARRY, TRANSFER);
pub const EVERYTHING: Places = places(0, WORLD);

pub const fn places(first: Place, last: Place) -> Places {
    (2 << last) - (1 << first)
}

pub fn each(places: Places) -> impl Iterator<Item = Place> {
    (0..=WORLD).filter(move |place| places & (1 << place) != 0)
}

/// Each branch, the flag that it tests, and whether it is taken if that is set.
pub const BRANCHES: [(&str, Place, bool); 8] = [
    ("breq", IS_ZERO, true),
    ("brne", IS_ZERO, false),
    ("brlo", CARRY, true),
    ("brsh", CARRY, false),
    ("brmi", NEGATIVE, true),
    ("brpl", NEGATIVE, false),
    ("brlt", SIGN, true),
    ("brge", SIGN, false),
];

#[derive(Clone)]
pub struct State {
    values: [Value; PLACES],
    /// What the last branch has shown.
    pub known: Option<Condition>,
    /// The places that were read before they were written.
    pub read: Places,
    pub written: Places,
}

impl State {
    pub fn unknown(values: &mut Values) -> Self {
        let mut state = Self {
            values: [FALSE; PLACES],
            known: None,
            read: 0,
            written: 0,
        };
        state.forget(EVERYTHING, values);
        state
    }

    pub fn forget(&mut self, places: Places, values: &mut Values) {
        let unknown = values.unknown();
        for place in each(places) {
            self.values[usize::from(place)] = unknown.result(place);
        }
    }

    pub fn with_zero_register(mut self) -> Self {
        self.set(ZERO, FALSE);
        self
    }

    pub fn value(&self, place: Place) -> Value {
        self.values[usize::from(place)]
    }

    pub fn agrees_with(&self, other: &Self, places: Places) -> bool {
        each(places).all(|place| self.value(place) == other.value(place))
    }

    /// What holds where the paths that gave two states meet.
    pub fn merge(&mut self, other: &Self, values: &mut Values) {
        let came_this_way = match (self.known, other.known) {
            (Some(ours), Some(theirs)) if ours == theirs.opposite() => ours,
            _ => Condition {
                flag: values.unknown().result(0),
                is_set: true,
            },
        };
        for (ours, &theirs) in self.values.iter_mut().zip(&other.values) {
            *ours = values.either(came_this_way, *ours, theirs);
        }
        self.known = self.known.filter(|_| self.known == other.known);
    }

    /// When `instruction` is taken, if it is a branch.
    pub fn condition(&mut self, instruction: &Instruction, values: &Values) -> Option<Condition> {
        let &(_, flag, if_set) = BRANCHES.iter().find(|row| row.0 == instruction.mnemonic)?;
        let is_set = values.condition(self.get(flag));
        Some(if if_set { is_set } else { is_set.opposite() })
    }

    /// `None` if that depends on the inputs.
    pub fn decides(&self, condition: Condition) -> Option<bool> {
        match (condition.flag, self.known) {
            (Value::Constant(flag), _) => Some((flag != 0) == condition.is_set),
            (flag, Some(known)) if flag == known.flag => Some(known == condition),
            _ => None,
        }
    }

    /// The value, as an instruction reads it.
    pub fn get(&mut self, place: Place) -> Value {
        self.read |= (1 << place) & !self.written;
        self.value(place)
    }

    pub fn set(&mut self, place: Place, value: Value) {
        self.written |= 1 << place;
        self.values[usize::from(place)] = value;
    }
}
