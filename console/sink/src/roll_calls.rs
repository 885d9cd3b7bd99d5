//! Asking who is there, ever less often, on each link where nobody has spoken yet.

use std::collections::HashMap;

use tacit_lab::time::RealTime;
use tacit_protocol::BoardId;
use tacit_protocol::downlink::Query;
use tacit_protocol::packet::{self, Recipient};
use tacit_recording::time::{Length, MINUTE, SECOND};

use crate::effect::{Effect, LinkId, Route};

#[derive(Default)]
pub struct RollCalls(HashMap<LinkId, RollCall>);

struct RollCall {
    due: RealTime,
    next_wait: Length,
}

impl RollCalls {
    pub fn begin(&mut self, link: LinkId, now: RealTime) {
        let call = RollCall {
            due: now,
            next_wait: SECOND,
        };
        self.0.insert(link, call);
    }

    pub fn end(&mut self, link: LinkId) {
        self.0.remove(&link);
    }

    pub fn send_due(&mut self, now: RealTime, effects: &mut Vec<Effect>) {
        for (&link, call) in self.0.iter_mut().filter(|(_, call)| call.due <= now) {
            call.due = now + call.next_wait;
            call.next_wait = (call.next_wait * 2).min(MINUTE);
            let everyone = Recipient {
                node: BoardId::UNNAMED,
            };
            let query = packet::encode(&everyone, &Query { report: true });
            effects.push(Effect::Send(Route::whole_link(link), query));
        }
    }
}
