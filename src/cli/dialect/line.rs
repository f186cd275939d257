//! What a fastchess or cutechess-cli command line asks for.

use std::collections::BTreeMap;
use std::time::Duration;

use super::files::Target;
use super::flags::{Flag, one_of};
use super::pgn::PgnOut;
use super::{engines, flags};
use crate::base::{Error, Seconds, os};
use crate::cli::output;
use crate::model::FastchessSchedule;
use crate::referee::{DrawRule, ResignRule};
use crate::run::request::rule_words;

/// fastchess waits for ever for a search that has no clock; this is only the last resort.
const LONGEST_SEARCH: &str = "3600";
pub(super) const NEW_GAME_TIMEOUT: Seconds = Seconds::whole(60);
pub(super) const EVENT: &str = "runner";
pub(super) const SITE: &str = "?";

#[derive(Default)]
pub(super) struct Line {
    engines: Vec<Vec<String>>,
    /// The native flags that have been given a value, with their words.
    native: BTreeMap<&'static str, Vec<String>>,
    pub(super) rounds: FastchessSchedule,
    pub(super) pause: Seconds,
    pub(super) new_game_timeout: Seconds,
    pub(super) checks_mates: bool,
    /// Empty after `-use-affinity` with no list.
    pub(super) cores: Option<Vec<usize>>,
    pub(super) recovers: bool,
    pub(super) is_strict: bool,
    pub(super) autosaves: bool,
    pub(super) is_cutechess: bool,
    pub(super) rating_interval: u64,
    pub(super) score_interval: u64,
    pub(super) pgn: Option<PgnOut>,
    pub(super) event: String,
    pub(super) site: String,
    pub(super) crc32: bool,
    pub(super) epd: Option<Target>,
    pub(super) log: Option<Target>,
}

/// What can be settled only once every flag is known.
#[derive(Default)]
struct Pending<'a> {
    engines: Vec<&'a [String]>,
    each: Vec<String>,
    rounds: Option<u64>,
    games: Option<u64>,
    repeat: Option<bool>,
    is_gauntlet: bool,
    seeds: Option<usize>,
    concurrency: Option<i64>,
    forces_concurrency: bool,
    ping: Seconds,
    notes: Vec<&'static str>,
}

impl Line {
    /// `is_cutechess` gives the format of the output, unless `-output` does.
    pub(super) fn parse(arguments: &[String], is_cutechess: bool) -> Result<Self, Error> {
        let mut line = Self {
            is_cutechess,
            rounds: FastchessSchedule { swap: true, pentanomial: true, ..FastchessSchedule::default() },
            new_game_timeout: NEW_GAME_TIMEOUT,
            rating_interval: 10,
            score_interval: 1,
            event: EVENT.into(),
            site: SITE.into(),
            ..Self::default()
        };
        line.set("--order", "sequential");
        line.set("--stall-timeout", LONGEST_SEARCH);
        let (arguments, mut pending) = (flags::merged(arguments), Pending::default());
        for flag in flags::split(&arguments) {
            line.take(&flag, &mut pending)
                .map_err(|cause| Error::input(format!("{}: {cause}", flag.name)))?;
        }
        line.complete(&pending).map_err(Error::input)?;
        Ok(line)
    }

    fn set(&mut self, flag: &'static str, value: impl ToString) {
        self.native.insert(flag, vec![value.to_string()]);
    }

    fn turn_on(&mut self, flag: &'static str) {
        self.native.insert(flag, Vec::new());
    }

    pub(super) fn has(&self, native_flag: &str) -> bool {
        self.native.contains_key(native_flag)
    }

    pub(super) fn value(&self, native_flag: &str) -> Option<&str> {
        Some(self.native.get(native_flag)?.first()?)
    }

    pub(super) fn targets_mut(&mut self) -> impl Iterator<Item = &mut Target> {
        self.pgn.iter_mut().map(|pgn| &mut pgn.target).chain(&mut self.epd).chain(&mut self.log)
    }

    pub(super) fn engine_count(&self) -> usize {
        self.engines.len()
    }

