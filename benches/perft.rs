//! Perft speed as a ratio to the crates `chess` and `cozy-chess`: one thread, no hash, last ply
//! counted in bulk, and by this crate most of the ply before too. The peers are built apart for this
//! very processor; this crate is not.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use chess_runner::chess::{Position, Variant, perft};

const ROUNDS: usize = 7;

struct Case {
    name: &'static str,
    fen: &'static str,
    depth: u32,
    nodes: u64,
}

const fn case(name: &'static str, depth: u32, nodes: u64, fen: &'static str) -> Case {
    Case { name, fen, depth, nodes }
}

#[rustfmt::skip]
const CASES: [Case; 6] = [
    case("start", 6, 119_060_324, "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"),
    case("kiwipete", 5, 193_690_690, "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"),
    case("position 3", 7, 178_633_661, "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1"),
    case("position 4", 5, 15_833_292, "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1"),
    case("position 5", 5, 89_941_194, "rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8"),
    case("position 6", 5, 164_075_551, "r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10"),
];

/// One way to run a peer. Each crate is credited with its fastest way on each position.
struct Peer {
    name: &'static str,
    argument: &'static str,
    program: PathBuf,
}

impl Peer {
    fn time(&self, case: &Case) -> Duration {
        let output = Command::new(&self.program)
            .args([self.argument, &case.depth.to_string(), case.fen])
            .output()
            .expect("the peer starts");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let text = String::from_utf8_lossy(&output.stdout);
        let (nodes, nanos) = text.trim().split_once(' ').expect("a count and a time");
        assert_eq!(nodes.parse(), Ok(case.nodes), "{} on {}", self.name, case.name);
        Duration::from_nanos(nanos.parse().expect("a time in nanoseconds"))
    }
}

fn time_ours(case: &Case) -> Duration {
    let position = Position::from_fen(case.fen, Variant::Standard).expect("a valid FEN");
    black_box(perft(&position, case.depth - 1));
    let start = Instant::now();
    let nodes = perft(black_box(&position), case.depth);
    let elapsed = start.elapsed();
    assert_eq!(nodes, case.nodes, "ours on {}", case.name);
    elapsed
}

fn build_peers(features: &str) -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("perft_peers");
    let status = Command::new(env!("CARGO"))
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/perft_peers"))
        .args(["build", "--release", "--locked", "--features", features, "--target-dir"])
        .arg(&target)
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env("RUSTFLAGS", "-C target-cpu=native")
        .status()
        .expect("cargo starts in benches/perft_peers, which only a checkout has");
    assert!(status.success(), "the peers did not build");
    let suffix = std::env::consts::EXE_SUFFIX;
    let program = target.join(format!("peers-{features}{suffix}"));
    std::fs::copy(target.join(format!("release/perft-peers{suffix}")), &program)
        .expect("the peers' program is copied");
    program
}

fn peers() -> Vec<Peer> {
    let program = build_peers("");
    let peer = |name, argument| Peer { name, argument, program: program.clone() };
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_mut))]
    let mut peers =
        vec![peer("chess", "chess"), peer("chess", "chess-own"), peer("cozy-chess", "cozy-chess")];
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("bmi2") {
        peers.push(Peer { program: build_peers("pext"), ..peer("cozy-chess", "cozy-chess") });
    }
    peers
}

/// Millions of nodes a second in the median round.
fn median_speed(case: &Case, mut times: Vec<Duration>) -> f64 {
    times.sort();
    case.nodes as f64 / times[times.len() / 2].as_secs_f64() / 1e6
}

fn main() {
    // `cargo test --all-targets` runs this file too, unoptimised and without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let peers = peers();
    println!("Millions of nodes a second, median of {ROUNDS} alternating rounds");
    println!("{:<12}{:>6}{:>8}{:>8}{:>12}{:>8}", "", "depth", "ours", "chess", "cozy-chess", "ratio");
    let mut product = 1.0;
    for case in &CASES {
        let mut our_times = Vec::new();
        let mut peer_times = vec![Vec::new(); peers.len()];
        for _ in 0..ROUNDS {
            our_times.push(time_ours(case));
            for (peer, times) in peers.iter().zip(&mut peer_times) {
                times.push(peer.time(case));
            }
        }
        let ours = median_speed(case, our_times);
        let [chess, cozy] = ["chess", "cozy-chess"].map(|name| {
            let ways = peers.iter().zip(&peer_times).filter(|(peer, _)| peer.name == name);
            ways.map(|(_, times)| median_speed(case, times.clone())).fold(0.0, f64::max)
        });
        let ratio = ours / chess.max(cozy);
        product *= ratio;
        let Case { name, depth, .. } = case;
        println!("{name:<12}{depth:>6}{ours:>8.0}{chess:>8.0}{cozy:>12.0}{ratio:>8.2}");
    }
    let mean = product.powf(1.0 / CASES.len() as f64);
    println!("Geometric mean of the ratios to the faster peer: {mean:.2}");
}
