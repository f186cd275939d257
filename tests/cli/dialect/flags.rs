//! The command lines and the output of fastchess and cutechess-cli.

use crate::common::{Ran, Scratch, scripted};

const TWO: &str = "-engine builtin=v2 name=a -engine builtin=v1 name=b -each nodes=100";
const THIRD: &str = "-engine builtin=random name=c";
const FOOLS_MATE: &str = "--script 'f2f3 e7e5 g2g4 d8h4'";

fn engine(name: &str, flags: &str) -> String {
    scripted(name, flags)[1..].to_owned()
}

/// `a`, with these flags, against a sound `b`.
fn against_sound(flags: &str) -> String {
    format!("{} {} -each nodes=1 -rounds 1 -maxmoves 5", engine("a", flags), engine("b", ""))
}

/// Black mates in each of two games.
fn mates() -> String {
    format!("{} {} -each nodes=7 -rounds 1", engine("a", FOOLS_MATE), engine("b", FOOLS_MATE))
}

fn lines_with<'a>(ran: &'a Ran, words: &[&str]) -> Vec<&'a str> {
    let lines = ran.stdout.lines().chain(ran.stderr.lines());
    lines.filter(|line| words.iter().any(|word| line.contains(word))).collect()
}

/// Writes `b.epd`, in which each opening's move number is its place.
fn write_book(scratch: &Scratch, openings: u32) {
    let book = (1..=openings).map(|place| format!("4k3/pppppppp/8/8/8/8/PPPPPPPP/4K3 w - - 0 {place}\n"));
    scratch.write("b.epd", book.collect::<String>());
}

/// Each game as White, Black and the opening's place in a book of seven.
fn schedule(flags: &str, book_words: &str) -> String {
    let scratch = Scratch::new();
    write_book(&scratch, 7);
    let files = format!("-openings file=b.epd format=epd {book_words} -pgnout out.pgn");
    scratch.run(&format!("{TWO} {flags} -maxmoves 1 {files}")).exits(0);
    let last_letter = |line: &str| line.chars().rev().nth(2).unwrap();
    let is_wanted = |line: &&str| ["[White ", "[Black ", "[FEN "].iter().any(|tag| line.starts_with(tag));
    let letters: Vec<char> = scratch.read("out.pgn").lines().filter(is_wanted).map(last_letter).collect();
    letters.chunks(3).map(String::from_iter).collect::<Vec<_>>().join(" ")
}

#[test]
fn prints_the_lines_that_scripts_parse() {
    let ran = Scratch::new().run(&mates()).exits(0);
    let lines: Vec<&str> = ran.stdout.lines().collect();
    let games = [
        "Started game 1 of 2 (a vs b)",
        "Finished game 1 (a vs b): 0-1 {Black mates}",
        "Started game 2 of 2 (b vs a)",
        "Finished game 2 (b vs a): 0-1 {Black mates}",
    ];
    assert_eq!(lines[..4], games);
    assert!(lines.iter().all(|line| !line.is_empty()), "{lines:?}");
    ran.prints("\nGames: 2, Wins: 1, Losses: 1, Draws: 0, Points: 1.0 (50.00 %)\n")
        .prints("\nPtnml(0-2): [0, 0, 1, 0, 0], WL/DD Ratio: inf\n")
        .prints("\nFinished match\n");
}

#[test]
fn output_is_ascii() {
    let line = "-engine builtin=v1 name=é -engine builtin=v1 name=b -each nodes=1 -maxmoves 1";
    assert!(Scratch::new().run(line).exits(0).prints("(? vs b)").stdout.is_ascii());
}

