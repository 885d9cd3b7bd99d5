//! A model as a node runs it: memory, kernel, evidence.

use tacit_protocol::program::{HEADER_BYTES, ProgramKind};
use tacit_protocol::uplink::{Limits, Outcome, Scores};
use tacit_protocol::{Label, MAX_FEATURES};

use super::cursor::Cursor;
use super::format::Layout;
use super::{Kernel, Verdict, planes, squares, trees};
use crate::settle::{Evidence, Memory, Rule, Trace};
use crate::{Inference, Step};

/// A probe follows one earlier sample: the same with these bits flipped, so that no trace is idle.
const PROBE_FLIPS: i16 = 0b101;

/// The quickest way to a model's label. The paper's binary models, which have no state, need no verdict.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
enum Route {
    Unloaded = 0,
    OnePlane = 1,
    OneTree = 2,
    OneSum = 4,
    Forest = 8,
    Readings = 16,
    Traces = 32,
}

impl Route {
    /// By bits, so that the compiler tests them in the order written.
    #[inline(always)]
    fn is(self, other: Self) -> bool {
        self as u8 & other as u8 != 0
    }
}

/// Runs a model whose body is at most `N` bytes.
// The ATmega reaches the first 64 bytes of a struct fastest.
#[repr(C)]
pub struct Classifier<const N: usize> {
    route: Route,
    /// Of `body`, unless the route is `Unloaded`.
    layout: Layout,
    rule: Rule,
    evidence: Evidence,
    body: [u8; N],
    memory: Memory,
}

impl<const N: usize> Classifier<N> {
    fn route(&self) -> Route {
        let layout = &self.layout;
        // SAFETY: `load` has just found the layout.
        let parameters = unsafe { layout.parameters(&self.body) };
        match layout.kernel {
            _ if layout.features > layout.channels => Route::Traces,
            _ if layout.classes > 2 || layout.has_rule() => Route::Readings,
            Kernel::Planes | Kernel::Pairs if planes::start_plain(parameters) => Route::OnePlane,
            Kernel::Trees if trees::are_one(parameters) => Route::OneTree,
            Kernel::Trees => Route::Forest,
            Kernel::Squares => Route::OneSum,
            _ => Route::Readings,
        }
    }

    #[inline(always)]
    fn parameters(&self) -> Cursor<'_> {
        Cursor::start_of(&self.body).after(self.layout.parameters_at.into())
    }

    /// # Safety
    /// The route is `OneSum`, and all the features are there.
    #[inline(never)]
    unsafe fn label_by_squares(&mut self, features: *const i16) -> u8 {
        // SAFETY: as the caller promises.
        unsafe {
            squares::quick_winner(self.parameters(), features)
                .unwrap_or_else(|| self.label_features(features))
        }
    }

    /// Apart from the features' frame, whose far end an ATmega is slow to reach.
    #[inline(never)]
    fn remember(&mut self, readings: &[i16], features: &mut [i16; MAX_FEATURES]) {
        copy(readings, features);
        self.memory
            .step(self.layout.traces(&self.body), readings.len(), features);
    }

    #[inline(never)]
    fn label_with_traces(&mut self, readings: &[i16]) -> u8 {
        if self.route == Route::Unloaded {
            return Label::NONE.0;
        }
        let mut features = [0; MAX_FEATURES];
        self.remember(readings, &mut features);
        // SAFETY: a model is loaded, and none has more features.
        unsafe { self.label_features(features.as_ptr()) }
    }

    /// # Safety
    /// A model is loaded, and all its features are there.
    #[inline(never)]
    unsafe fn label_features(&mut self, features: *const i16) -> u8 {
        let Self {
            layout,
            body,
            evidence,
            rule,
            ..
        } = self;
        // SAFETY: as the caller promises.
        unsafe {
            layout.judge(body, features, |verdict| {
                if layout.has_rule() {
                    settle(evidence, rule, verdict)
                } else {
                    verdict.winner()
                }
            })
        }
    }

    /// # Safety
    /// A model is loaded, and all its features are there.
    #[inline(never)]
    unsafe fn page(&self, features: *const i16, first: u8, reply: &mut Scores) {
        // SAFETY: as the caller promises.
        unsafe {
            self.layout.judge(&self.body, features, |verdict| {
                (reply.label, reply.total) =
                    (Label(verdict.winner()), verdict.scores().len() as u8);
                for &score in verdict.scores().get(first.into()..).unwrap_or_default() {
                    // The next probe asks for those that do not fit.
                    let _ = reply.scores.push(score);
                }
            });
        }
    }

    #[inline(always)]
    fn takes(&self, readings: &[i16]) -> bool {
        readings.len() == usize::from(self.layout.channels)
    }
}

