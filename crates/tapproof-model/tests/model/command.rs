use std::time::Duration;

use tapproof_model::{Choice, Model, ModelError, Transcript};

use crate::{Word, ask, open, prompt};

#[test]
fn a_program_reads_the_prompt_and_its_output_is_the_reply() {
    let model = open(r#"cmd:grep -q 空の色 && echo '{"word": "blue"}'"#, None).unwrap();
    assert_eq!(ask(&model).unwrap(), "blue");
    assert_eq!(model.name(), "cmd:grep");
}

#[test]
fn it_runs_in_an_empty_folder_without_the_secrets() {
    let model = Model::open(&Choice {
        name: r#"cmd:echo "{\"word\": \"$(ls -A)$CARGO_PKG_NAME-$CARGO_PKG_LICENSE\"}""#.into(),
        url: None,
        secrets: vec!["CARGO_PKG_NAME".into()],
    });
    assert_eq!(ask(&model.unwrap()).unwrap(), format!("-{}", env!("CARGO_PKG_LICENSE")));
}

#[test]
fn a_script_is_found_from_where_the_user_stands() {
    assert_eq!(ask(&open("cmd:sh tests/model/answer.sh", None).unwrap()).unwrap(), "blue");
}

#[test]
fn a_failed_program_is_an_error_whatever_it_printed() {
    let model = open(r#"cmd:echo '{"word": "blue"}'; echo signed out >&2; exit 3"#, None).unwrap();
    assert!(ask(&model).unwrap_err().to_string().contains("signed out"));
}

#[test]
fn a_missing_program_is_reported_before_any_call() {
    assert!(matches!(open("cmd:no-such-program -p", None), Err(ModelError::Setup(_))));
}

#[test]
fn a_program_that_hangs_or_floods_gives_no_reply() {
    let slow = open("cmd:sleep 600", None).unwrap();
    let result = slow.ask::<Word>(&prompt(), Duration::from_millis(100), &mut Transcript::default());
    assert_eq!(result, Err(ModelError::Timeout));
    assert_eq!(ask(&slow.cancelled_by(crate::raised())), Err(ModelError::Interrupted));
    assert_eq!(ask(&open("cmd:head -c 2000000 /dev/zero", None).unwrap()), Err(ModelError::Truncated));
}

#[test]
fn an_edited_script_is_another_model() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("judge.sh");
    let identity = |text: &str| {
        std::fs::write(&script, text).unwrap();
        open(&format!("cmd:sh {}", script.display()), None).unwrap().identity().to_owned()
    };
    assert_eq!(identity("ask large"), identity("ask large"));
    assert_ne!(identity("ask large"), identity("ask tiny"));
}
