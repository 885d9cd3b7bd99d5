//! History that waits in flash while nobody listens. Sleeps take no time here.

use embassy_futures::block_on;
use embassy_futures::select::select;
use embassy_time::with_timeout;
use tacit_net::station::{self, Kept, Shelf, Slots, Start};
use tacit_node::history::Sealed;
use tacit_protocol::downlink::{Ack, Chunk, Configure, Query, Record};
use tacit_protocol::history::{Block, Grid, Plan, RoughMs};
use tacit_protocol::uplink::{BriefReport, History, ResetCause, Uplink};
use tacit_protocol::wire::{List, Rest};
use tacit_protocol::{BoardId, BoardSpec, ProgramId, Settings, program};

use crate::bare_chip::{BareChip, Flash};
use crate::station::{DEADLINE, NoNetwork, Wire, after_reset, next_status, receive, send};

const NODE: BoardId = BoardId(7);

/// Long, since each wake takes real time. The readings jump so far that a block holds only a few.
const PERIOD_MS: u32 = 2 * 3_600_000;
const SAMPLES_IN_72_HOURS: u32 = 36;

/// Sets up a sleeping, idle node that keeps A0 exactly.
fn set_up(slots: &mut Slots<Flash>) -> Plan {
    after_reset(slots, async |to_station, from_station| {
        let settings = Settings {
            node: NODE,
            period_ms: PERIOD_MS,
            sleep: true,
            analog_pins: 1,
            ..Settings::FACTORY
        };
        let idle = Chunk {
            program: ProgramId::of(&program::IDLE),
            total: program::IDLE.len() as u16,
            offset: 0,
            bytes: program::IDLE.into(),
        };
        send(to_station, BoardId::UNNAMED, &idle).await;
        send(to_station, BoardId::UNNAMED, &Configure { settings }).await;
        let mut status = next_status(from_station).await;
        while status.settings != settings {
            status = next_status(from_station).await;
        }

        let plan = Plan {
            id: 1,
            layout: status.layout,
            grids: [Grid::sampled(1)].into(),
        };
        send(to_station, NODE, &Record { plan: plan.clone() }).await;
        while !matches!(receive(from_station).await.1, Uplink::Recording(_)) {}
        plan
    })
}

#[test]
fn three_days_that_began_with_a_power_cut_arrive_whole_and_with_their_ages() {
    let slots = &mut Slots::new(Flash::erased(), 0);
    let plan = set_up(slots);

    let kept = &mut Box::new(Kept::OFF);
    let chip = &mut BareChip::default();
    chip.is_on_battery.set(true);
    let reading_of = |sample: u32| (sample % 2 * 30_000 + sample) as i16;
    let mut start = Start::Reset(ResetCause::PowerOn);
    for sample in 0..SAMPLES_IN_72_HOURS {
        chip.analog = reading_of(sample);
        let usb = (&Wire::new(), &Wire::new());
        let network = &mut NoNetwork;
        block_on(with_timeout(
            DEADLINE,
            station::run(kept, start, chip, slots, network, usb),
        ))
        .unwrap();
        start = Start::Wake {
            after_ms: PERIOD_MS,
        };
    }

    chip.is_on_battery.set(false);
    let (to_station, from_station) = (Wire::new(), Wire::new());
    let mut readings = Vec::new();
    let console = async {
        send(&to_station, NODE, &Query { report: true }).await;
        while readings.len() < SAMPLES_IN_72_HOURS as usize {
            let (sender, message) = receive(&from_station).await;
            if let Uplink::History(history) | Uplink::BriefReport(BriefReport { history, .. }) =
                message
            {
                let History { age, block } = history;
                block
                    .read(&plan, |row| readings.push(row.levels[0]))
                    .unwrap();
                let true_age = u64::from((SAMPLES_IN_72_HOURS - readings.len() as u32) * PERIOD_MS);
                assert!(
                    age.ms().abs_diff(true_age) < 2 * 60_000,
                    "{} is not {true_age}",
                    age.ms()
                );
            }
            let ack = Ack {
                boot: sender.boot,
                sequence: sender.sequence,
                more: true,
            };
            send(&to_station, NODE, &ack).await;
        }
    };
    let network = &mut NoNetwork;
    let awake = station::run(
        kept,
        Start::Wake { after_ms: 1 },
        chip,
        slots,
        network,
        (&to_station, &from_station),
    );
    block_on(with_timeout(DEADLINE, select(awake, console))).expect("all of it arrives");

    assert!(
        readings
            .into_iter()
            .eq((0..SAMPLES_IN_72_HOURS).map(reading_of))
    );
}

#[test]
fn a_shelf_goes_round_its_flash_and_keeps_the_oldest_when_it_is_full() {
    let sealed = |end_ms: usize| Sealed {
        end_ms: end_ms as u32,
        block: Block {
            plan: 1,
            number: end_ms as u8,
            samples: 1,
            span: RoughMs::ZERO,
            bits: Rest(List::from_iter([0xA5; 37])),
        },
    };
    let capacity = BoardSpec::ESP32_C3.shelved_blocks;
    let slots = &mut Slots::new(Flash::erased(), 0);
    let mut shelf = Shelf::EMPTY;
    for (pushed, kept) in [(100, 100), (capacity + 70, capacity), (3, 3)] {
        (0..pushed).for_each(|block| shelf.push(slots, &sealed(block)));
        assert!(std::iter::from_fn(|| shelf.pop(slots)).eq((0..kept).map(sealed)));
    }
}
