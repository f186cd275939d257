//! Several inputs as one series of games, with one list of engines and numbers that never collide.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::source::{LineList, Source, StoredGame};
use super::{Analysis, conditions};
use crate::base::{Cause, Error, setting};
use crate::formats::excerpt;
use crate::model::diagnosis::Conditions;
use crate::model::{Row, Settings};
use crate::output::report::StoredGames;

/// A source, and what is added to its numbers.
pub(super) struct Member {
    pub(super) source: Source,
    pub(super) games_before: u64,
    pairs_before: u64,
    openings_before: u64,
    /// The places of this input's engines in the pool's list.
    engines: Vec<usize>,
}

impl Member {
    pub(super) fn row(&self, game: &StoredGame) -> Row {
        Row {
            game: game.game + self.games_before,
            pair: game.pair.map(|pair| pair.get() + self.pairs_before),
            opening: game.opening.map(|opening| u64::from(opening) + self.openings_before),
            engines: game.engines.map(|engine| self.engines[engine as usize]),
            result: game.result.expect("unfinished games are dropped on reading"),
            termination: game.termination,
            plies: game.plies.map(u32::from),
            book_plies: game.book_plies.into(),
            sides: [game.side(0), game.side(1)],
            worker: Arc::clone(&self.source.workers.list[game.worker as usize]),
            moves_hash: game.moves_hash,
            at_fault: game.at_fault,
            unresponsive: game.unresponsive,
            clock_scale: game.clock_scale,
            course: game.course.map(|place| Arc::new(self.source.courses[place.get() as usize - 1].clone())),
        }
    }

    /// The moves of a run folder's games, which its rows lack.
    pub(super) fn stored_games(&self) -> StoredGames {
        self.source.folder_pgn.as_deref().map(StoredGames::open).unwrap_or_default()
    }
}

pub(super) struct Pool {
    pub(super) members: Vec<Member>,
    /// The candidate comes first.
    pub(super) names: Vec<String>,
    pub(super) warnings: Vec<String>,
    pub(super) side_is_a_guess: bool,
    pub(super) half_pairs: u64,
    pub(super) unpaired_games: u64,
}

impl Pool {
    /// With an `opponent`, keeps only the candidate's games against it.
    pub(super) fn read(request: &Analysis) -> Result<Self, Error> {
        let Analysis { paths, candidate, opponent, front_end, .. } = request;
        let mut warnings = Vec::new();
        let mut sources = read_each(paths, &mut warnings)?;
        let names = choose_engines(&sources, candidate.as_deref(), opponent.as_deref())?;
        let guess = sources[0].order_warning.take().filter(|_| candidate.is_none());
        let side_is_a_guess = guess.is_some();
        warnings.extend(
            guess.map(|guess| format!("{guess}; choose with {}", front_end.name(setting::CANDIDATE))),
        );
        warnings.extend(conditions::differences(&sources, &names, *front_end));
        let places: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
        let place = |name: &Arc<str>| places.get(&**name).copied().unwrap_or(usize::MAX);
        let engines: Vec<Vec<usize>> =
            sources.iter().map(|source| source.engines.list.iter().map(place).collect()).collect();
        let book = |source: &Source| source.run.as_ref().and_then(|run| run.book_sha256.clone());
        let is_one_book =
            sources.iter().all(|source| book(source).is_some() && book(source) == book(&sources[0]));

        let mut pool =
            Self { members: Vec::new(), names, warnings, side_is_a_guess, half_pairs: 0, unpaired_games: 0 };
        let (mut games_before, mut pairs_before, mut openings_before) = (0, 0, 0);
        let (mut earlier_singles, is_alone) = (paired_games(&sources, &engines), sources.len() == 1);
        if let Some(source) = sources
            .iter()
            .find(|source| !is_alone && source.games.iter().any(|game| game.moves_hash.is_none()))
        {
            pool.warnings.push(format!(
                "{} has no moves_hash, so games that another input repeats would count twice",
                source.name()
            ));
        }
        for (source, engines) in sources.into_iter().zip(engines) {
            let mut member = Member { source, games_before, pairs_before, openings_before, engines };
            if opponent.is_some() {
                member
                    .source
                    .games
                    .retain(|game| game.engines.iter().all(|&engine| member.engines[engine as usize] < 2));
            }
            pool.check(&mut member, &mut earlier_singles, is_alone);
            for game in member.source.games.iter().take_while(|_| !is_alone) {
                games_before = games_before.max(member.games_before + game.game.next_multiple_of(2));
                pairs_before = pairs_before.max(member.pairs_before + game.pair.map_or(0, |pair| pair.get()));
                if !is_one_book {
                    openings_before =
                        openings_before.max(member.openings_before + game.opening.map_or(0, u64::from));
                }
            }
            pool.members.push(member);
        }
        if opponent.is_some() && pool.members.iter().all(|member| member.source.games.is_empty()) {
            let [one, other] = [0, 1].map(|engine| excerpt(&pool.names[engine]));
            let problem = format!("{one} and {other} never met; choose another");
            return Err(Cause::BadValue { setting: setting::OPPONENT, problem }.input());
        }
        Ok(pool)
    }

