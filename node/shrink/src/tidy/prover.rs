//! Decides whether an edit leaves a function acting as before.
//!
//! The old lines and the new are both run from what is known to hold where they start. They must
//! branch on the same condition, and then reach the same line with equal values in all that is live
//! there. Memory and I/O are always live.

use std::collections::HashSet;

use super::function::{Edit, Function};
use super::instruction::{Instruction, ZERO};
use super::liveness::Signatures;
use super::state::{Places, State, WORLD};
use super::value::{Condition, FALSE, Values};

/// How many lines the old code may run past an edit's end, to catch up with a jump of the new.
const CATCH_UP_LINES: usize = 12;

/// Where a path has got to.
#[derive(Clone)]
struct Arrival {
    line: usize,
    state: State,
}

/// It holds for one version of a function, and must be made anew after each edit.
pub struct Prover<'p, 'a> {
    pub function: &'p Function<'a>,
    values: Values<'a>,
    /// What holds before each line, on every path. `None` if no path leads there.
    facts: Vec<Option<State>>,
    live: Vec<Places>,
    may_write: Places,
    targets: HashSet<usize>,
    loop_starts: HashSet<usize>,
}

impl<'p, 'a> Prover<'p, 'a> {
    pub fn new(function: &'p Function<'a>, signatures: &Signatures<'a>) -> Self {
        let backward_jumps = function.jumps().filter(|(from, to)| to <= from);
        let mut prover = Self {
            function,
            values: Values::default(),
            facts: Vec::new(),
            live: signatures.live(function),
            may_write: signatures.may_write(function),
            targets: function.jumps().map(|(_, to)| to).collect(),
            loop_starts: backward_jumps.map(|(_, to)| to).collect(),
        };
        if !prover.find_facts(signatures, true) {
            prover.find_facts(signatures, false);
        }
        prover
    }

    /// Nothing is known at the start of a loop, but perhaps that [`ZERO`] is 0. `false` if that was
    /// assumed, and a path does not bear it out.
    fn find_facts(&mut self, signatures: &Signatures<'a>, assume_zero: bool) -> bool {
        let values = &mut self.values;
        self.facts = vec![None; self.function.lines.len() + 1];
        for &start in &self.loop_starts {
            let state = State::unknown(values);
            self.facts[start] = Some(match assume_zero {
                true => state.with_zero_register(),
                false => state,
            });
        }
        self.facts[0].get_or_insert_with(|| State::unknown(values).with_zero_register());

        for (at, line) in self.function.lines.iter().enumerate() {
            let Some(mut state) = self.facts[at].clone() else {
                continue;
            };
            state.run(&line.instruction, values);
            if line.is_call() {
                state.forget(signatures.of_line(line).writes | (1 << WORLD), values);
            }
            let condition = state.condition(&line.instruction, values);
            let conditions = [condition.map(Condition::opposite), condition];

            for (next, condition) in self.function.successors(at).zip(conditions) {
                let mut state = state.clone();
                state.known = condition.or(state.known);
                if self.loop_starts.contains(&next) {
                    if assume_zero && state.value(ZERO) != FALSE {
                        return false;
                    }
                } else if let Some(other) = &mut self.facts[next] {
                    other.merge(&state, values);
                } else {
                    self.facts[next] = Some(state);
                }
            }
        }
        true
    }

    pub fn facts(&self, at: usize) -> Option<&State> {
        self.facts[at].as_ref()
    }

    /// One past the last line that an edit from `start` can cover.
    pub fn furthest_end(&self, start: usize) -> usize {
        let is_inside = |&at: &usize| {
            self.function.may_edit(at) && (at == start || !self.targets.contains(&at))
        };
        let lines = start..self.function.lines.len();
        start + lines.take_while(is_inside).count()
    }

