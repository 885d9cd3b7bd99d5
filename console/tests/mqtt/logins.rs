//! TLS, passwords and the example's access rules.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use tacit_sink::NodeState;

use crate::common::Scratch;
use crate::common::broker::Mosquitto;
use crate::{open_files, sim, wait_for_nodes};

const PASSWORD: &str = "horse-battery";

fn tool(broker: &Mosquitto, line: &str) {
    let mut words = line.split(' ');
    let output = Command::new(words.next().unwrap())
        .args(words)
        .current_dir(broker.path(""))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{line}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
}

fn with_logins(broker: &Mosquitto) -> &'static str {
    tool(
        broker,
        &format!("mosquitto_passwd -c -b passwords console {PASSWORD}"),
    );
    tool(
        broker,
        &format!("mosquitto_passwd -b passwords device {PASSWORD}"),
    );
    "password_file passwords\n"
}

/// Gives all that it printed.
fn with_password(scratch: &Scratch, password: &str, args: &[&str]) -> Result<String, String> {
    let mut command = scratch.command(args);
    let output = command
        .envs([
            ("TACIT_MQTT_PASSWORD", password),
            ("TACIT_DEVICE_PASSWORD", password),
        ])
        .output()
        .unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() {
        Ok(printed)
    } else {
        Err(printed)
    }
}

#[test]
fn tls_checks_the_authority_and_the_name_and_no_secret_shows() {
    let broker = Mosquitto::start_with(|broker| {
        let new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
        tool(
            broker,
            &format!("{new} -subj /CN=lab -keyout ca.key -out ca.crt"),
        );
        tool(
            broker,
            &format!("{new} -subj /CN=other -keyout other.key -out other.crt"),
        );
        let extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        tool(
            broker,
            &format!(
                "{new} -subj /CN=broker -keyout key -out crt -CA ca.crt -CAkey ca.key {extensions}"
            ),
        );
        format!("certfile crt\nkeyfile key\n{}", with_logins(broker))
    });
    let (scratch, url) = (Scratch::new(), broker.url().replace("mqtt:", "mqtts:"));
    scratch.run(&["init"]);
    let add = |url: &str, authority: &str, password: &str| {
        let ca = broker.path(authority);
        let args = [
            "link",
            "add",
            "--mqtt",
            url,
            "--mqtt-user",
            "console",
            "--mqtt-ca",
            ca.to_str().unwrap(),
        ];
        with_password(&scratch, password, &args)
    };
    assert!(
        scratch
            .error(&["link", "add", "--mqtt", &url])
            .contains("--mqtt-ca")
    );
    assert!(
        scratch
            .error(&["link", "add", "--mqtt", &broker.url()])
            .contains("mqtts://")
    );
    assert!(
        add(&url, "other.crt", PASSWORD)
            .unwrap_err()
            .contains("trusted authority")
    );
    assert!(
        add(&url, "ca.key", PASSWORD)
            .unwrap_err()
            .contains("no certificate")
    );
    assert!(
        add(&url.replace("127.0.0.1", "localhost"), "ca.crt", PASSWORD)
            .unwrap_err()
            .contains("subjectAltName")
    );
    let mut shown = scratch.error(&[
        "link",
        "add",
        "--mqtt",
        &url.replace("//", &format!("//console:{PASSWORD}@")),
    ]);
    shown += &add(&url, "ca.crt", PASSWORD).unwrap();
    // A mistyped password does not replace the one that works.
    assert!(
        add(&url, "ca.crt", "wrong")
            .unwrap_err()
            .contains("refused the login")
    );

    let (collector, stand_ins) = (
        scratch.collect(&[]),
        sim(&scratch, &url, &["--live", "--period", "50ms"]),
    );
    wait_for_nodes(&scratch, 4, NodeState::Streaming);
    shown += &(scratch.run(&["status", "--json"]) + &scratch.run(&["link", "--json"]));
    scratch.run(&["stop"]);
    shown += &(collector.printed() + &stand_ins.printed() + &open_files(&scratch.folder()));
    let key = scratch.folder().join(".tacit/mqtt.key");
    assert!(!shown.contains(PASSWORD) && !shown.contains(fs::read_to_string(&key).unwrap().trim()));
    assert_eq!(key.metadata().unwrap().permissions().mode() & 0o077, 0);

    // The lab still opens and collects without its certificate.
    fs::remove_file(broker.path("ca.crt")).unwrap();
    let _collector = scratch.collect(&[]);
    scratch.wait_until("the reason", |now| {
        now.alerts.iter().any(|alert| alert.contains("ca.crt"))
    });
}

#[test]
fn the_examples_access_rules_let_a_bridge_and_a_console_work() {
    let examples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/mosquitto");
    let broker = Mosquitto::start_with(|broker| {
        with_logins(broker);
        fs::copy(examples.join("tacit.acl"), broker.path("tacit.acl")).unwrap();
        let example = fs::read_to_string(examples.join("tacit.conf")).unwrap();
        example
            .replace("/etc/mosquitto/", "")
            .replace("\nlistener 1883\n", "\n")
    });
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    assert!(
        scratch
            .error(&["link", "add", "--mqtt", &broker.url()])
            .contains("refused the login")
    );
    let login = [
        "--mqtt",
        &broker.url(),
        "--mqtt-user",
        "console",
        "--device-user",
        "device",
    ];
    with_password(
        &scratch,
        PASSWORD,
        &[&["provision", "--bridge", "pass"], &login[..]].concat(),
    )
    .unwrap();
    let _node = scratch.sim("port", &["--live", "--nodes", "1", "--period", "50ms"]);
    let (_bridge, _collector) = (
        scratch.spawn(&["bridge", "pass", "--serial", "port"]),
        scratch.collect(&[]),
    );
    wait_for_nodes(&scratch, 1, NodeState::Streaming);
}
