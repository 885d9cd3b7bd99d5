//! Which runs become routines, and what the proof refuses.

use super::{listing, sparing};
use crate::error::Error;
use crate::{assembly, proof, share};

const SUM: &str = "add r24, r20/adc r25, r21/adc r22, r18/adc r23, r19";
const PUSHES: &str = "push r14/push r15/push r16/push r17";
const POPS: &str = "pop r17/pop r16/pop r15/pop r14";

fn six_functions(body: &str) -> String {
    let function = |number| {
        listing(&format!(
            ".type fun{number},@function/fun{number}:/{body}/sleep"
        ))
    };
    (0..6).map(function).collect()
}

fn share_six(body: &str) -> Result<String, Error> {
    share(&six_functions(body), &sparing(&[], &[]))
}

fn count(assembly: &str, lines: &str) -> usize {
    assembly.matches(&listing(lines)).count()
}

/// Checks `shrunk`, with one routine named `shared`, against `original`.
fn prove(original: &str, shrunk: &str, routine: &str) -> Result<(), Error> {
    let original = listing(&format!("fun:/{original}"));
    let shrunk = listing(&format!(
        "fun:/{shrunk}/.section .text.__shared_0/shared:/{routine}"
    ));
    proof::check(&assembly::parse(&original)?, &shrunk)
}

#[test]
fn a_repeated_run_becomes_a_routine() {
    let shrunk = share_six(SUM).unwrap();
    assert_eq!(count(&shrunk, "call __shared_0/sleep"), 6);
    assert_eq!(count(&shrunk, &format!("__shared_0:/{SUM}/ret")), 1);
}

#[test]
fn a_final_call_finds_the_stack_as_it_was() {
    let shrunk = share_six(&format!("{SUM}/call work")).unwrap();
    assert_eq!(count(&shrunk, &format!("__shared_0:/{SUM}/jmp work")), 1);
}

#[test]
fn a_prologue_returns_through_z() {
    let shrunk = share_six(PUSHES).unwrap();
    let routine = format!("__shared_0:/pop r31/pop r30/{PUSHES}/ijmp");
    assert_eq!(count(&shrunk, &routine), 1);
}

#[test]
fn an_epilogue_is_jumped_to() {
    let shrunk = share_six("pop r17/pop r16/pop r15/ret").unwrap();
    assert_eq!(count(&shrunk, "jmp __shared_0"), 6);
}

#[test]
fn what_must_stay_in_place_does() {
    let bodies = [
        &format!(";APP/{SUM}/;NO_APP"),
        &format!("sleep/{PUSHES}"),
        POPS,
        "push r30/push r31/push r16/push r17",
        "sbrc r24, 0/lds r24, place/inc r24",
    ];
    for body in bodies {
        assert_eq!(share_six(body).unwrap(), six_functions(body));
    }
}

#[test]
fn spared_functions_stay_as_they_are_unless_excepted() {
    let original = six_functions(SUM);
    assert_eq!(share(&original, &sparing(&["fun"], &[])).unwrap(), original);

    let shrunk = share(&original, &sparing(&["fun"], &["0", "1", "2", "3"])).unwrap();
    assert_eq!(count(&shrunk, "call __shared_0"), 4);
}

#[test]
fn a_name_to_spare_must_be_in_use() {
    let result = share(&six_functions(SUM), &sparing(&["renamed"], &[]));
    assert!(matches!(result, Err(Error::NothingToSpare(name)) if name == "renamed"));
}

#[test]
fn unknown_statements_are_refused() {
    for body in [
        "spm",
        ".rept 2",
        ".pushsection .text",
        "here: ret",
        "there = .+2",
    ] {
        let result = share_six(body);
        assert!(matches!(result, Err(Error::UnknownStatement(_))), "{body}");
    }
}

#[test]
fn targets_without_a_label_are_refused() {
    for body in ["brne .+4", "rcall .", "rjmp .LBB0_1+2", "call work-2"] {
        let result = share_six(body);
        assert!(matches!(result, Err(Error::RelativeTarget(_))), "{body}");
    }
}

#[test]
fn the_proof_finds_a_changed_lost_or_added_instruction() {
    let routine = format!("{SUM}/ret");
    assert!(prove(SUM, "call shared", &routine).is_ok());

    let results = [
        prove(SUM, "call shared", &routine.replace("r18", "r17")),
        prove(&format!("{SUM}/inc r24"), "call shared", &routine),
        prove(SUM, "call shared/inc r24", &routine),
        prove(SUM, "jmp shared", &routine),
        prove(SUM, "rjmp shared", &routine),
    ];
    for result in results {
        assert!(matches!(result, Err(Error::Differs { .. })), "{result:?}");
    }
}

#[test]
fn the_proof_finds_the_right_instructions_in_the_wrong_place() {
    let called = |before: &str, run: &str, routine: &str| {
        prove(
            &format!("{before}/{run}"),
            &format!("{before}/call shared"),
            routine,
        )
    };
    let results = [
        called("nop", POPS, &format!("{POPS}/ret")),
        called("nop", "brne .LBB0_1", "brne .LBB0_1/ret"),
        called("nop", SUM, SUM),
        called("sbrc r24, 0", SUM, &format!("{SUM}/ret")),
        called(";APP", SUM, &format!("{SUM}/ret")),
        called(
            "ldi r30, 1",
            PUSHES,
            &format!("pop r31/pop r30/{PUSHES}/ijmp"),
        ),
    ];
    for result in results {
        assert!(
            matches!(result, Err(Error::UnsoundRoutine { .. })),
            "{result:?}"
        );
    }
}
