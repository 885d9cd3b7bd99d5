//! Which registers and flags are live at each line: may still be read before they are written.

use std::collections::{HashMap, HashSet};

use super::function::{Function, Line};
use super::instruction::{Z, ZERO};
use super::state::{FLAGS, Places, WORLD, places};
use crate::assembly::is_among;

const ALWAYS_LIVE: Places = (1 << ZERO) | (1 << WORLD);
const Z_PAIR: Places = places(Z, Z + 1);

// The calling convention.
const ARGUMENTS: Places = places(8, 25);
const RESULTS: Places = places(18, 25);
const SCRATCH: Places = 1 | places(18, 27) | Z_PAIR | FLAGS;

/// The C library's routines that take at most eight bytes of arguments.
const SHORT_ROUTINES: &str =
    "__mulsi3 __udivmodhi4 __udivmodsi4 abort memcmp memcpy memmove memset";

/// What passes between a function and its callers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Signature {
    reads: Places,
    /// What it may change, and does not restore.
    pub writes: Places,
    /// Those of `writes` that a caller may read.
    results: Places,
}

pub struct Signatures<'a> {
    by_name: HashMap<&'a str, Signature>,
}

impl<'a> Signatures<'a> {
    /// Those named in `escaping` may also be called from elsewhere than `functions`.
    pub fn of(functions: &[Function<'a>], escaping: &HashSet<&str>) -> Self {
        let at_first = |function: &Function<'a>| {
            let mut signature = Signature::default();
            if escaping.contains(function.name) {
                signature.results = RESULTS;
            }
            (function.name, signature)
        };
        let mut signatures = Self {
            by_name: functions.iter().map(at_first).collect(),
        };

        // What a call lets through depends on `writes`, so those must be whole first.
        for widen in [Self::widen_writes, Self::widen_reads_and_results] {
            loop {
                let before = signatures.by_name.clone();
                for function in functions {
                    widen(&mut signatures, function);
                }
                if signatures.by_name == before {
                    break;
                }
            }
        }
        signatures
    }

    fn widen_writes(&mut self, function: &Function<'a>) {
        // A prologue may become a shared routine, which returns through Z.
        let mut written = if function.saves().is_empty() {
            0
        } else {
            Z_PAIR
        };
        for line in &function.lines {
            written |= self.of_line(line).writes;
        }
        let restored = function.saved() | ALWAYS_LIVE;
        self.by_name.entry(function.name).or_default().writes |= written & !restored;
    }

    fn widen_reads_and_results(&mut self, function: &Function<'a>) {
        let live = self.live(function);
        self.by_name.entry(function.name).or_default().reads |= live[0];
        for (line, live_after) in function.lines.iter().zip(&live[1..]) {
            if let Some(callee) = line.callee().and_then(|name| self.by_name.get_mut(name)) {
                callee.results |= live_after & callee.writes;
            }
        }
    }

    /// A call's is its callee's, or what the convention allows if that is not known.
    pub fn of_line(&self, line: &Line) -> Signature {
        let (reads, writes) = match line.callee() {
            Some(name) if self.by_name.contains_key(name) => return self.by_name[name],
            Some(name) if is_among(name, SHORT_ROUTINES) => (places(18, 25), SCRATCH),
            Some(_) => (ARGUMENTS, SCRATCH),
            None if line.is_call() => (ARGUMENTS | Z_PAIR, SCRATCH),
            None => (line.reads, line.writes),
        };
        Signature {
            reads,
            writes,
            results: writes,
        }
    }

    /// What `function` can change without a caller's surprise.
    pub fn may_write(&self, function: &Function) -> Places {
        self.by_name[function.name].writes | function.saved() | ALWAYS_LIVE
    }

    /// What is live before each line, and after the last.
    pub fn live(&self, function: &Function) -> Vec<Places> {
        let mut uses = Vec::from_iter(function.lines.iter().map(|line| self.of_line(line)));
        for (line, signature) in function.lines.iter().zip(&mut uses) {
            if line.mnemonic() == "ret" {
                signature.reads = self.by_name[function.name].results;
            }
        }
        // What is saved goes back to the caller, whose own liveness covers it.
        uses[..function.saves().len()].fill(Signature::default());

        let mut live = vec![ALWAYS_LIVE; uses.len() + 1];
        loop {
            let before = live.clone();
            for (at, uses) in uses.iter().enumerate().rev() {
                let after = function
                    .successors(at)
                    .fold(0, |all, next| all | live[next]);
                live[at] |= uses.reads | (after & !uses.writes);
            }
            if live == before {
                return live;
            }
        }
    }
}
