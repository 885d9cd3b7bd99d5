//! Reaching a broker and logging in.

use std::io;
use std::time::Duration;

use bytes::BytesMut;
use rumqttc::{Connect, ConnectReturnCode, Login, Packet};
use serde::{Deserialize, Serialize};
use tacit_lab::Lab;
use tacit_lab::links::{MqttConfig, Url};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::runtime::{self, Runtime};
use tokio::time::timeout;

use super::error::BrokerError;
use super::{secrets, tls};

/// A fixed header of two bytes, and a body of two.
const CONNACK_BYTES: usize = 4;
const CONNACK_BODY_BYTES: usize = 2;

/// Version 5, a clean start, a keep-alive of 10 s, and no properties, client id or login.
const MQTT_5_CONNECT: &[u8] = b"\x10\x0D\x00\x04MQTT\x05\x02\x00\x0A\x00\x00\x00";
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

/// It has no `Debug`, so that the password cannot end up in a message.
#[derive(Clone, Serialize, Deserialize)]
pub struct Broker {
    pub url: Url,
    pub user: Option<String>,
    pub password: Option<String>,
    /// The certificates to trust, as PEM. Without them, the system's.
    pub authority: Option<String>,
}

pub trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<S: AsyncRead + AsyncWrite + Unpin + Send> Stream for S {}

pub struct Wire {
    /// The bytes, inside TLS if there is any.
    pub stream: Box<dyn Stream>,
    /// What carries them, for setting its options.
    pub socket: std::net::TcpStream,
}

impl Broker {
    /// With the password that the lab has stored, if there is a lab.
    pub fn from_config(config: &MqttConfig, lab: Option<&Lab>) -> Result<Self, BrokerError> {
        if config.ca.is_some() && !config.url.tls {
            return Err(BrokerError::CertificateWithoutTls);
        }
        let mut broker = Self::anonymous(config.url.clone());
        broker.user = config.user.clone();
        if let Some(lab) = lab
            && let Some(user) = &config.user
        {
            broker.password = secrets::password(lab, &config.url, user)?;
        }
        if let Some(file) = &config.ca {
            let path = match lab {
                Some(lab) => lab.folder().join(file),
                None => file.clone(),
            };
            broker.authority = Some(tls::read_authority(&path)?);
        }
        Ok(broker)
    }

    pub fn anonymous(url: Url) -> Self {
        Self {
            url,
            user: None,
            password: None,
            authority: None,
        }
    }

    pub(super) async fn log_in(&self, mut connect: Connect) -> Result<Wire, BrokerError> {
        let mut wire = self.open_wire().await?;
        if let Some(user) = &self.user {
            let password = self.password.clone().unwrap_or_default();
            connect.login = Some(Login::new(user, password));
        }
        let mut request = BytesMut::new();
        connect.write(&mut request)?;

        let url = self.url.clone();
        let Ok(Packet::ConnAck(answer)) = exchange(&mut wire.stream, &request).await else {
            return Err(BrokerError::NotABroker(url));
        };
        match answer.code {
            ConnectReturnCode::Success => Ok(wire),
            ConnectReturnCode::BadUserNamePassword | ConnectReturnCode::NotAuthorized => {
                Err(BrokerError::LoginRefused(url))
            }
            code => Err(BrokerError::ConnectionRefused { url, code }),
        }
    }

    /// Whether the broker says that it lacks MQTT 5, which an ESP32 needs and the console does not.
    pub(super) fn refuses_mqtt_5(&self) -> bool {
        let ask = async {
            let mut wire = self.open_wire().await.ok()?;
            exchange(&mut wire.stream, MQTT_5_CONNECT).await.ok()
        };
        let Ok(runtime) = new_runtime() else {
            return false;
        };
        match runtime.block_on(async { timeout(PROBE_TIMEOUT, ask).await }) {
            Ok(Some(Packet::ConnAck(answer))) => {
                answer.code == ConnectReturnCode::RefusedProtocolVersion
            }
            _ => false,
        }
    }

    async fn open_wire(&self) -> Result<Wire, BrokerError> {
        let url = &self.url;
        let connected = TcpStream::connect((url.host.as_str(), url.port)).await;
        let tcp = connected.map_err(|cause| BrokerError::Unreachable {
            url: url.clone(),
            cause,
        })?;
        tcp.set_nodelay(true)?;

        let socket = tcp.into_std()?;
        let tcp = TcpStream::from_std(socket.try_clone()?)?;
        let stream: Box<dyn Stream> = if url.tls {
            Box::new(tls::connect(tcp, url, self.authority.as_deref()).await?)
        } else {
            Box::new(tcp)
        };
        Ok(Wire { stream, socket })
    }
}

/// A runtime that uses only the thread which calls it.
pub(super) fn new_runtime() -> io::Result<Runtime> {
    runtime::Builder::new_current_thread().enable_all().build()
}

/// Reads no more than a CONNACK, so that what follows it stays in the stream.
async fn exchange(stream: &mut impl Stream, request: &[u8]) -> io::Result<Packet> {
    stream.write_all(request).await?;
    stream.flush().await?;
    let mut answer = BytesMut::zeroed(CONNACK_BYTES);
    stream.read_exact(&mut answer).await?;
    Packet::read(&mut answer, CONNACK_BODY_BYTES).map_err(io::Error::other)
}
