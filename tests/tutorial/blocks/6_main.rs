use std::time::Duration;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{Router, post};
use seats::*;
use xactor::store::Sqlite;
use xactor::{AskError, BoxError, EntityKind, EntityRef, Handle, Host};

const TIMEOUT: Duration = Duration::from_secs(5);

type Names = Path<(String, String)>;

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:3000").await?;
    Ok(axum::serve(listener, app(Sqlite::open("seats.db")?)?).await?)
}

fn app(store: Sqlite) -> Result<Router, BoxError> {
    let (handle, opened) = Host::on_thread(|host| {
        host.open_store(store).map(|()| host.add_kind(EntityKind::chart(|_key| Seat)))
    })?;
    opened?;
    let routes = Router::new().route("/{seat}/hold/{buyer}", post(hold));
    Ok(routes.route("/{seat}/pay/{buyer}", post(pay)).with_state(handle))
}

async fn hold(State(handle): State<Handle<Msg>>, Path((seat, buyer)): Names) -> StatusCode {
    status(handle.ask(EntityRef::<Seat>::new(seat), Hold { buyer }, TIMEOUT).await)
}

async fn pay(State(handle): State<Handle<Msg>>, Path((seat, buyer)): Names) -> StatusCode {
    status(handle.ask(EntityRef::<Seat>::new(seat), Pay { buyer }, TIMEOUT).await)
}

fn status(answer: Result<Granted, AskError>) -> StatusCode {
    match answer {
        Ok(Granted(true)) => StatusCode::OK,
        Ok(Granted(false)) => StatusCode::CONFLICT,
        Err(_) => StatusCode::SERVICE_UNAVAILABLE,
    }
}
