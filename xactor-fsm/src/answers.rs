//! How both macros check that a question is answered.
//!
//! Each mistake has a trait of its own, for the sake of its wording.

use core::convert::Infallible;
use core::marker::PhantomData;

use xactor_core::{Event, Forwarded, NoReply, Replies, Reply, Turn, Unchecked};

/// Whether a handler may return `R`, if its event declares `Self`.
pub trait Expects<R, M, Kind> {
    type Error;

    /// Gives the handler's error, or else how its answer went.
    fn finish(returned: R, turn: &mut Turn<M>) -> Finished<Self::Error>;
}

type Finished<E> = Result<xactor_core::Result<()>, E>;

#[inline(always)]
pub fn finish<M, Declared: Expects<R, M, Kind>, R, Kind>(
    _: PhantomData<(Declared, impl Sized)>,
    returned: R,
    turn: &mut Turn<M>,
) -> Finished<Declared::Error> {
    Declared::finish(returned, turn)
}

impl<R: NoAnswer, M> Expects<R, M, ()> for NoReply {
    type Error = R::Error;

    #[inline(always)]
    fn finish(returned: R, _: &mut Turn<M>) -> Finished<R::Error> {
        returned.result().map(Ok)
    }
}

impl<R: Answers<A>, M, A: Into<M>> Expects<R, M, ()> for Replies<A> {
    type Error = R::Error;

    #[inline(always)]
    fn finish(returned: R, turn: &mut Turn<M>) -> Finished<R::Error> {
        Ok(match returned.answer()? {
            Some(answer) => turn.reply(answer),
            None => Ok(()),
        })
    }
}

impl<R: MayAnswer<M, Kind>, M, Kind> Expects<R, M, Kind> for Unchecked {
    type Error = <R::Declared as Expects<R, M, ()>>::Error;

    #[inline(always)]
    fn finish(returned: R, turn: &mut Turn<M>) -> Finished<Self::Error> {
        R::Declared::finish(returned, turn)
    }
}

#[diagnostic::on_unimplemented(
    message = "this method cannot return `{Self}`",
    label = "returns `{Self}`",
    note = "return `()` or a `Result<(), _>`",
    note = "to return an answer, put `#[message(reply = …)]` on the event's variant, and take no \
            `Reply`"
)]
pub trait NoAnswer {
    type Error;
    fn result(self) -> Result<(), Self::Error>;
}

#[diagnostic::on_unimplemented(
    message = "this method handles a question whose answer is `{A}`, and returns `{Self}`",
    label = "does not answer with `{A}`",
    note = "return `{A}` or a `Result` of it, or what `turn.forward` gives",
    note = "to answer later, take a parameter `xactor::Reply<{A}>`"
)]
pub trait Answers<A> {
    type Error;
    /// `None` if another actor answers.
    fn answer(self) -> Result<Option<A>, Self::Error>;
}

#[diagnostic::on_unimplemented(
    message = "this method cannot return `{Self}`",
    label = "returns `{Self}`",
    note = "return `()`, an answer that is bound by `Event<{M}>`, or a `Result` of either"
)]
pub trait MayAnswer<M, Kind>: Sized {
    type Declared: Expects<Self, M, ()>;
}

macro_rules! impls {
    ($trait:ty, $method:ident -> $output:ty: $(<$($parameter:ident),*> $type:ty, $error:ty, $convert:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($parameter),*> $trait for $type {
            type Error = $error;

            #[inline(always)]
            fn $method(self) -> Result<$output, $error> {
                $convert(self)
            }
        }
    )*};
}

impls! { NoAnswer, result -> ():
    <> (), Infallible, Ok;
    <E> Result<(), E>, E, core::convert::identity;
    <A> Forwarded<A>, Infallible, |_| Ok(());
    <A, E> Result<Forwarded<A>, E>, E, |it: Self| it.map(drop);
}

impls! { Answers<A>, answer -> Option<A>:
    <A> A, Infallible, |it| Ok(Some(it));
    <A, E> Result<A, E>, E, |it: Self| it.map(Some);
    <A> Forwarded<A>, Infallible, |_| Ok(None);
    <A, E> Result<Forwarded<A>, E>, E, |it: Self| it.map(|_| None);
}

#[diagnostic::do_not_recommend]
impl<M, R: NoAnswer> MayAnswer<M, NoReply> for R {
    type Declared = NoReply;
}

#[diagnostic::do_not_recommend]
impl<M, A: Event<M>> MayAnswer<M, Replies<A>> for A {
    type Declared = Replies<A>;
}

#[diagnostic::do_not_recommend]
impl<M, A: Event<M>, E> MayAnswer<M, Result<A, E>> for Result<A, E> {
    type Declared = Replies<A>;
}

/// Whether an event that declares `Self` may be answered with `A`.
pub trait Allows<A> {}

#[diagnostic::do_not_recommend]
impl<A> Allows<A> for NoReply {}
#[diagnostic::do_not_recommend]
impl<A> Allows<A> for Unchecked {}
impl<A: IsAnswer<Declared>, Declared> Allows<A> for Replies<Declared> {}

#[diagnostic::on_unimplemented(
    message = "this question is answered with `{Declared}`, and not with `{Self}`",
    label = "answers with `{Self}`",
    note = "write `{Declared}` here, or change the variant's `#[message(reply = …)]`"
)]
pub trait IsAnswer<Declared> {}

#[diagnostic::do_not_recommend]
impl<A> IsAnswer<A> for A {}

#[inline(always)]
pub fn reply<A, Declared: Allows<A>, M>(
    _: PhantomData<(Declared, impl Sized)>,
    turn: &Turn<M>,
) -> Reply<A> {
    Reply::new(turn)
}

#[inline(always)]
pub fn forwarded<Declared: Allows<A>, A>(_: PhantomData<(Declared, impl Sized)>, _: Forwarded<A>) {}
