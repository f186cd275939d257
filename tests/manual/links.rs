use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::common::in_repository;

fn pages() -> Vec<PathBuf> {
    let in_folders =
        ["", "docs", "openings"].into_iter().flat_map(|folder| fs::read_dir(in_repository(folder)).unwrap());
    in_folders
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .collect()
}

fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// As GitHub makes them from the headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_leads_somewhere_and_every_page_has_a_link_in_the_readme() {
    let (link, mut broken, mut count) =
        (Regex::new(r"\]\(([^)#: ]*)(?:#([^)]*))?\)").unwrap(), Vec::new(), 0);
    let readme = prose(&in_repository("README.md"));
    for page in pages() {
        for found in link.captures_iter(&prose(&page)) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let is_sound = target.exists()
                && found
                    .get(2)
                    .is_none_or(|anchor| anchors(&target).iter().any(|known| known == anchor.as_str()));
            broken.extend((!is_sound).then(|| format!("{}: {}", page.display(), &found[0])));
            count += 1;
        }
        if page.parent().unwrap().ends_with("docs") {
            let path = format!("(docs/{}", page.file_name().unwrap().display());
            broken.extend((!readme.contains(&path)).then_some(path));
        }
    }
    assert!(broken.is_empty() && count > 200, "{broken:#?} of {count}");
}
