//! The firmware's network stack, on a network that loses every frame.

use std::task::Context;

use embassy_futures::select::{Either, select};
use embassy_net::StackResources;
use embassy_net::driver::{Capabilities, Driver, HardwareAddress, LinkState, RxToken, TxToken};
use embassy_sync::blocking_mutex::raw::NoopRawMutex;
use embassy_sync::channel::Channel;
use embassy_time::{Duration, Instant, with_timeout};
use pollster::block_on;
use tacit_net::station::dhcp_config;

use crate::station::DEADLINE;

/// When each frame was sent.
type Times = Channel<NoopRawMutex, Instant, 8>;

#[derive(Clone, Copy)]
struct LossyNetwork<'a>(&'a Times);

impl Driver for LossyNetwork<'_> {
    type RxToken<'a>
        = Self
    where
        Self: 'a;
    type TxToken<'a>
        = Self
    where
        Self: 'a;

    fn receive(&mut self, _: &mut Context) -> Option<(Self, Self)> {
        None
    }

    fn transmit(&mut self, _: &mut Context) -> Option<Self> {
        Some(*self)
    }

    fn link_state(&mut self, _: &mut Context) -> LinkState {
        LinkState::Up
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.max_transmission_unit = 1_514;
        capabilities
    }

    fn hardware_address(&self) -> HardwareAddress {
        HardwareAddress::Ethernet([2, 0, 0, 0, 0, 1])
    }
}

impl RxToken for LossyNetwork<'_> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, _read: F) -> R {
        unreachable!("nothing is received")
    }
}

impl TxToken for LossyNetwork<'_> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, fill: F) -> R {
        self.0.try_send(Instant::now()).unwrap();
        fill(&mut vec![0; length])
    }
}

#[test]
fn a_lost_discovery_leaves_most_of_an_attempt() {
    let sent = Times::new();
    let mut resources = StackResources::<2>::new();
    let (_, mut runner) = embassy_net::new(LossyNetwork(&sent), dhcp_config(), &mut resources, 0);
    let until_repeated = async {
        // The stack starts over when it first sees the link, so two go out at once.
        sent.receive().await;
        let lost = sent.receive().await;
        sent.receive().await - lost
    };

    let both = select(runner.run(), until_repeated);
    let Either::Second(wait) = block_on(with_timeout(DEADLINE, both)).expect("it is repeated");
    let expected = Duration::from_secs(1)..Duration::from_secs(6);
    assert!(expected.contains(&wait), "it waited for {wait}");
}
