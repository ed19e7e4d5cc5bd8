//! Saving a machine, and restoring it.

mod changes;
mod damage;
mod order;
mod restoring;
mod settling;
mod versions;
