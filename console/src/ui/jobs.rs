//! Work that is done off the screen's thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::Sender;
use std::thread;
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, eyre};
use tacit_study::Progress;

use super::Message;
use super::app::App;

/// A reading that repeats rests this many times as long as it took, up to a limit, to keep an idle screen cheap.
const REST_FACTOR: u32 = 100;
const LONGEST_REST: Duration = Duration::from_secs(3);

pub struct Jobs {
    messages: Sender<Message>,
    /// Those whose results the screen has not taken yet.
    pub running: usize,
}

impl Jobs {
    pub fn new(messages: Sender<Message>) -> Self {
        Self {
            messages,
            running: 0,
        }
    }

    /// Does `work` on a thread of its own, and `then` on the screen's.
    pub fn spawn<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        let messages = self.messages.clone();
        let job = move || {
            let result = work();
            let _ = messages.send(Message::Update(Box::new(|app| {
                app.jobs.running -= 1;
                then(app, result);
            })));
        };
        self.running += 1;
        if let Err(error) = thread::Builder::new().name("job".into()).spawn(job) {
            let _ = self
                .messages
                .send(Message::Failed(eyre!("cannot start a thread ({error})")));
        }
    }

    /// Starts work that can be watched and cancelled. `then` is not called for a task that was dropped.
    pub fn start<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Gauge) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, Result<T>) + Send + 'static,
    ) -> Task {
        let gauge = Arc::new(Gauge::default());
        let shared = Arc::clone(&gauge);
        // In a pool of its own, it leaves the common one to the reading that keys ask for.
        let work = move || {
            let pool = rayon::ThreadPoolBuilder::new().build();
            (
                pool.map_err(Into::into)
                    .and_then(|pool| pool.install(|| work(&shared))),
                shared,
            )
        };
        self.spawn(work, |app, (result, gauge)| {
            if gauge.goes_on() {
                then(app, result);
            }
        });
        Task(gauge)
    }
}

#[derive(Default)]
pub struct Gauge {
    thousandths: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl Gauge {
    /// Gives whether to go on.
    pub fn watch(&self, progress: Progress) -> bool {
        self.thousandths
            .fetch_max(1_000 * progress.done / progress.total.max(1), Relaxed);
        self.goes_on()
    }

    pub fn goes_on(&self) -> bool {
        !self.is_cancelled.load(Relaxed)
    }
}

/// Dropping it cancels the work.
#[derive(Default)]
pub struct Task(pub Arc<Gauge>);

impl Task {
    pub fn share_done(&self) -> f64 {
        self.0.thousandths.load(Relaxed) as f64 / 1e3
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.is_cancelled.store(true, Relaxed);
    }
}

/// Keeps a reading that repeats from overlapping itself or hogging a core.
#[derive(Default)]
pub struct Pace {
    began: Option<Instant>,
    rests_until: Option<Instant>,
}

impl Pace {
    /// Whether a reading may begin. One that a key asked for does not wait for the rest to end.
    pub fn begin(&mut self, is_urgent: bool) -> bool {
        let now = Instant::now();
        let may =
            self.began.is_none() && (is_urgent || self.rests_until.is_none_or(|end| end <= now));
        self.began = self.began.or(may.then_some(now));
        may
    }

    pub fn end(&mut self) {
        let rest = self
            .began
            .take()
            .map(|began| (began.elapsed() * REST_FACTOR).min(LONGEST_REST));
        self.rests_until = rest.map(|rest| Instant::now() + rest);
    }
}
