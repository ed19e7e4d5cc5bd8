//! Sets a connection up, and creates or checks the tables.

use std::time::Duration;

use postgres::config::Host;
use postgres::error::SqlState;
use postgres::{Client, Config};

use crate::store::FORMAT;
use crate::store::StoreErrorKind::Foreign;
use crate::store::sql::{Failure, check_format};

/// The client's own defaults would wait for two hours on a server whose machine has gone.
pub(super) fn set_defaults(config: &mut Config) {
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(Duration::from_secs(5));
    }
    if config.get_tcp_user_timeout().is_none() {
        config.tcp_user_timeout(Duration::from_secs(10));
    }
    if config.get_keepalives_idle() == Config::new().get_keepalives_idle() {
        config.keepalives_idle(Duration::from_secs(5));
    }
    if config.get_keepalives_interval().is_none() {
        config.keepalives_interval(Duration::from_secs(1));
    }
    if config.get_application_name().is_none() {
        config.application_name("xactor");
    }
}

/// The hosts, ports and database, for messages.
pub(super) fn address(config: &Config) -> String {
    let name = |host: &Host| match host {
        Host::Tcp(name) => name.clone(),
        #[cfg(unix)]
        Host::Unix(folder) => folder.display().to_string(),
    };
    let mut hosts: Vec<_> = config.get_hosts().iter().map(name).collect();
    if hosts.is_empty() {
        hosts.extend(config.get_hostaddrs().iter().map(ToString::to_string));
    }
    let ports = config.get_ports().iter().chain(config.get_ports().is_empty().then_some(&5432));
    let hosts: Vec<_> =
        hosts.iter().zip(ports.cycle()).map(|(host, port)| format!("{host}:{port}")).collect();
    format!("{}/{}", hosts.join(","), config.get_dbname().or(config.get_user()).unwrap_or(""))
}

pub(super) fn prepare(mut client: Client) -> Result<Client, Failure> {
    let row = client.query_typed_one(
        "SELECT current_setting('server_encoding'), to_regclass('xactor_format') IS NULL",
        &[],
    )?;
    // Any other would refuse some state one day, and with it each commit from then on.
    let encoding: &str = row.try_get(0)?;
    if !["UTF8", "SQL_ASCII"].contains(&encoding) {
        let cause = format_args!("its database has the encoding {encoding}, and needs UTF8");
        return Err(Failure::new(Foreign, cause));
    }
    if row.try_get(1)? {
        create(&mut client)?;
    }
    let foreign = || Failure::new(Foreign, "its database has other tables with the names xactor_*");
    match client.query_typed_one("SELECT max(version)::bigint FROM xactor_format", &[]) {
        Ok(row) => check_format(row.try_get(0).map_err(|_| foreign())?)?,
        Err(error) if is(&error, &[SqlState::UNDEFINED_TABLE, SqlState::UNDEFINED_COLUMN]) => {
            return Err(foreign());
        }
        Err(error) => return Err(error.into()),
    }
    Ok(client)
}

/// It is no error that a name is taken: the format then shows by whom.
fn create(client: &mut Client) -> Result<(), postgres::Error> {
    let taken = [SqlState::DUPLICATE_TABLE, SqlState::DUPLICATE_OBJECT, SqlState::UNIQUE_VIOLATION];
    let tables = include_str!("schema.sql");
    match client.batch_execute(&format!("{tables} INSERT INTO xactor_format VALUES ({FORMAT})")) {
        Err(error) if is(&error, &taken) => Ok(()),
        result => result,
    }
}

fn is(error: &postgres::Error, codes: &[SqlState]) -> bool {
    error.code().is_some_and(|code| codes.contains(code))
}
