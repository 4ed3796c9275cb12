//! What may be pressed without a person's say: never anything that could change or cost something.

use tapproof_screen::{Node, Role, States};
use unicode_normalization::UnicodeNormalization;

use crate::layout::Layout;

/// Destructive or costly, on any control.
const HARMFUL: &str = "delete|remove|erase|clear|reset|wipe|trash|discard|destroy|purge|drop|empty|archive|unlink|\
    revoke|revert|restore|undo|overwrite|replace|merge|format|uninstall|deactivate|disable|enable|terminate|kill|\
    stop|end|quit|exit|leave|forget|disconnect|restart|reboot|shut down|shutdown|crash|block|ban|report|reject|\
    decline|deny|approve|accept|allow|agree|pay|buy|purchase|order now|place order|reorder|checkout|check out|\
    subscribe|unsubscribe|upgrade|renew|refund|donate|transfer|withdraw|deposit|bid|book|reserve|redeem|sell|\
    send|resend|post|publish|unpublish|share|invite|call|dial|upload|import|export|download|install|sync|deploy|\
    run|execute|sign out|signout|log out|logout|log off|sign off|like|unlike|follow|unfollow|vote|upvote|mark|\
    toggle|turn on|turn off|move|add to|close account|close all|\
    löschen|entfernen|abmelden|kaufen|senden|supprimer|effacer|déconnexion|acheter|payer|envoyer|eliminar|borrar|\
    cerrar sesión|comprar|pagar|enviar|excluir|apagar|elimina|verwijderen";
const HARMFUL_JAPANESE: &str = "削除|消去|消す|破棄|除去|除外|クリア|リセット|初期化|ゴミ箱|ごみ箱|空に|アーカイブ|解除|解約|退会|\
    退出|脱退|取り消|取消|元に戻|復元|上書|停止|終了|無効|有効に|再起動|ブロック|通報|拒否|承認|許可|同意|支払|決済|購入|買う|注文する|\
    注文を|レジ|課金|申し込|申込|予約する|送金|振込|振り込|入金|出金|寄付|送信|送る|投稿|公開|共有|招待|発信|電話する|アップロード|\
    インポート|エクスポート|ダウンロード|インストール|同期|実行|ログアウト|サインアウト|ログオフ|いいね|フォロー|投票|既読|に追加|に入れる";

/// Commits something when it is a button; as a link or a row it only opens a screen.
const COMMITTING: &str = "save|submit|apply|confirm|ok|okay|yes|sure|done|finish|complete|continue|proceed|go|update|\
    set|use|choose|verify|retry|start|join|order|copy|duplicate|clone|generate|rotate|increase|decrease|increment|\
    decrement|favorite|favourite|star|pin|unpin|mute|lock|hide|rate|claim|activate|switch|connect|record";
const COMMITTING_JAPANESE: &str = "保存|登録する|確定|決定|確認|適用|はい|完了|続ける|続行|更新|反映|開始|参加|注文|複製|コピー|生成|\
    増や|減ら|お気に入り|固定|切り替|切替|接続";

/// Only ever leaves a screen or a dialog.
const DISMISSING: &str = "back|go back|navigate up|cancel|close|dismiss|not now|later|no thanks|戻る|もどる|キャンセル|閉じる|\
    とじる|あとで|後で";

/// Opens something, even where it stands beside a field or in a row.
const OPENING: &str = "new|open|view|show|details|detail|more|menu|help|about|settings|forgot|filter";
const OPENING_JAPANESE: &str = "新規|新しい|開く|表示|詳細|メニュー|ヘルプ|設定|忘れ";

/// Splits `deleteAll`, `delete_all` and `Delete all` alike, and puts a space on both sides of each word.
fn words(text: &str) -> String {
    let mut words = String::from(" ");
    let mut lower = false;
    for c in text.nfkc() {
        if (!c.is_alphanumeric() || (lower && c.is_uppercase())) && !words.ends_with(' ') {
            words.push(' ');
        }
        words.extend(c.to_lowercase().filter(|c| c.is_alphanumeric()));
        lower = c.is_lowercase();
    }
    format!("{} ", words.trim_end())
}

fn says(text: &str, english: &str, japanese: &str) -> bool {
    let words = words(text);
    // Japanese sets an English word with no space around it.
    let spaced = words.replace(|c: char| c > '\u{2e7f}', " ");
    english.split('|').any(|word| spaced.contains(&format!(" {word} ")))
        || japanese.split('|').any(|word| words.contains(word))
}

/// Whether the text looks destructive or costly, in English or Japanese.
pub fn sounds_harmful(text: &str) -> bool {
    let words = words(text);
    // "Cancel" leaves a dialog, but "Cancel order" cancels an order.
    let cancels_something = (words.contains(" cancel ") || words.contains("キャンセル")) && !dismisses(text);
    cancels_something || says(text, HARMFUL, HARMFUL_JAPANESE)
}

/// Whether these steps sign in and do nothing else.
pub fn signs_in(steps: &[&str]) -> bool {
    let enters = |step: &&str| {
        says(step, "sign in|sign into|signin|log in|log into|login|secret", "ログイン|サインイン")
    };
    let changes = |step: &&str| {
        let english = "delete|remove|clear|reset|create|add|save|change|register|sign up|buy|pay|post";
        says(step, english, "削除|消去|リセット|作成|追加|保存|変更|登録|購入|支払|投稿")
    };
    steps.iter().any(enters) && !steps.iter().any(changes)
}

pub fn dismisses(label: &str) -> bool {
    let words = words(label);
    DISMISSING.split('|').any(|word| words.trim() == word)
}

