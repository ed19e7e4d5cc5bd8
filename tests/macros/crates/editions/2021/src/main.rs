#![forbid(warnings, unsafe_code, rust_2018_idioms, unused_qualifications, unused_results)]

include!("../../user.rs");
