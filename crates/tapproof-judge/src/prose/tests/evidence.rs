use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::{ending_on, final_screen, opinion, outcome, passes, record};
use crate::prose::wording::Wording;

#[track_caller]
fn assert_doubted(outcome: &str, why: &str) {
    assert!(outcome.starts_with("Inconclusive") && outcome.contains(why), "{outcome}");
}

#[test]
fn sound_evidence_passes() {
    for (expected, screen, quotes) in [
        ("The total is $7.", "text 'Total: $7.00'", &["text \"Total: $7.00\""][..]),
        ("合計が１，２００円になる。", "text '合計 ¥1,200'", &["合計 ¥1,200"]),
        ("It says \"2 items left.\"", "text 2; text 'items left'", &["text \"2\"", "items left"]),
        ("3 notes are listed.", "item a; item a; item a", &["item \"a\"", "item \"a\"", "item \"a\""]),
        ("After tapping \"Go\", the user's 1st note shows.", "item Milk", &["Milk"]),
        ("It says \"Total $7\".", "text 'Total $7.00'", &["Total $7"]),
        ("The price is under $10.", "text $4", &["$4"]),
        ("The total is $7, not $5.", "text 'Total $7'", &["Total $7"]),
        ("It shows $7 instead of $5.", "text 'Total $7'", &["Total $7"]),
        ("The green tea is in the cart.", "text 'Green tea'", &["Green tea"]),
        ("\"Milk\" is not checked.", "checkbox Milk", &["checkbox \"Milk\""]),
    ] {
        assert_eq!(outcome(&ending_on(expected, screen), &passes(quotes)), "Pass ", "{expected}");
    }
}

#[test]
fn a_pass_needs_a_real_quote_that_holds_what_the_item_names() {
    for (expected, screen, quotes, why) in [
        ("The total is $5.", "text 'Total $7'", &["Total $5"][..], "not in the record"),
        ("The total is $5.", "text 'Apples $3'; text 'Total $7'", &["Apples $3"], "does not hold \"5\""),
        ("The total is $7.", "text 'Total $70'", &["Total $7"], "does not hold"),
        ("It shows \"1 like\".", "text '11 likes'", &["1 like"], "does not hold"),
        (
            "2 notes are listed.",
            "text '1 note'; item a; item b",
            &["item \"a\"", "item \"b\""],
            "does not hold",
        ),
        ("「保存しました」と表示される。", "text エラー", &["エラー"], "does not hold"),
        ("The note is listed.", "text Notes", &[], "no evidence"),
        ("The note is listed.", "text Notes", &["Action 1: tap"], "no evidence"),
        ("The note is listed.", "text Notes", &["button \"Go\""], "no longer on the final screen"),
        ("\"Milk\" is no longer in the list.", "item Milk", &["Milk"], "is on the final screen"),
        ("「牛乳」が表示されない。", "item 牛乳", &["牛乳"], "is on the final screen"),
        ("The button is red.", "button Pay", &["Pay"], "needs a screenshot"),
        ("The error is red.", "text 'Name is required'", &["Name is required"], "needs a screenshot"),
        ("The order is \"Paid\".", "text Unpaid", &["Unpaid"], "does not hold"),
        ("It says \"Total $7\".", "text 'Total $7.50'", &["Total $7"], "does not hold"),
        ("It says \"200 yen\".", "text '1,200 yen'", &["200 yen"], "does not hold"),
        ("The list shows only \"Milk\".", "item Bread", &["Bread"], "does not hold"),
        ("The total is $7.50 without tax.", "text $8.50", &["$8.50"], "does not hold"),
        ("削除後に「3件」と表示される。", "text 4件", &["4件"], "does not hold"),
        ("The quantity is 2.", "text Quantity; text 3", &["Quantity", "3"], "does not hold"),
        ("数量は2です。", "text 数量; text 3", &["数量", "3"], "does not hold"),
        ("名前があることを確認する。", "text Notes", &["button \"Go\""], "no longer on the final screen"),
    ] {
        assert_doubted(&outcome(&ending_on(expected, screen), &passes(quotes)), why);
    }
}

#[test]
fn a_variable_is_demanded_although_it_is_sent_by_value() {
    let mut record = ending_on("The list shows ${ITEM}.", "item Jam; item Tea");
    record.variables.insert("ITEM".into(), "Tea".into());
    assert_doubted(&outcome(&record, &passes(&["Jam"])), "does not hold");
    assert_eq!(outcome(&record, &passes(&["Tea"])), "Pass ");
}

