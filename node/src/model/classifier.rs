//! A model as a node runs it: memory, kernel, and then evidence or a dead band.

use tacit_protocol::program::{HEADER_BYTES, ProgramKind};
use tacit_protocol::uplink::{Limits, Outcome, Part, Scores};
use tacit_protocol::{Label, MAX_FEATURES};

use super::cursor::Cursor;
use super::layout::{Kernel, Layout};
use super::verdict::Verdict;
use super::{planes, squares, trees};
use crate::inference::{Inference, Step};
use crate::settle::{DeadBand, Evidence, Memory, Rule, Trace};

/// A probe follows one earlier sample: the same with these bits flipped, so that no trace is idle.
const PROBE_FLIPS: i16 = 0b101;

/// The readings, and then one for each trace.
type Features = [i16; MAX_FEATURES];

/// The quickest way to a model's label. The paper's binary models, which have no state, need no
/// verdict.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
enum Route {
    Unloaded = 0,
    BinaryPlane = 1,
    BinaryTree = 2,
    BinarySquares = 4,
    BinaryForest = 8,
    /// Any model whose features are its readings.
    WithoutTraces = 16,
    WithTraces = 32,
}

impl Route {
    fn choose(layout: &Layout, parameters: &[u8], is_part: bool) -> Self {
        if layout.features > layout.channels {
            return Self::WithTraces;
        }
        if layout.classes > 2 || layout.has_rule() || is_part {
            return Self::WithoutTraces;
        }
        match layout.kernel {
            Kernel::Planes | Kernel::Pairs if planes::starts_plain(parameters) => Self::BinaryPlane,
            Kernel::Planes | Kernel::Pairs => Self::WithoutTraces,
            Kernel::Squares => Self::BinarySquares,
            Kernel::Trees if trees::is_single(parameters) => Self::BinaryTree,
            Kernel::Trees => Self::BinaryForest,
        }
    }

    /// By bits, so that the compiler tests the routes in the order written.
    #[inline(always)]
    fn is(self, other: Self) -> bool {
        self as u8 & other as u8 != 0
    }
}

/// What the rule keeps from one sample to the next. No model needs both, so they share their RAM.
#[derive(Clone)]
#[repr(u8)]
enum RuleState {
    Evidence(Evidence) = 0,
    DeadBand(DeadBand),
}

/// Runs a model whose body is at most `N` bytes.
#[derive(Clone)]
#[repr(C)]
pub struct Classifier<const N: usize> {
    route: Route,
    /// Of `body`, unless the route is `Unloaded`.
    layout: Layout,
    rule: Rule,
    state: RuleState,
    /// By the last sample.
    part_moved: bool,
    body: [u8; N],
    memory: Memory,
}

impl<const N: usize> Inference for Classifier<N> {
    const LIMITS: Limits = Limits {
        schemes: ProgramKind::Classifier.bit() | ProgramKind::Part.bit(),
        program_bytes: (N + HEADER_BYTES) as u16,
        cluster_bytes: 0,
    };

    const EMPTY: Self = Self {
        route: Route::Unloaded,
        layout: Layout::NONE,
        rule: Rule::ON_CHANGE,
        state: RuleState::Evidence(Evidence::EMPTY),
        part_moved: false,
        body: [0; N],
        memory: Memory::EMPTY,
    };

    fn load(
        &mut self,
        kind: ProgramKind,
        length: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<(), Outcome> {
        self.route = Route::Unloaded;
        self.layout.channels = 0;
        let is_part = kind == ProgramKind::Part;
        self.state = if is_part {
            RuleState::DeadBand(DeadBand::EMPTY)
        } else {
            RuleState::Evidence(Evidence::EMPTY)
        };
        self.part_moved = false;

        let body = self.body.get_mut(..length).ok_or(Outcome::TooLarge)?;
        fill(body);
        self.layout = Layout::validate(body).ok_or(Outcome::Invalid)?;
        self.rule = self.layout.rule(body);
        // SAFETY: the layout is this body's.
        let parameters = unsafe { self.layout.parameters(body) };
        self.route = Route::choose(&self.layout, parameters, is_part);

        self.restart();
        Ok(())
    }

    fn channels(&self) -> &[u8] {
        self.layout.channel_ids(&self.body)
    }

    fn restart(&mut self) {
        self.memory.restart();
        self.resume();
    }

    fn resume(&mut self) {
        self.memory.resume();
        match &mut self.state {
            RuleState::Evidence(evidence) => evidence.restart(),
            RuleState::DeadBand(dead_band) => dead_band.restart(),
        }
    }

    #[inline(always)]
    fn step(&mut self, readings: &[i16]) -> Step {
        if !self.takes(readings) {
            return Step::label(Label::NONE);
        }

        let route = self.route;
        let features = readings.as_ptr();
        // SAFETY: `load` chose the route for this model. Without traces, its features are the
        // readings.
        let label = unsafe {
            if route.is(Route::BinaryTree) {
                trees::binary_tree_winner(self.parameters(), features)
            } else if route.is(Route::BinaryPlane) {
                planes::binary_winner(self.parameters(), features, self.layout.channels)
            } else if route.is(Route::BinarySquares) {
                self.label_by_squares(features)
            } else if route.is(Route::BinaryForest) {
                trees::binary_forest_winner(self.parameters(), features)
            } else if route.is(Route::WithoutTraces) {
                self.label_features(features)
            } else {
                self.label_with_traces(readings)
            }
        };
        Step {
            part_moved: self.part_moved,
            ..Step::label(Label(label))
        }
    }

    fn part(&self) -> Option<&Part> {
        match &self.state {
            RuleState::Evidence(_) => None,
            RuleState::DeadBand(dead_band) => Some(dead_band.held()),
        }
    }

    fn probe(&self, readings: &[i16], first: u8, reply: &mut Scores) {
        if self.route == Route::Unloaded || !self.takes(readings) {
            return;
        }
        let mut features = [0; MAX_FEATURES];
        probe_features(self.layout.traces(&self.body), readings, &mut features);
        // SAFETY: a model is loaded, and none has more features.
        unsafe { self.probe_scores(features.as_ptr(), first, reply) };
    }
}

impl<const N: usize> Classifier<N> {
    #[inline(always)]
    fn takes(&self, readings: &[i16]) -> bool {
        readings.len() == usize::from(self.layout.channels)
    }

