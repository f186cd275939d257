//! What a run writes: its folder, training data and the report.

mod report;
mod report_in_browser;
mod run_folder;
mod stored_runs;
mod training_data;
