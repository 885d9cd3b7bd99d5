//! Heartbeats, lost packets and Shewhart's thresholds.

use tacit_learn::Scheme;
use tacit_node::shewhart::entry;
use tacit_protocol::program::ProgramKind;
use tacit_recording::time::Length;
use tacit_study::{Deployment, Error, Options, SchemeResult};

use crate::room::{
    ON_CHANGE_PACKETS, ROWS, only_lda, recording, result, shewhart, study, train_zones, visits,
};

#[test]
fn a_quiet_node_sends_one_heartbeat_an_hour_and_none_across_a_gap() {
    let mut room = recording(&[visits(0)]);
    let options = shewhart("1000");
    let traffic = study(&room, &options).results[0].cost.traffic;
    assert_eq!(traffic.packets, 1);
    assert_eq!(traffic.heartbeats, 97);
    assert_eq!(traffic.acknowledgements, 98);

    let gap = Length::days(7);
    for time in &mut room.nodes[0].times[ROWS / 2..] {
        *time += gap;
    }
    for span in &mut room.zones[0].spans[ROWS / 2..] {
        span.start += gap;
        span.end += gap;
    }
    assert_eq!(study(&room, &options).results[0].cost.traffic, traffic);
}

fn with_loss(scheme: Scheme, loss: f64) -> SchemeResult {
    let options = Options {
        loss,
        ..only_lda(&[scheme])
    };
    study(&recording(&[visits(0)]), &options).results.remove(0)
}

#[test]
fn loss_costs_retries_where_changes_are_acknowledged() {
    let clean = with_loss(Scheme::OnChange, 0.0);
    assert_eq!(clean.cost.traffic.retries, 0);
    assert_eq!(clean.cost.traffic.lost, 0);

    let lossy = with_loss(Scheme::OnChange, 0.3);
    assert_eq!(lossy.cost.traffic.packets, clean.cost.traffic.packets);
    // A packet and its acknowledgement both get through 49 times in 100, so each takes about two
    // tries.
    let tries = lossy.cost.traffic.sent() as f64 / clean.cost.traffic.sent() as f64;
    assert!((1.7..2.4).contains(&tries), "{tries}");
    assert!(lossy.cost.battery_days < clean.cost.battery_days);
    assert!(lossy.score.accuracy > clean.score.accuracy - 0.002);
}

#[test]
fn loss_costs_time_where_samples_are_not_acknowledged() {
    let clean = with_loss(Scheme::Full, 0.0);
    let lossy = with_loss(Scheme::Full, 0.3);

    let lost_share = lossy.cost.traffic.lost as f64 / lossy.cost.traffic.sent() as f64;
    assert!((0.26..0.34).contains(&lost_share), "{lost_share}");
    assert!(lossy.score.worst_delay_s > clean.score.worst_delay_s);
}

#[test]
fn thresholds_go_by_order_or_by_name() {
    let room = recording(&[visits(0), visits(20)]);
    let first_result = |thresholds| study(&room, &shewhart(thresholds)).results.remove(0);

    let by_order = first_result("5, 5, 50");
    assert_eq!(by_order.thresholds_text(), "Temp=5,Humidity=5,Light=50");
    assert_eq!(by_order.cost.traffic.packets, 2 * ON_CHANGE_PACKETS);

    let by_name = first_result("light=50");
    assert_eq!(by_name.cost.traffic.packets, 2 * ON_CHANGE_PACKETS);

    let of_second_node = first_result("S2.Light=50");
    assert_eq!(of_second_node.nodes[0].cost.traffic.packets, 1);
}

#[test]
fn thresholds_that_fit_no_channels_are_refused() {
    let room = recording(&[visits(0), visits(20)]);
    let error =
        |thresholds| tacit_study::study(&room, &shewhart(thresholds), &|_| true).unwrap_err();

    assert!(matches!(
        error("1,2"),
        Error::ThresholdCount { given: 2, .. }
    ));
    assert!(matches!(
        error("Sound=1"),
        Error::ThresholdName(cause) if cause.to_string().contains("Sound")
    ));
}

#[test]
fn thresholds_reach_the_node_in_steps_of_its_scale() {
    let zones = train_zones(&recording(&[visits(0), visits(20)]), &shewhart("light=50"));
    let Deployment::Zone(zone) = &zones[1].candidates[0].deployment else {
        panic!("the model runs at the sink");
    };
    assert_eq!(zone.member_names(), ["S2"]);
    let model = &zone.members[0].program;

    let steps = (50.0 / model.inputs[2].encoding.resolution()).round() as u16;
    let mut program = ProgramKind::Shewhart.header().to_vec();
    program.extend(entry(1, u16::MAX));
    program.extend(entry(2, u16::MAX));
    program.extend(entry(3, steps));
    assert_eq!(model.program, program);
}

#[test]
fn shewhart_is_loosened_to_the_packets_of_the_node_models() {
    let options = Options {
        schemes: vec![Scheme::Shewhart, Scheme::OnChange],
        ..shewhart("0.1,0.1,1")
    };
    let study = study(&recording(&[visits(0)]), &options);
    let packets = |title| result(&study, title).cost.traffic.packets;

    let loosened = result(&study, "shewhart as on-change lda");
    assert_eq!(loosened.equal_packets_to.as_deref(), Some("on-change lda"));
    assert!(
        loosened
            .cost
            .traffic
            .packets
            .abs_diff(packets("on-change lda"))
            < 5
    );
    assert!(packets("shewhart 1 lda") > 10 * packets("on-change lda"));
}
