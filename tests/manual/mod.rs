//! The manual's links, and the commands of its guides.

mod guides;
mod links;
