//! Charts whose sub-chart is a parameter.

use xactor::Chart;

use crate::support::*;

#[derive(Clone, Default)]
struct Once;

#[state_machine(message = Msg)]
impl Once {
    states! { initial Waiting, final Over }
    transitions! { Waiting + Go => Over }
}

#[derive(Clone, Default)]
struct Picky;

#[state_machine(message = Msg)]
impl Picky {
    states! { initial Closed, Open }
    transitions! {
        Closed + Job / defer,
        Closed + Go => Open,
        Open + Job / narrow,
    }

    fn narrow(job: Job) -> Result<(), std::num::TryFromIntError> {
        u8::try_from(job.0).map(drop)
    }
}

#[derive(Clone, Default)]
struct Around<T>(Option<T>);

#[state_machine(message = Msg)]
impl<T: Chart + Default> Around<T> {
    states! { initial chart Inside(T), Outside }
    transitions! { Inside + Next => Outside }
}

/// The macro adds the bounds that this leaves out.
#[derive(Clone, Default)]
struct Twice<T>(Option<T>);

#[state_machine(message = M)]
impl<M, T: Default> Twice<T> {
    states! { initial chart First(T: Go), chart Second(T: Go), final Over }
    transitions! { First + done => Second, Second + done => Over }
}

#[derive(Default)]
struct Beside<T, U>(Option<(T, U)>);

#[state_machine(message = Msg)]
impl<T: Chart + Default, U: Default> Beside<T, U> {
    states! { initial parallel Both { chart Left(Around<T>), chart Right(U) } }
    transitions! { Left + Job / ignore }
}

#[test]
fn the_outer_chart_holds_and_fails_as_its_parameter_does() {
    let mut machine = Machine::new(Around::<Picky>(None));
    machine.dispatch(Job(256)).unwrap();
    assert_eq!(machine.clone().held(), 1);
    assert!(machine.dispatch(Go).unwrap_err().is::<std::num::TryFromIntError>());

    let plain: xactor::Result<bool> = Machine::new(Around::<Once>(None)).dispatch(Go);
    assert_eq!(plain, Ok(true));
}

#[test]
fn a_chart_can_be_its_own_argument() {
    let mut system = Scheduler::<Msg>::default();
    let actor = system.spawn(Machine::new(Twice::<Twice<Once>>(None)));
    for _ in 0..4 {
        assert_ne!(system.status_of(actor), Ok(Status::Stopped));
        system.send(actor, Go).unwrap();
        system.run_until_idle();
    }
    assert_eq!(system.status_of(actor), Ok(Status::Stopped));
}

#[test]
fn parameters_run_in_regions() {
    let mut machine = Machine::new(Beside::<Once, Once>(None));
    machine.dispatch(Go).unwrap();
    let (left, right) = (machine.state_data().left(), machine.state_data().right());
    assert!(left.unwrap().state_data().inside().unwrap().is_finished());
    assert!(right.unwrap().is_finished());
}
