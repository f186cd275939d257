//! The workflow's script alone, in the cases that `act` cannot stage: re-runs of some jobs, cancelling, and the clock.

use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use super::Site;
use crate::common::{Ran, in_repository};

/// One folder that stands for each job in turn, in a workflow run for a push.
struct Jobs {
    site: Site,
    attempt: u32,
    event: &'static str,
}

/// A step that has run, with its outputs.
struct Step {
    ran: Ran,
    outputs: BTreeMap<String, String>,
}

impl Step {
    /// The state that the step hands on, which must have this status.
    #[track_caller]
    fn state(&self, status: &str) -> Value {
        let state = self.outputs.get("state").unwrap_or_else(|| panic!("{:?}", self.ran));
        let state: Value = serde_json::from_str(state).unwrap();
        assert_eq!(state["status"], status, "{:?}", self.ran);
        state
    }
}

impl Jobs {
    fn new(base: &str, candidate: &str) -> Self {
        let site = Site::new(base, candidate);
        let scripts = in_repository(".github/scripts");
        let layout =
            format!("mkdir tools; cp bin/runner '{}'/*.py tools; ln -s repo engine", scripts.display());
        site.project.shell(".", &layout);
        site.project.0.write("event.json", json!({ "before": site.commit("main") }).to_string());
        Self { site, attempt: 1, event: "push" }
    }

    fn step(&self, name: &str, variables: &[(&str, String)]) -> Step {
        self.site.project.0.write("output", "");
        let mut script = self.site.tool("python3", ".");
        script.args(["tools/gate.py", name]).envs(variables.iter().cloned());
        script.envs([("GITHUB_EVENT_PATH", "event.json"), ("GITHUB_EVENT_NAME", self.event)]);
        script.envs([
            ("GITHUB_OUTPUT", "output"),
            ("GITHUB_STEP_SUMMARY", "summary"),
            ("GITHUB_RUN_ID", "1"),
        ]);
        let ran = Ran::of(script.env("GITHUB_RUN_ATTEMPT", self.attempt.to_string()));
        let outputs = self.site.project.0.read("output");
        let outputs = outputs.lines().map(|line| line.split_once('=').unwrap());
        Step { ran, outputs: outputs.map(|(name, value)| (name.into(), value.into())).collect() }
    }

    fn with_inputs(&self, name: &str, mut inputs: Value) -> Step {
        let usual =
            json!({ "name": "gate", "shards": 1, "max-time": "1h", "runs-on": "a", "config": "gate.toml" });
        for (name, value) in usual.as_object().unwrap() {
            inputs.as_object_mut().unwrap().entry(name).or_insert(value.clone());
        }
        self.step(name, &[("INPUTS", inputs.to_string()), ("KEY", "key-".into())])
    }

    fn play(&self, state: &Value) {
        self.site.project.shell(".", "rm -rf parts");
        self.step("shard", &[("STATE", state.to_string()), ("SHARD", "1".into())]).ran.exits(0);
    }

    fn merge(&self, state: &Value) -> Step {
        self.step("merge", &[("STATE", state.to_string())])
    }
}

fn with_seconds_left(state: &Value, seconds: u64) -> Value {
    let mut state = state.clone();
    state["deadline"] = json!(SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() + seconds);
    state
}

#[test]
#[ignore = "needs root and Python"]
fn a_rerun_of_failed_jobs_goes_on_but_cannot_overturn_a_verdict() {
    let mut jobs = Jobs::new("v1", "random");
    let first = with_seconds_left(&jobs.with_inputs("prepare", json!({})).state("playing"), 0);
    let out_of_time = jobs.merge(&first);
    out_of_time.state("undecided");
    out_of_time.ran.exits(1);

    jobs.attempt = 2;
    let second = jobs.merge(&first).state("playing");
    jobs.site.project.shell(".", "cp -R run undecided");
    jobs.play(&second);
    let decided = jobs.merge(&second).state("failed");

    jobs.attempt = 3;
    jobs.site.before_runner("");
    jobs.play(&first);
    // The artifact alone, the cache alone, and an older run's artifact beside the newer cache entry.
    for change in ["rm -r cached", "rm -r run", "rm -r run; cp -R undecided run"] {
        jobs.site.project.shell(".", change);
        assert_eq!(jobs.merge(&first).state("failed")["text"], decided["text"], "{change}");
    }
    assert_eq!(jobs.site.project.0.read("calls"), "");
}

#[test]
#[ignore = "needs root and Python"]
fn the_last_wave_gets_the_time_that_is_left() {
    let jobs = Jobs::new("v1", "v2");
    let mut state = jobs.with_inputs("prepare", json!({})).state("playing");
    let advice = state["seconds"].as_u64().unwrap();
    for (wave, left, least, most) in [
        (1, 3600, advice, advice),
        (1, advice + 180, advice + 60, advice + 90),
        (9, 3600, 3480, 3510),
        (9, 24 * 3600, 5 * 3600, 5 * 3600),
    ] {
        state["wave"] = json!(wave);
        let seconds =
            jobs.merge(&with_seconds_left(&state, left)).state("playing")["seconds"].as_u64().unwrap();
        assert!((least..=most).contains(&seconds), "{seconds} s after wave {wave}, with {left} s left");
    }
    state["wave"] = json!(10);
    jobs.merge(&state).state("undecided");
}

