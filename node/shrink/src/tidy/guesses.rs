//! Edits that might shorten the code. Most are wrong, and the [`Prover`] turns those down.

use super::function::{Edit, Line};
use super::instruction::{Instruction, Operand, Register, ZERO};
use super::prover::Prover;
use super::state::{BRANCHES, REGISTERS, each};
use super::value::FALSE;

/// The most lines that one edit covers.
const REACH: usize = 20;

/// The edits that start at line `start`, the more promising first. None lengthens the code, and
/// none undoes another.
pub fn at<'a>(start: usize, prover: &mut Prover<'_, 'a>) -> Vec<Edit<'a>> {
    let end = prover.furthest_end(start).min(start + REACH);
    if end == start {
        return Vec::new();
    }
    let mut guesses = Guesses {
        start,
        lines: &prover.function.lines[start..end],
        edits: Vec::new(),
    };
    guesses.drop_lines();
    guesses.branch_on_earlier_flags();
    guesses.turn_branch_round();
    guesses.use_original_for_copy(prover);
    guesses.compute_in_destination();
    guesses.use_word_instruction(prover);
    guesses.copy_what_is_there(prover);
    guesses.jump_further(prover);
    guesses.edits
}

struct Guesses<'l, 'a> {
    start: usize,
    /// From `start` on. Never empty.
    lines: &'l [Line<'a>],
    edits: Vec<Edit<'a>>,
}

impl<'a> Guesses<'_, 'a> {
    fn replace(&mut self, count: usize, replacement: impl IntoIterator<Item = Instruction<'a>>) {
        if count <= self.lines.len() {
            self.edits.push(Edit {
                lines: self.start..self.start + count,
                replacement: replacement.into_iter().collect(),
            });
        }
    }

    /// What is dead, or was so already. A comparison of words takes two lines.
    fn drop_lines(&mut self) {
        self.replace(1, []);
        self.replace(2, []);
    }

    /// LLVM turns a comparison into 0 or 1, and then compares that with 0.
    fn branch_on_earlier_flags(&mut self) {
        let targets = self.lines.iter().map(|line| line.instruction.target());
        let Some((place, Some(target))) = targets.enumerate().find(|(_, to)| to.is_some()) else {
            return;
        };
        if place == 0 || !matches!(self.lines[0].mnemonic(), "cpi" | "andi" | "tst") {
            return;
        }
        for (mnemonic, ..) in BRANCHES {
            let branch = Instruction::new(mnemonic, &[Operand::Line(target)]);
            let between = self.lines[1..place]
                .iter()
                .map(|line| line.instruction.clone());
            self.replace(place + 1, between.chain([branch]));
        }
    }

    /// A branch over a jump becomes one branch. [`crate::reach`] undoes that where it must.
    fn turn_branch_round(&mut self) {
        if let [_, jump, ..] = self.lines
            && jump.mnemonic() == "rjmp"
        {
            for (mnemonic, ..) in BRANCHES {
                self.replace(2, [Instruction::new(mnemonic, &jump.instruction.operands)]);
            }
        }
    }

    /// Drops a line that makes a copy, and has the next lines use a register that held its value.
    fn use_original_for_copy(&mut self, prover: &mut Prover<'_, 'a>) {
        let Some(after) = prover.state_after(self.start, 1) else {
            return;
        };
        let is_zero = |register| after.value(register) == FALSE;
        let zeros = registers(&self.lines[0]).filter(|&register| is_zero(register));
        let zeros = Vec::from_iter(zeros.map(|register| (register, ZERO)));

        for renames in [zeros, moves(&self.lines[0])] {
            for last in 1..self.lines.len() {
                if mentions(&self.lines[last], &renames) {
                    self.replace(last + 1, renamed(&self.lines[1..=last], &renames));
                }
            }
        }
    }

    /// Drops a move, and has the lines before it work in its destination.
    fn compute_in_destination(&mut self) {
        for last in 1..self.lines.len() {
            let moves = moves(&self.lines[last]);
            let renames = Vec::from_iter(moves.into_iter().map(|(to, from)| (from, to)));
            if mentions(&self.lines[0], &renames) {
                self.replace(last + 1, renamed(&self.lines[..last], &renames));
            }
        }
    }

    /// One instruction for two that work on the halves of a word.
    fn use_word_instruction(&mut self, prover: &mut Prover<'_, 'a>) {
        let [first, second, ..] = self.lines else {
            return;
        };
        match (
            first.mnemonic(),
            &first.instruction.operands[..],
            &second.instruction.operands[..],
        ) {
            ("cp", &[low, Operand::Register(ZERO)], &[high @ Operand::Register(_), _]) => {
                self.replace(2, [Instruction::new("or", &[low, high])]);
                self.replace(2, [Instruction::new("sbiw", &[low, Operand::Number(0)])]);
            }
            ("cpi" | "subi", &[low, number @ Operand::Number(..64)], _) => {
                self.replace(2, [Instruction::new("sbiw", &[low, number])]);
            }
            (_, &[Operand::Register(half), ..], _) => {
                let to = half & !1;
                for from in holders(prover, self.start, 2, to) {
                    self.replace(2, [copy("movw", to, from)]);
                }
            }
            _ => {}
        }
    }

    /// A move in place of a calculation or of half a `movw`, and one way to write a 0. That saves
    /// nothing yet, but other edits and [`crate::outline`] can then do more.
    fn copy_what_is_there(&mut self, prover: &mut Prover<'_, 'a>) {
        let line = &self.lines[0];
        for to in registers(line) {
            let mut holders = holders(prover, self.start, 1, to);
            if holders.contains(&ZERO) {
                holders = vec![ZERO];
            } else if matches!(line.mnemonic(), "ldi" | "mov") {
                continue;
            } else if line.mnemonic() == "movw" {
                holders.retain(|&from| moves(line).contains(&(to, from)));
            }
            let copies = holders.into_iter().map(|from| copy("mov", to, from));
            for copy in copies.filter(|copy| *copy != line.instruction) {
                self.replace(1, [copy]);
            }
        }
    }

    /// Jumps past another jump, or past a test whose outcome is known.
    fn jump_further(&mut self, prover: &mut Prover<'_, 'a>) {
        let path = prover.lines_after_jump(self.start);
        let is_jump = |&line: &usize| prover.function.lines[line].instruction.target().is_some();
        for step in path.windows(2).rev() {
            // A path that comes round again has no furthest line.
            let is_once = path.iter().filter(|&&line| line == step[1]).count() == 1;
            if is_jump(&step[0]) && is_once {
                let target = Operand::Line(step[1]);
                self.replace(1, [Instruction::new(self.lines[0].mnemonic(), &[target])]);
            }
        }
    }
}

