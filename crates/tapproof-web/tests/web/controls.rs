//! The awkward controls of the web, each judged by what the page then says.

use tapproof_protocol::Code;
use tapproof_surface::{Aim, Input};

use crate::{
    page::{HEAD, Page, deadline},
    site,
};

#[test]
#[ignore = "needs Chromium"]
fn a_tap_is_a_trusted_touch_and_two_are_no_double_tap() {
    let page = Page::of(
        "<button id=b style='position:fixed;top:300px'>Go</button><script>const seen = [];
         for (const type of ['pointerdown', 'touchstart', 'touchend', 'click', 'dblclick'])
           b.addEventListener(type, e => (seen.push(e.isTrusted && (e.pointerType ?? '') + type), say(seen.join(' ') + '.')))</script>",
    );
    let once = "touchpointerdown touchstart touchend touchclick";
    page.steps(&format!(
        "tap --label Go --expect-text '{once}.'\ntap --label Go --expect-text '{once} {once}.'"
    ));
    page.steps("tap --label Go --double --expect-text dblclick");
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_changes_under_the_touch_highlight_is_still_drawn() {
    let page = Page::of(
        "<ul tabindex=0 onmousedown='return false' style='position: relative'><li style='cursor: pointer; position: relative'>
         <div id=row onmouseover='setTimeout(() => this.style.background = `blue`, 30); setTimeout(() => this.append(`!`), 60)'>Row</div></ul>",
    );
    page.steps("tap --id row --long --expect-text Row!\nwait --stable 500");
    assert!(page.connection.driver.screenshot(deadline()).is_ok());
}

#[test]
#[ignore = "needs Chromium"]
fn a_long_press_asks_for_the_context_menu_and_is_no_click() {
    Page::of(
        "<p><button>Hold</button><p><a href=#gone>Link</a><p draggable=true>Card<p>Words<p><button onclick=\"say('tapped')\">Tap</button>
         <script>oncontextmenu = e => say('menu of ' + e.target.textContent); onhashchange = () => say('followed')</script>",
    )
    .steps(
        "tap --label Hold --long --expect-text 'menu of Hold'
         tap --label Link --long --expect-text 'menu of Link'
         tap --label Card --long
         tap --label Words --long --expect-text 'menu of Words'
         tap --label Tap --expect-text tapped",
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_tap_whose_element_has_moved_away_reaches_nothing() {
    let page = Page::of(
        "<button id=a onclick=\"say('kept')\">Keep</button><button id=b onclick=\"say('lost')\" ontouchstart=\"say('lost')\">Lose</button>
         <script>onkeydown = () => a.before(b)</script>",
    );
    let (keep, driver) = (page.node("Keep"), &page.connection.driver);
    let Aim::At(at) = driver.aim(&page.screen(), &keep, deadline()).unwrap() else {
        panic!("Keep is in reach")
    };
    driver.send(&Input::Type("x"), deadline()).unwrap();
    assert_eq!(driver.send(&Input::Tap(at), deadline()).unwrap_err().code, Code::ElementMoving);
    page.steps("expect --not-text lost --not-text kept\ntap --label Keep --expect-text kept");
}

#[test]
#[ignore = "needs Chromium"]
fn a_click_follows_an_element_that_moves_under_the_finger() {
    Page::of(
        "<button id=a onclick=\"say('kept')\" ontouchend='a.before(b)'>Keep</button><button id=b onclick=\"say('lost')\">Lose</button>",
    )
    .steps("tap --label Keep --expect-text kept");
}

#[test]
#[ignore = "needs Chromium"]
fn a_click_reaches_the_twin_of_a_replaced_element_and_no_stranger() {
    let page = Page::of(
        "<div onclick=\"say('hit ' + event.target.textContent)\"><button onpointerdown='replaceWith(cloneNode(true))'>Same</button>
         <button onpointerdown=\"outerHTML='<button>Other</button>'\">Gone</button></div>",
    );
    page.steps("tap --label Same --expect-text 'hit Same'\ntap --label Gone --expect-text Other\nexpect --not-text 'hit Other'");
}

#[test]
#[ignore = "needs Chromium"]
fn a_card_is_tapped_clear_of_the_button_in_its_middle() {
    Page::of(
        "<div aria-label=Card onclick=\"say('card')\" style='cursor:pointer;padding:30px;text-align:center'>
         <button onclick=\"event.stopPropagation(); say('button')\">Delete</button></div>",
    )
    .steps("tap --label Card --expect-text card");
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_laid_out_for_a_desktop_is_touched_where_it_is_drawn() {
    let page = Page::at(&site::serve(
        "<button style='position:absolute;left:880px;top:3000px' onclick=\"textContent='Done'\">Far</button>",
    ));
    page.steps("scroll-to --label Far\ntap --label Far --expect-text Done");
    assert!(page.screen().viewport.rect().contains(page.node("Done").bounds.center()));
}

#[test]
#[ignore = "needs Chromium"]
fn frames_of_other_sites_are_read_and_operated() {
    let inner = site::serve(
        "<input aria-label=Card id=c><button onclick=\"textContent='Paid ' + c.value\">Pay</button>",
    );
    let middle = site::serve(&format!("<iframe src={inner} style='margin:20px;border:9px solid'></iframe>"));
    let page = Page::of(&format!(
        "<iframe src={} style='margin-top:200px;width:370px;height:300px'></iframe><iframe sandbox srcdoc='No scripts'></iframe>",
        middle.replace("127.0.0.1", "localhost")
    ));
    page.steps(
        "fill --label Card 4242\ntap --label Pay --expect-text 'Paid 4242'\nexpect --text 'No scripts'",
    );
}

#[test]
#[ignore = "needs Chromium"]
fn open_and_closed_shadow_roots_are_read_and_operated() {
    Page::of(
        "<div id=a>Open</div><div id=b>Closed</div><script>for (const [host, mode] of [[a, 'open'], [b, 'closed']]) {
           const root = host.attachShadow({ mode });
           root.innerHTML = `<input aria-label='${mode} field'><button><slot></slot></button>`;
           root.lastChild.onclick = () => say(`${mode} has ${root.firstChild.value}`);
         }</script>",
    )
    .steps(
        "fill --label 'open field' one
         fill --label 'closed field' two
         tap --label Open --expect-text 'open has one'
         tap --label Closed --expect-text 'closed has two'",
    );
}

#[test]
#[ignore = "needs Chromium"]
fn native_dialogs_are_read_pictured_and_answered() {
    let page = Page::of(
        "<button onclick=\"alert('Hello'); say('closed')\">Alert</button><button onclick=\"say('sure: ' + confirm('Sure?'))\">Confirm</button>
         <button onclick=\"say('name: ' + prompt('Name?', 'Bo'))\">Prompt</button>",
    );
    let picture = || page.connection.driver.screenshot(deadline()).unwrap();
    page.steps("tap --label Alert --expect-text Hello");
    let alert = picture();
    page.refuses("tap --label Confirm", Code::ElementCovered);
    page.steps("tap --label OK --expect-text closed\ntap --label Confirm --expect-text Sure?");
    assert_ne!(picture(), alert);
    page.steps(
        "tap --label Cancel --expect-text 'sure: false'
         tap --label Prompt
         expect --role textbox --value Bo
         fill --label Name? 東京
         tap --label OK --expect-text 'name: 東京'",
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_native_dialog_proves_no_absence_on_the_page_behind_it() {
    let page = Page::of("<button onclick=\"say('Error'); alert('Done')\">Save</button>");
    page.steps("tap --label Save --expect-text Done");
    page.refuses("expect --not-text Error --timeout 100", Code::ConditionNotMet);
}

#[test]
#[ignore = "needs Chromium"]
fn an_embedded_page_is_read() {
    let page = Page::of(
        "<object type=text/html data='data:text/html,First'></object><embed type=text/html src='data:text/html,Second'>",
    );
    page.steps("expect --text First --text Second --not-text Third");
}

#[test]
#[ignore = "needs Chromium"]
fn editors_take_several_lines_and_one_line_fields_refuse_them() {
    let page = Page::of(
        "<div contenteditable aria-label=Editor><p>old <b>text</b></p><p>more</p></div><input aria-label=Line value=kept>",
    );
    page.steps("expect --label Editor --value \"old text\\nmore\"\nfill --label Editor \"東京  🗼\\n\\nthird\"\nfill --label Editor ''");
    page.refuses("fill --label Line \"a\\nb\"", Code::Unsupported);
    page.steps("expect --label Line --value kept");
}

#[test]
#[ignore = "needs Chromium"]
fn elements_with_no_role_are_tappable_when_they_listen() {
    let page = Page::of(
        "<div id=root><div id=a>Listener</div><p>and <span id=b>property</span></p><div style='cursor:pointer'>Pointer</div><p>Plain</p></div>
         <script>a.addEventListener('click', () => say('first')); b.onclick = () => say('second'); root.addEventListener('click', () => {})</script>",
    );
    let tappable: Vec<String> = page
        .screen()
        .nodes()
        .iter()
        .filter(|node| node.is_control())
        .map(|node| node.label.clone())
        .collect();
    assert_eq!(tappable, ["Listener", "property", "Pointer"]);
    page.steps("tap --label Listener --expect-text first\ntap --label property --expect-text second");
}

#[test]
#[ignore = "needs Chromium"]
fn a_label_stands_in_for_its_hidden_checkbox() {
    Page::of(
        "<input id=a type=checkbox hidden><label for=a>Hidden</label><br><br>
         <label><input type=checkbox style='position:absolute;clip:rect(0,0,0,0)'>Clipped</label><br><br>
         <label><input type=checkbox style='opacity:0'>Clear</label>",
    )
    .steps("set --label Hidden on\nset --label Clipped on\nset --label Clear on\nexpect --role checkbox --checked --count 3");
}

#[test]
#[ignore = "needs Chromium"]
fn values_that_a_control_cannot_hold_are_refused_untouched() {
    let page = Page::of(
        "<form onchange=\"say('changed')\"><input type=range max=10 step=2 aria-label=Even><input type=date max=2030-01-01 aria-label=Day>
         <select aria-label=Size><option>S<option disabled>M</select></form>",
    );
    for step in ["Even 3", "Even 12", "Even many", "Day 2030-02-30", "Day 2031-01-01", "Size M"] {
        page.refuses(&format!("set --label {step}"), Code::InvalidValue);
    }
    page.steps("tap --label Size\ntap --label Day\nexpect --not-text changed\nset --label Even 8\nexpect --text changed");
}

#[test]
#[ignore = "needs Chromium"]
fn a_select_that_the_page_draws_itself_is_opened_and_chosen_from() {
    Page::of(
        "<div id=box role=combobox aria-label=Fruit onclick='list.hidden=false'>Apple</div>
         <div id=list role=listbox hidden style='height:60px;overflow:auto' onclick='box.textContent=event.target.textContent; hidden=true'>
         <p role=option>Apple<p role=option>Fig<p role=option>Kiwi<p role=option>Pear</div>",
    )
    .steps("set --label Fruit Pear\nexpect --label Fruit --value Pear");
}

#[test]
#[ignore = "needs Chromium"]
fn a_new_tab_comes_to_the_front_until_it_closes() {
    let other = site::serve(&format!("{HEAD}<h1>Other</h1><button onclick=window.close()>Done</button>"));
    Page::of(&format!(
        "<a href={other} target=_blank>Link</a> <button onclick=\"window.open('{other}')\">Popup</button>"
    ))
    .steps(
        "tap --label Link --expect-text Other
         press back --expect-text Popup
         tap --label Popup --expect-text Other
         tap --label Done --expect-text Popup",
    );
}