#[test]
fn an_absence_is_checked_on_the_whole_screen() {
    let no_error = opinion("pass", &[], &["error"]);
    let rows = "item row;".repeat(1000);
    assert_eq!(outcome(&ending_on("No error shows.", &format!("{rows} text Done")), &no_error), "Pass ");
    assert_doubted(
        &outcome(&ending_on("No error shows.", &format!("{rows} text 'Error 500'")), &no_error),
        "on the final screen",
    );
    assert_doubted(&outcome(&ending_on("The note is listed.", "text Done"), &no_error), "no evidence");
    assert_doubted(
        &outcome(&ending_on("No error shows.", "group ''"), &no_error),
        "nothing that can be read",
    );
    assert_doubted(
        &outcome(&ending_on("No error shows.", &format!("{rows} text 'Error 500'")), &passes(&["row"])),
        "only part of a long screen",
    );
    let mut cut = ending_on("No error shows.", "text Done");
    final_screen(&mut cut).partial = true;
    assert_doubted(&outcome(&cut, &no_error), "proves no absence");
    let mut left = ending_on("No error shows.", "text Launcher");
    std::sync::Arc::make_mut(left.first.as_mut().unwrap()).app = Some("dev.notes".into());
    final_screen(&mut left).app = Some("com.launcher".into());
    assert_doubted(&outcome(&left, &no_error), "another app is in front");
}

#[test]
fn typed_text_shows_only_what_the_field_holds_until_the_app_brings_it_back() {
    let form = "textbox Note value=Milk; button Save";
    let quote = passes(&["textbox \"Note\" value=\"Milk\""]);
    let dead = |expected| {
        record(expected, "textbox Note", &[("fill --label Note Milk", form), ("tap --label Save", form)])
    };
    assert_doubted(&outcome(&dead("The note is saved."), &quote), "typed into a field");
    assert_doubted(&outcome(&dead("入力したメモが表示される。"), &quote), "typed into a field");
    assert_eq!(outcome(&dead("The field keeps its text."), &quote), "Pass ");
    let reopened =
        [("fill --label Note Milk", form), ("tap --label Save", "button Edit"), ("tap --label Edit", form)];
    assert_eq!(outcome(&record("The note is saved.", "textbox Note", &reopened), &quote), "Pass ");
}

#[test]
fn what_was_undone_is_no_evidence_but_a_toast_is() {
    let undone = [("tap --label Like", "text '1 like'; alert Thanks"), ("press back", "text '0 likes'")];
    assert_doubted(
        &outcome(&record("The note has 1 like.", "text Notes", &undone), &passes(&["1 like"])),
        "no longer on",
    );
    let unsent = [("tap --label Send", "item Hello"), ("press back", "text Empty")];
    assert_doubted(
        &outcome(&record("The message \"Hello\" is in the list.", "text Chat", &unsent), &passes(&["Hello"])),
        "no longer on",
    );
    assert_eq!(
        outcome(&record("The app says thanks.", "text Notes", &undone), &passes(&["Thanks"])),
        "Pass "
    );
}

#[test]
fn text_that_was_there_before_it_was_typed_proves_nothing() {
    let list = "item Milk; textbox Note";
    let steps = [("fill --label Note Milk", "item Milk; textbox Note value=Milk"), ("press enter", list)];
    assert_doubted(
        &outcome(&record("The note is listed.", list, &steps), &passes(&["item \"Milk\""])),
        "${UNIQUE}",
    );
}

#[test]
fn an_opinion_that_is_missing_unsure_or_at_odds_with_itself_is_unclear() {
    let record = ending_on("It is done.", "text Done");
    assert_doubted(&outcome(&record, &json!({"items": [], "step_not_done": ""})), "no single verdict");
    let mut unsure = passes(&["Done"]);
    unsure["items"][0]["confidence"] = json!(0.5);
    assert_doubted(&outcome(&record, &unsure), "not confident");
    let mut both = passes(&["Done"]);
    both["items"].as_array_mut().unwrap().push(opinion("fail", &[], &[])["items"][0].clone());
    assert_doubted(&outcome(&record, &both), "no single verdict");
}

#[test]
fn a_step_left_out_bars_a_pass_and_excuses_a_fail() {
    let record = ending_on("It is done.", "text Done");
    for verdict in ["pass", "fail"] {
        let mut reply = opinion(verdict, &["Done"], &[]);
        assert!(outcome(&record, &reply).to_lowercase().starts_with(verdict));
        reply["step_not_done"] = json!("Step 1");
        assert_doubted(&outcome(&record, &reply), "step not done");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_wording_is_read_and_demands_nothing_empty(item in "([\"'「」“”`$.,;{}0-9１ a円\u{fffc}]|\\$\\{| and |not shown|\\PC){0,40}") {
        prop_assert!(Wording::of(&item).demands.iter().all(|demand| !demand.text.is_empty()));
    }
}