fn copy<'a>(mnemonic: &'a str, to: Register, from: Register) -> Instruction<'a> {
    Instruction::new(mnemonic, &[to, from].map(Operand::Register))
}

/// The registers that `line` writes.
fn registers(line: &Line) -> impl Iterator<Item = Register> {
    each(line.writes & REGISTERS)
}

/// The registers that hold at line `start` what `register` will hold `count` lines later.
fn holders(prover: &mut Prover, start: usize, count: usize, register: Register) -> Vec<Register> {
    let after = prover.state_after(start, count);
    let Some((before, after)) = prover.facts(start).zip(after) else {
        return Vec::new();
    };
    let holds_it = |&other: &Register| before.value(other) == after.value(register);
    (0..32).filter(holds_it).collect()
}

/// The destination and the source of each byte that `line` moves.
fn moves(line: &Line) -> Vec<(Register, Register)> {
    match (line.mnemonic(), &line.instruction.operands[..]) {
        ("mov", &[Operand::Register(to), Operand::Register(from)]) => vec![(to, from)],
        ("movw", &[Operand::Register(to), Operand::Register(from)]) => {
            vec![(to, from), (to + 1, from + 1)]
        }
        _ => Vec::new(),
    }
}

fn mentions(line: &Line, renames: &[(Register, Register)]) -> bool {
    let used = line.reads | line.writes;
    renames.iter().any(|(old, _)| used & (1 << old) != 0)
}

fn renamed<'a>(lines: &[Line<'a>], renames: &[(Register, Register)]) -> Vec<Instruction<'a>> {
    let mut instructions = Vec::from_iter(lines.iter().map(|line| line.instruction.clone()));
    for operand in instructions
        .iter_mut()
        .flat_map(|instruction| &mut instruction.operands)
    {
        if let Operand::Register(register) | Operand::Pointer(register, _) = operand
            && let Some(&(_, new)) = renames.iter().find(|(old, _)| old == register)
        {
            *register = new;
        }
    }
    instructions
}
