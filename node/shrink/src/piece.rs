//! LLVM's assembly as pieces, each marked with how it may be moved.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Labels, directives, branches, I/O and all else that stays where it is.
    Fixed,
    /// It touches neither the stack pointer nor the program counter.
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
    pub kind: Kind,
    /// Whole lines.
    pub text: String,
    pub bytes: usize,
}

/// No interrupt may come between the two halves of the stack pointer, so these lines are one piece.
const SET_STACK_POINTER: &str =
    "\tin\tr0, 63\n\tcli\n\tout\t62, r29\n\tout\t63, r0\n\tout\t61, r28\n";

const PLAIN: &str = "adc add adiw and andi asr bld bst clr com cp cpc cpi dec eor inc ld ldd ldi lds lsl lsr \
    mov movw mul muls neg or ori rol ror sbc sbci sbiw st std sts sub subi swap tst";

pub fn parse(mut rest: &str, spared: &[String]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let (mut is_spared, mut is_inline, mut is_skippable, mut in_prologue) =
        (true, false, false, false);
    while let Some(line) = rest.split_inclusive('\n').next() {
        let text = if rest.starts_with(SET_STACK_POINTER) {
            SET_STACK_POINTER
        } else {
            line
        };
        rest = &rest[text.len()..];
        let mnemonic = text.split_whitespace().next().unwrap_or_default();
        is_inline = mnemonic == ";APP" || (is_inline && mnemonic != ";NO_APP");
        in_prologue &= is_prologue(text);
        let kind = match mnemonic {
            _ if is_spared || is_inline || is_skippable => Kind::Fixed,
            _ if in_prologue => Kind::Prologue,
            _ if text == SET_STACK_POINTER => Kind::Epilogue,
            "pop" => Kind::Epilogue,
            "call" => Kind::Call,
            "ret" => Kind::Return,
            _ if PLAIN.split(' ').any(|plain| plain == mnemonic) => Kind::Plain,
            _ => Kind::Fixed,
        };
        if text.starts_with('\t') && !mnemonic.starts_with(['.', ';']) {
            is_skippable = matches!(mnemonic, "cpse" | "sbic" | "sbis" | "sbrc" | "sbrs");
        }
        if mnemonic.ends_with(':') && !mnemonic.starts_with('.') {
            is_spared = mnemonic.starts_with("__vector_")
                || spared.iter().any(|name| mnemonic.contains(name));
            in_prologue = true;
        }
        let words = if matches!(mnemonic, "call" | "lds" | "sts") {
            2
        } else {
            text.lines().count()
        };
        pieces.push(Piece {
            kind,
            text: for_gnu_assembler(text),
            bytes: 2 * words,
        });
    }
    pieces
}

fn is_prologue(text: &str) -> bool {
    let starts = [
        "\tpush\t",
        "\tin\tr28, 61",
        "\tin\tr29, 62",
        "\tsbiw\tr28",
        "\tsubi\tr28",
        "\tsbci\tr29",
    ];
    text == SET_STACK_POINTER || starts.iter().any(|start| text.starts_with(start))
}

/// LLVM writes a function's alias as `a = pm(b)`, which only its own assembler reads.
fn for_gnu_assembler(text: &str) -> String {
    match text.split_once(" = pm(") {
        Some((alias, target)) => format!("{alias} = {}", target.replace(')', "")),
        None => text.to_owned(),
    }
}
