//! Holds the roles and names of the injected walk to Chromium's own accessibility tree, on third-party apps.

use std::sync::Arc;

use serde_json::json;
use tapproof_host::Home;
use tapproof_protocol::{Deadline, Environment, Secrets, Step};
use tapproof_screen::{Role, text::fold};
use tapproof_surface::{Budget, Surface};
use tapproof_testkit::ExampleApps;

use super::WebDriver;
use crate::{
    browser::{Browser, tab::text},
    lifecycle::{address, navigate},
};

fn role_of(chromium: &str) -> Option<Role> {
    match chromium {
        "button" | "DisclosureTriangle" => Some(Role::Button),
        "textbox" | "searchbox" => Some(Role::Textbox),
        "combobox" | "listbox" => Some(Role::Select),
        "Date" | "InputTime" => Some(Role::Date),
        "link" | "heading" | "checkbox" | "radio" | "switch" | "slider" | "tab" | "menuitem" => {
            Role::named(chromium)
        }
        _ => None,
    }
}

/// Compares the page in front, and gives how many elements it has.
fn compare(browser: &Browser, surface: &Surface, differences: &mut Vec<String>) -> usize {
    let deadline = Deadline::after_ms(60_000);
    let screen = surface.screen(&Budget::ms(60_000)).unwrap();
    let call = |method: &str, params| browser.tell(method, &params, deadline).unwrap();
    let tree = call("Accessibility.getFullAXTree", json!({}));
    let mut ours: Vec<_> = screen.nodes().iter().map(|node| (node.role, node.label.clone())).collect();
    let mut compared = 0;
    for node in tree["nodes"].as_array().unwrap().iter().filter(|node| node["ignored"] == false) {
        let Some(role) = role_of(&text(&node["role"]["value"])) else { continue };
        // Chromium also lists what only a screen reader reaches, and the inner parts of its own controls.
        let object = &call("DOM.resolveNode", json!({ "backendNodeId": node["backendDOMNodeId"] }))["object"];
        let drawn = "function () {
            const box = this.getBoundingClientRect();
            return this.getRootNode() === document && box.width > 1 && box.height > 1 && box.right + scrollX > 0
                && getComputedStyle(this).clip === 'auto' && box.bottom + scrollY > 0
                && (this.matches('input') || this.checkVisibility({ opacityProperty: true }));
        }";
        if call(
            "Runtime.callFunctionOn",
            json!({ "objectId": object["objectId"], "functionDeclaration": drawn }),
        )["result"]["value"]
            != true
        {
            continue;
        }
        compared += 1;
        let theirs = (role, fold(&text(&node["name"]["value"])).into_owned());
        match ours.iter().position(|own| *own == theirs) {
            Some(index) => drop(ours.swap_remove(index)),
            None => differences.push(format!("{theirs:?} is missing at {:?}", screen.location)),
        }
    }
    let invented = ours.iter().filter(|(role, _)| role.is_control() && *role != Role::Option);
    differences.extend(invented.map(|own| format!("{own:?} is not Chromium's at {:?}", screen.location)));
    compared
}

#[test]
#[ignore = "needs Chromium and the example apps"]
fn roles_and_names_are_those_of_chromium() {
    let apps = ExampleApps::serve();
    let deadline = || Deadline::after_ms(60_000);
    let browser = Arc::new(Browser::start(&Environment::capture(&Home::at("unused")), deadline()).unwrap());
    let surface = Surface::new(Arc::new(WebDriver::new(Arc::clone(&browser))));
    surface.set_secrets(Secrets([("PASSWORD".into(), ExampleApps::PASSWORD.into())].into()));

    let add = ["fill --role textbox Milk", "press enter --expect-text Milk"];
    let todos = ["react", "vanillajs", "vue", "backbone", "angularjs", "knockoutjs"]
        .map(|kind| (apps.url("todomvc").replace("react", kind), &add[..]));
    let admin = |path: &str| format!("{}{path}", apps.url("django"));
    let sign_in =
        ["fill --label Username: admin", "fill --label Password: --secret PASSWORD", "tap --label 'Log in'"];
    let others = [
        (admin(""), &sign_in[..]),
        (admin("auth/user/"), &[]),
        (admin("auth/user/1/change/"), &[]),
        (admin("auth/group/add/"), &[]),
        (apps.url("tiddlywiki").into(), &["tap --label Tools", "tap --label More --role tab"]),
        (format!("{}#booking", apps.url("club")), &[]),
    ];

    let (mut compared, mut differences) = (0, Vec::new());
    for (url, steps) in todos.into_iter().chain(others) {
        navigate(&browser, &address(&url).unwrap(), deadline()).unwrap();
        compared += compare(&browser, &surface, &mut differences);
        for step in steps {
            let Ok(Step::Action(action)) = step.parse() else { panic!("`{step}` is no action") };
            assert_eq!(surface.act(&action, &Budget::ms(60_000)).error, None, "`{step}` at {url}");
            compared += compare(&browser, &surface, &mut differences);
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(compared > 300, "only {compared} elements were compared");
    eprintln!("{compared} elements agree");
}