#[inline(always)]
fn copy(readings: &[i16], features: &mut [i16; MAX_FEATURES]) {
    features
        .iter_mut()
        .zip(readings)
        .for_each(|(feature, reading)| *feature = *reading);
}

/// Adds the traces' features for a probe, without a memory of its own, which the ATmega's stack cannot hold.
#[inline(never)]
fn rehearse(traces: &[u8], readings: &[i16], features: &mut [i16; MAX_FEATURES]) {
    copy(readings, features);
    for (feature, &bytes) in features
        .iter_mut()
        .skip(readings.len())
        .zip(traces.as_chunks().0)
    {
        let trace = Trace::from_bytes(bytes);
        let reading = readings
            .get(usize::from(trace.source))
            .copied()
            .unwrap_or(0);
        *feature = trace.after_two(reading ^ PROBE_FLIPS, reading);
    }
}

#[inline(never)]
fn settle(evidence: &mut Evidence, rule: &Rule, verdict: &Verdict) -> u8 {
    evidence.step(rule, verdict.classes(), verdict.winner(), |rival, held| {
        verdict.margin(rival, held)
    })
}

impl<const N: usize> Inference for Classifier<N> {
    const LIMITS: Limits = Limits {
        schemes: ProgramKind::Classifier.bit(),
        program_bytes: (N + HEADER_BYTES) as u16,
        cluster_bytes: 0,
    };

    const EMPTY: Self = Self {
        route: Route::Unloaded,
        layout: Layout::NONE,
        rule: Rule::ON_CHANGE,
        evidence: Evidence::EMPTY,
        body: [0; N],
        memory: Memory::EMPTY,
    };

    fn load(
        &mut self,
        _: ProgramKind,
        length: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<(), Outcome> {
        (self.route, self.layout.channels) = (Route::Unloaded, 0);
        let body = self.body.get_mut(..length).ok_or(Outcome::TooLarge)?;
        fill(body);
        self.layout = Layout::of(body).ok_or(Outcome::Invalid)?;
        self.rule = self.layout.rule(body);
        self.route = self.route();
        self.restart();
        Ok(())
    }

    fn channels(&self) -> &[u8] {
        self.layout.ids(&self.body)
    }

    fn restart(&mut self) {
        self.memory.restart();
        self.evidence.restart();
    }

    #[inline(always)]
    fn step(&mut self, readings: &[i16]) -> Step {
        if !self.takes(readings) {
            return Step::label(Label::NONE);
        }
        let (route, features) = (self.route, readings.as_ptr());
        // SAFETY: `load` chose the route for this model. Without traces, its features are the readings.
        Step::label(Label(unsafe {
            if route.is(Route::OneTree) {
                trees::lone_winner(self.parameters(), features)
            } else if route.is(Route::OnePlane) {
                planes::binary_winner(self.parameters(), features, self.layout.channels)
            } else if route.is(Route::OneSum) {
                self.label_by_squares(features)
            } else if route.is(Route::Forest) {
                trees::binary_winner(self.parameters(), features)
            } else if route.is(Route::Readings) {
                self.label_features(features)
            } else {
                self.label_with_traces(readings)
            }
        }))
    }

    fn probe(&self, readings: &[i16], first: u8, reply: &mut Scores) {
        if self.route != Route::Unloaded && self.takes(readings) {
            let mut features = [0; MAX_FEATURES];
            rehearse(self.layout.traces(&self.body), readings, &mut features);
            // SAFETY: a model is loaded, and none has more features.
            unsafe { self.page(features.as_ptr(), first, reply) };
        }
    }
}
