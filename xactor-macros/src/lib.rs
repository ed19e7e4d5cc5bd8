//! The macros of xactor. Depend on `xactor-rs`, which re-exports them.
#![forbid(unsafe_code)]

mod actor;
mod block;
mod chart;
mod errors;
mod lists;
mod message;
mod spelling;
mod tokens;

use proc_macro::TokenStream;

/// Makes an enum a closed, indexed set of events.
///
/// Each variant gets an event type. For `Coin(Coin)`, one field whose type has the variant's name,
/// that type is the event. For any other variant the derive declares a struct with the same name
/// and fields, in a module named after the enum in snake case: `msg::Push`.
///
/// | Option | On | Effect |
/// |---|---|---|
/// | `#[message(event)]` | a variant with one field | the field's type is the event |
/// | `#[message(reply = Variant)]` | a variant | makes it a question, with that answer |
/// | `#[message(include)]` | a variant that holds another derived enum | its events are events of this one |
/// | `#[message(module = name)]` | the enum | names the module |
/// | `#[message(derive(…))]` | the enum | derives these on the declared structs |
/// | `#[message(crate = path)]` | the enum | where the library is, if not at `::xactor` |
#[proc_macro_derive(Message, attributes(message))]
pub fn derive_message(item: TokenStream) -> TokenStream {
    message::expand(item.into()).into()
}

/// The derive goes on here, once an included enum has given its events.
#[doc(hidden)]
#[proc_macro]
pub fn __included(input: TokenStream) -> TokenStream {
    message::included(input.into()).into()
}

/// Makes a type an actor, from methods that each take one event.
///
/// A method that takes `On<E>` or `On<&E>` handles the event `E`, and only those events can be sent
/// to the actor's address. `On<Msg>` takes every message that has no other method, and `On<Ended>`
/// the end of a watched actor. A method marked `#[start]` runs when the actor is spawned, and one
/// marked `#[stop]` when it is stopped from outside; both may take `&mut Turn<Msg>`. All may take
/// `me: ActorRef<Self>`, and return `()` or a `Result`, whose error ends the actor.
///
/// A method marked `#[signal]` takes each `Signal` that no handler does, such as the timeouts of a
/// machine that the actor keeps. It may take the turn and `me` too.
///
/// The handler of a question returns its answer or a `Result` of it, returns what `turn.forward`
/// gives, or takes a `Reply<Answer>`.
///
/// | Option | Effect |
/// |---|---|
/// | `message = Msg` | the message enum, or a type parameter of the impl; required |
/// | `unhandled = fail` | a message with no method ends the actor, instead of being a dead letter |
/// | `crate = path` | where the library is, if not at `::xactor` |
#[proc_macro_attribute]
pub fn actor(options: TokenStream, item: TokenStream) -> TokenStream {
    actor::expand(options.into(), item.into()).into()
}

/// Compiles a table of states and transitions into a chart, which `Machine::new` runs.
///
/// ```text
/// states! { state, … }
///   state    = [initial] [parallel | final] Name [(Data)] [{ state, … }]
///            | [initial] chart Name(Chart [: Event | Event | …])
///            | [deep] history Name [=> Default]
/// transitions! { row, … }
///   row      = sources + triggers [[guard]] [/ action]… [=> [reenter] Target [& Target]…]
///   sources  = Name | Name | …, or _
///   triggers = Event | Event | …, or _, entry, exit, always, done, initial, after(delay),
///              every(period)
///   guard    = method, method(arguments), { expression } and `in State`, with !, &&, || and
///              parentheses; or else
///   action   = method, method(arguments), { block }, raise(event), invoke(method), defer or ignore
/// ```
///
/// It declares the enum `<Type>State`. A method takes what it needs: the event, `&mut Turn<Msg>`,
/// both as `On<Event>`, `me: ActorRef<Self>`, `Reply<Answer>`, `&mut Agenda<Msg>`, the context, or an active state's
/// data, in a parameter named after the state in snake case. A guard only reads. An action returns
/// `()`, the data of a state that its row enters, or a `Result` of either. A method marked
/// `#[stop]` runs when the chart is an actor and is stopped from outside.
///
/// | Option | Effect |
/// |---|---|
/// | `message = Msg` | the message enum, or a type parameter of the impl; required |
/// | `exhaustive` | every resting state needs an unguarded row for every event of the table, or a sub-chart that is listed for it and always takes it |
/// | `unhandled = fail` | a message that no row takes is an error, instead of a dead letter or, alone, `Ok(false)` |
/// | `error = Type` | the error of `dispatch` |
/// | `context = Type` | methods may take `&mut Type`, which `dispatch_with` lends |
/// | `serde` | its `Machine` is `Serialize` and `Deserialize` |
/// | `debug` | its `Machine`'s `Debug` shows state data |
/// | `derive(…)` | adds derives to the state enum |
/// | `visibility = pub(…)` | of the state enum, which is otherwise `pub` |
/// | `crate = path` | where the library is, if not at `::xactor` |
///
/// `docs/charts.md` has the whole language, and `docs/chart-steps.md` the order of calls.
#[proc_macro_attribute]
pub fn state_machine(options: TokenStream, item: TokenStream) -> TokenStream {
    chart::expand(options.into(), item.into()).into()
}
