//! The names of generated items and locals.

use proc_macro2::Ident;
use quote::format_ident;

use crate::block::Block;
use crate::chart::tree::StateId;
use crate::tokens::generated_at;

pub fn state_enum_name(block: &Block) -> Ident {
    format_ident!("{}State", block.name, span = generated_at(block.name.span()))
}

pub fn data_field(state: StateId) -> Ident {
    format_ident!("data{state}")
}

/// The field that says, during a step, that a history's `initial` row has to run.
pub fn is_empty_field(history: StateId) -> Ident {
    format_ident!("is_empty{history}")
}

/// The local in which a state's new data waits for the step's entries.
pub fn given(state: StateId) -> Ident {
    format_ident!("__given{state}")
}
