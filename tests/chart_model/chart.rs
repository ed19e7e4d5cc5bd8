//! A chart as plain data. Each sub-chart's states and rows are written out below its state.

/// A state's place in declaration order.
pub type Id = usize;

/// The outer chart's `_`.
pub const TOP: Id = 0;

#[derive(Default)]
pub struct Chart {
    pub flavor: Flavor,
    pub states: Vec<State>,
    pub rows: Vec<Row>,
    pub inputs: Vec<Input>,
}

impl Chart {
    pub fn add_row(&mut self, row: Row) {
        row.sources.iter().for_each(|&source| self.states[source].rows.push(self.rows.len()));
        self.rows.push(row);
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Flavor {
    #[default]
    Plain,
    /// Has `invoke`, so it runs only as an actor.
    Invoking,
    /// Has `async fn` actions, so it runs only alone.
    Async,
}

pub struct State {
    pub kind: Kind,
    pub parent: Option<Id>,
    /// Its children and histories.
    pub members: Vec<Id>,
    /// The rows that it is a source of.
    pub rows: Vec<usize>,
    /// Its data is a number.
    pub has_data: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// The `_` of the table with this number. A sub-chart that is used twice has two.
    Root(usize),
    Leaf,
    Compound,
    Parallel,
    Final,
    Shallow,
    Deep,
    /// Its one child is a `Root`.
    Sub,
}

#[derive(Default)]
pub struct Row {
    pub sources: Vec<Id>,
    pub triggers: Vec<Trigger>,
    pub guard: Option<Guard>,
    pub actions: Vec<Action>,
    pub targets: Vec<Id>,
    pub reenters: bool,
    /// An `initial` row that is written in `states!`, as `initial S` or `history H => S`.
    pub is_mark: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    Event(Event),
    Any,
    Entry,
    Exit,
    Initial,
    Always,
    Done,
    After(Delay),
    Every(Delay),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    A,
    B,
    C,
    D,
    /// Leads to the state with its number, where nothing else does.
    Jump,
}

pub const EVENTS: [Event; 4] = [Event::A, Event::B, Event::C, Event::D];

#[derive(Clone, Copy, Debug)]
pub struct Message(pub Event, pub u32);

#[derive(Clone, Copy, Debug)]
pub enum Input {
    Send(Message),
    Time(u64),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Number(u32),
    /// How many actions the table has called.
    Count,
    /// The number in the event.
    Event,
    Data(Id),
}

/// `2 + value % 6 * 2`. It is never 0, which would fire in the `advance` that follows a restore.
#[derive(Clone, Copy, PartialEq)]
pub struct Delay(pub Value);

/// Two values, and how a guard or an action gets at them.
#[derive(Clone, Copy, PartialEq)]
pub struct Sum {
    pub first: Value,
    pub second: Value,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A method that takes both as parameters.
    Method,
    /// A method that is passed the second.
    Arguments,
    Block,
}

#[derive(Clone, PartialEq)]
pub enum Guard {
    Else,
    In(Id),
    /// The sum is a multiple of 3.
    Test(Sum),
    /// The event has this number.
    Is(u32),
    Not(Box<Guard>),
    And(Box<[Guard; 2]>),
    Or(Box<[Guard; 2]>),
}

pub enum Action {
    Call(Call),
    Raise(Event, Value),
    Invoke(Work),
    Defer,
    Ignore,
}

/// Notes its name and sum. Then it adds 1 to the count, and to its first value if that is data.
pub struct Call {
    pub name: String,
    pub sum: Sum,
    /// The state that gets `sum % 7` as its data, or as its sub-chart's count.
    pub gives: Option<Id>,
    /// It yields once, first.
    pub is_async: bool,
}

/// Notes its name, and arms a timer.
pub struct Work {
    pub name: String,
    /// Odd, while all other times are even: a tie with a timeout has no stated order on a restore.
    pub delay: u64,
    pub message: Message,
}
