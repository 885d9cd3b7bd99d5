//! Handing each job's outcome to the reader, screen or dialog that waits for it.

use color_eyre::eyre::Result;

use super::App;
use crate::collector::Request;
use crate::ui::command::{Command, DialogEvent};
use crate::ui::dialogs::{Picker, Questions};
use crate::ui::jobs::{Job, Outcome, StartedSurvey};
use crate::ui::message::Purpose;
use crate::ui::prompts;
use crate::ui::screens::clusters::ClustersEvent;
use crate::ui::screens::review::ReviewEvent;
use crate::ui::screens::study::StudyEvent;
use crate::ui::screens::train::TrainEvent;
use crate::ui::shared::ClusteringResult;
use crate::workflow::retrain::Retrained;

impl App {
    pub(super) fn apply_outcome(&mut self, outcome: Outcome) -> Vec<Command> {
        let shared = &mut self.shared;
        match outcome {
            Outcome::LabelsRead(labels) => Command::show_if_error(shared.labels.finish_job(labels)),
            Outcome::NotesRead(notes) => Command::show_if_error(shared.notes.finish_job(notes)),
            Outcome::ReportsRead(reports) => {
                Command::show_if_error(shared.reports.finish_job(reports, &shared.snapshot))
            }
            Outcome::UpkeepRead(upkeep) => Command::show_if_error(shared.upkeep.finish_job(upkeep)),
            Outcome::UseRead(found) => {
                self.room_use.finish_job(*found);
                Vec::new()
            }
            Outcome::QuestionsDrawn(drawn) => Questions::keep_drawn(drawn, shared),
            Outcome::QuestionsRead(questions) => {
                self.tell_dialog(DialogEvent::QuestionsRead(questions))
            }
            Outcome::Retrained(retrained) => self.finish_retraining(retrained),
            Outcome::TailsRenewed(tails) => {
                shared.tails.finish_job(tails);
                Vec::new()
            }
            Outcome::LogScanned(node, log) => {
                self.review.handle(ReviewEvent::Scanned(node, log), shared)
            }
            Outcome::SamplesRead(read) => self.review.handle(ReviewEvent::Read(read), shared),
            Outcome::Trained(trained) => self.train.handle(TrainEvent::Trained(trained), shared),
            Outcome::Studied(studied) => self.study.handle(StudyEvent::Studied(studied), shared),
            Outcome::SettingsChecked(Ok(())) => self.tell_dialog(DialogEvent::FormAccepted),
            Outcome::SettingsChecked(Err(why)) => self.tell_dialog(DialogEvent::FormRefused(why)),
            Outcome::RunsRead(listing) => self.tell_dialog(DialogEvent::RunsRead(listing)),
            Outcome::StudyResultStored(models) => {
                self.study.handle(StudyEvent::Stored(models), shared)
            }
            Outcome::Clustered { node, clusters } => {
                shared.last_clustering = Some(ClusteringResult { node, clusters });
                self.clusters.handle(ClustersEvent::Clustered, shared)
            }
            Outcome::ModelStored(Ok(choice)) => vec![prompts::uploads::upload_one(choice)],
            Outcome::ZoneCandidateStored(Ok(models)) => {
                vec![prompts::uploads::upload_each(models, shared)]
            }
            Outcome::ModelStored(Err(error)) | Outcome::ZoneCandidateStored(Err(error)) => {
                vec![Command::report(&error)]
            }
            // A dialog that was opened meanwhile is not taken from under the user.
            Outcome::LinksFound(_) if self.dialog.is_some() => Vec::new(),
            Outcome::LinksFound(choices) => prompts::links::menu(choices, shared),
            Outcome::SurveyStarted(Ok(started)) => self.open_picker(*started),
            Outcome::SurveyStarted(Err(error)) if self.dialog.is_some() => {
                self.tell_dialog(DialogEvent::FormRefused(error))
            }
            Outcome::SurveyStarted(Err(error)) => vec![Command::report(&error)],
            Outcome::SurveyEnded(chosen) => {
                Vec::from_iter(chosen.map(|link| Command::ask(Request::AddLink(*link))))
            }
        }
    }

    fn finish_retraining(&mut self, outcome: Result<Retrained>) -> Vec<Command> {
        if let Ok(retrained) = &outcome
            && !retrained.stored.is_empty()
        {
            // Or else `u` would later bring back the models of an earlier training.
            self.train.results.clear();
        }
        self.tell_dialog(DialogEvent::Retrained(outcome))
    }

    /// The picker takes the place of the form that waits for it, but of no other dialog.
    fn open_picker(&mut self, StartedSurvey { link, survey }: StartedSurvey) -> Vec<Command> {
        let Some(survey) = survey else {
            return vec![Command::ask_for(Purpose::Form, Request::AddLink(link))];
        };
        let closing = self.tell_dialog(DialogEvent::FormAccepted);
        self.execute(closing);
        match self.dialog {
            Some(_) => vec![Command::Run(Job::EndSurvey {
                survey: Box::new(survey),
                chosen: None,
            })],
            None => vec![
                Command::ClearNotice,
                Command::open(Picker::new(link, survey)),
            ],
        }
    }
}