    fn take<'a>(&mut self, flag: &Flag<'a>, pending: &mut Pending<'a>) -> Result<(), String> {
        let millis = || flag.number().map(|millis| Seconds::from(Duration::from_millis(millis)));
        match flag.name {
            "-engine" => pending.engines.push(flag.words),
            "-each" => pending.each.extend_from_slice(flag.words),
            "-concurrency" => pending.concurrency = Some(flag.number()?),
            "-force-concurrency" => pending.forces_concurrency = flag.alone()?,
            "-rounds" => pending.rounds = Some(flag.number()?),
            "-games" => {
                pending.games = Some(flag.number()?);
                // In fastchess `-repeat` only means `-games 2`, so the later of them wins.
                pending.repeat.take_if(|_| pending.games == Some(1));
            }
            "-repeat" => {
                pending.repeat = Some(flag.words.is_empty() || one_of(flag.text()?, &["1", "2"])? == "2")
            }
            "-noswap" => self.rounds.swap = !flag.alone()?,
            "-reverse" => self.rounds.reverse = flag.alone()?,
            "-tournament" => {
                pending.is_gauntlet =
                    one_of(flag.text()?, &["roundrobin", "round-robin", "gauntlet"])? == "gauntlet"
            }
            "-seeds" => pending.seeds = Some(flag.number()?),
            "-variant" => match one_of(flag.text()?, &["standard", "fischerandom"])? {
                "standard" => drop(self.native.remove("--variant")),
                _ => self.set("--variant", "chess960"),
            },
            "-openings" => self.take_openings(flag)?,
            "-srand" => self.set("--seed", flag.number::<u64>()?),
            "-sprt" => self.take_sprt(flag)?,
            "-draw" => {
                let words = rule(flag, &[("movenumber", "0"), ("movecount", "1"), ("score", "0")])?;
                if words[..2] == ["movenumber=0", "movecount=0"] {
                    pending.notes.push("-draw with movenumber=0 and movecount=0 is off, as in cutechess-cli");
                    return Ok(());
                }
                if words.join(" ").parse::<DrawRule>()?.move_count == 0 {
                    pending.notes.push("-draw movecount=0 draws every game that passes movenumber, whatever the scores, as in fastchess and cutechess-cli");
                }
                self.native.insert("--draw", words);
            }
            "-resign" => {
                let words = rule(flag, &[("movecount", "1"), ("score", "0"), ("twosided", "false")])?;
                if words[0] == "movecount=0" {
                    pending.notes.push("-resign with movecount=0 is off, as in cutechess-cli");
                    return Ok(());
                }
                words.join(" ").parse::<ResignRule>()?;
                self.native.insert("--resign", words);
            }
            "-debug" => pending
                .notes
                .push("-debug prints nothing; to see the engines' traffic, add -log file=FILE engine=true"),
            "-resultformat" | "-outcomeinterval" => {
                flag.text()?;
                pending.notes.push("-resultformat and -outcomeinterval do not change the output");
            }
            "-maxmoves" => match flag.number::<u32>()? {
                0 => drop(self.native.remove("--max-moves")),
                moves => self.set("--max-moves", moves),
            },
            "-tb" => self.set("--syzygy", flag.text()?),
            "-tbpieces" => match flag.number::<u32>()? {
                0 => drop(self.native.remove("--syzygy-pieces")),
                pieces => self.set("--syzygy-pieces", pieces),
            },
            "-tbignore50" => flag.alone().map(|_| self.turn_on("--syzygy-ignore-50"))?,
            "-tbadjudicate" => match one_of(flag.text()?, &["BOTH", "WIN_LOSS", "DRAW"])? {
                "BOTH" => drop(self.native.remove("--syzygy-only")),
                only => self.set("--syzygy-only", if only == "DRAW" { "draws" } else { "wins" }),
            },
            "-wait" => self.pause = millis()?,
            "-startup-ms" => self.set("--startup-timeout", millis()?),
            "-ucinewgame-ms" => self.new_game_timeout = millis()?,
            // Each move's `isready` is on the engine's clock, so no ping has a limit of its own.
            "-ping-ms" => pending.ping = millis()?,
            "-use-affinity" => {
                self.cores = Some(if flag.words.is_empty() { Vec::new() } else { parse_cores(flag.text()?)? })
            }
            "-recover" => self.recovers = flag.alone()?,
            _ => self.take_output(flag)?,
        }
        Ok(())
    }

    fn take_output(&mut self, flag: &Flag<'_>) -> Result<(), String> {
        match flag.name {
            "-pgnout" => self.pgn = Some(PgnOut::parse(flag)?),
            "-epdout" => {
                self.epd = Some(match flag.words {
                    [file] if !file.contains('=') => Target { path: file.into(), append: true },
                    _ => Target::of(&flag.keyed(&["file", "append"])?, "epd")?,
                });
            }
            "-event" => self.event = flag.text()?.to_owned(),
            "-site" => self.site = flag.text()?.to_owned(),
            "-output" => {
                self.is_cutechess =
                    flag.keyed(&["format"])?.choice("format", &["fastchess", "cutechess"])? == "cutechess"
            }
            "-ratinginterval" => self.rating_interval = flag.number()?,
            "-scoreinterval" => self.score_interval = flag.number()?,
            "-report" => self.rounds.pentanomial = flag.keyed(&["penta"])?.switch("penta", true)?,
            "-autosaveinterval" => self.autosaves = flag.number::<u64>()? > 0,
            "-crc32" => self.crc32 = flag.keyed(&["pgn"])?.switch("pgn", false)?,
            "-log" => self.take_log(flag)?,
            "-check-mate-pvs" | "-testEnv" | "-strict" => {
                self.checks_mates |= flag.alone()? && flag.name == "-check-mate-pvs";
                self.is_strict |= flag.name == "-strict";
                self.turn_on("--check-pv");
            }
            "--compliance" => return Err("use `runner check ENGINE`".into()),
            _ => {
                return Err(
                    "runner does not support this flag; `runner -help` lists those that it does".into()
                );
            }
        }
        Ok(())
    }

    fn take_openings(&mut self, flag: &Flag<'_>) -> Result<(), String> {
        let words = flag.keyed(&["file", "format", "order", "plies", "start", "policy"])?;
        // The content tells the format.
        words.choice("format", &["epd", "pgn"])?;
        words.choice("policy", &["default", "round"])?;
        self.set("--openings", words.required("file")?);
        self.set("--order", words.choice("order", &["sequential", "random"])?);
        // -1 is fastchess's word for whole lines.
        let plies = words.get("plies").filter(|&plies| plies != "-1");
        for (key, native, value) in [("plies", "--plies", plies), ("start", "--start", words.get("start"))] {
            if let Some(value) = value {
                self.set(native, rule_words::whole_number::<u32>(key, value)?);
            }
        }
        Ok(())
    }

    fn take_sprt(&mut self, flag: &Flag<'_>) -> Result<(), String> {
        let words = flag.keyed(&["elo0", "elo1", "alpha", "beta", "model"])?;
        self.set("--sprt", format_args!("{},{}", words.required("elo0")?, words.required("elo1")?));
        if words.get("model").is_some() {
            self.set("--model", words.choice("model", &["normalized", "logistic"])?);
        }
        for (key, native) in [("alpha", "--alpha"), ("beta", "--beta")] {
            words.get(key).into_iter().for_each(|value| self.set(native, value));
        }
        Ok(())
    }

    fn take_log(&mut self, flag: &Flag<'_>) -> Result<(), String> {
        let words = flag.keyed(&["file", "level", "append", "compress", "realtime", "engine"])?;
        words.choice("level", &["warn", "trace", "info", "err", "fatal"])?;
        words.choice("compress", &["false"])?;
        words.switch("realtime", true)?;
        if words.switch("engine", false)? {
            self.set("--log", words.required("file")?);
        }
        self.log = Some(Target::of(&words, "log")?);
        Ok(())
    }

    fn complete(&mut self, pending: &Pending<'_>) -> Result<(), String> {
        self.engines = engines::translate(&pending.engines, &pending.each)?;
        (self.rounds.rounds, self.rounds.repeat) = rounds_and_repeat(pending)?;
        self.rounds.seeds = pending.is_gauntlet.then(|| pending.seeds.unwrap_or(1).max(1));
        self.new_game_timeout = self.new_game_timeout.max(pending.ping);
        self.rounds.pentanomial &= !self.is_cutechess;
        let jobs = self.rounds.rounds.saturating_mul(self.rounds.pairings(self.engines.len()).len() as u64);
        let total = jobs.saturating_mul(self.rounds.games_a_job());
        self.set("--games", total);
        if self.has("--sprt") && self.engines.len() > 2 {
            return Err("-sprt compares two engines; leave it out of a tournament".into());
        }
        let idle_refinements =
            !self.has("--syzygy") && self.native.keys().any(|flag| flag.starts_with("--syzygy"));
        self.native.retain(|flag, _| !(idle_refinements && flag.starts_with("--syzygy")));
        let many_games = format!("-games above 2 is read in several ways; this plays {total} games in all");
        let no_rounds = format!(
            "-sprt stops after {total} games, as in fastchess, because -rounds is 2 by default; give enough for a verdict, such as -rounds 100000"
        );
        let notes = [
            (self.has("--sprt") && pending.rounds.is_none() && pending.games <= Some(2), no_rounds.as_str()),
            (idle_refinements, "-tbpieces, -tbignore50 and -tbadjudicate do nothing without -tb"),
            (
                pending.seeds.is_some() && !pending.is_gauntlet,
                "-seeds does nothing without -tournament gauntlet",
            ),
            (self.crc32 && self.pgn.is_none(), "-crc32 does nothing without -pgnout"),
            (pending.games > Some(2), &many_games),
            (
                self.has("--sprt") && !self.has("--model"),
                "-sprt has bounds in normalized Elo, as in fastchess; for cutechess-cli's add model=logistic",
            ),
        ];
        for note in notes
            .into_iter()
            .filter_map(|(applies, note)| applies.then_some(note))
            .chain(pending.notes.iter().copied())
        {
            output::note(format_args!("note: {note}"));
        }
        if let Some(fields) = self.pgn.as_ref().map(PgnOut::native_fields).filter(|fields| !fields.is_empty())
        {
            self.set("--pgn-fields", fields);
        }
        let cores = os::cores() as i64;
        match pending.concurrency.unwrap_or(1) {
            games if games > cores && !pending.forces_concurrency => {
                return Err(format!(
                    "-concurrency {games} is more than the {cores} cores here; lower it, or add -force-concurrency"
                ));
            }
            spare @ ..=0 => self.set("--concurrency", (cores + spare).max(1)),
            games => self.set("--concurrency", games),
        }
        Ok(())
    }

    /// The flags of `match` or `tournament`.
    pub(super) fn native_flags(&self) -> Vec<String> {
        let engines = self.engines.iter().map(|words| ("--engine", words));
        let flags = engines.chain(self.native.iter().map(|(flag, words)| (*flag, words)));
        flags.flat_map(|(flag, words)| [flag.to_owned()].into_iter().chain(words.iter().cloned())).collect()
    }
}

