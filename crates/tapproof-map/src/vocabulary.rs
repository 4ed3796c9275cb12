//! What a label or a step says that it does, in English and Japanese.

use std::collections::HashSet;
use std::sync::OnceLock;

use unicode_normalization::UnicodeNormalization;

/// Destructive or costly, on any control.
static HARMFUL: Words = Words::new(
    "delete|remove|erase|clear|reset|wipe|trash|discard|destroy|purge|drop|empty|archive|unlink|\
    revoke|revert|restore|undo|overwrite|replace|merge|format|uninstall|deactivate|disable|enable|terminate|kill|\
    stop|end|quit|exit|leave|forget|disconnect|restart|reboot|shut down|shutdown|crash|block|ban|report|reject|\
    decline|deny|approve|accept|allow|agree|pay|buy|purchase|order now|place order|reorder|checkout|check out|\
    subscribe|unsubscribe|upgrade|renew|refund|donate|transfer|withdraw|deposit|bid|book|reserve|redeem|sell|\
    send|resend|post|publish|unpublish|share|invite|call|dial|upload|import|export|download|install|sync|deploy|\
    run|execute|sign out|signout|log out|logout|log off|sign off|like|unlike|follow|unfollow|vote|upvote|mark|\
    toggle|turn on|turn off|move|add to|close account|close all|\
    löschen|entfernen|abmelden|kaufen|senden|supprimer|effacer|déconnexion|acheter|payer|envoyer|eliminar|borrar|\
    cerrar sesión|comprar|pagar|enviar|excluir|apagar|elimina|verwijderen",
    "削除|消去|消す|破棄|除去|除外|クリア|リセット|初期化|ゴミ箱|ごみ箱|空に|アーカイブ|解除|解約|退会|\
    退出|脱退|取り消|取消|元に戻|復元|上書|停止|終了|無効|有効に|再起動|ブロック|通報|拒否|承認|許可|同意|支払|決済|購入|買う|注文する|\
    注文を|レジ|課金|申し込|申込|予約する|送金|振込|振り込|入金|出金|寄付|送信|送る|投稿|公開|共有|招待|発信|電話する|アップロード|\
    インポート|エクスポート|ダウンロード|インストール|同期|実行|ログアウト|サインアウト|ログオフ|いいね|フォロー|投票|既読|に追加|に入れる",
);

/// Commits something when it is a button; as a link or a row it only opens a screen.
pub(crate) static COMMITTING: Words = Words::new(
    "save|submit|apply|confirm|ok|okay|yes|sure|done|finish|complete|continue|proceed|go|update|\
    set|use|choose|verify|retry|start|join|order|copy|duplicate|clone|generate|rotate|increase|decrease|increment|\
    decrement|favorite|favourite|star|pin|unpin|mute|lock|hide|rate|claim|activate|switch|connect|record",
    "保存|登録する|確定|決定|確認|適用|はい|完了|続ける|続行|更新|反映|開始|参加|注文|複製|コピー|生成|\
    増や|減ら|お気に入り|固定|切り替|切替|接続",
);

/// Only ever leaves a screen or a dialog.
const DISMISSING: &str = "back|go back|navigate up|cancel|close|dismiss|not now|later|no thanks|戻る|もどる|キャンセル|閉じる|\
    とじる|あとで|後で";

/// Opens something, even where it stands beside a field or in a row.
pub(crate) static OPENING: Words = Words::new(
    "new|open|view|show|details|detail|more|menu|help|about|settings|forgot|filter",
    "新規|新しい|開く|表示|詳細|メニュー|ヘルプ|設定|忘れ",
);

pub(crate) static CANCEL: Words = Words::new("cancel", "キャンセル");
pub(crate) static BACK: Words = Words::new("back|up", "戻る|もどる");
static SEARCHING: Words = Words::new("search|filter|find|query", "検索|絞り込");
static SIGNING_IN: Words =
    Words::new("sign in|sign into|signin|log in|log into|login|secret", "ログイン|サインイン");
static CHANGING: Words = Words::new(
    "delete|remove|clear|reset|create|add|save|change|register|sign up|buy|pay|post|erase|wipe|archive|send|transfer|\
    withdraw|donate|order|purchase|checkout|check out|book|subscribe|unsubscribe|publish|invite|share|upload",
    "削除|消去|リセット|作成|追加|保存|変更|登録|購入|支払|投稿|送信|送金|振込|出金|注文|予約|公開|招待|退会|解約",
);

/// Two lists, each with `|` between its items. Those of the first are one or two whole words, and those
/// of the second may stand anywhere.
pub(crate) struct Words {
    spaced: &'static str,
    japanese: &'static str,
    set: OnceLock<HashSet<&'static str>>,
}

impl Words {
    const fn new(spaced: &'static str, japanese: &'static str) -> Self {
        Self { spaced, japanese, set: OnceLock::new() }
    }

    pub fn occur_in(&self, text: &str) -> bool {
        let set = self.set.get_or_init(|| self.spaced.split('|').collect());
        let text = words(text);
        // Japanese sets an English word with no space around it.
        let words: Vec<&str> =
            text.split(|c| c == ' ' || c > '\u{2e7f}').filter(|word| !word.is_empty()).collect();
        words.iter().any(|word| set.contains(word))
            || words.windows(2).any(|pair| set.contains(pair.join(" ").as_str()))
            || (!text.is_ascii() && self.japanese.split('|').any(|word| text.contains(word)))
    }
}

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

/// Whether the text looks destructive or costly, in English or Japanese.
pub fn sounds_harmful(text: &str) -> bool {
    // "Cancel" leaves a dialog, but "Cancel order" cancels an order.
    let cancels_something = CANCEL.occur_in(text) && !dismisses(text);
    cancels_something || HARMFUL.occur_in(text)
}

/// Whether these steps sign in and do nothing else.
pub fn signs_in(steps: &[&str]) -> bool {
    steps.iter().any(|step| SIGNING_IN.occur_in(step)) && !steps.iter().any(|step| CHANGING.occur_in(step))
}

pub(crate) fn searches(field: &str) -> bool {
    SEARCHING.occur_in(field)
}

pub fn dismisses(label: &str) -> bool {
    let words = words(label);
    DISMISSING.split('|').any(|word| words.trim() == word)
}

/// Whether the word lists can speak for this label: an icon or another script could mean anything.
pub(crate) fn is_readable(label: &str) -> bool {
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
