//! The methods that several builders have alike.

/// For a builder that wraps a [`NewRun`](super::NewRun).
macro_rules! new_run_methods {
    () => {
        /// Stops by this time, with the whole pairs played so far.
        pub fn max_time(mut self, limit: std::time::Duration) -> Self {
            self.0.request.extent.max_time = Some(limit.into());
            self
        }

        /// The most nodes for a move. With no limit of any kind, a small node limit applies, or
        /// `8+0.08` once a UCI engine plays.
        pub fn nodes(mut self, nodes: u64) -> Self {
            self.0.request.limits.nodes = Some(nodes);
            self
        }

        /// The most plies to search ahead.
        pub fn depth(mut self, depth: u32) -> Self {
            self.0.request.limits.depth = Some(depth);
            self
        }

        /// A clock for each side, as `[MOVES/][MIN:]SECONDS[+INC]`, such as `8+0.08`.
        pub fn time_control(mut self, control: &str) -> Self {
            self.0.time_control = Some(control.to_owned());
            self
        }

        /// A fixed time for each move.
        pub fn move_time(mut self, time: std::time::Duration) -> Self {
            self.0.request.limits.st = Some(time.into());
            self
        }

        /// With no clock, how long a player may take over a move before it forfeits: 60 s by default.
        pub fn stall_timeout(mut self, timeout: std::time::Duration) -> Self {
            self.0.request.limits.stall_timeout = Some(timeout.into());
            self
        }

        /// Fails the run after more than this many crashes, stalls and illegal moves. By default it
        /// fails only if the first ten games all end so.
        pub fn max_faults(mut self, faults: u64) -> Self {
            self.0.request.extent.max_faults = Some(faults);
            self
        }

        /// Calls a game drawn once the engines have each made this many moves.
        pub fn max_moves(mut self, moves: u32) -> Self {
            self.0.request.adjudication.max_moves = Some(moves);
            self
        }

        /// Ends the games that the Syzygy tables in these folders have solved.
        pub fn syzygy(mut self, folders: impl IntoIterator<Item = impl Into<std::path::PathBuf>>) -> Self {
            self.0.request.adjudication.syzygy_folders = Some(folders.into_iter().map(Into::into).collect());
            self
        }

        /// The seed that orders the openings; drawn at random by default.
        pub fn seed(mut self, seed: u64) -> Self {
            self.0.request.run.seed = Some(seed);
            self
        }

        /// The number of games at once.
        pub fn concurrency(mut self, games: usize) -> Self {
            self.0.request.extent.concurrency = Some(games);
            self
        }

        /// Sends UCI engines only the moves since the last capture or pawn move, which speeds up short searches.
        pub fn short_history(mut self) -> Self {
            self.0.request.run.short_history = true;
            self
        }

        /// An EPD or PGN book, in place of the embedded suite.
        pub fn openings(mut self, file: impl Into<std::path::PathBuf>) -> Self {
            self.0.request.book.openings = Some(file.into());
            self
        }

        /// Standard chess by default.
        pub fn variant(mut self, variant: crate::chess::Variant) -> Self {
            self.0.request.book.variant = Some(variant.into());
            self
        }

        /// Plays on the workers of the NATS server at this address. Those that are to play an
        /// [`Engine::custom`](crate::Engine::custom) must be built with it; see [`Worker`](crate::Worker).
        pub fn cluster(mut self, address: &str) -> Self {
            self.0.request.extent.cluster = Some(address.into());
            self
        }

        /// Keeps the run's records in this folder. By default nothing is written.
        pub fn out(mut self, folder: impl Into<std::path::PathBuf>) -> Self {
            self.0.request.output.out = Some(folder.into());
            self
        }

        /// After this many nodes, an engine finishes its iteration and moves.
        pub fn soft_nodes(mut self, nodes: u64) -> Self {
            self.0.request.limits.soft_nodes = Some(nodes);
            self
        }

        /// Draws a game after move `move_number`, once both sides have scored within `centipawns` of zero
        /// for `moves` moves each.
        pub fn draw_adjudication(mut self, move_number: u32, moves: u32, centipawns: u32) -> Self {
            let rule = crate::referee::DrawRule { move_number, move_count: moves, score: centipawns };
            self.0.request.adjudication.draw = Some(crate::run::request::Text(rule));
            self
        }

        /// Ends a game once a side has been `centipawns` behind by its own score for `moves` moves. If
        /// `two_sided`, its opponent must agree.
        pub fn resign_adjudication(mut self, moves: u32, centipawns: u32, two_sided: bool) -> Self {
            let rule = crate::referee::ResignRule {
                move_count: moves,
                score: centipawns,
                two_sided,
                either_sign: false,
            };
            self.0.request.adjudication.resign = Some(crate::run::request::Text(rule));
            self
        }

        /// Plays the openings in the book's order, and not shuffled.
        pub fn sequential_openings(mut self) -> Self {
            self.0.request.book.order = Some(crate::model::Order::Sequential);
            self
        }

        /// Passes over this many openings of that order.
        pub fn skip_openings(mut self, openings: u64) -> Self {
            self.0.request.book.start = Some(openings.saturating_add(1));
            self
        }

        /// Plays at most this many plies of each line of a PGN book.
        pub fn opening_plies(mut self, plies: u32) -> Self {
            self.0.request.book.plies = Some(plies);
            self
        }

        super::shared_settings::watch_methods!(0.watcher);
    };
}

/// For a builder that has a [`Watcher`](super::watcher::Watcher) in this field.
macro_rules! watch_methods {
    ($($field:tt)+) => {
        /// Calls `show` after each pair, or each game of self-play, on the thread that called `run`.
        pub fn on_progress(mut self, show: impl Fn(&super::Progress) + Send + Sync + 'static) -> Self {
            self.$($field)+.show = Some(std::sync::Arc::new(show));
            self
        }

        /// Stops once `flag` is set. `run` then returns the figures so far, with
        /// [`Status::Interrupted`](crate::Status::Interrupted), and a run with a folder can be resumed.
        pub fn cancel_on(mut self, flag: std::sync::Arc<std::sync::atomic::AtomicBool>) -> Self {
            self.$($field)+.cancelled = flag;
            self
        }
    };
}

pub(super) use {new_run_methods, watch_methods};
