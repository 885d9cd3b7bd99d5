//! How many nodes' lanes fit, and the rows that each gets.

use ratatui::layout::Rect;

use crate::ui::shared::Shared;
use crate::ui::widgets::panel;

/// Lanes are full only if this many fit, or all that there are.
const FEWEST_FULL_LANES: usize = 4;

/// Spare rows go to a chart of the packets, from this many on.
const FEWEST_TOTALS_ROWS: u16 = 7;

/// Spare rows make a plot of numbers taller, by up to this many.
const MOST_EXTRA_ROWS: u16 = 8;

#[derive(Clone, Copy)]
pub enum LaneKind {
    /// A heading and three strips.
    Full,
    /// The node's name and state stand beside those strips.
    Short,
}

impl LaneKind {
    pub fn rows(self) -> u16 {
        match self {
            Self::Full => 4,
            Self::Short => 3,
        }
    }
}

pub struct LaneLayout {
    /// How many lanes fit.
    pub page_size: usize,
    pub kind: LaneKind,
    /// The rows from one lane to the next, which leave a gap where there is room.
    pitch: u16,
    /// What a plot of numbers has beyond the two rows of the strips that it stands for.
    pub extra_rows: u16,
    pub totals_rows: u16,
}

impl LaneLayout {
    /// Of a panel that has a lane for each node, and the time axis.
    pub fn least_height(shared: &Shared) -> u16 {
        let lanes = u16::try_from(shared.listed_count()).unwrap_or(u16::MAX);
        let rows = lanes.saturating_mul(LaneKind::Short.rows());
        rows.saturating_add(1 + panel::BORDER_ROWS)
    }

    /// For a panel in `area`.
    pub fn new(area: Rect, shared: &Shared) -> Self {
        let nodes = shared.listed_count();
        // The time axis takes a row.
        let room = panel::inside(area).height.saturating_sub(1);
        let kind = if room >= LaneKind::Full.rows() * nodes.min(FEWEST_FULL_LANES) as u16 {
            LaneKind::Full
        } else {
            LaneKind::Short
        };
        let page_size = usize::from(room / kind.rows()).max(1);
        let lanes = nodes.clamp(1, page_size) as u16;
        let page = shared.node_page(page_size);
        let has_numbers = page.iter().any(|node| shared.scale_of(node).is_some());
        let spare_in_lane = (room / lanes).saturating_sub(kind.rows());
        let extra_rows = match kind {
            LaneKind::Full if has_numbers => spare_in_lane.min(MOST_EXTRA_ROWS),
            _ => 0,
        };
        let pitch = (room / lanes).min(kind.rows() + extra_rows + 1);
        let spare = room - lanes * pitch;
        Self {
            page_size,
            kind,
            pitch,
            extra_rows,
            totals_rows: if spare >= FEWEST_TOTALS_ROWS {
                spare
            } else {
                0
            },
        }
    }

    /// A full lane has its gap above it, and a short one below.
    pub fn first_row(&self, lane: usize) -> u16 {
        let start = self.totals_rows + lane as u16 * self.pitch;
        if self.pitch > LaneKind::Full.rows() + self.extra_rows {
            start + 1
        } else {
            start
        }
    }
}
