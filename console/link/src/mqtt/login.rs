//! Where the console's login may go, so that it never travels less protected than it did.

use tacit_lab::links::{MqttConfig, Url};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoginError {
    #[error(
        "the device would send the console's login to {url} without TLS. Give it a login of its \
         own with --device-user NAME, or none with --device-user \"\". To let the console's be \
         read on the network, give --device-user {user}"
    )]
    DeviceWithoutTls { user: String, url: Url },
    #[error(
        "this lab logs in as {user} with TLS, and {plain} would get the password without. Write \
         the broker as {protected}, or give up TLS with `tacit link remove {protected}`"
    )]
    ConsoleWithoutTls {
        user: String,
        plain: Url,
        protected: Url,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceKind {
    Esp32,
    Bridge,
}

/// Whether a device that reaches the broker at `url` may have the console's login unasked.
pub fn check_sharing(console: &MqttConfig, kind: DeviceKind, url: &Url) -> Result<(), LoginError> {
    // An ESP32 would put it on the air, wherever the console sends it.
    let is_as_protected = kind == DeviceKind::Bridge && (url.tls || *url == console.url);
    match &console.user {
        Some(user) if !is_as_protected => Err(LoginError::DeviceWithoutTls {
            user: user.clone(),
            url: url.clone(),
        }),
        _ => Ok(()),
    }
}

/// Refuses a plain address for a login that is `known` only with TLS, as when an `s` is left out.
pub fn check_downgrade(wanted: &MqttConfig, known: &[&MqttConfig]) -> Result<(), LoginError> {
    let Some(user) = &wanted.user else {
        return Ok(());
    };
    let mut same_login = known
        .iter()
        .filter(|known| known.user == wanted.user && known.url.host == wanted.url.host);
    if wanted.url.tls || same_login.clone().any(|known| !known.url.tls) {
        return Ok(());
    }
    match same_login.next() {
        Some(protected) => Err(LoginError::ConsoleWithoutTls {
            user: user.clone(),
            plain: wanted.url.clone(),
            protected: protected.url.clone(),
        }),
        None => Ok(()),
    }
}
