use tapproof_protocol::Code;

use crate::script::{App, screen};

#[test]
fn any_input_makes_refs_stale_and_numbers_are_not_reused() {
    let app = App::new(|_| screen("button|Go"));
    assert!(app.snapshot().ends_with("@e1 button \"Go\""));
    assert!(app.snapshot().ends_with("@e1 button \"Go\""), "reading again keeps the ref");
    assert_eq!(app.code("tap @e1"), None);
    assert_eq!(
        (app.code("tap @e1"), app.code("tap @e7"), app.inputs()),
        (Some(Code::StaleRef), Some(Code::StaleRef), 1)
    );
    assert!(app.snapshot().ends_with("@e2 button \"Go\""));
}

#[test]
fn a_ref_goes_stale_when_its_element_changes_by_itself_and_not_when_another_does() {
    let app =
        App::new(|now| screen(["button|Follow\nbutton|Share", "button|Unfollow\nbutton|Share"][now.phase]));
    app.snapshot();
    app.set_phase(1);
    assert_eq!((app.code("tap @e1"), app.code("tap @e2")), (Some(Code::StaleRef), None));
}

#[test]
fn a_ref_never_slides_to_the_same_button_of_another_row() {
    let rows = [
        "text|Milk\nbutton|Delete\ntext|Tea\nbutton|Delete",
        "text|Eggs\nbutton|Delete\ntext|Tea\nbutton|Delete",
        "text|Tea\nbutton|Delete",
    ];
    for phase in [1, 2] {
        let app = App::new(move |now| screen(rows[now.phase]));
        app.snapshot();
        app.set_phase(phase);
        assert_eq!((app.code("tap @e2"), app.inputs()), (Some(Code::StaleRef), 0), "{phase}");
    }
}

#[test]
fn the_only_row_being_replaced_makes_its_buttons_ref_stale() {
    let app = App::new(|now| {
        screen(["item|\n text|Milk\n button|Delete", "item|\n text|Tea\n button|Delete"][now.phase])
    });
    app.snapshot();
    app.set_phase(1);
    assert_eq!(app.code("tap @e2"), Some(Code::StaleRef));
}

#[test]
fn the_refs_in_an_ambiguity_work() {
    let app = App::new(|_| screen("text|Milk\nbutton|Delete\ntext|Tea\nbutton|Delete"));
    let error = app.run("tap --label Delete").error.unwrap();
    let second = error.details["candidates"][1]["ref"].as_str().unwrap();
    assert_eq!(app.run(&format!("tap {second}")).element.unwrap().bounds.y.to_string(), "120");
}
