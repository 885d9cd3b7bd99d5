//! Removes what LLVM's AVR back end leaves behind: dead results, needless copies, and comparisons
//! that are made twice.
//!
//! It [guesses] edits, and makes those that the [`Prover`] accepts. A function with an instruction
//! that the [machine] does not know, as an interrupt's has, stays as it is.

mod function;
mod guesses;
mod instruction;
mod liveness;
mod machine;
mod prover;
mod saves;
mod state;
mod value;

use std::collections::HashSet;
use std::ops::Range;

use self::function::Function;
use self::liveness::Signatures;
use self::prover::Prover;
use crate::assembly::{Kind, Statement};

const FUNCTION_END: &str = ".Lfunc_end";

pub fn tidy(statements: &[Statement]) -> String {
    let (bodies, mut functions): (Vec<_>, Vec<_>) = functions(statements).unzip();
    let escaping = escaping(statements, &bodies);

    // A tidier function asks less of its callers and its callees.
    loop {
        let signatures = Signatures::of(&functions, &escaping);
        let edits = functions
            .iter_mut()
            .map(|function| edit(function, &signatures));
        if edits.sum::<usize>() == 0 {
            break;
        }
    }

    saves::drop_needless(&mut functions, &escaping);

    let mut texts = Vec::from_iter(statements.iter().map(|statement| statement.text.to_owned()));
    for (body, function) in bodies.into_iter().zip(functions).rev() {
        texts.splice(body, [function.to_string()]);
    }
    texts.concat()
}

/// Goes through `function` once, and gives the number of edits.
fn edit<'a>(function: &mut Function<'a>, signatures: &Signatures<'a>) -> usize {
    let mut edits = 0;
    let mut start = 0;
    loop {
        let prover = &mut Prover::new(function, signatures);
        let Some(edit) = (start..function.lines.len()).find_map(|line| {
            let guesses = guesses::at(line, prover);
            guesses.into_iter().find(|edit| prover.accepts(edit))
        }) else {
            return edits;
        };
        start = edit.lines.start;
        function.apply(edit);
        edits += 1;
    }
}

/// Each function that can be tidied, with the statements of its body.
fn functions<'a>(
    statements: &[Statement<'a>],
) -> impl Iterator<Item = (Range<usize>, Function<'a>)> {
    statements.iter().enumerate().filter_map(|(at, symbol)| {
        let name = symbol.label().filter(|_| symbol.kind == Kind::Symbol)?;
        let rest = &statements[at + 1..];
        let length = rest
            .iter()
            .position(|statement| statement.text.starts_with(FUNCTION_END))?;
        Some((
            at + 1..at + 1 + length,
            Function::parse(name, &rest[..length])?,
        ))
    })
}

/// The symbols that are used other than by a call in one of `bodies`: those that are exported, in
/// tables, or called by code that stays as it is.
fn escaping<'a>(statements: &[Statement<'a>], bodies: &[Range<usize>]) -> HashSet<&'a str> {
    let mut symbols = HashSet::new();
    for (at, statement) in statements.iter().enumerate() {
        let is_known_call =
            statement.kind == Kind::Call && bodies.iter().any(|body| body.contains(&at));
        let defines = statement.kind == Kind::Symbol
            || matches!(statement.mnemonic(), ".section" | ".size" | ".type");
        if !is_known_call && !defines {
            symbols.extend(
                statement
                    .text
                    .split(|letter: char| letter.is_whitespace() || "(),".contains(letter)),
            );
        }
    }
    symbols
}
