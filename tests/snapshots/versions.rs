//! Small charts that read each other's snapshots.

use serde::de::DeserializeOwned;

pub use crate::order::*;

/// A chart whose data is a list of the numbers that its actions have noted.
macro_rules! version {
    ($name:ident { $($table:tt)* }) => {
        #[derive(Clone, Debug, Default, Serialize, Deserialize)]
        struct $name(Vec<u32>);

        #[state_machine(message = Msg, serde)]
        impl $name {
            $($table)*

            #[allow(dead_code, reason = "not every table has it")]
            fn note(&mut self, number: u32) {
                self.0.push(number);
            }
        }
    };
}
pub(crate) use version;

pub fn carried<T: DeserializeOwned>(machine: &impl Serialize) -> T {
    serde_json::from_value(serde_json::to_value(machine).unwrap()).unwrap()
}
