//! Alerts that need no model, through the real node and sink.

use tacit_lab::AlertKind;
use tacit_learn::{Kind, Recipe, SavedModel, Scheme};
use tacit_protocol::MISSING;
use tacit_recording::time::{HOUR, MINUTE};
use tacit_recording::{Dataset, NamedValue};
use tacit_sink::Sink;

use crate::bench::{Bench, Console};
use crate::office::{self, MONDAY, Moment, PERIOD, moments, with};

/// A node that streams the office's two channels.
struct Node {
    bench: Bench,
    model: SavedModel,
}

impl Node {
    fn new() -> Self {
        let first = office::recording(&moments(0..2, None));
        let (dataset, _) = Dataset::of_node(&first, &first.nodes[0]).unwrap();
        let recipe = Recipe::new(Kind::Lda, Scheme::OnChange);
        let model = tacit_learn::train(&dataset, &recipe).unwrap();
        let mut bench = Bench::new(&model, MONDAY - MINUTE);
        bench.console.settings().period = PERIOD;
        bench.ask_for_report();
        Self { bench, model }
    }

    fn play(&mut self, moments: &[Moment]) {
        for moment in moments {
            let inputs = self.model.inputs.iter();
            let values = inputs.zip([moment.light, moment.temperature]);
            let readings = values.map(|(input, value)| input.encoding.reading(value));
            self.bench.sample(moment.time, &Vec::from_iter(readings));
            self.bench.console.with_sink(Sink::check_overdue);
        }
    }

    fn alerts(&mut self) -> Vec<(AlertKind, Option<&str>)> {
        alerts(&mut self.bench.console)
    }
}

fn alerts(console: &mut Console) -> Vec<(AlertKind, Option<&str>)> {
    let alerts = console.entry().alerts.iter();
    alerts
        .map(|alert| (alert.kind, alert.channel.as_deref()))
        .collect()
}

fn restart(console: &mut Console) {
    console.sink = Sink::new(&console.roster, 1);
    console.with_sink(Sink::check_overdue);
}

#[test]
fn a_noisy_sensor_is_stuck_within_hours_and_a_light_may_rest_all_night() {
    let mut node = Node::new();
    node.play(&moments(0..2, None));
    assert_eq!(node.alerts(), []);

    let stuck = with(moments(2..3, None), |moment| moment.temperature = 21.11);
    node.play(&stuck[..30]);
    assert_eq!(node.alerts(), [(AlertKind::Stuck, Some("temperature"))]);
    assert_eq!(node.bench.console.entry().alerts[0].since, stuck[0].time);

    restart(&mut node.bench.console);
    node.bench.ask_for_report();
    node.play(&stuck[30..]);
    assert_eq!(node.alerts(), [(AlertKind::Stuck, Some("temperature"))]);
    node.play(&moments(3..4, None)[..2]);
    assert_eq!(node.alerts(), []);
}

#[test]
fn a_sensor_is_dead_only_if_it_stays_away_whether_the_node_streams_or_not() {
    for is_quiet in [false, true] {
        let mut node = Node::new();
        if is_quiet {
            node.bench.upload(&node.model.clone());
        }
        let day = moments(0..1, None);
        let dead = with(day.clone(), |moment| moment.temperature = f64::NAN);
        node.play(&day[1..10]);
        node.play(&dead[10..18]);
        node.play(&day[18..20]);
        assert_eq!(node.alerts(), []);

        node.play(&dead[20..40]);
        assert_eq!(node.alerts(), [(AlertKind::Fault, Some("temperature"))]);
        node.play(&day[40..43]);
        assert_eq!(node.alerts(), []);
    }
}

#[test]
fn a_node_that_died_while_nothing_collected_is_missed() {
    let mut node = Node::new();
    let console = &mut node.bench.console;
    restart(console);
    for (hours, expected) in [(1, 0), (1, 0), (1, 1)] {
        console.now += HOUR * hours;
        console.with_sink(Sink::check_overdue);
        assert_eq!(alerts(console).len(), expected);
    }
    assert_eq!(alerts(console), [(AlertKind::Stale, None)]);

    console.entry().retired = true;
    console.with_sink(Sink::roster_changed);
    assert_eq!(alerts(console), []);
}

#[test]
fn a_node_that_loses_every_third_packet_is_reported_until_it_stops() {
    let mut node = Node::new();
    let day = moments(0..1, None);
    for three in day[..45].chunks(3) {
        node.bench.sample_unheard(three[0].time, &[MISSING + 1; 2]);
        node.play(&three[1..]);
    }
    assert_eq!(node.alerts(), [(AlertKind::Loss, None)]);
    node.play(&day[45..120]);
    assert_eq!(node.alerts(), []);
}

#[test]
fn a_device_s_null_is_a_fault_and_a_channel_that_it_leaves_out_is_none() {
    let value = |name: &str, value| NamedValue {
        name: name.to_owned(),
        unit: String::new(),
        value,
    };
    let mut console = Console::new(MONDAY);
    console.hear_values(MONDAY, &[value("lux", 3.0), value("button", 1.0)]);
    for minute in 1..20 {
        console.hear_values(MONDAY + MINUTE * minute, &[value("lux", f64::NAN)]);
    }
    assert_eq!(alerts(&mut console), [(AlertKind::Fault, Some("lux"))]);
}
