//! A match runner for chess engines.
