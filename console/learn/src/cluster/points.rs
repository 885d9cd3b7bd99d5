//! Points in floating point, for judging clusters on the console.

/// Row by row.
#[derive(Clone, Debug)]
pub struct Points {
    pub width: usize,
    pub coordinates: Vec<f64>,
}

pub struct Nearest {
    pub index: usize,
    pub squared_distance: f64,
}

impl Points {
    pub fn len(&self) -> usize {
        self.coordinates.len() / self.width
    }

    pub fn row(&self, index: usize) -> &[f64] {
        &self.coordinates[index * self.width..][..self.width]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.coordinates.chunks_exact(self.width)
    }

    /// The first of these that is nearest to `other`.
    pub fn nearest(&self, other: &[f64]) -> Nearest {
        let mut nearest = Nearest {
            index: 0,
            squared_distance: f64::INFINITY,
        };
        for (index, point) in self.rows().enumerate() {
            let squared_distance = squared_distance(point, other);
            if squared_distance < nearest.squared_distance {
                nearest = Nearest {
                    index,
                    squared_distance,
                };
            }
        }
        nearest
    }

    /// The sum of squared distances from each point to its nearest centre.
    pub fn error(&self, centres: &Self) -> f64 {
        self.rows()
            .map(|point| centres.nearest(point).squared_distance)
            .sum()
    }

    /// All points if there are at most `most`, or else one at random from each of `most` equal
    /// stretches.
    pub fn sample(&self, most: usize) -> Self {
        let count = self.len().min(most);
        let mut random = fastrand::Rng::with_seed(0);
        let mut coordinates = Vec::with_capacity(count * self.width);
        for stretch in 0..count {
            let start = stretch * self.len() / count;
            let end = (stretch + 1) * self.len() / count;
            coordinates.extend(self.row(random.usize(start..end)));
        }
        Self {
            width: self.width,
            coordinates,
        }
    }
}

pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}
