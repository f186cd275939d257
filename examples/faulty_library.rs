//! A shared library for testing the runner: instant, with its state in a `static`, and faulty on request.

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use chess_runner::{GameStart, OptionValue, Player, PlayerError, PlayerOption, Reply, Turn};

chess_runner::export_player!("Faulty", Faulty::default, has_globals = true);

const FAULTS: [&str; 17] = [
    "none",
    "panic",
    "error",
    "segfault",
    "overflow",
    "abort",
    "exit",
    "exit_at_once",
    "print_environment",
    "hang",
    "illegal",
    "resign",
    "thread_segfault",
    "thread_exit",
    "print",
    "refuse_option",
    "hang_at_start",
];

/// The moves made in this game. Instances that shared it would play other games.
static STATE: AtomicU64 = AtomicU64::new(0);

unsafe extern "C" {
    safe fn _exit(code: i32) -> !;
}

#[derive(Default)]
struct Faulty {
    fault: String,
    /// The fault strikes in this game of an instance, from 1.
    game: i64,
    games: i64,
    /// If it is set, the fault strikes only while this file exists.
    trigger: Option<PathBuf>,
}

#[expect(unconditional_recursion, reason = "it is meant to overflow the stack")]
fn recurse(depth: u64) -> u64 {
    std::hint::black_box(recurse(std::hint::black_box(depth + 1))) + 1
}

fn segfault() {
    // SAFETY: there is none. Nothing is mapped at this address, and the fault is the purpose.
    unsafe { std::ptr::without_provenance_mut::<u8>(8).write_volatile(0) }
}

fn hang() {
    std::thread::sleep(std::time::Duration::from_secs(300));
}

impl Player for Faulty {
    fn declare_options(&self) -> Vec<PlayerOption> {
        vec![
            PlayerOption::combo("Fault", "none", &FAULTS),
            PlayerOption::spin("Game", 0, 0..=1000),
            PlayerOption::string("Trigger", ""),
        ]
    }

    fn apply_option(&mut self, _: &str, value: OptionValue<'_>) -> Result<(), PlayerError> {
        match value {
            OptionValue::Combo("refuse_option") => return Err(PlayerError::new("refused as asked")),
            OptionValue::Combo("hang_at_start") => hang(),
            OptionValue::Combo(fault) => fault.clone_into(&mut self.fault),
            OptionValue::Spin(game) => self.game = game,
            OptionValue::String(path) => self.trigger = Some(path.into()),
            _ => unreachable!("no such option is declared"),
        }
        Ok(())
    }

    fn new_game(&mut self, _: &GameStart<'_>) -> Result<(), PlayerError> {
        // This leaves a destructor with the thread, which must not outlive the library.
        std::hint::black_box(std::thread::current());
        self.games += 1;
        STATE.store(0, Ordering::Relaxed);
        Ok(())
    }

    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        let moves_made = STATE.fetch_add(1, Ordering::Relaxed);
        if moves_made == 1
            && self.games == self.game
            && self.trigger.as_ref().is_none_or(|file| file.exists())
        {
            match self.fault.as_str() {
                "panic" => panic!("as asked"),
                "error" => return Err(PlayerError::new("failed as asked")),
                "segfault" => segfault(),
                "thread_segfault" => _ = std::thread::spawn(segfault).join(),
                "thread_exit" => _ = std::thread::spawn(|| std::process::exit(0)).join(),
                "print" => {
                    print!("no end of line ");
                    std::io::stdout().flush()?;
                }
                "overflow" => _ = recurse(0),
                "abort" => std::process::abort(),
                "exit" => std::process::exit(0),
                "exit_at_once" => _exit(0),
                "print_environment" => {
                    let shown = std::fs::read_to_string("/proc/self/environ").unwrap_or_default();
                    eprintln!("{:?} {shown:?}", std::env::vars_os());
                }
                "hang" => hang(),
                "illegal" => return Ok(Reply::uci("a1a1")),
                "resign" => return Ok(Reply::resign()),
                _ => {}
            }
        }
        let moves = turn.position().legal_moves();
        Ok(Reply::new(moves[(turn.position().key() ^ moves_made) as usize % moves.len()]))
    }
}
