//! From HTTP requests to asks.

use std::time::Duration;

use axum::body::Bytes;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xactor::{
    AskError, EntityError, EntityRef, Error, Handle, Handles, KEY_BYTES, NoAnswer, Question,
};

use super::account::{Account, Balance, Deposit, Freeze, Msg, Read, Transfer};

const TIMEOUT: Duration = Duration::from_secs(10);

type Bank = State<Handle<Msg>>;
type Key = Result<Path<String>, PathRejection>;

pub fn routes(bank: Handle<Msg>) -> Router {
    Router::new()
        .route("/accounts/{key}", get(read))
        .route("/accounts/{key}/deposit", post(deposit))
        .route("/accounts/{key}/transfer", post(transfer))
        .route("/accounts/{key}/freeze", post(freeze))
        .fallback(async || Problem(StatusCode::NOT_FOUND, "there is no such path".into()))
        .method_not_allowed_fallback(async || {
            Problem(StatusCode::METHOD_NOT_ALLOWED, "this path takes another method".into())
        })
        .with_state(bank)
}

#[derive(Serialize)]
struct Shown {
    cents: u128,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<&'static str>,
}

type Answer = Result<Json<Shown>, Problem>;

struct Problem(StatusCode, String);

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.0, Json(serde_json::json!({ "error": self.1 }))).into_response()
    }
}

fn bad(why: impl ToString) -> Problem {
    Problem(StatusCode::BAD_REQUEST, why.to_string())
}

impl From<AskError> for Problem {
    fn from(error: AskError) -> Self {
        match error {
            AskError::NoAnswer(NoAnswer::Refused(Error::Entity(EntityError::KeyTooLong(_)))) => {
                bad(error)
            }
            AskError::NoAnswer(NoAnswer::Refused(Error::Entity(_))) => {
                Self(StatusCode::INTERNAL_SERVER_ERROR, error.to_string())
            }
            _ => Self(
                StatusCode::SERVICE_UNAVAILABLE,
                format!(
                    "{error}; it may have taken effect, so retry with the same Idempotency-Key"
                ),
            ),
        }
    }
}

fn account(key: Key) -> Result<EntityRef<Account>, Problem> {
    reachable(EntityRef::new(key.map_err(bad)?.0), "an account's key")
}

/// An empty key has no path to read it by, so money must not go there.
fn reachable(account: EntityRef<Account>, what: &str) -> Result<EntityRef<Account>, Problem> {
    match account.key().len() {
        1..=KEY_BYTES => Ok(account),
        _ => Err(bad(format!("{what} must have 1 to {KEY_BYTES} bytes"))),
    }
}

/// Any content type will do, since `curl -d` gives that of a form.
fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    serde_json::from_slice(body)
        .map_err(|error| bad(format!("the body is not as expected: {error}")))
}

async fn read(State(bank): Bank, key: Key) -> Answer {
    let statement = bank.ask(account(key)?, Read, TIMEOUT).await?;
    let state = Some(if statement.is_frozen { "Frozen" } else { "Open" });
    Ok(Json(Shown { cents: statement.cents, state }))
}

async fn deposit(State(bank): Bank, key: Key, headers: HeaderMap, body: Bytes) -> Answer {
    #[derive(Deserialize)]
    struct Body {
        cents: u64,
    }
    let Body { cents } = parse(&body)?;
    change(&bank, account(key)?, &headers, Deposit { cents }).await
}

async fn transfer(State(bank): Bank, key: Key, headers: HeaderMap, body: Bytes) -> Answer {
    #[derive(Deserialize)]
    struct Body {
        to: EntityRef<Account>,
        cents: u64,
    }
    let Body { to, cents } = parse(&body)?;
    let to = reachable(to, "`to`")?;
    change(&bank, account(key)?, &headers, Transfer { to, cents }).await
}

async fn freeze(State(bank): Bank, key: Key, headers: HeaderMap, body: Bytes) -> Answer {
    #[derive(Deserialize)]
    struct Body {
        ms: u64,
    }
    let Body { ms } = parse(&body)?;
    change(&bank, account(key)?, &headers, Freeze { ms }).await
}

async fn change<E>(
    bank: &Handle<Msg>,
    account: EntityRef<Account>,
    headers: &HeaderMap,
    event: E,
) -> Answer
where
    E: Question<Msg, Answer = Balance>,
    Account: Handles<E>,
{
    let Balance(balance) =
        match headers.get("idempotency-key").map(|key| str::from_utf8(key.as_bytes())) {
            None => bank.ask(account, event, TIMEOUT).await?,
            Some(Ok("") | Err(_)) => {
                return Err(bad("the Idempotency-Key must be text, and not empty"));
            }
            Some(Ok(key)) => bank.ask(account.idempotent(key), event, TIMEOUT).await?,
        };
    let cents = balance.map_err(|refusal| Problem(StatusCode::CONFLICT, refusal.to_string()))?;
    Ok(Json(Shown { cents, state: None }))
}
