//! Every key, with its help and its action.

use std::sync::LazyLock;

use crossterm::event::KeyCode::{
    self, BackTab, Char, Down, End, Enter, Esc, Home, Left, PageDown, PageUp, Right, Tab, Up,
};
use tacit_lab::Step;

use super::binding::{Binding, Group, Scope};
use crate::ui::action::Action::{
    self, Clusters, Collect, Console, Label, Node, Proposal, Review, Study, Train, Upkeep, Use,
};
use crate::ui::action::{
    ClustersAction, CollectAction, ConsoleAction, LabelAction, Move, NodeAction, ProposalAction,
    ReviewAction, StudyAction, TrainAction, UpkeepAction, UseAction,
};
use crate::ui::movement::{Direction, Zoom};
use crate::ui::screen::Screen;

pub static GROUPS: LazyLock<Vec<Group>> = LazyLock::new(|| {
    vec![
        proposals(),
        numbers(),
        collect(),
        collect_and_live(),
        review(),
        train(),
        study(),
        clusters(),
        room_use(),
        labels(),
        everywhere(),
    ]
});

fn proposals() -> Group {
    Group {
        title: "Review, with proposed labels",
        scope: Scope::Proposals,
        bindings: vec![
            Binding::new("a", "Accept the selected proposal")
                .footer("accept")
                .key(Char('a'), Proposal(ProposalAction::Accept)),
            Binding::new("r", "Reject it")
                .footer("reject")
                .key(Char('r'), Proposal(ProposalAction::Reject)),
            Binding::new("A", "Accept all that are left")
                .footer("accept all")
                .key(Char('A'), Proposal(ProposalAction::AcceptAll)),
            Binding::new("N n", "Previous or next proposal")
                .footer("next")
                .pair(Char('N'), Char('n'), |way| {
                    Proposal(ProposalAction::Select(way))
                }),
            Binding::new("esc", "Reject all that are left")
                .footer("reject all")
                .key(Esc, Proposal(ProposalAction::RejectAll)),
        ],
    }
}

fn numbers() -> Group {
    Group {
        title: "Collect and Live, in a zone of numbers",
        scope: Scope::Numbers,
        bindings: vec![
            Binding::new("+ -", "Label the node's zone a step up or down")
                .footer("step label")
                .pair(Char('-'), Char('+'), step_label)
                .pair(Char('_'), Char('='), step_label),
            Binding::new("n", "Type the number of the node's zone")
                .footer("number")
                .key(Char('n'), Label(LabelAction::TypeNumber)),
            Binding::new("> <", "Show less or more time")
                .footer("zoom")
                .key(Char('>'), Console(ConsoleAction::ZoomCharts(Zoom::In)))
                .key(Char('<'), Console(ConsoleAction::ZoomCharts(Zoom::Out))),
        ],
    }
}

fn collect() -> Group {
    Group {
        title: "Collect",
        scope: Scope::Screens(&[Screen::Collect]),
        bindings: vec![
            Binding::new("enter", "The node's name, zone, period and pins")
                .footer("set up")
                .key(Enter, Collect(CollectAction::OpenNodeForm)),
            Binding::new("b", "Blink the node's LED, to tell it apart")
                .footer("blink")
                .key(Char('b'), Collect(CollectAction::Blink)),
            Binding::new("p", "Add or remove a port, broker or topic")
                .footer("ports")
                .key(Char('p'), Collect(CollectAction::OpenLinks)),
            Binding::new("o", "Add or change a zone and its classes")
                .footer("zones")
                .key(Char('o'), Collect(CollectAction::OpenZones)),
            Binding::new("c", "Calibrate one of the node's channels")
                .key(Char('c'), Collect(CollectAction::OpenCalibrations)),
            Binding::new("r", "Replace the node's board with a new one")
                .key(Char('r'), Collect(CollectAction::OpenReplace)),
            Binding::new("x", "Retire or remove the node, or all found")
                .key(Char('x'), Collect(CollectAction::OpenRetire)),
        ],
    }
}