    #[inline(always)]
    fn parameters(&self) -> Cursor<'_> {
        Cursor::start_of(&self.body).after(self.layout.parameters_start.into())
    }

    /// # Safety
    /// The route is `BinarySquares`, and all the features are there.
    #[inline(never)]
    unsafe fn label_by_squares(&mut self, features: *const i16) -> u8 {
        // SAFETY: as the caller promises.
        unsafe {
            match squares::quick_binary_winner(self.parameters(), features) {
                Some(winner) => winner,
                None => self.label_features(features),
            }
        }
    }

    #[inline(never)]
    fn label_with_traces(&mut self, readings: &[i16]) -> u8 {
        if self.route == Route::Unloaded {
            return Label::NONE.0;
        }
        let mut features = [0; MAX_FEATURES];
        self.step_memory(readings, &mut features);
        // SAFETY: a model is loaded, and none has more features.
        unsafe { self.label_features(features.as_ptr()) }
    }

    /// Apart from the features' frame, whose far end an ATmega is slow to reach.
    #[inline(never)]
    fn step_memory(&mut self, readings: &[i16], features: &mut Features) {
        copy_readings(readings, features);
        let traces = self.layout.traces(&self.body);
        self.memory.step(traces, readings.len(), features);
    }

    /// # Safety
    /// A model is loaded, and all its features are there.
    #[inline(never)]
    unsafe fn label_features(&mut self, features: *const i16) -> u8 {
        let label = |verdict: &Verdict| match &mut self.state {
            RuleState::Evidence(evidence) if self.layout.has_rule() => {
                weigh_evidence(evidence, &self.rule, verdict)
            }
            RuleState::Evidence(_) => verdict.winner(),
            RuleState::DeadBand(dead_band) => {
                self.part_moved = move_part(dead_band, &self.rule, verdict);
                Label::NONE.0
            }
        };
        // SAFETY: as the caller promises.
        unsafe { self.layout.judge(&self.body, features, label) }
    }

    /// # Safety
    /// A model is loaded, and all its features are there.
    #[inline(never)]
    unsafe fn probe_scores(&self, features: *const i16, first: u8, reply: &mut Scores) {
        let fill_reply = |verdict: &Verdict| {
            reply.label = Label(verdict.winner());
            reply.total = verdict.scores().len() as u8;
            for &score in verdict.scores().get(first.into()..).unwrap_or_default() {
                // The next probe asks for those that do not fit.
                let _ = reply.scores.push(score);
            }
        };
        // SAFETY: as the caller promises.
        unsafe { self.layout.judge(&self.body, features, fill_reply) };
    }
}

#[inline(never)]
fn weigh_evidence(evidence: &mut Evidence, rule: &Rule, verdict: &Verdict) -> u8 {
    let margin = |rival, held| verdict.margin(rival, held);
    evidence.step(rule, verdict.classes(), verdict.winner(), margin)
}

#[inline(never)]
fn move_part(dead_band: &mut DeadBand, rule: &Rule, verdict: &Verdict) -> bool {
    dead_band.step(rule, &verdict.part())
}

#[inline(always)]
fn copy_readings(readings: &[i16], features: &mut Features) {
    for (feature, reading) in features.iter_mut().zip(readings) {
        *feature = *reading;
    }
}

/// Finds a probe's features without a [`Memory`] of its own, which the ATmega's stack cannot hold.
#[inline(never)]
fn probe_features(traces: &[u8], readings: &[i16], features: &mut Features) {
    copy_readings(readings, features);

    let (traces, _) = traces.as_chunks();
    let traced_features = features.get_mut(readings.len()..).unwrap_or_default();
    for (feature, &bytes) in traced_features.iter_mut().zip(traces) {
        let trace = Trace::from_bytes(bytes);
        let source = usize::from(trace.source);
        let reading = readings.get(source).copied().unwrap_or(0);
        *feature = trace.after_two(reading ^ PROBE_FLIPS, reading);
    }
}
