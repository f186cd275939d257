//! Which of an archive's members are the user's files.

fn base_name(name: &str) -> String {
    let base = name.rsplit_once('/').map_or(name, |(_, base)| base);
    base.to_ascii_lowercase()
}

/// Metadata is what file managers leave in folders.
pub(super) fn is_folder_or_metadata(name: &str) -> bool {
    let base = base_name(name);
    name.split('/').any(|part| part == "__MACOSX")
        || base.starts_with("._")
        || ["", ".ds_store", "thumbs.db", "desktop.ini"].contains(&base.as_str())
}

pub(super) fn is_readme_or_licence(name: &str) -> bool {
    let base = base_name(name);
    let stem = base.trim_end_matches(".txt").trim_end_matches(".md");
    ["readme", "license", "licence", "copying"].contains(&stem)
}
