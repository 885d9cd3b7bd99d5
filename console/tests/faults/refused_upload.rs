//! A node that will not take a model goes on as it was.

use jiff::tz::TimeZone;
use tacit::sim::Room;
use tacit_learn::{Kind, Recipe, SavedModel, Scheme};
use tacit_recording::Dataset;
use tacit_recording::time::{LabTime, SECOND};
use tacit_sink::Upload;

use crate::bench::Bench;

#[test]
fn a_failed_upload_gives_the_node_its_model_and_its_period_back() {
    let room = Room::built_in().record(LabTime(0), 2, TimeZone::UTC);
    let (dataset, _) = Dataset::of_node(&room, &room.nodes[0]).unwrap();
    let train = |kind| tacit_learn::train(&dataset, &Recipe::new(kind, Scheme::OnChange)).unwrap();
    let working = train(Kind::Lda);
    let mut unfit = SavedModel {
        period: 5 * SECOND,
        ..train(Kind::Qda)
    };
    unfit.inputs[0].name = "pressure".to_owned();

    let mut bench = Bench::new(&working, LabTime(0));
    bench.upload(&working);
    bench.upload(&unfit);

    assert!(matches!(bench.console.view().upload, Upload::Failed { .. }));
    assert_eq!(bench.node.program_id(), working.id());
    assert_eq!(bench.console.settings().period, working.period);
    assert_eq!(bench.node.settings().period_ms, working.period.as_node_ms());
}
