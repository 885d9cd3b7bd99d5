//! Single cases of a settled model whose samples are interrupted, or come too fast.

use tacit_learn::{Kind, Recipe, SavedModel, Scheme, train};
use tacit_protocol::{Label, MISSING};
use tacit_recording::Dataset;
use tacit_recording::time::MINUTE;

use crate::bench::{Bench, Console};
use crate::paths;
use crate::story::{self, PERIOD, Row, steady_rows};

const EMPTY: [i16; 2] = [100, 50];
/// Enough for a fresh model to say so, and too little to turn a settled one at once.
const OCCUPIED: [i16; 2] = [130, 65];
const MISSED: [i16; 2] = [MISSING, 50];

pub fn settled_model() -> SavedModel {
    let recording = story::recording(&story::rows(1));
    let (dataset, _) = Dataset::of_node(&recording, &recording.nodes[0]).unwrap();
    train(&dataset, &Recipe::new(Kind::Lda, Scheme::Settled)).unwrap()
}

#[test]
fn an_audit_goes_on_after_a_missed_reading() {
    let rows = steady_rows(&[(10, EMPTY), (1, MISSED), (10, OCCUPIED)]);
    let traffic = paths::live(&settled_model(), &rows).traffic;
    assert_eq!(traffic.audited, 21);
    assert_eq!(traffic.disagreements, 0);
}

#[test]
fn an_audit_says_when_a_lost_packet_suspends_it_and_resumes_at_a_reboot() {
    let rows = steady_rows(&[(30, EMPTY)]);
    let mut bench = paths::audited_node(&settled_model(), rows[0].time - MINUTE);
    let run = |bench: &mut Bench, rows: &[Row]| {
        for row in rows {
            bench.sample(row.time, &row.readings);
        }
        let traffic = bench.console.view().traffic;
        (traffic.audited, traffic.is_audit_suspended)
    };
    assert_eq!(run(&mut bench, &rows[..10]), (10, false));
    bench.sample_unheard(rows[10].time, &EMPTY);
    assert_eq!(run(&mut bench, &rows[11..20]), (10, true));
    bench.reboot();
    assert_eq!(run(&mut bench, &rows[20..]), (20, false));
}

#[test]
fn review_forgets_the_past_after_two_missed_readings_and_not_after_one() {
    let model = settled_model();
    for (misses, expected) in [(1, Label(0)), (2, Label(1)), (3, Label(1)), (4, Label(1))] {
        let rows = steady_rows(&[(20, EMPTY), (misses, MISSED), (1, OCCUPIED)]);
        let labels = paths::review(&model, &rows);
        assert_eq!(labels.last(), Some(&expected), "after {misses} misses");
    }
}

#[test]
fn a_foreign_device_that_talks_faster_does_not_settle_sooner() {
    let model = settled_model();
    let rows = steady_rows(&[(20, EMPTY), (20, OCCUPIED)]);
    let first_occupied = |labels: &[Label]| labels.iter().position(|&label| label == Label(1));
    let on_node = first_occupied(&paths::live(&model, &rows).on_node).unwrap();
    assert!(on_node > 21, "the model does not settle");

    let mut console = Console::new(rows[0].time - MINUTE);
    console.hear_values(console.now, &rows[0].values());
    console.assign(&model);
    let turns_occupied = |row: &Row| {
        for tenth in 0..10 {
            console.hear_values(row.time + tenth * PERIOD / 10, &row.values());
        }
        console.view().belief.as_deref() == Some("occupied")
    };
    let in_console = rows.iter().position(turns_occupied).unwrap();
    // Its samples may fall anywhere in a period.
    assert!(
        in_console.abs_diff(on_node) <= 1,
        "row {in_console}, not {on_node}"
    );
}
