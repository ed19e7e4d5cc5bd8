//! Small questions about tokens and types.

use std::sync::LazyLock;

use proc_macro2::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{GenericArgument, PathArguments, PathSegment, Type};

use crate::lists::listed;

/// An identifier's text, without `r#`.
pub fn name(ident: &Ident) -> String {
    let text = ident.to_string();
    text.strip_prefix("r#").map_or_else(|| text.clone(), str::to_owned)
}

/// Tokens as their author would read them, on one line.
pub fn text(tokens: impl ToTokens) -> String {
    listed(tokens.into_token_stream().to_string().split_whitespace()).join(" ")
}

/// Tokens with no spacing at all, to compare.
pub fn squashed(tokens: impl ToTokens) -> String {
    tokens.into_token_stream().to_string().split_whitespace().collect()
}

/// Whether the macro runs for rust-analyzer, and not for rustc.
pub fn in_editor() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        let program = std::env::current_exe().unwrap_or_default();
        program.file_name().is_some_and(|name| name.to_string_lossy().starts_with("rust-analyzer"))
    });
    *ANSWER
}

/// Errors point at `span`, but lints know that a macro wrote the token. An editor would offer the
/// definition of every such token for the user's one, so there it points at the macro.
pub fn generated_at(span: Span) -> Span {
    if in_editor() { Span::call_site() } else { Span::call_site().located_at(span) }
}

/// Tokens that mean what they did, and that an error shows at `span`.
pub fn shown_at(tokens: TokenStream, span: Span) -> TokenStream {
    let moved = |mut token: TokenTree| {
        token.set_span(token.span().located_at(span));
        token
    };
    if in_editor() { tokens } else { tokens.into_iter().map(moved).collect() }
}

/// For the name of a generated item, which is defined by the user's token at `span`.
pub fn declared_at(span: Span) -> Span {
    if in_editor() { span } else { generated_at(span) }
}

