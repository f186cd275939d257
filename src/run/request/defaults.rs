//! The settings that a request gives, with the defaults of its kind for whatever it leaves out.

use super::{EngineDraft, FastchessExtras, Kind, Request, Word, revision_in};
use crate::base::Error;
use crate::engines::{SOFT_NODES, Version};
use crate::model::{
    BisectOptions, DEFAULT_CLOCK, DEFAULT_NODES, EngineSpec, Order, RunKind, Settings, Source, gate,
};

const DEFAULT_GAMES: u64 = 1000;

impl Request {
    /// An engine that has the words of `each`, and no others yet.
    pub(crate) fn shared_draft(&self) -> Result<EngineDraft, Error> {
        EngineDraft::default().with(&self.each)
    }

    /// The engines that play when the request names none.
    fn default_engines(&self) -> &'static [Version] {
        match self.kind {
            _ if !self.engine.is_empty() || self.builds_revisions() => &[],
            Kind::Match => &[Version::NEWEST, Version::PREVIOUS],
            Kind::Tournament => &[Version::V3, Version::V2, Version::V1],
            Kind::Selfplay | Kind::Tune => &[Version::NEWEST],
            Kind::Gate | Kind::Bisect => &[],
        }
    }

    /// In an engine's repository, a request that names no engine has probably forgotten to. A test is refused,
    /// since its verdict would pass for that engine's. Any other run gets a line that says who plays.
    pub(crate) fn check_unnamed_engines(
        &self,
        is_in_engines_repository: impl FnOnce() -> bool,
    ) -> Result<Option<String>, Error> {
        let names: Vec<_> = self.default_engines().iter().map(ToString::to_string).collect();
        if names.is_empty() || !is_in_engines_repository() {
            return Ok(None);
        }
        let flag = if names.len() == 1 { "--candidate ." } else { "--base REV, such as --base main" };
        if self.sprt()?.is_some() {
            return Err(Error::input(format!(
                "this names no engine; to test the one in this repository, give {flag}. For the built-in ones, give \
                 --engine {}",
                names.join(" --engine ")
            )));
        }
        Ok(Some(format!(
            "Playing the built-in {}, and not the engine in this repository; for that, give {flag}",
            names.join(" and ")
        )))
    }

    /// The engines that need no build.
    pub(crate) fn given_engines(&self, shared: &EngineDraft) -> Result<Vec<EngineSpec>, Error> {
        if let Some(engines) = &self.linked {
            return Ok(engines.clone());
        }
        let defaults = self.default_engines().iter().map(|&version| vec![Word::Builtin(version)]);
        let named = self.engine.iter().filter(|words| revision_in(words).is_none()).cloned();
        defaults.chain(named).map(|words| shared.clone().with(&words)?.finish()).collect()
    }

    /// Whether the user chose how long any of these engines searches.
    pub(crate) fn gives_limit(&self, engines: &[EngineSpec]) -> bool {
        let mut limits = engines.iter().map(|engine| engine.limits.or(self.limits.engine_limits()));
        limits.any(|limits| limits.limits_search() || limits.tc.is_some())
    }

    /// Refuses what cannot be played, as far as that can be told without starting an engine.
    pub(crate) fn settings(&self, engines: Vec<EngineSpec>) -> Result<Settings, Error> {
        let mut settings = Settings::new(engines);
        self.apply_play_flags(&mut settings)?;
        settings.sprt = self.sprt()?;
        self.complete_engines(&mut settings.setup.engines)?;
        match self.kind {
            Kind::Match => self.fastchess.iter().for_each(|extras| extras.apply(&mut settings)),
            Kind::Gate => self.gate.apply(&mut settings),
            Kind::Tournament => self.tournament.apply(&mut settings),
            Kind::Selfplay => self.self_play.apply(&self.data, &mut settings)?,
            Kind::Tune => self.tuning.apply(&mut settings)?,
            // Its commits are known once they have been built.
            Kind::Bisect => settings.kind = RunKind::Bisect(BisectOptions::default()),
        }
        let ends_by_itself = settings.sprt.is_some() || self.kind == Kind::Bisect;
        if !ends_by_itself && settings.max_time.is_none() && self.self_play.positions.is_none() {
            let round = settings.kind.games_a_round(settings.setup.engines.len());
            settings.games.get_or_insert(DEFAULT_GAMES.next_multiple_of(round.max(1)));
        }
        settings.setup.make_names_distinct();
        settings.validate().map(|()| settings)
    }

    /// Gives each its limits, and gathers its files.
    pub(crate) fn complete_engines(&self, engines: &mut [EngineSpec]) -> Result<(), Error> {
        let any_program = engines.iter().any(|engine| matches!(engine.source, Source::Uci(_)));
        for EngineSpec { limits, source, options, .. } in engines {
            *limits = limits.or(self.limits.engine_limits());
            if let Source::Library { program, isolated: isolated @ None } = source {
                *isolated = (self.kind == Kind::Gate || program.shares_state()).then_some(true);
            }
            if self.kind == Kind::Gate {
                // Games repeat under this limit. The first look may choose another.
                limits.nodes = limits.nodes.or((!limits.limits_search()).then_some(gate::DEFAULT_NODES));
            }
            if any_program && !limits.limits_search() && limits.tc.is_none() {
                limits.tc = DEFAULT_CLOCK.parse().ok();
            }
            match source {
                Source::Uci(_) if limits.soft_nodes.is_some() && limits.nodes.is_some() => {
                    return Err(Error::input("UCI has one node limit; give either nodes or softnodes"));
                }
                Source::Uci(_) => {
                    options.extend(limits.soft_nodes.map(|_| (SOFT_NODES.to_owned(), "true".to_owned())))
                }
                _ if limits.limits_search() => {}
                _ => limits.nodes = Some(DEFAULT_NODES),
            }
            source.bundle_mut().map(|bundle| bundle.gather(options)).transpose()?;
        }
        Ok(())
    }
}

impl FastchessExtras {
    fn apply(&self, settings: &mut Settings) {
        settings.kind = RunKind::Fastchess(self.schedule.clone());
        if settings.openings.order == Order::Random {
            settings.openings.order = Order::MersenneTwister;
        }
        settings.setup.handling = self.handling.clone();
        settings.setup.rules.line_check = self.line_check;
        settings.setup.rules.adjudication.resign.iter_mut().for_each(|rule| rule.either_sign = true);
    }
}
