//! Power cuts, hangs and the reset button.

use tacit_board::{Board, EepromBytes, Image, Interrupts, Session, models};
use tacit_learn::Kind;
use tacit_protocol::downlink::{CHUNK_BYTES, Configure};
use tacit_protocol::packet::Message;
use tacit_protocol::uplink::{Outcome, ResetCause, Status};
use tacit_protocol::{BoardId, ProgramId, Settings};
use tacit_sensors::id;

use crate::images::{self, Loader};
use crate::{EMPTY, SECOND, light_model, next_answer, quiet_node, synthetic};

/// Sends `commands` until the EEPROM has begun `writes` more writes. False if they need fewer.
fn send_until_write(session: &mut Session, commands: &[impl Message], writes: u64) -> bool {
    let total_writes = session.board.eeprom_writes() + writes;
    let is_reached = |board: &Board| board.eeprom_writes() >= total_writes;
    for command in commands {
        session.send(command);
        if session.board.run_until(SECOND, is_reached) {
            return true;
        }
    }
    false
}

/// What the node says after losing power in the first write of a byte that `commands` cause, in
/// the second, and so on. The last is from a cut that came after all of them.
fn status_after_each_cut(
    image: &Image,
    eeprom: EepromBytes,
    commands: &[impl Message],
) -> Vec<Status> {
    let mut statuses = Vec::new();
    for writes in 1.. {
        let mut session = Session::new(Board::new(image));
        *session.board.eeprom() = eeprom;
        session.status();

        let is_writing = send_until_write(&mut session, commands, writes);
        session.board.cycle_power();
        // What it said before the cut is thrown away.
        session.board.read(session.port);
        statuses.push(session.status());
        if !is_writing {
            break;
        }
    }
    statuses
}

#[test]
fn a_power_cut_at_any_byte_of_an_upload_leaves_the_old_model_or_the_new() {
    let image = images::classifiers(8);
    // The spare slot will hold this one, which must not return.
    let oldest = models::threshold(id::HUMIDITY, 400);
    let old = light_model();
    let new = synthetic::on_change_program(Kind::Lda, &synthetic::examples(12, 2));
    assert!(new.len() > CHUNK_BYTES);

    let mut session = Session::start(&image, Session::FED);
    assert_eq!(session.upload(&oldest), Outcome::Running);
    assert_eq!(session.upload(&old), Outcome::Running);

    let offsets = (0..new.len() as u16).step_by(CHUNK_BYTES);
    let chunks: Vec<_> = offsets.map(|offset| Session::chunk(&new, offset)).collect();
    let statuses = status_after_each_cut(&image, *session.board.eeprom(), &chunks);
    assert!(statuses.len() > CHUNK_BYTES);
    for status in &statuses {
        assert_eq!(status.settings, Session::FED);
    }

    let mut programs: Vec<_> = statuses.iter().map(|status| status.program).collect();
    programs.dedup();
    assert_eq!(programs, [ProgramId::of(&old), ProgramId::of(&new)]);
}

#[test]
fn a_power_cut_at_any_byte_of_the_settings_leaves_the_old_or_the_new() {
    let image = images::classifiers(8);
    let old = Session::FED;
    let new = Settings {
        node: BoardId(0x0102_0304),
        period_ms: 77_777,
        heartbeat_s: 999,
        ..old
    };

    let eeprom = *Session::start(&image, old).board.eeprom();
    let statuses = status_after_each_cut(&image, eeprom, &[Configure { settings: new }]);
    assert!(statuses.len() > 10);

    let mut settings: Vec<_> = statuses.iter().map(|status| status.settings).collect();
    settings.dedup();
    assert_eq!(settings, [old, new]);
}

#[test]
fn the_released_firmware_s_eeprom_gives_its_id_settings_and_model() {
    let mut session = Session::new(Board::new(&images::classifiers(16)));
    *session.board.eeprom() = *include_bytes!("../../../../console/tests/format-1/node.eeprom");

    // As in the lab beside that file. The id is the CRC-32 of the program of model mb9ae1b2d.
    let settings = Settings {
        node: BoardId(1_178_543_462),
        period_ms: 600_000,
        ..Settings::FACTORY
    };
    let status = session.status();
    assert_eq!((status.settings, status.layout), (settings, 18_644));
    assert_eq!(status.program, ProgramId(0xe7ae_d52b));
    assert_eq!(next_answer(&mut session), EMPTY);
}

/// Checks that the node answers again after `mishap`, and gives the cause that it reports.
#[track_caller]
fn reset_cause_after(session: &mut Session, mishap: fn(&mut Board)) -> ResetCause {
    session.listen(SECOND);
    mishap(&mut session.board);
    assert_eq!(next_answer(session), EMPTY);
    session.status().reset
}

fn assert_every_reset_is_reported(image: &Image) {
    let mut session = Session::new(Board::new(image));
    // Bytes would keep the old loader waiting.
    session.listen(4 * SECOND);
    session.configure(Session::SETTINGS);
    assert_eq!(session.upload(&light_model()), Outcome::Running);
    next_answer(&mut session);

    let cause = reset_cause_after(&mut session, |board| board.hang(Interrupts::On));
    assert_eq!(cause, ResetCause::Hang);
    let cause = reset_cause_after(&mut session, Board::press_reset);
    assert_eq!(cause, ResetCause::Pin);
    let cause = reset_cause_after(&mut session, Board::cycle_power);
    assert_eq!(cause, ResetCause::PowerOn);
}

#[test]
fn every_reset_is_reported_without_a_loader() {
    assert_every_reset_is_reported(&images::classifiers(16));
}

#[test]
fn every_reset_is_reported_under_optiboot() {
    let image = images::with_loader(images::classifiers(16), Loader::Optiboot);
    assert_every_reset_is_reported(&image);
}

#[test]
fn every_reset_is_reported_under_the_old_loader() {
    let image = images::with_loader(images::classifiers(16), Loader::Old16Mhz);
    assert_every_reset_is_reported(&image);
}

#[test]
fn a_hang_with_interrupts_off_ends_in_a_reset() {
    let cause = reset_cause_after(&mut quiet_node(8), |board| board.hang(Interrupts::Off));
    assert_eq!(cause, ResetCause::Hang);
}
