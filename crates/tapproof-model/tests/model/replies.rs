use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tapproof_model::{Model, ModelError};

use crate::ask;

fn read(text: &str) -> Result<String, ModelError> {
    let text = text.to_owned();
    ask(&Model::scripted("scripted", move |_| Ok(text.clone())))
}

#[test]
fn the_answer_is_found_inside_fences_and_sentences() {
    for text in [
        "```json\n{\"word\": \"a}\"}\n```",
        "Sure {of course}: {\"word\": \"a}\"} Done.",
        "{\"log\": 1}\n{\"word\": \"a}\"}\n{\"word\":\"a}\"}",
    ] {
        assert_eq!(read(text).unwrap(), "a}");
    }
}

#[test]
fn anything_doubtful_is_malformed() {
    for text in [
        "",
        "blue",
        "{\"word\": 3}",
        "{\"all\": [{\"word\": \"a\"}",
        "{\"word\": \"a\"} or {\"word\": \"b\"}",
    ] {
        assert!(matches!(read(text), Err(ModelError::Malformed(_))), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_word_is_read_only_where_one_was_written(text in r#"([{}\[\]":,\\ é青]|word|"word":"x"){0,40}"#) {
        prop_assert!(read(&text).is_err() || text.contains("\"word\""));
    }
}
