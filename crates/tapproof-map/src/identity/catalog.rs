//! Finds the identities that match one among many, without comparing it with each.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::{Identity, parent};

/// Identities, numbered in the order in which they were first added.
#[derive(Clone, Debug, Default)]
pub(crate) struct Catalog {
    identities: Vec<Identity>,
    numbers: HashMap<Identity, usize>,
    /// By the hash of a [`Clue`]. A collision only adds a candidate.
    having: HashMap<u64, Vec<usize>>,
}

/// What two identities must share to match: one for each rule of [`Identity::likeness`]. The first
/// part of some is the place, or `None` for any.
#[derive(Hash)]
enum Clue<'a> {
    Title(Option<&'a str>, &'a str),
    Mark(Option<&'a str>, u16),
    BareDialog(Option<&'a str>),
    Record(&'a str),
    Sibling(&'a str, &'a BTreeSet<u16>),
}

impl Clue<'_> {
    fn key(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self)
    }
}

impl Identity {
    /// Its clues but the marks, as they are filed under each of `places`.
    fn clues<'a>(&'a self, places: &[Option<&'a str>]) -> Vec<Clue<'a>> {
        let mut clues: Vec<Clue> = places.iter().map(|&place| Clue::Title(place, &self.title)).collect();
        if self.dialog && self.marks.is_empty() {
            clues.extend(places.iter().map(|&place| Clue::BareDialog(place)));
        }
        clues.extend(self.place.contains('*').then_some(Clue::Record(&self.place)));
        let parent = parent(&self.place).filter(|_| self.marks.len() >= 2);
        clues.extend(parent.map(|parent| Clue::Sibling(parent, &self.marks)));
        clues
    }
}

impl Catalog {
    /// The identity's number. An equal one that was added before keeps its own.
    pub fn add(&mut self, identity: &Identity) -> usize {
        if let Some(&number) = self.numbers.get(identity) {
            return number;
        }
        let number = self.identities.len();
        let places = [None, Some(identity.place())];
        let marks =
            places.iter().flat_map(|&place| identity.marks.iter().map(move |&mark| Clue::Mark(place, mark)));
        for clue in marks.chain(identity.clues(&places)) {
            self.having.entry(clue.key()).or_default().push(number);
        }
        self.numbers.insert(identity.clone(), number);
        self.identities.push(identity.clone());
        number
    }

    /// The numbers of those that match, an equal one first. The others are looked for only when asked for.
    pub fn matching(&self, identity: &Identity) -> impl Iterator<Item = usize> {
        let equal = self.numbers.get(identity).copied();
        let others = std::iter::once_with(|| self.candidates(identity)).flatten();
        let matches =
            move |&number: &usize| Some(number) != equal && identity.matches(&self.identities[number]);
        equal.into_iter().chain(others.filter(matches))
    }

    /// As [`Identity::closest`].
    pub fn closest(&self, identity: &Identity) -> Option<usize> {
        self.numbers.get(identity).copied().or_else(|| {
            identity.closest(self.candidates(identity).into_iter().map(|at| (&self.identities[at], at)))
        })
    }

    fn candidates(&self, identity: &Identity) -> BTreeSet<usize> {
        let having = |clue: Clue| self.having.get(&clue.key()).map_or(&[][..], Vec::as_slice);
        let places =
            if identity.place.is_empty() { vec![None] } else { vec![Some(identity.place()), Some("")] };
        let mut lists: Vec<&[usize]> = identity.clues(&places).into_iter().map(having).collect();
        for place in places {
            // Under another title, a match lacks at most a fifth of the marks. So it has one of any
            // more than that, and the rarest will do.
            let mut marks: Vec<_> =
                identity.marks.iter().map(|&mark| having(Clue::Mark(place, mark))).collect();
            marks.sort_by_key(|list| list.len());
            lists.extend(marks.into_iter().take(identity.marks.len() / 5 + 1));
        }
        lists.into_iter().flatten().copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::{Catalog, Identity};

    fn identity(rng: &mut Rng) -> Identity {
        let mut pick = |texts: &[&str]| texts[rng.usize(..texts.len())].to_owned();
        let title = pick(&["", "A", "B", "C", "Delete \"a\"?", "Delete \"b\"?"]);
        let place = pick(&["", "", "/", "/a", "/a/b", "/a/c", "/a/*", "Main"]);
        let tabs = [pick(&["", "", "", "Home", "Shop"])].into_iter().filter(|tab| !tab.is_empty()).collect();
        let marks = (0..[0, 1, 2, 5, 6, 11][rng.usize(..6)]).filter(|_| rng.u8(..8) > 0).collect();
        Identity { dialog: rng.u8(..4) == 0, title, place, tabs, marks }
    }

    #[test]
    fn it_finds_what_comparing_with_each_finds() {
        let rng = &mut Rng::with_seed(1);
        let mut catalog = Catalog::default();
        let mut found = 0;
        for _ in 0..500 {
            let sought = identity(rng);
            let all = || catalog.identities.iter().zip(0..);
            let matching: Vec<usize> =
                all().filter(|(other, _)| sought.matches(other)).map(|(_, at)| at).collect();
            let mut indexed: Vec<usize> = catalog.matching(&sought).collect();
            indexed.sort_unstable();
            assert_eq!(
                (indexed, catalog.closest(&sought)),
                (matching.clone(), sought.closest(all())),
                "{sought}"
            );
            found += matching.len();
            catalog.add(&sought);
        }
        assert!(found > 1000);
    }
}
