//! The payloads of held messages.
//!
//! A machine's type cannot name the message enum, which may be generic or borrow. So payloads are
//! kept as the events that the chart defers: `Either<Just<A>, Just<B>>`.

use alloc::vec::Vec;

use super::held::KEPT_ROOM;
use super::input::{Input, Trigger};

pub struct Just<E>(E);

pub enum Either<A, B> {
    Left(A),
    Right(B),
}

/// Any input, for a chart that defers `_`.
pub struct Whole<M>(Input<M>);

pub trait Parked<M, Kinds>: Sized {
    fn park(input: Input<M>) -> Result<Self, Input<M>>;
    fn unpark(self) -> Input<M>;
}

impl<M, E: Trigger<M, Kind>, Kind> Parked<M, Kind> for Just<E> {
    fn park(input: Input<M>) -> Result<Self, Input<M>> {
        E::from_input(input).map(Self)
    }

    fn unpark(self) -> Input<M> {
        self.0.into_input()
    }
}

impl<M, A: Parked<M, KindsA>, B: Parked<M, KindsB>, KindsA, KindsB> Parked<M, (KindsA, KindsB)>
    for Either<A, B>
{
    fn park(input: Input<M>) -> Result<Self, Input<M>> {
        A::park(input).map(Self::Left).or_else(|input| B::park(input).map(Self::Right))
    }

    fn unpark(self) -> Input<M> {
        match self {
            Self::Left(left) => left.unpark(),
            Self::Right(right) => right.unpark(),
        }
    }
}

impl<M> Parked<M, ()> for Whole<M> {
    fn park(input: Input<M>) -> Result<Self, Input<M>> {
        Ok(Self(input))
    }

    fn unpark(self) -> Input<M> {
        self.0
    }
}

pub struct Parking<P> {
    places: Vec<Option<P>>,
    vacant: Vec<usize>,
}

impl<P> Parking<P> {
    pub const EMPTY: Self = Self { places: Vec::new(), vacant: Vec::new() };

    #[inline]
    pub fn park<M, Kinds>(&mut self, input: Input<M>) -> usize
    where
        P: Parked<M, Kinds>,
    {
        let place = self.vacant.pop().unwrap_or_else(|| {
            self.places.push(None);
            self.places.len() - 1
        });
        let Ok(parked) = P::park(input) else {
            unreachable!("only the events of `defer` rows are held")
        };
        self.places[place] = Some(parked);
        place
    }

    #[inline]
    pub fn unpark<M, Kinds>(&mut self, place: usize) -> Input<M>
    where
        P: Parked<M, Kinds>,
    {
        self.vacant.push(place);
        let parked = self.places[place].take();
        if self.vacant.len() == self.places.len() && self.places.len() > KEPT_ROOM {
            *self = Self::EMPTY;
        }
        parked.map_or(Input::Taken, P::unpark)
    }
}