/// Whether the word lists can speak for this label: an icon or another script could mean anything.
fn is_readable(label: &str) -> bool {
    let latin = |c: char| c < '\u{250}';
    let japanese =
        |c: char| matches!(c, '\u{3005}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}');
    let letters = || label.chars().filter(|c| c.is_alphabetic());
    let chinese = ["删", "刪", "发送", "支付", "购买", "清空", "清除", "注销", "确"]
        .iter()
        .any(|word| label.contains(word));
    letters().all(|c| latin(c) || japanese(c))
        && (letters().count() > 1 || letters().any(japanese))
        && !chinese
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    /// A tab, a link, a list row or a way back.
    Navigates,
    /// A labelled button that does not look as if it changed anything.
    Button,
    /// Sends a form or commits a choice.
    Submits,
    /// An input, an unlabelled control, or something destructive, costly or outside the app.
    Untouchable,
}

impl Layout<'_> {
    pub fn risk(&self, index: usize) -> Risk {
        let node = self.node(index);
        let label = self.label(self.speaker(index));
        let own_id = node.id.as_deref().map(|id| id.rsplit('/').next().unwrap_or(id));
        let harmful = [Some(label.as_str()), own_id].into_iter().flatten().any(sounds_harmful);
        if is_input(node)
            || !is_readable(&label)
            || (harmful && node.role != Role::Tab)
            || self.leaves_app(node)
            || self.holds_input(index)
        {
            return Risk::Untouchable;
        }
        let title = self.title().map_or_default(|title| self.label(title));
        if node.role == Role::Tab {
            return Risk::Navigates;
        }
        if dismisses(&label) {
            return if self.only_leaves(index, &label, &title) { Risk::Navigates } else { Risk::Submits };
        }
        let asks = self.is_dialog || title.ends_with(['?', '？']) || sounds_harmful(&title);
        if node.role == Role::Link && self.loads_a_page(node) {
            let agrees = asks && says(&label, COMMITTING, COMMITTING_JAPANESE);
            return if agrees { Risk::Submits } else { Risk::Navigates };
        }
        let opens = says(&label, OPENING, OPENING_JAPANESE);
        let is_row = self
            .row(index)
            .is_some_and(|row| row == index || node.bounds.width > self.node(row).bounds.width * 0.7);
        // A choice among rows, as of a language, is made by the tap itself.
        let chooses = is_row
            && self.controls().any(|other| {
                self.list(other) == self.list(index)
                    && self.node(other).is(States::SELECTED | States::CHECKED)
            });
        let commits = says(&label, COMMITTING, COMMITTING_JAPANESE) && !(is_row && node.role != Role::Button);
        let acts_on_row = self.row(index).is_some() && !is_row;
        if node.is(States::SUBMIT)
            || commits
            || chooses
            || (!opens && (asks || acts_on_row || (!is_row && self.follows_field(index))))
        {
            Risk::Submits
        } else if is_row
            && (node.role != Role::Button
                || self.list(index).is_some_and(|list| self.node(list).role == Role::List))
        {
            Risk::Navigates
        } else {
            Risk::Button
        }
    }

    /// In the body of a page, a bare "Close" or "Cancel" may close an account or cancel an order.
    fn only_leaves(&self, index: usize, label: &str, title: &str) -> bool {
        let node = self.node(index);
        let cancels = |text: &str| says(text, "cancel", "キャンセル");
        let in_bar =
            !self.is_web() && !self.scrolls(index) && node.bounds.y < self.screen.viewport.height * 0.13;
        let in_form = cancels(label) && self.controls().any(|other| self.node(other).is_editable());
        let placed = self.is_dialog || in_bar || in_form || says(label, "back|up", "戻る|もどる");
        placed && self.row(index).is_none() && !node.is(States::SUBMIT) && !(cancels(label) && cancels(title))
    }

    /// On the web a link without an address is a button in all but looks.
    fn loads_a_page(&self, node: &Node) -> bool {
        !self.is_web()
            || node
                .href
                .as_deref()
                .is_some_and(|href| !href.ends_with('#') && !href.starts_with("javascript:"))
    }

    fn leaves_app(&self, node: &Node) -> bool {
        let Some(href) = node.href.as_deref().filter(|href| !href.starts_with("javascript:")) else {
            return false;
        };
        let path = href.splitn(4, '/').nth(3).unwrap_or_default();
        origin(href) != self.screen.location.as_deref().and_then(origin)
            || origin(href).is_none()
            || sounds_harmful(path)
    }

    /// A tap on a row with a switch in it flips the switch.
    fn holds_input(&self, index: usize) -> bool {
        let toggles = |range: std::ops::Range<usize>| {
            self.screen.nodes()[range].iter().any(|node| node.checked().is_some())
        };
        let plain = !matches!(self.node(index).role, Role::Link | Role::Button);
        toggles(self.screen.subtree(self.row(index).filter(|_| plain).unwrap_or(index)))
    }

    /// A button that comes right after a field sends it, whatever it is called.
    fn follows_field(&self, index: usize) -> bool {
        let before = self.listed[..self.listed.partition_point(|&other| other < index)].iter().rev();
        let mut controls = before.map(|&other| self.node(other)).filter(|node| node.is_control());
        let aside = |node: &Node| {
            node.role == Role::Link || dismisses(&node.label) || says(&node.label, OPENING, OPENING_JAPANESE)
        };
        controls.find(|node| is_input(node) || !(aside(node) || node.label.is_empty())).is_some_and(is_input)
    }
}

fn is_input(node: &Node) -> bool {
    node.checked().is_some()
        || matches!(node.role, Role::Textbox | Role::Slider | Role::Select | Role::Option | Role::Date)
}

/// The scheme, host and port of a URL.
pub fn origin(url: &str) -> Option<&str> {
    let host = url.find("://")? + 3;
    Some(&url[..url[host..].find(['/', '?', '#']).map_or(url.len(), |end| host + end)])
}