fn collect_and_live() -> Group {
    Group {
        title: "Collect and Live",
        scope: Scope::Screens(&[Screen::Collect, Screen::Live]),
        bindings: vec![
            Binding::new("↑ ↓", "Select a node")
                .footer("node")
                .list_keys(|rows| Console(ConsoleAction::SelectNode(rows))),
            Binding::new("a", "Audit on or off: stream beside the model")
                .footer("audit")
                .key(Char('a'), Node(NodeAction::ToggleAudit)),
            Binding::new("v", "Return the node to its previous model")
                .footer("previous model")
                .key(Char('v'), Node(NodeAction::RollBack)),
            Binding::new("f", "Make the node stream every sample again")
                .key(Char('f'), Node(NodeAction::StreamAgain)),
            Binding::new("+ -", "Show less or more time")
                .footer("zoom")
                .zoom_keys(|zoom| Console(ConsoleAction::ZoomCharts(zoom))),
        ],
    }
}

fn review() -> Group {
    Group {
        title: "Review",
        scope: Scope::Screens(&[Screen::Review]),
        bindings: vec![
            Binding::new("← →", "Move the cursor")
                .footer("move")
                .pair(Left, Right, |way| move_cursor(Move::Cell(way))),
            Binding::new("+ -", "Zoom in or out")
                .footer("zoom")
                .zoom_keys(|zoom| Review(ReviewAction::Zoom(zoom))),
            Binding::new("space", "Start a selection here, or drop it")
                .footer("select")
                .key(Char(' '), Review(ReviewAction::ToggleSelection)),
            Binding::new("enter", "Relabel the selection, or this stretch")
                .footer("relabel")
                .key(Enter, Review(ReviewAction::OpenRelabel)),
            Binding::new("N n", "Previous or next disagreement")
                .footer("disagreement")
                .pair(Char('N'), Char('n'), |way| {
                    Review(ReviewAction::FindDisagreement(way))
                }),
            Binding::new("x", "Exclude the selection, or this stretch")
                .footer("exclude")
                .key(Char('x'), Review(ReviewAction::Exclude)),
            Binding::new("v", "The zone's nodes side by side, or one")
                .footer("zone/node")
                .key(Char('v'), Review(ReviewAction::ToggleSideBySide)),
            Binding::new("y", "Side by side, the next channels")
                .key(Char('y'), Review(ReviewAction::NextChannels)),
            Binding::new("c", "Each day's coverage, on or off")
                .footer("days")
                .key(Char('c'), Review(ReviewAction::ToggleDays)),
            Binding::new("k", "Show clusters, then name the one here")
                .footer("clusters")
                .key(Char('k'), Review(ReviewAction::NameCluster)),
            Binding::new("pgup pgdn", "Move half a screen")
                .pair(PageUp, PageDown, |way| move_cursor(Move::HalfScreen(way))),
            Binding::new("[ ]", "Move a day")
                .pair(Char('['), Char(']'), |way| move_cursor(Move::Day(way))),
            Binding::new("home end", "Go to the log's start or end")
                .pair(Home, End, |way| move_cursor(Move::ToEnd(way))),
            Binding::new("g", "Go to a date or time")
                .key(Char('g'), Review(ReviewAction::OpenGoTo)),
            Binding::new("J", "Go to a note").key(Char('J'), Review(ReviewAction::OpenNoteMenu)),
            Binding::new("f", "Fit the whole log").key(Char('f'), Review(ReviewAction::FitLog)),
            Binding::new("↑ ↓", "Select a node")
                .footer("node")
                .pair(Up, Down, select_node),
        ],
    }
}

