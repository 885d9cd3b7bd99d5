//! A progress bar, which shows only on a terminal.

use indicatif::{ProgressBar, ProgressStyle};
use tacit_study::OnProgress;

const TEMPLATE: &str = "{msg} {bar:40} {percent}% {elapsed}";

pub fn with_progress_bar<T>(title: &'static str, work: impl FnOnce(OnProgress) -> T) -> T {
    let style = ProgressStyle::with_template(TEMPLATE).expect("a valid template");
    let bar = ProgressBar::new(1).with_style(style).with_message(title);
    let result = work(&|progress| {
        bar.set_length(progress.total as u64);
        // Threads report out of order.
        bar.set_position(bar.position().max(progress.done as u64));
        // Never cancel: Ctrl-C ends the whole process.
        true
    });
    bar.finish_and_clear();
    result
}
