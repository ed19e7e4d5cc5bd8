use msg::*;
use xactor::Reply;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    #[message(reply = Width)]
    GetWidth,
    #[message(reply = Height)]
    GetHeight,
    Width(u32),
    Height(u32),
}

struct Window;

#[state_machine(message = Msg)]
impl Window {
    states! { initial Open }
    transitions! { Open + GetWidth | GetHeight / answer }

    fn answer(turn: &mut Turn<Msg>, reply: Reply<Width>) -> xactor::Result<()> {
        reply.send(turn, Width(1))
    }
}

fn main() {}
