//! What a station on battery keeps from one wake to the next. Its sleeps take no time here.

use embassy_futures::block_on;
use embassy_futures::select::select;
use embassy_time::with_timeout;
use tacit_net::station::{self, Kept, Slots, Start};
use tacit_protocol::downlink::{Ack, AckWithTime, Chunk, Configure, Query};
use tacit_protocol::uplink::{Part, PartialScores, ResetCause, Uplink};
use tacit_protocol::wire::List;
use tacit_protocol::{BoardId, CLOCK_CHANNEL, Label, ProgramId, Settings, TimeOfWeek};
use tacit_sensors::id;

use crate::bare_chip::{BareChip, Flash, Paused};
use crate::station::{DEADLINE, NoNetwork, Wire, receive, send};

const NODE: BoardId = BoardId(7);

/// Long, so that the real time of the wakes does not count.
const PERIOD_MS: u32 = 10 * 60_000;

/// Label 1 while the third feature, or the clock, is above 500.
const ON_THIRD_FEATURE: [u8; 12] = [0, 1, 1, 7, 0, 4, 0x01, 0xF4, 1, 0, 0xE0, 0xA0];
const ON_CLOCK: [u8; 12] = [0, 1, 1, 7, 0, 2, 0x01, 0xF4, 1, 0, 0xE0, 0xA0];

/// It reads A0, the clock, and how far A0 is above a lasting average that moves a quarter of the
/// way to each sample.
fn program(tree: [u8; 12]) -> Vec<u8> {
    let head = [
        2,
        2,
        0x32,
        2,
        1,
        0,
        id::ANALOG,
        CLOCK_CHANNEL,
        0x10,
        0x20,
        0,
        0,
    ];
    [head, tree].concat()
}

struct Station {
    kept: Box<Kept>,
    slots: Slots<Flash>,
    chip: BareChip,
    /// The last that it sent.
    part: Part,
}

impl Station {
    /// It has been given `program` and told that the week is 455 minutes old, and has gone to sleep.
    fn asleep(program: &[u8]) -> Self {
        let mut station = Self {
            kept: Box::new(Kept::OFF),
            slots: Slots::new(Flash::erased(), 0),
            chip: BareChip::default(),
            part: Part::new(),
        };
        let settings = Settings {
            node: NODE,
            period_ms: PERIOD_MS,
            sleep: true,
            analog_pins: 1,
            digital_pins: 1 << Settings::FIRST_PULSE_BIT,
            ..Settings::FACTORY
        };
        let chunk = Chunk {
            program: ProgramId::of(program),
            total: program.len() as u16,
            offset: 0,
            bytes: List::from_slice(program).unwrap(),
        };
        let time = TimeOfWeek {
            minute: 455,
            ms_into_minute: 0,
        };
        let usb = Wire::new();
        block_on(send(&usb, BoardId::UNNAMED, &chunk));
        block_on(send(&usb, BoardId::UNNAMED, &Configure { settings }));
        station.wake(Start::Reset(ResetCause::PowerOn), &usb, Some(time));
        station
    }

    /// Sleeps for a period, and asks for the label of the sample that follows.
    fn next_label(&mut self) -> Label {
        self.label_after(PERIOD_MS)
    }

    fn label_after(&mut self, after_ms: u32) -> Label {
        let usb = Wire::new();
        block_on(send(&usb, NODE, &Query { report: true }));
        self.wake(Start::Wake { after_ms }, &usb, None)
    }

    /// Sleeps for a period, and takes a sample that nobody asks about.
    fn wake_quietly(&mut self) {
        self.wake_quietly_after(PERIOD_MS);
    }

    /// Gives how long it then wants to sleep.
    fn wake_quietly_after(&mut self, after_ms: u32) -> u32 {
        let Self {
            kept, slots, chip, ..
        } = self;
        let start = Start::Wake { after_ms };
        let network = &mut NoNetwork;
        let usb = (&Wire::new(), &Wire::new());
        let awake = station::run(kept, start, chip, slots, network, usb);
        block_on(with_timeout(DEADLINE, awake)).expect("the station goes to sleep")
    }

    /// Acknowledges reports until the station sleeps again, and gives the last one's label.
    fn wake(&mut self, start: Start, to_station: &Wire, time: Option<TimeOfWeek>) -> Label {
        let from_station = Wire::new();
        // It would not listen on battery, so it stays plugged in until it has reported.
        let is_on_battery = self.chip.is_on_battery.clone();
        is_on_battery.set(false);
        let mut label = Label::NONE;
        let console = async {
            loop {
                let (sender, message) = receive(&from_station).await;
                let report = match message {
                    Uplink::Report(report) => report,
                    Uplink::PartialScores(PartialScores { report, part }) => {
                        self.part = part;
                        report
                    }
                    _ => continue,
                };
                label = report.answer.label;
                is_on_battery.set(true);
                let ack = Ack {
                    boot: sender.boot,
                    sequence: sender.sequence,
                    more: false,
                };
                match time {
                    Some(sampled_at) => {
                        send(to_station, NODE, &AckWithTime { ack, sampled_at }).await
                    }
                    None => send(to_station, NODE, &ack).await,
                }
            }
        };
        let Self {
            kept, slots, chip, ..
        } = self;
        let network = &mut NoNetwork;
        let awake = station::run(
            kept,
            start,
            chip,
            slots,
            network,
            (to_station, &from_station),
        );
        block_on(with_timeout(DEADLINE, select(awake, console)))
            .expect("the station goes to sleep");
        label
    }
}

