//! TLS to a broker, whose certificate is always checked.

use std::io;
use std::path::Path;
use std::sync::Arc;

use rumqttc::tokio_rustls::TlsConnector;
use rumqttc::tokio_rustls::client::TlsStream;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{CertificateError, ClientConfig, RootCertStore};
use tacit_lab::links::Url;
use tokio::net::TcpStream;

use super::error::BrokerError;

/// The text of a PEM file. It is copied to bridges, so it must hold no key.
pub fn read_authority(path: &Path) -> Result<String, BrokerError> {
    let pem = tacit_lab::read_text(path)?;
    if certificates_in(&pem).is_empty() {
        return Err(BrokerError::NoCertificate(path.to_owned()));
    }
    if pem.contains("PRIVATE KEY") {
        return Err(BrokerError::PrivateKey(path.to_owned()));
    }
    Ok(pem)
}

fn certificates_in(pem: &str) -> Vec<CertificateDer<'static>> {
    CertificateDer::pem_slice_iter(pem.as_bytes())
        .flatten()
        .collect()
}

/// Trusts the certificates in `authority`, or else the system's.
pub async fn connect(
    tcp: TcpStream,
    url: &Url,
    authority: Option<&str>,
) -> Result<TlsStream<TcpStream>, BrokerError> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(match authority {
        Some(pem) => certificates_in(pem),
        None => rustls_native_certs::load_native_certs().certs,
    });

    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is far quicker to build"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let config = ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();

    let name = ServerName::try_from(url.host.clone())?;
    let handshake = TlsConnector::from(Arc::new(config)).connect(name, tcp);
    handshake.await.map_err(|cause| explain(url.clone(), cause))
}

fn explain(url: Url, cause: io::Error) -> BrokerError {
    let tls_error = cause.get_ref().and_then(|inner| inner.downcast_ref());
    let Some(rustls::Error::InvalidCertificate(fault)) = tls_error else {
        return BrokerError::NoTls { url, cause };
    };
    match fault {
        CertificateError::UnknownIssuer | CertificateError::BadSignature => {
            BrokerError::UntrustedCertificate(url)
        }
        _ => BrokerError::BadCertificate {
            url,
            cause: Box::new(fault.clone()),
        },
    }
}
