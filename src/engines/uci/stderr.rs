//! An engine's standard error: always drained, so that it never blocks the engine, and its end kept.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, bounded};

use super::log_file::LogFile;
use crate::base::lock;

const KEPT_BYTES: usize = 16 << 10;
/// The pipe closes when the engine's group is dead, unless a child has left the group.
const DRAIN_TIME: Duration = Duration::from_millis(200);

pub(super) struct StderrTail {
    tail: Arc<Mutex<VecDeque<u8>>>,
    draining: Receiver<()>,
}

impl StderrTail {
    /// Everything also goes to `copy`, for as long as that takes it.
    pub(super) fn drain(mut pipe: impl Read + Send + 'static, mut copy: Option<LogFile>) -> io::Result<Self> {
        let tail = Arc::<Mutex<VecDeque<u8>>>::default();
        let (running, draining) = bounded(0);
        let shared = Arc::clone(&tail);
        thread::Builder::new().name("stderr".into()).stack_size(128 << 10).spawn(move || {
            let mut block = [0; 8192];
            loop {
                let bytes = match pipe.read(&mut block) {
                    Ok(size @ 1..) => &block[..size],
                    Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                    _ => break drop(running),
                };
                copy.iter_mut().for_each(|file| file.append(bytes));
                let mut tail = lock(&shared);
                tail.extend(bytes);
                let excess = tail.len().saturating_sub(KEPT_BYTES);
                tail.drain(..excess);
            }
        })?;
        Ok(Self { tail, draining })
    }

    /// The end of what a dead engine wrote.
    pub(super) fn tail_text(&self) -> String {
        let _ = self.draining.recv_timeout(DRAIN_TIME);
        let mut tail = lock(&self.tail);
        String::from_utf8_lossy(tail.make_contiguous()).into_owned()
    }
}
