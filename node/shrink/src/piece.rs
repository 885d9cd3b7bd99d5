//! Marks each statement with how it may be moved.

use crate::assembly::{Kind, Statement};
use crate::error::Error;

const INTERRUPT_PREFIX: &str = "__vector_";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Labels, directives, branches, I/O and all else that stays where it is.
    Fixed,
    Plain,
    /// It moves the stack pointer at the start of a function, where Z holds nothing yet.
    Prologue,
    /// It moves the stack pointer on the way out.
    Epilogue,
    Call,
    Return,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    pub role: Role,
    /// Whole lines.
    pub text: String,
    pub bytes: usize,
}

/// The functions whose cycles count, by parts of their symbols.
pub struct Spared {
    pub names: Vec<String>,
    pub exceptions: Vec<String>,
}

impl Spared {
    fn includes(&self, symbol: &str) -> bool {
        let has_any = |parts: &[String]| parts.iter().any(|part| symbol.contains(part));
        symbol.starts_with(INTERRUPT_PREFIX) || (has_any(&self.names) && !has_any(&self.exceptions))
    }

    /// A name that fits nothing has probably changed in the source.
    fn check_names(&self, statements: &[Statement]) -> Result<(), Error> {
        for name in &self.names {
            let has_name = |statement: &Statement| {
                statement.kind == Kind::Symbol && statement.text.contains(name)
            };
            if !statements.iter().any(has_name) {
                return Err(Error::NothingToSpare(name.clone()));
            }
        }
        Ok(())
    }
}

pub fn pieces(statements: &[Statement], spared: &Spared) -> Result<Vec<Piece>, Error> {
    spared.check_names(statements)?;

    let mut pieces = Vec::new();
    let mut is_spared = true;
    let mut is_inline = false;
    let mut in_prologue = false;
    let mut follows_skip = false;
    for statement in statements {
        if !statement.fits_prologue() {
            in_prologue = false;
        }
        let role = match statement.kind {
            _ if is_spared || is_inline || follows_skip => Role::Fixed,
            _ if in_prologue => Role::Prologue,
            Kind::Plain => Role::Plain,
            Kind::Stack => Role::Epilogue,
            Kind::Call => Role::Call,
            Kind::Return => Role::Return,
            _ => Role::Fixed,
        };
        pieces.push(Piece {
            role,
            text: statement.text.to_owned(),
            bytes: statement.bytes(),
        });

        match statement.kind {
            Kind::Symbol => {
                is_spared = spared.includes(statement.text);
                in_prologue = true;
            }
            Kind::InlineStart => is_inline = true,
            Kind::InlineEnd => is_inline = false,
            Kind::Directive => {}
            instruction => follows_skip = instruction == Kind::Skip,
        }
    }
    Ok(pieces)
}