/// The doc comments among `attributes`. Users cannot document what a macro declares, so there is a
/// `fallback`.
pub fn docs(attributes: &[syn::Attribute], fallback: &str) -> TokenStream {
    let docs = listed(attributes.iter().filter(|attribute| attribute.path().is_ident("doc")));
    if docs.is_empty() { quote::quote!(#[doc = #fallback]) } else { quote::quote!(#(#docs)*) }
}

/// A number with no suffix.
pub fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

/// `HttpMsg` and `HTTPMsg` are both `http_msg`.
pub fn snake_case(name: &str) -> String {
    let letters = listed(name.chars());
    let mut snake = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let before = at.checked_sub(1).map(|at| letters[at]).filter(|before| *before != '_');
        let word_follows = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        if letter.is_uppercase()
            && before.is_some_and(|before| !before.is_uppercase() || word_follows)
        {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}

/// The first identifier or lifetime name in `tokens` that passes `test`.
pub fn find_ident(tokens: impl ToTokens, test: &impl Fn(&Ident) -> bool) -> Option<Ident> {
    tokens.into_token_stream().into_iter().find_map(|token| match token {
        TokenTree::Ident(ident) => test(&ident).then_some(ident),
        TokenTree::Group(group) => find_ident(group.stream(), test),
        _ => None,
    })
}

pub fn mentions(tokens: impl ToTokens, ident: &Ident) -> bool {
    find_ident(tokens, &|found| found == ident).is_some()
}

/// An identifier, and the tokens on each side of it.
pub struct Place<'a> {
    pub ident: &'a Ident,
    pub before: &'a [TokenTree],
    pub after: &'a [TokenTree],
}

impl Place<'_> {
    pub fn is_lifetime(&self) -> bool {
        is_punct(self.before.last(), '\'')
    }

    /// Whether a path starts here: this is no later segment, field, lifetime or `Item = …`.
    pub fn starts_path(&self) -> bool {
        let continues =
            matches!(self.before, [.., a, b] if is_punct(Some(a), ':') && is_punct(Some(b), ':'));
        let is_label = ['=', ':']
            .iter()
            .any(|&sign| is_punct(self.after.first(), sign) && !is_punct(self.after.get(1), sign));
        !continues && !is_label && !self.is_lifetime() && !is_punct(self.before.last(), '.')
    }
}

pub fn is_punct(token: Option<&TokenTree>, punct: char) -> bool {
    matches!(token, Some(TokenTree::Punct(found)) if found.as_char() == punct)
}

/// Replaces each identifier for which `replacement` has something.
pub fn replace(
    tokens: impl ToTokens,
    replacement: &mut impl FnMut(Place<'_>) -> Option<TokenStream>,
) -> TokenStream {
    let tokens = listed(tokens.into_token_stream());
    let mut replaced = TokenStream::new();
    for (at, token) in tokens.iter().enumerate() {
        let new = match token {
            TokenTree::Ident(ident) => {
                replacement(Place { ident, before: &tokens[..at], after: &tokens[at + 1..] })
            }
            TokenTree::Group(group) => {
                let mut new = Group::new(delimiter(group), replace(group.stream(), replacement));
                let is_ours = new.delimiter() != group.delimiter();
                new.set_span(if is_ours { generated_at(group.span()) } else { group.span() });
                Some(new.into_token_stream())
            }
            _ => None,
        };
        replaced.extend(new.unwrap_or_else(|| token.to_token_stream()));
    }
    replaced
}

/// rustc ignores an invisible group that a macro has rebuilt, which would break `$sum * 2`.
fn delimiter(group: &Group) -> Delimiter {
    use syn::Expr::{Binary, Cast, Range, Reference, Unary};
    let is_operation = group.delimiter() == Delimiter::None
        && matches!(
            syn::parse2(group.stream()),
            Ok(Binary(_) | Cast(_) | Range(_) | Reference(_) | Unary(_))
        );
    if is_operation { Delimiter::Parenthesis } else { group.delimiter() }
}

/// Spells out `Self`, for use where it means something else.
pub fn replace_self(tokens: impl ToTokens, with: &impl ToTokens) -> TokenStream {
    replace(tokens, &mut |place| {
        let is_prefix = is_punct(place.after.first(), ':') && is_punct(place.after.get(1), ':');
        // `Self<…>` is a mistake that rustc explains best as it stands.
        (place.ident == "Self" && !is_punct(place.after.first(), '<'))
            .then(|| if is_prefix { quote::quote!(<#with>) } else { with.to_token_stream() })
    })
}

/// A type without parentheses, or the invisible group of a `macro_rules!` fragment.
pub fn peel(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => peel(&group.elem),
        Type::Paren(paren) => peel(&paren.elem),
        _ => ty,
    }
}

pub fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match peel(ty) {
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    }
}

/// The name by which a type is told from others: its last segment, or all of it if it is no path.
pub fn type_name(ty: &Type) -> String {
    if let Type::TraitObject(object) = peel(ty)
        && let Some(syn::TypeParamBound::Trait(bound)) = object.bounds.first()
    {
        return format!("dyn {}", text(&bound.path));
    }
    last_segment(ty).map_or_else(|| text(peel(ty)), |segment| name(&segment.ident))
}

/// The types among a segment's generic arguments.
pub fn type_arguments(segment: &PathSegment) -> Vec<&Type> {
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return Vec::new() };
    let types = arguments.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    types.collect()
}

pub fn is_unit(ty: &Type) -> bool {
    matches!(peel(ty), Type::Tuple(tuple) if tuple.elems.is_empty())
}

/// Joins items in pairs, as a balanced tree, so that many stay within rustc's recursion limit.
pub fn balanced(
    items: &[TokenStream],
    join: fn(TokenStream, TokenStream) -> TokenStream,
) -> Option<TokenStream> {
    if items.len() < 2 {
        return items.first().cloned();
    }
    let (left, right) = items.split_at(items.len() / 2);
    Some(join(balanced(left, join)?, balanced(right, join)?))
}

#[cfg(test)]
mod tests {
    use super::snake_case;

    #[test]
    fn snake_case_splits_words_and_acronyms() {
        let cases = [
            ("Msg", "msg"),
            ("HTTPMsg", "http_msg"),
            ("Ipv4Link", "ipv4_link"),
            ("Req_Sent", "req_sent"),
        ];
        for (name, expected) in cases {
            assert_eq!(snake_case(name), expected);
        }
    }
}
