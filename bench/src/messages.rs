//! Message enums as programs have them.

/// A struct of 120 bytes that owns heap data.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Order {
    pub _customer: String,
    pub _lines: Vec<u64>,
    pub _details: [u64; 9],
}

/// `enum Msg`, with these variants and two that own heap data. Those are never sent, and their drop
/// glue is enough to change the code for all the others.
macro_rules! messages {
    ($(#![$attribute:meta])* $($(#[$option:meta])* $variant:ident $(($($tuple:tt)*))? $({$($named:tt)*})?,)*) => {
        #[derive(xactor::Message)]
        $(#[$attribute])*
        pub enum Msg {
            $($(#[$option])* $variant $(($($tuple)*))? $({$($named)*})?,)*
            Text(String),
            Order($crate::messages::Order),
        }
    };
}

pub(crate) use messages;