#[test]
fn the_time_goes_on_through_deep_sleep() {
    let mut station = Station::asleep(&program(ON_CLOCK));
    let labels = [(); 6].map(|()| station.next_label().0);
    assert_eq!(labels, [0, 0, 0, 0, 1, 1]);
}

#[test]
fn a_lasting_average_goes_on_through_deep_sleep() {
    let mut station = Station::asleep(&program(ON_THIRD_FEATURE));
    for _ in 0..5 {
        assert_eq!(station.next_label(), Label(0));
    }
    // The trend is 750, 562 and 422. One that began afresh would be 0 at once.
    station.chip.analog = 1_000;
    assert_eq!([(); 3].map(|()| station.next_label().0), [1, 1, 0]);
}

#[test]
fn it_outlasts_a_sleep_that_is_a_short_gap_but_not_a_long_one() {
    for (periods, label) in [(11, Label(1)), (13, Label(0))] {
        let mut station = Station::asleep(&program(ON_THIRD_FEATURE));
        for _ in 0..5 {
            station.next_label();
        }
        station.chip.analog = 1_000;
        assert_eq!(station.label_after(periods * PERIOD_MS), label);
    }
}

#[test]
fn it_sleeps_through_a_sensors_warm_up_unless_it_is_on_usb() {
    let mut station = Station::asleep(&program(ON_THIRD_FEATURE));

    station.chip.paused = Paused::default();
    station.wake_quietly();
    assert_eq!(
        station.chip.paused,
        Paused {
            awake_ms: 0,
            asleep_ms: 100
        }
    );

    station.chip.paused = Paused::default();
    station.next_label();
    assert_eq!(
        station.chip.paused,
        Paused {
            awake_ms: 100,
            asleep_ms: 0
        }
    );
}

#[test]
fn a_dead_band_and_its_patience_go_on_through_deep_sleep() {
    #[rustfmt::skip]
    let part_of_a0 = [
        2, 4,                   // a part
        0x02, 1, 0, 3,          // planes for two classes, one channel, no traces
        id::ANALOG,
        1, 0, 100,              // a patience of one sample, and a width of 100
        0, 0, 0, 0, 0, 0,       // no extra bits, shift or constant
        0xFF, 0xFF,             // the first class leads by minus the reading
    ];
    let mut station = Station::asleep(&part_of_a0);
    let held = [80, 300, 0, 300, 310, 350].map(|reading| {
        station.chip.analog = reading;
        station.next_label();
        station.part[0]
    });
    assert_eq!(held, [0, 0, 0, 0, 310, 310]);
}

/// Its part is the count of pulse input 0.
fn pulse_counter() -> Station {
    #[rustfmt::skip]
    let part_of_pulses = [
        2, 4, 0x02, 1, 0, 3,    // as above
        id::PULSES,
        0, 0, 0,                // no patience or width
        0, 0, 0, 0, 0, 0, 0xFF, 0xFF,
    ];
    let mut station = Station::asleep(&part_of_pulses);
    // Past the minutes in which it wakes to listen.
    station.next_label();
    station
}

#[test]
fn a_pulse_that_wakes_it_is_counted_and_does_not_move_the_next_sample() {
    let mut station = pulse_counter();
    let tenth_ms = PERIOD_MS / 10;
    for tenths in 1..=3 {
        assert!(station.chip.contact.is_watched);
        station.chip.contact.is_latched = true;
        let sleep_ms = station.wake_quietly_after(tenth_ms);
        assert!(sleep_ms.abs_diff(PERIOD_MS - tenths * tenth_ms) < tenth_ms / 2);
    }
    station.label_after(7 * tenth_ms);
    assert_eq!(station.part[0], 3);
    station.next_label();
    assert_eq!(station.part[0], 0);
}

#[test]
fn it_sleeps_while_a_door_stands_open_and_for_a_while_if_its_contact_chatters() {
    let mut station = pulse_counter();
    station.chip.contact.is_high = true;
    assert!(station.wake_quietly_after(1_000) > PERIOD_MS / 2);
    assert!(station.chip.contact.is_watched);

    station.chip.contact.chatters = true;
    assert_eq!(station.wake_quietly_after(1_000), 5_000);
    assert!(!station.chip.contact.is_watched);
}

#[test]
fn an_input_that_the_model_does_not_read_cannot_wake_it() {
    let station = Station::asleep(&program(ON_CLOCK));
    assert!(!station.chip.contact.is_watched);
}
