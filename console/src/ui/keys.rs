//! Every key. Dispatch, the footer, the help and `docs/keys.md` all come from this table.

use crossterm::event::KeyCode::{self, *};
use crossterm::event::{KeyEvent, KeyModifiers};

use super::app::App;
use super::screens::Screen;

pub struct Binding {
    /// How the keys are written.
    pub name: &'static str,
    pub keys: &'static [KeyCode],
    /// For the footer. Without a word, the key is only in the help.
    pub word: &'static str,
    pub help: &'static str,
    /// Gets the position of the pressed key in `keys`.
    pub act: fn(&mut App, usize),
}

pub struct Group {
    pub title: &'static str,
    pub is_active: fn(&App) -> bool,
    pub bindings: &'static [Binding],
}

const fn bind(
    name: &'static str,
    keys: &'static [KeyCode],
    word: &'static str,
    help: &'static str,
    act: fn(&mut App, usize),
) -> Binding {
    Binding {
        name,
        keys,
        word,
        help,
        act,
    }
}

/// Of a pair of keys, the first goes back and the second on.
const fn way(key: usize) -> isize {
    if key.is_multiple_of(2) { -1 } else { 1 }
}

const PAGE_ROWS: isize = 10;

/// The rows that the keys of [`ROWS`] move by.
const fn rows(key: usize) -> isize {
    way(key) * [1, PAGE_ROWS, isize::MAX][key / 2]
}

const ROWS: &[KeyCode] = &[Up, Down, PageUp, PageDown, Home, End];
const ZOOM: &[KeyCode] = &[Char('+'), Char('-'), Char('='), Char('_')];
const DIGITS: &[KeyCode] = &[
    Char('1'),
    Char('2'),
    Char('3'),
    Char('4'),
    Char('5'),
    Char('6'),
    Char('7'),
    Char('8'),
    Char('9'),
];

