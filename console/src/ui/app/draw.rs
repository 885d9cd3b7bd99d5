//! Drawing the whole window: the open screen, what surrounds it, and any dialog over it.

use ratatui::Frame;
use ratatui::layout::Rect;

use super::App;
use crate::ui::command::DialogRole;
use crate::ui::screen::Screen;
use crate::ui::screens::{collect, empty_lab, live};
use crate::ui::surround::{self, Activity, Surround};
use crate::ui::theme;

impl App {
    pub fn draw(&self, frame: &mut Frame) {
        if surround::is_too_small(frame.area()) {
            surround::draw_too_small(frame);
            return;
        }
        let shared = &self.shared;
        let surround = self.surround(frame.area());
        let body = surround.body;
        match shared.screen {
            _ if shared.snapshot.nodes.is_empty() => empty_lab::draw(frame, body, shared),
            Screen::Collect => collect::draw(frame, body, shared),
            Screen::Review => self.review.draw(frame, body, shared),
            Screen::Train => self.train.draw(frame, body, shared),
            Screen::Live => live::draw(frame, body, shared),
            Screen::Study => self.study.draw(frame, body),
            Screen::Clusters => self.clusters.draw(frame, body, shared),
            Screen::Use => self.room_use.draw(frame, body),
        }
        surround.draw(frame);

        // Without a collector, what the screen shows is no longer so.
        let role = self.dialog_role();
        if !shared.is_connected() || role.is_some_and(|role| role != DialogRole::Search) {
            frame.buffer_mut().set_style(body, theme::FAINT);
        }
        if let Some(dialog) = &self.dialog {
            surround.dim_footer(frame);
            dialog.draw(frame, body, shared);
        }
    }

    pub(super) fn surround(&self, window: Rect) -> Surround {
        let activity = Activity {
            keys: self.key_context(),
            notice: self.notices.current(),
            labeller: &self.labeller,
            training: self.train.share_done(),
            study: self.study.share_done(),
            has_training_results: !self.train.results.is_empty(),
            has_study_results: self.study.results.is_some(),
            proposal_question: self.review.proposal_question(&self.shared),
        };
        Surround::new(window, &self.shared, &activity)
    }
}
