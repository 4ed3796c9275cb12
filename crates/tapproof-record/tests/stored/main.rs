//! Every later release must read the records that earlier ones stored.

use std::path::Path;

use tapproof_record::{Ending, Record};

#[test]
fn a_record_of_format_1_is_read_whole_and_written_back_the_same() {
    let record =
        Record::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/record-1.json")).unwrap();
    assert_eq!((record.case.as_str(), &record.ending), ("TC-014", &Ending::Completed));
    assert_eq!(record.entries[0].step.to_string(), "open-url pocket://item/42");
    let expected = &record.expected[0].exact.as_ref().unwrap().conditions;
    assert!(expected.hold(record.last_screen().unwrap()) && !expected.hold(record.first.as_ref().unwrap()));
    assert_eq!(serde_json::from_str::<Record>(&serde_json::to_string(&record).unwrap()).unwrap(), record);
}

#[test]
fn a_record_that_does_not_say_how_it_ended_did_not_complete() {
    assert_ne!(serde_json::from_str::<Record>(r#"{"formatVersion": 1}"#).unwrap().ending, Ending::Completed);
}
