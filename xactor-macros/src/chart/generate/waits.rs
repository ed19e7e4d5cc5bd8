//! Beginning and ending a state's timeouts, and the work that it invokes.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::generator::Generator;
use crate::chart::expression::Site;
use crate::chart::table::Case;
use crate::chart::tree::StateId;
use crate::chart::waits::{Wait, WaitKind};
use crate::tokens::{generated_at, number};

impl Generator<'_> {
    pub(super) fn arm_timers(&self, state: StateId) -> TokenStream {
        let is_timer = |id: &&usize| !matches!(self.waits.all[**id].kind, WaitKind::Invoke(_));
        self.waits.of_state(state).iter().filter(is_timer).map(|&id| self.begin_wait(id)).collect()
    }

    /// Last first.
    pub(super) fn cancel_waits(&self, state: StateId) -> TokenStream {
        let ids = self.waits.of_state(state).iter().rev().map(|&id| number(id));
        quote!(#(__frame.cancel(#ids);)*)
    }

    pub(super) fn begin_wait(&self, id: usize) -> TokenStream {
        let Wait { case, kind, .. } = self.waits.all[id];
        let case = &self.table.cases[case];
        self.procedure(&format!("begin{id}"), None, || match kind {
            WaitKind::Invoke(action) => {
                let (id, work, error) = (number(id), self.method_action(case, action), &self.error);
                quote!(__frame.invoke(#id, |__frame| { #work __x::Stepped::<(), #error>::Ok(()) })?;)
            }
            _ => self.arm(id, case),
        })
    }

    fn arm(&self, id: usize, case: &Case<'_>) -> TokenStream {
        let Some(delay) = case.trigger.delay() else { return TokenStream::new() };
        // A bare number would be an `i32`.
        let is_bare = syn::parse2::<syn::LitInt>(delay.clone())
            .is_ok_and(|number| number.suffix().is_empty());
        let ty = is_bare.then(|| quote!(: __x::u64));
        let (id, row, span) = (number(id), number(case.row_index), generated_at(delay.span()));
        let (bindings, delay) = (
            self.bindings(&self.names_in(case, Site::Delay, delay), |_| false),
            self.expression(delay),
        );
        quote_spanned! {span=>
            __frame.at::<#row>();
            let __delay #ty = { #bindings #delay };
            __frame.arm(#id, __x::Delay::ticks(&__delay))?;
        }
    }

    /// The method of `Step` that a restored machine begins its waits with.
    pub(super) fn begin(&self) -> TokenStream {
        if self.waits.all.is_empty() {
            return TokenStream::new();
        }
        let arms = self.waits.all.iter().enumerate().map(|(id, wait)| {
            let guard = matches!(wait.kind, WaitKind::Invoke(_))
                .then(|| self.guard(&self.table.cases[wait.case]));
            let (guard, begin, id) = (guard.flatten().into_iter(), self.begin_wait(id), number(id));
            quote!(#id #(if !__is_new || #guard)* => { #begin })
        });
        let (asyncness, frame, wait) = (&self.asyncness, self.frame(), self.token_wait());
        quote! {
            #asyncness fn begin(&mut self, #frame, __wait: __x::u32, __is_new: __x::bool)
                -> __x::Stepped<(), Self::Error>
            {
                #wait
                match __wait { #(#arms)* _ => {} }
                __x::Ok(())
            }
        }
    }
}
