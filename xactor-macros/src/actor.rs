//! `#[actor]`: each method that takes `On<E>` handles `E`.

use proc_macro2::TokenStream;
use quote::quote;

use crate::block::callee::Callee;
use crate::block::lifecycle::{marked, on_stop};
use crate::block::options::Macro;
use crate::block::parameter::{Access, Parameter, Role};
use crate::block::{Block, HAS_ALLOC};
use crate::errors::Errors;
use crate::tokens::type_name;

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut block = match Block::read(Macro::Actor, options, item, &mut errors) {
        Ok(block) => block,
        Err(instead) => return instead,
    };
    block.bound_events(handled_events(&block).iter());
    let actor = Actor::read(&block, &mut errors);
    let impls = if !HAS_ALLOC {
        errors.at(&block.name, "actors need xactor's feature `alloc`");
        TokenStream::new()
    } else if errors.is_empty() {
        actor.impls()
    } else {
        actor.stubs()
    };
    TokenStream::from_iter([
        block.rewritten(None, |_| false),
        block.enclose(&impls),
        errors.into_tokens(),
    ])
}

fn handled_events(block: &Block) -> Vec<syn::Type> {
    let events = block.live_methods().filter_map(|method| {
        let callee = Callee::new(method, block);
        callee.on().filter(|on| !on.takes_any_event(method)).map(|on| on.subject.clone())
    });
    events.collect()
}

struct Actor<'a> {
    block: &'a Block,
    start: Option<Callee<'a>>,
    signal: Option<Callee<'a>>,
    stop: Option<Callee<'a>>,
    /// For one event each.
    handlers: Vec<Callee<'a>>,
    /// For the whole message: every event that has no handler.
    fallback: Option<Callee<'a>>,
}

impl<'a> Actor<'a> {
    fn read(block: &'a Block, errors: &mut Errors) -> Self {
        for table in &block.tables {
            errors.at(
                &table.path,
                "an `#[actor]` has no table; write `#[state_machine(…)]` on this impl",
            );
        }
        let [start, signal, stop] =
            ["start", "signal", "stop"].map(|word| marked(block, word, errors));
        let mut actor = Self { block, start, signal, stop, handlers: Vec::new(), fallback: None };
        for method in block.live_methods().filter(|method| method.marks.is_empty()) {
            let callee = Callee::new(method, block);
            if callee.on().is_some_and(|on| !on.takes_any_event(method)) {
                actor.add_handler(callee, errors);
            }
        }
        let does_nothing = actor.start.is_none()
            && actor.signal.is_none()
            && actor.handlers.is_empty()
            && actor.fallback.is_none();
        if does_nothing && block.live_methods().count() == block.methods.len() {
            report_bare_events(block, errors);
        }
        actor
    }

    fn add_handler(&mut self, callee: Callee<'a>, errors: &mut Errors) {
        let usage = "a handler takes one `On<Event>`, which has the turn as `.turn`, and may take \
                     `me: ActorRef<Self>` and a `Reply<Answer>`";
        callee.check(&[Role::On, Role::Reply], usage, errors);
        let Some(on) = callee.on() else { return };
        if on.access == Access::Mutable {
            errors.at(
                &on.written.ty,
                "a handler owns its event; take `mut on: On<Event>` to change it",
            );
        }
        if let Some(first) =
            self.handlers.iter().chain(&self.fallback).find(|first| first.has_event_of(&callee))
        {
            let (event, first) = (type_name(on.subject), first.method.ident());
            errors.at(
                on.subject,
                format!(
                    "`{event}` is already handled by `{first}`; an event has one handler, so \
                     merge the two methods"
                ),
            );
        } else if on.takes_whole_message(&self.block.options) {
            self.fallback = Some(callee);
        } else {
            self.handlers.push(callee);
        }
    }

