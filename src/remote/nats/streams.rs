//! Opening a network's streams, and making them to suit the server and the account.

use std::time::Duration;

use async_nats::jetstream::ErrorCode;
use async_nats::jetstream::stream::{Config, Info};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::place::{Failure, Place, failed_to, refused_to};

/// The fewest that outlast the loss of a server.
const REPLICAS: usize = 3;

/// How long a cluster that is starting has, to find that many servers.
const WAIT_FOR_SERVERS: Duration = Duration::from_secs(8);

/// The stream of this kind. If it is missing it is made like `config`, in which a `max_bytes` that
/// is not `is_exact` is the most to take.
pub async fn open(
    place: &Place,
    kind: &str,
    mut config: Config,
    is_exact: bool,
) -> Result<Info, Failure> {
    const DOING: &str = "open the network's streams";
    (config.name, config.subjects) = (place.stream(kind), vec![place.subject(kind, "*")]);
    match place.call(DOING, format!("STREAM.INFO.{}", config.name), &json!({})).await? {
        Err(error) if error.error_code() == ErrorCode::STREAM_NOT_FOUND => {}
        other => return other.map_err(|error| refused_to(DOING, error)),
    }
    if !is_exact {
        config.max_bytes = config.max_bytes.min(share_of_account(place).await?);
    }
    make(place, config).await
}

async fn share_of_account(place: &Place) -> Result<i64, Failure> {
    const DOING: &str = "read the account's limits";
    let account = place.call::<Value>(DOING, "INFO".into(), &json!({})).await?;
    let account = account.map_err(|error| refused_to(DOING, error))?;
    let tiers = account["tiers"].as_object().into_iter().flat_map(|tiers| tiers.values());
    let shares = tiers.chain([&account]).flat_map(|tier| {
        let limit = |name: &str| tier["limits"][name].as_i64().filter(|&bytes| bytes > 0);
        // Three replicas of each of two streams leave the account a quarter.
        [limit("max_storage").map(|bytes| bytes / 8), limit("storage_max_stream_bytes")]
    });
    Ok(shares.flatten().min().unwrap_or(i64::MAX))
}

async fn make(place: &Place, mut config: Config) -> Result<Info, Failure> {
    const DOING: &str = "make the network's streams";
    config.num_replicas = place.options.replicas.unwrap_or(REPLICAS);
    loop {
        let error =
            match place.call(DOING, format!("STREAM.CREATE.{}", config.name), &config).await? {
                Ok(info) => return Ok(info),
                Err(error) => error,
            };
        let may_have_fewer = place.options.replicas.is_none() && config.num_replicas > 1;
        match error.error_code() {
            ErrorCode::STREAM_REPLICAS_NOT_SUPPORTED | ErrorCode::NO_LIMITS if may_have_fewer => {}
            ErrorCode::CLUSTER_NO_PEERS | ErrorCode::INSUFFICIENT_RESOURCES if may_have_fewer => {
                if place.short_of_servers.get_or_init(Instant::now).elapsed() < WAIT_FOR_SERVERS {
                    return Err(failed_to(DOING)(error));
                }
            }
            ErrorCode::STORAGE_RESOURCES_EXCEEDED => {
                let error = format!(
                    "{error}: `{}` needs {} bytes of file storage; see `nats::Options::stream_bytes`",
                    config.name, config.max_bytes
                );
                return Err(failed_to(DOING)(error).error.into());
            }
            _ => return Err(refused_to(DOING, error)),
        }
        config.num_replicas = 1;
    }
}
