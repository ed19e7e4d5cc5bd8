//! A [`Node`] as an actor of each library, with an unbounded mailbox.

use super::node::{Msg, Node, Peer};

pub struct Actix(Node<Self>);
pub struct Ractor;
pub struct Kameo(Node<Self>);

struct Echo(u64);

mod with_actix {
    use actix::prelude::*;
    use tokio::task::JoinHandle;

    use super::*;

    impl Actor for Actix {
        type Context = Context<Self>;

        fn started(&mut self, context: &mut Context<Self>) {
            if self.0.start(|| context.address()) {
                context.stop();
            }
        }
    }

    impl Message for Msg<Actix> {
        type Result = ();
    }

    impl Handler<Msg<Self>> for Actix {
        type Result = ();

        fn handle(&mut self, message: Msg<Self>, context: &mut Context<Self>) {
            if self.0.handle(message) {
                context.stop();
            }
        }
    }

    impl Message for Echo {
        type Result = u64;
    }

    impl Handler<Echo> for Actix {
        type Result = u64;

        fn handle(&mut self, Echo(number): Echo, _: &mut Context<Self>) -> u64 {
            number
        }
    }

    impl Peer for Actix {
        type Address = Addr<Self>;

        fn run<T>(work: impl Future<Output = T>) -> T {
            System::new().block_on(work)
        }

        fn in_task(work: impl Future<Output = u64> + Send + 'static) -> JoinHandle<u64> {
            tokio::task::spawn_local(work)
        }

        fn spawn(node: Node<Self>) -> Addr<Self> {
            Self(node).start()
        }

        fn send(to: &Addr<Self>, message: Msg<Self>) {
            to.do_send(message);
        }

        async fn ask(to: &Addr<Self>, number: u64) -> u64 {
            to.send(Echo(number)).await.unwrap()
        }
    }
}

mod with_ractor {
    use ractor::{Actor, ActorProcessingErr, ActorRef, ActorRuntime, RpcReplyPort};

    use super::*;

    pub enum Mail {
        Node(Msg<Ractor>),
        Echo(u64, RpcReplyPort<u64>),
    }

    impl Actor for Ractor {
        type Msg = Mail;
        type State = Node<Self>;
        type Arguments = Node<Self>;

        async fn pre_start(
            &self,
            me: ActorRef<Mail>,
            mut node: Node<Self>,
        ) -> Result<Node<Self>, ActorProcessingErr> {
            if node.start(|| me.clone()) {
                me.stop(None);
            }
            Ok(node)
        }

        async fn handle(
            &self,
            me: ActorRef<Mail>,
            mail: Mail,
            node: &mut Node<Self>,
        ) -> Result<(), ActorProcessingErr> {
            match mail {
                Mail::Node(message) => {
                    if node.handle(message) {
                        me.stop(None);
                    }
                }
                Mail::Echo(number, reply) => reply.send(number)?,
            }
            Ok(())
        }
    }

    impl Peer for Ractor {
        type Address = ActorRef<Mail>;

        fn spawn(node: Node<Self>) -> ActorRef<Mail> {
            ActorRuntime::spawn_instant(None, Self, node).unwrap().0
        }

        fn send(to: &ActorRef<Mail>, message: Msg<Self>) {
            assert!(to.cast(Mail::Node(message)).is_ok());
        }

        async fn ask(to: &ActorRef<Mail>, number: u64) -> u64 {
            to.call(|reply| Mail::Echo(number, reply), None).await.ok().unwrap().unwrap()
        }
    }
}

mod with_kameo {
    use kameo::error::Infallible;
    use kameo::prelude::*;

    use super::*;

    impl Actor for Kameo {
        type Args = Self;
        type Error = Infallible;

        async fn on_start(mut actor: Self, me: ActorRef<Self>) -> Result<Self, Infallible> {
            if actor.0.start(|| me.clone()) {
                me.kill();
            }
            Ok(actor)
        }
    }

    impl Message<Msg<Self>> for Kameo {
        type Reply = ();

        async fn handle(&mut self, message: Msg<Self>, context: &mut Context<Self, ()>) {
            if self.0.handle(message) {
                context.stop();
            }
        }
    }

    impl Message<Echo> for Kameo {
        type Reply = u64;

        async fn handle(&mut self, Echo(number): Echo, _: &mut Context<Self, u64>) -> u64 {
            number
        }
    }

    impl Peer for Kameo {
        type Address = ActorRef<Self>;

        fn spawn(node: Node<Self>) -> ActorRef<Self> {
            Self::spawn_with_mailbox(Self(node), mailbox::unbounded())
        }

        fn send(to: &ActorRef<Self>, message: Msg<Self>) {
            assert!(to.tell(message).try_send().is_ok());
        }

        async fn ask(to: &ActorRef<Self>, number: u64) -> u64 {
            to.ask(Echo(number)).await.ok().unwrap()
        }
    }
}
