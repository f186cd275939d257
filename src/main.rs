//! The `runner` command.

fn main() -> std::process::ExitCode {
    // SAFETY: no thread has been started.
    unsafe { chess_runner::run_command_line() }
}
