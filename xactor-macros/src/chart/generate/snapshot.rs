//! The parts of a snapshot that have a chart's own types: state data, and held messages.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::generator::Generator;
use super::names::data_field;
use crate::block::{Block, HAS_SERDE};
use crate::chart::tree::Kind;
use crate::tokens::{generated_at, number, shown_at};

/// The bounds and the methods of one of the two impls.
#[derive(Default)]
struct Parts {
    bounds: TokenStream,
    /// The body of `save_data`, or the arms of `load_data`.
    data: TokenStream,
    parked: TokenStream,
}

impl Generator<'_> {
    pub(super) fn snapshot_impls(&self) -> TokenStream {
        let (mut save, mut load, mut has_data) =
            (Parts::default(), Parts::default(), TokenStream::new());
        for state in self.tree.states().filter(|_| self.block.options.serde.is_some()) {
            let Some(ty) = self.data_type(state) else { continue };
            let (name, id, field, span) =
                (&self.tree[state].name, number(state), data_field(state), generated_at(ty.span()));
            let (saves, loads, value, read) = match self.tree[state].kind {
                Kind::Chart => (
                    quote_spanned!(span=> __x::Save),
                    quote_spanned!(span=> __x::Load<'__de>),
                    quote!(&__x::Saving(&__data.machine, __moment)),
                    quote!(__x::next_sub_chart(__map)),
                ),
                _ => (
                    quote_spanned!(span=> __x::serde::Serialize),
                    quote_spanned!(span=> __x::serde::Deserialize<'__de>),
                    quote!(__data),
                    quote!(__map.next_value()),
                ),
            };
            save.bounds.extend(quote!(#ty: #saves,));
            save.data.extend(quote!(if let __x::Some(__data) = &__memory.#field { __map.serialize_entry(#name, #value)?; }));
            load.bounds.extend(quote!(#ty: #loads,));
            load.data.extend(quote!(#id => __memory.#field = __x::Some(#read?),));
            has_data.extend(quote!(#id => __memory.#field.is_some(),));
        }
        if let Some(parked) = self.block.options.serde.as_ref().and_then(|_| self.parked_type()) {
            let span = generated_at(self.block.options.message.span());
            let parked = shown_at(parked, span);
            save.bounds.extend(quote_spanned!(span=> #parked: __x::SaveParked,));
            save.parked = quote! {
                fn save_parked<__S: __x::serde::ser::SerializeSeq>(
                    __memory: &Self::Memory, __place: __x::usize, __raised: __x::bool, __list: &mut __S,
                ) -> __x::Result<(), __S::Error> {
                    __memory.parking.save(__place, __raised, __list)
                }
            };
            load.bounds.extend(quote_spanned!(span=> #parked: __x::LoadParked<'__de>,));
            load.parked = quote! {
                fn load_parked<__A: __x::serde::de::SeqAccess<'__de>>(__memory: &mut Self::Memory, __list: &mut __A)
                    -> __x::Result<__x::Option<__x::Loaded>, __A::Error>
                {
                    __memory.parking.load(<Self as __x::Chart>::INFO.name, __list)
                }
                fn move_parked(__from: &mut Self::Memory, __to: &mut Self::Memory) {
                    __x::mem::swap(&mut __from.parking, &mut __to.parking);
                }
            };
        }
        impls(self.block, save, load, &has_data)
    }
}

pub fn stubs(block: &Block) -> TokenStream {
    impls(block, Parts::default(), Parts::default(), &TokenStream::new())
}

fn impls(block: &Block, save: Parts, load: Parts, has_data: &TokenStream) -> TokenStream {
    let Some(option) = block.options.serde.as_ref().filter(|_| HAS_SERDE) else {
        return TokenStream::new();
    };
    let (self_type, span) = (&block.scope.self_type, generated_at(option.span()));
    let (parameters, bounds) = block.scope.of_impl_for(&TokenStream::new(), None);
    let (with_lifetime, _) = block.scope.of_impl_with(&quote!('__de));
    let Parts { bounds: saves, data: save_data, parked: save_parked } = save;
    let Parts { bounds: loads, data: load_data, parked: load_parked } = load;
    let is_serialize = quote_spanned!(span=> #self_type: __x::serde::Serialize,);
    quote! {
        #[automatically_derived]
        impl #parameters __x::Save for #self_type #bounds #is_serialize #saves {
            fn save_data<__S: __x::serde::ser::SerializeMap>(__memory: &Self::Memory, __moment: __x::Moment<'_>, __map: &mut __S)
                -> __x::Result<(), __S::Error>
            {
                #save_data
                __x::Ok(())
            }
            #save_parked
        }

        #[automatically_derived]
        impl #with_lifetime __x::Load<'__de> for #self_type #bounds
            Self: __x::serde::Deserialize<'__de>, #loads
        {
            fn has_data(__memory: &Self::Memory, __state: __x::usize) -> __x::bool {
                match __state { #has_data _ => false }
            }
            fn load_data<__A: __x::serde::de::MapAccess<'__de>>(
                __memory: &mut Self::Memory, __state: __x::usize, __map: &mut __A,
            ) -> __x::Result<(), __A::Error> {
                match __state { #load_data _ => {} }
                __x::Ok(())
            }
            #load_parked
        }
    }
}
