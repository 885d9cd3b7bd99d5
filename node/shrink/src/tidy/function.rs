//! A function as a list of instructions, whose jumps name lines in place of labels.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::ops::Range;

use super::instruction::{Instruction, Operand};
use super::state::{Places, REGISTERS, State};
use super::value::Values;
use crate::assembly::{self, Kind, Statement};

#[derive(Clone)]
pub struct Line<'a> {
    pub instruction: Instruction<'a>,
    /// Those of a call are in its callee's [`Signature`](super::liveness::Signature).
    pub reads: Places,
    pub writes: Places,
    pub is_inline: bool,
}

impl<'a> Line<'a> {
    /// `None` if the instruction is not known.
    pub fn new(instruction: Instruction<'a>) -> Option<Self> {
        let values = &mut Values::default();
        let mut state = State::unknown(values);
        state.run(&instruction, values)?;
        Some(Self {
            instruction,
            reads: state.read,
            writes: state.written,
            is_inline: false,
        })
    }

    pub fn mnemonic(&self) -> &'a str {
        self.instruction.mnemonic
    }

    pub fn is_call(&self) -> bool {
        matches!(self.mnemonic(), "call" | "icall")
    }

    /// `None` for a call through a pointer too.
    pub fn callee(&self) -> Option<&'a str> {
        match self.instruction.operands[..] {
            [Operand::Text(name)] if self.is_call() => Some(name),
            _ => None,
        }
    }

    fn is_skip(&self) -> bool {
        assembly::is_skip(self.mnemonic())
    }
}

/// Other instructions for some lines.
pub struct Edit<'a> {
    pub lines: Range<usize>,
    /// Their jumps count lines as they were before the edit.
    pub replacement: Vec<Instruction<'a>>,
}

pub struct Function<'a> {
    pub name: &'a str,
    pub lines: Vec<Line<'a>>,
}

impl<'a> Function<'a> {
    /// `None` if `body` has an instruction that is not known, or jumps out of the function.
    pub fn parse(name: &'a str, body: &[Statement<'a>]) -> Option<Self> {
        let mut labels = HashMap::new();
        let mut parsed = Vec::new();
        let mut is_inline = false;
        for statement in body {
            match statement.kind {
                Kind::InlineStart => is_inline = true,
                Kind::InlineEnd => is_inline = false,
                Kind::Symbol => return None,
                Kind::Directive if statement.text.trim().is_empty() => {}
                Kind::Directive => _ = labels.insert(statement.label()?, parsed.len()),
                _ => {
                    let instructions = statement.text.lines().map(Instruction::parse);
                    parsed.extend(instructions.map(|instruction| (instruction, is_inline)));
                }
            }
        }

        let mut lines = Vec::new();
        for (mut instruction, is_inline) in parsed {
            if let [Operand::Text(label)] = instruction.operands[..]
                && instruction.mnemonic != "call"
            {
                instruction.operands[0] = Operand::Line(*labels.get(label)?);
            }
            lines.push(Line {
                is_inline,
                ..Line::new(instruction)?
            });
        }
        Some(Self { name, lines })
    }

    /// The lines that may run after line `at`. One past the last is reached only on paper, after a
    /// call that never returns.
    pub fn successors(&self, at: usize) -> impl Iterator<Item = usize> {
        let line = &self.lines[at];
        let goes_on = !matches!(line.mnemonic(), "ret" | "rjmp");
        let skipped_to = line.is_skip().then_some(at + 2);
        let jumped_to = line.instruction.target().or(skipped_to);
        goes_on.then_some(at + 1).into_iter().chain(jumped_to)
    }

    /// Each jump, branch and skip: where it is, and where it may go.
    pub fn jumps(&self) -> impl Iterator<Item = (usize, usize)> {
        self.lines.iter().enumerate().filter_map(|(at, line)| {
            let skipped_to = line.is_skip().then_some(at + 2);
            Some((at, line.instruction.target().or(skipped_to)?))
        })
    }

    /// The pushes with which it starts.
    pub fn saves(&self) -> &[Line<'a>] {
        let pushes = self
            .lines
            .iter()
            .take_while(|line| line.mnemonic() == "push");
        &self.lines[..pushes.count()]
    }

    /// The registers of those, which it pops before it returns.
    pub fn saved(&self) -> Places {
        let read = self.saves().iter().fold(0, |all, push| all | push.reads);
        read & REGISTERS
    }

    pub fn may_edit(&self, at: usize) -> bool {
        let line = &self.lines[at];
        let follows_skip = at > 0 && self.lines[at - 1].is_skip();
        let uses_stack = line.is_call() || matches!(line.mnemonic(), "push" | "pop" | "ret");
        !(line.is_inline || line.is_skip() || follows_skip || uses_stack)
    }

    pub fn apply(&mut self, edit: Edit<'a>) {
        let Range { start, end } = edit.lines;
        let new_end = start + edit.replacement.len();
        let replacement = edit.replacement.into_iter().map(Line::new);
        let replacement = replacement.map(|line| line.expect("the proof has run it"));
        self.lines.splice(edit.lines, replacement);

        for line in &mut self.lines {
            if let [Operand::Line(target)] = &mut line.instruction.operands[..]
                && *target > start
            {
                *target = *target + new_end - end;
            }
        }
    }
}

impl Display for Function<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let label = |line: usize| format!(".L{line}.{}", self.name);
        let targets = self
            .lines
            .iter()
            .filter_map(|line| line.instruction.target());
        let targets = Vec::from_iter(targets);

        for at in 0..=self.lines.len() {
            if targets.contains(&at) {
                writeln!(out, "{}:", label(at))?;
            }
            let Some(line) = self.lines.get(at) else {
                break;
            };
            let Instruction { mnemonic, operands } = &line.instruction;
            let operands = match line.instruction.target() {
                Some(target) => label(target),
                None => Vec::from_iter(operands.iter().map(Operand::to_string)).join(", "),
            };
            let text = format!("\t{mnemonic}\t{operands}");
            if line.is_inline {
                writeln!(out, "\t;APP\n{}\n\t;NO_APP", text.trim_end())?;
            } else {
                writeln!(out, "{}", text.trim_end())?;
            }
        }
        Ok(())
    }
}
