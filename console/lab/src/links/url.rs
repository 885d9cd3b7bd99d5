//! A broker's address, as people type it.

use std::fmt;
use std::net::Ipv6Addr;
use std::str::FromStr;

use color_eyre::eyre::{Report, Result, bail, ensure, eyre};
use serde::{Deserialize, Serialize};

/// `mqtt://HOST:PORT` or `mqtts://HOST:PORT`. The scheme and the port may be left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Url {
    pub tls: bool,
    pub host: String,
    pub port: u16,
}

impl Url {
    const PORT: u16 = 1_883;
    const TLS_PORT: u16 = 8_883;

    pub fn is_loopback(&self) -> bool {
        self.host == "localhost"
            || self
                .host
                .parse()
                .is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
    }
}

impl FromStr for Url {
    type Err = Report;

    fn from_str(text: &str) -> Result<Self> {
        // The text is not repeated, since it may hold a password.
        ensure!(
            !text.contains('@'),
            "a broker's address takes no login, which other users could see. Give --mqtt-user, and type the password when asked or set TACIT_MQTT_PASSWORD"
        );
        let text = text.trim().to_lowercase();
        let (tls, rest) = match text.split_once("://") {
            None => (None, text.as_str()),
            Some(("mqtt" | "tcp", rest)) => (Some(false), rest),
            Some(("mqtts" | "ssl", rest)) => (Some(true), rest),
            Some((scheme, _)) => bail!("Tacit speaks mqtt:// and mqtts://, and not {scheme}://"),
        };
        let wrong = || {
            eyre!("`{text}` is no broker's address. Write it as mqtt://HOST or mqtts://HOST:PORT")
        };
        let rest = rest.trim_end_matches('/');
        let (host, port) = match rest.rsplit_once(':').filter(|_| !rest.ends_with(']')) {
            Some((host, port)) => (host, Some(port.parse().map_err(|_| wrong())?)),
            None => (rest, None),
        };
        let is_name = |letter: char| letter.is_ascii_alphanumeric() || "-._".contains(letter);
        let host = match host
            .strip_prefix('[')
            .and_then(|host| host.strip_suffix(']'))
        {
            Some(address) => address
                .parse::<Ipv6Addr>()
                .map_err(|_| wrong())?
                .to_string(),
            None if !host.is_empty() && host.chars().all(is_name) => host.to_owned(),
            None => return Err(wrong()),
        };
        let tls = tls.unwrap_or(port == Some(Self::TLS_PORT));
        Ok(Self {
            tls,
            host,
            port: port.unwrap_or(if tls { Self::TLS_PORT } else { Self::PORT }),
        })
    }
}

impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (Self { host, port, .. }, scheme) = (self, if self.tls { "mqtts" } else { "mqtt" });
        if host.contains(':') {
            write!(formatter, "{scheme}://[{host}]:{port}")
        } else {
            write!(formatter, "{scheme}://{host}:{port}")
        }
    }
}

impl TryFrom<String> for Url {
    type Error = Report;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Url> for String {
    fn from(url: Url) -> Self {
        url.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_write_a_broker_gives_one_name() {
        for (typed, name) in [
            ("Pi.local", "mqtt://pi.local:1883"),
            ("tcp://pi.local:1883/", "mqtt://pi.local:1883"),
            ("pi:8883", "mqtts://pi:8883"),
            ("mqtts://[::1]", "mqtts://[::1]:8883"),
            ("[::1]:9", "mqtt://[::1]:9"),
        ] {
            assert_eq!(typed.parse::<Url>().unwrap().to_string(), name);
        }
        for wrong in [
            "",
            "mqtt://",
            "pi:port",
            "pi:70000",
            "ws://pi",
            "mqtt://pi/topic",
            "::1",
        ] {
            assert!(wrong.parse::<Url>().is_err(), "{wrong}");
        }
    }
}
