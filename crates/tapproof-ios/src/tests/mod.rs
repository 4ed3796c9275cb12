//! Tests of the parsers. Those of the whole driver are in the crate's `tests` folder.

mod captures;
mod fuzz;
mod trees;

use tapproof_protocol::Result;
use tapproof_screen::{Node, Viewport};
use tapproof_surface::Aim;

use crate::{document::Document, tree::Tree};

fn read(json: &str) -> Result<Tree> {
    let mut tree = Tree::new(&Document::parse(json)?, Viewport::pixels(402.0, 874.0))?;
    tree.cover();
    Ok(tree)
}

impl Tree {
    /// The last element with this label; a control rather than its caption.
    #[track_caller]
    fn labelled(&self, label: &str) -> &Node {
        let found = self.nodes.iter().filter(|node| node.label == label).max_by_key(|node| node.is_control());
        found.unwrap_or_else(|| panic!("no {label:?} in\n{}", self.screen(None)))
    }

    /// Where it would be tapped if the hit test had nothing to say.
    fn aim_blind(&self, node: &Node) -> Aim {
        self.aim(self.index(node).unwrap(), |_| Ok(None)).unwrap()
    }
}
