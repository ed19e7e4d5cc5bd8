use std::time::Duration;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{Router, post};
use seats::*;
use xactor::prelude::*;
use xactor::{AskError, BoxError, Handle, Host};

const TIMEOUT: Duration = Duration::from_secs(5);

type Address = ActorRef<Seat>;
type Shared = State<(Handle<Msg>, Address)>;

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:3000").await?;
    Ok(axum::serve(listener, app()?).await?)
}

fn app() -> Result<Router, BoxError> {
    let shared = Host::on_thread(|host| host.spawn(Machine::new(Seat)))?;
    let routes = Router::new().route("/hold/{buyer}", post(hold)).route("/pay/{buyer}", post(pay));
    Ok(routes.with_state(shared))
}

async fn hold(State((handle, seat)): Shared, Path(buyer): Path<String>) -> StatusCode {
    status(handle.ask(seat, Hold { buyer }, TIMEOUT).await)
}

async fn pay(State((handle, seat)): Shared, Path(buyer): Path<String>) -> StatusCode {
    status(handle.ask(seat, Pay { buyer }, TIMEOUT).await)
}

fn status(answer: Result<Granted, AskError>) -> StatusCode {
    match answer {
        Ok(Granted(true)) => StatusCode::OK,
        Ok(Granted(false)) => StatusCode::CONFLICT,
        Err(_) => StatusCode::SERVICE_UNAVAILABLE,
    }
}
