//! What a run of the model can be seen to do.

macro_rules! features {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Feature { $($name),* }

        pub const FEATURES: &[Feature] = &[$(Feature::$name),*];
    };
}

features! {
    GuardMethod GuardArguments GuardBlock Else InOnEntry InOnExit
    ActionMethod ActionArguments ActionBlock Await ReadEvent ReadData GiveData
    AnyMessage Ignore SeveralSources SeveralRows Conflict
    Always Raise Done ParallelDone VoidDone Defer Replay ReplayOutOfOrder Finish
    InitialRow InitialToHistory HistoryDefaultRow EmptyHistory ShallowHistory DeepHistory
    Fork ForkToHistory Reenter ReenterAcrossRegions
    After Every LateTick SkippedTick SharedTimeout TwinTimeouts TiedTimeouts VoidTimeout
    SubAlways SubDefer SubDone SubTimeout SubBesideOuterRow SubConflict
    SubGiven SubInHistory SubNested SubTwice
    InvokedAgain InvokeCancelled InvokeOutcome InvokeVoid
}
