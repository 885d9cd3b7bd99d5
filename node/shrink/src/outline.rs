//! Shares the run that saves the most, until none saves anything.

use std::rc::Rc;

use crate::piece::{Kind, Piece};

/// Four bytes, or two where the linker finds the routine within 4 KB.
const CALL_BYTES: usize = 3;

#[derive(Default)]
struct Run {
    length: usize,
    /// Ascending, and without overlaps.
    starts: Vec<usize>,
    saving: usize,
}

pub fn outline(pieces: Vec<Piece>) -> String {
    // Equal pieces share one allocation, so that addresses can stand for them.
    let mut known = std::collections::HashSet::<Rc<Piece>>::new();
    let mut code = Vec::new();
    for piece in pieces.into_iter().map(Rc::new) {
        known.insert(piece.clone());
        code.extend(known.get(&piece).cloned());
    }
    for number in 0.. {
        let mut best = Run::default();
        let movable = (0..code.len()).filter(|&start| code[start].kind != Kind::Fixed);
        search(&code, movable.collect(), 1, &mut best);
        if best.saving == 0 {
            break;
        }
        share(&mut code, &best, &format!("__shared_{number}"));
    }
    code.iter().map(|piece| piece.text.as_str()).collect()
}

/// Looks at the runs of `length` from `starts`, which agree up to their last piece, and then at longer ones.
fn search(code: &[Rc<Piece>], mut starts: Vec<usize>, length: usize, best: &mut Run) {
    let last = |start: &usize| code.get(start + length - 1).map(Rc::as_ptr);
    starts.sort_by_key(last);
    for same in starts
        .chunk_by(|a, b| last(a) == last(b))
        .filter(|same| same.len() > 1)
    {
        let run = &code[same[0]..][..length];
        if let Some(extra_bytes) = extra_bytes(run) {
            let mut starts = same.to_vec();
            starts.dedup_by(|later, earlier| *later < *earlier + length);
            let bytes: usize = run.iter().map(|piece| piece.bytes).sum();
            let saving = (starts.len() * bytes)
                .saturating_sub(starts.len() * CALL_BYTES + bytes + extra_bytes);
            // The earlier run wins a tie, so that the output does not depend on addresses.
            if (saving, &best.starts, length) > (best.saving, &starts, best.length) {
                *best = Run {
                    length,
                    starts,
                    saving,
                };
            }
        }
        if matches!(
            run[length - 1].kind,
            Kind::Plain | Kind::Prologue | Kind::Epilogue
        ) {
            search(code, same.to_vec(), length + 1, best);
        }
    }
}

/// What a routine needs besides `run`, if it can be one. Its own return address must not be in the way.
fn extra_bytes(run: &[Rc<Piece>]) -> Option<usize> {
    let (last, body) = run.split_last()?;
    let all = |kinds: &[Kind]| body.iter().all(|piece| kinds.contains(&piece.kind));
    match last.kind {
        Kind::Plain if all(&[Kind::Plain]) => Some(2),
        Kind::Call if all(&[Kind::Plain]) => Some(0),
        Kind::Prologue if all(&[Kind::Prologue]) => Some(6),
        Kind::Return if all(&[Kind::Plain, Kind::Epilogue]) => Some(0),
        _ => None,
    }
}

fn share(code: &mut Vec<Rc<Piece>>, run: &Run, name: &str) {
    let pieces = &code[run.starts[0]..][..run.length];
    let body: String = pieces.iter().map(|piece| piece.text.as_str()).collect();
    let (kind, instruction, body) = match pieces[run.length - 1].kind {
        Kind::Return => (Kind::Return, "jmp", body),
        Kind::Prologue => (
            Kind::Fixed,
            "call",
            format!("\tpop\tr31\n\tpop\tr30\n{body}\tijmp\n"),
        ),
        Kind::Call => (Kind::Call, "call", body.replace("\tcall\t", "\tjmp\t")),
        _ => (Kind::Call, "call", body + "\tret\n"),
    };
    let user = Rc::new(Piece {
        kind,
        text: format!("\t{instruction}\t{name}\n"),
        bytes: CALL_BYTES,
    });
    // Sections keep their order, so the routine lands beside its middle user.
    let routine =
        format!("\t.pushsection\t.text.{name},\"ax\",@progbits\n{name}:\n{body}\t.popsection\n");
    let routine = Rc::new(Piece {
        kind: Kind::Fixed,
        text: routine,
        bytes: 0,
    });
    let middle = run.starts[run.starts.len() / 2];
    let function = code[..middle]
        .iter()
        .rposition(|piece| piece.text.starts_with("\t.type"))
        .unwrap_or(0);
    for &start in run.starts.iter().rev() {
        code.splice(start..start + run.length, [user.clone()]);
    }
    let removed = run.starts.iter().filter(|&&start| start < function).count() * (run.length - 1);
    code.insert(function - removed, routine);
}
