//! Single lines and messages from other people's boards.

use tacit_recording::{NamedValue, payload_values};

fn brief(values: &[NamedValue]) -> String {
    let describe = |value: &NamedValue| format!("{}={}{}", value.name, value.value, value.unit);
    values.iter().map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn lines_from_sketches() {
    let lines = [
        ("21.5,40\r", "value1=21.5 value2=40"),
        ("-1\t2e3\tnan\t", "value1=-1 value2=2000 value3=NaN"),
        ("1 2 3", "value1=1 value2=2 value3=3"),
        ("1,,3", "value1=1 value3=3"),
        ("a:1,b:-2", "a=1 b=-2"),
        ("T: 21 H: 40", "T=21 H=40"),
        (
            "Humidity: 40.00%  Temperature: 21.50°C 70.70°F  Heat index: 20.8°C 69.4°F",
            "Humidity=40% Temperature=21.5°C Heat index=20.8°C",
        ),
        ("Approx. Altitude = 112.3 m", "Approx. Altitude=112.3m"),
        (
            "Acceleration X: 0.1, Y: -0.2, Z: 9.8 m/s^2",
            "Acceleration X=0.1 Acceleration Y=-0.2 Acceleration Z=9.8m/s^2",
        ),
        ("dht: temp=21.5 door=open", "dht.temp=21.5 dht.door=1"),
        ("acc:1.5,2,-3", "acc.1=1.5 acc.2=2 acc.3=-3"),
        ("2 sensors found", ""),
        ("IP address: 192.168.1.5", ""),
        ("MAC: 24:6F:28:AA:10:01", ""),
        ("load:0x3fff0030,len:1184", ""),
        ("ets Jul 29 2019 12:21:46", ""),
        ("", ""),
    ];
    for (line, values) in lines {
        assert_eq!(brief(&payload_values(line)), values, "{line}");
    }
}

#[test]
fn json_objects() {
    let payload = r#"{"Time":"2026-03-14T12:58:00","AM2301":{"Temperature":21.5},
        "contact":true,"state":"OFF","a":[1,null],"t":NaN}"#;
    assert_eq!(
        brief(&payload_values(payload)),
        "AM2301.Temperature=21.5 contact=1 state=0 a.1=1 a.2=NaN t=NaN"
    );
    let deep = "{\"a\":".repeat(40) + "1" + &"}".repeat(40);
    for payload in ["{\"a\":", &deep] {
        assert_eq!(payload_values(payload), []);
    }
}
