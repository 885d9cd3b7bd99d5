//! What each statement of LLVM's AVR assembly does. Anything that is not listed here is refused.

use crate::error::Error;

/// No interrupt may come between the two halves of the stack pointer, so these lines are one
/// statement.
const SET_STACK_POINTER: &str = "\
    \tin\tr0, 63\n\
    \tcli\n\
    \tout\t62, r29\n\
    \tout\t63, r0\n\
    \tout\t61, r28\n";

/// How the other instructions of a prologue start. None of them touches Z, which is r31:r30.
const PROLOGUE: [&str; 6] = [
    "\tpush\t",
    "\tin\tr28, 61",
    "\tin\tr29, 62",
    "\tsbiw\tr28,",
    "\tsubi\tr28,",
    "\tsbci\tr29,",
];

const PLAIN: &str = "adc add adiw and andi asr bld bst clr com cp cpc cpi dec eor inc ld ldd ldi \
    lds lsl lsr mov movw mul muls neg or ori rol ror sbc sbci sbiw st std sts sub subi swap tst";

const SKIPS: &str = "cpse sbic sbis sbrc sbrs";

const JUMPS: &str = "brcc brcs breq brge brhc brhs brid brie brlo brlt brmi brne brpl brsh brtc \
    brts brvc brvs jmp rcall rjmp";

const OTHER_INSTRUCTIONS: &str = "cbi clc cli clt fmul fmuls fmulsu icall ijmp in lpm mulsu nop \
    out push reti sbi sec sei set sleep wdr";

/// None of these repeats, hides or rewrites the code that follows it.
const DIRECTIVES: &str = ".ascii .asciz .byte .file .globl .hidden .ident .long .p2align .quad \
    .section .short .size .text .type .weak .zero";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The label of a function or of data.
    Symbol,
    InlineStart,
    InlineEnd,
    /// Any other line that is no instruction.
    Directive,
    /// It touches neither the stack pointer nor the program counter, and so acts the same anywhere.
    Plain,
    /// A `pop`, or the lines that set the stack pointer.
    Stack,
    Call,
    Return,
    /// It may skip the next instruction.
    Skip,
    /// Jumps, I/O and all other instructions.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statement<'a> {
    pub kind: Kind,
    /// Whole lines.
    pub text: &'a str,
}

impl<'a> Statement<'a> {
    pub fn mnemonic(&self) -> &'a str {
        self.text.split_whitespace().next().unwrap_or_default()
    }

    /// Where a call or a jump goes.
    pub fn target(&self) -> &'a str {
        self.text.split_whitespace().nth(1).unwrap_or_default()
    }

    pub fn label(&self) -> Option<&'a str> {
        let is_label = matches!(self.kind, Kind::Symbol | Kind::Directive);
        self.text.trim().strip_suffix(':').filter(|_| is_label)
    }

    pub fn is_instruction(&self) -> bool {
        !matches!(
            self.kind,
            Kind::Symbol | Kind::InlineStart | Kind::InlineEnd | Kind::Directive
        )
    }

    /// Whether it saves a register or makes a stack frame, if it stands at the start of a function.
    pub fn fits_prologue(&self) -> bool {
        let saves_z = self.mnemonic() == "push" && matches!(self.target(), "r30" | "r31");
        let is_listed = PROLOGUE.iter().any(|start| self.text.starts_with(start));
        self.text == SET_STACK_POINTER || (is_listed && !saves_z)
    }

    /// The flash that an instruction takes.
    pub fn bytes(&self) -> usize {
        match self.mnemonic() {
            "call" | "jmp" | "lds" | "sts" => 4,
            _ => 2 * self.text.lines().count(),
        }
    }
}

/// LLVM writes a function's alias as `a = pm(b)`, which only its own assembler reads.
pub fn for_gnu_assembler(assembly: &str) -> String {
    let translate = |line: &str| match line.split_once(" = pm(") {
        Some((alias, target)) => format!("{alias} = {}\n", target.trim_end_matches(')')),
        None => format!("{line}\n"),
    };
    assembly.lines().map(translate).collect()
}

pub fn parse(assembly: &str) -> Result<Vec<Statement<'_>>, Error> {
    let mut statements = Vec::new();
    let mut rest = assembly;
    while let Some(line) = rest.split_inclusive('\n').next() {
        let statement = if rest.starts_with(SET_STACK_POINTER) {
            Statement {
                kind: Kind::Stack,
                text: SET_STACK_POINTER,
            }
        } else {
            Statement {
                kind: kind_of(line)?,
                text: line,
            }
        };
        rest = &rest[statement.text.len()..];
        statements.push(statement);
    }
    Ok(statements)
}

fn kind_of(line: &str) -> Result<Kind, Error> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let kind = match words[..] {
        [] => Kind::Directive,
        [";APP"] => Kind::InlineStart,
        [";NO_APP"] => Kind::InlineEnd,
        [comment, ..] if comment.starts_with(';') => Kind::Directive,
        [label] if label.starts_with(".L") && label.ends_with(':') => Kind::Directive,
        [label] if label.ends_with(':') => Kind::Symbol,
        [_alias, "=", value] if !is_relative(value) => Kind::Directive,
        [name, ..] if is_among(name, DIRECTIVES) => Kind::Directive,

        [name, target] if (name == "call" || is_among(name, JUMPS)) && is_relative(target) => {
            return Err(Error::RelativeTarget(words.join(" ")));
        }
        ["call", _] => Kind::Call,
        ["ret"] => Kind::Return,
        ["pop", _] => Kind::Stack,
        [name, _] if is_among(name, JUMPS) => Kind::Other,
        [name, ..] if is_among(name, PLAIN) => Kind::Plain,
        [name, ..] if is_skip(name) => Kind::Skip,
        [name, ..] if is_among(name, OTHER_INSTRUCTIONS) => Kind::Other,
        _ => return Err(Error::UnknownStatement(words.join(" "))),
    };
    Ok(kind)
}

pub fn is_skip(mnemonic: &str) -> bool {
    is_among(mnemonic, SKIPS)
}

pub fn is_among(name: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

/// As in `.+4` or `label-2`.
fn is_relative(target: &str) -> bool {
    target == "." || target.contains(['+', '-'])
}
