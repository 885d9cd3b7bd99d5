//! What keys do that belongs to no one screen.

mod labels;
mod leaving;
mod links;
mod nodes;
mod uploads;
mod zones;

pub use labels::{Labeller, class_menu};

use super::app::{App, Tone};
use super::dialog::{Dialog, Field, Form, Scroll};
use super::frame;
use super::screens::Screen;
use super::widgets::text;

impl App {
    pub fn open_help(&mut self) {
        self.dialog = Some(Dialog::Help(Scroll::default()));
    }

    pub fn open_alerts(&mut self) {
        let mut paragraphs: Vec<_> = frame::alerts(self).iter().map(frame::alert_line).collect();
        paragraphs.extend(paragraphs.is_empty().then(|| "Nothing needs you.".into()));
        paragraphs.extend(self.snapshot.links.iter().map(|link| {
            let state = if link.is_up { "up" } else { "down" };
            let [received, refused] = [link.received, link.refused].map(text::count);
            format!(
                "{} ({}) is {state}: {received} received, {refused} refused.",
                link.name, link.kind
            )
            .into()
        }));
        self.dialog = Some(Dialog::page("Alerts and links", paragraphs));
    }

    pub fn step_node(&mut self, steps: isize) {
        self.nodes.step(steps, &self.snapshot.nodes);
    }

    pub fn open_search(&mut self) {
        let field = Field::text(
            "find",
            &self.nodes.search,
            "Part of a name, a zone, an address or a state, such as stale.",
        );
        let search = |app: &mut Self, answers: &super::dialog::Answers| {
            answers.text("find").clone_into(&mut app.nodes.search);
            app.nodes.update(&app.snapshot.nodes);
            Ok(None)
        };
        Form::new("Search nodes", vec![field], search)
            .live()
            .open(self);
    }

    pub fn cancel_search(&mut self) {
        self.nodes.search.clear();
        self.nodes.update(&self.snapshot.nodes);
    }

    /// Takes back one thing, the nearest at hand first.
    pub fn cancel(&mut self) {
        if self.labeller.since.take().is_some()
            || self.screen == Screen::Review && self.review.drop_selection()
        {
            return;
        }
        let task = match self.screen {
            Screen::Train => self.train.task.take(),
            Screen::Study => self.study.task.take(),
            _ => None,
        };
        match task {
            Some(_) => self.say(Tone::Plain, "Cancelled."),
            None => self.cancel_search(),
        }
    }
}
