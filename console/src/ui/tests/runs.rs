//! The settings of Train and Study, and the runs that they keep.

use crossterm::event::KeyCode::{Down, Enter, Esc, F};
use tacit_lab::Lab;

use super::rig::{Rig, assert_lacks, assert_shows};
use crate::collector::{Request, UploadOrder};

/// Opens the settings, and types into the field at each position.
fn set(rig: &mut Rig, values: &[(usize, &str)]) -> String {
    rig.write("c");
    let mut focus = 0;
    for &(field, value) in values {
        for _ in focus..field {
            rig.tap(Down);
        }
        focus = field;
        rig.write(value);
    }
    rig.press(Enter)
}

#[test]
fn a_bad_setting_is_named_and_stays_as_it_was_typed() {
    let mut rig = Rig::office();
    rig.press(F(3));
    for (field, typed, message) in [
        (0, "lda, knn", "there is no model `knn`"),
        (1, "sound", "there is no channel called"),
        (2, "soon", "`soon` is not a time"),
        (2, "2031-01-01", "no samples between"),
        (4, "long", "max delay:"),
        (5, "mega", "neither a built-in profile"),
    ] {
        let screen = set(&mut rig, &[(field, typed)]);
        assert_shows(&screen, message);
        assert_shows(&screen, &format!("  {typed}  "));
        assert_lacks(&rig.press(Esc), "Settings");
    }
    assert!(rig.lab().run_numbers().is_empty());
}

#[test]
fn runs_with_other_settings_are_kept_compared_and_removed() {
    let mut rig = Rig::office();
    rig.press(F(3));
    assert_shows(&rig.write("r"), "None yet");
    rig.press(Esc);
    let screen = set(&mut rig, &[(0, "lda"), (1, "light")]);
    assert_shows(&screen, "Settings models lda; channels light");
    assert_shows(&set(&mut rig, &[(5, "uno")]), "Kept as run 2");

    let comparison = rig.write("rc");
    assert_shows(&comparison, "scored on the same rows");
    assert_shows(&comparison, "profile  bare   uno");
    rig.press(Esc);
    assert_shows(&rig.press(Enter), "Run 2 was made by train");
    rig.press(Esc);

    rig.write("xn");
    assert_eq!(rig.lab().run_numbers(), [1, 2]);
    rig.write("xy");
    assert_eq!(rig.lab().run_numbers(), [1]);
}

#[test]
fn a_studys_result_at_the_sink_is_uploaded_on_the_studys_channels() {
    let mut rig = Rig::office();
    rig.press(F(5));
    set(&mut rig, &[(0, "lda"), (1, "humidity")]);
    let results = rig.app.study.results.as_mut().unwrap();
    let full = results.models().position(|model| model.title == "full lda");
    results.selected = full.unwrap();
    rig.press(Enter);

    let Some(Request::Upload(UploadOrder::Chosen(models))) = rig.asked.last() else {
        panic!("{}", rig.screen())
    };
    let lab = Lab::open(rig.lab().folder()).unwrap();
    let inputs = lab.model(&models[0].model).unwrap().model.inputs;
    let names = Vec::from_iter(inputs.iter().map(|input| input.name.as_str()));
    assert_eq!(names, ["humidity"]);
}
