//! Giving ground truth by key.

use color_eyre::eyre::{Result, eyre};
use ratatui::text::{Line, Span};
use tacit_lab::{Action, time};
use tacit_recording::time::{LabTime, Length};
use tacit_sink::ZoneView;

use crate::collector::{Labelling, Request, When};
use crate::ui::app::{App, Tone};
use crate::ui::dialog::{Field, Form, Menu};
use crate::ui::screens::Screen;
use crate::ui::theme;

#[derive(Default)]
pub struct Labeller {
    /// The next label holds from this time, and not from now.
    pub since: Option<LabTime>,
    /// The labels that the collector has yet to confirm, oldest first. A quick second press toggles from these.
    saving: Vec<Labelling>,
}

impl Labeller {
    fn last_given(&self, zone: &str) -> Option<&Labelling> {
        self.saving
            .iter()
            .rfind(|it| it.zones.is_empty() || it.zones.iter().any(|name| name == zone))
    }

    pub fn is_saving(&self, zone: &str) -> bool {
        self.last_given(zone).is_some()
    }
}

/// Adds a choice for each class of `zone`. Where they are all counts, each is its own key.
pub fn class_menu(
    menu: &mut Menu,
    zone: &ZoneView,
    act: impl Fn(&mut App, String) + Clone + 'static,
) {
    let digit = |class: &String| class.parse().ok().filter(char::is_ascii_digit);
    let are_counts = zone.classes.iter().all(|class| digit(class).is_some());
    for class in &zone.classes {
        let (act, name) = (act.clone(), class.clone());
        let line = Line::from_iter(theme::named_class(Some(class), &zone.classes));
        menu.add(digit(class).filter(|_| are_counts), line, move |app| {
            act(app, name)
        });
    }
}

/// Minutes, a length such as `1h 30min`, or a time of day.
fn parse_past(text: &str, app: &App) -> Result<LabTime> {
    let now = app.snapshot.now;
    let length = text
        .parse()
        .or_else(|_| format!("{}min", text.replace(',', ".")).parse());
    let time = length
        .map(|length: Length| now - length)
        .or_else(|_| time::parse(text, now, app.time_zone()));
    time.ok()
        .filter(|&time| time <= now)
        .ok_or_else(|| eyre!("give minutes, as in 5, or a past time, as in 14:30"))
}

impl App {
    /// No zones means all of them.
    fn label(&mut self, zones: Vec<String>, action: Action, class: Option<String>) {
        let when = self.labeller.since.take().map_or(When::Now, When::Since);
        let labelling = Labelling {
            zones,
            action,
            class,
            when,
        };
        self.labeller.saving.push(labelling.clone());
        self.ask_then(Request::Label(labelling), |app, _| {
            drop(app.labeller.saving.remove(0))
        });
    }

    /// A zone of two classes toggles, and one that nobody watched takes its second: someone has come.
    pub fn press_zone(&mut self, position: usize) {
        if self.screen == Screen::Review && self.review.has_selection() {
            let why =
                "Zone keys label the present. `enter` relabels the selection, and `esc` drops it.";
            return self.say(Tone::Refused, why);
        }
        let Some(zone) = self.snapshot.zones.get(position) else {
            return self.say(
                Tone::Refused,
                format!(
                    "There is no zone {}. `o` in Collect adds one.",
                    position + 1
                ),
            );
        };
        let [first, second] = &zone.classes[..] else {
            return self.open_class_choice(position);
        };
        let present = self
            .labeller
            .last_given(&zone.name)
            .map_or(&zone.truth, |given| &given.class);
        let class = if present.as_ref() == Some(second) {
            first
        } else {
            second
        };
        self.label(vec![zone.name.clone()], Action::Label, Some(class.clone()));
    }

    pub fn open_zone_choice(&mut self) {
        let mut menu = Menu::new("Label a zone", "");
        for (position, zone) in self.snapshot.zones.iter().enumerate() {
            let mut line = Line::from(Span::raw(format!("{:<20} ", zone.name)));
            line.extend(theme::named_class(zone.truth.as_deref(), &zone.classes));
            menu.add(None, line, move |app| app.open_class_choice(position));
        }
        match self.snapshot.zones.len() {
            0 | 1 => self.open_class_choice(0),
            _ => menu.open(self),
        }
    }

    fn open_class_choice(&mut self, position: usize) {
        let Some(zone) = self.snapshot.zones.get(position) else {
            return self.say(
                Tone::Refused,
                "There is no zone yet. `o` in Collect adds one.",
            );
        };
        let (mut menu, zones) = (
            Menu::new(format!("Label {}", zone.name), ""),
            vec![zone.name.clone()],
        );
        let [to_label, to_leave] = [zones.clone(), zones.clone()];
        class_menu(&mut menu, zone, move |app, class| {
            app.label(to_label.clone(), Action::Label, Some(class))
        });
        let away = format!(
            "{} until I return",
            zone.classes.first().map_or("empty", String::as_str)
        );
        menu.add(Some('e'), away, |app| {
            app.label(to_leave, Action::Away, None)
        });
        menu.add(Some('w'), "not watching", |app| {
            app.label(zones, Action::Unwatch, None)
        });
        menu.open(self);
    }

    pub fn leave_empty(&mut self) {
        self.label(Vec::new(), Action::Away, None);
    }

    pub fn stop_watching(&mut self) {
        self.label(Vec::new(), Action::Unwatch, None);
    }

    pub fn undo(&mut self) {
        self.ask(Request::Undo);
    }

    pub fn open_backdate(&mut self) {
        let help = "Minutes, as in 5, or a time, as in 14:30. Then press the label's key.";
        Form::new(
            "This happened earlier",
            vec![Field::text("minutes ago", "", help)],
            |app, answers| {
                app.labeller.since = Some(parse_past(answers.text("minutes ago"), app)?);
                Ok(None)
            },
        )
        .open(self);
    }

    /// Giving a label again confirms it.
    pub fn confirm_long_labels(&mut self) {
        let queried = self.snapshot.zones.iter().filter(|zone| zone.is_doubtful);
        let queried: Vec<_> = queried
            .map(|zone| (zone.name.clone(), zone.truth.clone()))
            .collect();
        self.labeller.since = None;
        self.say(Tone::Plain, "No label is queried.");
        queried
            .into_iter()
            .for_each(|(zone, class)| self.label(vec![zone], Action::Label, class));
    }
}
