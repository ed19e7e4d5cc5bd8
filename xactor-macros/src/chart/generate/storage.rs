//! The impl of `Chart`: what a machine of this chart stores.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::generator::Generator;
use super::names::{data_field, is_empty_field};
use crate::block::{Block, HAS_ALLOC};
use crate::chart::syntax::{Form, State};
use crate::chart::tree::Kind;
use crate::lists::listed;
use crate::tokens::{balanced, generated_at, name, number, replace_self, snake_case};

struct Field {
    name: Ident,
    ty: TokenStream,
    initial: TokenStream,
}

impl Generator<'_> {
    pub(super) fn chart_impl(&self) -> TokenStream {
        let (self_type, state_enum) = (&self.block.scope.self_type, &self.state_enum);
        let (parameters, bounds) = self.block.scope.of_impl_for(&TokenStream::new(), None);
        let (regions, waits) = (number(self.tree.region_count), number(self.waits.all.len()));
        let histories = number(self.tree.root() - self.tree.state_count);
        let only_if = |is_used: bool, ty: TokenStream| if is_used { ty } else { quote!(()) };
        let phase = match self.states_with_done().len() {
            0 => only_if(self.has_phases(), quote!(__x::Phase)),
            dones => {
                let dones = number(dones);
                quote!(__x::WithDones<#dones>)
            }
        };
        let clock = only_if(
            !self.waits.all.is_empty() || self.has_sub_charts,
            quote!(__x::Clock<[__x::Wait; #waits]>),
        );
        let held = only_if(self.parked_type().is_some(), quote!(__x::Held));
        let [is_async, takes_context] =
            [self.asyncness.is_some(), self.block.options.context.is_some()]
                .map(|flag| if flag { quote!(__x::Yes) } else { quote!(__x::No) });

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
        let (sub_charts, debug) = (self.each_sub_chart(), self.debug_data());
        let always_taken = self.always_taken();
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
                type Histories = [__x::Option<Self::Active>; #histories];
                type Phase = #phase;
                type Clock = #clock;
                type Held = #held;
                type IsAsync = #is_async;
                type TakesContext = #takes_context;
                const ALWAYS_TAKES: __x::Option<&'static [&'static __x::str]> = __x::Some(&[#(#always_taken),*]);
                const STATES: &'static [#state_enum] = &#state_enum::ALL;
                const HISTORIES: Self::Histories = [__x::None; #histories];
                const INFO: &'static __x::ChartInfo = &#info;
                const INITIAL: Self::Active = [#(#initial),*];
                const MEMORY: Self::Memory = #empty_memory;

                #[inline]
                fn index(__state: #state_enum) -> __x::usize { __state as __x::usize }
                #sub_charts
                #debug
            }
        }
    }

    fn each_sub_chart(&self) -> Option<TokenStream> {
        let (fields, states): (Vec<_>, Vec<_>) =
            self.tree.sub_charts().map(|it| (data_field(it), number(it))).unzip();
        self.has_sub_charts.then(|| {
            quote! {
                #[inline]
                fn each_sub_chart(
                    __memory: &Self::Memory,
                    __visit: &mut dyn ::core::ops::FnMut(__x::usize, __x::u32, &dyn __x::Part),
                ) {
                    #(__x::SubChart::show::<Self, #states>(&__memory.#fields, __visit);)*
                }
            }
        })
    }

    fn debug_data(&self) -> Option<TokenStream> {
        self.block.options.debug.as_ref()?;
        let arms = self.tree.states().filter_map(|state| {
            let (id, field, span) =
                (number(state), data_field(state), generated_at(self.tree[state].data()?.span()));
            Some(quote_spanned!(span=> #id => __x::Some(__memory.#field.as_ref()?),))
        });
        Some(quote! {
            fn debug_data(__memory: &Self::Memory, __state: __x::usize) -> __x::Option<&dyn __x::Debug> {
                match __state { #(#arms)* _ => __x::None }
            }
        })
    }

    fn initial_configuration(&self) -> Vec<TokenStream> {
        let mut active = vec![0; self.tree.region_count];
        self.initial_states().into_iter().for_each(|state| active[self.tree[state].region] = state);
        active.into_iter().map(|state| self.state(state, None)).collect()
    }

    fn fields(&self) -> Vec<Field> {
        let tree = self.tree;
        // Fields drop first to last, and states are left last to first.
        let data = tree.states().rev().filter_map(|state| {
            let ty = self.data_type(state)?;
            let ty = if tree[state].kind == Kind::Chart {
                quote!(__x::SubChart<#ty>)
            } else {
                quote!(#ty)
            };
            Some(Field {
                name: data_field(state),
                ty: quote!(__x::Option<#ty>),
                initial: quote!(__x::None),
            })
        });
        let histories =
            (tree.state_count..tree.root()).filter(|&it| tree[it].initial_row.is_some());
        let histories = histories.map(|it| Field {
            name: is_empty_field(it),
            ty: quote!(__x::bool),
            initial: quote!(false),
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
        let names = listed(fields.iter().map(|field| &field.name));
        let types = listed(fields.iter().map(|field| replace_self(&field.ty, self_type)));
        let accessors = self.calls.data_names.values().filter_map(|&state| {
            let field = data_field(state);
            let data = match self.tree[state].kind {
                Kind::Chart => quote!(__x::Some(&self.#field.as_ref()?.machine)),
                _ => quote!(self.#field.as_ref()),
            };
            accessor(self.block, self.tree[state].written?, self.data_type(state)?, &data)
        });
        quote! {
            impl #parameters __Memory #arguments #bounds { #(#accessors)* }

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

    /// What a held message is stored as, if the machine can hold any.
    pub(super) fn parked_type(&self) -> Option<TokenStream> {
        let message = &self.block.options.message;
        if self.block.scope.loose_in(message).is_some() {
            let deferrals = self.table.cases.iter().filter(|case| case.row.defers());
            let events = self.table.events.iter().zip(self.table.events_named_by(deferrals).0);
            let deferred = events.filter(|(_, deferred)| *deferred);
            let events = listed(deferred.map(|((_, event), _)| quote!(__x::Just<#event>)));
            return balanced(&events, |left, right| quote!(__x::Either<#left, #right>));
        }
        if self.defers() {
            return Some(quote!(__x::Whole<#message>));
        }
        let need = self.need_of_sub_charts(&quote!(Defers));
        (self.has_sub_charts && HAS_ALLOC).then(|| quote!(<#need as __x::Need>::Parked<#message>))
    }

    /// The methods of `Step` that store deferred payloads.
    pub(super) fn parking(&self) -> TokenStream {
        let (options, message) = (&self.block.options, &self.block.options.message);
        // A copy is of use only to a machine that can be cloned or saved. Of a generic one, rustc
        // cannot tell that here.
        let is_wanted = options.serde.is_some() || self.block.scope.is_generic();
        let chart = if is_wanted { quote!(()) } else { quote!(Self) };
        let methods = self.parked_type().map(|_| {
            quote! {
                fn park(__memory: &mut Self::Memory, __input: __x::Input<#message>) -> __x::usize {
                    __memory.parking.park(__input)
                }
                #[inline]
                fn park_copy(__memory: &mut Self::Memory, __input: &mut __x::Input<#message>)
                    -> __x::Option<__x::usize>
                {
                    use __x::NoCopy as _;
                    __x::Copier::<#chart, _>(&mut __memory.parking, __x::PhantomData).park_copy(__input)
                }
                fn unpark(__memory: &mut Self::Memory, __place: __x::usize) -> __x::Input<#message> {
                    __memory.parking.unpark(__place)
                }
            }
        });
        methods.unwrap_or_default()
    }
}

/// The method of `Machine::state_data` that gives a state's data, if its name can be a method's.
pub fn accessor(
    block: &Block,
    state: &State,
    ty: impl ToTokens,
    body: &TokenStream,
) -> Option<TokenStream> {
    let ty = replace_self(ty, &block.scope.self_type);
    let ty = if state.form == Form::Chart { quote!(__x::Machine<#ty>) } else { ty };
    // Clippy would blame the user for `&Option<&T>`.
    let ty = quote!(<#ty as __x::Same<(), ()>>::This);
    let method: Ident = syn::parse_str(&format!("r#{}", snake_case(&name(&state.ident)))).ok()?;
    let doc = format!("The data of `{}`, while that is active.", name(&state.ident));
    Some(quote!(#[doc = #doc] #[inline] pub fn #method(&self) -> __x::Option<&#ty> { #body }))
}
