//! Catching the exceptions of a crash, `abort` and `exit`.

use std::ffi::c_void;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use windows_sys::Win32::Foundation::STATUS_STACK_BUFFER_OVERRUN;
use windows_sys::Win32::Storage::FileSystem::WriteFile;
use windows_sys::Win32::System::Diagnostics::Debug::{
    EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS, LPTOP_LEVEL_EXCEPTION_FILTER, SetUnhandledExceptionFilter,
};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::System::Threading::{
    FLS_OUT_OF_INDEXES, FlsAlloc, FlsSetValue, GetCurrentProcess, GetCurrentThreadId, TerminateProcess,
};

use crate::base::os::crash::{EXITED, end_if_blamed};

const PROCESS_ATTACH: u32 = 1;
const THREAD_ATTACH: u32 = 2;

static EARLIER_FILTER: OnceLock<LPTOP_LEVEL_EXCEPTION_FILTER> = OnceLock::new();
static MAIN_THREAD: AtomicU32 = AtomicU32::new(0);
/// A fiber-local slot that every thread fills, so that [`on_thread_end`] hears of its end.
static SLOT: AtomicU32 = AtomicU32::new(FLS_OUT_OF_INDEXES);

#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    safe fn RtlDllShutdownInProgress() -> u8;
}

/// The loader calls this as the process and each thread begin, a library's own threads too.
#[used]
// SAFETY: the section holds the loader's callbacks, and this has their type.
#[unsafe(link_section = ".CRT$XLC")]
static LOADER_CALLBACK: extern "system" fn(*mut c_void, u32, *mut c_void) = on_loader_event;

extern "system" fn on_loader_event(module: *mut c_void, event: u32, _: *mut c_void) {
    if event == PROCESS_ATTACH {
        MAIN_THREAD.store(thread_id(), Ordering::Relaxed);
        // An engine's DLL may link this crate too, and its callback would be called after it is unloaded.
        // SAFETY: no name asks for the program itself, and the callback has the type that the system expects.
        unsafe {
            if module == GetModuleHandleW(std::ptr::null()) {
                SLOT.store(FlsAlloc(Some(on_thread_end)), Ordering::Relaxed);
            }
        }
    }
    if matches!(event, PROCESS_ATTACH | THREAD_ATTACH) {
        // SAFETY: nothing reads through the value, and the call fails for a slot that does not exist.
        unsafe { FlsSetValue(SLOT.load(Ordering::Relaxed), std::ptr::dangling()) };
    }
}

/// The only notice of an `ExitProcess`, which would otherwise end a gate with the library's exit code.
extern "system" fn on_thread_end(_: *const c_void) {
    if RtlDllShutdownInProgress() != 0 {
        end_if_blamed(EXITED, false);
    }
}

fn thread_id() -> u32 {
    // SAFETY: it has no preconditions.
    unsafe { GetCurrentThreadId() }
}

pub(crate) fn is_main_thread() -> bool {
    thread_id() == MAIN_THREAD.load(Ordering::Relaxed)
}

pub(crate) fn install_handlers() {
    // Keeps the linker from dropping it.
    std::hint::black_box(&LOADER_CALLBACK);
    // SAFETY: each handler has the type that its caller expects, and takes no lock.
    EARLIER_FILTER.get_or_init(|| unsafe {
        libc::atexit(on_exit);
        libc::signal(libc::SIGABRT, on_abort as *const () as usize);
        SetUnhandledExceptionFilter(Some(on_exception))
    });
}

extern "C" fn on_exit() {
    end_if_blamed(EXITED, true);
}

extern "C" fn on_abort(_: libc::c_int) {
    end_if_blamed(STATUS_STACK_BUFFER_OVERRUN, true);
}

unsafe extern "system" fn on_exception(exception: *const EXCEPTION_POINTERS) -> i32 {
    // SAFETY: the system passes a whole record, and the earlier filter expects the same one.
    unsafe {
        end_if_blamed((*(*exception).ExceptionRecord).ExceptionCode, true);
        EARLIER_FILTER
            .get()
            .copied()
            .flatten()
            .map_or(EXCEPTION_CONTINUE_SEARCH, |earlier| earlier(exception))
    }
}

pub(crate) fn die_saying(line: [&str; 3], code: i32) -> ! {
    // SAFETY: each text outlives its call, and no destructor of the damaged process runs.
    unsafe {
        for part in line {
            WriteFile(io::stderr().as_raw_handle(), part.as_ptr(), part.len() as u32, &mut 0, null_mut());
        }
        TerminateProcess(GetCurrentProcess(), code as u32);
    }
    std::process::abort()
}
