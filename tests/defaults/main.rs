//! What a service can count on with no setting changed, on a bare scheduler.

mod dead_letters;
mod failures;
mod long_chains;
mod runaways;
mod scopes;
mod stopping;
mod succession;
mod support;
