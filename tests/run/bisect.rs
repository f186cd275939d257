//! `runner bisect`.
