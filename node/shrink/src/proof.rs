//! Checks the output text against the compiler's, without the help of the code that wrote it.
//!
//! Each use of a routine is replaced by the routine's body again. The result must be the compiler's
//! text, statement for statement. And each body must act at a distance as it did in place:
//!
//! | Used by | Routine | Why it acts the same |
//! |---|---|---|
//! | `call` | plain, `ret` | Neither `call` nor `ret` changes a register or a flag |
//! | `call` | plain, `jmp f` | `f` finds the stack and the return address that `call f` gave it |
//! | `call` | pops of Z, prologue, `ijmp` | The stack is as it was, and Z holds no argument |
//! | `jmp` | plain or stack, `ret` | A jump changes nothing but the place |

use std::collections::HashMap;

use crate::assembly::{self, Kind, Statement};
use crate::error::Error;

/// The routines follow all other code, each in a section of its own.
const ROUTINE_START: &str = "\t.section\t.text.__shared_";

pub fn check(original: &[Statement], shrunk: &str) -> Result<(), Error> {
    let mut parts = shrunk.split(ROUTINE_START);
    let code = assembly::parse(parts.next().unwrap_or_default())?;
    let mut routines = HashMap::new();
    for part in parts {
        let (_section, definition) = part.split_once('\n').unwrap_or_default();
        let (name, body) = definition.split_once(":\n").unwrap_or_default();
        routines.insert(name, assembly::parse(body)?);
    }

    let mut expansion = Expansion {
        routines: &routines,
        original,
        matched: 0,
    };
    for statement in &code {
        expansion.take(statement)?;
    }
    expansion.expect("")
}

struct Expansion<'a> {
    routines: &'a HashMap<&'a str, Vec<Statement<'a>>>,
    original: &'a [Statement<'a>],
    /// How many of the original statements the expansion has given so far.
    matched: usize,
}

impl Expansion<'_> {
    fn take(&mut self, statement: &Statement) -> Result<(), Error> {
        match statement.mnemonic() {
            "call" => self.call(statement.target()),
            "jmp" => self.jump(statement.target()),
            _ => self.expect(statement.text),
        }
    }

    fn call(&mut self, name: &str) -> Result<(), Error> {
        let Some(routine) = self.routines.get(name) else {
            return self.expect(&format!("\tcall\t{name}\n"));
        };
        self.check_place(name)?;

        let is_plain = |statement: &Statement| statement.kind == Kind::Plain;
        match routine.as_slice() {
            [body @ .., last] if last.kind == Kind::Return => {
                self.expect_body(name, body, is_plain)
            }
            [body @ .., last] if last.mnemonic() == "jmp" => {
                self.expect_body(name, body, is_plain)?;
                self.call(last.target())
            }
            [high, low, body @ .., last]
                if high.text == "\tpop\tr31\n"
                    && low.text == "\tpop\tr30\n"
                    && last.mnemonic() == "ijmp" =>
            {
                if !self.is_in_prologue() {
                    return Err(unsound(name, "it overwrites Z, which may be in use"));
                }
                self.expect_body(name, body, |statement| statement.fits_prologue())
            }
            _ => Err(unsound(name, "it does not return")),
        }
    }

    fn jump(&mut self, name: &str) -> Result<(), Error> {
        let Some(routine) = self.routines.get(name) else {
            return self.expect(&format!("\tjmp\t{name}\n"));
        };
        self.check_place(name)?;

        match routine.split_last() {
            Some((last, body)) if last.kind == Kind::Return || last.mnemonic() == "jmp" => {
                let may_move =
                    |statement: &Statement| matches!(statement.kind, Kind::Plain | Kind::Stack);
                self.expect_body(name, body, may_move)?;
                self.take(last)
            }
            _ => Err(unsound(name, "it does not return")),
        }
    }

    /// The original statements that have been matched, the latest first.
    fn earlier(&self) -> impl Iterator<Item = &Statement<'_>> {
        self.original[..self.matched].iter().rev()
    }

    /// Checks that a routine may be used here.
    fn check_place(&self, name: &str) -> Result<(), Error> {
        let last_instruction = self.earlier().find(|statement| statement.is_instruction());
        if last_instruction.is_some_and(|instruction| instruction.kind == Kind::Skip) {
            return Err(unsound(name, "a skip would pass over all of it"));
        }

        let mut kinds = self.earlier().map(|statement| statement.kind);
        let last_marker = kinds.find(|kind| matches!(kind, Kind::InlineStart | Kind::InlineEnd));
        if last_marker == Some(Kind::InlineStart) {
            return Err(unsound(name, "inline assembly may count its cycles"));
        }
        Ok(())
    }

    fn is_in_prologue(&self) -> bool {
        let before = self.earlier().find(|statement| !statement.fits_prologue());
        before.is_some_and(|statement| statement.kind == Kind::Symbol)
    }

    fn expect_body(
        &mut self,
        name: &str,
        body: &[Statement],
        may_move: impl Fn(&Statement) -> bool,
    ) -> Result<(), Error> {
        for statement in body {
            if !may_move(statement) {
                return Err(unsound(
                    name,
                    "it holds an instruction that must stay in place",
                ));
            }
            self.expect(statement.text)?;
        }
        Ok(())
    }

    /// Matches the next original statement. After the last, that is the empty text.
    fn expect(&mut self, found: &str) -> Result<(), Error> {
        let next = self.original.get(self.matched);
        let expected = next.map_or("", |statement| statement.text);
        if found != expected {
            return Err(Error::Differs {
                expected: expected.trim().to_owned(),
                found: found.trim().to_owned(),
            });
        }
        self.matched += 1;
        Ok(())
    }
}

fn unsound(routine: &str, reason: &'static str) -> Error {
    Error::UnsoundRoutine {
        routine: routine.to_owned(),
        reason,
    }
}
