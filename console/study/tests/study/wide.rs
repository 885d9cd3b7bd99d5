//! Recordings with far more channels than a model can try together.

use tacit_learn::Scheme;
use tacit_recording::Recording;

use crate::room::{
    ROWS, channel, of_channels, only_lda, recommended, result, study, train, visits,
};

const NOISE_CHANNELS: usize = 200;

/// Noise, and last of all a light that follows the label.
fn light_among_noise() -> Recording {
    let presence = visits(0);
    let mut random = fastrand::Rng::with_seed(3);
    let noise = |number| channel(&format!("Noise{number}"), (0..ROWS).map(|_| random.f64()));
    let mut channels = Vec::from_iter((0..NOISE_CHANNELS).map(noise));
    let lux = |&is_there: &bool| 300.0 * f64::from(is_there) + 100.0 * random.f64();
    channels.push(channel("Light", presence.iter().map(lux)));
    of_channels(0, &presence, channels)
}

#[test]
fn training_finds_the_one_channel_that_tells_and_warns_of_it() {
    let nodes = train(&light_among_noise(), &only_lda(&[Scheme::OnChange]));
    assert_eq!(recommended(&nodes[0]).channels, ["Light"]);
    let warnings = nodes[0]
        .notes
        .iter()
        .filter(|note| note.contains("gives the label away"));
    assert_eq!(warnings.count(), 1);
}

#[test]
fn the_sink_finds_it_too_and_says_that_it_left_others_out() {
    let study = study(&light_among_noise(), &only_lda(&[Scheme::Full]));
    let score = &result(&study, "full lda").score;
    assert!(score.macro_f1.min(score.deciding_f1()) > 0.99, "{score:?}");
    assert!(
        study
            .notes
            .iter()
            .any(|note| note.starts_with("Of the 201 channels"))
    );
}
