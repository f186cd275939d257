//! The engine as a UCI program.

fn main() {
    chess_runner::serve_uci("Starter", starter::Starter::default());
}