/// An adjudication rule's words, with a default for each that is left out.
fn rule(flag: &Flag<'_>, defaults: &[(&str, &str)]) -> Result<Vec<String>, String> {
    let words = flag.keyed(&defaults.iter().map(|&(key, _)| key).collect::<Vec<_>>())?;
    Ok(defaults.iter().map(|(key, default)| format!("{key}={}", words.get(key).unwrap_or(default))).collect())
}

/// `-games` is games an opening, but above 2 it counts the rounds or, alone, the whole match.
fn rounds_and_repeat(pending: &Pending<'_>) -> Result<(u64, bool), String> {
    let repeat = pending.repeat == Some(true);
    match (pending.rounds, pending.games) {
        (Some(0), _) | (_, Some(0)) => Err("-rounds and -games must be at least 1".into()),
        (rounds, Some(games @ 2..)) if pending.repeat == Some(false) => {
            Ok((rounds.unwrap_or(1).saturating_mul(games), false))
        }
        (rounds, None) if pending.repeat == Some(false) => Ok((rounds.unwrap_or(2), false)),
        (rounds, None | Some(2)) => Ok((rounds.unwrap_or(2), true)),
        (rounds, Some(1)) => Ok((rounds.unwrap_or(2), repeat)),
        (Some(1), Some(games)) if !repeat => Ok((games, false)),
        (None | Some(1), Some(games)) => Ok((games.div_ceil(2), true)),
        (Some(2), Some(games)) => Ok((games, true)),
        _ => Err("-games is 1 or 2 games an opening; give the number of openings with -rounds".into()),
    }
}

/// Such as `3,5,7-11`.
fn parse_cores(list: &str) -> Result<Vec<usize>, String> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let (first, last) = (first.parse::<u16>().ok()?, last.parse::<u16>().ok()?);
        (first <= last).then(|| usize::from(first)..=usize::from(last))
    };
    let ranges: Option<Vec<_>> = list.split(',').map(range).collect();
    Ok(ranges
        .ok_or_else(|| format!("`{list}` is not a list of cores such as 3,5,7-11"))?
        .into_iter()
        .flatten()
        .collect())
}
