//! TLS, passwords and the example's access rules.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use tacit_link::bridge::Pass;
use tacit_link::mqtt::secrets;
use tacit_sink::NodeState;

use crate::common::broker::Mosquitto;
use crate::common::{Scratch, words};
use crate::{assert_contains, public_text, start_stand_ins, wait_for_nodes};

const PASSWORD: &str = "horse-battery";

/// Runs a command line in the broker's folder.
fn run_tool(broker: &Mosquitto, line: &str) {
    let mut words = line.split(' ');
    let output = Command::new(words.next().unwrap())
        .args(words)
        .current_dir(broker.path(""))
        .output()
        .unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{line}: {complaint}");
}

/// The file `passwords`, with the users `console` and `device`.
fn make_logins(broker: &Mosquitto) {
    run_tool(
        broker,
        &format!("mosquitto_passwd -c -b passwords console {PASSWORD}"),
    );
    run_tool(
        broker,
        &format!("mosquitto_passwd -b passwords device {PASSWORD}"),
    );
}

/// Two authorities, `ca.crt` and `other.crt`, and the broker's certificate, signed by the first.
fn make_certificates(broker: &Mosquitto) {
    let request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
    for subject in [
        "/CN=lab -keyout ca.key -out ca.crt",
        "/CN=other -keyout other.key -out other.crt",
        "/CN=broker -keyout key -out crt -CA ca.crt -CAkey ca.key \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ] {
        run_tool(broker, &format!("{request} -subj {subject}"));
    }
}

/// Gives all that the command printed, as an error if it failed.
fn run_with_password(mut command: Command, password: &str) -> Result<String, String> {
    let output = command
        .env("TACIT_MQTT_PASSWORD", password)
        .env("TACIT_DEVICE_PASSWORD", password)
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
        make_certificates(broker);
        make_logins(broker);
        "certfile crt\nkeyfile key\npassword_file passwords\n".to_owned()
    });
    let url = broker.url().replace("mqtt:", "mqtts:");
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    let refusal_of = |url: &str| scratch.error(&["link", "add", "--mqtt", url]);
    let log_in = |url: &str, authority: &str, password: &str| {
        let mut command = scratch.command(&["link", "add", "--mqtt", url]);
        command.args(["--mqtt-user", "console"]);
        command.arg("--mqtt-ca").arg(broker.path(authority));
        run_with_password(command, password)
    };

    assert_contains(&refusal_of(&url), "--mqtt-ca");
    assert_contains(&refusal_of(&broker.url()), "mqtts://");
    let wrong_authority = log_in(&url, "other.crt", PASSWORD).unwrap_err();
    assert_contains(&wrong_authority, "trusted authority");
    let key_for_certificate = log_in(&url, "ca.key", PASSWORD).unwrap_err();
    assert_contains(&key_for_certificate, "no certificate");
    let url_by_name = url.replace("127.0.0.1", "localhost");
    let wrong_name = log_in(&url_by_name, "ca.crt", PASSWORD).unwrap_err();
    assert_contains(&wrong_name, "subjectAltName");

    let url_with_login = url.replace("//", &format!("//console:{PASSWORD}@"));
    let mut shown = refusal_of(&url_with_login);
    shown += &log_in(&url, "ca.crt", PASSWORD).unwrap();
    // A mistyped password does not replace the one that works.
    let wrong_password = log_in(&url, "ca.crt", "wrong").unwrap_err();
    assert_contains(&wrong_password, "refused the login");

    let collector = scratch.collect(&[]);
    let stand_ins = start_stand_ins(&scratch, &url, "--live --period 50ms");
    wait_for_nodes(&scratch, 4, NodeState::Streaming);
    shown += &scratch.run(&["status", "--json"]);
    shown += &scratch.run(&["link", "--json"]);
    scratch.run(&["stop"]);
    shown += &collector.printed();
    shown += &stand_ins.printed();
    shown += &public_text(&scratch.folder());

    let key_file = scratch.folder().join(".tacit/mqtt.key");
    let key = fs::read_to_string(&key_file).unwrap();
    assert!(!shown.contains(PASSWORD));
    assert!(!shown.contains(key.trim()));
    assert_eq!(key_file.metadata().unwrap().permissions().mode() & 0o077, 0);

    // The lab still opens and collects without its certificate.
    fs::remove_file(broker.path("ca.crt")).unwrap();
    let _collector = scratch.collect(&[]);
    scratch.wait_until("the reason", |now| {
        now.alerts.iter().any(|alert| alert.contains("ca.crt"))
    });
}

