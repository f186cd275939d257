//! The `runner` command.

fn main() -> std::process::ExitCode {
    chess_runner::run_command_line()
}