#[test]
#[ignore = "needs root and Python"]
fn a_wave_in_which_no_shard_can_play_is_an_error_that_a_rerun_recovers_from() {
    let mut jobs = Jobs::new("v1", "random");
    let broken = jobs.site.project.0.path("broken");
    let script = jobs.site.project.0.read("repo/serve.sh");
    let script = script.replace("exec", &format!("[ -e '{}' ] && exit 1; exec", broken.display()));
    jobs.site.project.0.write("repo/serve.sh", script);
    jobs.site.project.commit("true", "Depend on the machine");
    let state = jobs.with_inputs("prepare", json!({})).state("playing");
    jobs.site.project.0.write("broken", "");
    jobs.step("shard", &[("STATE", state.to_string()), ("SHARD", "1".into())]).ran.exits(4);
    let failed = jobs.merge(&state);
    failed.state("error");
    failed.ran.exits(1);

    jobs.attempt = 2;
    jobs.site.project.shell(".", "rm broken");
    let state = jobs.merge(&state).state("playing");
    jobs.play(&state);
    jobs.merge(&state).state("failed");
}

#[test]
#[ignore = "needs root and Python"]
fn only_a_pass_makes_the_verdict_green() {
    let jobs = Jobs::new("v1", "v1");
    let passed = jobs.with_inputs("prepare", json!({})).outputs;
    let (playing, nothing) = (json!({ "state": r#"{"status": "playing"}"# }), json!({}));
    for (prepare, first_wave, code) in [
        (&json!(passed), &nothing, 0),
        (&playing, &json!(passed), 0),
        // Cancelled during a wave, and before the first.
        (&playing, &nothing, 1),
        (&nothing, &nothing, 1),
        (&nothing, &json!(passed), 1),
    ] {
        let needs = json!({ "prepare": { "outputs": prepare }, "wave-1": { "outputs": first_wave } });
        let variables = [("NEEDS", needs.to_string()), ("NAME", "gate".into()), ("REPORT", String::new())];
        jobs.step("verdict", &variables).ran.exits(code).prints("The gate's result");
    }
}

#[test]
#[ignore = "needs root and Python"]
fn a_test_is_known_by_its_trees_and_settings() {
    let jobs = Jobs::new("v1", "v2");
    let key = |inputs| jobs.with_inputs("identify", inputs).outputs["key"].clone();
    let usual = key(json!({}));
    assert_eq!(key(json!({ "shards": 20, "max-time": "2h", "base": "main" })), usual);
    for other in [json!({ "sprt": "0,5" }), json!({ "preset": "stc" }), json!({ "base": "change" })] {
        assert_ne!(key(other), usual);
    }
    jobs.site.project.commit("touch more", "Change the tree");
    assert_ne!(key(json!({})), usual);
}

#[test]
#[ignore = "needs root and Python"]
fn inputs_become_flags_or_are_refused_by_name() {
    let mut jobs = Jobs::new("v1", "v2");
    for (inputs, flags) in [
        (
            json!({ "sprt": "0,5", "preset": "ltc" }),
            "--sprt=0,5 --preset=ltc --config=gate.toml --identical-pairs=0",
        ),
        (
            json!({ "sprt": "-5,0", "preset": "stc", "tc": "1" }),
            "--sprt=-5,0 --preset=stc --tc=1 --config=gate.toml",
        ),
    ] {
        jobs.site.before_runner("exit 2");
        jobs.with_inputs("prepare", inputs).ran.exits(1);
        let call = jobs.site.project.0.read("calls");
        assert!(call.contains(&format!("--base={} {flags} --out=", jobs.site.commit("main"))), "{call}");
    }
    jobs.site.before_runner("");
    for (name, value) in [
        ("shards", json!(0)),
        ("shards", json!(2.5)),
        ("max-time", json!("soon")),
        ("name", json!("a/b")),
        ("base", json!("--absent")),
    ] {
        let end = jobs.with_inputs("identify", json!({ name: value })).state("error");
        assert!(end["text"].as_str().unwrap().contains(name), "{end}");
    }
    for (preset, cause) in [("blitz", "no preset `blitz`"), ("stc,ltc", "give one preset")] {
        let end = jobs.with_inputs("prepare", json!({ "preset": preset })).state("error");
        assert!(end["text"].as_str().unwrap().contains(cause), "{end}");
    }
    jobs.event = "pull_request_target";
    jobs.with_inputs("identify", json!({})).ran.exits(1).says("use pull_request");
}
