//! What waits to be written to the broker. Any thread may add to it.

use std::io;

use bytes::BytesMut;
use rumqttc::{Packet, Publish, QoS};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::Notify;
use tokio::time::interval;

use super::KEEP_ALIVE;
use crate::shared::Shared;

const MAX_UNSENT: usize = 4 << 20;

#[derive(Default)]
pub struct Outbox {
    /// `None` while the connection is down.
    unsent: Shared<Option<BytesMut>>,
    filled: Notify,
    closed: Notify,
}

impl Outbox {
    /// It never blocks. The message is dropped if the connection is down or far behind.
    pub fn publish(&self, topic: &str, payload: &[u8]) {
        let message = Publish::new(topic, QoS::AtMostOnce, payload);
        self.push(&Packet::Publish(message));
    }

    /// The same, and the broker keeps the message for those who subscribe later.
    pub fn publish_retained(&self, topic: &str, payload: &[u8]) {
        let mut message = Publish::new(topic, QoS::AtMostOnce, payload);
        message.retain = true;
        self.push(&Packet::Publish(message));
    }

    pub(super) fn push(&self, packet: &Packet) {
        if let Some(unsent) = &mut *self.unsent.lock()
            && unsent.len() < MAX_UNSENT
            && packet.write(unsent, MAX_UNSENT).is_ok()
        {
            self.filled.notify_one();
        }
    }

    pub(super) fn note_connected(&self) {
        *self.unsent.lock() = Some(BytesMut::new());
    }

    pub(super) fn note_disconnected(&self) {
        *self.unsent.lock() = None;
    }

    pub(super) fn close(&self) {
        self.closed.notify_one();
    }

    pub(super) async fn wait_until_closed(&self) {
        self.closed.notified().await;
    }

    pub(super) async fn write_until_closed(
        &self,
        stream: &mut (impl AsyncWrite + Unpin),
    ) -> io::Result<()> {
        let mut pings = interval(KEEP_ALIVE / 3);
        loop {
            tokio::select! {
                () = self.filled.notified() => {}
                _ = pings.tick() => self.push(&Packet::PingReq),
                () = self.wait_until_closed() => break,
            }
            self.write_unsent(stream).await?;
        }
        self.write_unsent(stream).await?;
        // With no DISCONNECT, so that the broker publishes the will.
        stream.shutdown().await
    }

    async fn write_unsent(&self, stream: &mut (impl AsyncWrite + Unpin)) -> io::Result<()> {
        let bytes = self.unsent.lock().as_mut().map(BytesMut::split);
        stream.write_all(&bytes.unwrap_or_default()).await?;
        stream.flush().await
    }
}
