//! Listening to a sketch's port before the lab takes it, or while its collector has it.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use color_eyre::eyre::{Result, bail};
use tacit_lab::Lab;
use tacit_lab::links::{LinkConfig, SerialConfig, TextConfig};
use tacit_link::survey::{Findings, Source, Survey};
use tacit_link::{serial, text};

use crate::collector::Client;

const ASK_EVERY: Duration = Duration::from_millis(500);

/// A sketch's port as the lab has it, if it does, so that adding it again loses nothing.
pub fn sketch_port(lab: Option<&Lab>, path: &str, baud: Option<u32>) -> Result<TextConfig> {
    let found = serial::config_for(path, text::BAUD);
    let running = match lab {
        Some(lab) => running_link(lab.folder(), &found.port)?,
        None => None,
    };
    let saved = lab.iter().flat_map(|lab| &lab.config.links);
    let mut known = running.iter().chain(saved).filter_map(|link| match link {
        LinkConfig::Text(known) if known.serial.port == found.port => Some(known.clone()),
        _ => None,
    });
    let mut config = known
        .next()
        .unwrap_or_else(|| TextConfig::new(found.clone()));
    config.serial = SerialConfig {
        baud: baud.unwrap_or(config.serial.baud),
        usb: found.usb.or(config.serial.usb),
        port: found.port,
    };
    Ok(config)
}

/// The link as the collector has it. That of a pseudo-terminal is not in `lab.toml`.
pub fn running_link(folder: &Path, name: &str) -> Result<Option<LinkConfig>> {
    let Some(mut collector) = Client::attach(folder)? else {
        return Ok(None);
    };
    Ok(collector.overhear(name)?.map(|link| link.config))
}

/// Whether both read the port's bytes in one way, whatever they then take.
pub fn reads_alike(one: &TextConfig, other: &TextConfig) -> bool {
    one.serial.baud == other.serial.baud && one.family == other.family
}

/// A collector that has the port goes on logging, and passes on all that it hears.
pub fn of_port(lab: Option<&Lab>, config: &TextConfig) -> Result<Survey> {
    let port = &config.serial.port;
    if let Some(folder) = lab.map(Lab::folder)
        && let Some(mut collector) = Client::attach(folder)?
        && let Some(running) = collector.overhear(port)?
    {
        if !matches!(&running.config, LinkConfig::Text(own) if reads_alike(own, config)) {
            bail!(
                "the collector has {port} open, and reads it in another way. Remove that link \
                 first, which leaves its nodes in the lab"
            );
        }
        let source = Overhearing::start(collector, port.clone(), running.findings)?;
        return Ok(Survey::new(source, lab, |source| config.has_source(source)));
    }
    Ok(Survey::of_port(config, lab)?)
}

/// What the collector hears on a port. A thread renews it for as long as it lasts, so that a busy
/// collector holds up no screen.
struct Overhearing(Arc<Mutex<Findings>>);

impl Overhearing {
    fn start(collector: Client, port: String, first: Findings) -> Result<Self> {
        let findings = Arc::new(Mutex::new(first));
        let renewed = Arc::downgrade(&findings);
        thread::Builder::new()
            .name("overhear".into())
            .spawn(move || keep_asking(collector, &port, &renewed))?;
        Ok(Self(findings))
    }
}

impl Source for Overhearing {
    fn findings(&self) -> Findings {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }
}

fn keep_asking(mut collector: Client, port: &str, findings: &Weak<Mutex<Findings>>) {
    while let Some(findings) = findings.upgrade() {
        let answer = collector.overhear(port);
        let mut held = findings.lock().unwrap_or_else(PoisonError::into_inner);
        match answer {
            Ok(Some(running)) => *held = running.findings,
            Ok(None) => held.problem = Some(format!("the collector has let go of {port}")),
            Err(error) => held.problem = Some(error.to_string()),
        }
        drop(held);
        thread::sleep(ASK_EVERY);
    }
}
