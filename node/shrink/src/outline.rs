//! Shares the run that saves the most, until none saves anything.

use std::collections::HashSet;
use std::rc::Rc;

use crate::piece::{Piece, Role};

/// Four bytes, or two where the linker finds the routine within 4 KB.
const CALL_BYTES: usize = 3;

/// Equal pieces share one allocation, so that addresses can stand for them.
type Code = Vec<Rc<Piece>>;

/// How a run becomes a routine whose own return address is not in its way.
#[derive(Clone, Copy)]
enum Shape {
    /// It is called, and returns.
    Plain,
    /// It is called, and jumps to the function that the run ended by calling.
    EndsInCall,
    /// It is called, moves its return address to Z before it touches the stack, and returns through
    /// that.
    Prologue,
    /// It is jumped to, and returns for its user.
    Tail,
}

impl Shape {
    fn of(run: &[Rc<Piece>]) -> Option<Self> {
        let (last, body) = run.split_last()?;
        let body_is = |roles: &[Role]| body.iter().all(|piece| roles.contains(&piece.role));
        match last.role {
            Role::Plain if body_is(&[Role::Plain]) => Some(Self::Plain),
            Role::Call if body_is(&[Role::Plain]) => Some(Self::EndsInCall),
            Role::Prologue if body_is(&[Role::Prologue]) => Some(Self::Prologue),
            Role::Return if body_is(&[Role::Plain, Role::Epilogue]) => Some(Self::Tail),
            _ => None,
        }
    }

    /// What the routine needs besides the run.
    fn extra_bytes(self) -> usize {
        match self {
            Self::Plain => 2,
            Self::Prologue => 6,
            Self::EndsInCall | Self::Tail => 0,
        }
    }

    fn routine(self, name: &str, run: &[Rc<Piece>]) -> String {
        let run = text_of(run);
        let body = match self {
            Self::Plain => format!("{run}\tret\n"),
            Self::EndsInCall => run.replace("\tcall\t", "\tjmp\t"),
            Self::Prologue => format!("\tpop\tr31\n\tpop\tr30\n{run}\tijmp\n"),
            Self::Tail => run,
        };
        format!("\t.section\t.text.{name},\"ax\",@progbits\n{name}:\n{body}")
    }

    /// What takes the run's place.
    fn replacement(self, name: &str) -> Piece {
        let (role, instruction) = match self {
            Self::Plain | Self::EndsInCall => (Role::Call, "call"),
            Self::Prologue => (Role::Fixed, "call"),
            Self::Tail => (Role::Return, "jmp"),
        };
        Piece {
            role,
            text: format!("\t{instruction}\t{name}\n"),
            bytes: CALL_BYTES,
        }
    }
}

/// A run of pieces, and all the places that have it.
struct Repeat {
    shape: Shape,
    length: usize,
    /// Ascending, and without overlaps.
    starts: Vec<usize>,
    saved_bytes: usize,
}

impl Repeat {
    /// `None` unless the run can be shared, and that saves something.
    fn new(run: &[Rc<Piece>], starts: &[usize]) -> Option<Self> {
        let shape = Shape::of(run)?;
        let mut starts = starts.to_vec();
        starts.dedup_by(|later, earlier| *later < *earlier + run.len());

        let run_bytes: usize = run.iter().map(|piece| piece.bytes).sum();
        let before = starts.len() * run_bytes;
        let after = starts.len() * CALL_BYTES + run_bytes + shape.extra_bytes();
        (after < before).then(|| Self {
            shape,
            length: run.len(),
            starts,
            saved_bytes: before - after,
        })
    }

    /// The earlier run wins a tie, so that the output does not depend on addresses.
    fn is_better_than(&self, other: &Self) -> bool {
        let order = self.saved_bytes.cmp(&other.saved_bytes);
        let order = order.then_with(|| other.starts.cmp(&self.starts));
        order.then(self.length.cmp(&other.length)).is_gt()
    }
}

pub fn outline(pieces: Vec<Piece>) -> String {
    let mut code = intern(pieces);
    let mut routines = Vec::new();
    while let Some(repeat) = best_repeat(&code) {
        let name = format!("__shared_{}", routines.len());
        routines.push(share(&mut code, &repeat, &name));
    }
    text_of(&code) + &routines.concat()
}

fn intern(pieces: Vec<Piece>) -> Code {
    let mut known = HashSet::new();
    let mut code = Code::new();
    for piece in pieces.into_iter().map(Rc::new) {
        known.insert(piece.clone());
        code.extend(known.get(&piece).cloned());
    }
    code
}

fn text_of(pieces: &[Rc<Piece>]) -> String {
    pieces.iter().map(|piece| piece.text.as_str()).collect()
}

fn best_repeat(code: &Code) -> Option<Repeat> {
    let movable = (0..code.len()).filter(|&start| code[start].role != Role::Fixed);
    let mut best = None;
    search(code, movable.collect(), 1, &mut best);
    best
}

/// Looks at the runs of `length` from `starts`, which agree up to their last piece, and then at
/// longer ones.
fn search(code: &Code, mut starts: Vec<usize>, length: usize, best: &mut Option<Repeat>) {
    let last_piece = |start: &usize| code.get(start + length - 1).map(Rc::as_ptr);
    starts.sort_by_key(last_piece);

    for equal_starts in starts.chunk_by(|a, b| last_piece(a) == last_piece(b)) {
        let &[first_start, _, ..] = equal_starts else {
            continue;
        };
        let run = &code[first_start..][..length];
        if let Some(repeat) = Repeat::new(run, equal_starts)
            && best.as_ref().is_none_or(|best| repeat.is_better_than(best))
        {
            *best = Some(repeat);
        }

        let last_role = run[length - 1].role;
        if matches!(last_role, Role::Plain | Role::Prologue | Role::Epilogue) {
            search(code, equal_starts.to_vec(), length + 1, best);
        }
    }
}

/// Gives the routine's text.
fn share(code: &mut Code, repeat: &Repeat, name: &str) -> String {
    let run = &code[repeat.starts[0]..][..repeat.length];
    let routine = repeat.shape.routine(name, run);
    let replacement = Rc::new(repeat.shape.replacement(name));

    // From the back, so that the earlier starts stay true.
    for &start in repeat.starts.iter().rev() {
        code.splice(start..start + repeat.length, [replacement.clone()]);
    }
    routine
}
