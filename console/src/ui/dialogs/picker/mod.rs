//! What arrives on a sketch's port or a broker, and ticking the nodes and channels to log.

mod draw;
mod rows;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use tacit_lab::links::LinkConfig;
use tacit_link::survey::{Findings, Picks, Survey};

use self::rows::{Outline, Row};
use super::scroll::rows_moved;
use crate::ui::command::{Command, Dialog, DialogEvent};
use crate::ui::jobs::Job;
use crate::ui::keys;
use crate::ui::shared::Shared;

pub struct Picker {
    /// The port or the broker.
    name: String,
    survey: Survey,
    picks: Picks,
    outline: Outline,
    is_typing_search: bool,
    is_confirmed: bool,
}

impl Picker {
    pub fn new(link: LinkConfig, survey: Survey) -> Self {
        Self {
            name: link.name(),
            survey,
            picks: Picks::new(link),
            outline: Outline::default(),
            is_typing_search: false,
            is_confirmed: false,
        }
    }

    fn press(&mut self, key: KeyEvent) -> Vec<Command> {
        let findings = self.survey.findings();
        let rows = self.outline.rows(&findings);
        let selected = rows.get(self.outline.position(&rows)).copied();
        if let Some(steps) = rows_moved(key) {
            self.outline.step(&rows, steps);
            return Vec::new();
        }
        match (key.code, selected) {
            _ if keys::is_chord(key) => {}
            _ if self.is_typing_search => self.type_search(key),
            (KeyCode::Esc, _) if !self.outline.search.is_empty() => self.outline.search.clear(),
            (KeyCode::Esc, _) => return vec![Command::CloseDialog],
            (KeyCode::Enter, _) => {
                self.is_confirmed = true;
                return vec![Command::CloseDialog];
            }
            (KeyCode::Char('/'), _) => self.is_typing_search = true,
            (KeyCode::Char('a'), _) => self.toggle_all(&rows),
            (KeyCode::Char(' '), Some(row)) => self.toggle(&findings, row),
            (KeyCode::Right, Some(row)) => self.outline.unfold(row.node, true),
            (KeyCode::Left, Some(row)) => self.outline.unfold(row.node, false),
            _ => {}
        }
        Vec::new()
    }

    fn type_search(&mut self, key: KeyEvent) {
        let search = &mut self.outline.search;
        match key.code {
            KeyCode::Char(letter) => search.push(letter),
            KeyCode::Backspace => drop(search.pop()),
            KeyCode::Esc => search.clear(),
            _ => {}
        }
        self.is_typing_search = !matches!(key.code, KeyCode::Enter | KeyCode::Esc);
    }

    fn is_ticked(&self, Row { node, channel }: Row) -> bool {
        self.picks.takes(node) && channel.is_none_or(|own| self.picks.takes_channel(node, own))
    }

    fn toggle(&mut self, findings: &Findings, row: Row) {
        self.outline.select(row);
        let is_taken = !self.is_ticked(row);
        let Some(channel) = row.channel else {
            return self.picks.tick(row.node, is_taken);
        };
        // Its other channels showed no tick, and get none.
        if !self.picks.takes(row.node) {
            self.picks.tick(row.node, true);
            for other in &row.node.channels {
                self.picks.tick_channel(findings, row.node, other, false);
            }
        }
        self.picks
            .tick_channel(findings, row.node, channel, is_taken);
    }

    /// Of the nodes that the search leaves.
    fn toggle_all(&mut self, rows: &[Row]) {
        let is_taken = !rows.iter().all(|row| self.picks.takes(row.node));
        for row in rows {
            self.picks.tick(row.node, is_taken);
        }
    }
}

impl Dialog for Picker {
    fn handle(&mut self, event: DialogEvent, _shared: &Shared) -> Vec<Command> {
        match event {
            DialogEvent::Key(key) => self.press(key),
            _ => Vec::new(),
        }
    }

    fn draw(&self, frame: &mut Frame, area: Rect, _shared: &Shared) {
        self.draw_findings(frame, area, &self.survey.findings());
    }

    fn close(self: Box<Self>) -> Option<Job> {
        let chosen = self
            .is_confirmed
            .then(|| Box::new(self.picks.link(&self.survey.findings())));
        let survey = Box::new(self.survey);
        Some(Job::EndSurvey { survey, chosen })
    }
}
