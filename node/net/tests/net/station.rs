//! A station without a provision, asked on USB.

use embassy_futures::block_on;
use embassy_futures::select::{Either, select};
use embassy_sync::blocking_mutex::raw::NoopRawMutex;
use embassy_sync::pipe::Pipe;
use embassy_time::{Duration, with_timeout};
use embedded_io_async::{Read, Write};
use tacit_net::station::{self, Kept, Network, Slots, Start};
use tacit_protocol::downlink::{Configure, Query};
use tacit_protocol::frame::{self, Deframer};
use tacit_protocol::packet::{self, Message, Recipient, Sender};
use tacit_protocol::uplink::{BoardKind, ResetCause, Status, Uplink};
use tacit_protocol::{BoardId, Settings};

use crate::bare_chip::{BareChip, Flash};

/// Far more than an answer takes, so that a loaded machine fails no test.
pub const DEADLINE: Duration = Duration::from_secs(60);

/// One direction of a cable.
pub type Wire = Pipe<NoopRawMutex, 256>;

pub struct NoNetwork;

impl Network for NoNetwork {
    async fn join(&mut self, _ssid: &str, _password: &str) -> bool {
        false
    }

    async fn connect(
        &mut self,
        _host: &str,
        _port: u16,
    ) -> Option<(impl Read + Write, impl station::SignalMeter)> {
        None::<(Wire, fn() -> Option<i8>)>
    }
}

async fn power_on(slots: &mut Slots<Flash>, usb_in: &Wire, usb_out: &Wire) {
    let mut kept = Kept::OFF;
    station::run(
        &mut kept,
        Start::Reset(ResetCause::PowerOn),
        &mut BareChip::default(),
        slots,
        &mut NoNetwork,
        (usb_in, usb_out),
    )
    .await;
}

pub async fn send(to_station: &Wire, node: BoardId, command: &impl Message) {
    let packet = packet::encode(&Recipient { node }, command);
    let mut framed = Vec::new();
    frame::write(&packet, |part| framed.extend_from_slice(part));
    to_station.write_all(&framed).await;
}

pub async fn receive(from_station: &Wire) -> (Sender, Uplink) {
    let mut deframer = Deframer::new();
    loop {
        let mut byte = [0];
        from_station.read(&mut byte).await;
        if let Some(Ok(packet)) = deframer.push(byte[0])
            && let Ok((sender, message)) = packet::decode::<Sender, Uplink>(packet)
        {
            return (sender, message.split_vitals().0);
        }
    }
}

/// Resets the station, and runs it until `console` is done with the wires to and from it.
pub fn after_reset<T>(slots: &mut Slots<Flash>, console: impl AsyncFnOnce(&Wire, &Wire) -> T) -> T {
    let to_station = Wire::new();
    let from_station = Wire::new();
    let exchange = select(
        power_on(slots, &to_station, &from_station),
        console(&to_station, &from_station),
    );
    let Ok(Either::Second(result)) = block_on(with_timeout(DEADLINE, exchange)) else {
        panic!("the station does not answer");
    };
    result
}

pub async fn next_status(from_station: &Wire) -> Status {
    loop {
        if let (_, Uplink::Status(status)) = receive(from_station).await {
            return status;
        }
    }
}

#[test]
fn the_status_announces_the_room_that_its_chip_has() {
    let slots = &mut Slots::new(Flash::erased(), 0);
    let status = after_reset(slots, async |to_station, from_station| {
        send(to_station, BoardId::UNNAMED, &Query { report: false }).await;
        next_status(from_station).await
    });

    assert_eq!(status.board, BoardKind::Esp32);
    assert_eq!(status.limits.program_bytes, 2_048);
}

#[test]
fn after_a_reset_it_streams_to_a_console_that_only_reads() {
    let slots = &mut Slots::new(Flash::erased(), 0);
    let settings = Settings {
        node: BoardId(7),
        period_ms: 50,
        ..Settings::FACTORY
    };
    after_reset(slots, async |to_station, from_station| {
        send(to_station, BoardId::UNNAMED, &Configure { settings }).await;
        next_status(from_station).await;
    });

    after_reset(slots, async |_, from_station| {
        let (_, first) = receive(from_station).await;
        assert!(
            matches!(first, Uplink::Status(_)),
            "{first:?} could grow old"
        );
        while !matches!(receive(from_station).await, (_, Uplink::Sample(_))) {}
    });
}
