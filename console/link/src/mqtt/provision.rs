//! Giving an ESP32 its provision over USB, and following its first attempt to connect.

use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use color_eyre::eyre::{OptionExt, Result, WrapErr, bail, ensure};
use serialport::SerialPort;
use tacit_lab::links::Url;
use tacit_net::identity::Identity;
use tacit_net::provision::{Answer, Ask, Part, Provision, Stage, State};
use tacit_protocol::BoardId;
use tacit_protocol::downlink::CHUNK_BYTES;
use tacit_protocol::frame::{self, Deframer};
use tacit_protocol::packet::{self, Message, Recipient};
use tacit_protocol::wire::List;

use super::Broker;
use crate::ports;

const RETRY: Duration = Duration::from_millis(500);

/// Longer than a node is deaf while it starts or reads a DHT22.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);

/// Time for a few attempts.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(45);

/// A console that listens has answered by then.
const CONSOLE_TIMEOUT: Duration = Duration::from_secs(3);

/// Refuses a broker that an ESP32 could not reach.
pub fn check_reach(url: &Url) -> Result<()> {
    let next = "Give its address on the node's network with --via, as in --via mqtt://192.168.1.10";
    ensure!(
        !url.tls,
        "the ESP32's firmware has no TLS, so the broker needs a plain listener too. {next}"
    );
    ensure!(
        !url.is_loopback(),
        "to a node, `{}` means the node itself, and not the broker. {next}",
        url.host
    );
    ensure!(
        !url.host.contains(':'),
        "the ESP32's firmware has no IPv6. {next}"
    );
    Ok(())
}

pub struct UsbNode {
    path: String,
    port: Box<dyn SerialPort>,
    deframer: Deframer,
}

impl UsbNode {
    /// Succeeds only for a board that takes a provision, so that no secret goes to another device.
    pub fn open(path: &str) -> Result<Self> {
        let port = ports::open(path, frame::BAUD, RETRY)?;
        let mut node = Self {
            path: path.to_owned(),
            port,
            deframer: Deframer::new(),
        };
        node.exchange(&Ask {}, |_| true)?;
        Ok(node)
    }

    pub fn provision(
        &mut self,
        ssid: &str,
        wifi_password: &str,
        broker: &Broker,
        identity: Identity,
    ) -> Result<()> {
        ensure!(
            (1..=32).contains(&ssid.len()),
            "a Wi-Fi network's name has 1 to 32 bytes, and `{ssid}` has not"
        );
        ensure!(
            matches!(wifi_password.len(), 0 | 8..=64),
            "a Wi-Fi password has 8 to 64 characters, or none on an open network"
        );
        let (host, port) = (&*broker.url.host, broker.url.port);
        let [user, password] =
            [&broker.user, &broker.password].map(|text| text.as_deref().unwrap_or_default());
        let bytes = Provision {
            identity,
            ssid,
            wifi_password,
            host,
            port,
            user,
            password,
        }
        .to_bytes()
        .ok_or_eyre(
            "the broker's name and login are too long for a node, which has 350 bytes for them",
        )?;
        for (offset, chunk) in (0..).step_by(CHUNK_BYTES).zip(bytes.chunks(CHUNK_BYTES)) {
            let part = Part {
                total: bytes.len() as u16,
                offset,
                bytes: List::from_slice(chunk)?,
            };
            self.exchange(&part, |state| state.received == offset + chunk.len() as u16)?;
        }
        Ok(())
    }

    /// Waits until the node is on its broker, and says whether a console has answered it there.
    pub fn wait_until_connected(&mut self, ssid: &str, url: &Url) -> Result<bool> {
        let (start, mut on_broker) = (Instant::now(), None);
        loop {
            let is_late = start.elapsed() > CONNECT_TIMEOUT;
            match self.exchange(&Ask {}, |_| true)?.stage {
                Stage::Online => return Ok(true),
                Stage::NoConsole
                    if on_broker.get_or_insert_with(Instant::now).elapsed() > CONSOLE_TIMEOUT =>
                {
                    return Ok(false);
                }
                Stage::Unprovisioned | Stage::NotStored => {
                    bail!(
                        "the node could not store its settings. Write the firmware again with `tacit flash`"
                    )
                }
                Stage::LoginRefused => {
                    bail!(
                        "{url} refused the node's login. Check the user and the password, and provision again"
                    )
                }
                Stage::NoWifi | Stage::Starting if is_late => bail!(
                    "the node cannot join `{ssid}`, and keeps trying. Check the name and the password, and that it is a 2.4 GHz network"
                ),
                Stage::NoBroker if is_late => bail!(
                    "the node has joined `{ssid}` but cannot reach {url}, and keeps trying. Mosquitto takes other machines only with a `listener` in its configuration"
                ),
                _ => std::thread::sleep(RETRY / 5),
            }
        }
    }

    fn exchange(
        &mut self,
        request: &impl Message,
        is_answer: impl Fn(&State) -> bool,
    ) -> Result<State> {
        let (start, mut bytes) = (Instant::now(), Vec::new());
        frame::write(
            &packet::encode(
                &Recipient {
                    node: BoardId::UNNAMED,
                },
                request,
            ),
            |part| bytes.extend(part),
        );
        while start.elapsed() < ANSWER_TIMEOUT {
            match self.attempt(&bytes, &is_answer) {
                Err(error) if error.kind() == io::ErrorKind::TimedOut => {}
                answered => {
                    return answered
                        .wrap_err_with(|| format!("{} hung up. Plug it in again", self.path));
                }
            }
        }
        bail!(
            "no ESP32 with Tacit's firmware answers on {}. Use the chip's own USB port, press its reset button, or write the firmware with `tacit flash`",
            self.path
        )
    }

    fn attempt(&mut self, frame: &[u8], is_answer: impl Fn(&State) -> bool) -> io::Result<State> {
        self.port.write_all(frame)?;
        let (start, mut byte) = (Instant::now(), [0]);
        while start.elapsed() < RETRY {
            self.port.read_exact(&mut byte)?;
            if let Some(Ok(frame)) = self.deframer.push(byte[0])
                && let Ok((Recipient { .. }, Answer::State(state))) = packet::decode(frame)
                && is_answer(&state)
            {
                return Ok(state);
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }
}
