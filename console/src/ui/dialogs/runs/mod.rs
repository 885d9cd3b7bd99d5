//! The lab's kept runs: a list, from which one is shown or two are compared.

mod draw;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use tacit_study::report::runs::{Block, of_comparison, of_run};
use tacit_study::runs::{Comparison, Run};

use super::scroll::{Scroll, rows_moved};
use crate::ui::command::{Command, Dialog, DialogEvent};
use crate::ui::jobs::Job;
use crate::ui::keys;
use crate::ui::movement::stepped;
use crate::ui::shared::Shared;
use crate::workflow::runs::Listing;

#[derive(Default)]
pub struct Runs {
    /// The newest first. `None` until they are read.
    runs: Option<Vec<Run>>,
    selected: usize,
    /// The number of the run that others are compared with.
    marked: Option<u32>,
    is_asking_to_remove: bool,
    /// While there is one, it covers the list.
    text: Option<RunText>,
}

/// What is said of one run, or of two that are compared.
struct RunText {
    title: String,
    blocks: Vec<Block>,
    scroll: Scroll,
}

impl Runs {
    pub fn open() -> Vec<Command> {
        vec![Command::open(Self::default()), Command::Run(Job::ReadRuns)]
    }

    fn runs(&self) -> &[Run] {
        self.runs.as_deref().unwrap_or_default()
    }

    fn take_listing(&mut self, Listing { runs, unreadable }: Listing) -> Vec<Command> {
        self.selected = stepped(self.selected, 0, runs.len());
        self.runs = Some(runs.into_iter().rev().collect());
        let damaged = unreadable.first();
        Vec::from_iter(damaged.map(|error| Command::refuse(error.to_string())))
    }

    fn press(&mut self, key: KeyEvent, shared: &Shared) -> Option<Command> {
        let is_asking = std::mem::take(&mut self.is_asking_to_remove);
        if key.code == KeyCode::Esc && !is_asking {
            return Some(Command::CloseDialog);
        }
        let run = self.runs().get(self.selected)?;
        let number = run.number;
        match key.code {
            KeyCode::Char('y') if is_asking => return Some(Command::Run(Job::RemoveRun(number))),
            _ if is_asking => {}
            KeyCode::Enter => self.show(format!("Run {number}"), of_run(run, shared.time_zone())),
            KeyCode::Char('c') => return self.compare(shared),
            KeyCode::Char(' ') => self.marked = (self.marked != Some(number)).then_some(number),
            KeyCode::Char('x') => self.is_asking_to_remove = true,
            _ => self.selected = stepped(self.selected, rows_moved(key)?, self.runs().len()),
        }
        None
    }

    /// The marked run, or else the last one that the same command made before the selected one.
    fn counterpart(&self) -> Option<&Run> {
        let selected = self.runs().get(self.selected)?;
        let mut others = self
            .runs()
            .iter()
            .filter(|run| run.number != selected.number);
        let mut earlier = self.runs()[self.selected + 1..].iter();
        others
            .find(|run| Some(run.number) == self.marked)
            .or_else(|| earlier.find(|run| run.command == selected.command))
    }

    fn compare(&mut self, shared: &Shared) -> Option<Command> {
        let Some(counterpart) = self.counterpart() else {
            return Some(Command::refuse(
                "Mark a run with `space`, select another, and press `c`.",
            ));
        };
        let mut both = [counterpart, &self.runs()[self.selected]];
        both.sort_by_key(|run| run.number);
        let [first, second] = both;
        let title = format!("Runs {} and {}", first.number, second.number);
        let blocks = of_comparison(&Comparison::of(first, second), shared.time_zone());
        self.show(title, blocks);
        None
    }

    fn show(&mut self, title: String, blocks: Vec<Block>) {
        self.text = Some(RunText {
            title,
            blocks,
            scroll: Scroll::default(),
        });
    }
}

impl Dialog for Runs {
    fn handle(&mut self, event: DialogEvent, shared: &Shared) -> Vec<Command> {
        match (event, &mut self.text) {
            (DialogEvent::RunsRead(Ok(listing)), _) => self.take_listing(listing),
            (DialogEvent::RunsRead(Err(error)), _) => vec![Command::report(&error)],
            (DialogEvent::Key(key), _) if keys::is_chord(key) => Vec::new(),
            (DialogEvent::Key(key), None) => Vec::from_iter(self.press(key, shared)),
            (DialogEvent::Key(key), Some(_)) if rows_moved(key).is_none() => {
                self.text = None;
                Vec::new()
            }
            (event, Some(text)) => {
                let lines = text.lines(shared.body);
                text.scroll.handle(event, &lines, shared.body)
            }
            (_, None) => Vec::new(),
        }
    }

    fn draw(&self, frame: &mut Frame, area: Rect, shared: &Shared) {
        match &self.text {
            Some(text) => text.draw(frame, area),
            None => self.draw_list(frame, area, shared),
        }
    }
}