fn train() -> Group {
    Group {
        title: "Train",
        scope: Scope::Screens(&[Screen::Train]),
        bindings: vec![
            Binding::new("↑ ↓", "Select a model")
                .footer("model")
                .list_keys(|rows| Train(TrainAction::SelectModel(rows))),
            Binding::new("← →", "Select a node")
                .footer("node")
                .pair(Left, Right, select_node),
            Binding::new("enter", "Upload the selected model to its node")
                .footer("upload this")
                .key(Enter, Train(TrainAction::UploadSelected)),
            Binding::new("c", "Change the settings, and train")
                .footer("settings")
                .key(Char('c'), Train(TrainAction::OpenSettings)),
            runs(),
            Binding::new("o", "Train under the other scheme")
                .footer("scheme")
                .key(Char('o'), Train(TrainAction::StartOtherScheme)),
            Binding::new("i", "The whole recommendation and its notes")
                .footer("notes")
                .key(Char('i'), Train(TrainAction::OpenNotes)),
        ],
    }
}

fn study() -> Group {
    Group {
        title: "Study",
        scope: Scope::Screens(&[Screen::Study]),
        bindings: vec![
            Binding::new("s", "Run the study")
                .footer("run")
                .key(Char('s'), Study(StudyAction::Start)),
            Binding::new("↑ ↓", "Select a result")
                .footer("result")
                .list_keys(|rows| Study(StudyAction::SelectResult(rows))),
            Binding::new("← →", "Step along the best trade-offs")
                .footer("best")
                .pair(Left, Right, |way| Study(StudyAction::SelectTradeOff(way))),
            Binding::new("enter", "Upload the selected result to all nodes")
                .footer("upload this")
                .key(Enter, Study(StudyAction::UploadSelected)),
            Binding::new("c", "Change the settings, and run the study")
                .footer("settings")
                .key(Char('c'), Study(StudyAction::OpenSettings)),
            runs(),
            Binding::new("i", "The recommendation and what it rests on")
                .footer("notes")
                .key(Char('i'), Study(StudyAction::OpenNotes)),
        ],
    }
}

fn runs() -> Binding {
    Binding::new("r", "List, compare and remove kept runs")
        .footer("runs")
        .key(Char('r'), Action::OpenRuns)
}

fn clusters() -> Group {
    Group {
        title: "Clusters",
        scope: Scope::Screens(&[Screen::Clusters]),
        bindings: vec![
            Binding::new("x y", "The next channel across, or up")
                .footer("axes")
                .key(Char('x'), Clusters(ClustersAction::NextChannelAcross))
                .key(Char('y'), Clusters(ClustersAction::NextChannelUp)),
            Binding::new("- +", "Fewer or more clusters")
                .footer("k")
                .pair(Char('-'), Char('+'), change_k)
                .pair(Char('_'), Char('='), change_k),
            Binding::new("s", "Take the suggested k")
                .footer("suggested k")
                .key(Char('s'), Clusters(ClustersAction::TakeSuggestedK)),
            Binding::new("o", "Choose and configure the method")
                .footer("method")
                .key(Char('o'), Clusters(ClustersAction::OpenSettings)),
            Binding::new("enter", "Upload this clustering to the node")
                .footer("upload")
                .key(Enter, Clusters(ClustersAction::Upload)),
            Binding::new("n", "Name the cluster, to propose labels")
                .footer("name")
                .key(Char('n'), Clusters(ClustersAction::NameSelected)),
            Binding::new("← →", "Select a cluster")
                .footer("cluster")
                .pair(Left, Right, |way| {
                    Clusters(ClustersAction::SelectCluster(way))
                }),
            Binding::new("↑ ↓", "Select a node")
                .footer("node")
                .pair(Up, Down, select_node),
            Binding::new("r", "Cluster again, with the newest samples")
                .key(Char('r'), Clusters(ClustersAction::FindAgain)),
        ],
    }
}

fn room_use() -> Group {
    Group {
        title: "Use",
        scope: Scope::Screens(&[Screen::Use]),
        bindings: vec![
            Binding::new("← →", "Select a zone, or all together")
                .footer("zone")
                .pair(Left, Right, |way| Use(UseAction::SelectZone(way))),
            Binding::new("↑ ↓", "Go through the days")
                .footer("day")
                .list_keys(|rows| Use(UseAction::SelectDay(rows))),
            Binding::new("+ -", "The last 1, 4 or 13 weeks, or all")
                .footer("weeks")
                .zoom_keys(|zoom| Use(UseAction::Zoom(zoom))),
            Binding::new("b", "Go by labels, by beliefs, or by both")
                .footer("basis")
                .key(Char('b'), Use(UseAction::NextBasis)),
        ],
    }
}

