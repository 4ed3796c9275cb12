//! The grammar of steps, the redactor and the wire.

mod redaction;
mod steps;

use proptest::{prelude::*, test_runner::RngSeed};
use tapproof_protocol::wire::{self, Kind};

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() }
}

#[test]
fn a_frame_is_a_kind_a_length_and_the_bytes() {
    let mut bytes = Vec::new();
    wire::write(&mut bytes, Kind::Failed, b"abc").unwrap();
    assert_eq!(bytes, b"\x02\x03\0\0\0abc");
    assert_eq!(wire::read(&mut &bytes[..]).unwrap(), (Kind::Failed, b"abc".to_vec()));
}

#[test]
fn a_frame_that_is_cut_too_long_or_of_no_kind_is_refused() {
    for bytes in [&b"\x01\x03\0\0\0ab"[..], b"\x01\xff\xff\xff\xff", b"\x09\0\0\0\0"] {
        assert!(wire::read(&mut &bytes[..]).is_err(), "{bytes:?}");
    }
}
