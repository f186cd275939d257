//! The types of `include/chess_runner.h`, which documents them. A change to one needs a new [`VERSION`].

use std::ffi::{c_char, c_void};
use std::time::Duration;

use crate::chess::{self, Position};
use crate::engines::{self, Choice, Flaw, Limits, Score};

pub(super) const VERSION: u32 = 1;
pub(super) const HAS_GLOBALS: u32 = 1;
const LONGEST_PV: usize = 128;
const CENTIPAWNS: u32 = 1;
const MATE_IN_MOVES: u32 = 2;
const RESIGN: &str = "resign";

/// Null, or why a call failed.
pub(super) type Message = *const c_char;

#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Move([u8; 8]);

#[repr(C)]
pub(super) struct Game {
    pub(super) start_fen: *const c_char,
    pub(super) moves: *const Move,
    pub(super) move_count: u32,
    pub(super) is_chess960: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Clock {
    is_running: u32,
    moves_to_go: u32,
    remaining_us: u64,
    increment_us: u64,
}

#[repr(C)]
pub(super) struct Reply {
    head: ReplyHead,
    pv_length: u32,
    pv: [Move; LONGEST_PV],
}

#[repr(C)]
#[derive(Default)]
struct ReplyHead {
    chosen: Move,
    nodes: u64,
    score_kind: u32,
    score: i32,
    depth: u32,
    seldepth: u32,
}

/// The header has these fields in the turn itself.
#[repr(C)]
pub(super) struct TurnLimits {
    nodes: u64,
    soft_nodes: u64,
    move_time_us: u64,
    depth: u64,
    clocks: [Clock; 2],
}

#[repr(C)]
pub(super) struct Turn {
    pub(super) game: Game,
    pub(super) limits: TurnLimits,
    pub(super) host: *const c_void,
    pub(super) should_stop: unsafe extern "C" fn(*const c_void) -> i32,
    pub(super) report: Option<unsafe extern "C" fn(*const c_void, *const Reply)>,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Engine {
    pub(super) abi: u32,
    pub(super) flags: u32,
    pub(super) name: *const c_char,
    pub(super) create: Option<unsafe extern "C" fn(*mut *mut c_void) -> Message>,
    pub(super) destroy: Option<unsafe extern "C" fn(*mut c_void)>,
    pub(super) options: Option<unsafe extern "C" fn(*mut c_void) -> *const c_char>,
    pub(super) set_option: Option<unsafe extern "C" fn(*mut c_void, *const c_char, *const c_char) -> Message>,
    pub(super) new_game: Option<unsafe extern "C" fn(*mut c_void, *const Game, u32) -> Message>,
    pub(super) play: Option<unsafe extern "C" fn(*mut c_void, *const Turn, *mut Reply) -> Message>,
    pub(super) bench_depth: Option<unsafe extern "C" fn(*mut c_void) -> u32>,
}

impl Move {
    /// `position` gives only the variant.
    pub(super) fn of(position: &Position, mv: chess::Move) -> Self {
        let [a, b, c, d, promotion] = position.uci_bytes(mv);
        Self([a, b, c, d, promotion, 0, 0, 0])
    }

    /// Text that is too long is cut, and is still no legal move.
    fn from_text(text: &str) -> Self {
        let mut cut = Self::default();
        cut.0[..7].iter_mut().zip(text.bytes()).for_each(|(place, byte)| *place = byte);
        cut
    }

    fn bytes(&self) -> &[u8] {
        self.0.split(|&byte| byte == 0).next().unwrap_or_default()
    }

    pub(super) fn text(&self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }

