//! Playing games on threads here, or on a cluster.

mod cluster;
mod pinning;
mod signals_and_limits;