    /// Names what is odd among a member's games, and drops unpaired ones that an earlier file had.
    fn check(&mut self, member: &mut Member, earlier_singles: &mut HashSet<SingleKey>, is_alone: bool) {
        let Member { source, engines, .. } = member;
        let (mut copies, mut repeats, mut halves) =
            (LineList::default(), LineList::default(), LineList::default());
        let mut singles = HashSet::new();
        let mut unpaired = 0;
        for unit in source.units().filter(|unit| unit.len() == 1) {
            match unit[0] {
                game if game.pair.is_some() => halves.add(game.line),
                _ => unpaired += 1,
            }
        }
        if unpaired > 0 {
            source.games.retain(|game| {
                let (None, Some(moves)) = (game.pair, game.moves_hash) else { return true };
                let key = (game.engines.map(|engine| engines[engine as usize] as u32), moves);
                if earlier_singles.contains(&key) {
                    copies.add(game.line);
                    return false;
                }
                if !singles.insert(key) {
                    repeats.add(game.line);
                }
                true
            });
        }
        if !is_alone {
            earlier_singles.extend(singles);
        }
        self.unpaired_games += unpaired - copies.count;
        self.half_pairs += halves.count;
        let file = source.name();
        self.warnings.append(&mut source.warnings);
        let too_narrow =
            "repeating another move for move, so the error bars are too narrow; use a larger book";
        for (lines, noun, rest) in [
            (halves, "half pair", "left out of the statistics, for want of the other game"),
            (copies, "unpaired game", "left out as already seen in another file"),
            (repeats, "unpaired game", too_narrow),
        ] {
            self.warnings.extend(lines.warning(&file, noun, rest));
        }
    }

    /// The run's settings, if the only input is a run's folder.
    pub(super) fn only_run(&self) -> Option<&Settings> {
        let [only] = &self.members[..] else { return None };
        only.source.run.as_ref().map(|run| &run.settings)
    }

    /// What holds in every input.
    pub(super) fn conditions(&self) -> Conditions {
        let each = || self.members.iter().map(|member| member.source.conditions());
        Conditions {
            is_timed: each().all(|one| one.is_timed),
            keeps_nodes: each().all(|one| one.keeps_nodes),
        }
    }

    /// What its file calls this opening, if more than a number.
    pub(super) fn opening_name(&self, opening: u64) -> Option<&str> {
        let member = self.members.iter().rfind(|member| member.openings_before < opening)?;
        member.source.openings.list.get((opening - member.openings_before - 1) as usize).map(|name| &**name)
    }
}

type SingleKey = ([u32; 2], crate::model::MovesHash);

