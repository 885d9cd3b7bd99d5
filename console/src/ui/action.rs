//! All that a user can ask for, by a key or in a dialog.

use tacit_lab::{Action as LabelKind, Step};
use tacit_recording::time::LabTime;

use super::movement::{Direction, Zoom};
use super::results::ClusterSettings;
use super::screen::Screen;
use crate::collector::{Labelling, Request, When};
use crate::giver;
use crate::workflow::settings::RunSettings;

/// A count of rows is negative for going up.
#[derive(Clone)]
pub enum Action {
    Console(ConsoleAction),
    Label(LabelAction),
    Collect(CollectAction),
    Node(NodeAction),
    Review(ReviewAction),
    Proposal(ProposalAction),
    Train(TrainAction),
    Study(StudyAction),
    Clusters(ClustersAction),
    Use(UseAction),
    Upkeep(UpkeepAction),
    OpenRuns,
}

/// What belongs to no one screen.
#[derive(Clone)]
pub enum ConsoleAction {
    Show(Screen),
    ShowNeighbour(Direction),
    SelectNode(isize),
    Search(String),
    ZoomCharts(Zoom),
    OpenSearch,
    OpenAlerts,
    OpenNote,
    OpenHelp,
    OpenQuit,
    StartCollector,
    Cancel,
}

/// Giving the ground truth of the present.
#[derive(Clone)]
pub enum LabelAction {
    /// The key of the zone at this position.
    PressZone(usize),
    Give {
        zone: String,
        label: GivenLabel,
    },
    /// Of the selected node's zone.
    Step(Step),
    /// For the selected node's zone.
    TypeNumber,
    AllAway,
    UnwatchAll,
    Undo,
    OpenZoneMenu,
    OpenBackdating,
    /// The next label holds from this time.
    Backdate(LabTime),
    ConfirmQueried,
}

/// What a person says of a zone.
#[derive(Clone)]
pub enum GivenLabel {
    /// A class, a number, or the sign of a step.
    Class(String),
    /// Empty until they return.
    Away,
    Unwatched,
    Excluded,
}

#[derive(Clone)]
pub enum CollectAction {
    OpenNodeForm,
    OpenCalibrations,
    Blink,
    OpenLinks,
    OpenZones,
    OpenReplace,
    OpenRetire,
}

/// Changing what the selected node runs.
#[derive(Clone)]
pub enum NodeAction {
    ToggleAudit,
    RollBack,
    StreamAgain,
}

#[derive(Clone)]
pub enum ReviewAction {
    Move(Move),
    Zoom(Zoom),
    FitLog,
    OpenGoTo,
    OpenNote,
    OpenNoteMenu,
    FindDisagreement(Direction),
    ToggleSelection,
    OpenRelabel,
    Exclude,
    ToggleDays,
    ToggleSideBySide,
    NextChannels,
    NameCluster,
}

/// Of Review's cursor.
#[derive(Clone, Copy)]
pub enum Move {
    Cell(Direction),
    HalfScreen(Direction),
    Day(Direction),
    ToEnd(Direction),
    To(LabTime),
}

/// Judging the labels that a cluster proposes.
#[derive(Clone)]
pub enum ProposalAction {
    Propose {
        zone: String,
        cluster: u8,
        class: String,
    },
    Select(Direction),
    Accept,
    Reject,
    AcceptAll,
    RejectAll,
}

#[derive(Clone)]
pub enum TrainAction {
    Start,
    StartOtherScheme,
    OpenSettings,
    StartWith(Box<RunSettings>),
    SelectModel(isize),
    UploadSelected,
    UploadRecommended,
    OpenNotes,
}

#[derive(Clone)]
pub enum StudyAction {
    Start,
    OpenSettings,
    StartWith(Box<RunSettings>),
    SelectResult(isize),
    SelectTradeOff(Direction),
    UploadSelected,
    OpenNotes,
}

#[derive(Clone)]
pub enum ClustersAction {
    /// Clusters the selected node, unless that is done or under way.
    Find,
    FindAgain,
    NextChannelAcross,
    NextChannelUp,
    ChangeK(Direction),
    TakeSuggestedK,
    OpenSettings,
    Configure(Box<ClusterSettings>),
    SelectCluster(Direction),
    NameSelected,
    Upload,
}

#[derive(Clone)]
pub enum UseAction {
    SelectZone(Direction),
    SelectDay(isize),
    Zoom(Zoom),
    NextBasis,
}

#[derive(Clone)]
pub enum UpkeepAction {
    OpenQuestions,
    Retrain,
}

impl GivenLabel {
    pub fn class(&self) -> Option<&str> {
        match self {
            Self::Class(class) => Some(class),
            Self::Away | Self::Unwatched | Self::Excluded => None,
        }
    }

    /// No zones means all of them.
    pub fn request(&self, zones: Vec<String>, when: When) -> Request {
        let action = match self {
            Self::Class(_) => LabelKind::Label,
            Self::Away => LabelKind::Away,
            Self::Unwatched => LabelKind::Unwatch,
            Self::Excluded => LabelKind::Exclude,
        };
        Request::Label(Labelling {
            zones,
            action,
            class: self.class().map(str::to_owned),
            when,
            by: giver::user(),
        })
    }
}
