use tacit_board::{Board, Image, Session, models};
use tacit_protocol::downlink::{CHUNK_BYTES, Configure};
use tacit_protocol::uplink::{Answer, Outcome, ResetCause, Status};
use tacit_protocol::{BoardId, Label, ProgramId, Settings};
use tacit_sensors::id;

use crate::{OLD_LOADER, OPTIBOOT, SECOND, image, light_model, next_answer, with_loader};

/// What the node says after `change` has lost power in its first, second, third... write of a byte, up to
/// the time when it has ended before the cut.
fn after_every_cut(
    image: &Image,
    eeprom: [u8; 1_024],
    change: impl Fn(&mut Session, &dyn Fn(&mut Session) -> bool),
) -> Vec<Status> {
    let mut statuses = Vec::new();
    for cut in 1.. {
        let mut session = Session::new(Board::new(image));
        *session.board.eeprom() = eeprom;
        session.status();
        let last = session.board.eeprom_writes() + cut;
        change(&mut session, &|session| {
            session
                .board
                .run_until(SECOND, |board| board.eeprom_writes() >= last)
        });
        let was_cut = session.board.eeprom_writes() >= last;
        session.board.cycle_power();
        session.board.read(session.port);
        statuses.push(session.status());
        if !was_cut {
            break;
        }
    }
    statuses
}

/// Fed, so that it spends no time on sensors.
const FED: Settings = Settings {
    fed: true,
    ..Session::SETTINGS
};

#[test]
fn a_power_cut_at_any_byte_of_an_upload_leaves_the_old_model_or_the_new() {
    let (image, old) = (image(8), light_model());
    let new = crate::scores::synthetic(tacit_learn::Kind::Lda, 12, 2).0;
    assert!(new.len() > CHUNK_BYTES);
    let mut session = Session::start(&image, FED);
    // The spare slot then holds an older model, which must not return.
    for program in [&models::threshold(id::HUMIDITY, 400), &old] {
        assert_eq!(session.upload(program), Outcome::Running);
    }
    let statuses = after_every_cut(&image, *session.board.eeprom(), |session, run_to_cut| {
        for offset in (0..new.len() as u16).step_by(CHUNK_BYTES) {
            session.send(&Session::chunk(&new, offset));
            if run_to_cut(session) {
                return;
            }
        }
    });
    let mut programs: Vec<_> = statuses.iter().map(|status| status.program).collect();
    assert!(programs.len() > CHUNK_BYTES && statuses.iter().all(|status| status.settings == FED));
    programs.dedup();
    assert_eq!(programs, [ProgramId::of(&old), ProgramId::of(&new)]);
}

#[test]
fn a_power_cut_at_any_byte_of_the_settings_leaves_the_old_or_the_new() {
    let (image, new) = (
        image(8),
        Settings {
            node: BoardId(0x0102_0304),
            period_ms: 77_777,
            heartbeat_s: 999,
            ..FED
        },
    );
    let eeprom = *Session::start(&image, FED).board.eeprom();
    let statuses = after_every_cut(&image, eeprom, |session, run_to_cut| {
        session.send(&Configure { settings: new });
        run_to_cut(session);
    });
    let mut settings: Vec<_> = statuses.iter().map(|status| status.settings).collect();
    assert!(settings.len() > 10);
    settings.dedup();
    assert_eq!(settings, [FED, new]);
}

#[test]
fn a_hang_ends_in_a_restart_that_the_console_hears_of_under_every_loader() {
    for loader in [None, Some(OPTIBOOT), Some(OLD_LOADER)] {
        let image = loader.into_iter().fold(image(16), with_loader);
        let mut session = Session::new(Board::new(&image));
        // Bytes would keep the old loader waiting.
        session.listen(4 * SECOND);
        session.configure(Session::SETTINGS);
        assert_eq!(session.upload(&light_model()), Outcome::Running);
        next_answer(&mut session);
        let mut cause_after = |event: &dyn Fn(&mut Board)| {
            session.listen(SECOND);
            event(&mut session.board);
            assert_eq!(
                next_answer(&mut session),
                Answer::of(Label(0)),
                "{loader:?}"
            );
            session.status().reset
        };
        assert_eq!(
            cause_after(&|board| board.hang(true)),
            ResetCause::Hang,
            "{loader:?}"
        );
        assert_eq!(
            cause_after(&Board::press_reset),
            ResetCause::Pin,
            "{loader:?}"
        );
        assert_eq!(
            cause_after(&Board::cycle_power),
            ResetCause::PowerOn,
            "{loader:?}"
        );
    }
}

#[test]
fn a_hang_with_interrupts_off_ends_in_a_reset() {
    let mut session = crate::quiet_node(8);
    session.listen(SECOND);
    session.board.hang(false);
    assert_eq!(next_answer(&mut session), Answer::of(Label(0)));
    assert_eq!(session.status().reset, ResetCause::Hang);
}
