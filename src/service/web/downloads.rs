//! The files of a run that may be read.

use std::fs::{self, File};
use std::path::Path;

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use strum::VariantArray;
use tokio::io::AsyncReadExt;

use super::access::User;
use super::{Refusal, Shared, blocking, find_run, not_found};
use crate::model::DataFormat;
use crate::output::tuning_files::{OPTIONS_FILE, PATH_FILE};
use crate::output::{GAMES_CSV, GAMES_PGN, REPORT, SUMMARY};
use crate::service::record::{RECORD, SUBMISSION};

pub(super) const FAULTS: &str = "faults/";
const CHUNK_BYTES: u64 = 64 << 10;

/// Whether it holds only results, which a public service shows to anyone. Any other file may quote source.
pub(super) fn is_public(name: &str) -> bool {
    let data_files = DataFormat::VARIANTS.iter().map(|format| format.file_name());
    [GAMES_CSV, GAMES_PGN, SUMMARY, REPORT, OPTIONS_FILE, PATH_FILE]
        .into_iter()
        .chain(data_files)
        .any(|file| file == name)
}

/// Each with its size. Never the inputs, which hold the engine's source, and never through a link.
pub(super) fn files_in(folder: &Path, prefix: &str) -> Vec<(String, u64)> {
    let is_plain = prefix.is_empty() || !folder.join(prefix.trim_end_matches('/')).is_symlink();
    let describe = |entry: fs::DirEntry| {
        let (name, file) = (entry.file_name().into_string().ok()?, fs::symlink_metadata(entry.path()).ok()?);
        let is_safe = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
        let is_ours = name.starts_with('.')
            || [RECORD, SUBMISSION].contains(&&*name)
            || name.ends_with(".lock")
            || name.ends_with(".part");
        (is_plain && file.is_file() && is_safe && !is_ours).then(|| (format!("{prefix}{name}"), file.len()))
    };
    let mut files: Vec<_> =
        fs::read_dir(folder.join(prefix)).into_iter().flatten().flatten().filter_map(describe).collect();
    files.sort();
    files
}

pub(super) async fn send(
    service: Shared,
    user: User,
    axum::extract::Path((id, name)): axum::extract::Path<(String, String)>,
) -> Result<Response, Refusal> {
    if !is_public(&name) {
        user.name()?;
    }
    let (kind, disposition) = match name.rsplit('.').next() {
        _ if name == REPORT => ("text/html; charset=utf-8", "inline"),
        Some("log" | "txt" | "md" | "json") if !name.starts_with("data") => {
            ("text/plain; charset=utf-8", "inline")
        }
        _ => ("application/octet-stream", "attachment"),
    };
    let (file, size) = blocking(service, move |service| {
        let folder = service.folder_of(&find_run(service, &id)?);
        let listed = files_in(&folder, if name.starts_with(FAULTS) { FAULTS } else { "" })
            .into_iter()
            .find(|(file, _)| *file == name);
        listed
            .and_then(|(name, size)| Some((File::open(folder.join(name)).ok()?, size)))
            .ok_or_else(|| not_found("file"))
    })
    .await?;
    let chunks =
        futures_util::stream::try_unfold(tokio::fs::File::from_std(file).take(size), async |mut file| {
            let mut chunk = Vec::new();
            let size = (&mut file).take(CHUNK_BYTES).read_to_end(&mut chunk).await?;
            Ok::<_, std::io::Error>((size > 0).then_some((chunk, file)))
        });
    // A report may have come from anywhere, so it runs apart from the service's pages.
    let policy = "sandbox allow-scripts";
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_DISPOSITION, disposition),
        (header::CONTENT_SECURITY_POLICY, policy),
    ];
    Ok((headers, Body::from_stream(chunks)).into_response())
}
