//! `runner serve`, through its commands, its API and a browser.

mod access;
mod browser;
mod index;
mod privacy;
mod queue;
mod run_page;
mod submissions;

const SHORT: &str = "match --engine v2 --engine v1 --nodes 50 --games 20 --seed 1";
const ENDLESS: &str = "match --engine v2 --engine v1 --nodes 300 --games 10000000 --seed 1";
