//! The scheduler, through its public API. No test here needs a thread, a process or a file.

mod property;
