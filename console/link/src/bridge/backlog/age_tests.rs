//! The ages of waiting packets, through sleep, restarts and wrong clocks.

use tacit_recording::time::{HOUR, LabTime, MINUTE};
use tempfile::TempDir;

use super::boots::CLOCK_PATIENCE;
use super::*;
use crate::Waited;

const NOON: LabTime = LabTime(1_767_268_800_000);
const UNKNOWN: Age = Age::Final(Waited::Unknown);

fn waited(length: Length) -> Age {
    Age::Final(Waited::For(length))
}

fn run_in_boot(folder: &TempDir, boot_id: &str) -> Backlog {
    Backlog::load(folder.path(), Lifetime::Temporary, Some(boot_id.to_owned())).unwrap()
}

fn set_clock(backlog: &mut Backlog, time: LabTime, is_synchronised: bool) {
    let boot_time = BootTime {
        time,
        is_synchronised,
    };
    backlog.note_clock(boot_time).unwrap();
}

fn first_age(backlog: &mut Backlog, uptime: Length) -> Age {
    backlog.read(0, uptime).unwrap().unwrap().age
}

/// With a packet from one minute into the boot `first`, which started at noon.
fn left_by_first_boot(is_synchronised: bool) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut backlog = run_in_boot(&folder, "first");
    set_clock(&mut backlog, NOON - HOUR, false);
    backlog.push(Heard::AtUptime(MINUTE), "", &[1]).unwrap();
    set_clock(&mut backlog, NOON, is_synchronised);
    folder
}

#[test]
fn within_a_boot_the_wall_clock_does_not_matter() {
    let folder = left_by_first_boot(false);
    let mut backlog = run_in_boot(&folder, "first");
    set_clock(&mut backlog, NOON + HOUR, false);
    assert_eq!(first_age(&mut backlog, MINUTE * 5), waited(MINUTE * 4));
}

#[test]
fn ages_outlive_reboots_between_synchronised_clocks() {
    let folder = left_by_first_boot(true);
    drop(run_in_boot(&folder, "second"));

    let mut backlog = run_in_boot(&folder, "third");
    set_clock(&mut backlog, NOON, false);
    assert_eq!(first_age(&mut backlog, Length::ZERO), Age::AwaitsClock);
    set_clock(&mut backlog, NOON + HOUR, true);
    assert_eq!(first_age(&mut backlog, MINUTE), waited(HOUR));
}

#[test]
fn a_clock_that_was_never_right_before_a_reboot_gives_no_age() {
    let folder = left_by_first_boot(false);
    let mut backlog = run_in_boot(&folder, "second");
    set_clock(&mut backlog, NOON + HOUR, true);
    assert_eq!(first_age(&mut backlog, HOUR), UNKNOWN);
}

#[test]
fn a_clock_that_stays_unset_after_a_reboot_holds_packets_back_only_for_a_while() {
    let folder = left_by_first_boot(true);
    let mut backlog = run_in_boot(&folder, "second");
    assert_eq!(first_age(&mut backlog, HOUR), Age::AwaitsClock);
    assert_eq!(first_age(&mut backlog, HOUR + CLOCK_PATIENCE), UNKNOWN);
}

#[test]
fn without_its_list_of_boots_a_backlog_guesses_no_age() {
    let folder = left_by_first_boot(true);
    fs::write(folder.path().join("boots.json"), "[{").unwrap();
    let mut backlog = run_in_boot(&folder, "second");
    assert_eq!(first_age(&mut backlog, HOUR), UNKNOWN);
}

#[test]
fn a_record_of_the_first_release_keeps_its_time() {
    // Heard at noon on port 0, with a packet of one byte.
    let mut record = hex::decode("8196f3e30180d8ee96ef6601300107").unwrap();
    record.resize(RECORD_BYTES, 0);
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("0"), record).unwrap();

    let mut backlog = run_in_boot(&folder, "any");
    set_clock(&mut backlog, NOON - MINUTE, false);
    assert_eq!(first_age(&mut backlog, MINUTE * 3), waited(MINUTE * 2));
    set_clock(&mut backlog, NOON + HOUR, true);
    assert_eq!(first_age(&mut backlog, Length::ZERO), waited(HOUR));
}
