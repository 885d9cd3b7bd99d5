//! Work that is done off the screen's thread. A [`Job`] says what to do, and its [`Outcome`] comes
//! back as a message.

mod links;
mod models;
mod progress;
mod tails;
mod throttle;
mod upkeep;

use std::ops::Range;
use std::sync::Arc;

use color_eyre::eyre::{Report, Result};
pub use links::{LinkChoices, StartedSurvey, SurveyOrder};
pub use models::{FinishedStudy, FinishedTraining};
pub use progress::{JobProgress, Task};
use tacit_lab::links::LinkConfig;
use tacit_lab::{Lab, Labels, NodeEntry, NodeNumber, Note, Question};
use tacit_learn::Scheme;
use tacit_link::survey::Survey;
use tacit_protocol::BoardSpec;
use tacit_recording::NodeLog;
use tacit_recording::time::{LabTime, Length};
use tacit_study::room_use::RoomUse;
pub use tails::FollowedTail;
pub use throttle::{RefreshThrottle, Urgency};
pub use upkeep::{PendingQuestions, PosedQuestion, QUESTION_CONTEXT, Upkeep};

use super::results::{ClusterSettings, NodeClusters};
use crate::collector::ModelChoice;
use crate::review::{Overview, RecentReports, Scan};
use crate::workflow::questions::Extra;
use crate::workflow::retrain::Retrained;
use crate::workflow::room_use::{self, Query};
use crate::workflow::runs::{self, Listing};
use crate::workflow::settings::RunSettings;
use crate::workflow::study::Studied;
use crate::workflow::train::Trained;

pub enum Job {
    ReadLabels,
    ReadNotes,
    ReadReports {
        since: LabTime,
    },
    RenewTails {
        tails: Vec<(NodeEntry, FollowedTail)>,
        window: Length,
    },
    /// Brings a node's overview up to date.
    ScanLog {
        node: Box<NodeEntry>,
        scan: Box<Scan>,
        now: LabTime,
    },
    ReadSamples {
        node: Box<NodeEntry>,
        span: Range<LabTime>,
    },
    Train {
        /// `None` lets each zone of several nodes choose its own.
        scheme: Option<Scheme>,
        settings: Box<RunSettings>,
    },
    Study(Box<RunSettings>),
    /// Checks that the lab has the channels and the time that the settings name, and that their
    /// profile can be read.
    CheckSettings(Box<RunSettings>),
    ReadRuns,
    RemoveRun(u32),
    Cluster {
        node: Box<NodeEntry>,
        settings: ClusterSettings,
    },
    /// Stores a model for the node that is now called `node`.
    StoreModel {
        node: String,
        model: ModelToStore,
    },
    /// Stores what all the nodes of a zone run under one of its candidates.
    StoreZoneCandidate {
        trained: Arc<Trained>,
        zone_index: usize,
        candidate_index: usize,
    },
    StoreStudyResult {
        studied: Arc<Studied>,
        index: usize,
    },
    ReadUpkeep {
        now: LabTime,
    },
    ReadUse {
        query: Query,
        now: LabTime,
    },
    /// Today's if they are due, or else the `extra` ones.
    DrawQuestions {
        now: LabTime,
        extra: Option<Extra>,
    },
    ReadQuestions {
        now: LabTime,
    },
    Retrain,
    FindLinks,
    StartSurvey(SurveyOrder),
    /// Frees the survey's port, which must happen before the collector is given the `chosen` link.
    EndSurvey {
        survey: Box<Survey>,
        chosen: Option<Box<LinkConfig>>,
    },
}

pub enum ModelToStore {
    Candidate {
        trained: Arc<Trained>,
        node_index: usize,
        candidate_index: usize,
    },
    Clusters {
        clusters: Arc<NodeClusters>,
        board: BoardSpec,
    },
}

pub enum Outcome {
    LabelsRead(Result<Labels>),
    NotesRead(Result<Vec<Note>>),
    ReportsRead(Result<RecentReports>),
    TailsRenewed(Vec<(NodeNumber, FollowedTail)>),
    LogScanned(NodeNumber, Result<ScannedLog>),
    SamplesRead(SamplesRead),
    Trained(Result<FinishedTraining>),
    Studied(Result<FinishedStudy>),
    SettingsChecked(Result<()>),
    RunsRead(Result<Listing>),
    Clustered {
        node: NodeNumber,
        clusters: Result<Arc<NodeClusters>>,
    },
    ModelStored(Result<ModelChoice>),
    ZoneCandidateStored(Result<Vec<ModelChoice>>),
    StudyResultStored(Result<Vec<ModelChoice>>),
    UpkeepRead(Result<Upkeep>),
    UseRead(Box<Result<Option<RoomUse>>>),
    QuestionsDrawn(Result<Vec<Question>>),
    QuestionsRead(Result<PendingQuestions>),
    Retrained(Result<Retrained>),
    LinksFound(LinkChoices),
    SurveyStarted(Result<Box<StartedSurvey>>),
    SurveyEnded(Option<Box<LinkConfig>>),
}

