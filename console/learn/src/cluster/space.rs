//! The space that clusters live in: each channel, less its mean, over its scale.

use tacit_node::cluster::Axis;
use tacit_protocol::MAX_CHANNELS;
use tacit_recording::Dataset;

use crate::Input;
use crate::cluster::{Error, Scaling};

/// A scale finer than this many steps of a reading would make clusters out of rounding.
const FINEST_SCALE: f64 = 0.5;

/// Values past this would overflow their variance.
const LARGEST_VALUE: f64 = 1e100;

/// A running mean, variance and range (Welford's method).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moments {
    count: f64,
    mean: f64,
    squares: f64,
    pub range: [f64; 2],
}

impl Moments {
    pub const NONE: Self = Self {
        count: 0.0,
        mean: 0.0,
        squares: 0.0,
        range: [f64::INFINITY, f64::NEG_INFINITY],
    };

    pub fn add(&mut self, value: f64) {
        self.count += 1.0;
        let before = value - self.mean;
        self.mean += before / self.count;
        self.squares += before * (value - self.mean);
        self.range = [self.range[0].min(value), self.range[1].max(value)];
    }

    fn variance(&self) -> f64 {
        self.squares / self.count
    }
}

pub(crate) fn check_value(value: f64) -> Result<(), Error> {
    if value.abs() <= LARGEST_VALUE {
        Ok(())
    } else {
        Err(Error::Value(value))
    }
}

pub(crate) fn check_width(channels: usize) -> Result<(), Error> {
    if (1..=MAX_CHANNELS).contains(&channels) {
        Ok(())
    } else {
        Err(Error::Channels(channels))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Dimension {
    pub input: Input,
    pub mean: f64,
    /// In the channel's unit.
    pub scale: f64,
    pub axis: Axis,
}

impl Dimension {
    /// The value at one of the node's places, which are finer than readings.
    pub fn value(&self, place: f64) -> f64 {
        let encoding = &self.input.encoding;
        let value = encoding.value(self.axis.origin)
            + place / f64::from(self.axis.gain) * encoding.resolution();
        // Three decimals past a reading's hold all that the node knows, and print short.
        let power = 10f64.powi(3 - i32::from(encoding.exponent));
        (value * power).round() / power
    }

    pub fn place(&self, value: f64) -> f64 {
        let encoding = &self.input.encoding;
        (value - encoding.value(self.axis.origin)) / encoding.resolution()
            * f64::from(self.axis.gain)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Space {
    pub dimensions: Vec<Dimension>,
    /// The node's places in one unit of this space.
    pub unit: f64,
}

impl Space {
    pub fn new(inputs: Vec<Input>, moments: &[Moments], scaling: Scaling) -> Self {
        let common =
            (moments.iter().map(Moments::variance).sum::<f64>() / moments.len() as f64).sqrt();
        let in_steps = |(input, moments): (&Input, &Moments)| {
            let deviation = if scaling == Scaling::Raw {
                common
            } else {
                moments.variance().sqrt()
            };
            (deviation > 0.0).then(|| (deviation / input.encoding.resolution()).max(FINEST_SCALE))
        };
        let steps: Vec<_> = inputs.iter().zip(moments).map(in_steps).collect();
        // A channel that has not varied yet gets the least say.
        let widest = steps.iter().flatten().copied().fold(FINEST_SCALE, f64::max);
        let unit = f64::from(i16::MAX) * steps.iter().flatten().copied().fold(widest, f64::min);
        let dimension = |((input, moments), steps): ((Input, &Moments), Option<f64>)| {
            let (steps, encoding) = (steps.unwrap_or(widest), input.encoding);
            let gain = ((unit / steps).round() as i16).max(1);
            let axis = Axis {
                origin: encoding.reading(moments.mean),
                gain,
            };
            Dimension {
                input,
                mean: moments.mean,
                scale: steps * encoding.resolution(),
                axis,
            }
        };
        Self {
            dimensions: inputs
                .into_iter()
                .zip(moments)
                .zip(steps)
                .map(dimension)
                .collect(),
            unit,
        }
    }

    pub fn of(dataset: &Dataset, scaling: Scaling) -> Result<Self, Error> {
        check_width(dataset.columns.len())?;
        if dataset.times.is_empty() {
            return Err(Error::NoSamples);
        }
        let (mut inputs, mut moments) = (Vec::new(), Vec::new());
        for column in &dataset.columns {
            let mut seen = Moments::NONE;
            column
                .values
                .iter()
                .filter(|value| !value.is_nan())
                .for_each(|&value| seen.add(value));
            seen.range.into_iter().try_for_each(check_value)?;
            inputs.push(Input::from(column));
            moments.push(seen);
        }
        Ok(Self::new(inputs, &moments, scaling))
    }

    pub fn width(&self) -> usize {
        self.dimensions.len()
    }

    pub fn scales(&self) -> Vec<f64> {
        self.dimensions
            .iter()
            .map(|dimension| dimension.scale)
            .collect()
    }

    pub fn readings(&self, values: impl IntoIterator<Item = f64>) -> impl Iterator<Item = i16> {
        self.dimensions
            .iter()
            .zip(values)
            .map(|(dimension, value)| dimension.input.encoding.reading(value))
    }

    pub fn points<R: IntoIterator<Item = f64>>(&self, rows: impl Iterator<Item = R>) -> Points {
        let scaled = |row: R| {
            self.dimensions
                .iter()
                .zip(row)
                .map(|(own, value)| (value - own.mean) / own.scale)
        };
        Points {
            width: self.width(),
            coordinates: rows.flat_map(scaled).collect(),
        }
    }

    /// Those of the complete rows.
    pub fn dataset_points(&self, dataset: &Dataset) -> Points {
        let complete = (0..dataset.times.len()).filter(|&row| dataset.is_complete(row));
        self.points(complete.map(|row| dataset.values(row)))
    }

    /// A point of this space, in the channels' own units.
    pub fn values(&self, point: &[f64]) -> Vec<f64> {
        self.dimensions
            .iter()
            .zip(point)
            .map(|(own, coordinate)| own.mean + coordinate * own.scale)
            .collect()
    }
}

/// Points of a [`Space`], row by row.
#[derive(Clone, Debug)]
pub(crate) struct Points {
    pub width: usize,
    pub coordinates: Vec<f64>,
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

    /// The index of the point nearest to `other`, and their squared distance.
    pub fn nearest(&self, other: &[f64]) -> (usize, f64) {
        let closer =
            |best: (usize, f64), next: (usize, f64)| if next.1 < best.1 { next } else { best };
        self.rows()
            .map(|point| distance(point, other))
            .enumerate()
            .fold((0, f64::INFINITY), closer)
    }

    /// The sum of squared distances from each point to its nearest centre.
    pub fn error(&self, centres: &Self) -> f64 {
        self.rows().map(|point| centres.nearest(point).1).sum()
    }

    /// All points if there are at most `most`, or else one at random from each of `most` equal stretches.
    pub fn sample(&self, most: usize) -> Self {
        let (count, mut random) = (self.len().min(most), fastrand::Rng::with_seed(0));
        let pick = |part| {
            self.row(random.usize(part * self.len() / count..(part + 1) * self.len() / count))
        };
        Self {
            width: self.width,
            coordinates: (0..count).flat_map(pick).copied().collect(),
        }
    }
}

/// Squared.
pub(crate) fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}
