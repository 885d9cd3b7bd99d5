//! What each instruction does, to [values](super::value) in place of bytes. The proofs rest on this.

use super::instruction::{Access, Instruction, Operand, Register};
use super::state::{
    CARRY, FLAGS, IS_ZERO, NEGATIVE, Place, Places, SIGN, State, TRANSFER, WORLD, each,
};
use super::value::{FALSE, Value, Values};

/// The status register's I/O address.
const SREG: u8 = 63;

impl State {
    /// Runs all of `instruction` but its jump, call or skip. `None` if it is not known here.
    pub fn run<'a>(
        &mut self,
        instruction: &Instruction<'a>,
        values: &mut Values<'a>,
    ) -> Option<()> {
        let mut machine = Machine {
            state: self,
            values,
        };
        machine.run(instruction)
    }
}

struct Machine<'m, 'a> {
    state: &'m mut State,
    values: &'m mut Values<'a>,
}

impl<'a> Machine<'_, 'a> {
    fn run(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        use Operand::{Line, Number, Pointer, Register as R};

        let name = instruction.mnemonic;
        match (name, &instruction.operands[..]) {
            ("mov" | "ldi", &[R(to), from]) => self.copy(to, from),
            ("movw", &[R(to), R(from)]) => {
                self.copy(to, R(from));
                self.copy(to + 1, R(from + 1));
            }

            ("clr", &[R(a)]) => self.set_logical(a, FALSE),
            ("tst", &[R(a)]) => self.logic("and", a, R(a)),
            ("and" | "andi" | "or" | "ori" | "eor", &[R(a), b]) => self.logic(name, a, b),

            ("add" | "adc" | "sub" | "subi" | "sbc" | "sbci", &[R(a), b]) => {
                let result = self.arithmetic(name, a, b);
                self.state.set(a, result);
            }
            ("cp" | "cpi" | "cpc", &[R(a), b]) => _ = self.arithmetic(name, a, b),
            ("lsl", &[a]) => self.run(&Instruction::new("add", &[a, a]))?,
            ("rol", &[a]) => self.run(&Instruction::new("adc", &[a, a]))?,
            ("adiw" | "sbiw", &[R(low), number]) => {
                let (first, second) = match name {
                    "adiw" => ("add", "adc"),
                    _ => ("sub", "sbc"),
                };
                self.run(&Instruction::new(first, &[R(low), number]))?;
                self.run(&Instruction::new(second, &[R(low + 1), Number(0)]))?;
                let [low, high] = [low, low + 1].map(|half| self.state.get(half));
                self.state.set(IS_ZERO, self.values.are_zero(low, high));
            }

            ("inc" | "dec", &[R(a)]) => self.compute_and_test(name, &[a], &[a, SIGN]),
            ("asr" | "com" | "lsr" | "neg", &[R(a)]) => {
                self.compute_and_test(name, &[a], &[a, SIGN, CARRY]);
            }
            ("ror", &[R(a)]) => self.compute_and_test(name, &[a, CARRY], &[a, SIGN, CARRY]),
            ("swap", &[R(a)]) => self.compute(name, &[R(a)], &[a]),
            ("bst", &[a, bit]) => self.compute(name, &[a, bit], &[TRANSFER]),
            ("bld", &[R(a), bit]) => self.compute(name, &[R(a), bit, R(TRANSFER)], &[a]),
            ("mul" | "muls" | "mulsu", factors) => {
                self.compute(name, factors, &[0, 1, CARRY, IS_ZERO]);
            }

            ("ld" | "ldd", &[R(to), Pointer(low, access)]) => {
                let [low, high, offset] = self.address(low, access);
                self.access("load", &[low, high, offset], 1 << to);
            }
            ("lpm", &[R(to), Pointer(low, access)]) => {
                let [low, high, _] = self.address(low, access);
                self.access(name, &[low, high], 1 << to);
            }
            ("st" | "std", &[Pointer(low, access), R(from)]) => {
                let byte = self.state.get(from);
                let [low, high, offset] = self.address(low, access);
                self.access("store", &[low, high, offset, byte], 0);
            }
            ("in", &[R(to), Number(SREG)]) => {
                let flags = Vec::from_iter(each(FLAGS).map(|flag| self.state.get(flag)));
                self.access("read flags", &flags, 1 << to);
            }
            ("out", &[Number(SREG), R(from)]) => {
                let byte = self.state.get(from);
                self.access("write flags", &[byte], FLAGS);
            }
            ("in" | "lds" | "pop", &[R(to), ref address @ ..]) => {
                let address = self.inputs(address);
                self.access(name, &address, 1 << to);
            }
            (
                "cbi" | "cli" | "cpse" | "nop" | "out" | "push" | "sbi" | "sbic" | "sbis" | "sbrc"
                | "sbrs" | "sei" | "sleep" | "sts" | "wdr",
                operands,
            ) => {
                let inputs = self.inputs(operands);
                self.access(name, &inputs, 0);
            }

            ("call" | "icall" | "ret", _) | ("rjmp", [Line(_)]) => {}
            (_, [Line(_)]) => _ = self.state.condition(instruction, self.values)?,
            _ => return None,
        }
        Some(())
    }

    fn input(&mut self, operand: Operand<'a>) -> Value {
        match operand {
            Operand::Register(register) => self.state.get(register),
            Operand::Number(number) => Value::Constant(number),
            Operand::Text(text) => self.values.apply(text, &[]),
            Operand::Pointer(..) | Operand::Line(_) => {
                unreachable!("no instruction has this input")
            }
        }
    }

    fn inputs(&mut self, operands: &[Operand<'a>]) -> Vec<Value> {
        operands
            .iter()
            .map(|&operand| self.input(operand))
            .collect()
    }

    fn copy(&mut self, to: Register, from: Operand<'a>) {
        let value = self.input(from);
        self.state.set(to, value);
    }

    fn logic(&mut self, name: &str, to: Register, with: Operand<'a>) {
        let (a, b) = (self.state.get(to), self.input(with));
        let result = match name {
            "and" | "andi" => self.values.and(a, b),
            "or" | "ori" => self.values.or(a, b),
            _ => self.values.apply("eor", &[a, b]),
        };
        self.set_logical(to, result);
    }

    fn set_logical(&mut self, to: Register, result: Value) {
        self.state.set(to, result);
        self.test(result);
        self.copy(SIGN, Operand::Register(NEGATIVE));
    }

    fn test(&mut self, result: Value) {
        self.state.set(IS_ZERO, self.values.is_zero(result));
        self.state.set(NEGATIVE, self.values.is_negative(result));
    }

    /// Sets the flags of an addition, a subtraction or a comparison, and gives its result.
    fn arithmetic(&mut self, name: &str, a: Register, b: Operand<'a>) -> Value {
        let (sign, carry, was_zero) = match name {
            "add" => ("+", FALSE, None),
            "adc" => ("+", self.state.get(CARRY), None),
            // These leave Z set only if the lower bytes were zero too.
            "cpc" | "sbc" | "sbci" => ("-", self.state.get(CARRY), Some(self.state.get(IS_ZERO))),
            _ => ("-", FALSE, None),
        };
        let (a, b) = (self.state.get(a), self.input(b));
        let [result, carry, is_less] = self.values.sum(sign, a, b, carry);

        self.test(result);
        self.state.set(CARRY, carry);
        self.state.set(SIGN, is_less);
        if let Some(was_zero) = was_zero {
            let is_zero = self.state.get(IS_ZERO);
            self.state.set(IS_ZERO, self.values.both(was_zero, is_zero));
        }
        result
    }

    /// An operation about which nothing is known, but that equal inputs give equal outputs.
    fn compute(&mut self, name: &'a str, inputs: &[Operand<'a>], outputs: &[Place]) {
        let inputs = self.inputs(inputs);
        let operation = self.values.operation(name, &inputs);
        for (number, &place) in (0..).zip(outputs) {
            self.state.set(place, operation.result(number));
        }
    }

    /// The same, with Z and N as its first output sets them.
    fn compute_and_test(&mut self, name: &'a str, inputs: &[Place], outputs: &[Place]) {
        let inputs = Vec::from_iter(inputs.iter().copied().map(Operand::Register));
        self.compute(name, &inputs, outputs);
        self.test(self.state.value(outputs[0]));
    }

    /// A pointer's halves and an offset. It also moves the pointer, if `access` says so.
    fn address(&mut self, low: Register, access: Access) -> [Value; 3] {
        let halves = [low, low + 1];
        let pointer = halves.map(Operand::Register);
        if access == Access::AfterDecrement {
            self.compute("decrement", &pointer, &halves);
        }
        let [low, high] = pointer.map(|half| self.input(half));
        if access == Access::ThenIncrement {
            self.compute("increment", &pointer, &halves);
        }
        match access {
            Access::Displaced(offset) => [low, high, Value::Constant(offset)],
            _ => [low, high, FALSE],
        }
    }

    /// Adds to the history of [`WORLD`]. `outputs` get what that gives.
    fn access(&mut self, name: &'a str, inputs: &[Value], outputs: Places) {
        let inputs = [inputs, &[self.state.get(WORLD)]].concat();
        let operation = self.values.operation(name, &inputs);
        self.state.set(WORLD, operation.result(0));
        for (number, place) in (1..).zip(each(outputs)) {
            self.state.set(place, operation.result(number));
        }
    }
}