    fn impls(&self) -> TokenStream {
        let (message, fail) = (&self.block.options.message, self.block.options.fails_unhandled);
        let unhandled =
            quote!(__x::unhandled::<#message>(__turn, __index, __x::Some(__payload), #fail));
        let payload = quote!(__x::Unopened::open(__message, __turn, __index).payload);
        let input = quote!(__x::Input::Message(#payload));
        let arms = self.handlers.iter().map(|handler| self.arm(handler, &quote!(__index), &input));
        let otherwise = self
            .fallback
            .as_ref()
            .map_or(unhandled, |fallback| fallback.call(self.block, &quote!(__payload)));
        // Only the types can tell which handler takes xactor's `Ended`. The other arms fold away.
        let (index, input) =
            (quote!(__x::Ended::index::<#message>()), quote!(__x::Input::Ended(__ended)));
        let ended = self.handlers.iter().map(|handler| self.arm(handler, &index, &input));
        let start = self.start.iter().map(|start| start.call(self.block, &TokenStream::new()));
        let signal = self.signal.as_ref().map_or_else(
            || quote!(__x::unhandled_signal::<#message>(__turn, __index, __signal, #fail)),
            |signal| signal.call(self.block, &quote!(__signal)),
        );
        let stop = on_stop(self.block, self.stop.as_ref());
        let has_start = self.start.is_some();
        let turn = quote!(__turn: &mut __x::Turn<#message>);
        let logic = self.logic_impl(&quote! {
            #[inline]
            fn handle(&mut self, #turn, __cause: __x::Envelope<#message>) -> __x::Handled {
                <Self as __x::ActorLogic<#message, Self>>::handle_unopened(self, __turn, __cause)
            }

            #[inline(always)]
            fn handle_unopened(&mut self, #turn, __message: impl __x::Unopened<#message>)
                -> __x::Handled
            {
                let __index = __x::Unopened::index(&__message, __turn, |__payload| {
                    <#message as __x::Message>::index(__payload)
                });
                #(#arms)*
                let __payload = #payload;
                #otherwise
            }

            fn signal(&mut self, #turn, __signal: __x::Signal) -> __x::Handled {
                let __index = __signal.index::<#message>();
                if let __x::Signal::Ended(__ended) = __signal { #(#ended)* }
                #signal
            }

            #(#[inline] fn start(&mut self, #turn) -> __x::Handled { #start })*
            #[inline(always)] fn has_start() -> __x::bool { #has_start }
            #stop
        });
        let events = self.handlers.iter().filter_map(Callee::on).map(|on| on.subject);
        let handles = self.block.handles(self.fallback.is_none().then(|| events.collect()));
        quote!(#logic #handles)
    }

    /// Enough for the rest of the program to compile, so that one mistake gives one error.
    fn stubs(&self) -> TokenStream {
        let (message, any_message) = self.block.stub_message();
        let self_type = &self.block.scope.self_type;
        let (parameters, mut bounds) = self.block.stub_header(&message, any_message);
        bounds.extend(quote!(Self: 'static));
        let handles = self.block.handles(None);
        quote! {
            impl #parameters __x::ActorLogic<#message, #self_type> for #self_type #bounds {
                fn handle(&mut self, _: &mut __x::Turn<#message>, _: __x::Envelope<#message>)
                    -> __x::Handled { loop {} }
            }
            #handles
        }
    }

    fn logic_impl(&self, methods: &TokenStream) -> TokenStream {
        let (message, self_type) = (&self.block.options.message, &self.block.scope.self_type);
        let message_bound = self.block.message_bound();
        let (parameters, bounds) =
            self.block.scope.of_full_impl(None, quote!(Self: 'static, #message_bound));
        quote! {
            #[automatically_derived]
            impl #parameters __x::ActorLogic<#message, #self_type>
            for #self_type #bounds {
                #methods
            }
        }
    }

    fn arm(&self, handler: &Callee<'_>, index: &TokenStream, input: &TokenStream) -> TokenStream {
        let (message, event) = (&self.block.options.message, handler.on().map(|on| on.subject));
        let call = handler.call(self.block, &quote!(__event));
        // The turn begins when its message is taken, so that comes before any other argument.
        quote!(if #index == __x::index_of::<#event, #message, _>() {
            let __event = __x::extract::<#event, #message, _>(#input);
            return { #call };
        })
    }
}

/// In an actor that would do nothing at all, a method that takes a value was meant to handle it.
fn report_bare_events(block: &Block, errors: &mut Errors) {
    for method in block.live_methods().filter(|method| method.signature.receiver().is_some()) {
        let parameters = Parameter::all_of(method, &block.options);
        if let Some(event) = parameters.iter().find(|parameter| parameter.role == Role::Event) {
            let name = type_name(event.subject);
            errors.at(
                &event.written.ty,
                format!("this actor handles nothing: a handler takes `On<{name}>`, not `{name}`"),
            );
        }
    }
}
