//! What is offered for upload, and what is not.

use std::fs;

use crate::common::assert_contains;
use crate::story::{SAME_LAMP, Sequel, Story, desk_class};

const DIM_LAMP: Sequel = Sequel {
    lamp: 0.4,
    ..SAME_LAMP
};

#[test]
fn after_a_lamp_has_changed_a_dozen_answers_bring_a_better_model_to_a_node_or_a_zone() {
    for scheme in ["settled", "fused", "shewhart --thresholds light=20"] {
        let story = Story::of_desk(
            DIM_LAMP,
            &format!("--model lda --features light --scheme {scheme}"),
        );
        let running = || story.scratch.lab().roster.nodes[0].model.clone();
        let first = running();
        assert_contains(&story.run("retrain"), "Nothing was stored");

        story.answer_a_dozen(desk_class);
        assert_contains(&story.run("questions"), "The model of desk is failing");
        let comparison = &story.json("retrain")["zones"][0]["comparison"];
        assert_eq!(comparison["verdict"], "better", "{scheme}: {comparison}");
        assert_eq!(running(), first);

        assert_contains(&story.run("upload"), "verified");
        assert_ne!(running(), first);
        let score = &story.json("predict current to-come.csv --label desk")["macro_f1"];
        assert!(score.as_f64().unwrap() > 0.95, "{scheme}: {score}");
        assert!(story.json("retrain")["zones"][0]["comparison"].is_null());

        let lab = story.scratch.lab();
        let model = lab.model(&running().unwrap()).unwrap();
        let kept = lab.baseline(&model, &lab.roster.nodes[0]).unwrap();
        fs::remove_dir_all(story.scratch.path("lab/models/baselines")).unwrap();
        let of_old_lamp = lab.baseline(&model, &lab.roster.nodes[0]).unwrap();
        assert_ne!(kept, of_old_lamp, "{scheme}");

        // Plain training knows nothing of the lamp, and must not undo this.
        let mended = running();
        story.run("train");
        story.run("upload");
        assert_eq!(running(), mended, "{scheme}");
    }
}

#[test]
fn a_model_that_is_no_better_is_not_stored_and_plain_training_holds_back_a_worse_one() {
    let labelled = Sequel {
        days: 2,
        is_labelled: true,
        ..SAME_LAMP
    };
    let story = Story::of_desk(labelled, "--model lda --keep-channels");
    let trained = || story.scratch.lab().roster.nodes[0].trained.clone();
    let first = trained();
    assert_contains(&story.run("retrain"), "not clearly better");

    let worse = "train --features temperature --inputs readings";
    let printed = story.run(worse);
    assert_contains(&printed, "the new model is worse than the running one");
    assert_contains(&printed, "So desk keeps its model");
    assert_eq!(trained(), first);

    let named = story.json(&format!("{worse} --model lda"));
    assert_eq!(
        named["against_running"][0]["comparison"]["verdict"],
        "worse"
    );
    assert_ne!(trained(), first);

    let upkeep = &story.json("study --models lda --schemes settled --questions 4")["upkeep"];
    for way in ["frozen", "with_questions", "all_labels"] {
        assert!(upkeep[way].as_f64().unwrap() > 0.9, "{upkeep}");
    }
}
