//! Devices without our firmware that run a model by themselves, and so are quiet nodes.

use tacit_lab::{Event, names};
use tacit_learn::heartbeat_bound;
use tacit_protocol::Label;
use tacit_protocol::uplink::Answer;
use tacit_recording::OwnLabel;
use tacit_recording::time::LabTime;

use super::NodeContext;
use super::trouble::no_reading_from;
use crate::effect::Route;
use crate::peer::LastAnswer;
use crate::view::Traffic;

impl NodeContext<'_> {
    pub fn hear_own_label(&mut self, route: Route, mut label: OwnLabel, arrived: LabTime) {
        label.class = label.class.as_deref().map(names::sanitise);
        label.failed_sensor = label.failed_sensor.as_deref().map(names::sanitise);
        self.note_heard(route, arrived);

        let event = match &self.peer.own_label {
            None => {
                self.leave_model_to_device();
                Event::First
            }
            Some(last) if last.class != label.class => Event::Change,
            Some(last) if last.failed_sensor != label.failed_sensor => Event::Change,
            Some(_) => Event::Heartbeat,
        };
        let traffic = &mut self.peer.traffic;
        traffic.sampled += u64::from(label.samples);
        match event {
            Event::Heartbeat => traffic.heartbeats += 1,
            _ => traffic.changes += 1,
        }

        let answer = LastAnswer {
            // Its model is not the lab's, so its classes have names and no numbers.
            answer: Answer::of(Label::NONE),
            class: label.class.as_deref().map(Into::into),
            heard: arrived,
            fresh_until: arrived + heartbeat_bound(label.heartbeat),
        };
        self.believe(Some(answer), arrived);
        let trouble = label.failed_sensor.as_deref().map(no_reading_from);
        self.log(event, arrived, trouble.unwrap_or_default());
        self.peer.own_label = Some(label);
    }

    /// Counts afresh, as under any new program.
    fn leave_model_to_device(&mut self) {
        self.peer.program = None;
        self.peer.foreign_model = None;
        self.peer.contribution = None;
        self.peer.traffic = Traffic::starting_at(self.now.lab);
    }
}