    pub fn accepts(&mut self, edit: &Edit<'a>) -> bool {
        let (start, end) = (edit.lines.start, edit.lines.end);
        if end > self.furthest_end(start) {
            return false;
        }
        let Some(mut state) = self.facts[start].clone() else {
            // Lines that never run can go.
            return edit.replacement.is_empty();
        };
        state.written = 0;

        let is_allowed = |instruction: &Instruction| {
            // A jump into the edit has nowhere to land, and a new loop would undo the facts.
            let may_land = |to: usize| to >= end || (to <= start && self.loop_starts.contains(&to));
            instruction.exists() && instruction.target().is_none_or(may_land)
        };
        if !edit.replacement.iter().all(is_allowed) {
            return false;
        }

        let old = &self.function.lines[edit.lines.clone()];
        let old = Vec::from_iter(old.iter().map(|line| &line.instruction));
        let new = Vec::from_iter(&edit.replacement);
        self.cases(&old, &state).into_iter().all(|case| {
            let old = self.run(&old, case.clone(), end);
            let new = self.run(&new, case, end);
            old.zip(new)
                .is_some_and(|(old, new)| self.catches_up(old, &new))
        })
    }

    /// `state` once for each way that the first branch among `instructions` can go.
    fn cases(&mut self, instructions: &[&Instruction<'a>], state: &State) -> Vec<State> {
        let mut running = state.clone();
        for instruction in instructions {
            running.run(instruction, &mut self.values);
            if let Some(condition) = running.condition(instruction, &self.values)
                && state.decides(condition).is_none()
            {
                let given = |condition| {
                    let mut state = state.clone();
                    state.known = Some(condition);
                    state
                };
                return vec![given(condition), given(condition.opposite())];
            }
        }
        vec![state.clone()]
    }

    /// Runs to the first jump that is taken, or to the line `end`. `None` if a branch could go both
    /// ways.
    fn run(&mut self, code: &[&Instruction<'a>], mut state: State, end: usize) -> Option<Arrival> {
        for instruction in code {
            state.run(instruction, &mut self.values)?;
            let is_taken = match state.condition(instruction, &self.values) {
                Some(condition) => state.decides(condition)?,
                None => true,
            };
            if let Some(line) = instruction.target().filter(|_| is_taken) {
                return Some(Arrival { line, state });
            }
        }
        Some(Arrival { line: end, state })
    }

    /// `from`, and then each line that is sure to follow it.
    fn onward(&mut self, from: Arrival) -> Vec<Arrival> {
        let function = self.function;
        let step = |Arrival { line, state }: &Arrival| {
            let instruction = &function.lines.get(*line)?.instruction;
            function.may_edit(*line).then_some(())?;
            self.run(&[instruction], state.clone(), line + 1)
        };
        std::iter::successors(Some(from), step)
            .take(CATCH_UP_LINES)
            .collect()
    }

    fn catches_up(&mut self, old: Arrival, new: &Arrival) -> bool {
        let live = self.live[new.line];
        let has_caught_up =
            |old: &Arrival| old.line == new.line && old.state.agrees_with(&new.state, live);
        if new.state.written & !self.may_write != 0 {
            return false;
        }
        if old.line == new.line {
            return has_caught_up(&old);
        }
        self.onward(old).iter().any(has_caught_up)
    }

    /// The lines that are sure to run after the jump at line `at`, if it is taken.
    pub fn lines_after_jump(&mut self, at: usize) -> Vec<usize> {
        let instruction = &self.function.lines[at].instruction;
        let (Some(line), Some(mut state)) = (instruction.target(), self.facts[at].clone()) else {
            return Vec::new();
        };
        state.known = state.condition(instruction, &self.values).or(state.known);
        let arrivals = self.onward(Arrival { line, state });
        arrivals.iter().map(|arrival| arrival.line).collect()
    }

    /// What holds after `count` lines from `start`, if they have no jump.
    pub fn state_after(&mut self, start: usize, count: usize) -> Option<State> {
        let mut state = self.facts[start].clone()?;
        for line in self.function.lines.get(start..start + count)? {
            state.run(&line.instruction, &mut self.values)?;
        }
        Some(state)
    }
}