/// An earlier group's key hides a later one's.
#[rustfmt::skip]
pub const GROUPS: &[Group] = &[
    Group { title: "Review, with proposed labels", is_active: App::is_judging_proposals, bindings: &[
        bind("a", &[Char('a')], "accept", "Accept the selected proposal", |app, _| app.accept_proposal()),
        bind("r", &[Char('r')], "reject", "Reject it", |app, _| app.reject_proposal()),
        bind("A", &[Char('A')], "accept all", "Accept all that are left", |app, _| app.accept_proposals()),
        bind("N n", &[Char('N'), Char('n')], "next", "Previous or next proposal", |app, key| app.step_proposal(way(key))),
        bind("esc", &[Esc], "reject all", "Reject all that are left", |app, _| app.reject_proposals()),
    ]},
    Group { title: "Collect", is_active: |app| app.screen == Screen::Collect, bindings: &[
        bind("enter", &[Enter], "set up", "The node's name, zone, period and pins", |app, _| app.open_node_form()),
        bind("b", &[Char('b')], "blink", "Blink the node's LED, to tell it apart", |app, _| app.blink()),
        bind("p", &[Char('p')], "ports", "Add or remove a port, broker or topic", |app, _| app.open_links()),
        bind("o", &[Char('o')], "zones", "Add or change a zone and its classes", |app, _| app.open_zones()),
        bind("r", &[Char('r')], "", "Replace the node's board with a new one", |app, _| app.open_replace()),
        bind("x", &[Char('x')], "", "Retire the node", |app, _| app.open_retire()),
    ]},
    Group { title: "Collect and Live", is_active: |app| matches!(app.screen, Screen::Collect | Screen::Live), bindings: &[
        bind("↑ ↓", ROWS, "node", "Select a node", |app, key| app.step_node(rows(key))),
        bind("a", &[Char('a')], "audit", "Audit on or off: stream beside the model", |app, _| app.toggle_audit()),
        bind("v", &[Char('v')], "previous model", "Return the node to its previous model", |app, _| app.roll_back()),
        bind("f", &[Char('f')], "", "Make the node stream every sample again", |app, _| app.stream_again()),
        bind("+ -", ZOOM, "zoom", "Show less or more time", |app, key| app.widen_window(way(key))),
    ]},
    Group { title: "Review", is_active: |app| app.screen == Screen::Review, bindings: &[
        bind("← →", &[Left, Right], "move", "Move the cursor", |app, key| app.move_cursor(way(key))),
        bind("+ -", ZOOM, "zoom", "Zoom in or out", |app, key| app.zoom(way(key))),
        bind("space", &[Char(' ')], "select", "Start a selection here, or drop it", |app, _| app.toggle_selection()),
        bind("enter", &[Enter], "relabel", "Relabel the selection, or this stretch", |app, _| app.open_relabel()),
        bind("N n", &[Char('N'), Char('n')], "disagreement", "Previous or next disagreement", |app, key| app.jump_to_disagreement(way(key))),
        bind("x", &[Char('x')], "exclude", "Exclude the selection, or this stretch", |app, _| app.exclude_selection()),
        bind("c", &[Char('c')], "days", "Each day's coverage, on or off", |app, _| app.review.toggle_days()),
        bind("k", &[Char('k')], "clusters", "Show clusters, then name the one here", |app, _| app.name_cluster_at_cursor()),
        bind("pgup pgdn", &[PageUp, PageDown], "", "Move half a screen", |app, key| app.move_by_page(way(key))),
        bind("[ ]", &[Char('['), Char(']')], "", "Move a day", |app, key| app.move_by_day(way(key))),
        bind("home end", &[Home, End], "", "Go to the log's start or end", |app, key| app.move_to_end(way(key))),
        bind("g", &[Char('g')], "", "Go to a date or time", |app, _| app.open_go_to()),
        bind("f", &[Char('f')], "", "Fit the whole log", |app, _| app.fit_log()),
        bind("↑ ↓", &[Up, Down], "node", "Select a node", |app, key| app.step_node(way(key))),
    ]},
    Group { title: "Train", is_active: |app| app.screen == Screen::Train, bindings: &[
        bind("↑ ↓", ROWS, "model", "Select a model", |app, key| app.step_candidate(rows(key))),
        bind("← →", &[Left, Right], "node", "Select a node", |app, key| app.step_node(way(key))),
        bind("enter", &[Enter], "upload this", "Upload the selected model to its node", |app, _| app.upload_candidate()),
        bind("o", &[Char('o')], "scheme", "Train under the other scheme", |app, _| app.train_other_scheme()),
        bind("i", &[Char('i')], "notes", "The whole recommendation and its notes", |app, _| app.open_training_notes()),
    ]},
    Group { title: "Study", is_active: |app| app.screen == Screen::Study, bindings: &[
        bind("s", &[Char('s')], "run", "Run the study", |app, _| app.start_study()),
        bind("↑ ↓", ROWS, "result", "Select a result", |app, key| app.study.step(rows(key))),
        bind("← →", &[Left, Right], "best", "Step along the best trade-offs", |app, key| app.study.step_along_best(way(key))),
        bind("enter", &[Enter], "upload this", "Upload the selected result to all nodes", |app, _| app.upload_result()),
        bind("i", &[Char('i')], "notes", "The recommendation and what it rests on", |app, _| app.open_study_notes()),
    ]},
    Group { title: "Clusters", is_active: |app| app.screen == Screen::Clusters, bindings: &[
        bind("x y", &[Char('x'), Char('y')], "axes", "The next channel across, or up", |app, key| app.next_axis(key)),
        bind("- +", &[Char('-'), Char('+'), Char('_'), Char('=')], "k", "Fewer or more clusters", |app, key| app.change_k(way(key))),
        bind("s", &[Char('s')], "suggested k", "Take the suggested k", |app, _| app.take_suggested_k()),
        bind("o", &[Char('o')], "method", "Choose and configure the method", |app, _| app.open_cluster_form()),
        bind("enter", &[Enter], "upload", "Upload this clustering to the node", |app, _| app.upload_clustering()),
        bind("n", &[Char('n')], "name", "Name the cluster, to propose labels", |app, _| app.name_selected_cluster()),
        bind("← →", &[Left, Right], "cluster", "Select a cluster", |app, key| app.clusters.step(way(key))),
        bind("↑ ↓", &[Up, Down], "node", "Select a node", |app, key| app.step_node(way(key))),
        bind("r", &[Char('r')], "", "Cluster again, with the newest samples", |app, _| app.cluster_again()),
    ]},
    Group { title: "Labels, on every screen", is_active: |_| true, bindings: &[
        bind("1-9", DIGITS, "label", "Toggle that zone, or choose its class", App::press_zone),
        bind("z", &[Char('z')], "undo", "Undo the last label", |app, _| app.undo()),
        bind("m", &[Char('m')], "ago", "The next label happened minutes ago", |app, _| app.open_backdate()),
        bind("e", &[Char('e')], "all empty", "All zones are empty until I return", |app, _| app.leave_empty()),
        bind("w", &[Char('w')], "not watching", "I am not watching any zone", |app, _| app.stop_watching()),
        bind("l", &[Char('l')], "", "Choose any zone, and then its class", |app, _| app.open_zone_choice()),
        bind("Y", &[Char('Y')], "", "Confirm the labels that are queried", |app, _| app.confirm_long_labels()),
    ]},
    Group { title: "Everywhere", is_active: |_| true, bindings: &[
        bind("tab", &[BackTab, Tab], "", "Next screen; with shift, the previous", |app, key| app.screen = app.screen.stepped(way(key))),
        bind("F1-F6", &[F(1), F(2), F(3), F(4), F(5), F(6)], "", "Go to that screen", |app, key| app.screen = Screen::ALL[key]),
        bind("t", &[Char('t')], "train", "Train models for all nodes", |app, _| app.start_training()),
        bind("u", &[Char('u')], "upload", "Upload each node's recommended model", |app, _| app.upload_trained()),
        bind("/", &[Char('/')], "", "Search nodes by name, zone or state", |app, _| app.open_search()),
        bind("!", &[Char('!')], "", "Alerts and links in full", |app, _| app.open_alerts()),
        bind("S", &[Char('S')], "", "Start a collector that has stopped", |app, _| app.restart_collector()),
        bind("esc", &[Esc], "", "Cancel what is under way", |app, _| app.cancel()),
        bind("?", &[Char('?')], "", "This help", |app, _| app.open_help()),
        bind("q", &[Char('q')], "", "Quit, and say whether to keep collecting", |app, _| app.open_quit()),
    ]},
];

pub fn active(app: &App) -> impl Iterator<Item = &'static Group> {
    GROUPS.iter().filter(|group| (group.is_active)(app))
}

/// Whether Ctrl or Alt makes it another key. Windows reports AltGr, which types letters, as both at once.
pub fn is_chord(key: KeyEvent) -> bool {
    key.modifiers.contains(KeyModifiers::CONTROL) != key.modifiers.contains(KeyModifiers::ALT)
}

impl App {
    pub fn press(&mut self, key: KeyEvent) {
        if key.code == Char('c') && key.modifiers == KeyModifiers::CONTROL {
            return self.interrupt();
        }
        if self.dialog.is_some() {
            return self.press_in_dialog(key);
        }
        let mut bindings = active(self)
            .flat_map(|group| group.bindings)
            .filter(|_| !is_chord(key));
        let found = bindings
            .find_map(|it| Some((it.act, it.keys.iter().position(|&code| code == key.code)?)));
        drop(bindings);
        if let Some((act, position)) = found {
            act(self, position);
        }
    }
}
