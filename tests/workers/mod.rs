//! Playing games on threads here, or on a cluster.

mod cluster;
mod pinning;
mod protocol;
mod signals_and_limits;
mod waiting_engines;