fn labels() -> Group {
    Group {
        title: "Labels, on every screen",
        scope: Scope::Screens(&Screen::ALL),
        bindings: vec![
            Binding::new("1-9", "Toggle that zone, or give its label")
                .footer("label")
                .series(('1'..='9').map(Char), |zone| {
                    Label(LabelAction::PressZone(zone))
                }),
            Binding::new("z", "Undo the last label")
                .footer("undo")
                .key(Char('z'), Label(LabelAction::Undo)),
            Binding::new("m", "The next label happened minutes ago")
                .footer("ago")
                .key(Char('m'), Label(LabelAction::OpenBackdating)),
            Binding::new("e", "All zones are empty until I return")
                .footer("all empty")
                .key(Char('e'), Label(LabelAction::AllAway)),
            Binding::new("w", "I am not watching any zone")
                .footer("not watching")
                .key(Char('w'), Label(LabelAction::UnwatchAll)),
            Binding::new("l", "Choose any zone, and then its class")
                .key(Char('l'), Label(LabelAction::OpenZoneMenu)),
            Binding::new("Y", "Confirm the labels that are queried")
                .key(Char('Y'), Label(LabelAction::ConfirmQueried)),
        ],
    }
}

fn everywhere() -> Group {
    Group {
        title: "Everywhere",
        scope: Scope::Screens(&Screen::ALL),
        bindings: vec![
            Binding::new("tab", "Next screen; with shift, the previous").pair(
                BackTab,
                Tab,
                |way| Console(ConsoleAction::ShowNeighbour(way)),
            ),
            Binding::new("F1-F7", "Go to that screen").series((1..=7).map(KeyCode::F), |tab| {
                Console(ConsoleAction::Show(Screen::ALL[tab]))
            }),
            Binding::new("t", "Train models for all nodes")
                .footer("train")
                .key(Char('t'), Train(TrainAction::Start)),
            Binding::new("u", "Upload each node's recommended model")
                .footer("upload")
                .key(Char('u'), Train(TrainAction::UploadRecommended)),
            Binding::new("Q", "Answer today's questions")
                .key(Char('Q'), Upkeep(UpkeepAction::OpenQuestions)),
            Binding::new("R", "Retrain, and compare with what runs")
                .key(Char('R'), Upkeep(UpkeepAction::Retrain)),
            Binding::new("j", "Jot a note; in Review, at the cursor")
                .key(Char('j'), Console(ConsoleAction::OpenNote)),
            Binding::new("/", "Search nodes by name, zone or state")
                .key(Char('/'), Console(ConsoleAction::OpenSearch)),
            Binding::new("!", "Alerts and links in full")
                .key(Char('!'), Console(ConsoleAction::OpenAlerts)),
            Binding::new("S", "Start a collector that has stopped")
                .key(Char('S'), Console(ConsoleAction::StartCollector)),
            Binding::new("esc", "Cancel what is under way")
                .key(Esc, Console(ConsoleAction::Cancel)),
            Binding::new("?", "This help").key(Char('?'), Console(ConsoleAction::OpenHelp)),
            Binding::new("q", "Quit, and say whether to keep collecting")
                .key(Char('q'), Console(ConsoleAction::OpenQuit)),
        ],
    }
}

fn select_node(direction: Direction) -> Action {
    Console(ConsoleAction::SelectNode(direction.step()))
}

fn move_cursor(movement: Move) -> Action {
    Review(ReviewAction::Move(movement))
}

fn change_k(direction: Direction) -> Action {
    Clusters(ClustersAction::ChangeK(direction))
}

fn step_label(direction: Direction) -> Action {
    Label(LabelAction::Step(match direction {
        Direction::Back => Step::Down,
        Direction::Forward => Step::Up,
    }))
}
