//! The standard input, as a UCI program needs it.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::mem::ManuallyDrop;
use std::os::windows::io::{AsRawHandle, FromRawHandle};
use std::ptr::null_mut;
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::sync::{LazyLock, Mutex};

use windows_sys::Win32::System::Pipes::PeekNamedPipe;

use crate::base::lock;

/// A console cannot say whether a whole line has been typed, so a thread waits for it.
static TYPED: LazyLock<Option<Mutex<Receiver<u8>>>> = LazyLock::new(|| {
    io::stdin().is_terminal().then(|| {
        let (sender, typed) = channel();
        std::thread::spawn(move || {
            io::stdin().lock().bytes().map_while(Result::ok).try_for_each(|byte| sender.send(byte))
        });
        Mutex::new(typed)
    })
});

/// Reads what has come, with no buffer, 0 bytes at the end. `None` if nothing has, unless told to `wait`.
pub(crate) fn read_stdin(buffer: &mut [u8], wait: bool) -> io::Result<Option<usize>> {
    if let Some(typed) = &*TYPED {
        let typed = lock(typed);
        return Ok(match if wait { typed.recv().map_err(Into::into) } else { typed.try_recv() } {
            Ok(byte) => Some([byte].as_slice().read(buffer)?),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(0),
        });
    }
    let (handle, mut waiting) = (io::stdin().as_raw_handle(), 0);
    // SAFETY: the call writes only `waiting`. It fails for a file or a closed pipe, and neither blocks a read.
    let mut is_open_pipe =
        || unsafe { PeekNamedPipe(handle, null_mut(), 0, null_mut(), &raw mut waiting, null_mut()) } != 0;
    if !wait && is_open_pipe() && waiting == 0 {
        return Ok(None);
    }
    // SAFETY: the standard input stays open, and this file never closes it.
    ManuallyDrop::new(unsafe { File::from_raw_handle(handle) }).read(buffer).map(Some)
}
