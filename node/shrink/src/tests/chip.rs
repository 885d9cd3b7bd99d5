//! Runs assembly on real bytes, by the instruction set manual. It shares nothing with the prover.

use std::collections::HashMap;

/// The return address that ends a run.
const DONE: usize = 0xFFFF;

#[derive(Default)]
pub struct Chip {
    pub registers: [u8; 32],
    /// Each address that was read or written, with its byte.
    pub accesses: Vec<(u16, u8)>,
    stack: Vec<u8>,
    carry: bool,
    zero: bool,
    negative: bool,
    sign: bool,
}

impl Chip {
    pub fn after_call(assembly: &str, function: &str, registers: [u8; 32]) -> Self {
        let mut labels = HashMap::new();
        let mut code = Vec::new();
        for line in assembly.lines() {
            match line.strip_suffix(':') {
                Some(label) => _ = labels.insert(label, code.len()),
                None if line.starts_with("\t.") => {}
                None => code.push(Vec::from_iter(
                    line.split(['\t', ',']).map(str::trim).skip(1),
                )),
            }
        }

        let mut chip = Self {
            registers,
            ..Self::default()
        };
        chip.push_address(DONE);
        let mut at = labels[function];
        while at != DONE {
            at = chip.step(&code[at], at + 1, &labels);
        }
        chip
    }

    /// Gives the line to run next.
    fn step(&mut self, words: &[&str], next: usize, labels: &HashMap<&str, usize>) -> usize {
        let is_taken = match words[0] {
            "ret" => {
                let [high, low] = [(); 2].map(|()| self.stack.pop().unwrap());
                return u16::from_le_bytes([low, high]).into();
            }
            "ijmp" => return self.word(30).into(),
            "sbrc" => {
                return next + usize::from(self.byte(words[1]) >> self.byte(words[2]) & 1 == 0);
            }
            "call" => {
                self.push_address(next);
                true
            }
            "jmp" | "rjmp" => true,
            "breq" | "brne" => self.zero == (words[0] == "breq"),
            "brlo" | "brsh" => self.carry == (words[0] == "brlo"),
            "brmi" | "brpl" => self.negative == (words[0] == "brmi"),
            "brlt" | "brge" => self.sign == (words[0] == "brlt"),
            _ => {
                self.execute(words[0], words[1], words.get(2).unwrap_or(&"0"));
                false
            }
        };
        if is_taken { labels[words[1]] } else { next }
    }

    fn execute(&mut self, name: &str, first: &str, second: &str) {
        if matches!(name, "st" | "std") {
            let byte = self.byte(second);
            let address = self.address(first);
            return self.accesses.push((address, byte));
        }
        let to = register(first).unwrap();
        let a = self.registers[to];
        if matches!(name, "ld" | "ldd") {
            // As from I/O, each load gives something else.
            let byte = (self.accesses.len() % 3) as u8;
            let address = self.address(second);
            self.accesses.push((address, byte));
            return self.registers[to] = byte;
        }

        let b = self.byte(second);
        self.registers[to] = match name {
            "mov" | "ldi" => b,
            "movw" => return self.set_word(to, self.word(register(second).unwrap())),
            "push" => return self.stack.push(a),
            "pop" => self.stack.pop().unwrap(),
            "clr" => self.test(0, false),
            "tst" => self.test(a, false),
            "and" | "andi" => self.test(a & b, false),
            "or" | "ori" => self.test(a | b, false),
            "eor" => self.test(a ^ b, false),
            "inc" => self.test(a.wrapping_add(1), a == 0x7F),
            "dec" => self.test(a.wrapping_sub(1), a == 0x80),
            "add" | "adc" => self.add(a, b, 1, name == "adc"),
            "lsl" | "rol" => self.add(a, a, 1, name == "rol"),
            "sub" | "subi" | "sbc" | "sbci" => self.add(a, b, -1, name.starts_with("sbc")),
            "cp" | "cpi" | "cpc" => {
                self.add(a, b, -1, name == "cpc");
                a
            }
            "neg" => self.add(0, a, -1, false),
            "lsr" | "ror" => {
                let top = self.carry && name == "ror";
                self.carry = a & 1 != 0;
                self.test(a >> 1 | u8::from(top) << 7, top != self.carry)
            }
            "adiw" | "sbiw" => {
                let change = i32::from(b) * if name == "adiw" { 1 } else { -1 };
                let exact = i32::from(self.word(to)) + change;
                self.sign = i32::from(self.word(to).cast_signed()) + change < 0;
                self.carry = u16::try_from(exact).is_err();
                (self.zero, self.negative) = (exact as u16 == 0, (exact as i16) < 0);
                return self.set_word(to, exact as u16);
            }
            "mul" => {
                let product = u16::from(a) * u16::from(b);
                (self.zero, self.carry) = (product == 0, product >= 0x8000);
                return self.set_word(0, product);
            }
            _ => panic!("`{name}` is not modelled"),
        };
    }

    fn test(&mut self, result: u8, has_overflowed: bool) -> u8 {
        self.zero = result == 0;
        self.negative = result >= 0x80;
        self.sign = self.negative != has_overflowed;
        result
    }

    fn add(&mut self, a: u8, b: u8, sign: i16, with_carry: bool) -> u8 {
        let carry = i16::from(with_carry && self.carry);
        let unsigned = i16::from(a) + sign * (i16::from(b) + carry);
        let signed = i16::from(a.cast_signed()) + sign * (i16::from(b.cast_signed()) + carry);
        let may_be_zero = self.zero || !with_carry || sign > 0;

        let result = self.test(unsigned as u8, i8::try_from(signed).is_err());
        self.carry = u8::try_from(unsigned).is_err();
        self.zero &= may_be_zero;
        result
    }

    /// Of `X`, `Z+` or `Z+3`.
    fn address(&mut self, pointer: &str) -> u16 {
        let low = 26 + 2 * usize::from(pointer.as_bytes()[0] - b'X');
        let address = self.word(low);
        if pointer.ends_with('+') {
            self.set_word(low, address.wrapping_add(1));
        }
        address.wrapping_add(pointer[1..].parse().unwrap_or(0))
    }

    fn byte(&self, operand: &str) -> u8 {
        register(operand).map_or_else(|| operand.parse().unwrap(), |at| self.registers[at])
    }

    fn word(&self, low: usize) -> u16 {
        u16::from_le_bytes([self.registers[low], self.registers[low + 1]])
    }

    fn set_word(&mut self, low: usize, word: u16) {
        self.registers[low..low + 2].copy_from_slice(&word.to_le_bytes());
    }

    fn push_address(&mut self, line: usize) {
        self.stack.extend((line as u16).to_le_bytes());
    }
}

fn register(operand: &str) -> Option<usize> {
    operand.strip_prefix('r')?.parse().ok()
}
