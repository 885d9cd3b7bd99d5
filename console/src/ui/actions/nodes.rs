//! Telling boards apart, and naming, placing, configuring and replacing them.

use color_eyre::eyre::Result;
use tacit_lab::{NodeEntry, NodeSettings, names};
use tacit_recording::time::Length;
use tacit_sink::NodeView;

use crate::collector::{NodeEdit, Request};
use crate::ui::app::{App, Tone};
use crate::ui::dialog::{Answers, Field, Form, Menu};
use crate::ui::widgets::text;

impl App {
    /// The selected node, or a complaint that there is none.
    pub fn need_node(&mut self) -> Option<NodeView> {
        let node = self.node().cloned();
        if node.is_none() {
            self.say(
                Tone::Refused,
                "No node is selected. `p` in Collect adds a port, and `esc` ends a search.",
            );
        }
        node
    }

    pub fn blink(&mut self) {
        let Some(node) = self.need_node() else { return };
        self.ask(Request::Blink(node.entry.name));
    }

    pub fn toggle_audit(&mut self) {
        let Some(NodeView { entry, .. }) = self.need_node() else {
            return;
        };
        let audit = !entry.settings().is_some_and(|settings| settings.audit);
        let sentence = match audit {
            true => {
                format!(
                    "{} will send every sample beside its label, and each is checked here.",
                    entry.name
                )
            }
            false => format!("{} will stop auditing.", entry.name),
        };
        let edit = NodeEdit {
            audit: Some(audit),
            ..NodeEdit::default()
        };
        self.ask_then(
            Request::EditNodes {
                nodes: vec![entry.name],
                edit,
            },
            move |app, is_done| {
                if is_done {
                    app.say(Tone::Confirmed, sentence);
                }
            },
        );
    }

    pub fn open_node_form(&mut self) {
        let Some(node) = self.need_node() else { return };
        let (about, entry) = (self.describe(&node), node.entry);
        let zones = names::listed(self.snapshot.zones.iter().map(|zone| zone.name.as_str()));
        let mut fields = vec![
            Field::text("name", &entry.name, "Its samples and models follow it."),
            Field::text(
                "zone",
                entry.zone.as_deref().unwrap_or_default(),
                format!("Whose label it learns. A new name adds a zone. The lab has {zones}."),
            ),
        ];
        fields.extend(entry.settings().into_iter().flat_map(setting_fields));
        Form::new(format!("Node {}", entry.name), fields, move |_, answers| {
            let edit = changes(&entry, answers)?;
            Ok((edit != NodeEdit::default()).then(|| Request::EditNodes {
                nodes: vec![entry.name.clone()],
                edit,
            }))
        })
        .about(about)
        .open(self);
    }

    fn describe(&self, node: &NodeView) -> String {
        let board = match (&node.hardware, &node.entry.source) {
            (Some(hardware), _) => hardware.clone(),
            (None, Some(_)) => "A board without Tacit's firmware".to_owned(),
            (None, None) => "No board is heard".to_owned(),
        };
        let link = node.link.and_then(|link| self.snapshot.links.get(link));
        let link = link.map(|link| {
            format!(" on {} {}", link.name, node.address)
                .trim_end()
                .to_owned()
        });
        let reset = node
            .last_reset
            .as_ref()
            .map(|cause| format!(" Last reset: {cause}."));
        let trouble = node
            .trouble
            .as_ref()
            .map(|trouble| format!(" Trouble: {trouble}."));
        let [link, reset, trouble] = [link, reset, trouble].map(Option::unwrap_or_default);
        names::printable(&format!("{board}{link}.{reset}{trouble}"))
    }

    pub fn open_replace(&mut self) {
        let Some(NodeView { entry: old, .. }) = self.need_node() else {
            return;
        };
        let others = self
            .snapshot
            .nodes
            .iter()
            .rev()
            .filter(|it| it.entry.board.is_some() && it.entry.number != old.number);
        let question = format!(
            "Which board takes over the name, zone, settings, samples and model of {}?",
            old.name
        );
        let mut menu = Menu::new(format!("Replace {}", old.name), question);
        for new in others.clone() {
            let heard = text::ago(new.last_heard, self.snapshot.now);
            let request = Request::Replace {
                old: old.name.clone(),
                new: new.entry.name.clone(),
            };
            menu.add(
                None,
                format!("{:<20} heard {heard}", new.entry.name),
                |app| app.ask(request),
            );
        }
        match others.count() {
            0 => self.say(
                Tone::Refused,
                "There is no other board. Plug the new one in first; `p` adds its port.",
            ),
            _ => menu.open(self),
        }
    }

    pub fn open_retire(&mut self) {
        let Some(NodeView { entry, .. }) = self.need_node() else {
            return;
        };
        let mut menu = Menu::new(
            format!("Retire {}", entry.name),
            "Its samples stay, and nobody waits for more.",
        );
        menu.add(Some('k'), "Keep it", |_| {});
        menu.add(Some('r'), "Retire it", |app| {
            app.ask(Request::Retire(entry.name))
        });
        menu.open(self);
    }
}

fn setting_fields(settings: &NodeSettings) -> [Field; 6] {
    let pins = |pins: &[u8]| {
        pins.iter()
            .map(u8::to_string)
            .collect::<Vec<_>>()
            .join(", ")
    };
    [
        Field::text(
            "period",
            settings.period,
            "The time between samples, as in 30s.",
        ),
        Field::text(
            "heartbeat",
            settings.heartbeat,
            "How often a quiet node repeats its label, as in 1h.",
        ),
        Field::switch(
            "audit",
            settings.audit,
            "Stream every sample beside the model's label. ← → choose.",
        ),
        Field::switch(
            "sleep",
            settings.sleep,
            "Power down between samples. Uploads then wait until it speaks.",
        ),
        Field::text(
            "analog pins",
            pins(&settings.analog_pins),
            "Analog inputs to read, as in 0, 1.",
        ),
        Field::text(
            "digital pins",
            pins(&settings.digital_pins),
            "Digital pins to read, as in 2, 3.",
        ),
    ]
}

/// Only what the user changed, so that an edit made elsewhere meanwhile stands.
fn changes(node: &NodeEntry, answers: &Answers) -> Result<NodeEdit> {
    fn changed<T: PartialEq>(new: T, old: &T) -> Option<T> {
        (new != *old).then_some(new)
    }
    let edit = NodeEdit {
        name: changed(answers.text("name").to_owned(), &node.name),
        zone: changed(
            answers.text("zone").to_owned(),
            &node.zone.clone().unwrap_or_default(),
        ),
        ..NodeEdit::default()
    };
    let Some(settings) = node.settings() else {
        return Ok(edit);
    };
    // A length prints rounded, so its text tells whether it was touched.
    let length =
        |name, old: Length| (answers.text(name) != old.to_string()).then(|| answers.parse(name));
    Ok(NodeEdit {
        period: length("period", settings.period).transpose()?,
        heartbeat: length("heartbeat", settings.heartbeat).transpose()?,
        audit: changed(answers.is_on("audit"), &settings.audit),
        sleep: changed(answers.is_on("sleep"), &settings.sleep),
        analog: changed(answers.counts("analog pins")?, &settings.analog_pins),
        digital: changed(answers.counts("digital pins")?, &settings.digital_pins),
        ..edit
    })
}
