//! Devices without our firmware as a zone's members.

use tacit_learn::Scheme;
use tacit_recording::NamedValue;
use tacit_sink::{Arrived, LinkId, NodeState, Route};

use super::models::{self, BRIGHT, DARK, PERIOD};
use super::rig::{DOOR, Rig, SILENCE, WINDOW};

/// Their positions, after the rig's boards.
const DEVICES: [usize; 2] = [3, 4];

/// Each of the `devices` publishes its light, for two periods.
fn publish(rig: &mut Rig, devices: &[usize], light: f64) {
    let values = [NamedValue {
        name: "light".into(),
        unit: "lx".into(),
        value: light,
    }];
    for _ in 0..2 {
        for device in devices {
            let name = format!("device-{device}");
            let route = Route {
                link: LinkId(1),
                address: name.as_str().into(),
            };
            rig.with_sink(|sink, context| {
                sink.hear_values(
                    context,
                    route,
                    &tacit_recording::Sample::new(&name, values.to_vec()),
                    Arrived::at(context.now.lab),
                );
            });
        }
        rig.pass(PERIOD);
    }
}

#[test]
fn the_console_runs_the_program_of_a_device_that_is_a_member_or_idle() {
    let schemes = [Scheme::Full, Scheme::Shewhart].map(models::at_sink);
    for model in [models::fused(20.0)].into_iter().chain(schemes) {
        let [member, idle] = DEVICES;
        let mut rig = Rig::new(0);
        publish(&mut rig, &DEVICES, DARK.into());
        rig.upload(&model, &[WINDOW]);
        let programs = model.node_models();
        rig.upload_one(member, &programs[DOOR]);
        rig.upload_one(idle, programs.last().unwrap());
        publish(&mut rig, &DEVICES, DARK.into());
        assert_eq!(rig.says(), "empty", "{}", model.id);
        assert_eq!(rig.node(idle).state, NodeState::Idle);

        // The window is still dark, so only the device can have tipped the balance.
        publish(&mut rig, &DEVICES, f64::from(BRIGHT) + 100.0);
        assert_eq!(rig.says(), "occupied", "{}", model.id);

        publish(&mut rig, &DEVICES, f64::NAN);
        let faulty = "empty, without device-3 (faulty): expect F1 0.70 at best";
        assert_eq!(rig.says(), faulty, "{}", model.id);

        publish(&mut rig, &DEVICES, DARK.into());
        assert_eq!(rig.says(), "empty", "{}", model.id);
        rig.pass(SILENCE);
        let stale = "empty, without device-3 (stale): expect F1 0.70 at best";
        assert_eq!(rig.says(), stale, "{}", model.id);
    }
}
