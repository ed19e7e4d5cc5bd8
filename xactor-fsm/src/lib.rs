//! The run-time half of xactor's statecharts: [`Machine`], all logic that is the same for every
//! chart, and diagrams.
//!
//! Depend on `xactor-rs`, which re-exports all of this.
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(feature = "alloc")]
mod actor;
mod agenda;
mod alone;
#[cfg(feature = "alloc")]
#[doc(hidden)]
mod answers;
mod chart;
mod delay;
#[cfg(feature = "alloc")]
mod diagram;
#[doc(hidden)]
mod include;
mod info;
mod machine;
#[doc(hidden)]
mod run;
mod table;

pub use agenda::{Agenda, RAISE_LIMIT};
pub use alone::STEP_LIMIT;
pub use chart::{Chart, WithoutRegions};
pub use delay::{Delay, milliseconds};
pub use info::{ChartInfo, RowInfo, StateInfo, StateKind};
pub use machine::Machine;
#[cfg(feature = "alloc")]
pub use run::held::HELD_LIMIT;

/// What generated code uses. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use core::clone::Clone;
    pub use core::convert::{From, Into};
    pub use core::marker::PhantomData;
    pub use core::option::Option::{self, None, Some};
    pub use core::primitive::{bool, str, u16, u32, u64, usize};
    pub use core::result::Result::{self, Err, Ok};

    pub use xactor_core::*;

    pub use crate::agenda::raise;
    pub use crate::alone::{Alone, Clock};
    pub use crate::chart::{Offer, Phase, Step};
    pub use crate::include::{Events, Left, Right, Same, Tree};
    pub use crate::run::failure::{Conversion, FromRuntimeError, NoConversion, Stepped, failure};
    pub use crate::run::frame::{Frame, Host};
    pub use crate::run::input::{
        Input, Trigger, declared, extract, index_of, no_question, same_event,
    };
    pub use crate::run::regions::{DEFER, Offers, backward, remember};
    pub use crate::run::values::{EnteredByDefault, Fallible, data, data_mut, fill, take};
    pub use crate::*;
    #[cfg(feature = "alloc")]
    pub use crate::{
        actor::unhandled,
        answers::{finish, forwarded, reply},
        diagram::{label as row_label, mermaid::Text as MermaidText},
        run::held::Held,
        run::parking::{Either, Just, Parking, Whole},
    };
}
