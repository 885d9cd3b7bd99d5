//! The manual's walk with a board works as it is written.

// The console's tests use the rest of it.
#[allow(dead_code)]
#[path = "../../../../console/tests/common/walk.rs"]
mod walk;

use std::path::Path;
use std::thread;
use std::time::Duration;

use tacit_board::{Board, Port, Server};
use walk::{Figures, Walk};

use crate::images::{self, Loader};

const REAL_TIME: f64 = 1.0;
const SAMPLES_PER_LABEL: u64 = 4;

#[test]
fn the_walk_with_a_board() {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/walks/board.md");
    let tacit = Path::new(env!("CARGO_BIN_EXE_tacit-board")).with_file_name("tacit");
    let old_image = images::with_loader(images::clusters(16), Loader::Optiboot);
    let server = Server::start(Board::new(&old_image), REAL_TIME).unwrap();
    let own_words = [("/dev/ttyACM0", server.path(Port::Usb))];
    let mut walk = Walk::start(&page, &tacit, Figures::Live, &own_words);

    walk.go_up_to("tacit label room empty");
    for class in ["empty", "occupied"].repeat(3) {
        server.board().room.set_occupied(class == "occupied");
        wait_for_samples(&walk, 2);
        walk.run(&format!("tacit label room {class}"));
        wait_for_samples(&walk, SAMPLES_PER_LABEL);
        walk.run("tacit label room --unwatch");
    }
    walk.finish();
}

fn wait_for_samples(walk: &Walk, count: u64) {
    let streamed = || {
        let nodes: serde_json::Value = walk.run("tacit node --json").parse().unwrap();
        assert_eq!(nodes[0]["state"], "streaming");
        nodes[0]["traffic"]["streamed"].as_u64().unwrap()
    };
    let enough = streamed() + count;
    while streamed() < enough {
        thread::sleep(Duration::from_millis(200));
    }
}