#[test]
fn schedules_are_those_of_fastchess() {
    for (flags, games) in [
        ("", "ab1 ba1 ab2 ba2"),
        ("-rounds 3 -games 1", "ab1 ba2 ab3"),
        ("-rounds 1 -games 1 -repeat", "ab1 ba1"),
        ("-repeat -games 1 -rounds 3", "ab1 ba2 ab3"),
        ("-rounds 2 -games 3", "ab1 ba1 ab2 ba2 ab3 ba3"),
        ("-noswap", "ab1 ab1 ab2 ab2"),
        ("-reverse", "ba1 ab1 ba2 ab2"),
        (&format!("{THIRD} -games 1 -tournament gauntlet"), "ab1 ca2 ab1 ca2"),
        (&format!("{THIRD} -rounds 1"), "ab1 ba1 ac1 ca1 bc1 cb1"),
    ] {
        assert_eq!(schedule(flags, ""), games, "{flags}");
    }
}

#[test]
fn each_encounter_of_a_tournament_is_a_round() {
    let scratch = Scratch::new();
    scratch.run(&format!("{TWO} {THIRD} -rounds 1 -maxmoves 1 -pgnout out.pgn")).exits(0);
    let pgn = scratch.read("out.pgn");
    let rounds: String = pgn.lines().filter_map(|line| line.strip_prefix("[Round \"")?.get(..1)).collect();
    assert_eq!(rounds, "112233");
}

/// The order is the one that fastchess 1.8.2 played.
#[test]
fn a_seed_shuffles_as_in_fastchess() {
    let games = schedule("-rounds 8 -games 1 -srand 42", "order=random start=3");
    assert_eq!(games, "ab3 ba6 ab1 ba2 ab5 ba7 ab4 ba3");
}

#[test]
fn reads_the_spellings_of_cutechess() {
    assert_eq!(schedule("-games 4 -repeat 2 -each proto=uci", "policy=default plies=-1"), "ab1 ba1 ab2 ba2");
    assert_eq!(schedule("-rounds 1 -games 3 -tournament round-robin", ""), "ab1 ba2 ab3");
    let scratch = Scratch::new();
    let ran = scratch.run(&format!("{} -output format=cutechess -pgnout out.pgn min fi", mates())).exits(0);
    assert_eq!(
        lines_with(&ran, &["Score of", "Ptnml"]),
        ["Score of a vs b: 0 - 1 - 0  [0.000] 1", "Score of a vs b: 1 - 1 - 0  [0.500] 2"]
    );
    assert!(scratch.read("out.pgn").ends_with("\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n"));
}

#[test]
fn refuses_by_name_what_it_cannot_honour() {
    for (flags, name) in [
        ("-config file=config.json", "-config"),
        ("-show-latency", "-show-latency"),
        ("-each proto=xboard", "proto=xboard"),
        ("-each ponder", "ponder"),
        ("-each whitepov=true", "whitepov"),
        ("-variant atomic", "atomic"),
        ("-tournament knockout", "knockout"),
        ("-sprt elo0=0 elo1=5 model=bayesian", "bayesian"),
        ("-log file=x.log compress=true", "compress"),
        ("-pgnout file=x.pgn colour=red", "colour"),
        ("-rounds 3 -games 3", "-games"),
        ("-games 10 -repeat 1", "-repeat 1"),
        ("-each tc=10 st=1", "both tc= and st="),
        ("-each args=x arg=y", "both args= and arg="),
        ("-rounds many", "many"),
        ("-concurrency 4000", "-force-concurrency"),
        ("-openings file=gone.epd format=epd", "gone.epd"),
        ("-tb nowhere", "nowhere"),
    ] {
        assert_eq!(Scratch::new().run(&format!("{TWO} {flags}")).exits(2).says(name).stdout, "");
    }
}

#[test]
fn a_flag_given_twice_keeps_its_earlier_words() {
    let twice = "-draw movecount=3 score=200 -openings order=random -draw movenumber=30 -openings file=b.epd";
    let ran = Scratch::new().run(&format!("translate {TWO} {twice}")).exits(0);
    ran.prints("--draw movenumber=30 movecount=3 score=200").prints("--order random");
}

