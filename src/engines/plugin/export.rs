//! A Rust player behind the C interface. This is compiled into the engine's library.
//!
//! Each `extern` function relies on what the header promises: `instance` came from `create` and is used by
//! one call at a time, and every other pointer is valid until the call returns.

use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use super::abi::{self, Message};
use crate::chess::{Color, Game, Position, Variant};
use crate::engines::{
    DEFAULT_BENCH_DEPTH, GameStart, Host, Player, PlayerError, Reply, Turn, panic_message, set_option,
};

/// What [`export_player!`](crate::export_player) was given.
pub trait Export {
    /// The name ends in a zero.
    const NAME: &'static str;
    /// See the macro.
    const HAS_GLOBALS: bool;

    /// A new player.
    fn create() -> Box<dyn Player>;
}

/// The header's `ChessRunnerEngine`.
pub fn engine_table<E: Export>() -> *const c_void {
    let table: &'static abi::Engine = &const {
        abi::Engine {
            abi: abi::VERSION,
            flags: if E::HAS_GLOBALS { abi::HAS_GLOBALS } else { 0 },
            name: E::NAME.as_ptr().cast(),
            create: Some(create::<E>),
            destroy: Some(destroy),
            options: Some(options),
            set_option: Some(apply_option),
            new_game: Some(new_game),
            play: Some(play),
            bench_depth: Some(bench_depth),
        }
    };
    ptr::from_ref(table).cast()
}

struct Instance {
    player: Box<dyn Player>,
    board: Board,
    /// The last string that was handed out.
    text: CString,
}

/// The last game that was asked about, so that a move costs only the moves since.
struct Board {
    game: Game,
    /// Empty while `game` is not to be trusted.
    start_fen: CString,
    moves: Vec<abi::Move>,
}

impl Board {
    /// # Safety
    ///
    /// The pointers in `given` are valid.
    unsafe fn follow(&mut self, given: &abi::Game) -> Result<&Game, PlayerError> {
        // SAFETY: by the caller's promise.
        let (fen, moves) = unsafe {
            (
                CStr::from_ptr(given.start_fen),
                std::slice::from_raw_parts(given.moves, given.move_count as usize),
            )
        };
        let variant = if given.is_chess960 == 0 { Variant::Standard } else { Variant::Chess960 };
        if *self.start_fen != *fen
            || self.game.start().variant() != variant
            || !moves.starts_with(&self.moves)
        {
            self.game = Game::new(Position::from_fen(fen.to_str()?, variant)?);
            self.start_fen = fen.to_owned();
            self.moves.clear();
        }
        for next in &moves[self.moves.len()..] {
            let legal = next.parse(self.game.position());
            self.game
                .play(legal.ok_or_else(|| {
                    PlayerError::new(format!("was sent the illegal move {}", next.text()))
                })?)?;
            self.moves.push(*next);
        }
        Ok(&self.game)
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// No panic may cross the interface.
fn caught<T>(work: impl FnOnce() -> Result<T, PlayerError>) -> Result<T, CString> {
    let done = catch_unwind(AssertUnwindSafe(work))
        .map_err(|panic| c_string(&format!("panicked: {}", panic_message(&*panic))))?;
    done.map_err(|error| c_string(&error.message))
}

/// # Safety
///
/// `instance` came from `create`, and nothing else is using it.
unsafe fn call(
    instance: *mut c_void,
    work: impl FnOnce(&mut Instance) -> Result<(), PlayerError>,
) -> Message {
    // SAFETY: by the caller's promise.
    let instance = unsafe { &mut *instance.cast::<Instance>() };
    let Err(message) = caught(|| work(instance)) else { return ptr::null() };
    instance.text = message;
    instance.text.as_ptr()
}

unsafe extern "C" fn create<E: Export>(instance: *mut *mut c_void) -> Message {
    let board =
        Board { game: Game::new(Position::startpos()), start_fen: CString::default(), moves: Vec::new() };
    match caught(|| Ok(Box::new(Instance { player: E::create(), board, text: CString::default() }))) {
        // SAFETY: the runner passes a place for the pointer.
        Ok(created) => unsafe { instance.write(Box::into_raw(created).cast()) },
        // There is no instance to own it.
        Err(message) => return message.into_raw(),
    }
    ptr::null()
}

unsafe extern "C" fn destroy(instance: *mut c_void) {
    // SAFETY: it came from `create`, and this is its last call.
    let instance = unsafe { Box::from_raw(instance.cast::<Instance>()) };
    let _ = catch_unwind(AssertUnwindSafe(|| drop(instance)));
}

unsafe extern "C" fn options(instance: *mut c_void) -> *const c_char {
    let mut lines = ptr::null();
    let list = |instance: &mut Instance| {
        let options = instance.player.declare_options();
        instance.text = c_string(&options.iter().map(|option| format!("{option}\n")).collect::<String>());
        lines = instance.text.as_ptr();
        Ok(())
    };
    // SAFETY: the header's promise about `instance`.
    unsafe { call(instance, list) };
    lines
}

unsafe extern "C" fn apply_option(
    instance: *mut c_void,
    name: *const c_char,
    value: *const c_char,
) -> Message {
    // SAFETY: the header's promises about `instance` and strings.
    unsafe {
        let [name, value] = [name, value].map(|text| CStr::from_ptr(text).to_string_lossy());
        call(instance, |instance| {
            set_option(&mut *instance.player, "the player", &name, &value).map_err(PlayerError::new)
        })
    }
}

unsafe extern "C" fn new_game(instance: *mut c_void, game: *const abi::Game, is_black: u32) -> Message {
    let color = if is_black == 0 { Color::White } else { Color::Black };
    // SAFETY: the header's promises about `instance` and `game`.
    unsafe {
        call(instance, |Instance { player, board, .. }| {
            player.new_game(&GameStart::of(board.follow(&*game)?, color))
        })
    }
}

unsafe extern "C" fn play(instance: *mut c_void, turn: *const abi::Turn, reply: *mut abi::Reply) -> Message {
    // SAFETY: the header's promises about `instance`, `turn` and `reply`.
    unsafe {
        call(instance, |Instance { player, board, .. }| {
            let (turn, game) = (&*turn, board.follow(&(*turn).game)?);
            let runner = Runner { turn, position: game.position() };
            (*reply).write(
                &player.play(&Turn::hosted(game, (&turn.limits).into(), Some(&runner)))?,
                game.position(),
            );
            Ok(())
        })
    }
}

unsafe extern "C" fn bench_depth(instance: *mut c_void) -> u32 {
    // SAFETY: the header's promise about `instance`.
    let instance = unsafe { &*instance.cast::<Instance>() };
    caught(|| Ok(instance.player.bench_depth())).unwrap_or(DEFAULT_BENCH_DEPTH)
}

struct Runner<'a> {
    turn: &'a abi::Turn,
    position: &'a Position,
}

// SAFETY: the turn is only read, and the header lets any thread call its functions.
unsafe impl Sync for Runner<'_> {}

impl Host for Runner<'_> {
    fn should_stop(&self) -> bool {
        // SAFETY: `host` is this turn's own, and the turn is not over.
        unsafe { (self.turn.should_stop)(self.turn.host) != 0 }
    }

    fn wants_reports(&self) -> bool {
        self.turn.report.is_some()
    }

    fn report(&self, so_far: Reply) {
        let mut written = abi::Reply::blank();
        written.write(&so_far, self.position);
        if let Some(report) = self.turn.report {
            // SAFETY: as in `should_stop`, and the reply outlives the call.
            unsafe { report(self.turn.host, &raw const written) };
        }
    }
}
