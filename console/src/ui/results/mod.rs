//! What training, a study and clustering found, in the form that the screens show.

mod advice;
mod clusters;
mod scored_model;
mod study;
mod training;

pub use advice::Advice;
pub use clusters::{ClusterSettings, MOST_POINTS, NodeClusters};
pub use scored_model::ScoredModel;
pub use study::{StudyResults, StudyRow};
pub use training::NodeResults;
