//! The pages, as people use them.

use crate::common::Running;
use crate::common::chromium::Chromium;
use crate::common::project::Project;
use crate::common::service::Service;

struct Visitor(Chromium);

impl Visitor {
    fn fill(&mut self, name: &str, value: &str) {
        let field = format!("document.querySelector('[name={name}]')");
        self.0.eval(&format!(
            "{field}.value = {value:?}; {field}.dispatchEvent(new Event('change', {{ bubbles: true }}))"
        ));
    }

    /// Waits for the page that it leads to.
    fn click(&mut self, selector: &str) {
        self.0.await_true(&format!("document.querySelector({selector:?}) != null"));
        self.0.eval(&format!("window.isOld = true; document.querySelector({selector:?}).click()"));
        self.0.await_true("!window.isOld && document.readyState == 'complete'");
    }

    fn sees(&mut self, text: &str) {
        self.0.await_true(&format!("document.body.innerText.includes({text:?})"));
        assert_eq!(
            self.0.eval("document.documentElement.scrollWidth <= document.documentElement.clientWidth"),
            true,
            "{text}"
        );
    }
}

#[test]
#[ignore = "needs Chromium and git"]
fn a_test_is_queued_watched_steered_found_and_downloaded() {
    for (screen, scheme) in [([360, 740], "dark"), ([1280, 900], "light")] {
        let (project, mut service) = (Project::plain(), Service::start("--concurrency 1"));
        project
            .commit("printf 'build = \"cp serve.sh engine\"\\nbin = \"engine\"\\n' > runner.toml", "First");
        project.commit("git checkout -qb idea; sed -i s/v1/v2/ serve.sh", "See <b>draws</b>");
        let clone = project.0.path("repo");
        service.scratch.write(
            "lab/runner.toml",
            format!("repositories.mine = '{}'\npresets.quick.nodes = 200", clone.display()),
        );
        let mut visitor = Visitor(Chromium::start());
        visitor.0.emulate(screen, scheme);

        visitor.0.visit(&format!("{}/sign-in", service.url));
        visitor.fill("token", &service.token);
        visitor.click("main button");
        visitor.sees("There are no runs yet");
        visitor.click("nav a[href='/new']");
        visitor.sees("Allow ");
        for (name, value) in [
            ("candidate", "idea"),
            ("base", "main"),
            ("presets", "quick"),
            ("bounds", ""),
            ("flags", "--games 999998"),
        ] {
            visitor.fill(name, value);
        }
        visitor.sees("999,998 games");
        visitor.click("#queue");
        visitor.sees("See <b>draws</b>");
        visitor.sees("How the games ended");
        visitor.0.eval("window.first = document.querySelector('.games').innerText");
        visitor.0.await_true("window.first && window.first != document.querySelector('.games').innerText");

        visitor.fill("priority", "-7");
        visitor.click("#priority");
        visitor.sees("priority -7");
        visitor.click("#stop");
        visitor.sees("Stopped");
        visitor.click("#resume");
        visitor.sees("Playing");
        visitor.click("nav a[href='/machines']");
        visitor.sees("games a second");

        visitor.click("nav a[href='/']");
        service.submit(&format!("--note needle {}", super::SHORT));
        visitor.0.await_true("document.querySelector('#found #run-2') != null");
        visitor.fill("q", "NEEDLE");
        visitor.click(".search button");
        assert_eq!(visitor.0.eval("document.querySelectorAll('.cards li').length"), 1);
        visitor.click(".cards h3 a");
        visitor.sees("Games to look at");
        visitor.0.await_true("document.querySelectorAll('#games use').length >= 2");
        visitor.0.eval("fetch(document.querySelector('a[href$=\"games.csv\"]').href).then(got => got.text()).then(text => window.csv = text)");
        visitor.0.await_true("window.csv.trim().split('\\n').length == 21");
        visitor.click("nav a[href='/progress']");
        visitor.sees("Passed tests");
        assert_eq!(visitor.0.complaints(), Vec::<&serde_json::Value>::new());
        assert!(
            visitor.0.requests().iter().all(|url| url.starts_with(&service.url) || url.starts_with("data:"))
        );

        service.process = Running(None);
        visitor.sees("does not answer");
        service.restart();
        visitor.0.await_true("document.getElementById('connection').hidden");
    }
}
