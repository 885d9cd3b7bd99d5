//! Giving the ground truth of the present, by keys that work on every screen.

use std::collections::VecDeque;

use tacit_lab::Step;
use tacit_recording::time::LabTime;
use tacit_sink::ZoneView;

use super::action::{GivenLabel, LabelAction};
use super::command::Command;
use super::message::Purpose;
use super::prompts::labels::{backdating_form, class_menu, with_selected_zone, zone_menu};
use super::prompts::zones::empty_class_menu;
use super::shared::Shared;
use crate::collector::{Request, When};

const ALL_ZONES: Vec<String> = Vec::new();

#[derive(Default)]
pub struct Labeller {
    /// The next label holds from this time, and not from now.
    backdated_to: Option<LabTime>,
    /// Oldest first. A quick second press toggles from these.
    unanswered: VecDeque<SentLabel>,
}

struct SentLabel {
    zones: Vec<String>,
    label: GivenLabel,
}

impl Labeller {
    pub fn handle(&mut self, action: LabelAction, shared: &Shared) -> Vec<Command> {
        match action {
            LabelAction::PressZone(position) => vec![self.press_zone(position, shared)],
            LabelAction::Give { zone, label } => vec![self.give(vec![zone], label)],
            LabelAction::Step(step) => {
                vec![with_selected_zone(shared, |zone| self.step(zone, step))]
            }
            LabelAction::TypeNumber => vec![with_selected_zone(shared, class_menu)],
            LabelAction::AllAway => vec![self.all_away(shared)],
            LabelAction::UnwatchAll => vec![self.give(ALL_ZONES, GivenLabel::Unwatched)],
            LabelAction::Undo => vec![Command::ask(Request::Undo)],
            LabelAction::OpenZoneMenu => vec![zone_menu(shared)],
            LabelAction::OpenBackdating => vec![backdating_form()],
            LabelAction::Backdate(time) => {
                self.backdated_to = Some(time);
                Vec::new()
            }
            LabelAction::ConfirmQueried => self.confirm_queried(shared),
        }
    }

    /// The collector answers in the order that it was asked.
    pub fn note_answered(&mut self) {
        self.unanswered.pop_front();
    }

    pub fn is_saving(&self, zone: &ZoneView) -> bool {
        self.last_unanswered(zone).is_some()
    }

    pub fn backdated_to(&self) -> Option<LabTime> {
        self.backdated_to
    }

    pub fn cancel_backdating(&mut self) {
        self.backdated_to = None;
    }

    fn last_unanswered(&self, zone: &ZoneView) -> Option<&GivenLabel> {
        let mut sent = self.unanswered.iter();
        let last = sent.rfind(|sent| sent.zones.is_empty() || sent.zones.contains(&zone.name))?;
        Some(&last.label)
    }

    fn give(&mut self, zones: Vec<String>, label: GivenLabel) -> Command {
        let when = self.backdated_to.take().map_or(When::Now, When::Since);
        let request = label.request(zones.clone(), when);
        self.unanswered.push_back(SentLabel { zones, label });
        Command::ask_for(Purpose::Label, request)
    }

    fn all_away(&mut self, shared: &Shared) -> Command {
        let mut zones = shared.snapshot.zones.iter();
        match zones.find(|zone| zone.is_empty_in_doubt()) {
            Some(zone) => empty_class_menu(zone),
            None => self.give(ALL_ZONES, GivenLabel::Away),
        }
    }

    /// A zone of two classes toggles. One that nobody watched takes its second: someone has come.
    fn press_zone(&mut self, position: usize, shared: &Shared) -> Command {
        let Some(zone) = shared.snapshot.zones.get(position) else {
            let number = position + 1;
            return Command::refuse(format!(
                "There is no zone {number}. `o` in Collect adds one."
            ));
        };
        let [first, second] = &zone.classes[..] else {
            return class_menu(zone);
        };
        if zone.is_empty_in_doubt() {
            return class_menu(zone);
        }
        let present = match self.last_unanswered(zone) {
            Some(label) => label.class(),
            None => zone.truth.as_deref(),
        };
        let next = if present == Some(second) {
            first
        } else {
            second
        };
        self.give(vec![zone.name.clone()], GivenLabel::Class(next.clone()))
    }

    /// The collector takes the step, so that quick presses add up.
    fn step(&mut self, zone: &ZoneView, step: Step) -> Command {
        if zone.truth.is_none() && !self.is_saving(zone) {
            return class_menu(zone);
        }
        let label = GivenLabel::Class(step.sign().to_owned());
        self.give(vec![zone.name.clone()], label)
    }

    /// Giving a label again confirms it.
    fn confirm_queried(&mut self, shared: &Shared) -> Vec<Command> {
        self.cancel_backdating();
        let mut commands = Vec::new();
        for zone in &shared.snapshot.zones {
            if zone.is_doubtful
                && let Some(class) = &zone.truth
            {
                let label = GivenLabel::Class(class.clone());
                commands.push(self.give(vec![zone.name.clone()], label));
            }
        }
        if commands.is_empty() {
            commands.push(Command::say("No label is queried."));
        }
        commands
    }
}
