//! Nodes, bridges and other people's sensors on an MQTT broker.

mod broker;
mod connection;
mod device;
mod devices;
mod error;
pub mod filter;
mod foreign;
mod handler;
mod label;
pub mod login;
mod own_label;
mod progress;
pub mod provision;
mod publish;
mod refused;
mod register;
pub mod secrets;
mod survey;
mod tls;

pub use broker::Broker;
pub use connection::{Connection, ConnectionEvent, ConnectionHandler, MAX_MESSAGE, Outbox};
use devices::Devices;
pub use error::BrokerError;
use foreign::ForeignReader;
use handler::MessageHandler;
use publish::Publisher;
pub use register::Register;
pub(crate) use survey::SurveyHandler;
use tacit_lab::links::MqttConfig;
use tacit_lab::{Lab, Via};
use tacit_net::identity::Id;
use tacit_protocol::Packet;

use crate::shared::Shared;
use crate::{Events, IfDown, Link, LinkEvent, NodeHealth, ZoneBelief, split_address};

pub(crate) fn start(
    config: &MqttConfig,
    lab: &Lab,
    events: Events,
    if_down: IfDown,
) -> Result<Box<dyn Link>, BrokerError> {
    match MqttLink::open(config, lab, events.clone(), if_down) {
        Ok(link) => Ok(Box::new(link)),
        Err(error) if if_down == IfDown::Fail => Err(error),
        // A missing certificate must not keep the lab's other links from collecting.
        Err(error) => {
            let reason = format!("{error}. Then add {} again", config.url);
            events.emit(LinkEvent::Down(reason));
            Ok(Box::new(UnusableLink))
        }
    }
}

/// Who has spoken for the node at `address` on such a link. Stand-ins hold the lab's own key.
pub fn via(address: &str) -> Via {
    let (device, _) = split_address(address);
    match Id::parse(device) {
        Some(device) if !secrets::is_stand_ins(device) => Via::Device(device),
        _ => Via::Local,
    }
}

struct UnusableLink;

impl Link for UnusableLink {
    fn send(&mut self, _address: &str, _packet: &Packet) {}
}

struct MqttLink {
    connection: Connection,
    devices: Shared<Devices>,
    publisher: Option<Publisher>,
}

impl MqttLink {
    fn open(
        config: &MqttConfig,
        lab: &Lab,
        events: Events,
        if_down: IfDown,
    ) -> Result<Self, BrokerError> {
        let key = secrets::lab_key(lab)?;
        let publisher = config
            .publish_zones
            .then(|| Publisher::new(key.lab(), &lab.config.name));
        let progress_folder = lab.private_folder()?.join("gateways");
        let devices = Shared::new(Devices::new(key, Register::of(lab)?, progress_folder)?);

        let foreign = ForeignReader::new(config, Some(lab))?;
        let handler = MessageHandler::new(devices.clone(), publisher.clone(), foreign, events);
        let broker = Broker::from_config(config, Some(lab))?;
        let connection = Connection::open(broker, &handler.filters(), if_down, handler)?;
        Ok(Self {
            connection,
            devices,
            publisher,
        })
    }
}

impl Link for MqttLink {
    fn send(&mut self, address: &str, packet: &Packet) {
        let outbox = self.connection.outbox();
        self.devices.lock().send(address, packet, outbox);
    }

    fn announce(&mut self, zones: &[ZoneBelief]) {
        if let Some(publisher) = &self.publisher {
            publisher.announce(zones, self.connection.outbox());
        }
    }

    fn announce_health(&mut self, nodes: &[NodeHealth]) {
        if let Some(publisher) = &self.publisher {
            publisher.announce_health(nodes, self.connection.outbox());
        }
    }

    fn alerts(&self) -> Vec<String> {
        self.devices.lock().alerts()
    }

    fn saved(&mut self, count: u64) {
        let outbox = self.connection.outbox();
        self.devices.lock().note_saved(count, outbox);
    }
}
