//! What the console reads from a clusterer and puts into one. No firmware links this.

use super::Clusterer;
use super::geometry::CODES_PER_ZOOM;
use super::magnitude::Magnitude;
use super::plan::Plan;
use super::rows::Row;

/// A centre or a point that stands for `weight` samples.
pub struct Weighted<I> {
    pub weight: Magnitude,
    /// One for each channel, in the units of [`Axis::place`](super::Axis::place), which are finer
    /// than readings.
    pub places: I,
}

impl<const BYTES: usize> Clusterer<BYTES> {
    pub fn plan(&self) -> &Plan {
        &self.body.plan
    }

    /// `None` while the cluster is vacant, as it is until there are enough distinct samples.
    pub fn exact_centre(&self, cluster: u8) -> Option<Weighted<impl Iterator<Item = i64>>> {
        let centre = self.centre_rows().nth(cluster.into())?;
        if self.is_vacant(centre) {
            return None;
        }
        Some(self.weighted(centre))
    }

    /// The summary or the window.
    pub fn points(&self) -> impl Iterator<Item = Weighted<impl Iterator<Item = i64>>> {
        self.point_rows().map(|point| self.weighted(point))
    }

    fn weighted(&self, row: Row) -> Weighted<impl Iterator<Item = i64>> {
        let places = self
            .coordinate_offsets()
            .map(move |offset| i64::from(self.word(row + offset)) << self.zoom);
        Weighted {
            weight: self.weight(row),
            places,
        }
    }

    /// Seven of eight recent samples are within this squared distance of their centre, in places.
    pub fn spread(&self) -> Magnitude {
        let zoom_codes = u16::from(self.zoom) * CODES_PER_ZOOM;
        self.watch.spread.raised(zoom_codes)
    }

    /// Samples seen, up to 65,535.
    pub fn age(&self) -> u16 {
        self.watch.age
    }

    /// Replaces the points held, to carry a summary or a window over to a program with other
    /// scales.
    pub fn refill<'a>(&mut self, points: impl Iterator<Item = (&'a [i16], Magnitude)>) {
        self.sample = self.first_point;
        let mut room = self.body.plan.points;
        if self.body.plan.is_window() {
            // A window is full only during the step that evicts from it.
            room -= 1;
        }

        for (readings, weight) in points.take(room.into()) {
            self.place_sample(readings);
            if self.body.plan.is_window() {
                self.insert_sorted();
            } else {
                self.set_weight(self.sample, weight);
                self.sample += self.row_step();
            }
        }
    }
}
