//! Listing, answering and skipping.

use tacit_lab::Drawn;
use tacit_recording::time::DAY;

use crate::common::{Scratch, assert_contains, words};
use crate::story::{SAME_LAMP, Sequel, Story, desk_class};

const TRAIN: &str = "--model lda --features light";

#[test]
fn answers_outlast_the_collector_and_only_random_ones_are_scored() {
    let story = Story::of_desk(SAME_LAMP, TRAIN);
    let open = story.listed("questions");
    assert_eq!(open.len(), 4);
    assert_contains(&story.run("questions"), "Was the desk zone occupied at ");
    assert!(!story.json("questions").to_string().contains("believed"));

    story.run("stop");
    assert_eq!(story.listed("questions"), open);
    let asked = story.scratch.lab().questions().unwrap();
    let (random, unsure): (Vec<_>, Vec<_>) =
        asked.iter().partition(|own| own.drawn == Drawn::Random);
    let yes_or_no = |is_yes| if is_yes { "yes" } else { "no" };
    for question in unsure {
        let lie = yes_or_no(question.believed == "empty");
        story.run(&format!("questions answer {} {lie}", question.number));
    }
    let agreement = yes_or_no(random[0].believed == "occupied");
    story.run(&format!(
        "questions answer {} {agreement}",
        random[0].number
    ));
    assert_contains(
        &story.run(&format!("questions skip {}", random[1].number)),
        "desk: skipped at",
    );
    assert_contains(&story.run("questions"), "That was all for today.");

    let zone = &story.json("report")["zones"][0];
    let estimate = &zone["estimate"];
    assert_eq!([&estimate["answered"], &estimate["skipped"]], [1, 1]);
    assert_eq!(estimate["accuracy"], 1.0);
    assert_eq!(zone["days"][0]["answers_right"], 1);
    assert_eq!(zone["judged_s"], 0.0);
    assert_contains(
        &story.run("report --out page"),
        "by 1 random answer and 1 skip",
    );
    assert_contains(&story.scratch.read("page/deployment.html"), "Day by day");

    assert_contains(&story.run("questions undo"), "Undid desk: skipped");
    assert_contains(&story.run("questions undo"), "Undid desk: ");
    assert_eq!(story.listed("questions").len(), 2);
    assert!(story.json("report")["zones"][0]["estimate"].is_null());

    for (line, refusal) in [
        ("questions answer 9 yes", "there is no question 9"),
        ("questions answer 1 perhaps", "empty, occupied"),
        ("questions more attic", "attic"),
        ("questions more --since 23:00", "nothing more to ask"),
        ("export -o lab/questions.csv", "own files"),
    ] {
        assert_contains(&story.scratch.error(&words(line)), refusal);
    }
}

#[test]
fn a_holiday_leaves_one_days_questions_and_the_setting_says_how_many() {
    let holiday = Sequel {
        days: 6,
        is_labelled: true,
        ..SAME_LAMP
    };
    let story = Story::of_desk(holiday, TRAIN);
    let settings = story.scratch.read("lab/lab.toml");
    let set = |line: &str| {
        story
            .scratch
            .write("lab/lab.toml", &settings.replace("questions = 4", line))
    };

    set("questions = 0");
    assert_contains(&story.run("questions"), "Daily questions are off");
    set("questions = 3");
    let open = story.listed("questions");
    assert_eq!(open.len(), 3);
    let now = story.scratch.snapshot().now;
    assert!(open.iter().all(|&(_, time)| now - time <= DAY));

    let (number, time) = open[0];
    story.run(&format!("questions answer {number} {}", desk_class(time)));
    let days = &story.json("report")["zones"][0]["days"];
    assert_eq!(days.as_array().unwrap().len(), 6);
    assert!(days[5]["macro_f1"].as_f64().unwrap() > 0.95, "{days}");
}

#[test]
fn a_lab_without_models_says_what_comes_first() {
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    assert_contains(
        &scratch.run(&["questions"]),
        "once nodes run a trained model",
    );
    assert_contains(&scratch.error(&["questions", "more"]), "`tacit train`");
    assert_contains(&scratch.error(&["questions", "undo"]), "no answer");
    assert_contains(&scratch.error(&["retrain"]), "`tacit train`");

    let settings = scratch.read("lab/lab.toml");
    scratch.write("lab/lab.toml", &settings.replace("[7, 22]", "[7, 25]"));
    assert_contains(&scratch.error(&["questions"]), "`question_hours` takes two");
}