#[test]
fn the_examples_access_rules_let_a_bridge_and_a_console_work() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/mosquitto");
    let broker = Mosquitto::start_with(|broker| {
        make_logins(broker);
        fs::copy(examples.join("tacit.acl"), broker.path("tacit.acl")).unwrap();
        fs::read_to_string(examples.join("tacit.conf"))
            .unwrap()
            .replace("/etc/mosquitto/", "")
            .replace("\nlistener 1883\n", "\n")
    });
    let url = broker.url();
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    let anonymous = scratch.error(&["link", "add", "--mqtt", &url]);
    assert_contains(&anonymous, "refused the login");

    let mut provision = scratch.command(&["provision", "--bridge", "pass", "--mqtt", &url]);
    provision.args(["--mqtt-user", "console", "--device-user", "device"]);
    run_with_password(provision, PASSWORD).unwrap();

    let _node = scratch.sim("port", &["--live", "--nodes", "1", "--period", "50ms"]);
    let _bridge = scratch.spawn(&["bridge", "pass", "--serial", "port"]);
    let _collector = scratch.collect(&[]);
    wait_for_nodes(&scratch, 1, NodeState::Streaming);
}

#[test]
fn a_login_that_tls_protects_is_not_sent_without_it_unasked() {
    let broker = Mosquitto::start_with(|broker| {
        make_certificates(broker);
        make_logins(broker);
        "certfile crt\nkeyfile key\npassword_file passwords\n".to_owned()
    });
    let plain = broker.url();
    let url = plain.replace("mqtt:", "mqtts:");
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    let run = |line: &str| run_with_password(scratch.command(&words(line)), PASSWORD);
    let login_in = |file: &str| Pass::read(&scratch.path(file)).unwrap().broker;
    let authority = broker.path("ca.crt");
    let authority = authority.display();
    run(&format!(
        "link add --mqtt {url} --mqtt-user console --mqtt-ca {authority}"
    ))
    .unwrap();

    let bridge = run(&format!("provision --bridge plain.pass --via {plain}"));
    assert_contains(&bridge.unwrap_err(), "--device-user");
    assert!(!scratch.path("plain.pass").exists());
    let board = run("provision no-port --wifi Lab --via mqtt://broker.test");
    assert_contains(&board.unwrap_err(), "--device-user");
    let mistyped = run(&format!("link add --mqtt {plain} --mqtt-user console"));
    assert_contains(&mistyped.unwrap_err(), &format!("tacit link remove {url}"));

    run("provision --bridge tls.pass").unwrap();
    assert_eq!(login_in("tls.pass").password.as_deref(), Some(PASSWORD));
    run(&format!(
        "provision --bridge named.pass --via {plain} --device-user console"
    ))
    .unwrap();
    assert_eq!(login_in("named.pass").password.as_deref(), Some(PASSWORD));
    run(&format!(
        "provision --bridge open.pass --via {plain} --device-user="
    ))
    .unwrap();
    let open = login_in("open.pass");
    assert_eq!((open.user, open.password), (None, None));

    let stored = secrets::password(&scratch.lab(), &plain.parse().unwrap(), "console");
    assert_eq!(stored.unwrap(), None);
}

#[test]
fn a_login_that_never_left_the_machine_is_given_to_no_device_on_the_network() {
    let broker = Mosquitto::start_with(|broker| {
        make_logins(broker);
        "password_file passwords\n".to_owned()
    });
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    let login = format!("--mqtt {} --mqtt-user console", broker.url());
    for device in ["--bridge pass", "no-port --wifi Lab"] {
        let line = format!("provision {device} {login} --via mqtt://broker.test");
        let refusal = run_with_password(scratch.command(&words(&line)), PASSWORD);
        assert_contains(&refusal.unwrap_err(), "--device-user");
    }
}
