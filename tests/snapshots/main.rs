//! Saving a machine, and restoring it.

mod changes;
mod damage;
mod kept;
mod order;
mod restoring;
mod settling;
mod versions;
