//! How one message enum names the events of another.
//!
//! Each enum has its event types in a tree of pairs. Every trait here is given the including enum as
//! `Local`: only then does rustc resolve a path through the tree when it looks for impls that overlap.

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be included",
    note = "an included enum has `#[derive(Message)]`, and no generic parameters"
)]
pub trait Events<Local> {
    type Tree;
}

/// Through this, a public enum's tree may hold a private type. `Enum` keeps the bound of one enum
/// from being taken for that of another, with the same events.
pub trait Same<Local, Enum> {
    type This;
}

impl<T, Local, Enum> Same<Local, Enum> for T {
    type This = T;
}

pub trait Pair<Local> {
    type Left;
    type Right;
}

impl<A, B, Local> Pair<Local> for (A, B) {
    type Left = A;
    type Right = B;
}

pub type Tree<M, Local> = <M as Events<Local>>::Tree;
pub type Left<T, Local> = <T as Pair<Local>>::Left;
pub type Right<T, Local> = <T as Pair<Local>>::Right;
