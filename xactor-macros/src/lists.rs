//! Plain loops in place of `Vec::from_iter` and `flat_map`.
//!
//! Every user waits for this crate to build, with no optimisation. Each use of those two brings
//! about a thousand lines of specialised code, and together they were a third of that wait.

pub fn listed<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut list = Vec::new();
    for item in items {
        list.push(item);
    }
    list
}

pub trait Expand: Iterator + Sized {
    /// `flat_map`, done at once.
    fn expand<I: IntoIterator>(
        self,
        mut items_of: impl FnMut(Self::Item) -> I,
    ) -> std::vec::IntoIter<I::Item> {
        let mut list = Vec::new();
        for outer in self {
            for item in items_of(outer) {
                list.push(item);
            }
        }
        list.into_iter()
    }
}

impl<I: Iterator> Expand for I {}
