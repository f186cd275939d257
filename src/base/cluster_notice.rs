//! What a run has to tell its user about its workers or shards, and about the cluster.

/// Each is worded once, since none names a setting that differs between front ends.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum ClusterNotice {
    #[error("Workers write nothing to --log or stderr= files")]
    LogsNotWritten,
    #[error("The cluster's server is gone; waiting for it")]
    ServerGone,
    #[error("The queue on the cluster's server is lost; the games go on while it is rebuilt")]
    QueueLost,
    #[error("The queue on the cluster's server has been rebuilt")]
    QueueRebuilt,
    #[error("No worker can play this run; waiting for one (start it with `runner worker`)")]
    NoWorkers,
    #[error("Worker {0} has joined, with concurrency {1}")]
    WorkerJoined(String, usize),
    #[error("Worker {0} has left")]
    WorkerLeft(String),
    #[error("Worker {0} has fallen silent; its work will go to others")]
    WorkerSilent(String),
    #[error("  {0}")]
    WorkerOutput(String),
    #[error("{0} games wait until the next wave has filled the gaps before them")]
    GamesWait(u64),
    #[error(
        "These parts add no games: they were merged before, or played from an old copy of the run's folder"
    )]
    NoNewGames,

    // Warnings.
    #[error("the base engine reports no nodes, so clocks cannot be scaled to each worker's speed")]
    ClocksNotScaled,
    #[error("cannot rebuild the queue on the cluster's server, so the games go on without it: {0}")]
    QueueNotRebuilt(String),
    #[error("worker {0} cannot play this run: {1}")]
    WorkerRefused(String, String),
    #[error("dropped a malformed result from the cluster")]
    MalformedResult,
    #[error("dropped a repeated result from worker {0}; each game counts once")]
    RepeatedResult(String),
    #[error("dropped a result from worker {0} that does not fit its job: {1}")]
    InvalidResult(String, String),
    #[error(
        "an engine failed in job {2} on worker {0} but not on {1}: either the engine fails at random, or that \
         machine is faulty"
    )]
    FaultNotRepeated(String, String, u64),
    #[error(
        "engines fail on worker {0} that do not elsewhere, so other workers' games count in place of those (see \
         faults/uncounted-* in the run's folder); check that machine"
    )]
    MachineAtFault(String),
    #[error(
        "job {2} gave different games on {0} and on {1}: either a machine is faulty, or an engine does not \
         repeat itself (`runner check` tells)"
    )]
    GamesDiffer(String, String, u64),
    #[error(
        "worker {0} is barred from the run: {1}. None of its games count, and others play them; check that machine"
    )]
    WorkerBarred(String, &'static str),
    #[error("the games of worker {0} no longer count, so the run has gone back to game {1}")]
    Recounted(String, u64),
    #[error("the scores on worker {0} are unlike the others', so its engines are checked again")]
    OddScores(String),
    #[error(
        "the scores on worker {0} are unlike the others', and no check could clear it, so its games give no verdict; \
         compare with `runner analyze --by worker`, and start a new run without the machine that is at fault"
    )]
    Disputed(String),
    #[error(
        "an engine crashed, stalled or played an illegal move in games that do not count, since they lie after the \
         run's end or were played twice; see faults/uncounted-* in the run's folder"
    )]
    UncountedFaults,
    #[error("an engine crashed, stalled or played an illegal move in games that wait beyond a gap")]
    FaultsBeyondGap,
    #[error(
        "{0} games do not count, since they lie beyond those that a slow or lost shard left out; one more wave would \
         fill the gaps"
    )]
    GamesLeftWaiting(u64),
    #[error("{0} (more of this kind are not shown)")]
    LastOfItsKind(Box<Self>),
}

impl ClusterNotice {
    pub(crate) fn is_warning(&self) -> bool {
        use ClusterNotice::*;
        let is_about_server = matches!(self, LogsNotWritten | ServerGone | QueueLost | QueueRebuilt);
        !is_about_server
            && !matches!(self, GamesWait(_) | NoNewGames)
            && !matches!(
                self,
                NoWorkers | WorkerJoined(..) | WorkerLeft(_) | WorkerSilent(_) | WorkerOutput(_)
            )
    }
}
