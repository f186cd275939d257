//! Many machines on NATS JetStream.
//!
//! The coordinator's records are the only truth. Whatever is on the server can be lost, and is
//! then made again from them.

mod connection;
mod coordinator;
mod names;
mod roster;
mod wire;
mod worker;

pub(crate) use connection::check_address;
pub(crate) use coordinator::{ClusterWorkforce, resolve};
use roster::Greeting;
pub(crate) use roster::{ListedWorker, Roster};
pub(crate) use worker::{WorkerSettings, serve};

use crate::base::Error;

fn runtime() -> Result<tokio::runtime::Runtime, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|cause| Error::aborted(format!("cannot start the cluster client: {cause}")))
}
