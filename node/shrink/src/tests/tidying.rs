//! What is tidied, what is left, and where branches and functions end up.

use super::{function, listing};
use crate::{assembly, placement, reach, tidy};

fn tidied(assembly: &str) -> String {
    tidy::tidy(&assembly::parse(assembly).unwrap())
}

/// Both are bodies of an exported function `f`, less its `ret`.
#[track_caller]
fn assert_becomes(before: &str, after: &str) {
    let exported = |body| listing(".globl f") + &function("f", &format!("{body}/ret"));
    assert_eq!(tidied(&exported(before)), exported(after));
}

#[test]
fn a_comparison_is_not_made_twice() {
    assert_becomes(
        "ldi r26, 1/cp r24, r22/brlo .L1/mov r26, r1/.L1:/andi r26, 1/cpi r26, 0/brne .L2/wdr/.L2:",
        "cp r24, r22/brlo .L3.f/wdr/.L3.f:",
    );
    assert_becomes(
        ".L1:/sbiw r24, 1/cp r24, r1/cpc r25, r1/breq .L2/rjmp .L1/.L2:",
        ".L0.f:/sbiw r24, 1/brne .L0.f",
    );
}

#[test]
fn needless_copies_go() {
    assert_becomes("ldi r26, 0/std Z+1, r26", "std Z+1, r1");
    assert_becomes("movw r30, r24/adiw r30, 1/movw r24, r30", "adiw r24, 1");
}

#[test]
fn what_the_world_may_notice_stays() {
    let bodies = [
        "lds r26, 198/lds r26, 198",
        "sts 198, r24/sts 198, r24",
        ";APP/mov r26, r26/;NO_APP",
        "sbrc r24, 0/mov r26, r24/wdr",
        // X has no displacement.
        "movw r30, r26/ldd r24, Z+1",
        "ldi r26, 0/reti",
    ];
    for body in bodies {
        assert_becomes(body, body);
    }
}

#[test]
fn a_register_is_saved_only_for_a_caller_that_needs_it() {
    let callee = "push r16/push r17/ld r16, Z/ld r17, Z/pop r17/pop r16/ret";
    let caller = |before| format!(".L1:/{before}/call callee/st X, r17/rjmp .L1");
    let program = |before| function("main", &caller(before)) + &function("callee", callee);

    let saves_one = function("callee", "push r17/ld r16, Z/ld r17, Z/pop r17/ret");
    assert!(tidied(&program("wdr")).ends_with(&saves_one));

    // An argument on the stack, and a caller that cannot be seen.
    for before in ["wdr/push r24", "ldi r24, pm_lo8(callee)"] {
        assert!(tidied(&program(before)).ends_with(&function("callee", callee)));
    }
}

#[test]
fn a_branch_grows_only_if_it_cannot_reach() {
    let over = |lines| listing(&format!("breq .L1/{}.L1:", "nop/".repeat(lines)));
    let lengthened = |text: &str| reach::lengthen_branches(&assembly::parse(text).unwrap());
    assert_eq!(lengthened(&over(63)), over(63));
    assert!(lengthened(&over(64)).starts_with(&listing("brne .Lnear0/rjmp .L1/.Lnear0:/nop")));
}

#[test]
fn a_large_function_does_not_stay_between_a_caller_and_its_callee() {
    let program = function("caller", "call callee")
        + &function("large", &("nop/".repeat(3_000) + "ret"))
        + &function("callee", "ret");
    let list = placement::section_list(&assembly::parse(&program).unwrap());
    let order = Vec::from_iter(list.lines());
    assert_eq!(order.len(), 3);
    assert!(!order[1].ends_with("large"));
}
