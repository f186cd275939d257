//! `action.yml`, and the workflow that the manual gives for it.

use crate::common::in_repository;
use crate::common::project::Project;

/// actionlint reads an action only through a workflow, so the documented one is checked with it,
/// and the action's own steps as the steps of another.
#[test]
#[ignore = "needs git and actionlint"]
fn the_action_passes_actionlint() {
    let read = |name| std::fs::read_to_string(in_repository(name)).unwrap();
    let (action, manual) = (read("action.yml"), read("docs/gate.md"));
    let documented = manual.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let steps = action.split_once("  steps:\n").unwrap().1;
    assert!(
        steps.lines().filter(|line| line.contains("${{")).all(|line| line.trim_start().starts_with("GATE_"))
    );
    let inputs = action.split_once("\ninputs:\n").unwrap().1.split_once("\noutputs:").unwrap().0.lines();
    let inputs: String = inputs
        .filter(|line| line.ends_with(':'))
        .map(|name| format!("    {name} {{ type: string }}\n"))
        .collect();

    let project = Project::new();
    project.shell("repo", "mkdir -p .github/workflows");
    project.0.write("repo/action.yml", &action);
    project.0.write("repo/.github/workflows/use.yml", documented.replace("OWNER/REPOSITORY@COMMIT", "./"));
    let job = "jobs:\n  steps:\n    runs-on: ubuntu-latest\n    steps:\n";
    project.0.write(
        "repo/.github/workflows/steps.yml",
        format!("on:\n  workflow_call:\n    inputs:\n{inputs}{job}{steps}"),
    );
    assert_eq!(project.shell("repo", "actionlint"), "");
}
