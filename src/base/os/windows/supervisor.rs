//! Windows needs no second process to notice a library's exit, since `crash` hears of every `ExitProcess`.

pub(crate) fn allow_supervisor() {}

pub(crate) fn supervise() -> std::io::Result<()> {
    Ok(())
}

pub(crate) fn mark_exit_as_ours() {}
