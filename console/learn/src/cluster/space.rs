//! The space that clusters live in: each channel, less its mean, over its scale.
//!
//! A sample has four forms. Its *values* are in the channels' own units, and its *readings* are
//! those in 16 bits. A *point* is in this space, and *places* are the node's integers for a point.

use tacit_node::cluster::Axis;
use tacit_protocol::{MAX_CHANNELS, Readings};
use tacit_recording::Dataset;

use super::error::ClusterError;
use super::options::Scaling;
use super::points::Points;
use crate::Input;

/// A scale finer than this many steps of a reading would make clusters out of rounding.
const FINEST_SCALE: f64 = 0.5;

/// Values past this would overflow their variance.
const LARGEST_VALUE: f64 = 1e100;

/// This many decimals past a reading's hold all that the node knows of a centre, and print short.
const EXTRA_DECIMALS: i32 = 3;

/// A running mean, variance and range (Welford's method).
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    count: f64,
    mean: f64,
    squared_offsets: f64,
    pub lowest: f64,
    pub highest: f64,
}

impl Moments {
    pub const EMPTY: Self = Self {
        count: 0.0,
        mean: 0.0,
        squared_offsets: 0.0,
        lowest: f64::INFINITY,
        highest: f64::NEG_INFINITY,
    };

    pub fn add(&mut self, value: f64) {
        let from_old_mean = value - self.mean;
        self.count += 1.0;
        self.mean += from_old_mean / self.count;
        self.squared_offsets += from_old_mean * (value - self.mean);
        self.lowest = self.lowest.min(value);
        self.highest = self.highest.max(value);
    }

    fn variance(&self) -> f64 {
        self.squared_offsets / self.count
    }
}

pub fn check_value(value: f64) -> Result<(), ClusterError> {
    if value.is_nan() || value.abs() > LARGEST_VALUE {
        return Err(ClusterError::Value(value));
    }
    Ok(())
}

pub fn check_width(channels: usize) -> Result<(), ClusterError> {
    if !(1..=MAX_CHANNELS).contains(&channels) {
        return Err(ClusterError::Channels(channels));
    }
    Ok(())
}

#[derive(Clone, Debug)]
pub struct Dimension {
    pub input: Input,
    mean: f64,
    /// In the channel's unit.
    pub scale: f64,
    pub axis: Axis,
}

impl Dimension {
    /// One step of a reading, in the channel's unit.
    pub fn resolution(&self) -> f64 {
        self.input.encoding.resolution()
    }

    fn value_at(&self, place: f64) -> f64 {
        let encoding = &self.input.encoding;
        let steps = place / f64::from(self.axis.gain);
        let value = encoding.value(self.axis.origin) + steps * self.resolution();
        let exponent = i32::from(encoding.exponent) + encoding.calibration.gain.log10() as i32;
        let power = 10f64.powi(EXTRA_DECIMALS - exponent);
        (value * power).round() / power
    }

    fn place_of(&self, value: f64) -> f64 {
        let origin = self.input.encoding.value(self.axis.origin);
        let steps = (value - origin) / self.resolution();
        steps * f64::from(self.axis.gain)
    }
}

#[derive(Clone, Debug)]
pub struct Space {
    pub dimensions: Vec<Dimension>,
    pub places_per_unit: f64,
}

impl Space {
    pub fn new(inputs: Vec<Input>, moments: &[Moments], scaling: Scaling) -> Self {
        let scales = scales_in_steps(&inputs, moments, scaling);
        // The finest channel gets the largest gain there is.
        let finest = scales.iter().copied().fold(f64::INFINITY, f64::min);
        let places_per_unit = f64::from(i16::MAX) * finest;

        let mut dimensions = Vec::new();
        for ((input, moments), steps) in inputs.into_iter().zip(moments).zip(scales) {
            let axis = Axis {
                origin: input.encoding.reading(moments.mean),
                gain: ((places_per_unit / steps).round() as i16).max(1),
            };
            dimensions.push(Dimension {
                mean: moments.mean,
                scale: steps * input.encoding.resolution(),
                axis,
                input,
            });
        }
        Self {
            dimensions,
            places_per_unit,
        }
    }

