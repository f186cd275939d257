//! The command lines and the output of fastchess and cutechess-cli.

mod flags;
