//! The running links: starting and ending them, and what each has carried.

use std::collections::BTreeMap;
use std::sync::mpsc::{SyncSender, TrySendError};

use color_eyre::eyre::{Result, bail};
use tacit_lab::links::{LinkConfig, Usb};
use tacit_lab::{Lab, names};
use tacit_link::pauses::{PauseWatch, Receipt};
use tacit_link::{Events, IfDown, Link, LinkEvent, NodeHealth, ZoneBelief, serial};
use tacit_protocol::Packet;
use tacit_recording::time::Length;
use tacit_sink::{LinkId, Route};

use super::{Done, Input, LinkView, Overheard};

/// A refusal may quote a whole message.
const MOST_REFUSAL_LETTERS: usize = 300;

/// A link's event, and when it was read.
pub struct Delivery {
    pub link: LinkId,
    pub receipt: Receipt,
    pub event: LinkEvent,
}

pub struct RunningLink {
    link: Box<dyn Link>,
    /// `None` for a link that `lab.toml` does not describe.
    pub config: Option<LinkConfig>,
    pub view: LinkView,
    /// Whether it has told the time of a replay.
    pub has_told_time: bool,
    /// The uptime at which it last connected. Nothing older can be waiting in it.
    pub connected_at: Length,
}

pub struct Links {
    running: BTreeMap<LinkId, RunningLink>,
    /// No id is used twice, since a link that failed or has ended may still have events queued.
    next_id: LinkId,
    inputs: SyncSender<Input>,
    /// The beliefs that links were last told of.
    announced: Vec<ZoneBelief>,
    announced_health: Vec<NodeHealth>,
    pub pause_watch: PauseWatch,
}

impl Links {
    pub fn new(inputs: SyncSender<Input>) -> Result<Self> {
        Ok(Self {
            running: BTreeMap::new(),
            next_id: LinkId(0),
            inputs,
            announced: Vec::new(),
            announced_health: Vec::new(),
            pause_watch: PauseWatch::start()?,
        })
    }

    /// Starts those of the lab's links that do not run yet.
    pub fn start_saved(&mut self, lab: &Lab) -> Result<()> {
        for config in &lab.config.links {
            if self.named(&config.name()).is_none() {
                self.start(lab, config, IfDown::KeepTrying)?;
            }
        }
        Ok(())
    }

    fn start(&mut self, lab: &Lab, config: &LinkConfig, if_down: IfDown) -> Result<()> {
        let start = |events| Ok(tacit_link::start(config, lab, events, if_down)?);
        self.start_with(&config.name(), config.kind(), Some(config.clone()), start)
    }

    pub fn start_with(
        &mut self,
        name: &str,
        kind: &str,
        config: Option<LinkConfig>,
        start: impl FnOnce(Events) -> Result<Box<dyn Link>>,
    ) -> Result<()> {
        let id = self.next_id;
        self.next_id.0 += 1;
        let inputs = self.inputs.clone();
        let pause_watch = self.pause_watch.clone();
        let link = start(Events::new(move |event| {
            let receipt = pause_watch.receipt();
            let input = Input::Link(Delivery {
                link: id,
                receipt,
                event,
            });
            // A link's thread may outlive the collector by a moment, so neither result is an error.
            if let Err(TrySendError::Full(input)) = inputs.try_send(input) {
                let _ = inputs.send(input);
                pause_watch.note_held_up(receipt.read_at);
            }
        }))?;
        let view = LinkView {
            name: names::printable(name),
            kind: kind.to_owned(),
            ..LinkView::default()
        };
        let running = RunningLink {
            link,
            config,
            view,
            has_told_time: false,
            connected_at: Length::ZERO,
        };
        self.running.insert(id, running);
        Ok(())
    }

    /// Starts a link, and saves it if it will last. One that it replaces goes on if it fails.
    pub fn add(&mut self, lab: &mut Lab, config: &LinkConfig) -> Result<Done> {
        let rival = self.running.iter().find(|(_, running)| {
            running
                .config
                .as_ref()
                .is_some_and(|known| is_same_place(known, config))
        });
        let mut replaced = None;
        if let Some((&id, rival)) = rival {
            if rival.config.as_ref() == Some(config) && rival.view.problem.is_none() {
                return Ok(Done::AlreadyListening(config.name()));
            }
            replaced = self.running.remove(&id).and_then(|ended| ended.config);
            std::thread::sleep(serial::CLOSES_WITHIN);
        }

        if let Err(error) = self.start(lab, config, IfDown::Fail) {
            if let Some(replaced) = replaced {
                self.start(lab, &replaced, IfDown::KeepTrying)?;
            }
            return Err(error);
        }
        if config.is_lasting() && !lab.config.links.contains(config) {
            lab.edit_config(|saved| {
                saved.links.retain(|link| !is_same_place(link, config));
                saved.links.push(config.clone());
            })?;
        }
        Ok(Done::Listening(config.name()))
    }