    pub fn of(dataset: &Dataset, scaling: Scaling) -> Result<Self, ClusterError> {
        check_width(dataset.columns.len())?;
        if !(0..dataset.times.len()).any(|row| dataset.is_complete(row)) {
            return Err(ClusterError::NoSamples);
        }

        let mut all_moments = Vec::new();
        for column in &dataset.columns {
            let mut moments = Moments::EMPTY;
            for &value in column.values.iter().filter(|value| !value.is_nan()) {
                moments.add(value);
            }
            check_value(moments.lowest)?;
            check_value(moments.highest)?;
            all_moments.push(moments);
        }
        let inputs = dataset.columns.iter().map(Input::from).collect();
        Ok(Self::new(inputs, &all_moments, scaling))
    }

    pub fn width(&self) -> usize {
        self.dimensions.len()
    }

    pub fn scales(&self) -> Vec<f64> {
        let dimensions = self.dimensions.iter();
        dimensions.map(|dimension| dimension.scale).collect()
    }

    pub fn readings(&self, values: impl IntoIterator<Item = f64>) -> Readings {
        self.dimensions
            .iter()
            .zip(values)
            .map(|(dimension, value)| dimension.input.encoding.reading(value))
            .collect()
    }

    pub fn places(&self, values: &[f64]) -> Vec<f64> {
        self.dimensions
            .iter()
            .zip(values)
            .map(|(dimension, &value)| dimension.place_of(value))
            .collect()
    }

    pub fn values_at_places(&self, places: impl Iterator<Item = i64>) -> Vec<f64> {
        self.dimensions
            .iter()
            .zip(places)
            .map(|(dimension, place)| dimension.value_at(place as f64))
            .collect()
    }

    pub fn point(&self, values: impl IntoIterator<Item = f64>) -> impl Iterator<Item = f64> {
        self.dimensions
            .iter()
            .zip(values)
            .map(|(dimension, value)| (value - dimension.mean) / dimension.scale)
    }

    pub fn values_at_point(&self, point: &[f64]) -> Vec<f64> {
        self.dimensions
            .iter()
            .zip(point)
            .map(|(dimension, coordinate)| dimension.mean + coordinate * dimension.scale)
            .collect()
    }

    pub fn points(&self, rows: impl Iterator<Item: IntoIterator<Item = f64>>) -> Points {
        Points {
            width: self.width(),
            coordinates: rows.flat_map(|values| self.point(values)).collect(),
        }
    }

    pub fn complete_rows(&self, dataset: &Dataset) -> Points {
        let complete = (0..dataset.times.len()).filter(|&row| dataset.is_complete(row));
        self.points(complete.map(|row| dataset.values(row)))
    }
}

/// Each channel's scale, in steps of its readings.
fn scales_in_steps(inputs: &[Input], moments: &[Moments], scaling: Scaling) -> Vec<f64> {
    let mean_variance = moments.iter().map(Moments::variance).sum::<f64>() / moments.len() as f64;
    let mut scales = Vec::new();
    for (input, moments) in inputs.iter().zip(moments) {
        let variance = match scaling {
            Scaling::Standard => moments.variance(),
            Scaling::Raw => mean_variance,
        };
        let steps = variance.sqrt() / input.encoding.resolution();
        scales.push((variance > 0.0).then_some(steps.max(FINEST_SCALE)));
    }

    // A channel that has not varied yet gets the least say.
    let known = scales.iter().flatten().copied();
    let widest = known.fold(FINEST_SCALE, f64::max);
    scales.iter().map(|scale| scale.unwrap_or(widest)).collect()
}
