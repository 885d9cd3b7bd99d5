//! A station without a provision, asked on USB.

use embassy_futures::block_on;
use embassy_futures::select::{Either, select};
use embassy_sync::blocking_mutex::raw::NoopRawMutex;
use embassy_sync::pipe::Pipe;
use embassy_time::{Duration, with_timeout};
use embedded_io_async::{Read, Write};
use tacit_net::station::{self, Kept, Network, Slots, Start};
use tacit_protocol::BoardId;
use tacit_protocol::downlink::Query;
use tacit_protocol::frame::{self, Deframer};
use tacit_protocol::packet::{self, Recipient, Sender};
use tacit_protocol::uplink::{BoardKind, ResetCause, Status, Uplink};

use crate::bare_chip::{BareChip, BlankFlash};

/// Far more than an answer takes, so that a loaded machine fails no test.
const DEADLINE: Duration = Duration::from_secs(60);

/// One direction of a cable.
type Wire = Pipe<NoopRawMutex, 256>;

struct NoNetwork;

impl Network for NoNetwork {
    async fn join(&mut self, _ssid: &str, _password: &str) -> bool {
        false
    }

    async fn connect(&mut self, _host: &str, _port: u16) -> Option<impl Read + Write> {
        None::<Wire>
    }
}

async fn power_on(usb_in: &Wire, usb_out: &Wire) {
    let mut kept = Kept::OFF;
    let mut slots = Slots::new(BlankFlash, 0);
    station::run(
        &mut kept,
        Start::Reset(ResetCause::PowerOn),
        &mut BareChip,
        &mut slots,
        &mut NoNetwork,
        (usb_in, usb_out),
    )
    .await;
}

async fn ask_status(to_station: &Wire, from_station: &Wire) -> Status {
    let recipient = Recipient {
        node: BoardId::UNNAMED,
    };
    let query = packet::encode(&recipient, &Query { report: false });
    let mut framed = Vec::new();
    frame::write(&query, |part| framed.extend_from_slice(part));
    to_station.write_all(&framed).await;

    let mut deframer = Deframer::new();
    loop {
        let mut byte = [0];
        from_station.read(&mut byte).await;
        if let Some(Ok(packet)) = deframer.push(byte[0])
            && let Ok((_, Uplink::Status(status))) = packet::decode::<Sender, Uplink>(packet)
        {
            return status;
        }
    }
}

#[test]
fn the_status_announces_the_room_that_an_esp32_c3_has() {
    let to_station = Wire::new();
    let from_station = Wire::new();
    let exchange = select(
        power_on(&to_station, &from_station),
        ask_status(&to_station, &from_station),
    );
    let Ok(Either::Second(status)) = block_on(with_timeout(DEADLINE, exchange)) else {
        panic!("the station does not answer");
    };

    assert_eq!(status.board, BoardKind::Esp32c3);
    assert_eq!(status.limits.program_bytes, 2_048);
}
