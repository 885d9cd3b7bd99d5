//! New models against the running ones, with the upload of those that are better.

use color_eyre::eyre::Result;
use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tacit_study::upkeep::Verdict;

use super::popup;
use super::scroll::Scroll;
use crate::ui::action::{Action, UpkeepAction};
use crate::ui::command::{Command, Dialog, DialogEvent};
use crate::ui::jobs::{Job, Task};
use crate::ui::message::Purpose;
use crate::ui::prompts::uploads;
use crate::ui::shared::Shared;
use crate::ui::widgets::text::{self, bold, faint};
use crate::ui::{format, keys, theme};
use crate::workflow::retrain::{Contest, Retrained};

const TITLE: &str = "Retraining";

/// Closing it cancels the work.
#[derive(Default)]
pub struct Retraining {
    task: Task,
    outcome: Option<Result<Retrained>>,
    scroll: Scroll,
}

impl Retraining {
    pub fn open() -> Vec<Command> {
        let dialog = Self::default();
        let work = Command::RunTask(Job::Retrain, dialog.task.progress());
        vec![Command::open(dialog), work]
    }

    /// What to do next stands first, where a long list of zones cannot push it out of view.
    fn lines(&self, area: Rect, shared: &Shared) -> Vec<Line<'static>> {
        let width = popup::paragraph_width(area);
        let retrained = match &self.outcome {
            None => {
                let doing =
                    Line::raw("Training new models, and testing them beside the running ones");
                let bar = text::bar(self.task.share_done(), width.into(), theme::KEY);
                return [text::wrap(&doing, width), vec![bar]].concat();
            }
            Some(Err(error)) => return text::paragraph(&format::error(error), theme::BAD, width),
            Some(Ok(retrained)) => retrained,
        };

        let next_step = if retrained.stored.is_empty() {
            "Nothing better was found, so the nodes keep their models. `Q` asks questions."
        } else {
            "`u` uploads what is better."
        };
        let mut lines = text::wrap(&text::with_keys(next_step), width);
        let mut contests = Vec::from_iter(&retrained.contests);
        contests.sort_by_key(|contest| (contest.verdict().is_none(), contest.verdict()));
        for contest in contests {
            lines.push(Line::default());
            let own = contest_lines(contest, shared);
            lines.extend(own.iter().flat_map(|line| text::wrap(line, width)));
        }
        lines
    }
}

impl Dialog for Retraining {
    fn handle(&mut self, event: DialogEvent, shared: &Shared) -> Vec<Command> {
        let stored = match &self.outcome {
            Some(Ok(retrained)) => &retrained.stored[..],
            _ => &[],
        };
        match event {
            DialogEvent::Retrained(outcome) => {
                let request = outcome.as_ref().ok().and_then(Retrained::note_request);
                self.outcome = Some(outcome);
                let stored = Purpose::ConfirmWith("The better models are stored.".to_owned());
                Vec::from_iter(request.map(|request| Command::ask_for(stored, request)))
            }
            DialogEvent::Key(key) if keys::is_chord(key) => Vec::new(),
            DialogEvent::Key(key) if self.outcome.is_none() && key.code != KeyCode::Esc => {
                Vec::new()
            }
            DialogEvent::Key(key) if key.code == KeyCode::Char('u') && !stored.is_empty() => {
                vec![
                    Command::CloseDialog,
                    uploads::upload_each(stored.to_vec(), shared),
                ]
            }
            DialogEvent::Key(key) if key.code == KeyCode::Char('Q') => {
                vec![Command::Do(Action::Upkeep(UpkeepAction::OpenQuestions))]
            }
            event => {
                let lines = self.lines(shared.body, shared);
                self.scroll.handle(event, &lines, shared.body)
            }
        }
    }

    fn draw(&self, frame: &mut Frame, area: Rect, shared: &Shared) {
        let width = popup::paragraph_width(area);
        self.scroll
            .draw(frame, area, TITLE, width, &self.lines(area, shared));
    }
}

fn contest_lines(contest: &Contest, shared: &Shared) -> Vec<Line<'static>> {
    let style = match contest.verdict() {
        Some(Verdict::Better) => theme::GOOD,
        _ => theme::PLAIN,
    };
    let mut lines = vec![bold(&contest.zone).into()];
    for ((side, title, scores), style) in contest.sides().into_iter().zip([theme::PLAIN, style]) {
        lines.push(Line::from_iter([
            Span::styled(format!("{side:<8} {scores}"), style),
            faint(format!("  {title}")),
        ]));
    }
    lines.push(Line::raw(contest.sentence(shared.time_zone())));
    lines
}
