//! `runner serve`, through its commands, its API and a browser.

mod access;
mod browser;
mod dashboard;
mod form;
mod index;
mod privacy;
mod queue;
mod run_page;
mod shortages;
mod steering;
mod submissions;

use crate::common::project::Project;
use crate::common::service::Service;

const SHORT: &str = "match --engine v2 --engine v1 --nodes 50 --games 20 --seed 1";
const ENDLESS: &str = "match --engine v2 --engine v1 --nodes 300 --games 10000000 --seed 1";
const FORM: (&str, &str) = ("Content-Type", "application/x-www-form-urlencoded");

/// Its engine serves v1 on `main` and v2 on `idea`, and the service knows it as `mine`.
fn project_of(service: &Service, more_config: &str) -> Project {
    let project = Project::plain();
    project.commit("printf 'build = \"cp serve.sh engine\"\\nbin = \"engine\"\\n' > runner.toml", "First");
    project.commit("git checkout -qb idea; sed -i s/v1/v2/ serve.sh", "See <b>draws</b>");
    let clone = project.0.path("repo");
    let config =
        format!("repositories.mine = '{}'\npresets.quick.nodes = 50\n{more_config}", clone.display());
    service.scratch.write("lab/runner.toml", config);
    project
}
