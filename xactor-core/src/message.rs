/// The closed set of events that the actors of one scheduler exchange.
///
/// Implement it with `#[derive(Message)]` on an enum.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a message enum",
    label = "not a message enum",
    note = "put `#[derive(Message)]` on the enum"
)]
pub trait Message {
    /// The variants' names, in declaration order. An included enum has one for each of its events,
    /// such as `Billing.Reset`.
    const NAMES: &'static [&'static str];

    /// How many variants there are.
    const COUNT: usize = Self::NAMES.len();

    /// This variant's place in [`NAMES`](Self::NAMES), from 0.
    fn index(&self) -> usize;
}

/// One variant of the message enum `M`, as a type of its own.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event of `{M}`",
    label = "not an event of `{M}`",
    note = "name a variant's event type, or add the variant `{Self}({Self})` to the enum"
)]
pub trait Event<M>: Into<M> {
    /// The variant's [`Message::index`].
    const INDEX: usize;

    /// What [`Question`](crate::Question) is made from.
    #[doc(hidden)]
    type Reply: crate::Declared<M>;

    /// Takes the event out of a message.
    ///
    /// # Errors
    /// Hands the message back if it is another variant.
    fn take(message: M) -> Result<Self, M>;
}

/// The same as `Into<M>`, with an error that says what to do. It needs no impls of your own.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event of `{M}`",
    label = "not an event of `{M}`",
    note = "if `{M}` is a parameter, write `where {Self}: xactor::Event<{M}>` on the impl",
    note = "otherwise use one of the events of `{M}`, or give `{M}` a variant for this one"
)]
pub trait IntoMessage<M>: Into<M> {}

#[diagnostic::do_not_recommend]
impl<M, E: Into<M>> IntoMessage<M> for E {}
