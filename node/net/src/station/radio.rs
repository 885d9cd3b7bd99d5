//! Joining the network, and carrying packets to and from the broker for as long as that lasts.

use embassy_futures::select::{Either, Either3, select, select3};
use embassy_time::{Duration, Instant, Timer, with_timeout};
use embedded_io_async::{Read, Write};
use minimq::{
    Buffers, ConfigBuilder, Connection, Error, PeerError, Publication, Session, TopicFilter, Will,
};
use tacit_protocol::Packet;

use super::{Network, Shared};
use crate::envelope::Body;
use crate::identity::Identity;
use crate::provision::{MAX_BYTES, Provision, Stage};
use crate::session::DeviceSession;

const STEP_TIMEOUT: Duration = Duration::from_secs(15);
const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(30);
const KEEP_ALIVE_S: u16 = 30;

/// The console calls when it connects, so this is only in case that or a welcome was lost.
const HELLO_EVERY: Duration = Duration::from_secs(5);

/// The broker is told this size, and passes over any message that is larger.
const RECEIVE_BYTES: usize = 320;
const SEND_BYTES: usize = MAX_BYTES + 512;

pub(super) async fn run(network: &mut impl Network, shared: &Shared<'_>) -> ! {
    let mut bytes = shared.provision.wait().await;
    loop {
        let Either::First(new) = select(
            shared.provision.wait(),
            stay_connected(network, &bytes, shared),
        )
        .await;
        bytes = new;
    }
}

async fn stay_connected(network: &mut impl Network, provision: &[u8], shared: &Shared<'_>) -> ! {
    let mut retry = FIRST_RETRY;
    while let Some(provision) =
        Provision::from_bytes(provision).filter(|_| !shared.is_leaving.get())
    {
        let ended = attempt(network, &provision, shared).await;
        let was_on_broker = matches!(shared.stage.get(), Stage::Online | Stage::NoConsole);
        retry = if was_on_broker {
            FIRST_RETRY
        } else {
            (retry * 2).min(LONGEST_RETRY)
        };
        shared.reach(ended);
        Timer::after(retry).await;
    }
    loop {
        core::future::pending::<()>().await;
    }
}

/// Gives the step that failed.
async fn attempt(
    network: &mut impl Network,
    provision: &Provision<'_>,
    shared: &Shared<'_>,
) -> Stage {
    let Provision {
        identity,
        ssid,
        wifi_password,
        host,
        port,
        user,
        password,
    } = provision;
    if with_timeout(STEP_TIMEOUT, network.join(ssid, wifi_password)).await != Ok(true) {
        return Stage::NoWifi;
    }
    let Ok(Some(socket)) = with_timeout(STEP_TIMEOUT, network.connect(host, *port)).await else {
        return Stage::NoBroker;
    };
    let mut session = DeviceSession::new(&identity.key, shared.nonce.get());
    shared.nonce.set(session.nonce());
    let (will, mut received, mut sent) = (session.will(), [0; RECEIVE_BYTES], [0; SEND_BYTES]);
    let config = ConfigBuilder::new(Buffers::new(&mut received, &mut sent))
        .keepalive_interval(KEEP_ALIVE_S)
        .client_id(&identity.client_id())
        .and_then(|config| config.will(Will::new(&identity.up_topic(), &will, &[])?))
        .and_then(|config| {
            if user.is_empty() {
                Ok(config)
            } else {
                config.auth(user, password.as_bytes())
            }
        });
    let Ok(mut client) = config.map(Session::new) else {
        return Stage::NoBroker;
    };
    match with_timeout(STEP_TIMEOUT, client.connect(socket)).await {
        Ok(Ok(mut connection)) => {
            shared.reach(Stage::NoConsole);
            converse(&mut connection, &mut session, identity, shared).await;
            Stage::NoBroker
        }
        Ok(Err(Error::Peer(PeerError::Rejected(_)))) => Stage::LoginRefused,
        _ => Stage::NoBroker,
    }
}

/// Returns when the connection has ended.
async fn converse(
    connection: &mut Connection<'_, '_, impl Read + Write>,
    session: &mut DeviceSession,
    identity: &Identity,
    shared: &Shared<'_>,
) -> Option<()> {
    let (up, down, call) = (
        identity.up_topic(),
        identity.down_topic(),
        identity.lab.call_topic(),
    );
    connection
        .subscribe(&[TopicFilter::new(&down), TopicFilter::new(&call)], &[])
        .await
        .ok()?;
    let (mut owes_hello, mut greeted) = (true, Instant::now());
    loop {
        if core::mem::take(&mut owes_hello)
            || !session.is_welcome() && greeted.elapsed() >= HELLO_EVERY
        {
            greeted = Instant::now();
            connection
                .publish(Publication::bytes(&up, &session.close(Body::Hello)))
                .await
                .ok()?;
        }
        while session.is_welcome()
            && let Some((sent_ms, packet)) = take_waiting(shared)
        {
            let age_ms = shared.now_ms().wrapping_sub(sent_ms).into();
            let envelope = session.close(Body::Uplink {
                address: "",
                packet: &packet,
                age_ms,
                place: None,
            });
            shared.spoke.set(Some(Instant::now()));
            connection
                .publish(Publication::bytes(&up, &envelope))
                .await
                .ok()?;
        }
        if shared.is_leaving.get() {
            return connection.disconnect().await.ok();
        }
        let message = match select3(
            connection.recv(),
            shared.nudge.wait(),
            Timer::after(HELLO_EVERY),
        )
        .await
        {
            Either3::First(message) => message.ok()?,
            Either3::Second(()) | Either3::Third(()) => continue,
        };
        owes_hello = message.payload().is_empty();
        match session.open(message.payload()) {
            Ok(Some(Body::Welcome)) => {
                shared.nonce.set(session.nonce());
                shared.spoke.set(Some(Instant::now()));
                shared.reach(Stage::Online);
                owes_hello = true;
            }
            Ok(Some(Body::Downlink { packet, .. })) => {
                shared.spoke.set(None);
                // The console repeats a command that is not answered.
                let _ = Packet::from_slice(packet).map(|packet| shared.commands.try_send(packet));
            }
            _ => {}
        }
    }
}

fn take_waiting(shared: &Shared) -> Option<(u32, Packet)> {
    let mut waiting = shared.waiting.borrow_mut();
    (!waiting.is_empty()).then(|| waiting.remove(0))
}
