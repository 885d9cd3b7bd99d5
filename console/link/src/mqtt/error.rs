//! Why a broker cannot be used, and what to do about it.

use std::io;
use std::path::PathBuf;
use std::sync::mpsc;

use rumqttc::ConnectReturnCode;
use rustls::CertificateError;
use rustls::pki_types::InvalidDnsNameError;
use tacit_lab::LabError;
use tacit_lab::links::Url;

use super::filter::InvalidFilter;
use super::secrets::SecretError;

#[derive(Debug, thiserror::Error)]
pub enum BrokerError {
    #[error(transparent)]
    Family(#[from] tacit_recording::FamilyError),
    #[error("a certificate is of no use without TLS. Write the broker as mqtts://")]
    CertificateWithoutTls,
    #[error("{0} holds no certificate. Give the authority's, in PEM format")]
    NoCertificate(PathBuf),
    #[error("{0} holds a private key. Give the certificate alone")]
    PrivateKey(PathBuf),

    #[error("cannot reach {url} ({cause}). Check the address, and that the broker runs")]
    Unreachable { url: Url, cause: io::Error },
    #[error("{0} does not answer. Check the address, the network and any firewall")]
    Silent(Url),
    #[error(
        "{url} did not agree on TLS ({cause}). Check the port, or use mqtt:// if it has no TLS"
    )]
    NoTls { url: Url, cause: io::Error },
    #[error(
        "the certificate of {0} is not signed by a trusted authority. Give the authority's own \
         with --mqtt-ca FILE"
    )]
    UntrustedCertificate(Url),
    #[error(
        "the certificate of {url} is refused ({cause}). It must be in date, be no authority's own, \
         and have `{}` as a subjectAltName",
        url.host
    )]
    BadCertificate {
        url: Url,
        cause: Box<CertificateError>,
    },
    #[error("{0} did not answer as an MQTT broker. Check the port, and whether it needs mqtts://")]
    NotABroker(Url),
    #[error(
        "{0} refused the login. Check --mqtt-user and its password, which is asked for or taken \
         from TACIT_MQTT_PASSWORD"
    )]
    LoginRefused(Url),
    #[error("{url} refused the connection ({code:?}). Its log says why")]
    ConnectionRefused { url: Url, code: ConnectReturnCode },

    #[error(transparent)]
    Filter(#[from] InvalidFilter),
    #[error(transparent)]
    Secret(#[from] SecretError),
    #[error(transparent)]
    Lab(#[from] LabError),
    #[error(transparent)]
    HostName(#[from] InvalidDnsNameError),
    #[error(transparent)]
    Tls(#[from] rustls::Error),
    #[error(transparent)]
    Encoding(#[from] rumqttc::Error),
    #[error(transparent)]
    ThreadEnded(#[from] mpsc::RecvError),
    #[error(transparent)]
    Io(#[from] io::Error),
}