#[test]
fn a_note_says_what_the_line_left_open() {
    let scratch = Scratch::new();
    let translated = |flags| scratch.run(&format!("translate {TWO} {flags}")).exits(0);
    translated("-sprt elo0=0 elo1=5").says("model=logistic");
    translated("-games 7").says("8 games in all");
    translated("-ucinewgame-ms 100 -event mine").prints("-ucinewgame-ms").prints("-event");
    assert_eq!(translated("-sprt elo0=0 elo1=5 model=normalized -games 2").stderr, "");
    scratch.run("--compliance ./engine").exits(2).says("runner check");

    write_book(&scratch, 50);
    let line = format!("{TWO} -rounds 5 -maxmoves 1 -openings file=b.epd order=random");
    let first = scratch.run(&format!("{line} -epdout first.epd")).exits(0).stderr;
    let seed = first.split_whitespace().skip_while(|&word| word != "-srand").nth(1).unwrap();
    scratch.run(&format!("{line} -srand {seed} -epdout again.epd")).exits(0);
    assert_eq!(scratch.read("again.epd"), scratch.read("first.epd"));
}

#[test]
fn a_sweep_has_an_infinite_elo() {
    for (first, second, elo) in [("v3", "random", "Elo: inf +/- nan"), ("random", "v3", "Elo: -inf +/- nan")]
    {
        let line = format!("-engine builtin={first} -engine builtin={second} -each nodes=1000 -rounds 1");
        let ran = Scratch::new().run(&line).exits(0);
        assert!(ran.stdout.contains(elo), "{}", ran.stdout);
    }
}

#[test]
fn a_refused_line_leaves_old_files_alone() {
    let scratch = Scratch::new();
    scratch.write("out.pgn", "old games");
    scratch.run(&format!("{TWO} -openings file=gone.epd -pgnout file=out.pgn append=false")).exits(2);
    scratch.run(&format!("{TWO} -pgnout file=out.pgn append=false -epdout file=.")).exits(2);
    assert_eq!(scratch.read("out.pgn"), "old games");

    scratch.write("out.log", "old lines\n");
    let logged = format!("{} -log file=out.log append=false engine=true", mates());
    for refused in ["-openings file=gone.epd", "-pgnout file=."] {
        scratch.run(&format!("{logged} {refused}")).exits(2);
        assert!(scratch.read("out.log").starts_with("old lines\n"));
    }
    scratch.run(&logged).exits(0);
    let log = scratch.read("out.log");
    assert_eq!(["old lines", "> uci\n", "< bestmove"].map(|text| log.matches(text).count()), [0, 2, 8]);
}

#[test]
fn errors_name_the_flags_of_the_dialect() {
    let scratch = Scratch::new();
    scratch.write("bad.epd", "rnbqkbnr/pppppppp/8 w KQkq -");
    scratch.write("frc.epd", "nrbkqbrn/pppppppp/8/8/8/8/PPPPPPPP/NRBKQBRN w KQkq -");
    let names = |line: String, name: &str| {
        let ran = scratch.run(&line).exits(2).says(name);
        assert!(!ran.stderr.contains("--"), "{}", ran.stderr);
    };
    for (flags, name) in [
        ("-draw movecount=0", "-draw: movecount="),
        ("-resign score=high", "-resign: score=high"),
        ("-startup-ms 0", "-startup-ms"),
        ("-openings file=frc.epd start=0", "-openings start="),
        ("-openings file=frc.epd plies=x", "-openings: plies=x"),
        ("-sprt elo0=x elo1=5", "-sprt elo0="),
        ("-sprt elo0=0 elo1=5 alpha=x", "-sprt alpha="),
        ("-tb . -tbpieces 2", "-tbpieces"),
        ("-concurrency 999999 -force-concurrency", "-concurrency"),
    ] {
        names(format!("{TWO} {flags}"), name);
        names(format!("translate {TWO} {flags}"), name);
    }
    names(format!("{TWO} -openings file=bad.epd"), "bad.epd, line 1");
    names(format!("{TWO} -openings file=frc.epd"), "-variant fischerandom");
}

