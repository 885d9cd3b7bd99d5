//! Giving an ESP32 its provision over USB, and following its first attempt to connect.

use std::cell::LazyCell;
use std::io::{self, Read, Write};
use std::thread;
use std::time::{Duration, Instant};

use serialport::SerialPort;
use tacit_lab::links::Url;
use tacit_net::identity::Identity;
use tacit_net::provision::{Answer, Ask, Part, Provision, Stage, State};
use tacit_protocol::BoardId;
use tacit_protocol::downlink::CHUNK_BYTES;
use tacit_protocol::frame::{self, Deframer};
use tacit_protocol::packet::{self, Message, Recipient};

use super::broker::Broker;
use crate::ports::{self, PortError};

const REPEAT_AFTER: Duration = Duration::from_millis(500);
const POLL_EVERY: Duration = Duration::from_millis(100);

/// Longer than a node is deaf while it starts and first reads its sensors.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(20);

/// Time for a few attempts.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(45);

/// A console that listens has answered by then.
const CONSOLE_TIMEOUT: Duration = Duration::from_secs(3);

const GIVE_VIA: &str =
    "Give its address on the node's network with --via, as in --via mqtt://192.168.1.10";

#[derive(Debug, thiserror::Error)]
pub enum ProvisionError {
    #[error(
        "the ESP32's firmware has no TLS, so the broker needs a plain listener too. {GIVE_VIA}"
    )]
    TlsBroker,
    #[error("to a node, `{0}` means the node itself, and not the broker. {GIVE_VIA}")]
    LoopbackBroker(String),
    #[error("the ESP32's firmware has no IPv6. {GIVE_VIA}")]
    Ipv6Broker,
    #[error("a Wi-Fi network's name has 1 to 32 bytes, and `{0}` has not")]
    SsidLength(String),
    #[error("a Wi-Fi password has 8 to 64 characters, or none on an open network")]
    WifiPasswordLength,
    #[error("the broker's name and login are too long for a node, which has 350 bytes for them")]
    TooLong,

    #[error(
        "no ESP32 with Tacit's firmware answers on {0}. Press its reset button, use the chip's \
         own USB port if it is a C3, or write the firmware with `tacit flash`"
    )]
    NoAnswer(String),
    #[error("{path} hung up. Plug it in again: {cause}")]
    HungUp { path: String, cause: io::Error },
    #[error("the node could not store its settings. Write the firmware again with `tacit flash`")]
    NotStored,
    #[error(
        "the node cannot join `{0}`, and keeps trying. Check the name and the password, and that \
         it is a 2.4 GHz network"
    )]
    NoWifi(String),
    #[error(
        "the node has joined `{ssid}` but cannot reach {url}, and keeps trying. Mosquitto takes \
         other machines only with a `listener` in its configuration"
    )]
    NoBroker { ssid: String, url: Url },
    #[error(
        "{0} speaks only MQTT 3.1.1, and the node needs MQTT 5. Turn that on, or use a newer \
         broker, such as Mosquitto from 1.6 on. The node keeps trying"
    )]
    NoMqtt5(Url),
    #[error("{0} refused the node's login. Check the user and the password, and provision again")]
    LoginRefused(Url),
    #[error(transparent)]
    Port(#[from] PortError),
}

/// How far a node has got with its new provision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reached {
    /// No console has answered it there.
    Broker,
    Console,
}

/// Refuses a broker that an ESP32 could not reach.
pub fn check_reach(url: &Url) -> Result<(), ProvisionError> {
    if url.tls {
        Err(ProvisionError::TlsBroker)
    } else if url.is_loopback() {
        Err(ProvisionError::LoopbackBroker(url.host.clone()))
    } else if url.is_ipv6() {
        Err(ProvisionError::Ipv6Broker)
    } else {
        Ok(())
    }
}

pub struct UsbNode {
    path: String,
    port: Box<dyn SerialPort>,
    deframer: Deframer,
    /// The id that the board last gave.
    pub board: BoardId,
}

impl UsbNode {
    /// Succeeds only for a board that takes a provision, so that no secret goes to another device.
    pub fn open(path: &str) -> Result<Self, ProvisionError> {
        let mut node = Self {
            path: path.to_owned(),
            port: ports::open(path, frame::BAUD, REPEAT_AFTER)?,
            deframer: Deframer::new(),
            board: BoardId::UNNAMED,
        };
        node.ask_stage()?;
        Ok(node)
    }

