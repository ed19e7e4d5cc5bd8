//! Telling events apart by how they are written, since a macro sees no types.

use syn::{PathSegment, Type};

use crate::lists::listed;
use crate::tokens::{peel, squashed, type_arguments};

/// Whether two types are taken for one. `Coin` and `msg::Coin` are; `a::Stop` and `b::Stop`, or
/// `Item<A>` and `Item<B>`, are not.
pub fn is_same_type(a: &Type, b: &Type) -> bool {
    match (peel(a), peel(b)) {
        (Type::Path(a), Type::Path(b)) => {
            backwards(&a.path).zip(backwards(&b.path)).all(|(a, b)| is_same_segment(a, b))
        }
        (a, b) => squashed(a) == squashed(b),
    }
}

fn backwards(path: &syn::Path) -> impl Iterator<Item = &PathSegment> {
    let is_name =
        |it: &&PathSegment| !["crate", "self", "super"].iter().any(|word| it.ident == word);
    path.segments.iter().rev().take_while(is_name)
}

fn is_same_segment(a: &PathSegment, b: &PathSegment) -> bool {
    let constants = |segment: &PathSegment| match &segment.arguments {
        syn::PathArguments::AngleBracketed(arguments) => listed(
            arguments
                .args
                .iter()
                .filter(|it| matches!(it, syn::GenericArgument::Const(_)))
                .map(squashed),
        ),
        _ => Vec::new(),
    };
    a.ident == b.ident
        && type_arguments(a).iter().zip(type_arguments(b)).all(|(a, b)| is_same_type(a, b))
        && constants(a).iter().zip(constants(b)).all(|(a, b)| *a == b)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_shorter_path_is_the_same_type_and_another_is_not() {
        let same =
            |a, b| super::is_same_type(&syn::parse_str(a).unwrap(), &syn::parse_str(b).unwrap());
        assert!(same("Coin", "crate::msg::Coin") && same("super::msg::Coin", "shop::msg::Coin"));
        assert!(same("Line", "Line<'_>") && same("Item<a::A>", "feed::Item<A>"));
        assert!(!same("a::Stop", "b::Stop") && !same("Item<A>", "Item<B>"));
        assert!(!same("Frame<1>", "Frame<2>") && !same("Item<Vec<A>>", "Item<Vec<B>>"));
    }
}