#[test]
fn each_flag_in_the_help_is_known() {
    let scratch = Scratch::new();
    let help = scratch.run("-help").exits(0).stdout;
    let flags: Vec<&str> = help.split_whitespace().filter(|word| word.starts_with('-')).collect();
    assert!(flags.len() > 40, "{help}");
    for flag in flags.into_iter().filter(|&flag| flag != "--help`") {
        assert!(!scratch.run(flag).stderr.contains("does not support"), "{flag}");
    }
}

#[test]
fn a_flag_that_does_nothing_is_named() {
    let ran = Scratch::new().run(&format!("translate {TWO} -seeds 3 -tbpieces 5 -crc32 pgn=true"));
    ran.exits(0).says("-seeds does nothing").says("without -tb").says("-crc32 does nothing");
}

#[test]
fn either_verdict_exits_0() {
    for (first, second, verdict) in [("v2", "random", "H1"), ("random", "v2", "H0")] {
        let engines = format!("-engine builtin={first} -engine builtin={second} -each nodes=200");
        let line = format!("{engines} -rounds 500 -sprt elo0=0 elo1=50 alpha=0.05 beta=0.05");
        Scratch::new()
            .run(&line)
            .exits(0)
            .prints(" (-2.94, 2.94) [0.00, 50.00]\n")
            .prints(&format!("\nSPRT ([0.00, 50.00]) completed - {verdict} was accepted\n"));
    }
}

#[test]
fn a_crash_or_a_strict_warning_ends_the_run() {
    let scratch = Scratch::new();
    scratch.run(&against_sound("--fault crash")).exits(4).says("-recover");
    let bad_line = against_sound("--fault bad-pv");
    assert!(!scratch.run(&bad_line).exits(0).stdout.contains("Warning;"));
    scratch.run(&format!("{bad_line} -testEnv")).exits(0).prints("Warning; Illegal PV move");
    scratch.run(&format!("{bad_line} -strict")).exits(1);
}

#[test]
fn warns_of_options_and_scores_in_the_words_of_fastchess() {
    let ran = Scratch::new()
        .run(&format!("{} -each option.Nope=1 option.Hash=0", against_sound("--fault no-score")))
        .exits(0);
    ran.prints("Warning; a doesn't have option Nope")
        .prints("Warning; Invalid value for option Hash")
        .prints("Warning; Could not extract score from engine a");
}

#[test]
fn a_fault_has_its_word_once() {
    for (fault, flags, ending, termination) in [
        ("crash", "", "disconnects}", "abandoned"),
        ("wait-for-stop", "-each st=0.3 timemargin=0", "ms overrun)}", "time forfeit"),
        ("illegal-move", "", "makes an illegal move}", "illegal move"),
    ] {
        let (scratch, line) = (Scratch::new(), against_sound(&format!("--fault {fault} --after 1")));
        let ran = scratch.run(&format!("{line} {flags} -recover -pgnout out.pgn")).exits(0);
        let told = lines_with(&ran, &["disconnect", "stall", "on time", "timeout", "illegal"]);
        assert!(told.len() == 2 && told.iter().all(|line| line.ends_with(ending)), "{ran:?}");
        assert!(!ran.stdout.contains("\n\n"));
        assert_eq!(scratch.read("out.pgn").matches(&format!("[Termination \"{termination}\"]")).count(), 2);
    }
    let line = against_sound("--fault no-later-readyok");
    let ran = Scratch::new().run(&format!("{line} -recover -ucinewgame-ms 500")).exits(0);
    assert_eq!(
        lines_with(&ran, &["disconnect", "stall", "on time", "timeout"]),
        ["Finished game 2 (b vs a): 1-0 {Black's connection stalls}"]
    );
}