    pub fn provision(
        &mut self,
        ssid: &str,
        wifi_password: &str,
        broker: &Broker,
        identity: Identity,
    ) -> Result<(), ProvisionError> {
        if !matches!(ssid.len(), 1..=32) {
            return Err(ProvisionError::SsidLength(ssid.to_owned()));
        }
        if !matches!(wifi_password.len(), 0 | 8..=64) {
            return Err(ProvisionError::WifiPasswordLength);
        }
        let provision = Provision {
            identity,
            ssid,
            wifi_password,
            host: &broker.url.host,
            port: broker.url.port,
            user: broker.user.as_deref().unwrap_or_default(),
            password: broker.password.as_deref().unwrap_or_default(),
        };
        let bytes = provision.to_bytes().ok_or(ProvisionError::TooLong)?;
        self.send_in_parts(&bytes)
    }

    fn send_in_parts(&mut self, bytes: &[u8]) -> Result<(), ProvisionError> {
        let mut offset = 0;
        for chunk in bytes.chunks(CHUNK_BYTES) {
            let part = Part {
                total: bytes.len() as u16,
                offset,
                bytes: chunk.iter().copied().collect(),
            };
            offset += chunk.len() as u16;
            self.exchange(&part, |state| state.received == offset)?;
        }
        Ok(())
    }

    /// Waits until the node is on its broker. `url` is the node's way there, and `broker` is ours.
    pub fn wait_until_connected(
        &mut self,
        ssid: &str,
        url: &Url,
        broker: &Broker,
    ) -> Result<Reached, ProvisionError> {
        // The node cannot tell an old broker from none, so the console asks, once.
        let is_too_old = LazyCell::new(|| broker.refuses_mqtt_5());
        let start = Instant::now();
        let mut on_broker_since = None;
        loop {
            let is_late = start.elapsed() > CONNECT_TIMEOUT;
            match self.ask_stage()? {
                Stage::Online => return Ok(Reached::Console),
                Stage::NoConsole => {
                    let since = on_broker_since.get_or_insert_with(Instant::now);
                    if since.elapsed() > CONSOLE_TIMEOUT {
                        return Ok(Reached::Broker);
                    }
                }
                Stage::Unprovisioned | Stage::NotStored => return Err(ProvisionError::NotStored),
                Stage::LoginRefused => return Err(ProvisionError::LoginRefused(url.clone())),
                Stage::NoWifi | Stage::Starting if is_late => {
                    return Err(ProvisionError::NoWifi(ssid.to_owned()));
                }
                Stage::NoBroker if *is_too_old => {
                    return Err(ProvisionError::NoMqtt5(broker.url.clone()));
                }
                Stage::NoBroker if is_late => {
                    return Err(ProvisionError::NoBroker {
                        ssid: ssid.to_owned(),
                        url: url.clone(),
                    });
                }
                _ => {}
            }
            thread::sleep(POLL_EVERY);
        }
    }

    fn ask_stage(&mut self) -> Result<Stage, ProvisionError> {
        Ok(self.exchange(&Ask {}, |_| true)?.stage)
    }

    /// Repeats `request` until the node answers it.
    fn exchange(
        &mut self,
        request: &impl Message,
        is_answer: impl Fn(&State) -> bool,
    ) -> Result<State, ProvisionError> {
        let recipient = Recipient {
            node: BoardId::UNNAMED,
        };
        let packet = packet::encode(&recipient, request);
        let mut framed = Vec::new();
        frame::write(&packet, |piece| framed.extend(piece));

        let start = Instant::now();
        while start.elapsed() < ANSWER_TIMEOUT {
            match self.exchange_once(&framed, &is_answer) {
                Ok(state) => return Ok(state),
                Err(cause) if cause.kind() == io::ErrorKind::TimedOut => {}
                Err(cause) => {
                    let path = self.path.clone();
                    return Err(ProvisionError::HungUp { path, cause });
                }
            }
        }
        Err(ProvisionError::NoAnswer(self.path.clone()))
    }

    fn exchange_once(
        &mut self,
        framed: &[u8],
        is_answer: impl Fn(&State) -> bool,
    ) -> io::Result<State> {
        self.port.write_all(framed)?;
        let start = Instant::now();
        while start.elapsed() < REPEAT_AFTER {
            let mut byte = [0];
            self.port.read_exact(&mut byte)?;
            if let Some(Ok(packet)) = self.deframer.push(byte[0])
                && let Ok((Recipient { node }, Answer::State(state))) = packet::decode(packet)
                && is_answer(&state)
            {
                self.board = node;
                return Ok(state);
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }
}
