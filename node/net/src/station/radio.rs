//! Joining the network and logging in to the broker, again and again for as long as it takes.

use embassy_futures::select::{Either, select};
use embassy_time::{Duration, Timer, with_timeout};
use embedded_io_async::{Read, Write};
use minimq::{Buffers, ConfigBuilder, ConfigError, Error, PeerError, Session, Will};

use super::shared::Shared;
use super::{Network, SignalMeter, conversation};
use crate::provision::{MAX_BYTES, Provision, Stage};
use crate::session::DeviceSession;

/// For each of joining, connecting and logging in.
const STEP_TIMEOUT: Duration = Duration::from_secs(15);
const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(30);
const KEEP_ALIVE_S: u16 = 30;

/// The broker is told this size, and passes over any message that is larger.
const RECEIVE_BYTES: usize = 320;
/// The login is the largest message: a provision's texts, and the last will.
const SEND_BYTES: usize = MAX_BYTES + 512;

pub async fn run(network: &mut impl Network, shared: &Shared<'_>) -> ! {
    let mut provision = shared.start_radio.wait().await;
    loop {
        let replaced = shared.start_radio.wait();
        let connected = stay_connected(network, &provision, shared);
        let Either::First(replacement) = select(replaced, connected).await;
        provision = replacement;
    }
}

async fn stay_connected(network: &mut impl Network, provision: &[u8], shared: &Shared<'_>) -> ! {
    let mut retry_delay = FIRST_RETRY;
    while !shared.is_leaving.get()
        && let Some(provision) = Provision::from_bytes(provision)
    {
        let failure = connect(network, &provision, shared).await;
        retry_delay = match shared.stage.get() {
            Stage::Online | Stage::NoConsole => FIRST_RETRY,
            _ => (retry_delay * 2).min(LONGEST_RETRY),
        };
        shared.announce_stage(failure);
        Timer::after(retry_delay).await;
    }
    loop {
        core::future::pending::<()>().await;
    }
}

/// Makes one connection and uses it until it ends. Gives the step that failed.
async fn connect(
    network: &mut impl Network,
    provision: &Provision<'_>,
    shared: &Shared<'_>,
) -> Stage {
    let joining = network.join(provision.ssid, provision.wifi_password);
    let Ok(true) = with_timeout(STEP_TIMEOUT, joining).await else {
        return Stage::NoWifi;
    };

    let connecting = network.connect(provision.host, provision.port);
    let Ok(Some((socket, meter))) = with_timeout(STEP_TIMEOUT, connecting).await else {
        return Stage::NoBroker;
    };

    use_broker(socket, &meter, provision, shared).await
}

async fn use_broker(
    socket: impl Read + Write,
    meter: &dyn SignalMeter,
    provision: &Provision<'_>,
    shared: &Shared<'_>,
) -> Stage {
    let session = DeviceSession::new(&provision.identity.key, shared.last_nonce.get());
    shared.last_nonce.set(session.nonce());

    let will = session.will();
    let mut receive_buffer = [0; RECEIVE_BYTES];
    let mut send_buffer = [0; SEND_BYTES];
    let buffers = Buffers::new(&mut receive_buffer, &mut send_buffer);
    let Ok(mut client) = mqtt_client(buffers, provision, &will) else {
        return Stage::NoBroker;
    };

    match with_timeout(STEP_TIMEOUT, client.connect(socket)).await {
        Ok(Ok(mut connection)) => {
            shared.announce_stage(Stage::NoConsole);
            // After a goodbye or a failure alike, the broker is gone.
            let identity = &provision.identity;
            let _ = conversation::run(&mut connection, session, identity, meter, shared).await;
            Stage::NoBroker
        }
        Ok(Err(Error::Peer(PeerError::Rejected(_)))) => Stage::LoginRefused,
        _ => Stage::NoBroker,
    }
}

fn mqtt_client<'a>(
    buffers: Buffers<'a>,
    provision: &Provision<'a>,
    will: &'a [u8],
) -> Result<Session<'a>, ConfigError> {
    let identity = &provision.identity;
    let mut config = ConfigBuilder::new(buffers)
        .keepalive_interval(KEEP_ALIVE_S)
        .client_id(&identity.client_id())?
        .will(Will::new(&identity.up_topic(), will, &[])?)?;
    if !provision.user.is_empty() {
        config = config.auth(provision.user, provision.password.as_bytes())?;
    }
    Ok(Session::new(config))
}
