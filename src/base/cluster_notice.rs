//! What a run has to tell its user about the cluster and its workers.

use std::path::PathBuf;

use crate::base::{FrontEnd, Setting};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ClusterNotice {
    // Shown as they happen, and then forgotten.
    LogsNotWritten,
    ServerGone,
    QueueRebuilt,
    NoWorkers,
    WorkerJoined {
        worker: String,
        concurrency: usize,
    },
    WorkerLeft {
        worker: String,
    },
    WorkerSilent {
        worker: String,
    },

    // Warnings.
    ClocksNotScaled,
    QueueNotRebuilt {
        problem: String,
    },
    UploadFailed {
        path: PathBuf,
        problem: String,
    },
    WorkerRefused {
        worker: String,
        reason: String,
    },
    MalformedResult,
    RepeatedResult {
        worker: String,
    },
    UnfitResult {
        worker: String,
        problem: String,
    },
    /// `job` counts from 1, and the worker that played it first comes first.
    FaultNotRepeated {
        job: u64,
        workers: [String; 2],
    },
    GamesDiffer {
        job: u64,
        workers: [String; 2],
    },
    TwoWorkersDiffer([String; 2]),
    WorkerDiffers {
        worker: String,
    },
    WorkerHasMoreFaults {
        worker: String,
    },
    /// No more warnings of this kind will be given.
    LastOfItsKind(Box<Self>),
}

impl ClusterNotice {
    pub(crate) fn is_warning(&self) -> bool {
        use ClusterNotice::*;
        let is_about_server = matches!(self, LogsNotWritten | ServerGone | QueueRebuilt);
        !is_about_server
            && !matches!(self, NoWorkers | WorkerJoined { .. } | WorkerLeft { .. } | WorkerSilent { .. })
    }

    pub(crate) fn text(&self, front_end: FrontEnd) -> String {
        const CHECK_IT: &str = "check that machine, and compare with `runner analyze --by worker`";
        match self {
            Self::LogsNotWritten => {
                format!("Workers write nothing to {} or stderr= files", front_end.name(Setting::Log))
            }
            Self::ServerGone => "The cluster's server is gone; waiting for it".into(),
            Self::QueueRebuilt => "The queue on the cluster's server has been rebuilt".into(),
            Self::NoWorkers => {
                "No worker can play this run; waiting for one (start it with `runner worker`)".into()
            }
            Self::WorkerJoined { worker, concurrency } => {
                format!("Worker {worker} has joined, with concurrency {concurrency}")
            }
            Self::WorkerLeft { worker } => format!("Worker {worker} has left"),
            Self::WorkerSilent { worker } => {
                format!("Worker {worker} has fallen silent; its work will go to others")
            }
            Self::ClocksNotScaled => {
                "the base engine reports no nodes, so clocks cannot be scaled to each worker's speed".into()
            }
            Self::QueueNotRebuilt { problem } => {
                format!("cannot rebuild the queue on the cluster's server: {problem}")
            }
            Self::UploadFailed { path, problem } => {
                format!("cannot send {} to the cluster: {problem}", path.display())
            }
            Self::WorkerRefused { worker, reason } => {
                format!("worker {worker} cannot play this run: {reason}")
            }
            Self::MalformedResult => "dropped a malformed result from the cluster".into(),
            Self::RepeatedResult { worker } => {
                format!("dropped a repeated result from worker {worker}; each game counts once")
            }
            Self::UnfitResult { worker, problem } => {
                format!("dropped a result from worker {worker} that does not fit its job: {problem}")
            }
            Self::FaultNotRepeated { job, workers: [first, second] } => format!(
                "an engine failed in job {job} on worker {first} but not on {second}, whose games count: either that \
                 machine is faulty, or the engine fails at random"
            ),
            Self::GamesDiffer { job, workers: [first, second] } => format!(
                "job {job} gave different games on {first} and on {second}: either a machine is faulty, or an engine \
                 does not repeat itself (`runner check` tells)"
            ),
            Self::TwoWorkersDiffer([one, other]) => format!(
                "the results of workers {one} and {other} differ beyond chance (chi-squared); check both machines, or \
                 add a third to tell which is wrong"
            ),
            Self::WorkerDiffers { worker } => {
                format!(
                    "worker {worker}'s results differ from the others' beyond chance (chi-squared); {CHECK_IT}"
                )
            }
            Self::WorkerHasMoreFaults { worker } => {
                format!("worker {worker} has more faults than the others, beyond chance; {CHECK_IT}")
            }
            Self::LastOfItsKind(notice) => {
                format!("{} (more of this kind are not shown)", notice.text(front_end))
            }
        }
    }
}
