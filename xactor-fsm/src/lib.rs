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
mod asynchronous;
mod chart;
mod delay;
#[cfg(feature = "alloc")]
mod diagram;
#[doc(hidden)]
mod flags;
#[doc(hidden)]
mod include;
mod info;
#[doc(hidden)]
mod input;
mod machine;
mod machine_core;
#[doc(hidden)]
mod requirements;
#[doc(hidden)]
mod run;
mod selection;
#[cfg(feature = "serde")]
#[doc(hidden)]
mod snapshot;
#[doc(hidden)]
mod store;

pub use agenda::{Agenda, RAISE_LIMIT};
pub use asynchronous::RunAsync;
pub use chart::{Chart, WithoutRegions};
pub use delay::{Delay, milliseconds};
pub use info::{ChartInfo, RowInfo, StateInfo, StateKind};
pub use machine::Machine;
pub use run::host::STEP_LIMIT;
pub use selection::StatesError;
#[cfg(feature = "alloc")]
pub use store::held::HELD_LIMIT;

/// What generated code uses. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use core::clone::Clone;
    pub use core::convert::{From, Into};
    pub use core::fmt::Debug;
    pub use core::future::pending;
    pub use core::marker::PhantomData;
    pub use core::mem;
    pub use core::option::Option::{self, None, Some};
    pub use core::primitive::{bool, str, u16, u32, u64, usize};
    pub use core::result::Result::{self, Err, Ok};

    pub use xactor_core::*;

    pub use crate::agenda::raise;
    pub use crate::chart::Part;
    pub use crate::flags::{Need, Needs, No, Yes};
    pub use crate::include::{Events, Left, Right, Same, Tree};
    pub use crate::info::{WaitInfo, WaitKind};
    pub use crate::input::{Input, Trigger, declared, extract, index_of, no_question, same_event};
    pub use crate::requirements::{If, SubChartOf, Then, no_value};
    pub use crate::run::checks::{
        Uses, check_finishes, check_holds_nothing, check_listed, check_order, check_takes,
    };
    pub use crate::run::failure::{Conversion, FromRuntimeError, NoConversion, Stepped, failure};
    pub use crate::run::frame::Frame;
    pub use crate::run::host::{Alone, Host};
    pub use crate::run::pass::{Choose, Fire, Offer, Pass};
    pub use crate::run::regions::{DEFER, Offers, backward, recall, remember};
    pub use crate::run::step::{AsyncStep, Call, Step};
    pub use crate::run::sub_chart::{Choice, Nested, Search, SubChart, Visit, first_id};
    pub use crate::run::values::{
        EnteredByDefault, Fallible, act, data, data_mut, fill, read, take,
    };
    pub use crate::store::clock::{Clock, Wait};
    pub use crate::store::phase::{Phase, WithDones};
    pub use crate::*;
    #[cfg(feature = "alloc")]
    pub use crate::{
        actor::host::{unhandled, unhandled_signal},
        answers::{finish, forwarded, reply},
        diagram::{Drawing, Label, Shape, mermaid::Text as MermaidText, row_text},
        store::held::Held,
        store::parking::{Copier, Either, Just, NoCopy, Parking, Whole},
    };
    #[cfg(all(feature = "alloc", feature = "serde"))]
    pub use crate::{
        actor::stored::Storable,
        snapshot::parked::{LoadParked, SaveParked},
    };
    #[cfg(feature = "serde")]
    pub use {
        crate::snapshot::{
            load::{Load, Loaded, next_sub_chart},
            save::{Save, Saving, Stored},
            waits::Moment,
        },
        serde,
    };
}
