//! A model as a node runs it: memory, kernel, and then evidence or a dead band.

use core::mem::MaybeUninit;

use tacit_protocol::Label;
use tacit_protocol::program::{HEADER_BYTES, ProgramKind};
use tacit_protocol::uplink::{Limits, Outcome, Part, Scores};

use super::cursor::Cursor;
use super::layout::{Features, Layout};
use super::probe::probe_features;
use super::route::Route;
use super::verdict::Verdict;
use super::{planes, squares, trees};
use crate::arithmetic::copy_words;
use crate::inference::{Inference, Step};
use crate::settle::{DeadBand, Evidence, Memory, Rule};

/// What the rule keeps from one sample to the next. No model needs both, so they share their RAM.
#[derive(Clone)]
#[repr(u8)]
enum RuleState {
    Evidence(Evidence) = 0,
    DeadBand(DeadBand),
}

impl RuleState {
    /// # Safety
    /// The model is no part.
    #[inline(always)]
    unsafe fn evidence(&mut self) -> &mut Evidence {
        match self {
            Self::Evidence(evidence) => evidence,
            // SAFETY: `load` gives only a part a dead band.
            Self::DeadBand(_) => unsafe { core::hint::unreachable_unchecked() },
        }
    }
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
            } else if route.is(Route::SettledPlane) {
                self.label_by_settled_plane(features)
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
        let mut features = [MaybeUninit::uninit(); _];
        probe_features(self.layout.traces(&self.body), readings, &mut features);
        // SAFETY: a model is loaded, and its readings and traces have filled its features.
        unsafe { self.probe_scores(features.as_ptr().cast(), first, reply) };
    }
}

impl<const N: usize> Classifier<N> {
    #[inline(always)]
    fn takes(&self, readings: &[i16]) -> bool {
        readings.len() == usize::from(self.layout.channels)
    }

    #[inline(always)]
    fn parameters(&self) -> Cursor<'_> {
        self.layout.cursor(&self.body)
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

    /// # Safety
    /// The route is one of a settled plane, and all the features are there.
    #[inline(never)]
    unsafe fn label_by_settled_plane(&mut self, features: *const i16) -> u8 {
        // SAFETY: as the caller promises.
        let sum = unsafe { planes::binary_sum(self.parameters(), features, self.layout.features) };
        // SAFETY: the same.
        let evidence = unsafe { self.state.evidence() };
        if let Some(label) = evidence.step_if_calm(&self.rule, u8::from(sum < 0)) {
            return label;
        }
        // SAFETY: the same.
        unsafe { self.weigh_plane(sum) }
    }

    /// Apart, so that a calm sample saves no registers for it.
    ///
    /// # Safety
    /// The route is one of a settled plane.
    #[inline(never)]
    unsafe fn weigh_plane(&mut self, sum: i32) -> u8 {
        // SAFETY: as the caller promises.
        let evidence = unsafe { self.state.evidence() };
        let parameters = self.layout.cursor(&self.body);
        // SAFETY: the same.
        let margin = |rival| unsafe { planes::binary_margin(parameters, sum, rival) };
        evidence.step_of_two(&self.rule, u8::from(sum < 0), margin)
    }

    /// # Safety
    /// The route is `Unloaded` or has traces, and the model takes the readings.
    #[inline(never)]
    unsafe fn label_with_traces(&mut self, readings: &[i16]) -> u8 {
        if self.route == Route::Unloaded {
            return Label::NONE.0;
        }
        let mut features = [MaybeUninit::uninit(); _];
        // SAFETY: as the caller promises. The readings and the traces fill the model's features.
        unsafe {
            self.step_memory(readings, &mut features);
            let features = features.as_ptr().cast();
            if self.route.is(Route::SettledPlaneWithTraces) {
                self.label_by_settled_plane(features)
            } else {
                self.label_features(features)
            }
        }
    }

    /// Apart, so that the registers that it saves are off the stack while the kernel runs.
    ///
    /// # Safety
    /// A model with traces is loaded, and it takes the readings.
    #[inline(never)]
    unsafe fn step_memory(&mut self, readings: &[i16], features: &mut Features) {
        let features = features.as_mut_ptr().cast();
        let traces = self.body.as_ptr().wrapping_add(self.layout.traces_start());
        let channels = readings.len() as u8;
        let count = self.layout.features - channels;
        // SAFETY: as the caller promises.
        unsafe {
            copy_words(readings.as_ptr(), features, channels);
            let traced = features.add(channels.into());
            self.memory.follow(traces, count, readings, traced);
        }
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
