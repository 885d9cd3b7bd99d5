use tacit_recording::time::{DAY, HOUR, SECOND};

use super::*;

const BOOTED: LabTime = LabTime(1_800_000_000_000);

/// At `uptime`, on a clock that is `ahead` of the truth.
fn reading(uptime: Length, ahead: Length) -> Reading {
    Reading {
        wall: BOOTED + uptime + ahead,
        uptime,
    }
}

/// It began at the boot, and has been `ahead` for `length`.
fn held(length: Length, ahead: Length, evidence: Evidence) -> Stretch {
    let mut stretch = Stretch::begin(Some("boot".into()), None, reading(Length::ZERO, ahead));
    assert_eq!(
        stretch.judge(reading(length, ahead), evidence),
        Verdict::Keep
    );
    stretch
}

#[test]
fn a_moment_s_step_back_changes_nothing() {
    let mut stretch = held(DAY, Length::ZERO, Evidence::None);
    let wrong = reading(DAY + SECOND, Length::hours(-2));
    assert_eq!(stretch.judge(wrong, Evidence::None), Verdict::Keep);
    assert_eq!(stretch.time(wrong), BOOTED + DAY + SECOND);

    let right = reading(DAY + 30 * SECOND, Length::ZERO);
    assert_eq!(stretch.judge(right, Evidence::None), Verdict::Keep);
    assert_eq!(stretch.disagreement(), None);
}

#[test]
fn a_step_back_that_lasts_corrects_all_before_it() {
    let mut stretch = held(DAY, 2 * HOUR, Evidence::None);
    let mut verdict = |uptime| stretch.judge(reading(uptime, Length::ZERO), Evidence::None);
    assert_eq!(verdict(DAY + SECOND), Verdict::Keep);
    assert_eq!(verdict(DAY + 9 * MINUTE), Verdict::Keep);
    assert_eq!(verdict(DAY + 11 * MINUTE), Verdict::Correct);
}

#[test]
fn a_young_setting_yields_only_to_one_that_outlasts_it() {
    let mut stretch = held(15 * SECOND, Length::ZERO, Evidence::None);
    let mut verdict = |seconds| stretch.judge(reading(seconds * SECOND, 2 * HOUR), Evidence::None);
    assert_eq!(
        [16, 30, 31].map(&mut verdict),
        [Verdict::Keep, Verdict::Keep, Verdict::Correct]
    );
}

#[test]
fn a_synchronised_clock_is_believed_over_one_set_back_by_hand() {
    let mut stretch = held(DAY, Length::ZERO, Evidence::Synchronised);
    let mut verdict =
        |uptime, evidence| stretch.judge(reading(uptime, Length::hours(-1)), evidence);
    assert_eq!(verdict(DAY + SECOND, Evidence::None), Verdict::Keep);
    assert_eq!(verdict(2 * DAY, Evidence::None), Verdict::Keep);
    assert_eq!(verdict(2 * DAY, Evidence::Certain), Verdict::Correct);
}

#[test]
fn a_clock_that_finds_its_network_after_a_day_is_corrected_at_once() {
    let mut stretch = held(DAY, Length::days(-30), Evidence::None);
    let set = reading(DAY + SECOND, Length::ZERO);
    assert_eq!(stretch.judge(set, Evidence::Synchronised), Verdict::Correct);
    assert_eq!(stretch.correction(set).by, 30 * DAY);
}

#[test]
fn a_paused_virtual_machine_leaves_a_gap_and_a_false_one_is_taken_back() {
    for evidence in [Evidence::None, Evidence::Synchronised] {
        let mut stretch = held(DAY, Length::ZERO, evidence);
        let resumed = reading(DAY, 8 * HOUR);
        assert_eq!(stretch.judge(resumed, evidence), Verdict::Follow);

        let mut next = stretch.followed(BOOTED + DAY, resumed);
        assert_eq!(
            next.judge(reading(DAY + HOUR, 8 * HOUR), evidence),
            Verdict::Keep
        );
        let back = reading(DAY + HOUR, Length::ZERO);
        assert_eq!(next.judge(back, evidence), Verdict::Correct);
        assert_eq!(
            next.correction(back).stamped.start,
            (BOOTED + DAY).just_after()
        );
    }
}

#[test]
fn drift_is_no_step() {
    let mut stretch = held(7 * DAY, Length::ZERO, Evidence::None);
    let trimmed = reading(7 * DAY, Length::seconds(-20));
    assert_eq!(
        stretch.judge(trimmed, Evidence::Synchronised),
        Verdict::Keep
    );
    assert_eq!(stretch.time(trimmed), trimmed.wall);
}

#[test]
fn a_boot_behind_the_files_counts_on_from_them_until_the_clock_is_set() {
    let last_row = BOOTED - HOUR;
    let stale = |uptime| reading(uptime, Length::hours(-3));
    let mut stretch = Stretch::begin(None, Some(last_row), stale(Length::ZERO));
    assert_eq!(stretch.judge(stale(HOUR), Evidence::None), Verdict::Keep);
    assert_eq!(stretch.time(stale(HOUR)), last_row.just_after() + HOUR);
    assert!(stretch.is_beyond_correction(last_row - HOUR));

    let set = reading(HOUR, Length::ZERO);
    assert_eq!(stretch.judge(set, Evidence::None), Verdict::Correct);
    assert!(stretch.correction(set).overrun().is_empty());
}

#[test]
fn only_a_clock_that_is_kept_right_overrules_files_from_the_future() {
    let last_row = BOOTED + 365 * DAY;
    let now = reading(MINUTE, Length::ZERO);
    let mut stretch = Stretch::begin(None, Some(last_row), now);
    assert_eq!(stretch.judge(now, Evidence::None), Verdict::Keep);
    assert_eq!(stretch.judge(now, Evidence::Synchronised), Verdict::Correct);
    assert_eq!(
        stretch.correction(now).overrun(),
        now.wall..last_row.just_after()
    );
}

#[test]
fn a_stretch_is_resumed_only_in_its_own_boot() {
    let stretch = held(HOUR, Length::ZERO, Evidence::None);
    let resumes = |boot, last_row| {
        let now = reading(2 * HOUR, Length::ZERO);
        stretch.clone().resumed(boot, Some(last_row), now).is_some()
    };
    assert!(resumes(Some("boot"), BOOTED + HOUR));
    assert!(!resumes(Some("another"), BOOTED + HOUR));
    assert!(!resumes(Some("boot"), BOOTED + DAY));
}

#[test]
fn a_guess_is_not_trusted_nor_is_a_disputed_clock_that_no_service_has_kept() {
    let now = reading(SECOND, Length::ZERO);
    assert!(!Stretch::begin(None, Some(BOOTED + DAY), now).is_trusted());

    for (evidence, stays_trusted) in [(Evidence::None, false), (Evidence::Synchronised, true)] {
        let mut stretch = held(DAY, Length::ZERO, evidence);
        assert!(stretch.is_trusted());
        stretch.judge(reading(DAY + SECOND, Length::hours(-2)), Evidence::None);
        assert_eq!(stretch.is_trusted(), stays_trusted);
    }
}
