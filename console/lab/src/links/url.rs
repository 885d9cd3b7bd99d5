//! A broker's address, as people type it.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const PLAIN_PORT: u16 = 1_883;
const TLS_PORT: u16 = 8_883;

/// `mqtt://HOST:PORT` or `mqtts://HOST:PORT`. The scheme and the port may be left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Url {
    pub tls: bool,
    pub host: String,
    pub port: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UrlError {
    /// The address is not repeated, since it may hold a password.
    #[error(
        "a broker's address takes no login, which other users could see. Give --mqtt-user, and \
         type the password when asked or set TACIT_MQTT_PASSWORD"
    )]
    HasLogin,
    #[error("Tacit speaks mqtt:// and mqtts://, and not {0}://")]
    UnknownScheme(String),
    #[error("`{0}` is no broker's address. Write it as mqtt://HOST or mqtts://HOST:PORT")]
    Malformed(String),
}

impl Url {
    pub fn is_loopback(&self) -> bool {
        match self.host.parse::<IpAddr>() {
            Ok(address) => address.is_loopback(),
            Err(_) => self.host == "localhost",
        }
    }

    pub fn is_ipv6(&self) -> bool {
        self.host.contains(':')
    }
}

impl FromStr for Url {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Self, UrlError> {
        if text.contains('@') {
            return Err(UrlError::HasLogin);
        }
        let text = text.trim().to_lowercase();
        let (scheme, address) = match text.split_once("://") {
            Some((scheme, address)) => (Some(scheme), address),
            None => (None, text.as_str()),
        };
        let says_tls = scheme.map(is_tls_scheme).transpose()?;
        let Some((host, port)) = parse_host_and_port(address.trim_end_matches('/')) else {
            return Err(UrlError::Malformed(text));
        };

        let tls = says_tls.unwrap_or(port == Some(TLS_PORT));
        let default_port = if tls { TLS_PORT } else { PLAIN_PORT };
        let port = port.unwrap_or(default_port);
        Ok(Self { tls, host, port })
    }
}

fn is_tls_scheme(scheme: &str) -> Result<bool, UrlError> {
    match scheme {
        "mqtt" | "tcp" => Ok(false),
        "mqtts" | "ssl" => Ok(true),
        _ => Err(UrlError::UnknownScheme(scheme.to_owned())),
    }
}

fn parse_host_and_port(address: &str) -> Option<(String, Option<u16>)> {
    match address.rsplit_once(':') {
        // A colon between brackets is part of an IPv6 address.
        Some((host, port)) if !port.ends_with(']') => {
            Some((parse_host(host)?, Some(port.parse().ok()?)))
        }
        _ => Some((parse_host(address)?, None)),
    }
}

fn parse_host(host: &str) -> Option<String> {
    if let Some(bracketed) = host.strip_prefix('[') {
        let address: Ipv6Addr = bracketed.strip_suffix(']')?.parse().ok()?;
        return Some(address.to_string());
    }
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-._".contains(letter);
    let is_name = !host.is_empty() && host.chars().all(is_allowed);
    is_name.then(|| host.to_owned())
}

impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { tls, host, port } = self;
        let scheme = if *tls { "mqtts" } else { "mqtt" };
        if self.is_ipv6() {
            write!(formatter, "{scheme}://[{host}]:{port}")
        } else {
            write!(formatter, "{scheme}://{host}:{port}")
        }
    }
}

impl TryFrom<String> for Url {
    type Error = UrlError;

    fn try_from(text: String) -> Result<Self, UrlError> {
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
    }

    #[test]
    fn a_wrong_address_is_refused_for_its_own_reason() {
        let refusal = |typed: &str| typed.parse::<Url>().unwrap_err();
        for typed in [
            "",
            "mqtt://",
            "pi:port",
            "pi:70000",
            "mqtt://pi/topic",
            "::1",
        ] {
            assert_eq!(refusal(typed), UrlError::Malformed(typed.to_owned()));
        }
        assert_eq!(refusal("ws://pi"), UrlError::UnknownScheme("ws".to_owned()));
        assert_eq!(refusal("mqtt://me:secret@pi"), UrlError::HasLogin);
    }
}
