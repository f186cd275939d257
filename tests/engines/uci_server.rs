//! `runner uci`, driven through its pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Stdio};

use crate::common::{RUNNER, Running, Scratch};

/// Everything that a version says to this input.
fn piped(version: &str, input: impl Into<Vec<u8>>) -> String {
    let (scratch, input) = (Scratch::new(), input.into());
    let mut child = scratch.command(&format!("uci {version}")).stdin(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let writer = std::thread::spawn(move || stdin.write_all(&input).unwrap());
    let ran = Running(Some(child)).wait().exits(0);
    writer.join().unwrap();
    assert_eq!(ran.stderr, "");
    ran.stdout
}

fn answers(output: &str) -> Vec<&str> {
    output.lines().filter_map(|line| line.strip_prefix("bestmove ")).collect()
}

fn last_number(output: &str, name: &str) -> u64 {
    output.rsplit_once(&format!(" {name} ")).unwrap().1.split(' ').next().unwrap().parse().unwrap()
}

struct Talk {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    process: Running,
}

impl Talk {
    fn to(scratch: &Scratch, version: &str) -> Self {
        let mut child = scratch.command(&format!("uci {version}")).stdin(Stdio::piped()).spawn().unwrap();
        let (input, output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        Self { input, output, process: Running(Some(child)) }
    }

    /// The first word of the next line that is not `info`.
    fn ask(&mut self, commands: &str) -> String {
        self.input.write_all(format!("{commands}\n").as_bytes()).unwrap();
        let line = (&mut self.output).lines().map(Result::unwrap).find(|line| !line.starts_with("info"));
        line.unwrap().split(' ').next().unwrap().to_owned()
    }
}

#[test]
fn games_are_the_same_as_in_process() {
    let scratch = Scratch::new();
    for (first, second, variant) in
        [("v3", "v2", "standard"), ("v1", "random", "standard"), ("v2", "v3", "dfrc")]
    {
        let comments = |folder: &str, words: &dyn Fn(&str) -> String| {
            let flags = "--games 6 --nodes 600 --seed 5 --pgn-fields nodes,seldepth,pv";
            let engines = format!("--engine {} --engine {}", words(first), words(second));
            scratch.run(&format!("match {engines} {flags} --variant {variant} --out {folder}")).exits(0);
            let pgn = scratch.read(&format!("{folder}/games.pgn"));
            let is_time = |word: &str| {
                word.trim_matches(['{', ',', '}'])
                    .strip_suffix('s')
                    .is_some_and(|time| time.parse::<f64>().is_ok())
            };
            let moves = pgn.lines().filter(|line| !line.starts_with('['));
            moves
                .flat_map(str::split_whitespace)
                .filter(|word| !is_time(word))
                .map(String::from)
                .collect::<Vec<_>>()
        };
        let inside = comments(&format!("{first}-inside"), &|version| version.to_owned());
        let outside = comments(&format!("{first}-outside"), &|version| {
            format!("'cmd={RUNNER}' 'args=uci {version}' name={version}")
        });
        assert!(inside.len() > 500);
        assert_eq!(inside, outside, "{first} against {second}");
    }
}

#[test]
fn the_answer_waits_for_stop_or_ponderhit() {
    let scratch = Scratch::new();
    for version in ["v3", "random"] {
        let mut talk = Talk::to(&scratch, version);
        for (search, release) in [
            ("go infinite", "stop"),
            ("go", "stop"),
            ("go infinite depth 1", "stop"),
            ("go ponder wtime 5 btime 5", "ponderhit"),
            ("position fen 7k/5Q2/6K1/8/8/8/8/8 b - - 0 1\ngo infinite", "stop"),
            ("position fen k7/8/8/8/3K4/8/8/8 w - - 0 1\ngo", "stop"),
        ] {
            assert_eq!(talk.ask(&format!("{search}\nisready")), "readyok", "{search}");
            std::thread::sleep(std::time::Duration::from_millis(20));
            assert_eq!(talk.ask("isready"), "readyok", "{search}");
            assert_eq!(talk.ask(release), "bestmove", "{search}");
        }
        assert_eq!(talk.ask("stop\nponderhit\nisready"), "readyok");
        assert_eq!(talk.ask("position startpos\ngo depth 60\nquit"), "bestmove");
        talk.process.wait().exits(0);
    }
}

#[test]
fn piped_searches_finish_and_an_infinite_one_ends() {
    let output = piped("v2", "go nodes 90000\nucinewgame\ngo nodes 90000\ngo infinite");
    assert_eq!(output.matches(" nodes 90000 ").count(), 2, "{output}");
    assert_eq!(answers(&output).len(), 3);
    assert_eq!(last_number(&piped("v3", "go depth 7\r\n"), "depth"), 7);
}

#[test]
fn any_clock_gives_a_move() {
    let limits = [
        "wtime 0 btime 0",
        "wtime -50 btime -99999999999999999999 winc -1",
        "btime 10",
        "movetime 0",
        "movetime 20",
        "nodes 0",
        "depth 0",
        "wtime 50 btime 50 movestogo 0",
        "wtime 99999999999999999999 winc 99999999999999999999 depth 2",
    ];
    let output = piped("v3", limits.map(|limit| format!("go {limit}\n")).concat());
    assert_eq!(answers(&output).iter().filter(|&&answer| answer != "0000").count(), limits.len());
    assert!(!output.contains("info string"), "{output}");
}

#[test]
fn soft_nodes_finish_the_iteration() {
    let soft = piped("v3", "setoption name softnodes value true\ngo nodes 3000\n");
    let whole = piped("v3", format!("go depth {}\n", last_number(&soft, "depth")));
    assert!(last_number(&soft, "nodes") > 3000);
    assert_eq!(last_number(&soft, "nodes"), last_number(&whole, "nodes"));
    let one_less = piped("v3", format!("go depth {}\n", last_number(&soft, "depth") - 1));
    assert!(last_number(&one_less, "nodes") < 3000);
}

#[test]
fn a_finished_or_refused_position_has_no_move() {
    let too_long = format!("startpos moves {}", "g1f3 g8f6 f3g1 f6g8 ".repeat(150_000));
    for (position, said) in [
        ("startpos moves f2f3 e7e5 g2g4 d8h4", "score mate 0"),
        ("fen 7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", "score cp 0"),
        ("startpos moves e2e5", "`e2e5` is not a legal move"),
        ("fen 8/8 w - - 0 1", "bad FEN"),
        ("fen 1r4k1/8/8/8/8/8/8/1R4K1 w Bb - 0 1", "set UCI_Chess960"),
        (&too_long, "1 MiB"),
    ] {
        let output = piped("v3", format!("position {position}\ngo depth 1\nposition startpos\ngo depth 1\n"));
        assert!(output.contains(said) && !output.contains("unknown"), "{output}");
        assert!(matches!(answers(&output)[..], ["0000", next] if next != "0000"), "{output}");
    }
}

#[test]
fn bad_commands_are_answered() {
    for command in [
        &b"xyzzy \xff"[..],
        b"setoption",
        b"setoption name Hash value 0",
        b"setoption name SoftNodes value 2",
        b"position",
        b"go depth x",
    ] {
        let output = piped("v1", [command, b"\nisready\n"].concat());
        assert!(output.starts_with("info string ") && output.contains("readyok"), "{output}");
    }
}

#[test]
fn every_go_in_a_soup_of_words_gets_one_answer() {
    let words: Vec<_> =
        "name value Hash startpos fen moves e2e4 e7e5 depth nodes wtime infinite ponder 1 -1 é w"
            .split(' ')
            .collect();
    let commands = [
        "go nodes 50",
        "position",
        "position startpos moves",
        "setoption",
        "stop",
        "ucinewgame",
        "isready",
        "",
    ];
    let mut state = 1_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let mut input = String::new();
    for _ in 0..3000 {
        input += commands[below(commands.len())];
        for _ in 0..below(4) {
            input += " ";
            input += words[below(words.len())];
        }
        input += "\n";
    }
    assert_eq!(answers(&piped("v3", input.as_str())).len(), input.matches("go nodes").count());
}

#[test]
fn stop_and_quit_are_heard_behind_another_search() {
    let scratch = Scratch::new();
    for command in ["stop", "quit"] {
        let mut talk = Talk::to(&scratch, "v3");
        assert_eq!(talk.ask(&format!("{}isready", "position startpos\ngo depth 60\n".repeat(20))), "readyok");
        assert_eq!(talk.ask(command), "bestmove");
        assert_eq!(
            (&mut talk.output)
                .lines()
                .filter(|line| line.as_ref().unwrap().starts_with("bestmove"))
                .take(19)
                .count(),
            19
        );
    }
}