#[test]
fn the_crc_is_of_the_whole_file() {
    let scratch = Scratch::new();
    for (append, games) in [(true, 2), (true, 4), (false, 2)] {
        let ran =
            scratch.run(&format!("{} -pgnout file=new/out.pgn append={append} -crc32 pgn=true", mates()));
        let pgn = scratch.read("new/out.pgn");
        let shift = |crc: u32, _| (crc >> 1) ^ (0xedb8_8320 * (crc & 1));
        let crc = !pgn.bytes().fold(!0, |crc, byte| (0..8).fold(crc ^ u32::from(byte), shift));
        ran.exits(0).prints(&format!("\nFile new/out.pgn has CRC32: 0x{crc:x}\n"));
        assert_eq!(pgn.matches("[Event ").count(), games);
    }
}

#[test]
fn writes_final_positions_and_each_notation() {
    for (notation, moves) in [("lan", "1. f2f3 e7e5 2. g2g4 Qd8h4# 0-1"), ("uci", "2. g2g4 d8h4 0-1")] {
        let scratch = Scratch::new();
        let files = format!("-epdout file=end.epd -pgnout file=out.pgn min=true notation={notation}");
        scratch.run(&format!("{} {files}", mates())).exits(0);
        let end = "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - hmvc 1; fmvn 3;\n";
        assert_eq!(scratch.read("end.epd"), end.repeat(2));
        assert!(scratch.read("out.pgn").contains(moves), "{}", scratch.read("out.pgn"));
    }
}

#[test]
fn comments_hold_the_fields_and_the_matching_lines() {
    let (scratch, line) = (Scratch::new(), against_sound("--fault odd-info"));
    scratch
        .run(&format!("{line} -pgnout file=out.pgn nodes=true seldepth=true match_line='^info string .*'"))
        .exits(0);
    let pgn = scratch.read("out.pgn").replace('\n', " ");
    assert_eq!(pgn.matches(", line=\"info string score cp -3000 bestmove h9h9\"").count(), 10, "{pgn}");
    assert_eq!(pgn.matches("{0.00/1 ").count(), 20, "{pgn}");
    assert_eq!(pgn.matches("s, n=1, sd=2").count(), 10, "{pgn}");
    assert_eq!(pgn.matches(", Draw by adjudication} 1/2-1/2").count(), 2, "{pgn}");
}

#[test]
fn analyze_reads_the_pgn_to_the_same_pairs() {
    let scratch = Scratch::new();
    scratch.run("book generate --count 6 --seed 1 --nodes 100 --out b.epd").exits(0);
    let ran = scratch.run(&format!("{TWO} -rounds 6 -openings file=b.epd -pgnout file=out.pgn nodes=true"));
    let pairs = scratch.json("analyze out.pgn")["pentanomial"].to_string().replace(',', ", ");
    ran.exits(0).prints("Games: 12,").prints(&format!("Ptnml(0-2): {pairs}"));
}

#[test]
fn a_translation_runs_in_a_shell() {
    for (third, games) in [("", 4), (THIRD, 12), (&format!("{THIRD} -tournament gauntlet"), 8)] {
        let scratch = Scratch::new();
        let flags = format!("{TWO} {third} -srand 1 -maxmoves 5 -resign score=900 -epdout file=end.epd");
        let ran = scratch.run(&format!("translate fastchess {flags}")).exits(0).prints("\n# - -epdout");
        let script = format!("runner() {{ \"$0\" \"$@\" --out run; }}\n{}", ran.stdout);
        scratch.shell(&script).exits(0);
        assert_eq!(scratch.rows("run").len(), games);
    }
}

#[test]
fn the_version_names_this_program() {
    let version = Scratch::new().run("-version").exits(0).stdout;
    assert!(version.starts_with(concat!("runner ", env!("CARGO_PKG_VERSION"))), "{version}");
}
