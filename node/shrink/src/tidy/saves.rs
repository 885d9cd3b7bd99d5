//! Stops saving the registers that no caller needs back, which shortens the stack.
//!
//! A function's callers need what is live after their calls, and what their own callers need of
//! them and they do not save.

use std::collections::{HashMap, HashSet};

use super::function::{Edit, Function, Line};
use super::instruction::{Operand, Y};
use super::liveness::Signatures;
use super::state::{EVERYTHING, Places};

/// The stack pointer's I/O address.
const STACK_POINTER: Operand = Operand::Number(61);

/// Those named in `escaping` have callers that may need anything.
pub fn drop_needless<'a>(functions: &mut [Function<'a>], escaping: &HashSet<&'a str>) {
    let needed = needed_by_callers(functions, escaping);
    for function in functions {
        let needless = function.saved() & !needed[function.name];
        for at in (0..function.lines.len()).rev() {
            let line = &function.lines[at];
            let register = line.reads | line.writes;
            if matches!(line.mnemonic(), "push" | "pop") && register & needless != 0 {
                function.apply(Edit {
                    lines: at..at + 1,
                    replacement: Vec::new(),
                });
            }
        }
    }
}

fn needed_by_callers<'a>(
    functions: &[Function<'a>],
    escaping: &HashSet<&'a str>,
) -> HashMap<&'a str, Places> {
    let signatures = Signatures::of(functions, escaping);
    let live = Vec::from_iter(functions.iter().map(|function| signatures.live(function)));
    let mut needed = HashMap::from_iter(escaping.iter().map(|&name| (name, EVERYTHING)));
    loop {
        let before: HashMap<_, _> = needed.clone();
        for (function, live) in functions.iter().zip(&live) {
            let own = needed.entry(function.name).or_default();
            let mut inherited = *own & !function.saved();
            if !has_plain_stack(function) {
                // Its callees may find arguments there, by counting past what they have pushed.
                *own = EVERYTHING;
                inherited = EVERYTHING;
            } else if function.lines.iter().all(|line| line.mnemonic() != "ret") {
                inherited = 0;
            }

            for (line, live_after) in function.lines.iter().zip(&live[1..]) {
                if let Some(callee) = line.callee() {
                    *needed.entry(callee).or_default() |= live_after | inherited;
                }
            }
        }
        if needed == before {
            return needed;
        }
    }
}

/// Whether the stack holds only its saved registers and its frame, which Y points to.
fn has_plain_stack(function: &Function) -> bool {
    let adds_to_stack = |line: &Line| match (line.mnemonic(), &line.instruction.operands[..]) {
        ("push", _) => true,
        ("in", &[to, STACK_POINTER]) => to != Operand::Register(Y),
        _ => false,
    };
    !function.lines[function.saves().len()..]
        .iter()
        .any(adds_to_stack)
}
