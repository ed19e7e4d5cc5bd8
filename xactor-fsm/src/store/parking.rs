//! The payloads of held messages.
//!
//! They are kept whole if the machine's type can name the message enum. If that has a parameter
//! of its own, they are kept as the events that the chart defers: `Either<Just<A>, Just<B>>`.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::held::KEPT_ROOM;
use crate::input::{Input, Trigger};

#[derive(Clone)]
pub struct Just<E>(E);

#[derive(Clone)]
pub enum Either<A, B> {
    Left(A),
    Right(B),
}

#[derive(Clone)]
pub struct Whole<M>(pub(crate) Input<M>);

/// For a chart that could hold messages only for its sub-charts, none of which defers.
#[derive(Clone)]
pub enum Nothing {}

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

impl<M> Parked<M, ()> for Nothing {
    fn park(input: Input<M>) -> Result<Self, Input<M>> {
        Err(input)
    }

    fn unpark(self) -> Input<M> {
        match self {}
    }
}

#[derive(Clone)]
pub struct Parking<P> {
    pub(crate) places: Vec<Option<P>>,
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

/// `Copier::<T, _>(&mut parking, PhantomData).park_copy(input)` is the inherent method if both `T`
/// and the payloads are `Clone`, and otherwise that of [`NoCopy`].
pub struct Copier<'a, T, P>(pub &'a mut Parking<P>, pub PhantomData<T>);

impl<T: Clone, P: Clone> Copier<'_, T, P> {
    #[inline]
    pub fn park_copy<M, Kinds>(self, input: &mut Input<M>) -> Option<usize>
    where
        P: Parked<M, Kinds>,
    {
        let place = self.0.park(core::mem::replace(input, Input::Taken));
        *input = self.0.places[place].clone()?.unpark();
        Some(place)
    }
}

pub trait NoCopy: Sized {
    #[inline(always)]
    fn park_copy<M>(self, _: &mut Input<M>) -> Option<usize> {
        None
    }
}

impl<T, P> NoCopy for Copier<'_, T, P> {}
