//! The open questions, one after another, each over the history around its moment.
//!
//! What a model said is never shown, since that would sway the answer.

mod answer_keys;
mod draw;

use color_eyre::eyre::Result;
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use tacit_lab::Question;
use tacit_recording::time::Length;

use self::answer_keys::AnswerKeys;
use super::field::Field;
use crate::collector::Request;
use crate::giver;
use crate::ui::action::{Action, UpkeepAction};
use crate::ui::command::{Command, Dialog, DialogEvent};
use crate::ui::jobs::{Job, PendingQuestions, PosedQuestion, QUESTION_CONTEXT};
use crate::ui::message::Purpose;
use crate::ui::movement::{Zoom, stepped};
use crate::ui::shared::Shared;
use crate::ui::{chart_window, keys};
use crate::workflow::questions::Extra;

const FIELD: &str = "number";

pub struct Questions {
    /// `None` while they are being read, so that no key answers a question that nobody has seen.
    questions: Option<PendingQuestions>,
    /// How many of them are done.
    done: usize,
    /// Of the zone's nodes, the one whose samples are shown.
    node: usize,
    window: Length,
    /// While a number is being typed.
    typed: Option<Field>,
}

impl Questions {
    pub fn open(shared: &Shared) -> Vec<Command> {
        let dialog = Self {
            questions: None,
            done: 0,
            node: 0,
            window: Length::hours(6),
            typed: None,
        };
        let now = shared.snapshot.now;
        vec![
            Command::open(dialog),
            Command::Run(Job::DrawQuestions { now, extra: None }),
        ]
    }

    /// Hands new questions to the collector. Either way, the open ones are then read.
    pub fn keep_drawn(drawn: Result<Vec<Question>>, shared: &Shared) -> Vec<Command> {
        let read = Command::Run(Job::ReadQuestions {
            now: shared.snapshot.now,
        });
        match drawn {
            Ok(drawn) if drawn.is_empty() => vec![read],
            Ok(drawn) => vec![Command::ask_for(
                Purpose::Questions,
                Request::AddQuestions(drawn),
            )],
            Err(error) => vec![Command::report(&error), read],
        }
    }

    fn current(&self) -> Option<&PosedQuestion> {
        self.questions.as_ref()?.open.get(self.done)
    }

    fn press(&mut self, key: KeyEvent, shared: &Shared) -> Option<Command> {
        let letter = match key.code {
            KeyCode::Esc => return Some(Command::CloseDialog),
            KeyCode::Char(letter) if !keys::is_chord(key) => Some(letter),
            _ => None,
        };
        let questions = self.questions.as_ref()?;
        match letter {
            Some('m') => {
                let now = shared.snapshot.now;
                let extra = Some(Extra::where_needed(&questions.standings, now));
                self.questions = None;
                Some(Command::Run(Job::DrawQuestions { now, extra }))
            }
            Some('r' | 'R') => Some(Command::Do(Action::Upkeep(UpkeepAction::Retrain))),
            Some('z') => {
                self.questions = None;
                Some(Command::ask_for(Purpose::Questions, Request::UndoAnswer))
            }
            _ => self.press_on_question(key, letter, shared),
        }
    }

    fn press_on_question(
        &mut self,
        key: KeyEvent,
        letter: Option<char>,
        shared: &Shared,
    ) -> Option<Command> {
        let posed = self.current()?;
        let nodes = posed.samples.len();
        let answer_keys = keys_of(posed, shared);
        match (key.code, letter) {
            (_, Some('s' | ' ')) => return self.answer(None, shared),
            (_, Some('>')) => self.window = chart_window::zoomed(self.window, Zoom::In),
            (_, Some('<')) => {
                self.window = chart_window::zoomed(self.window, Zoom::Out).min(2 * QUESTION_CONTEXT)
            }
            (KeyCode::Up, _) => self.node = stepped(self.node, -1, nodes),
            (KeyCode::Down, _) => self.node = stepped(self.node, 1, nodes),
            (KeyCode::Enter, _) => {
                let text = self.typed.as_ref()?.value();
                return match posed.zone.label(text) {
                    Ok(number) => self.answer(Some(number), shared),
                    Err(error) => Some(Command::report(&error.into())),
                };
            }
            _ if self.typed.is_some() => self.typed.as_mut()?.press(key),
            (_, Some('n')) if posed.zone.number.is_some() => {
                self.typed = Some(Field::text(FIELD, ""))
            }
            (_, Some(letter)) => {
                return self.answer(Some(answer_keys.meaning(letter, &posed.zone)?), shared);
            }
            _ => {}
        }
        None
    }

    /// The next question shows at once. After the last, all is read again for the summary.
    fn answer(&mut self, answer: Option<String>, shared: &Shared) -> Option<Command> {
        let question = self.current()?.question.number;
        self.show(self.done + 1, shared);
        let mut purpose = Purpose::Plain;
        if self.current().is_none() {
            self.questions = None;
            purpose = Purpose::Questions;
        }
        let request = Request::Answer {
            question,
            answer,
            by: giver::user(),
        };
        Some(Command::ask_for(purpose, request))
    }

    fn show(&mut self, position: usize, shared: &Shared) {
        self.done = position;
        self.node = 0;
        let keys = self.current().map(|posed| keys_of(posed, shared));
        self.typed = matches!(keys, Some(AnswerKeys::Typing)).then(|| Field::text(FIELD, ""));
    }
}

impl Dialog for Questions {
    fn handle(&mut self, event: DialogEvent, shared: &Shared) -> Vec<Command> {
        match event {
            DialogEvent::Key(key) => return Vec::from_iter(self.press(key, shared)),
            DialogEvent::QuestionsRead(Err(error)) => {
                return vec![Command::CloseDialog, Command::report(&error)];
            }
            DialogEvent::QuestionsRead(Ok(questions)) => {
                self.questions = Some(questions);
                self.show(0, shared);
            }
            _ => {}
        }
        Vec::new()
    }

    fn draw(&self, frame: &mut Frame, area: Rect, shared: &Shared) {
        match (&self.questions, self.current()) {
            (Some(questions), Some(posed)) => {
                self.draw_question(frame, area, posed, questions.open.len(), shared)
            }
            _ => self.draw_summary(frame, area, shared),
        }
    }
}

fn keys_of(posed: &PosedQuestion, shared: &Shared) -> AnswerKeys {
    AnswerKeys::of(&posed.zone, shared.labels.of_zone(&posed.zone.name))
}
