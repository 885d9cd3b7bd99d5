//! All that other threads tell the screen's thread.

use std::sync::Arc;

use color_eyre::eyre::{Report, Result};

use super::jobs::{JobProgress, Outcome};
use super::screen::Screen;
use crate::collector::{Done, Snapshot};

pub enum Message {
    Input(crossterm::event::Event),
    Collector(Box<CollectorNews>),
    Finished(Box<FinishedJob>),
    /// The screen cannot go on.
    Failed(Report),
}

pub struct FinishedJob {
    pub outcome: Outcome,
    pub progress: Arc<JobProgress>,
}

pub struct CollectorNews {
    /// From after the reply, so that no confirmation shows beside the old state.
    pub snapshot: Result<Snapshot>,
    pub reply: Option<Reply>,
}

pub enum Reply {
    Answered {
        purpose: Purpose,
        answer: Result<Done>,
    },
    Started(Result<()>),
}

/// Why a request was made. It comes back with the reply, and says what follows from it.
pub enum Purpose {
    /// The reply is shown, and that is all.
    Plain,
    /// This sentence confirms it, in place of the collector's.
    ConfirmWith(String),
    /// A label of the present, which shows as saving until then.
    Label,
    /// A label for Review's selection.
    Relabel,
    /// Noting the models that were just trained.
    NoteTrained,
    /// Live opens, unless the user has moved on from this screen.
    Upload { from: Screen },
    /// The open questions are then read again.
    Questions,
    /// A form waits for it.
    Form,
    /// The screen ends, unless it is refused.
    Quit,
}
