//! Adding, changing and removing zones.

use color_eyre::eyre::ensure;
use tacit_lab::Zone;
use tacit_learn::fusion::Rule;

use crate::collector::Request;
use crate::ui::app::App;
use crate::ui::dialog::{Field, Form, Menu};

impl App {
    pub fn open_zones(&mut self) {
        let mut menu = Menu::new(
            "Zones",
            "A zone is a place with its own ground truth. The room is their sum.",
        );
        menu.add(Some('a'), "Add a zone", |app| app.open_zone_form(None));
        for zone in &self.snapshot.zones {
            let line = format!("Change {}: {}", zone.name, zone.classes.join(", "));
            let zone = Zone {
                name: zone.name.clone(),
                classes: zone.classes.clone(),
                rule: zone.rule,
            };
            menu.add(None, line, |app| app.open_zone_form(Some(zone)));
        }
        if !self.snapshot.zones.is_empty() {
            menu.add(Some('x'), "Remove a zone", Self::open_zone_removal);
        }
        menu.open(self);
    }

    fn open_zone_form(&mut self, known: Option<Zone>) {
        let zone = known.clone().unwrap_or_else(|| Zone::new(""));
        let rules = Rule::ALL.map(Rule::name);
        let classes_help =
            "Two to eight names or counts, as in 0, 1, 2, 3. The first means that nobody is there.";
        let name = known
            .is_none()
            .then(|| Field::text("name", "", "A desk, a room or a machine."));
        let fields = name.into_iter().chain([
            Field::text("classes", zone.classes.join(", "), classes_help),
            Field::choice(
                "rule",
                zone.rule.name(),
                &rules,
                "How several nodes in the zone decide. ← → choose.",
            ),
        ]);
        let title = known
            .as_ref()
            .map_or("New zone".to_owned(), |zone| format!("Zone {}", zone.name));
        Form::new(title, fields.collect(), move |app, answers| {
            let name = known
                .as_ref()
                .map_or(answers.text("name"), |zone| &zone.name)
                .to_owned();
            ensure!(
                known.is_some() || app.zone(&name).is_none(),
                "there is a zone `{name}` already"
            );
            let rule = answers.parse("rule")?;
            Ok(Some(Request::SetZone(Zone {
                name,
                classes: answers.list("classes"),
                rule,
            })))
        })
        .open(self);
    }

    fn open_zone_removal(&mut self) {
        let mut menu = Menu::new(
            "Remove a zone",
            "Its labels stay in the lab, and its nodes are left without a zone.",
        );
        for zone in &self.snapshot.zones {
            let request = Request::RemoveZone(zone.name.clone());
            menu.add(None, zone.name.clone(), |app| app.ask(request));
        }
        menu.open(self);
    }
}
