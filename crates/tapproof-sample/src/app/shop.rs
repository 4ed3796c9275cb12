//! The Shop tab: rows with equal labels, a cart with a total, and a long catalog.

use super::{App, Place};
use crate::bugs::Quirk;
use crate::page::{Look, Page, Part, Row, Tone};

/// Names, and prices in cents.
const PRODUCTS: [(&str, u32); 4] =
    [("Coffee", 350), ("Green tea", 275), ("Croissant", 225), ("Granola", 480)];
pub(super) const CATALOG_SIZE: u32 = 300;

/// How many of each product.
pub(super) type Cart = [u32; PRODUCTS.len()];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Act {
    Add(usize),
    Remove(usize),
    Checkout,
    Placed,
}

impl App {
    pub(super) fn shop_page(&self) -> Page {
        let cards = PRODUCTS.iter().enumerate().map(|(index, &(name, price))| {
            Row::Card(
                vec![Part::text(Tone::Body, name), Part::text(Tone::Muted, dollars(price))],
                vec![Part::button(Look::Tinted, "Add", Act::Add(index))],
            )
        });
        let count: u32 = self.run.cart.iter().sum();
        Page::new("Shop")
            .action(Part::button(Look::Filled, "Cart", Place::Cart).id("cart"))
            .row(Part::text(Tone::Muted, format!("{count} in cart")).id("cart-count"))
            .rows(cards)
            .row(Part::link("Catalog", Place::Catalog).id("catalog"))
            .rows(self.has(Quirk::ExtraScreen).then(|| Part::link("Offers", Place::Offers).id("offers")))
    }

    pub(super) fn cart_page(&self) -> Page {
        let lines = || self.run.cart.into_iter().enumerate().filter(|&(_, count)| count > 0);
        let charged = |count| if self.has(Quirk::WrongTotal) { 1 } else { count };
        let total: u32 = lines().map(|(index, count)| PRODUCTS[index].1 * charged(count)).sum();
        let cards = lines().map(|(index, count)| {
            let (name, price) = PRODUCTS[index];
            Row::Card(
                vec![
                    Part::text(Tone::Body, name),
                    Part::text(Tone::Muted, format!("{count} × {}", dollars(price))),
                ],
                vec![Part::button(Look::Plain, "Remove", Act::Remove(index))],
            )
        });
        let ready = total > 0 && self.run.working.is_none();
        Page::new("Your cart")
            .rows(cards)
            .row(Part::text(Tone::Large, format!("Total: {}", dollars(total))).id("total"))
            .row(Part::button(Look::Filled, "Checkout", Act::Checkout).id("checkout").enabled(ready))
            .rows(self.notice())
    }

    pub(super) fn on_shop(&mut self, act: &Act) {
        match *act {
            Act::Add(index) => self.run.cart[index] += 1,
            Act::Remove(index) => self.run.cart[index] = 0,
            Act::Checkout if self.has(Quirk::Crash) => self.crash("NullPointerException in Checkout.submit"),
            Act::Checkout if self.has(Quirk::EndlessSpinner) => self.run.working = Some("Placing order"),
            Act::Checkout => self.work("Placing order", 250, Act::Placed),
            Act::Placed => {
                self.run.cart = Cart::default();
                self.say(Tone::Good, "Order placed");
            }
        }
    }
}

pub(super) fn catalog_page() -> Page {
    Page::new("Catalog").rows((1..=CATALOG_SIZE).map(|n| Part::link(format!("Item {n}"), Place::Item(n))))
}

pub(super) fn item_page(number: u32) -> Page {
    Page::new("Item details")
        .row(Part::text(Tone::Large, format!("Catalog number {number}")).id("item-number"))
        .row(Part::text(Tone::Muted, format!("Price: {}", dollars(100 + number * 5))))
}

pub(super) fn offers_page() -> Page {
    Page::new("Offers").row(Part::text(Tone::Body, "Two croissants for the price of one on Fridays."))
}

fn dollars(cents: u32) -> String {
    format!("${}.{:02}", cents / 100, cents % 100)
}
