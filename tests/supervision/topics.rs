use msg::*;
use xactor::Topic;
use xactor::prelude::*;

use crate::Diary;

#[derive(Message)]
#[message(derive(Clone))]
enum Msg {
    Join(ActorRef<Reader>),
    Leave(ActorRef<Reader>),
    News(u32),
}

struct Paper(Topic<News>, Diary);

#[actor(message = Msg)]
impl Paper {
    fn join(&mut self, on: On<Join>) {
        self.0.subscribe(on.turn, on.event.0);
    }

    fn leave(&mut self, on: On<Leave>) {
        self.0.unsubscribe(on.event.0);
    }

    fn news(&mut self, on: On<News>) {
        let sent = self.0.publish(on.turn, on.event).map_err(|error| error.kind());
        self.1.write(format!("{sent:?}, fuel {}", on.turn.fuel()));
    }
}

struct Reader(Diary);

#[actor(message = Msg)]
impl Reader {
    fn news(&mut self, on: On<News>, me: ActorRef<Self>) {
        self.0.write(format!("{me} reads {}", on.event.0));
    }
}

#[test]
fn a_topic_reaches_each_live_subscriber_once_or_nobody() {
    let (mut system, diary) = (Scheduler::new(Budgets::fuel(3)), Diary::default());
    let paper = system.spawn(Paper(Topic::new(), diary.clone()));
    let readers = [(); 4].map(|()| system.spawn(Reader(diary.clone())));
    readers
        .iter()
        .rev()
        .chain(&readers)
        .for_each(|&reader| system.send(paper, Join(reader)).unwrap());
    system.send(paper, News(1)).unwrap();
    system.run_until_idle();
    assert_eq!(diary.take(), ["Err(ResourceLimit), fuel 3"]);

    system.stop(readers[1]).unwrap();
    system.send(paper, Leave(readers[2])).unwrap();
    system.send(paper, News(2)).unwrap();
    system.run_until_idle();
    assert_eq!(diary.take(), ["Ok(2), fuel 1", "2 reads 2", "5 reads 2"]);
}

#[test]
fn a_silent_topic_forgets_those_that_ended() {
    let (mut system, diary) = (Scheduler::default(), Diary::default());
    let paper = system.spawn(Paper(Topic::new(), diary.clone()));
    let heap = allocation_counter::measure(|| {
        for _ in 0..20_000 {
            let reader = system.spawn(Reader(diary.clone()));
            system.send(paper, Join(reader)).unwrap();
            system.run_until_idle();
            system.stop(reader).unwrap();
            system.reap();
        }
    });
    assert!(heap.bytes_max < 16 * 1024, "{heap:?}");
}
