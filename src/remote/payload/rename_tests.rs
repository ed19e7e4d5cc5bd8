//! Renamed fields whose alias a node cannot see.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Codec, split_variant};

#[derive(crate::Message, Serialize, Deserialize)]
#[message(crate = crate)]
enum Parcel<T> {
    Holding(T),
}

/// The codec alone, since a node for each of these many types would be slow to compile.
fn carry<B: Data>(sent: impl Data) -> Result<B, String> {
    let mut bytes = Vec::new();
    (Codec::new().encode)(&Parcel::Holding(sent), &mut bytes, &mut |_| unreachable!())?;
    let (_, bytes) = split_variant(&bytes).unwrap();
    let Parcel::Holding(arrived) =
        (Codec::new().decode)("Holding", bytes, &mut |_| unreachable!())?;
    Ok(arrived)
}

macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        $item
    )*};
}

trait Data: Clone + Debug + PartialEq + Serialize + DeserializeOwned + 'static {}
impl<T: Clone + Debug + PartialEq + Serialize + DeserializeOwned + 'static> Data for T {}

data! {
    struct Old { id: u8, label: Option<u8> }
    struct New { id: u8, #[serde(alias = "label")] title: Option<u8> }
    struct OldSparse { #[serde(skip_serializing_if = "Option::is_none")] label: Option<u8> }
    struct NewSparse {
        #[serde(alias = "label", skip_serializing_if = "Option::is_none")]
        title: Option<u8>,
    }

    #[serde(tag = "kind")]
    enum Tagged<T> { Only(T) }
    #[serde(untagged)]
    enum Untagged<T> { Only(T) }
    struct Flat<T> { count: u8, #[serde(flatten)] rest: T }
    #[serde(try_from = "String")]
    struct Url(String);
}

impl TryFrom<String> for Url {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.contains("://").then_some(Self(text)).ok_or("not a URL")
    }
}

const OLD: Old = Old { id: 1, label: Some(2) };
const NEW: New = New { id: 1, title: Some(2) };

#[track_caller]
fn assert_becomes<B: Data>(sent: impl Data, expected: B) {
    assert_eq!(carry::<B>(sent).unwrap(), expected);
}

#[track_caller]
fn assert_refused<B: Data>(sent: impl Data) {
    let error = carry::<B>(sent).unwrap_err();
    assert!(error.contains("a field `title` and no `label`"), "{error}");
}

#[track_caller]
fn assert_only_the_old_build_refuses<O: Data>(old: O, new: impl Data) {
    assert_refused::<O>(new.clone());
    assert_becomes(old, new.clone());
    assert_becomes(new.clone(), new);
}

#[test]
fn an_old_build_refuses_a_name_whose_alias_serde_hides() {
    assert_only_the_old_build_refuses(Tagged::Only(OLD), Tagged::Only(NEW));
    assert_only_the_old_build_refuses(Untagged::Only(OLD), Untagged::Only(NEW));
    assert_only_the_old_build_refuses(Flat { count: 1, rest: OLD }, Flat { count: 1, rest: NEW });
    let url = Url("nats://here".into());
    assert_only_the_old_build_refuses((url.clone(), OLD), (url, NEW));
}

#[test]
fn also_if_its_own_field_can_be_skipped() {
    let (old, new) = (OldSparse { label: Some(2) }, NewSparse { title: Some(2) });
    assert_only_the_old_build_refuses(Tagged::Only(old), Tagged::Only(new));
    assert_becomes(
        Tagged::Only(OldSparse { label: None }),
        Tagged::Only(NewSparse { title: None }),
    );
}

#[test]
fn also_deep_in_a_message() {
    type Buried<T> = HashMap<u8, Vec<Option<Tagged<T>>>>;
    fn bury<T: Clone>(value: T) -> Result<Buried<T>, ()> {
        let item = |key| vec![None, (key == 7).then(|| Tagged::Only(value.clone()))];
        Ok((0..20).map(|key| (key, item(key))).collect())
    }
    assert_only_the_old_build_refuses(bury(OLD), bury(NEW));
}

#[test]
fn a_rename_with_no_alias_is_refused() {
    data! { struct Careless { id: u8, title: Option<u8> } }
    assert_refused::<Old>(Careless { id: 1, title: Some(2) });
}

#[test]
fn a_new_field_beside_a_skipped_one_is_no_rename() {
    data! {
        struct Wider { #[serde(skip_serializing_if = "Option::is_none")] label: Option<u8>, more: u8 }
        enum Holder<T> { Unit, Newtype(T), Tuple(u8, T), Struct { inner: T } }
    }
    fn spread<T: Clone>(it: T) -> (Flat<Old>, Vec<Holder<Tagged<T>>>) {
        let it = || Tagged::Only(it.clone());
        let all = [Holder::Newtype(it()), Holder::Tuple(1, it()), Holder::Struct { inner: it() }];
        (Flat { count: 1, rest: OLD }, [Holder::Unit].into_iter().chain(all).collect())
    }
    assert_becomes(spread(Wider { label: None, more: 1 }), spread(OldSparse { label: None }));
}

#[test]
fn nor_is_a_removed_field_beside_a_known_alias() {
    data! { struct Older { id: u8, label: Option<u8>, gone: u8 } }
    assert_becomes(Tagged::Only(Older { id: 1, label: Some(2), gone: 3 }), Tagged::Only(NEW));
}

#[test]
fn nor_is_a_set_in_another_order() {
    data! {
        #[derive(Hash)]
        enum Mark { Left(u8), Right { by: u8 } }
        #[derive(Hash)]
        #[serde(tag = "kind")]
        enum Step { Up { rise: Option<u8> }, Down { fall: Option<u8> } }
    }
    let marks: HashSet<_> = (0..50).flat_map(|by| [Mark::Left(by), Mark::Right { by }]).collect();
    let steps: HashSet<_> = (0..50)
        .flat_map(|by| [Step::Up { rise: Some(by) }, Step::Down { fall: Some(by) }])
        .collect();
    assert_becomes((marks.clone(), steps.clone()), (marks, steps));
}

data! {
    struct OldOpen { label: Option<u8>, #[serde(flatten)] rest: Rest }
    struct NewOpen { #[serde(alias = "label")] title: Option<u8>, #[serde(flatten)] rest: Rest }
    struct Open<T> { #[serde(flatten)] known: T, #[serde(flatten)] rest: Rest }
}

type Rest = BTreeMap<String, Option<u8>>;

fn rest(keys: &[&str]) -> Rest {
    keys.iter().map(|&key| (key.into(), Some(2))).collect()
}

#[test]
fn a_map_that_takes_unknown_fields_hides_no_rename() {
    data! { struct Careless { title: Option<u8>, #[serde(flatten)] rest: Rest } }
    for rest in [rest(&[]), rest(&["a", "z"])] {
        let old = OldOpen { label: Some(2), rest: rest.clone() };
        let new = NewOpen { title: Some(2), rest: rest.clone() };
        assert_only_the_old_build_refuses(old.clone(), new.clone());
        assert_only_the_old_build_refuses(vec![Tagged::Only(old)], vec![Tagged::Only(new)]);
        assert_refused::<OldOpen>(Careless { title: Some(2), rest: rest.clone() });
        let old = Open { known: OLD, rest: rest.clone() };
        assert_only_the_old_build_refuses(old, Open { known: NEW, rest });
    }
    assert_refused::<Open<Old>>(NEW);
}

#[test]
fn what_such_a_map_holds_is_no_rename_and_nor_is_a_new_field() {
    data! {
        struct Wider { label: Option<u8>, more: Option<u8>, #[serde(flatten)] rest: Rest }
        struct Bare { #[serde(flatten)] rest: Rest }
    }
    let old = |keys| OldOpen { label: Some(1), rest: rest(keys) };
    let wider = |more, keys| Wider { label: Some(1), more, rest: rest(keys) };
    assert_becomes(old(&["a", "z"]), wider(None, &["a", "z"]));
    assert_becomes(wider(Some(2), &["a"]), old(&["a", "more"]));
    assert_becomes(old(&["a", "more"]), wider(Some(2), &["a"]));
    assert_becomes(
        Bare { rest: rest(&["title"]) },
        OldOpen { label: None, rest: rest(&["title"]) },
    );
}

/// Serde writes these two builds alike, so a node takes both or neither.
#[test]
fn a_flattened_field_that_is_skipped_leaves_no_sign_so_only_the_type_can_refuse_a_new_one() {
    data! {
        struct Wider { #[serde(skip_serializing_if = "Option::is_none")] label: Option<u8>, title: Option<u8> }
        #[serde(deny_unknown_fields)]
        struct Strict { count: u8, #[serde(flatten)] rest: OldSparse }
    }
    let wider = Flat { count: 1, rest: Wider { label: None, title: Some(2) } };
    let renamed = Flat { count: 1, rest: NewSparse { title: Some(2) } };
    assert_eq!(rmp_serde::to_vec(&wider).unwrap(), rmp_serde::to_vec(&renamed).unwrap());
    assert_becomes(wider, Flat { count: 1, rest: OldSparse { label: None } });
    assert!(carry::<Strict>(renamed).unwrap_err().contains("unknown field `title`"));
    let rest = OldSparse { label: Some(2) };
    assert_becomes(Flat { count: 1, rest: rest.clone() }, Strict { count: 1, rest });
}

#[test]
fn a_field_that_serde_gives_to_both_a_tag_type_and_a_map_is_still_known() {
    data! {
        struct Both<T> { #[serde(flatten)] known: Tagged<T>, #[serde(flatten)] rest: Value }
        struct Wider { id: u8, label: Option<u8>, more: Option<u8> }
    }
    let wider = Tagged::Only(Wider { id: 1, label: Some(2), more: None });
    let got = carry::<Both<Wider>>(Tagged::Only(OLD)).unwrap();
    assert_eq!(got.known, wider);
    assert_refused::<Both<Old>>(Tagged::Only(NEW));
}
