//! The impl of `Chart`: what a machine of this chart stores.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Generator;
use crate::chart::tree::{StateId, Tree};
use crate::tokens::{number, replace_self};

pub fn data_field(state: StateId) -> Ident {
    format_ident!("data{state}")
}

/// The field with the goal that a history stands for.
pub fn history_field(tree: &Tree<'_>, history: StateId) -> Option<Ident> {
    tree[history].is_history().then(|| format_ident!("history{history}"))
}

struct Field {
    name: Ident,
    ty: TokenStream,
    initial: TokenStream,
}

impl Generator<'_> {
    pub(super) fn chart_impl(&self) -> TokenStream {
        let (self_type, state_enum) = (&self.block.scope.self_type, &self.state_enum);
        let (parameters, bounds) = self.block.scope.of_impl_for(&TokenStream::new(), None);
        let (regions, timeouts) = (number(self.tree.region_count), number(self.timeouts.len()));
        let only_if = |is_used: bool, ty: TokenStream| if is_used { ty } else { quote!(()) };
        let phase = only_if(self.has_phases(), quote!(__x::Phase));
        let clock = only_if(!self.timeouts.is_empty(), quote!(__x::Clock<#timeouts>));
        let held = only_if(self.first_defer().is_some(), quote!(__x::Held));

        let fields = self.fields();
        let (arguments, declaration) = (
            self.block.scope.own_arguments(),
            (!fields.is_empty()).then(|| self.memory_struct(&fields)),
        );
        let values = fields.iter().map(|Field { name, initial, .. }| quote!(#name: #initial));
        let memory = only_if(!fields.is_empty(), quote!(__Memory #arguments));
        let empty_memory =
            only_if(!fields.is_empty(), quote!(__Memory { #(#values,)* chart: __x::PhantomData }));

        let (info, initial) = (self.info(), self.initial_configuration());
        let without_regions = (self.tree.region_count == 1)
            .then(|| quote!(impl #parameters __x::WithoutRegions for #self_type #bounds {}));
        quote! {
            #declaration
            #without_regions

            #[automatically_derived]
            impl #parameters __x::Chart for #self_type #bounds {
                type State = #state_enum;
                type Active = [#state_enum; #regions];
                type Memory = #memory;
                type Phase = #phase;
                type Clock = #clock;
                type Held = #held;
                const INFO: &'static __x::ChartInfo = &#info;
                const INITIAL: Self::Active = [#(#initial),*];
                const MEMORY: Self::Memory = #empty_memory;

                #[inline]
                fn index(__state: #state_enum) -> __x::usize { __state as __x::usize }
            }
        }
    }

    fn initial_configuration(&self) -> Vec<TokenStream> {
        let (mut entered, mut active) = (Vec::new(), vec![0; self.tree.region_count]);
        self.tree.descend(self.tree.root(), self.tree.root(), &mut entered);
        entered.into_iter().for_each(|state| active[self.tree[state].region] = state);
        active.into_iter().map(|state| self.state(state, None)).collect()
    }

    fn fields(&self) -> Vec<Field> {
        let (tree, state_enum, regions) =
            (self.tree, &self.state_enum, number(self.tree.region_count));
        // Fields drop first to last, and states are left last to first.
        let data = tree.states().rev().filter_map(|state| {
            let ty = tree[state].data()?;
            Some(Field {
                name: data_field(state),
                ty: quote!(__x::Option<#ty>),
                initial: quote!(__x::None),
            })
        });
        let histories = (tree.state_count..tree.root()).filter_map(|history| {
            let owner = tree[history].parent?;
            let default = tree[history].default.or(tree[owner].initial).unwrap_or(owner);
            let goal = self.state(default, tree[history].written?.default.as_ref());
            Some(Field {
                name: history_field(tree, history)?,
                ty: quote!([#state_enum; #regions]),
                initial: quote!([#goal; #regions]),
            })
        });
        let parking = self.parked_type().map(|parked| Field {
            name: format_ident!("parking"),
            ty: quote!(__x::Parking<#parked>),
            initial: quote!(__x::Parking::EMPTY),
        });
        data.chain(histories).chain(parking).collect()
    }

    /// A struct with private fields, so that a public chart may have private data.
    fn memory_struct(&self, fields: &[Field]) -> TokenStream {
        let scope = &self.block.scope;
        let (self_type, arguments) = (&scope.self_type, scope.own_arguments());
        let (parameters, bounds) = scope.of_impl_for(&TokenStream::new(), None);
        let names = Vec::from_iter(fields.iter().map(|field| &field.name));
        let types = Vec::from_iter(fields.iter().map(|field| replace_self(&field.ty, self_type)));
        quote! {
            pub struct __Memory #parameters #bounds {
                #(#names: #types,)*
                chart: __x::PhantomData<fn(*const #self_type)>,
            }

            // `for<…>` lets a bound be false without that being an error here.
            #[automatically_derived]
            impl #parameters __x::Clone for __Memory #arguments #bounds
                #(for<'__any> #types: __x::Clone,)* {
                fn clone(&self) -> Self {
                    Self { #(#names: __x::Clone::clone(&self.#names),)* chart: __x::PhantomData }
                }
            }
        }
    }

    fn parked_type(&self) -> Option<TokenStream> {
        let deferrals = self.table.cases.iter().filter(|case| case.row.defers());
        let (deferred, defers_any) = self.table.events_named_by(deferrals);
        let message = &self.block.options.message;
        let events = self.table.events.iter().zip(deferred).filter(|(_, deferred)| *deferred);
        let events = Vec::from_iter(events.map(|((_, ty), _)| *ty));
        if defers_any {
            Some(quote!(__x::Whole<#message>))
        } else {
            (!events.is_empty()).then(|| either(&events))
        }
    }

    /// The methods of `Step` that store deferred payloads.
    pub(super) fn parking(&self) -> Option<TokenStream> {
        let message = &self.block.options.message;
        self.first_defer().map(|_| {
            quote! {
                fn park(__memory: &mut Self::Memory, __input: __x::Input<#message>) -> __x::usize {
                    __memory.parking.park(__input)
                }
                fn unpark(__memory: &mut Self::Memory, __place: __x::usize) -> __x::Input<#message> {
                    __memory.parking.unpark(__place)
                }
            }
        })
    }
}

/// A balanced tree, so that many events stay within rustc's recursion limit.
fn either(events: &[&syn::Type]) -> TokenStream {
    if let [event] = events {
        return quote!(__x::Just<#event>);
    }
    let (left, right) = events.split_at(events.len() / 2);
    let (left, right) = (either(left), either(right));
    quote!(__x::Either<#left, #right>)
}
