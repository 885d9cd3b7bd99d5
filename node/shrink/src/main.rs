//! `tacit-shrink [NAME]... < in.s > out.s` turns repeated runs of AVR instructions into shared routines.
//!
//! LLVM has neither an outliner for the AVR nor GCC's `-mcall-prologues`, and a sixth of what it emits saves
//! and restores registers. A shared run costs up to 10 cycles and 2 bytes of stack, so interrupts, inline
//! assembly, and every function whose symbol contains a `NAME` are left alone.

mod outline;
mod piece;

use std::io::{self, Write};

fn main() -> io::Result<()> {
    let spared: Vec<String> = std::env::args().skip(1).collect();
    io::stdout().write_all(shrink(&io::read_to_string(io::stdin())?, &spared).as_bytes())
}

fn shrink(assembly: &str, spared: &[String]) -> String {
    outline::outline(piece::parse(assembly, spared))
}

#[cfg(test)]
mod tests {
    use super::shrink;

    /// Six functions with this body, whose lines are split by `/`, shrunk.
    fn six(body: &str, spared: &str) -> String {
        let body = body
            .replace('/', "\n\t")
            .replace(' ', "\t")
            .replace(",\t", ", ");
        let functions =
            (0..6).map(|n| format!("\t.type\tfun{n},@function\nfun{n}:\n\t{body}\n\tsleep\n"));
        shrink(&functions.collect::<String>(), &[spared.to_owned()])
            .replace("\n\t", "/")
            .replace('\t', " ")
    }

    const SUM: &str = "add r24, r20/adc r25, r21/adc r22, r18/adc r23, r19";

    #[test]
    fn a_repeated_run_becomes_a_routine() {
        let shrunk = six(SUM, "other");
        assert_eq!(shrunk.matches("/call __shared_0/sleep").count(), 6);
        assert!(shrunk.contains(&format!("__shared_0:/{SUM}/ret")));
    }

    #[test]
    fn a_final_call_finds_the_stack_as_it_was() {
        assert!(six(&format!("{SUM}/call work"), "other").contains(&format!(":/{SUM}/jmp work")));
    }

    #[test]
    fn a_prologue_returns_through_z_and_an_epilogue_is_jumped_to() {
        let pushes = "push r14/push r15/push r16/push r17";
        assert!(six(pushes, "other").contains(&format!(":/pop r31/pop r30/{pushes}/ijmp")));
        assert_eq!(
            six("pop r17/pop r16/pop r15/ret", "other")
                .matches("/jmp __shared_0")
                .count(),
            6
        );
    }

    #[test]
    fn what_must_stay_in_place_does() {
        let bodies = [
            format!(";APP/{SUM}/;NO_APP"),
            "sleep/push r14/push r15/push r16/push r17".to_owned(),
            "pop r17/pop r16/pop r15/pop r14".to_owned(),
            "sbrc r24, 0/lds r24, place/inc r24".to_owned(),
        ];
        for body in bodies {
            assert!(!six(&body, "other").contains("__shared"), "{body}");
        }
        assert!(!six(SUM, "fun").contains("__shared"));
    }
}
