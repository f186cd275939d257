//! Drives one page in Chromium, over the DevTools protocol on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-popup-blocking --remote-debugging-pipe";

pub struct Chromium {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    events: Vec<Value>,
    _profile: TempDir,
}

impl Chromium {
    pub fn start() -> Self {
        let profile = TempDir::new().unwrap();
        // Chromium reads descriptor 3 and writes descriptor 4.
        let mut process = Command::new("sh")
            .args(["-c", "exec chromium \"$@\" 3<&0 4>&1 </dev/null >/dev/null", "sh"])
            .args(FLAGS.split(' '))
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser =
            Self { process, answers, session: None, calls: 0, events: vec![], _profile: profile };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached =
            browser.call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}));
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Runtime", "Network", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.answers.read_until(0, &mut message).unwrap();
        assert_eq!(message.pop(), Some(0), "Chromium ended; is `chromium` on the PATH?");
        serde_json::from_slice(&message).unwrap()
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let message = self.try_call(method, params);
        assert!(message["error"].is_null(), "{method}: {message}");
        message["result"].clone()
    }

    pub fn try_call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({"id": self.calls, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_mut().unwrap(), "{request}\0").unwrap();
        loop {
            let message = self.receive();
            if message["id"] == self.calls {
                return message;
            }
            self.events.push(message);
        }
    }

    pub fn open(&mut self, file: &Path) {
        self.visit(&format!("file://{}", file.display()));
    }

    pub fn visit(&mut self, url: &str) {
        self.call("Page.navigate", json!({ "url": url }));
        self.await_true("location.protocol != 'about:' && document.readyState == 'complete'");
    }

    /// It may go through several pages, and throw on some.
    pub fn await_true(&mut self, script: &str) {
        super::eventually(script, || {
            self.try_call("Runtime.evaluate", json!({ "expression": script }))["result"]["result"]["value"]
                == true
        });
    }

    pub fn emulate(&mut self, [width, height]: [u32; 2], scheme: &str) {
        let screen = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        self.call("Emulation.setEmulatedMedia", features);
    }

    pub fn eval(&mut self, script: &str) -> Value {
        let answer = self.call("Runtime.evaluate", json!({"expression": script, "returnByValue": true}));
        assert!(answer["exceptionDetails"].is_null(), "{script}: {answer}");
        answer["result"]["value"].clone()
    }

    /// As a user does, which a page must see before it may copy anything.
    pub fn click(&mut self, selector: &str) {
        let script = format!("document.querySelector('{selector}').click()");
        self.call("Runtime.evaluate", json!({"expression": script, "userGesture": true}));
    }

    pub fn press(&mut self, key: &str) {
        self.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": key}));
    }

    /// The addresses that the page asked for.
    pub fn requests(&self) -> Vec<&str> {
        let sent = self.events.iter().filter(|event| event["method"] == "Network.requestWillBeSent");
        sent.map(|event| event["params"]["request"]["url"].as_str().unwrap()).collect()
    }

    /// Exceptions, and whatever else reached the console, such as a breach of the page's policy.
    pub fn complaints(&self) -> Vec<&Value> {
        let kinds = ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"];
        self.events.iter().filter(|event| kinds.iter().any(|kind| event["method"] == *kind)).collect()
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // Waiting closes its pipe, and then Chromium ends with all its children.
        let _ = self.process.wait();
    }
}
