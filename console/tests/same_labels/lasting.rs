//! What a lasting average survives, in every part of Tacit and in an audit.

use tacit_learn::quantise::quantise;
use tacit_learn::{Fitted, Plane, SavedModel};
use tacit_node::settle::{Form, Rule, Trace};
use tacit_protocol::{CLOCK_CHANNEL, Label, MISSING, NO_TIME};
use tacit_recording::time::{HOUR, Length, MINUTE};

use crate::bench::Bench;
use crate::paths;
use crate::story::{self, Follows, PERIOD, Row, SHORT_PAUSE, steady_rows};

const DARK: [i16; 2] = [100, 50];
const LIT: [i16; 2] = [200, 50];
const MISSED: [i16; 2] = [MISSING, 50];

// What a lit room is to a model that still knows the dark, and to one that has restarted.
const REMEMBERS: Label = Label(1);
const HAS_FORGOTTEN: Label = Label(0);

/// Occupied while the light is over 50 above its lasting average. It takes the clock, and gives it
/// no weight.
fn model() -> SavedModel {
    let trend = Trace {
        source: 0,
        form: Form::LastingTrend,
        rate: 10,
        gain: 0,
        pivot: 0,
    };
    let plane = Plane {
        weights: vec![0.0, 0.0, 0.0, 1.0],
        bias: -50.5,
    };
    let fitted = Fitted::Pairwise {
        classes: 2,
        planes: vec![plane],
    };
    let ids = [1, 2, CLOCK_CHANNEL];
    let features = [100, 50, 0, 0, 200, 50, 0, 100];
    let program = quantise(&fitted, &ids, &[trend], &Rule::ON_CHANGE, &features);
    story::saved_model("lda", program.unwrap(), vec![vec![100, 50, NO_TIME]])
}

/// The label that all give a lit room, `periods` after the last of a dark one and `misses` failed
/// samples after it.
fn label_after(misses: usize, periods: i64) -> Label {
    let mut rows = steady_rows(&[(20, DARK), (misses, MISSED)]);
    rows.push(Row {
        time: rows[19].time + periods * PERIOD,
        follows: Follows::AfterGap,
        class: 1,
        readings: LIT,
    });
    paths::agreed(&model(), &rows).on_node.pop().unwrap()
}

#[test]
fn it_survives_a_gap_of_two_hours_and_no_longer() {
    assert_eq!(label_after(0, SHORT_PAUSE), REMEMBERS);
    assert_eq!(label_after(0, SHORT_PAUSE + 1), HAS_FORGOTTEN);
}

#[test]
fn it_survives_a_fault_of_two_hours_and_no_longer() {
    let misses = SHORT_PAUSE as usize - 1;
    assert_eq!(label_after(misses, SHORT_PAUSE), REMEMBERS);
    assert_eq!(label_after(misses + 1, SHORT_PAUSE + 1), HAS_FORGOTTEN);
}

#[test]
fn a_fault_and_a_gap_add_up() {
    assert_eq!(label_after(100, SHORT_PAUSE), REMEMBERS);
    assert_eq!(label_after(100, SHORT_PAUSE + 1), HAS_FORGOTTEN);
}

#[test]
fn what_filled_a_foreign_devices_gap_does_not_stay_in_it() {
    // The average is 106 before the gap. Five more of the last sample would make it 132.
    let mut rows = steady_rows(&[(20, DARK), (1, LIT), (1, [170, 50])]);
    rows[21].time += HOUR;
    rows[21].follows = Follows::AfterGap;
    assert_eq!(paths::agreed(&model(), &rows).on_node[21], REMEMBERS);
}

#[test]
fn it_survives_first_getting_the_time() {
    let model = model();
    let rows = steady_rows(&[(20, DARK), (1, LIT)]);
    let in_c = paths::c_header_with_time_from(rows[20].time, &model, &rows);
    assert_eq!(in_c[20], REMEMBERS);

    let mut bench = paths::audited_node(&model, rows[0].time - MINUTE);
    bench.acks_to_lose = usize::MAX;
    bench.reboot();
    for row in &rows[..20] {
        bench.sample(row.time, &row.readings);
    }
    assert_eq!(bench.node.minute_of_week(), NO_TIME);
    bench.acks_to_lose = 0;
    bench.ask_for_report();
    bench.sample(rows[20].time, &LIT);
    assert_ne!(bench.node.minute_of_week(), NO_TIME);
    assert_eq!(bench.node.answer().label, REMEMBERS);
}

fn sample_after(bench: &mut Bench, pause: Length, readings: [i16; 2]) -> Label {
    bench.sample(bench.console.now + pause, &readings);
    bench.node.answer().label
}

/// An audited node in a dark room, whose last sample but one was lost.
fn suspended_audit() -> Bench {
    let mut bench = paths::audited_node(&model(), steady_rows(&[(1, DARK)])[0].time);
    for _ in 0..20 {
        sample_after(&mut bench, PERIOD, DARK);
    }
    bench.sample_unheard(bench.console.now + PERIOD, &DARK);
    sample_after(&mut bench, PERIOD, DARK);
    assert_audit(&bench, 20, true);
    bench
}

#[track_caller]
fn assert_audit(bench: &Bench, checked: u64, is_suspended: bool) {
    let traffic = bench.console.view().traffic;
    assert_eq!(traffic.is_audit_suspended, is_suspended);
    assert_eq!((traffic.audited, traffic.disagreements), (checked, 0));
}

#[test]
fn a_suspended_audit_waits_through_short_pauses_and_goes_on_after_a_long_one() {
    let mut bench = suspended_audit();
    assert_eq!(sample_after(&mut bench, 2 * HOUR, LIT), REMEMBERS);
    for _ in 0..3 {
        sample_after(&mut bench, PERIOD, MISSED);
    }
    assert_eq!(sample_after(&mut bench, PERIOD, LIT), REMEMBERS);
    assert_audit(&bench, 20, true);

    assert_eq!(sample_after(&mut bench, 3 * HOUR, LIT), HAS_FORGOTTEN);
    assert_audit(&bench, 21, false);
}

#[test]
fn a_suspended_audit_allows_for_a_slow_timer() {
    let mut bench = suspended_audit();
    bench.drift_percent = -10;
    assert_eq!(sample_after(&mut bench, 130 * MINUTE, LIT), REMEMBERS);
    assert_audit(&bench, 20, true);
}

#[test]
fn turning_a_suspended_audit_off_and_on_restarts_both_the_model_and_the_audit() {
    let mut bench = suspended_audit();
    for audit in [false, true] {
        bench.console.settings().audit = audit;
        bench.ask_for_report();
    }
    assert_eq!(sample_after(&mut bench, PERIOD, LIT), HAS_FORGOTTEN);
    assert_audit(&bench, 21, false);
}
