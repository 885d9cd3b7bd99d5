//! Turning a library's panic at a damaged file into an error.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::read::Problem;

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// The outcome of `read`, which runs on this thread. A panic in it prints nothing.
pub fn as_damage<T>(read: impl FnOnce() -> Result<T, Problem>) -> Result<T, Problem> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_CATCHING.get() {
                report(panic);
            }
        }));
    });

    let was_catching = IS_CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_CATCHING.set(was_catching);
    outcome.unwrap_or_else(|_| Err(Problem::damaged("its parts contradict each other")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let outcome = as_damage::<()>(|| panic!("an offset is past the end"));
        assert!(matches!(outcome, Err(Problem::Damaged(_))));
        assert!(!IS_CATCHING.get());
    }
}
