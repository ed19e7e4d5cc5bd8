//! The impl of `Step`, and of the other traits that follow from the rows.

use proc_macro2::TokenStream;
use quote::quote;

use super::generator::Generator;
use crate::block::lifecycle::on_stop;
use crate::block::parameter::Role;
use crate::chart::syntax::Action;
use crate::chart::table::On;
use crate::chart::tree::Kind;
use crate::lists::{Expand, listed};
use crate::spelling::is_same_type;

impl Generator<'_> {
    pub(super) fn raises(&self) -> bool {
        let mut actions = self.table.rows.iter().expand(|row| &row.actions);
        self.table.has(On::Done)
            || actions.any(|action| matches!(action, Action::Raise(..)))
            || self.calls.all().any(|callee| callee.has(Role::Agenda))
    }

    /// Whether the machine has to remember that it has started, finished or failed.
    pub(super) fn has_phases(&self) -> bool {
        let root = &self.tree[self.tree.root()];
        self.start_does_work()
            || root.children.iter().any(|&child| self.tree[child].kind == Kind::Final)
            || self.fails_by_itself()
            || self.has_fallible_action()
            || self.asyncness.is_some()
            || !self.waits.all.is_empty()
            || self.can_be_left_half_done()
    }

    /// Whether a panic could leave a state that is exited still active, or an active one without its
    /// data or one of its regions.
    fn can_be_left_half_done(&self) -> bool {
        let has_action = self.table.cases.iter().any(|case| !case.row.actions.is_empty());
        self.table.has(On::Entry)
            || self.table.has(On::Exit)
            || self.tree.region_count > 1 && has_action
            || self.tree.states().any(|state| self.data_type(state).is_some())
    }

    /// Whether a step that runs alone can fail although no action does.
    fn fails_by_itself(&self) -> bool {
        self.block.options.fails_unhandled
            || self.table.has(On::Always)
            || self.raises()
            || self.defers()
            || self.has_sub_charts
    }

    /// Turns `__error` into the chart's error type, which has to allow that only if it can happen.
    fn conversion(&self) -> TokenStream {
        let error = &self.error;
        if self.fails_by_itself() && !self.calls.all().any(|callee| callee.needs_actor()) {
            return quote!(<#error as __x::FromRuntimeError>::convert(__error));
        }
        quote! {
            use __x::NoConversion as _;
            __x::Conversion::<Self::Error>(__x::PhantomData).convert(__error)
        }
    }

    pub(super) fn step_impl(&self) -> TokenStream {
        let (message, self_type) = (&self.block.options.message, &self.block.scope.self_type);
        let Self { host, context, error, asyncness, .. } = self;
        let (parameters, bounds) = self.step_parameters();
        let (parameters, bounds) = self.block.scope.of_full_impl(Some(parameters), bounds);
        let step = if asyncness.is_some() { quote!(AsyncStep) } else { quote!(Step) };
        let raises = self.or_in_sub_charts(self.raises(), &quote!(RAISES));
        let has_always = self.or_in_sub_charts(self.table.has(On::Always), &quote!(HAS_ALWAYS));
        let fails = self.block.options.fails_unhandled;
        let (convert, stop) = (self.conversion(), on_stop(self.block, self.stop.as_ref()));
        let (frame, start, checks) = (self.frame(), self.start(), self.sub_chart_checks(true));
        let wait = self.token_wait();
        let rest = [
            self.selection(),
            self.leave(),
            self.begin(),
            self.sub_chart_methods(),
            self.parking(),
        ];
        quote! {
            #[automatically_derived]
            impl #parameters __x::#step<#message, #host, #context> for #self_type #bounds {
                type Error = #error;
                const RAISES: __x::bool = #raises;
                const HAS_ALWAYS: __x::bool = #has_always;
                const DEFERS: __x::bool = <<Self as __x::Needs>::Defers as __x::Need>::IS_SET;
                const FAILS_UNHANDLED: __x::bool = #fails;

                #[inline]
                fn convert(__error: __x::Error) -> __x::Option<Self::Error> { #convert }
                #[inline]
                #asyncness fn start(&mut self, #frame) -> __x::Stepped<(), Self::Error> {
                    #wait #checks #start __x::Ok(())
                }
                #(#rest)*
                #stop
            }
        }
    }

    pub(super) fn needs_impl(&self) -> TokenStream {
        let (scope, none) = (&self.block.scope, TokenStream::new());
        let has_own_errors = self.block.options.error.is_some() || self.has_fallible_action();
        let [defers, errors] =
            [(self.defers(), quote!(Defers)), (has_own_errors, quote!(HasOwnErrors))].map(
                |(is_own, need)| {
                    if is_own { quote!(__x::Yes) } else { self.need_of_sub_charts(&need) }
                },
            );
        let self_type = &scope.self_type;
        if !self.has_sub_charts {
            let (parameters, bounds) = scope.of_impl_for(&none, None);
            return quote! {
                impl #parameters __x::Needs for #self_type #bounds {
                    type Defers = #defers;
                    type HasOwnErrors = #errors;
                }
            };
        }
        let (parameters, bounds) =
            scope.of_impl_for(&none, Some(quote!(__Defers: __x::Need, __Errors: __x::Need)));
        quote! {
            impl #parameters __x::Needs for #self_type #bounds
                (#defers, #errors): __x::Same<(), Self, This = (__Defers, __Errors)>,
            {
                type Defers = __Defers;
                type HasOwnErrors = __Errors;
            }
        }
    }

    /// A sub-chart that does not list its events may take any.
    pub(super) fn handles(&self) -> TokenStream {
        let mut events = listed(self.table.events.iter().map(|(_, ty)| *ty));
        let mut takes_any = self.table.has(On::Any);
        for listed in
            self.tree.sub_charts().filter_map(|state| self.tree[state].written).map(|it| &it.events)
        {
            takes_any |= listed.is_none();
            for event in listed.iter().flatten() {
                if !events.iter().any(|other| is_same_type(other, event)) {
                    events.push(event);
                }
            }
        }
        self.block.handles((!takes_any).then_some(events))
    }
}