pub struct ScannedLog {
    /// A scan that was cancelled has none.
    pub overview: Option<Overview>,
    /// The next scan goes on from this one.
    pub scan: Box<Scan>,
}

pub struct SamplesRead {
    pub node: NodeNumber,
    pub span: Range<LabTime>,
    pub samples: Result<NodeLog>,
}

impl Job {
    /// `lab` is as it was when the screen opened, so a job that needs its nodes or zones opens it
    /// again.
    pub fn run(self, lab: &Lab, progress: &JobProgress) -> Outcome {
        let folder = lab.folder();
        match self {
            Self::ReadLabels => Outcome::LabelsRead(lab.labels().map_err(Report::from)),
            Self::ReadNotes => Outcome::NotesRead(lab.notes().map_err(Report::from)),
            Self::ReadReports { since } => {
                let rows = lab.reports(since..LabTime::MAX);
                Outcome::ReportsRead(
                    rows.map(|rows| RecentReports::of(&rows))
                        .map_err(Report::from),
                )
            }
            Self::RenewTails { tails, window } => {
                let renewed = tails
                    .into_iter()
                    .map(|(node, tail)| (node.number, tail.renewed(lab, &node, window)));
                Outcome::TailsRenewed(renewed.collect())
            }
            Self::ScanLog {
                node,
                mut scan,
                now,
            } => {
                let overview = scan.update(lab, &node, now, || !progress.is_cancelled());
                let scanned = overview.map(|overview| ScannedLog { overview, scan });
                Outcome::LogScanned(node.number, scanned)
            }
            Self::ReadSamples { node, span } => Outcome::SamplesRead(SamplesRead {
                node: node.number,
                samples: lab.samples(&node, span.clone()).map_err(Report::from),
                span,
            }),
            Self::Train { scheme, settings } => {
                Outcome::Trained(models::train(folder, scheme, &settings, progress))
            }
            Self::Study(settings) => Outcome::Studied(models::study(folder, &settings, progress)),
            Self::CheckSettings(settings) => {
                Outcome::SettingsChecked(models::check(folder, &settings))
            }
            Self::ReadRuns => Outcome::RunsRead(Ok(runs::list(lab))),
            Self::RemoveRun(number) => {
                let removed = lab.remove_runs(&[number]).map_err(Report::from);
                Outcome::RunsRead(removed.map(|()| runs::list(lab)))
            }
            Self::Cluster { node, settings } => Outcome::Clustered {
                node: node.number,
                clusters: models::cluster(folder, &node, settings).map(Arc::new),
            },
            Self::StoreModel { node, model } => {
                Outcome::ModelStored(models::store(lab, node, &model))
            }
            Self::StoreZoneCandidate {
                trained,
                zone_index,
                candidate_index,
            } => {
                let candidate = &trained.training.zones[zone_index].candidates[candidate_index];
                Outcome::ZoneCandidateStored(trained.store_for_zone(candidate))
            }
            Self::StoreStudyResult { studied, index } => {
                Outcome::StudyResultStored(studied.store(index))
            }
            Self::ReadUpkeep { now } => Outcome::UpkeepRead(upkeep::read(folder, now)),
            Self::ReadUse { query, now } => {
                let lab = Lab::open(folder).map_err(Report::from);
                let found = lab.and_then(|lab| room_use::run(&lab, &query, &LabTime::ALWAYS, now));
                Outcome::UseRead(Box::new(found))
            }
            Self::DrawQuestions { now, extra } => {
                Outcome::QuestionsDrawn(upkeep::draw_questions(folder, now, extra.as_ref()))
            }
            Self::ReadQuestions { now } => {
                Outcome::QuestionsRead(upkeep::read_questions(folder, now))
            }
            Self::Retrain => Outcome::Retrained(upkeep::retrain(folder, progress)),
            Self::FindLinks => Outcome::LinksFound(LinkChoices::find(folder)),
            Self::StartSurvey(order) => Outcome::SurveyStarted(order.start(folder)),
            Self::EndSurvey { survey, chosen } => {
                drop(survey);
                Outcome::SurveyEnded(chosen)
            }
        }
    }
}
