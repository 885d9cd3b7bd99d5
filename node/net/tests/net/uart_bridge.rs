//! When a station that is set to sleep does so, on a chip that cannot sense its USB cable.

use embassy_futures::select::select;
use embassy_time::{Duration, with_timeout};
use pollster::block_on;
use tacit_net::station::{self, Kept, Slots, Start};
use tacit_protocol::downlink::Configure;
use tacit_protocol::uplink::ResetCause;
use tacit_protocol::{BoardId, Settings};

use crate::bare_chip::{BareChip, Flash};
use crate::station::{DEADLINE, NoNetwork, Wire, after_reset, next_status, receive, send};

/// Longer than its attempt to reach the console.
const A_WHILE: Duration = Duration::from_secs(14);

fn set_to_sleep() -> Slots<Flash> {
    let mut slots = Slots::new(Flash::erased(), 0);
    let settings = Settings {
        node: BoardId(7),
        sleep: true,
        ..Settings::FACTORY
    };
    after_reset(&mut slots, async |to_station, from_station| {
        send(to_station, BoardId::UNNAMED, &Configure { settings }).await;
        next_status(from_station).await;
    });
    slots
}

fn provisioned() -> Slots<Flash> {
    let mut slots = set_to_sleep();
    assert!(slots.store_provision(b"a network that it never reaches"));
    slots
}

fn sleeps_within(time: Duration, reset: ResetCause, mut slots: Slots<Flash>) -> bool {
    let mut chip = BareChip {
        has_uart_bridge: true,
        ..BareChip::default()
    };
    let mut kept = Kept::OFF;
    let network = &mut NoNetwork;
    let from_station = Wire::new();
    let usb = (&Wire::new(), &from_station);
    let awake = station::run(
        &mut kept,
        Start::Reset(reset),
        &mut chip,
        &mut slots,
        network,
        usb,
    );
    // A UART sends whether or not anyone reads.
    let drain = async {
        loop {
            receive(&from_station).await;
        }
    };
    block_on(with_timeout(time, select(awake, drain))).is_ok()
}

#[test]
fn it_stays_reachable_after_a_reset_by_hand() {
    assert!(!sleeps_within(A_WHILE, ResetCause::PowerOn, provisioned()));
}

#[test]
fn it_goes_back_to_sleep_after_a_brown_out() {
    assert!(sleeps_within(DEADLINE, ResetCause::BrownOut, provisioned()));
}

#[test]
fn it_stays_awake_while_the_cable_is_its_only_link() {
    assert!(!sleeps_within(
        A_WHILE,
        ResetCause::BrownOut,
        set_to_sleep()
    ));
}
