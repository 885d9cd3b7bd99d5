//! Files past the stated limits are refused by name, and those just within them are read.

use std::io::Write;

use flate2::write::GzEncoder;
use tacit_recording::limits;
use tacit_recording::time::Length;

use crate::{every, refusal, with};

#[test]
fn each_limit_is_named() {
    let nested =
        |levels: usize| format!("{}1{}\n", "{\"a\":".repeat(levels), "}".repeat(levels)).repeat(2);
    let wide = |columns: usize| format!("{}\n", vec!["1.5"; columns].join(",")).repeat(2);
    let mut bomb = GzEncoder::new(Vec::new(), flate2::Compression::default());
    bomb.write_all("0,0\n".repeat(1 << 18).as_bytes()).unwrap();
    let causes = [
        (
            format!("a\n1\n{}", "1".repeat(limits::LINE + 1)).into_bytes(),
            "line 3 is longer than the limit of 1 MiB",
        ),
        (wide(limits::COLUMNS + 1).into(), "4096 columns"),
        (nested(limits::NESTING + 1).into(), "32 levels"),
        (nested(100_000).into(), "32 levels"),
        ("[".repeat(100_000).into(), "32 levels"),
        (
            (0..5000)
                .map(|key| format!("{{\"k{key}\":1}}\n"))
                .collect::<String>()
                .into(),
            "limit",
        ),
        (
            (0..30_000)
                .fold("node,t\n".to_owned(), |text, node| {
                    text + &format!("n{node},1.5\n")
                })
                .into(),
            "20000 nodes",
        ),
        (bomb.finish().unwrap().repeat(1000), "200 times its size"),
    ];
    for (bytes, cause) in causes {
        let message = refusal(&bytes, &every(Length(1000)));
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(
        with(wide(limits::COLUMNS), &every(Length(1000))).0.nodes[0]
            .channels
            .len(),
        limits::COLUMNS
    );
    assert_eq!(
        with(nested(limits::NESTING), &every(Length(1000))).0.nodes[0]
            .times
            .len(),
        2
    );
}