    pub(super) fn parse(&self, position: &Position) -> Option<chess::Move> {
        position.parse_uci(str::from_utf8(self.bytes()).ok()?).ok()
    }
}

fn micros(time: Duration) -> u64 {
    time.as_micros().try_into().unwrap_or(u64::MAX)
}

impl From<&Limits> for TurnLimits {
    fn from(limits: &Limits) -> Self {
        let set = |limit: Option<u64>| limit.map_or(0, |limit| limit.max(1));
        let clock = |clock: engines::Clock| Clock {
            is_running: 1,
            moves_to_go: clock.moves_to_go.unwrap_or(0),
            remaining_us: micros(clock.remaining),
            increment_us: micros(clock.increment),
        };
        Self {
            nodes: set(limits.nodes),
            soft_nodes: set(limits.soft_nodes),
            move_time_us: set(limits.move_time.map(micros)),
            depth: set(limits.depth.map(u64::from)),
            clocks: limits.clocks.map(|side| side.map(clock).unwrap_or_default()),
        }
    }
}

fn known<T: Default + PartialEq>(number: T) -> Option<T> {
    (number != T::default()).then_some(number)
}

impl From<&TurnLimits> for Limits {
    fn from(limits: &TurnLimits) -> Self {
        let clock = |clock: Clock| {
            known(clock.is_running).map(|_| engines::Clock {
                remaining: Duration::from_micros(clock.remaining_us),
                increment: Duration::from_micros(clock.increment_us),
                moves_to_go: known(clock.moves_to_go),
            })
        };
        Self {
            nodes: known(limits.nodes),
            soft_nodes: known(limits.soft_nodes),
            depth: known(limits.depth.try_into().unwrap_or(u32::MAX)),
            move_time: known(limits.move_time_us).map(Duration::from_micros),
            clocks: limits.clocks.map(clock),
        }
    }
}

impl Reply {
    pub(super) fn blank() -> Self {
        Self { head: ReplyHead::default(), pv_length: 0, pv: [Move::default(); LONGEST_PV] }
    }

    pub(super) fn clear(&mut self) {
        (self.head, self.pv_length) = Default::default();
    }

    pub(super) fn write(&mut self, reply: &engines::Reply, position: &Position) {
        let (score_kind, score) = match reply.score {
            Some(Score::Centipawns(score)) => (CENTIPAWNS, score),
            Some(Score::Mate(moves)) => (MATE_IN_MOVES, moves),
            None => (0, 0),
        };
        let chosen = match &reply.choice {
            Choice::Move(chosen) => Move::of(position, *chosen),
            Choice::Uci(text) => Move::from_text(text),
            Choice::Resign => Move::from_text(RESIGN),
        };
        let (nodes, depth, seldepth) =
            (reply.nodes.unwrap_or(0), reply.depth.unwrap_or(0), reply.seldepth.unwrap_or(0));
        self.head = ReplyHead { chosen, nodes, score_kind, score, depth, seldepth };
        self.pv_length = reply.pv.len().min(LONGEST_PV) as u32;
        self.pv.iter_mut().zip(&reply.pv).for_each(|(place, &mv)| *place = Move::of(position, mv));
    }

    /// Reading the line costs a legality check for each move, so it is left out unless `with_pv`.
    pub(super) fn read(&self, position: &Position, with_pv: bool) -> engines::Reply {
        let ReplyHead { chosen, nodes, score_kind, score, depth, seldepth } = self.head;
        let mut reply = match chosen.parse(position) {
            Some(chosen) => engines::Reply::new(chosen),
            None if chosen.bytes() == RESIGN.as_bytes() => engines::Reply::resign(),
            None => engines::Reply::uci(chosen.text()),
        };
        (reply.nodes, reply.depth, reply.seldepth) = (known(nodes), known(depth), known(seldepth));
        reply.score = match score_kind {
            CENTIPAWNS => Some(Score::Centipawns(score)),
            MATE_IN_MOVES => Some(Score::Mate(score)),
            _ => None,
        };
        let mut position = *position;
        for next in self.pv.iter().take(if with_pv { self.pv_length as usize } else { 0 }) {
            let Some(legal) = next.parse(&position) else {
                reply.flaw = Some(Flaw::illegal(&next.text()));
                break;
            };
            reply.pv.push(legal);
            position = position.after_legal(legal);
        }
        reply
    }
}
