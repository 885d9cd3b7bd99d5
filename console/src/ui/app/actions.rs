//! What the user asks for: from a key to its action, and on to whoever performs that.

use crossterm::event::KeyEvent;

use super::App;
use crate::ui::action::{Action, ConsoleAction, LabelAction, ReviewAction, UpkeepAction};
use crate::ui::command::{Command, DialogEvent, DialogRole};
use crate::ui::dialogs::{Help, Questions, Retraining, Runs};
use crate::ui::notice::Tone;
use crate::ui::remote::Order;
use crate::ui::screen::Screen;
use crate::ui::screens::clusters::ClustersEvent;
use crate::ui::screens::collect;
use crate::ui::screens::review::ReviewEvent;
use crate::ui::screens::study::StudyEvent;
use crate::ui::screens::train::TrainEvent;
use crate::ui::{keys, prompts};

impl App {
    pub(super) fn press(&mut self, key: KeyEvent) -> Vec<Command> {
        self.notices.dismiss_unless_waiting();
        if keys::is_ctrl(key, 'c') {
            // Ctrl-C asks as `q` does. A second one leaves at once, and changes nothing.
            return match self.dialog_role() {
                Some(DialogRole::Quit) => vec![Command::Quit],
                _ => vec![prompts::quit(&self.shared)],
            };
        }
        if self.dialog.is_some() {
            return self.tell_dialog(DialogEvent::Key(key));
        }
        Vec::from_iter(self.key_context().action(key).map(Command::Do))
    }

    pub(super) fn perform(&mut self, action: Action) -> Vec<Command> {
        let shared = &self.shared;
        let is_selecting = shared.screen == Screen::Review && self.review.has_selection();
        match action {
            Action::Console(action) => Vec::from_iter(self.perform_on_console(action)),
            Action::Label(LabelAction::PressZone(_)) if is_selecting => vec![Command::refuse(
                "Zone keys label the present. `enter` relabels the selection, and `esc` drops it.",
            )],
            Action::Label(action) => self.labeller.handle(action, shared),
            Action::Collect(action) => collect::handle(action, shared),
            Action::Node(action) => vec![prompts::nodes::change_program(action, shared)],
            Action::Review(action) => self.review.handle(ReviewEvent::Asked(action), shared),
            Action::Proposal(action) => self.review.handle(ReviewEvent::Judged(action), shared),
            Action::Train(action) => self.train.handle(TrainEvent::Asked(action), shared),
            Action::Study(action) => self.study.handle(StudyEvent::Asked(action), shared),
            Action::Clusters(action) => self.clusters.handle(ClustersEvent::Asked(action), shared),
            Action::Use(action) => {
                self.room_use.handle(action);
                Vec::new()
            }
            Action::Upkeep(UpkeepAction::OpenQuestions) => Questions::open(shared),
            Action::Upkeep(UpkeepAction::Retrain) => Retraining::open(),
            Action::OpenRuns => Runs::open(),
        }
    }

    fn perform_on_console(&mut self, action: ConsoleAction) -> Option<Command> {
        let keys = self.key_context();
        let shared = &mut self.shared;
        let nodes = &shared.snapshot.nodes;
        match action {
            ConsoleAction::Show(screen) => shared.screen = screen,
            ConsoleAction::ShowNeighbour(way) => shared.screen = shared.screen.neighbour(way),
            ConsoleAction::SelectNode(rows) => shared.node_list.move_selection(rows, nodes),
            ConsoleAction::Search(search) => shared.node_list.set_search(search, nodes),
            ConsoleAction::ZoomCharts(zoom) => shared.zoom_charts(zoom),
            ConsoleAction::OpenSearch => return Some(prompts::search(shared)),
            ConsoleAction::OpenAlerts => return Some(prompts::alerts(shared)),
            ConsoleAction::OpenNote if shared.screen == Screen::Review => {
                return Some(Command::Do(Action::Review(ReviewAction::OpenNote)));
            }
            ConsoleAction::OpenNote => return Some(prompts::notes::form(None, shared)),
            ConsoleAction::OpenHelp => return Some(Command::open(Help::new(keys))),
            ConsoleAction::OpenQuit => return Some(prompts::quit(shared)),
            ConsoleAction::StartCollector => self.start_collector(),
            ConsoleAction::Cancel => self.cancel(),
        }
        None
    }

    fn start_collector(&mut self) {
        if self.shared.is_connected() {
            self.notices.show(Tone::Plain, "The collector is running.");
        } else {
            self.notices.show(Tone::Waiting, "Starting the collector");
            self.remote.send(Order::StartCollector);
        }
    }

    /// Takes back one thing, the nearest at hand first.
    fn cancel(&mut self) {
        let shared = &mut self.shared;
        match shared.screen {
            _ if self.labeller.backdated_to().is_some() => self.labeller.cancel_backdating(),
            Screen::Review if self.review.has_selection() => self.review.drop_selection(),
            Screen::Train if self.train.is_working() => {
                self.train.cancel();
                self.notices.show(Tone::Plain, "Cancelled.");
            }
            Screen::Study if self.study.is_working() => {
                self.study.cancel();
                self.notices.show(Tone::Plain, "Cancelled.");
            }
            _ => {
                let nodes = &shared.snapshot.nodes;
                shared.node_list.set_search(String::new(), nodes);
            }
        }
    }
}
