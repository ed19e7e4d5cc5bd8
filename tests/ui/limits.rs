use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

struct Deep;
#[state_machine(message = Msg)]
impl Deep {
    states! { initial S1 { initial S2 { initial S3 { 
        initial S4 { initial S5 { initial S6 { initial S7 { 
        initial S8 { initial S9 { initial S10 { initial S11 { 
        initial S12 { initial S13 { initial S14 { initial S15 { 
        initial S16 { initial S17 { initial S18 { initial S19 { 
        initial S20 { initial S21 { initial S22 { initial S23 { 
        initial S24 { initial S25 { initial S26 { initial S27 { 
        initial S28 { initial S29 { initial S30 { initial S31 { 
        initial S32 { initial Leaf } } } } } } } } } } } } } } } } } } } } } } } } } } } } } } } } }
    transitions! { _ + Push / ignore }
}

struct DeepGuard;
#[state_machine(message = Msg)]
impl DeepGuard {
    states! { initial A, B }
    transitions! { A + Push [!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!in A] => B }
}

/// Doubles the states for each `x`.
macro_rules! wide {
    (x $($x:ident)* [$($states:tt)*]) => { wide!($($x)* [$($states)* $($states)*]); };
    ([$($states:tt)*]) => {
        struct Wide;
        #[state_machine(message = Msg)]
        impl Wide {
            states! { $($states)* OneTooMany }
            transitions! {}
        }
    };
}
wide!(x x x x x x x x x x x x [S,]);

/// Doubles the sources and the triggers for each `x`.
macro_rules! long {
    (x $($x:ident)* [$($a:tt)*] [$($b:tt)*]) => { long!($($x)* [$($a)* $($a)*] [$($b)* $($b)*]); };
    ([$($a:tt)*] [$($b:tt)*]) => {
        struct Long;
        #[state_machine(message = Msg)]
        impl Long {
            states! { initial A }
            transitions! { $($a)* A + $($b)* Push }
        }
    };
}
long!(x x x x x x x [A |] [Coin |]);

fn main() {}
