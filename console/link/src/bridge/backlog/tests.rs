//! The backlog through power cuts and restarts.

use super::segment::CAPACITY;
use super::*;

fn read_all(backlog: &mut Backlog) -> Vec<WaitingPacket> {
    let mut packets = Vec::new();
    let mut index = 0;
    while let Some(waiting) = backlog.read(index, Length::ZERO).unwrap() {
        index = waiting.index + 1;
        packets.push(waiting);
    }
    packets
}

#[test]
fn only_one_bridge_can_use_a_backlog() {
    let folder = tempfile::tempdir().unwrap();
    let _first = Backlog::open(folder.path(), Lifetime::Durable).unwrap();
    let second = Backlog::load(folder.path(), Lifetime::Durable, None);
    assert!(matches!(second, Err(BacklogError::InUse)));
}

#[test]
fn a_torn_record_costs_only_itself_and_its_index_is_not_used_again() {
    let folder = tempfile::tempdir().unwrap();
    let mut backlog = Backlog::open(folder.path(), Lifetime::Durable).unwrap();
    for content in 0..4 {
        backlog.push(Heard::Timeless, "port", &[content]).unwrap();
    }
    let id = backlog.id;
    drop(backlog);

    // The second record loses a bit, and the fourth its last byte.
    let file = folder.path().join("0");
    let mut bytes = fs::read(&file).unwrap();
    bytes[RECORD_BYTES + 9] ^= 1;
    bytes.pop();
    fs::write(&file, bytes).unwrap();

    let mut backlog = Backlog::open(folder.path(), Lifetime::Durable).unwrap();
    backlog.push(Heard::Timeless, "port", &[4]).unwrap();
    let found = read_all(&mut backlog);
    let indices: Vec<_> = found.iter().map(|waiting| waiting.index).collect();
    let contents: Vec<_> = found.iter().map(|waiting| waiting.packet[0]).collect();
    assert_eq!(backlog.id, id);
    assert_eq!(indices, [0, 2, CAPACITY]);
    assert_eq!(contents, [0, 2, 4]);
}

#[test]
fn saved_segments_are_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let mut backlog = Backlog::open(folder.path(), Lifetime::Temporary).unwrap();
    for _ in 0..CAPACITY + 2 {
        backlog.push(Heard::Timeless, "", &[1]).unwrap();
    }

    backlog.discard_before(CAPACITY - 1).unwrap();
    assert_eq!(backlog.count_from(0), CAPACITY + 2);
    assert_eq!(backlog.count_from(CAPACITY - 1), 3);

    backlog.discard_before(u64::MAX).unwrap();
    assert_eq!(read_all(&mut backlog).len(), 2);
    assert!(!folder.path().join("0").exists());
}
