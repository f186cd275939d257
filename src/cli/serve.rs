//! `runner serve`.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;

use super::{output, session};
use crate::base::Error;
use crate::model::MOST_CONCURRENCY;
use crate::service::{self, ServiceSettings};
use crate::workers::cluster;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder for the runs, the database and runner.toml
    #[arg(long, value_name = "DIR")]
    dir: PathBuf,
    /// The address and the port to listen on
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:8642")]
    listen: SocketAddr,
    /// The cores that the runs share [default: the physical cores]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_CONCURRENCY as u64))]
    concurrency: Option<usize>,
    /// Play on the workers of this NATS server; credentials come from NATS_TOKEN or NATS_CREDS
    #[arg(long, value_name = "URL")]
    cluster: Option<String>,
    /// Let anyone read the pages and the results, with no token
    #[arg(long)]
    public: bool,
}

pub(super) fn run(Args { dir, listen, concurrency, cluster, public }: Args) -> Result<(), Error> {
    cluster.as_deref().map(cluster::check_address).transpose()?;
    let settings = ServiceSettings {
        folder: dir,
        listen,
        cores: concurrency.unwrap_or_else(crate::workers::physical_cores),
        cluster,
        is_public: public,
        tell: |line| output::note(line),
    };
    service::serve(settings, &*session::stop_requests()?)
}
