//! The six screens. Each has its state and what its keys do, and apart from those its drawing.

mod clusters;
mod collect;
mod live;
mod results;
mod review;
mod status;
mod study;
mod train;

use ratatui::Frame;
use ratatui::layout::Rect;

pub use clusters::Clusters;
pub use review::Review;
pub use study::Study;
pub use train::Train;
#[cfg(test)]
pub use {results::Figures, study::Outcome as StudyOutcome, train::NodeResults};

use super::app::App;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    Collect,
    Review,
    Train,
    Live,
    Study,
    Clusters,
}

impl Screen {
    pub const ALL: [Self; 6] = [
        Self::Collect,
        Self::Review,
        Self::Train,
        Self::Live,
        Self::Study,
        Self::Clusters,
    ];

    pub fn stepped(self, steps: isize) -> Self {
        Self::ALL[(self as isize + steps).rem_euclid(Self::ALL.len() as isize) as usize]
    }

    pub fn draw(self, frame: &mut Frame, area: Rect, app: &App) {
        let draw = match self {
            Self::Collect => collect::draw,
            _ if app.snapshot.nodes.is_empty() => collect::draw_empty_lab,
            Self::Review => review::draw,
            Self::Train => train::draw,
            Self::Live => live::draw,
            Self::Study => study::draw,
            Self::Clusters => clusters::draw,
        };
        draw(frame, area, app);
    }
}

/// Whether panels fit side by side.
fn is_wide(area: Rect) -> bool {
    area.width >= 120
}

fn is_tall(area: Rect) -> bool {
    area.height >= 32
}
