//! Flags, config files and the fastchess dialect.

mod dialect;
