//! Any player as a UCI program, on standard input and output.

mod board;
mod console;
mod go;
mod info;
mod listener;

use std::io::{self, Write};
use std::sync::Mutex;

use crate::base::{lock, printable};
use crate::chess::Variant;
use crate::engines::{
    Bench, CHESS960, Choice, GameStart, Player, PlayerError, PlayerOption, SOFT_NODES, Turn, set_option,
};
use board::Board;
use console::{Console, LONGEST_LINE};
use go::Go;
use listener::{Deferred, Listener};

/// Makes a whole UCI program of a player. It returns after `quit`, or at the end of the input.
///
/// With the arguments `bench [DEPTH]`, it prints the bench's node count instead. If the player returns an
/// error, the process exits with code 1.
///
/// ```no_run
/// # use chess_runner::{Player, PlayerError, Reply, Turn};
/// # #[derive(Default)]
/// # struct Mine;
/// # impl Player for Mine {
/// #     fn play(&mut self, _: &Turn<'_>) -> Result<Reply, PlayerError> { Ok(Reply::resign()) }
/// # }
/// chess_runner::serve_uci("Mine 1.0", Mine::default());
/// ```
pub fn serve_uci(name: &str, mut player: impl Player) {
    let arguments: Vec<_> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let served = match first_word(&arguments.join(" ")) {
        ("bench", depth) => bench(&mut player, depth).map(|bench| println!("{bench}")),
        _ => serve(name, &mut player, Box::new(io::stdout()), false),
    };
    if let Err(error) = served {
        eprintln!("{name}: {error}");
        std::process::exit(1);
    }
}

fn bench(player: &mut dyn Player, depth: &str) -> Result<Bench, PlayerError> {
    Bench::of(player, first_word(depth).0.parse().ok())
}

struct Server<'a> {
    name: &'a str,
    player: &'a mut dyn Player,
    board: Board,
    soft_nodes: bool,
    is_hosted: bool,
    /// The player hears of a new game with its first search, since only then are the start and its side known.
    is_new_game: bool,
    console: Console,
    deferred: Deferred,
    failure: Option<PlayerError>,
}

/// Obeys commands until `quit`, the end of the input, or the player's failure.
///
/// A player that `is_hosted` for a run must get just what it would get in process: the limits as they
/// are sent, and no search once it has refused an option.
pub(crate) fn serve(
    name: &str,
    player: &mut dyn Player,
    output: Box<dyn Write + Send>,
    is_hosted: bool,
) -> Result<(), PlayerError> {
    let mut server = Server {
        name,
        player,
        board: Board::new(Variant::Standard),
        soft_nodes: false,
        is_hosted,
        is_new_game: true,
        console: Console::new(output),
        deferred: Deferred::default(),
        failure: None,
    };
    let mut line = Vec::new();
    while server.next_command(&mut line) {
        let text = String::from_utf8_lossy(&line);
        let (command, rest) = first_word(text.trim_start_matches('\u{feff}'));
        let outcome = match command {
            "quit" => break,
            _ if line.len() == LONGEST_LINE => Err(server.refuse_long_line(command)),
            _ => server.obey(command, rest),
        };
        if let Err(complaint) = outcome {
            server.console.complain(&complaint);
        }
    }
    server.console.flush();
    server.failure.map_or(Ok(()), Err)
}

impl Server<'_> {
    fn next_command(&mut self, line: &mut Vec<u8>) -> bool {
        let deferred = self.deferred.pop().map(|deferred| *line = deferred);
        self.failure.is_none()
            && !self.console.is_abandoned()
            && (deferred.is_some() || self.console.read_line(line, true))
    }

    fn obey(&mut self, command: &str, rest: &str) -> Result<(), String> {
        match command {
            "uci" => self.introduce(),
            "isready" => self.console.say("readyok"),
            "ucinewgame" => self.is_new_game = true,
            "setoption" if self.is_hosted => self.failure = self.set_option(rest).err().map(PlayerError::new),
            "setoption" => self.set_option(rest)?,
            "position" => self.board.set(rest)?,
            "go" => self.failure = self.search(&Go::parse(rest, self.soft_nodes, self.is_hosted)).err(),
            "bench" => {
                self.is_new_game = true;
                self.failure = bench(self.player, rest).map(|bench| self.console.say(bench)).err();
            }
            "" | "stop" | "ponderhit" | "debug" | "register" => {}
            _ => return Err(format!("unknown command `{command:.20}`")),
        }
        Ok(())
    }

    fn refuse_long_line(&mut self, command: &str) -> String {
        if command == "position" {
            self.board.clear();
        }
        format!("ignored a line of {} MiB or more", LONGEST_LINE >> 20)
    }

    fn introduce(&mut self) {
        self.console.say(format_args!("id name {0}\nid author the authors of {0}", self.name));
        let mut options = self.player.declare_options();
        for name in [SOFT_NODES, CHESS960].into_iter().filter(|&name| name != SOFT_NODES || !self.is_hosted) {
            options.retain(|option| !option.name.eq_ignore_ascii_case(name));
            options.push(PlayerOption::check(name, false));
        }
        options.iter().for_each(|option| self.console.say(option));
        self.console.say("uciok");
    }

    fn set_option(&mut self, text: &str) -> Result<(), String> {
        let ("name", mut rest) = first_word(text) else {
            return Err("write setoption name NAME value VALUE".into());
        };
        // The value keeps its spaces, since it may be a path.
        let mut name = Vec::new();
        let value = loop {
            match first_word(rest) {
                ("value" | "", value) => break value,
                (word, after) => {
                    name.push(word);
                    rest = after;
                }
            }
        };
        let name = name.join(" ");
        let switch = || {
            let on = value.to_ascii_lowercase().parse::<bool>();
            on.map_err(|_| format!("option `{name}` takes true or false, not `{value}`"))
        };
        if name.eq_ignore_ascii_case(CHESS960) {
            self.board.set_variant(if switch()? { Variant::Chess960 } else { Variant::Standard });
        } else if name.eq_ignore_ascii_case(SOFT_NODES) && !self.is_hosted {
            self.soft_nodes = switch()?;
        } else {
            set_option(self.player, self.name, &name, value)?;
        }
        Ok(())
    }

    fn search(&mut self, go: &Go) -> Result<(), PlayerError> {
        if let Some(complaint) = &go.complaint {
            self.console.complain(complaint);
        }
        let game = self.board.game();
        let position = game.map(|game| *game.position()).unwrap_or_default();
        let listener = Mutex::new(Listener::new(&mut self.console, &mut self.deferred, go, position));
        let mut answer = "0000".to_owned();
        match game {
            None => lock(&listener).console.complain("no position: the last one was refused"),
            Some(_) if !position.has_legal_move() => {
                let score = if position.in_check() { "mate" } else { "cp" };
                lock(&listener).console.say(format_args!("info depth 0 score {score} 0"));
            }
            Some(game) => {
                if std::mem::take(&mut self.is_new_game) {
                    self.player.new_game(&GameStart::of(game, position.side_to_move()))?;
                }
                let reply = self.player.play(&Turn::hosted(game, go.limits, Some(&listener)))?;
                answer = match &reply.choice {
                    Choice::Move(chosen) => position.uci(*chosen),
                    Choice::Uci(text) => printable(text, 40),
                    Choice::Resign => "resign".into(),
                };
                lock(&listener).report(reply);
            }
        }
        let mut listener = lock(&listener);
        listener.hold_answer();
        listener.console.say(format_args!("bestmove {answer}"));
        listener.console.flush();
        Ok(())
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii();
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_ascii_start()))
}
