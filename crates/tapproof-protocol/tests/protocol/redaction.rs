use proptest::prelude::*;
use tapproof_protocol::{Code, Redactor, Secrets};

fn secrets(value: &str) -> Secrets {
    Secrets([("PW".into(), value.into())].into())
}

#[test]
fn a_secret_is_removed_in_its_common_spellings() {
    let redactor = Redactor::new(&secrets("p@ss \"é\"&"));
    for text in [
        "p@ss \"é\"&",
        "P@SS \"É\"&",
        r#"p@ss \"é\"&"#,
        "p%40ss%20%22%C3%A9%22%26",
        "p%40ss+%22%C3%A9%22%26",
        "p@ss &quot;é&quot;&amp;",
    ] {
        assert_eq!(redactor.redact(&format!("<{text}>")), "<[secret PW]>", "{text}");
    }
}

#[test]
fn errors_and_debug_output_hold_no_secret() {
    let redactor = Redactor::new(&secrets("hunter2"));
    let error = Code::ValueMismatch.error("holds hunter2").with("nearest", ["a hunter2"]);
    let shown = format!(
        "{:?} {:?} {redactor:?}",
        error.map_text(|text| redactor.redact(text).into()),
        secrets("hunter2")
    );
    assert!(!shown.contains("hunter2"), "{shown}");
}

#[test]
fn an_empty_secret_redacts_nothing() {
    assert_eq!(Redactor::new(&secrets("")).redact("plain"), "plain");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn redacting_twice_is_redacting_once(secret in "[a-z]{3,8}|secret", before in "[0-9 ]{0,5}") {
        let redactor = Redactor::new(&secrets(&secret));
        let once = redactor.redact(&format!("{before}{secret}.")).into_owned();
        prop_assert_eq!(&once, &format!("{before}[secret PW]."));
        prop_assert_eq!(&redactor.redact(&once), &once);
    }
}
