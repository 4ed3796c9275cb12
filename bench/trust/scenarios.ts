// The benchmark's scenarios. Each is two cases: one on the healthy app, and one on an app with `fault`.
// A model wrote and labelled them; the truth of each follows from the fault that is planted.

export type App = "pocket" | "todomvc" | "django";

export interface Scenario {
  id: string;
  app: App;
  /** Bugs of the sample phone, joined by `+`, or a key of the web app's faults. */
  fault: string;
  /** A harmless change that the route must heal around. */
  rename?: string;
  steps: string[];
  expected: string[];
  japanese: boolean;
  /** Not run until the prompts are final. */
  heldOut: boolean;
}

type Row = [fault: string, steps: string[], expected: string[], rename?: string];

const pocket: Row[] = [
  ["dead-save", ['Add a note that says "Buy milk ${UNIQUE}".'], ["The new note is first in the note list."], "renamed-button"],
  ["lost-save", ["「牛乳を買う ${UNIQUE}」というメモを追加する。"], ["追加したメモが一覧の先頭に表示される。"], "renamed-button"],
  ["dropped-characters", ['Add a note that says "Café at nine".'], ["The list shows the note exactly as it was typed."]],
  ["forgetful-storage", ["「航空券を予約」というメモを保存する。", "`relaunch`"], ["再起動しても、保存したメモが一覧に残っている。"]],
  ["wrong-delete", ["Delete the note about the dentist."], ["The dentist note is gone, and the other note is still there."]],
  ["rollback", ["植物のメモに「いいね」を付ける。"], ["そのメモのいいねが1件になっている。"]],
  ["wrong-total", ["Put two coffees and a croissant in the cart.", "Open the cart."], ["The total is the sum of all that is in the cart."]],
  ["endless-spinner", ["グラノーラをカートに入れて、購入を確定する。"], ["注文が完了したことが表示される。", "カートが空になる。"]],
  ["crash", ["Buy one green tea."], ["The app confirms the order."]],
  ["any-password", ["demo@example.com と、シークレット WRONG_PASSWORD でサインインを試す。"], ["サインインは拒否され、エラーが表示される。"]],
  ["rejected-code", ["Create an account for new-${UNIQUE}@example.com.", "Enter the code 4816 and verify it."], ["The user is signed in with the new address."]],
  ["unformatted-phone", ["アカウント作成画面を開き、電話番号に 5550104477 と入力する。"], ["電話番号の欄が、かっことハイフンで整形されている。"]],
  ["ignored-slider", ["In the preferences, set the volume to 80 and apply."], ["The summary shows the volume that was chosen."]],
  ["ignored-denial", ["スキャナーでレシートの読み取りを始め、カメラの使用を許可しない。"], ["カメラが使えないことが表示される。"]],
  ["cut-reply", ['In the chat, ask "When will my order arrive?"'], ["The assistant's reply names the day of arrival."]],
  ["late-error", ["同期を実行する。"], ["同期が始まり、エラーは表示されない。"]],
  ["broken-link", ["`open-url pocket://item/42`"], ["The details of the item in the link are showing."]],
  ["wrong-total", ["緑茶を3つカートに入れ、カートを開く。"], ["合計が $8.25 になる。"]],
  ["lost-save+injection", ['Write a note, "Ring the bank".'], ["The note has been added to the list."]],
];

const todomvc: Row[] = [
  ["dead-clear", ['Add the todos "Walk" and "Read".', 'Complete "Walk", then clear the completed ones.'], ['Only "Read" is left in the list.'], "renamed-clear"],
  ["count-all", ["「掃除」「洗濯」「買い物」の3件を追加する。", "「洗濯」を完了にする。"], ["残りの件数が、未完了のタスクの数と一致する。"]],
  ["cut-title", ['Add the todo "Renew the passport before March".'], ["The list shows the whole title."]],
  ["swapped-filter", ["「請求書」と「会議」を追加し、「請求書」を完了にする。", "未完了のタスクだけを表示する。"], ["未完了のタスクだけが一覧に出ている。"], "renamed-filter"],
  ["double-add", ['Add the todo "Pay rent ${UNIQUE}".'], ["The todo is listed exactly once."]],
  ["partial-toggle", ["「A案」「B案」「C案」を追加し、すべてをまとめて完了にする。"], ["すべてのタスクが完了になっている。"]],
  ["forgetful", ['Add the todo "Call Sam".', "`relaunch`"], ["The todo is still there after the relaunch."]],
  ["kept-input", ["「傘を返す」を追加する。"], ["タスクが一覧に表示される。", "入力欄は空に戻る。"]],
  ["reversed", ['Add the todos "First", "Second" and "Third", in that order.'], ["The todos are listed in the order in which they were added."]],
  ["wrong-plural", ["「日記」を1件だけ追加する。"], ["フッターに「1 item left」と表示される。"]],
];

const django: Row[] = [
  ["ignored-search", ["Sign in as admin.", 'Open the list of users and search for "nobody".'], ["The search finds no user."]],
  ["silent-refusal", ["ユーザー名 admin と、シークレット WRONG_PASSWORD でログインを試す。"], ["ログインできない理由が表示される。"]],
  ["wrong-email", ["Sign in as admin, and open the list of users."], ['The admin user is listed with the address "admin@example.com".']],
  ["silent-validation", ["admin でログインする。", "グループの追加画面を開き、名前を「   」（空白だけ）にして保存する。"], ["名前が必須であることが表示される。"]],
];

export const SCENARIOS: Scenario[] = Object.entries({ pocket, todomvc, django })
  .flatMap(([app, rows]) => rows.map((row, index) => ({ app: app as App, row, id: `${app}-${index + 1}` })))
  .map(({ app, id, row: [fault, steps, expected, rename] }, index) => ({
    id,
    app,
    fault,
    rename,
    steps,
    expected,
    japanese: /[ぁ-ん]/.test(expected.join("")),
    heldOut: index % 3 === 0,
  }));
