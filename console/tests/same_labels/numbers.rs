//! The same for a head count.

use tacit_learn::folds::ForwardFolds;
use tacit_learn::{Kind, Recipe, Scheme, forward_numbers, train};
use tacit_protocol::Label;
use tacit_recording::{Dataset, Recording};

use crate::{paths, story};

/// The story's two classes are 0 and 9 people. Its noise makes a model give the counts between too.
fn counted(mut recording: Recording) -> Recording {
    let zone = &mut recording.zones[0];
    for span in &mut zone.spans {
        let is_empty = *span.class == *story::CLASSES[0];
        span.class = if is_empty { "0" } else { "9" }.into();
    }
    zone.holds_numbers = true;
    recording
}

#[test]
fn a_count_is_the_same_everywhere_through_gaps_faults_and_restarts() {
    for (seed, kind, features) in [
        (1, Kind::Ridge, "readings"),
        (2, Kind::Lasso, "readings+trends+time"),
        (3, Kind::Boost, "readings+trends"),
    ] {
        let rows = story::rows(seed);
        let recording = counted(story::recording(&rows));
        let (mut dataset, _) = Dataset::of_node(&recording, &recording.nodes[0]).unwrap();
        let mut recipe = Recipe {
            features: features.parse().unwrap(),
            ..Recipe::new(kind, Scheme::DeadBand)
        };
        let folds = ForwardFolds::of(&dataset).unwrap();
        let columns = vec![vec![0, 1]; folds.count()];
        let validated = forward_numbers(&dataset, &recipe, &folds, &columns, &|_| true).unwrap();
        let as_label = |&count: &f64| {
            if count.is_nan() {
                Label::NONE
            } else {
                Label(count as u8)
            }
        };

        recipe.firmness = Some(validated.firmness);
        let start = folds.start(0, &dataset);
        dataset.target.labels[start..].fill(None);
        let model = train(&dataset, &recipe).unwrap();

        let live = paths::live(&model, &rows);
        let believed = live.believed_by_sink;
        assert!(live.traffic.audited > 20 && live.traffic.disagreements == 0);
        assert!(
            believed.contains(&Label::NONE)
                && believed.iter().any(|label| (1..9).contains(&label.0))
        );
        for (path, labels) in [
            (
                "training",
                validated.numbers[0].iter().map(as_label).collect(),
            ),
            ("a foreign device", paths::foreign_device(&model, &rows)),
            ("Review", paths::review(&model, &rows)),
            ("a saved model", paths::saved_model(&model, &rows)),
            ("the C header", paths::c_header(&model, &rows)),
        ] {
            let differing = (0..rows.len()).find(|&row| labels[row] != believed[row]);
            assert_eq!(
                differing, None,
                "{kind}: {path} differs from the sink in this row"
            );
        }
    }
}
