//! An instance of a library's engine, as a [`Player`].
//!
//! Each `unsafe` call into the library relies on this: `instance` is what its `create` gave, only this
//! thread has it, and the other pointers outlive the call.

use std::ffi::{CStr, CString, c_void};
use std::ptr;

use super::abi::{self, Message};
use super::library::Lease;
use crate::base::{Error, Notice, os, printable};
use crate::chess::{Color, Game, Move, Position, Variant};
use crate::engines::bundle::HashedFile;
use crate::engines::uci::Declared;
use crate::engines::{
    DEFAULT_BENCH_DEPTH, GameStart, OptionValue, Player, PlayerError, PlayerOption, Reply, Turn,
};

const LONGEST_MESSAGE: usize = 1000;

pub(crate) struct LibraryPlayer {
    name: String,
    instance: *mut c_void,
    declared: Declared,
    reads_pv: bool,
    game: GameText,
    reply: Box<abi::Reply>,
    /// Last, so that it outlives the instance.
    library: Lease,
}

/// The last game that was sent, so that a move costs only the moves since.
#[derive(Default)]
struct GameText {
    start: Option<Position>,
    start_fen: CString,
    moves: Vec<Move>,
    texts: Vec<abi::Move>,
}

impl GameText {
    fn follow(&mut self, game: &Game) -> abi::Game {
        let start = game.start();
        if self.start.as_ref() != Some(start) || !game.moves().starts_with(&self.moves) {
            *self = Self {
                start: Some(*start),
                start_fen: CString::new(start.fen()).unwrap_or_default(),
                ..Self::default()
            };
        }
        let added = &game.moves()[self.moves.len()..];
        self.moves.extend_from_slice(added);
        self.texts.extend(added.iter().map(|&mv| abi::Move::of(start, mv)));
        abi::Game {
            start_fen: self.start_fen.as_ptr(),
            moves: self.texts.as_ptr(),
            move_count: self.texts.len() as u32,
            is_chess960: (start.variant() == Variant::Chess960).into(),
        }
    }
}

/// Calls a function of the library that may fail.
fn call(name: &str, function: impl FnOnce() -> Message) -> Result<(), PlayerError> {
    os::blame(name, || match function() {
        message if message.is_null() => Ok(()),
        // SAFETY: the header makes any other result a string that lasts until the next call.
        message => Err(PlayerError::new(printable(
            &unsafe { CStr::from_ptr(message) }.to_string_lossy(),
            LONGEST_MESSAGE,
        ))),
    })
}

impl LibraryPlayer {
    /// Messages call it `name`. Its replies have a line only if it `reads_pv`. `settings` tells
    /// apart the instances that will get different options.
    pub(crate) fn load(name: &str, file: &HashedFile, settings: &str, reads_pv: bool) -> Result<Self, Error> {
        let library = os::blame(name, || Lease::open(file, settings)).map_err(Error::input)?;
        let (abi::Engine { create, options, .. }, mut instance) = (library.engine, ptr::null_mut());
        // SAFETY: it gets a place for the pointer.
        let created =
            call(name, || create.map_or(ptr::null(), |create| unsafe { create(&raw mut instance) }));
        created.map_err(|cause| Error::aborted(format!("{name} did not start: {cause}")))?;
        let mut declared = Declared::default();
        os::blame(name, || {
            // SAFETY: see the top of the file. The result is null, or a string that lasts until the next call.
            let lines = options
                .and_then(|options| unsafe { options(instance).as_ref().map(|text| CStr::from_ptr(text)) });
            let lines = lines.unwrap_or_default().to_string_lossy();
            lines
                .lines()
                .filter_map(|line| line.trim_start().strip_prefix("option"))
                .for_each(|line| declared.add(line));
        });
        let (game, reply) = (GameText::default(), Box::new(abi::Reply::blank()));
        Ok(Self { name: name.to_owned(), instance, declared, reads_pv, game, reply, library })
    }

    /// Whether a new instance may find the globals as an earlier one left them.
    pub(crate) fn keeps_globals(&self) -> bool {
        self.library.keeps_globals()
    }

    /// What it would share with the other engines in this process.
    pub(crate) fn sharing_warning(&self) -> Option<Notice> {
        let (linkage, function) = (&self.library.linkage, self.library.linkage.stateful_function);
        linkage.shares_state().then(|| Notice::LibrarySharesState { engine: self.name.clone(), function })
    }

    /// What the library calls itself.
    pub(crate) fn own_name(&self) -> String {
        printable(&self.library.name().unwrap_or_else(|| self.name.clone()), 200)
    }
}

impl Player for LibraryPlayer {
    fn new_game(&mut self, start: &GameStart<'_>) -> Result<(), PlayerError> {
        let Some(new_game) = self.library.engine.new_game else { return Ok(()) };
        let game = self.game.follow(start.game());
        // SAFETY: see the top of the file.
        call(&self.name, || unsafe {
            new_game(self.instance, &raw const game, (start.color() == Color::Black).into())
        })
        .inspect_err(|_| self.library.key = None)
    }

    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        let play = self.library.engine.play.expect("a library without it is not loaded");
        let asked = abi::Turn {
            game: self.game.follow(turn.game()),
            limits: turn.limits().into(),
            host: ptr::from_ref(turn).cast(),
            should_stop,
            report: turn.host.map(|_| report as _),
        };
        self.reply.clear();
        // SAFETY: see the top of the file.
        call(&self.name, || unsafe { play(self.instance, &raw const asked, &raw mut *self.reply) })
            .inspect_err(|_| self.library.key = None)?;
        Ok(self.reply.read(turn.position(), self.reads_pv))
    }

    fn declare_options(&self) -> Vec<PlayerOption> {
        self.declared.player_options()
    }

    fn apply_option(&mut self, name: &str, value: OptionValue<'_>) -> Result<(), PlayerError> {
        let set_option = self
            .library
            .engine
            .set_option
            .ok_or_else(|| PlayerError::new("its table has no function set_option"))?;
        let value = match value {
            OptionValue::Spin(number) => number.to_string(),
            OptionValue::Check(is_on) => is_on.to_string(),
            OptionValue::Combo(text) | OptionValue::String(text) => text.to_owned(),
            OptionValue::Button => String::new(),
        };
        let (name, value) = (CString::new(name)?, CString::new(value)?);
        // SAFETY: see the top of the file.
        call(&self.name, || unsafe { set_option(self.instance, name.as_ptr(), value.as_ptr()) })
    }

    fn bench_depth(&self) -> u32 {
        // SAFETY: see the top of the file.
        self.library.engine.bench_depth.map_or(DEFAULT_BENCH_DEPTH, |depth| unsafe { depth(self.instance) })
    }
}

impl Drop for LibraryPlayer {
    fn drop(&mut self) {
        if let Some(destroy) = self.library.engine.destroy {
            // SAFETY: see the top of the file. This is the instance's last call.
            os::blame(&self.name, || unsafe { destroy(self.instance) });
        }
    }
}

unsafe extern "C" fn should_stop(host: *const c_void) -> i32 {
    // SAFETY: `host` is the turn that `play` passed, which is `Sync` and outlives that call.
    unsafe { &*host.cast::<Turn<'_>>() }.should_stop().into()
}

unsafe extern "C" fn report(host: *const c_void, so_far: *const abi::Reply) {
    // SAFETY: as in `should_stop`, and the header makes the reply valid during this call.
    let (turn, so_far) = unsafe { (&*host.cast::<Turn<'_>>(), &*so_far) };
    turn.report(|| so_far.read(turn.position(), true));
}
