//! Orders the functions so that most calls stay within 4 KB, where the linker makes them two bytes
//! shorter and a cycle quicker.
//!
//! No code moves. Each function has a section, and the linker keeps sections in the order in which
//! they are first named, so a list of their names goes in front.

use std::collections::HashMap;

use crate::assembly::Statement;

/// Of `rcall` and `rjmp` in bytes, less a margin for the calls in between that stay long.
const REACH: usize = 4_096 - 100;

/// Most calls end up as short ones.
const CALL_BYTES: usize = 2;

/// How many other orders are tried.
const TRIALS_PER_SECTION: usize = 1_000;

/// At first an order is kept even if it has this many more long calls, so that the search does not
/// stop at the first that is hard to improve.
const FIRST_SLACK: usize = 8;

struct Call {
    from: usize,
    /// Within the section `from`.
    offset: usize,
    /// `None` for the C library, which follows all sections.
    to: Option<usize>,
}

struct Sections<'a> {
    /// Each one's name and flags, and its size.
    list: Vec<(&'a str, usize)>,
    calls: Vec<Call>,
}

/// The lines to put before `statements`.
pub fn section_list(statements: &[Statement]) -> String {
    let sections = Sections::of(statements);
    let line = |section: usize| format!("\t.section\t{}\n", sections.list[section].0);
    sections.best_order().into_iter().map(line).collect()
}

impl<'a> Sections<'a> {
    fn of(statements: &[Statement<'a>]) -> Self {
        let mut list = Vec::new();
        let mut symbols = HashMap::new();
        let mut calls = Vec::new();
        for statement in statements {
            if statement.mnemonic() == ".section" && statement.target().starts_with(".text.") {
                list.push((statement.target(), 0));
            }
            let Some(section) = list.len().checked_sub(1) else {
                continue;
            };
            let bytes = &mut list[section].1;
            if let Some(label) = statement.label() {
                symbols.insert(label, section);
            } else if matches!(statement.mnemonic(), "call" | "jmp") {
                calls.push((section, *bytes, statement.target()));
                *bytes += CALL_BYTES;
            } else if statement.is_instruction() {
                *bytes += statement.bytes();
            }
        }

        let calls = calls.into_iter().map(|(from, offset, target)| Call {
            from,
            offset,
            to: symbols.get(target).copied(),
        });
        Self {
            list,
            calls: calls.collect(),
        }
    }

    fn best_order(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.list.len());
        let trials = TRIALS_PER_SECTION * order.len();
        // Seeded, so that a build gives the same image each time.
        let mut rng = fastrand::Rng::with_seed(1);
        let mut long_calls = self.long_calls(&order);
        for trials_left in (0..trials).rev() {
            let mut other = order.clone();
            let moved = other.remove(rng.usize(..other.len()));
            other.insert(rng.usize(..=other.len()), moved);

            let slack = rng.usize(..=FIRST_SLACK * trials_left / trials);
            let other_long_calls = self.long_calls(&other);
            if other_long_calls <= long_calls + slack {
                order = other;
                long_calls = other_long_calls;
            }
        }
        order
    }

    fn long_calls(&self, order: &[usize]) -> usize {
        let mut starts = vec![0; order.len()];
        let mut end = 0;
        for &section in order {
            starts[section] = end;
            end += self.list[section].1;
        }
        let is_long = |call: &&Call| {
            let target = call.to.map_or(end, |section| starts[section]);
            target.abs_diff(starts[call.from] + call.offset) >= REACH
        };
        self.calls.iter().filter(is_long).count()
    }
}