    pub fn remove(&mut self, lab: &mut Lab, name: &str) -> Result<Done> {
        let running = self.named(name);
        let saved: Vec<_> = lab.config.links.iter().map(LinkConfig::name).collect();
        if running.is_none() && !saved.iter().any(|saved| saved == name) {
            let saved = names::listed(saved.iter().map(String::as_str));
            bail!("there is no link `{name}` (the lab has {saved})");
        }
        lab.edit_config(|config| config.links.retain(|link| link.name() != name))?;
        if let Some(id) = running {
            self.running.remove(&id);
        }
        Ok(Done::StoppedListening(name.to_owned()))
    }

    /// A broker's link keeps files in the lab, and must learn where that is now.
    pub fn restart_brokers(&mut self, lab: &Lab) -> Result<()> {
        let is_broker = |_: &LinkId, running: &mut RunningLink| {
            matches!(running.config, Some(LinkConfig::Mqtt(_)))
        };
        let ended = self.running.extract_if(.., is_broker);
        let configs: Vec<_> = ended.filter_map(|(_, running)| running.config).collect();
        for config in &configs {
            self.start(lab, config, IfDown::KeepTrying)?;
        }
        Ok(())
    }

    pub fn end_all(&mut self) {
        self.running.clear();
    }

    fn named(&self, name: &str) -> Option<LinkId> {
        self.views()
            .find(|(_, view)| view.name == name)
            .map(|(id, _)| id)
    }

    pub fn config(&self, name: &str) -> Option<&LinkConfig> {
        self.running[&self.named(name)?].config.as_ref()
    }

    pub fn overhear(&self, name: &str) -> Option<Box<Overheard>> {
        let running = &self.running[&self.named(name)?];
        let mut findings = running.link.findings().unwrap_or_default();
        findings.problem = running.view.problem.clone();
        let config = running.config.clone()?;
        Some(Box::new(Overheard { config, findings }))
    }

    /// `None` if the link has ended.
    pub fn get_mut(&mut self, id: LinkId) -> Option<&mut RunningLink> {
        self.running.get_mut(&id)
    }

    /// In the order in which they started.
    pub fn views(&self) -> impl Iterator<Item = (LinkId, &LinkView)> {
        self.running
            .iter()
            .map(|(&id, running)| (id, &running.view))
    }

    pub fn alerts(&self) -> impl Iterator<Item = String> {
        self.running
            .values()
            .flat_map(|running| running.link.alerts())
    }

    pub fn send(&mut self, route: &Route, packet: &Packet) {
        if let Some(running) = self.get_mut(route.link) {
            running.link.send(&route.address, packet);
        }
    }

    pub fn count_refusal(&mut self, id: LinkId, why: &str) {
        if let Some(running) = self.get_mut(id) {
            let one_line = names::printable(why).replace('\n', " ");
            running.view.refused += 1;
            running.view.last_refusal = Some(one_line.chars().take(MOST_REFUSAL_LETTERS).collect());
        }
    }

    /// A refusal that told of a full lab or a removed node may no longer hold. If it does, it
    /// returns.
    pub fn forget_refusals(&mut self) {
        for running in self.running.values_mut() {
            running.view.last_refusal = None;
        }
    }

    /// How many events each link has delivered.
    pub fn received_counts(&self) -> Vec<(LinkId, u64)> {
        self.views().map(|(id, view)| (id, view.received)).collect()
    }

    /// Tells links that so many of their events are on the disk.
    pub fn confirm_saved(&mut self, counts: &[(LinkId, u64)]) {
        for &(id, count) in counts {
            if let Some(running) = self.get_mut(id) {
                running.link.saved(count);
            }
        }
    }

    pub fn announce(&mut self, beliefs: Vec<ZoneBelief>) {
        for running in self.running.values_mut() {
            running.link.announce(&beliefs);
        }
        self.announced = beliefs;
    }

    pub fn announce_health(&mut self, nodes: Vec<NodeHealth>) {
        for running in self.running.values_mut() {
            running.link.announce_health(&nodes);
        }
        self.announced_health = nodes;
    }

    pub fn announce_health_if_changed(&mut self, nodes: Vec<NodeHealth>) {
        if nodes != self.announced_health {
            self.announce_health(nodes);
        }
    }

    pub fn announce_if_changed(&mut self, beliefs: Vec<ZoneBelief>) {
        if beliefs != self.announced {
            self.announce(beliefs);
        }
    }
}

/// Whether both links use one port or broker, or one USB device under two port names.
fn is_same_place(first: &LinkConfig, second: &LinkConfig) -> bool {
    let is_same_device = unique_device(first).is_some_and(|usb| unique_device(second) == Some(usb));
    first.name() == second.name() || is_same_device
}

/// Its USB device, if a serial number tells that from others of its make.
fn unique_device(link: &LinkConfig) -> Option<&Usb> {
    let usb = link.serial()?.usb.as_ref();
    usb.filter(|usb| usb.serial.is_some())
}
