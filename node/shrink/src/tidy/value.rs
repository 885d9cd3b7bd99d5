//! Values that are known only by how they were made. Two that compare equal are equal on the chip,
//! whatever the inputs were. Two that do not may be equal all the same.

use std::collections::HashMap;

/// A byte, or a flag as 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Constant(u8),
    /// One of an operation's results, by number.
    Result(Operation, u8),
}

pub const FALSE: Value = Value::Constant(0);
pub const TRUE: Value = Value::Constant(1);

/// A name with its inputs, by its place in [`Values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation(usize);

impl Operation {
    pub fn result(self, number: u8) -> Value {
        Value::Result(self, number)
    }
}

/// That a flag's value is set, or that it is clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    pub flag: Value,
    pub is_set: bool,
}

impl Condition {
    pub fn opposite(self) -> Self {
        Self {
            is_set: !self.is_set,
            ..self
        }
    }
}

/// Gives equal operations one identity, and knows a little algebra.
#[derive(Default)]
pub struct Values<'a> {
    operations: Vec<(&'a str, Vec<Value>)>,
    by_content: HashMap<(&'a str, Vec<Value>), Operation>,
}

impl<'a> Values<'a> {
    pub fn operation(&mut self, name: &'a str, inputs: &[Value]) -> Operation {
        let entry = self.by_content.entry((name, inputs.to_vec()));
        *entry.or_insert_with_key(|content| {
            self.operations.push(content.clone());
            Operation(self.operations.len() - 1)
        })
    }

    /// An operation that equals no other.
    pub fn unknown(&mut self) -> Operation {
        self.operations.push(("unknown", Vec::new()));
        Operation(self.operations.len() - 1)
    }

    pub fn apply(&mut self, name: &'a str, inputs: &[Value]) -> Value {
        self.operation(name, inputs).result(0)
    }

    /// The inputs of `value`, if the operation `name` made it.
    fn inputs<const N: usize>(&self, value: Value, name: &str) -> Option<[Value; N]> {
        let Value::Result(Operation(place), _) = value else {
            return None;
        };
        let (made_by, inputs) = &self.operations[place];
        inputs[..].try_into().ok().filter(|_| *made_by == name)
    }

    /// `then` if `condition` holds, and `otherwise` if it does not.
    pub fn either(&mut self, condition: Condition, then: Value, otherwise: Value) -> Value {
        match (then, otherwise) {
            _ if then == otherwise => then,
            _ if !condition.is_set => self.either(condition.opposite(), otherwise, then),
            _ => self.apply("either", &[condition.flag, then, otherwise]),
        }
    }

    /// That `flag` is set, in terms of what decided it.
    pub fn condition(&self, flag: Value) -> Condition {
        match self.inputs(flag, "either") {
            Some([decider, TRUE, FALSE]) => self.condition(decider),
            Some([decider, FALSE, TRUE]) => self.condition(decider).opposite(),
            _ => Condition { flag, is_set: true },
        }
    }

    /// `function` of a constant, or of either of two.
    fn map_constants(&mut self, value: Value, function: impl Fn(u8) -> u8) -> Option<Value> {
        use Value::Constant;

        if let Constant(constant) = value {
            return Some(Constant(function(constant)));
        }
        let [flag, Constant(then), Constant(otherwise)] = self.inputs(value, "either")? else {
            return None;
        };
        let condition = Condition { flag, is_set: true };
        Some(self.either(
            condition,
            Constant(function(then)),
            Constant(function(otherwise)),
        ))
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        let folded = match (a, b) {
            _ if a == b => Some(a),
            (FALSE, _) | (_, FALSE) => Some(FALSE),
            (_, Value::Constant(mask)) => self.map_constants(a, |a| a & mask),
            _ => None,
        };
        folded.unwrap_or_else(|| self.apply("and", &[a, b]))
    }

    pub fn or(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (FALSE, other) | (other, FALSE) => other,
            _ => self.apply("or", &[a, b]),
        }
    }

    pub fn is_zero(&mut self, value: Value) -> Value {
        if let Some([a, b]) = self.inputs(value, "or") {
            return self.are_zero(a, b);
        }
        let folded = self.map_constants(value, |byte| (byte == 0).into());
        folded.unwrap_or_else(|| self.apply("is zero", &[value]))
    }

    pub fn are_zero(&mut self, low: Value, high: Value) -> Value {
        let flags = [low, high].map(|half| self.is_zero(half));
        self.both(flags[0], flags[1])
    }

    /// Of two flags.
    pub fn both(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (TRUE, other) | (other, TRUE) => other,
            _ => self.and(a, b),
        }
    }

    pub fn is_negative(&mut self, value: Value) -> Value {
        let folded = self.map_constants(value, |byte| byte >> 7);
        folded.unwrap_or_else(|| self.apply("is negative", &[value]))
    }

    /// `a - b - borrow` or `a + b + carry`: the result, the carry, and whether the result would be
    /// negative had it not overflowed.
    pub fn sum(&mut self, sign: &'static str, a: Value, b: Value, carry: Value) -> [Value; 3] {
        if (b, carry) == (FALSE, FALSE) {
            return [a, FALSE, self.is_negative(a)];
        }
        let operation = self.operation(sign, &[a, b, carry]);
        let mut results = [0, 1, 2].map(|number| operation.result(number));
        if let ("-", Value::Constant(b), FALSE) = (sign, b, carry)
            && let Some(difference) = self.map_constants(a, |a| a.wrapping_sub(b))
        {
            results[0] = difference;
        }
        results
    }
}
