//! Choosing among what a radio receiver prints on its port.

use crossterm::event::KeyCode::{Down, Enter, Esc, PageDown, Right};
use tacit_lab::links::{LinkConfig, TextConfig};
use tacit_link::survey::{Arrival, Findings, Source, Survey};
use tacit_link::{LinkEvent, serial};
use tacit_recording::time::SECOND;
use tacit_recording::{Decoder, Device, Heard, Listener};

use super::fixture::NOW;
use super::pictures::assert_both_sizes;
use super::rig::{Rig, assert_lacks, assert_shows};
use crate::collector::Request;
use crate::ui::dialogs::Picker;

const PORT: &str = "/dev/radio";

struct Recorded(Findings);

impl Source for Recorded {
    fn findings(&self) -> Findings {
        self.0.clone()
    }
}

/// The lines come ten seconds apart.
fn open_on(lines: impl IntoIterator<Item = String>) -> Rig {
    let mut listener = Listener::new(Decoder::default());
    let mut findings = Findings::default();
    let mut now = NOW;
    for line in lines {
        now += SECOND * 10;
        let samples = match listener.hear_line(&Device::new(PORT, "radio"), &line, now) {
            Heard::Samples(samples) => samples,
            _ => Vec::new(),
        };
        let events = samples.into_iter().map(|sample| LinkEvent::Values {
            address: sample.device.address.as_str().into(),
            sample,
        });
        findings.note(&Arrival::of_line(&line, now), &Vec::from_iter(events));
    }
    let link = LinkConfig::Text(TextConfig::new(serial::config_for(PORT, 9600)));
    let survey = Survey::new(Recorded(findings), None, |_| false);
    let mut rig = Rig::empty();
    rig.app.dialog = Some(Box::new(Picker::new(link, survey)));
    rig
}

fn garden() -> Rig {
    let round = [
        r#"{"node":"shed","temp":"4.5 °C","hum":"81 %","door":"open","rssi":-71}"#,
        r#"{"node":"pond","temp":"6.1 °C","rssi":-88,"time":"2021-01-01T08:00:00Z"}"#,
        r#"{"node":"next-door","temp":"19 °C","rssi":-103}"#,
    ];
    let start = ["LoRa receiver ready", "Waiting for packets"];
    let later = round.map(|line| line.replace("08:00:00", "08:00:30"));
    open_on(
        start
            .into_iter()
            .chain(round)
            .map(str::to_owned)
            .chain(later),
    )
}

fn added_port(rig: &Rig) -> &TextConfig {
    match &rig.asked[..] {
        [Request::AddLink(LinkConfig::Text(port))] => port,
        other => panic!("{other:?}"),
    }
}

#[test]
fn nodes_and_channels_are_ticked_and_only_then_is_the_port_added() {
    let mut rig = garden();
    rig.write(" ");
    for key in [Down, Down, Right, Down, Down] {
        rig.press(key);
    }
    rig.write(" ");
    assert_both_sizes("picker", &mut rig);
    assert!(rig.asked.is_empty());

    rig.press(Enter);
    let choice = &added_port(&rig).choice;
    assert_eq!(choice.only[PORT], ["/dev/radio#pond", "/dev/radio#shed"]);
    assert_eq!(choice.skip_channels["/dev/radio#shed"], ["hum"]);
}

#[test]
fn escape_adds_nothing() {
    let mut rig = garden();
    assert_lacks(&rig.press(Esc), "shed");
    assert!(rig.asked.is_empty());
}

#[test]
fn a_search_finds_a_few_among_500_nodes() {
    let line = |number| format!(r#"{{"node":"desk-{number:03}","lux":{number}}}"#);
    let mut rig = open_on((0..500).map(line));
    assert_shows(&rig.write("a"), "0 of 500 nodes");
    rig.write("/k-42\na");
    rig.press(Esc);
    for _ in 0..42 {
        rig.tap(PageDown);
    }
    assert_both_sizes("picker_of_500", &mut rig);

    rig.press(Enter);
    assert_eq!(added_port(&rig).choice.only[PORT].len(), 10);
}
