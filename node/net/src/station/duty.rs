//! Running the node, and deciding when the radio is worth its power and when to sleep.

use embassy_futures::select::{Either4, select4};
use embassy_time::{Duration, Instant, Timer, with_timeout};
use embedded_io_async::Read;
use embedded_storage::nor_flash::MultiwriteNorFlash;
use tacit_node::{Board as _, Node, retry_delay_ms};

use super::board::Board;
use super::usb::Reader;
use super::{Chip, Inference, Shared};
use crate::provision::Stage;

/// How long a node on battery tries to reach the console. Joining a network takes a few seconds.
const ATTEMPT: Duration = Duration::from_secs(12);

/// After a failed attempt the radio rests for 32 s, and then twice as long each time.
const FIRST_REST_DOUBLINGS: u8 = 5;

/// How long it listens after a packet: for a command, or for an acknowledgement that it needs.
const LISTEN: Duration = Duration::from_millis(300);
const LISTEN_FOR_ACK: Duration = Duration::from_millis(900);

/// Waking is a reset, which takes a good part of this.
const SHORTEST_SLEEP_MS: u32 = 400;

/// How often a node that would like to sleep looks whether it can.
const LOOK_MS: u32 = 100;

/// Gives the time to sleep for.
pub async fn run(
    node: &mut Node<Inference>,
    board: &mut Board<'_, '_, impl Chip, impl MultiwriteNorFlash>,
    failures: &mut (u8, u32),
    usb: impl Read,
) -> u32 {
    let (shared, mut usb, mut packet) = (board.shared, Reader::new(usb), None);
    // Taken when the radio starts.
    let mut provision = board.slots.provision();
    if provision.is_some() {
        shared.stage.set(Stage::Starting);
    }
    // When the radio started, or was last online.
    let mut trying_since = None;
    loop {
        let elapsed_ms = board.lap_ms();
        let wait = node.run(board, elapsed_ms, packet.take().as_deref());
        let is_on_battery = node.settings().sleep && !board.chip.is_plugged_in();
        let (has_packets, is_online) = (
            !shared.waiting.borrow().is_empty(),
            shared.stage.get() == Stage::Online,
        );
        let rest_ms = retry_delay_ms(
            failures.0.saturating_add(FIRST_REST_DOUBLINGS),
            node.settings().heartbeat_s,
        );
        let is_rested = failures.0 == 0 || shared.now_ms().wrapping_sub(failures.1) >= rest_ms;
        if let Some(provision) = provision.take_if(|_| !is_on_battery || has_packets && is_rested) {
            shared.provision.signal(provision);
            trying_since = Some(Instant::now());
        }
        let is_busy = if is_online {
            (trying_since, failures.0) = (Some(Instant::now()), 0);
            let listen = if node.has_news() {
                LISTEN_FOR_ACK
            } else {
                LISTEN
            };
            has_packets
                || wait.listen
                || shared
                    .spoke
                    .get()
                    .is_some_and(|spoke| spoke.elapsed() < listen)
        } else {
            trying_since.is_some_and(|since| since.elapsed() < ATTEMPT)
        };
        if is_on_battery && !is_busy && wait.ms >= SHORTEST_SLEEP_MS {
            if is_online {
                leave(shared).await;
            } else if trying_since.is_some() {
                *failures = (failures.0.saturating_add(1), shared.now_ms());
            }
            return wait
                .ms
                .saturating_sub(shared.now_ms().wrapping_sub(*board.told_ms))
                .max(1);
        }

        let wait_ms = if node.settings().sleep {
            wait.ms.min(LOOK_MS)
        } else {
            wait.ms
        };
        let timer = Timer::after_millis(wait_ms.into());
        packet = match select4(
            shared.commands.receive(),
            usb.next(),
            shared.progress.wait(),
            timer,
        )
        .await
        {
            Either4::First(command) => Some(command),
            Either4::Second(packet) => usb.take(packet, board.slots, shared, &mut provision),
            Either4::Third(()) | Either4::Fourth(()) => None,
        };
    }
}

/// A goodbye keeps the broker from publishing the last will.
async fn leave(shared: &Shared<'_>) {
    shared.is_leaving.set(true);
    shared.nudge.signal(());
    let gone = async {
        while shared.stage.get() == Stage::Online {
            shared.progress.wait().await;
        }
    };
    let _ = with_timeout(LISTEN, gone).await;
}