/// The games in pairs, if unpaired ones of another input could repeat them.
fn paired_games(sources: &[Source], engines: &[Vec<usize>]) -> HashSet<SingleKey> {
    let mut keys = HashSet::new();
    if sources.len() > 1 && sources.iter().any(|source| source.games.iter().any(|game| game.pair.is_none())) {
        for (source, places) in sources.iter().zip(engines) {
            let key = |game: &StoredGame| {
                Some((game.engines.map(|engine| places[engine as usize] as u32), game.moves_hash?))
            };
            keys.extend(source.games.iter().filter(|game| game.pair.is_some()).filter_map(key));
        }
    }
    keys
}

fn read_each(paths: &[PathBuf], warnings: &mut Vec<String>) -> Result<Vec<Source>, Error> {
    let (mut sources, mut files) = (Vec::new(), HashSet::new());
    for path in paths {
        let source = Source::read(path)?;
        source.check_names()?;
        if source.data_counts.is_some() && paths.len() > 1 {
            return Err(Error::input(format!(
                "{} is self-play, whose games compare no engines; analyze it by itself",
                path.display()
            )));
        }
        if source.path.canonicalize().is_ok_and(|file| !files.insert(file)) {
            warnings.push(format!("{} is given twice, and counts once", source.name()));
            // With moves, its games are found to be duplicates like any others.
            if source.games.iter().any(|game| game.moves_hash.is_none()) {
                continue;
            }
        }
        sources.push(source);
    }
    if sources.iter().all(|source| source.games.is_empty() && source.run.is_none()) {
        let files: Vec<String> = sources.iter().map(Source::name).collect();
        let why: String =
            sources.iter().flat_map(|source| &source.warnings).map(|why| format!("\n{why}")).collect();
        return Err(Error::input(format!("{}: no finished game between two engines{why}", files.join(", "))));
    }
    Ok(sources)
}

/// The engines in a run's own order, or as they first play, with the chosen ones in front.
fn choose_engines(
    sources: &[Source],
    candidate: Option<&str>,
    opponent: Option<&str>,
) -> Result<Vec<String>, Error> {
    let mut names: Vec<String> = Vec::new();
    let mut known = HashSet::new();
    for source in sources {
        let mut is_new = vec![true; source.engines.list.len()];
        // A half pair may be the second game of its pair, so it does not choose the candidate.
        let leader = source.units().find(|unit| unit.len() == 2 || unit[0].pair.is_none());
        let games = leader.map(|unit| &unit[0]).into_iter().chain(&source.games);
        let playing = games
            .flat_map(|game| game.engines)
            .filter(|&engine| std::mem::take(&mut is_new[engine as usize]))
            .take(source.engines.list.len())
            .map(|engine| source.engines.list[engine as usize].to_string());
        let mut playing: Vec<String> = playing.collect();
        let listed = source.run.as_ref().map(|run| run.settings.setup.names());
        let listed = listed.unwrap_or_else(|| source.first_engine.iter().cloned().collect());
        playing
            .sort_by_key(|name| listed.iter().position(|other| other.trim() == name).unwrap_or(usize::MAX));
        let found = if playing.is_empty() { listed } else { playing };
        names.extend(found.into_iter().filter(|name| known.insert(name.clone())));
    }
    let place = |names: &[String], setting, name: &str| {
        names.iter().position(|known| known == name.trim()).ok_or_else(|| {
            let all: Vec<String> = names.iter().take(20).map(|name| excerpt(name)).collect();
            let problem = format!("no engine is called `{}`; choose from {}", excerpt(name), all.join(", "));
            Cause::BadValue { setting, problem }.input()
        })
    };
    if let Some(name) = candidate {
        let place = place(&names, setting::CANDIDATE, name)?;
        names[..=place].rotate_right(1);
    }
    if let Some(name) = opponent {
        match place(&names, setting::OPPONENT, name)? {
            0 => return Err(Cause::OpponentIsCandidate.input()),
            place => names.swap(1, place),
        }
        names.truncate(2);
    }
    Ok(names)
}
