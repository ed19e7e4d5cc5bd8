use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

struct TwoHandlers;
#[actor(message = Msg)]
impl TwoHandlers {
    fn first(&mut self, _: On<Push>) {}
    fn second(&mut self, _: On<Push>) {}
}

struct Starts;
#[actor(message = Msg)]
impl Starts {
    #[start]
    fn first(&mut self) {}
    #[start]
    fn second(&mut self, _: On<Push>) {}
    #[stop]
    fn third(&mut self) {}
    #[stop]
    fn fourth(&mut self, _: On<Coin>) {}
}

struct Signatures;
#[actor(message = Msg)]
impl Signatures {
    async fn push(&mut self, _: On<Push>) {}
    fn coin(self, _: On<Coin>, _extra: u32) {}
}

struct Unsafe;
#[actor(message = Msg)]
impl Unsafe {
    unsafe fn push(&mut self, _: On<Push>) {}
    fn coin(&mut self, _: On<&mut Coin>) {}
}

struct Table;
#[actor(message = Msg)]
impl Table {
    states! { initial A }
}

struct Bare;
#[actor(message = Msg)]
impl Bare {
    fn push(&mut self, _: Push) {}
}

struct Deaf;
#[actor(message = Msg)]
impl Deaf {}

fn main() {
    let mut system = Scheduler::<Msg>::default();
    let actor = system.spawn(TwoHandlers);
    system.send(actor, Push).unwrap();
    let deaf = system.spawn(Deaf);
    system.send(deaf, Push).unwrap();
}
