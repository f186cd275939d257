//! What a run writes: its folder, training data and the report.

mod list;
mod report;
mod report_in_browser;
mod run_folder;
mod run_folder_safety;
mod stored_runs;
mod summary;
mod training_data;
