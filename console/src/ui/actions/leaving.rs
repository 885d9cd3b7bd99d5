//! Quitting, and a collector that has stopped.

use tacit_lab::Action;

use crate::collector::{Labelling, Request, When};
use crate::ui::app::{App, Tone};
use crate::ui::dialog::{Dialog, Menu};
use crate::ui::remote::Order;

const QUIT: &str = "Quit";

impl App {
    pub fn open_quit(&mut self) {
        if self.is_demo || self.lost.is_some() {
            self.is_done = true;
            return;
        }
        let open = self
            .snapshot
            .zones
            .iter()
            .filter(|zone| zone.truth.is_some() && !zone.is_away);
        let open: Vec<_> = open.map(|zone| zone.name.clone()).collect();
        let mut menu;
        if open.is_empty() {
            menu = Menu::new(QUIT, "The collector can go on without this screen.");
            menu.add(Some('k'), "Keep collecting", |app| app.is_done = true);
        } else {
            let zones = tacit_lab::names::listed(open.iter().map(String::as_str));
            menu = Menu::new(
                QUIT,
                format!(
                    "The collector can go on without this screen. What of the labels of {zones}?"
                ),
            );
            menu.add(Some('w'), "Keep collecting; I am not watching", |app| {
                app.quit_after(open, Action::Unwatch)
            });
            menu.add(
                Some('e'),
                "Keep collecting; all is empty until I return",
                |app| {
                    app.quit_after(Vec::new(), Action::Away);
                },
            );
            menu.add(
                Some('k'),
                "Keep collecting; keep the labels as they are",
                |app| app.is_done = true,
            );
        }
        menu.add(Some('s'), "Stop collecting", |app| {
            app.say(Tone::Waiting, "Stopping the collector");
            app.remote.order(Order::Stop(Box::new(|app, reply| {
                app.is_done = app.report(reply)
            })));
        });
        menu.open(self);
    }

    /// The screen stays if the label is refused.
    fn quit_after(&mut self, zones: Vec<String>, action: Action) {
        let labelling = Labelling {
            zones,
            action,
            class: None,
            when: When::Now,
        };
        self.ask_then(Request::Label(labelling), |app, is_saved| {
            app.is_done = is_saved
        });
    }

    /// Ctrl-C asks as `q` does. A second one leaves at once, and changes nothing.
    pub fn interrupt(&mut self) {
        match &self.dialog {
            Some(Dialog::Menu(menu)) if menu.title == QUIT => self.is_done = true,
            _ => self.open_quit(),
        }
    }

    pub fn restart_collector(&mut self) {
        if self.lost.is_none() {
            return self.say(Tone::Plain, "The collector is running.");
        }
        self.say(Tone::Waiting, "Starting the collector");
        self.remote.order(Order::Start(Box::new(|app, reply| {
            app.report(reply);
        })));
    }
}
