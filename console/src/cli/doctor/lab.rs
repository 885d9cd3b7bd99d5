//! Checking a lab's files, its collector and its links.

use std::path::Path;

use color_eyre::eyre::Result;
use tacit_lab::Lab;
use tacit_lab::links::LinkConfig;
use tacit_link::survey::Survey;
use tacit_link::{Events, IfDown};

use super::check::{Check, Verdict};
use super::files;
use crate::cli::options::broker;
use crate::collector::Client;

pub fn check(folder: &Path) -> Vec<Check> {
    if !Lab::exists(folder) {
        let finding = "none in this folder; `tacit init` makes one";
        return vec![Check::new(Verdict::Note, "lab", finding)];
    }
    let lab = match Lab::open(folder) {
        Ok(lab) => lab,
        Err(error) => return vec![Check::failed("lab", error)],
    };

    let mut checks = files::check(&lab);
    match check_links(&lab) {
        Ok(links) => checks.extend(links),
        Err(error) => checks.push(Check::failed("collector", error)),
    }
    checks
}

/// A running collector has the links open already, so it is asked how they are.
fn check_links(lab: &Lab) -> Result<Vec<Check>> {
    if let Some(collector) = Client::attach(lab.folder())? {
        return ask_collector(collector);
    }
    let links = lab.config.links.iter();
    let checks = links.map(|link| Check::of(&link.name(), try_link(lab, link)));
    Ok(checks.collect())
}

fn ask_collector(mut collector: Client) -> Result<Vec<Check>> {
    let snapshot = collector.snapshot()?;
    let process = format!("process {}", snapshot.process.unwrap_or_default());
    let mut checks = vec![Check::new(Verdict::Ok, "collector", process)];
    // A link that is down is among the alerts.
    for link in snapshot.links.iter().filter(|link| link.is_up) {
        checks.push(Check::new(Verdict::Ok, &link.name, "up"));
    }
    for alert in snapshot.alerts {
        checks.push(Check::new(Verdict::Problem, "collector", alert));
    }
    Ok(checks)
}

fn try_link(lab: &Lab, link: &LinkConfig) -> Result<&'static str> {
    if let LinkConfig::Mqtt(config) = link {
        let broker = broker::log_in(config, Some(lab))?;
        Survey::of_broker(broker, config, "tacit/doctor", None)?;
        Ok("connects")
    } else {
        tacit_link::start(link, lab, Events::new(drop), IfDown::Fail)?;
        Ok("opens")
    }
}
