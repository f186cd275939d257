//! Drives one page in Firefox, over its Marionette protocol on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Running, eventually};

/// A port of its own choice, and no call home: whatever is not for loopback goes to a closed port there.
const PREFERENCES: &str = r#"user_pref("marionette.port", 0);
user_pref("network.proxy.type", 1);
user_pref("network.proxy.socks", "127.0.0.1");
user_pref("network.proxy.socks_port", 1);
user_pref("network.proxy.socks5_remote_dns", true);
user_pref("network.proxy.failover_direct", false);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.dns.disabled", true);"#;

pub struct Firefox {
    connection: BufReader<TcpStream>,
    _process: Running,
    _profile: TempDir,
}

impl Firefox {
    pub fn start() -> Self {
        let profile = TempDir::new().unwrap();
        fs::write(profile.path().join("user.js"), PREFERENCES).unwrap();
        let mut command = Command::new("firefox-esr");
        command.args(["--headless", "--marionette", "--no-remote", "--profile"]).arg(profile.path());
        command.env("HOME", profile.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let (process, mut port) = (Running(Some(command.spawn().expect("firefox-esr on the PATH"))), None);
        eventually("Firefox's port", || {
            port = fs::read_to_string(profile.path().join("MarionetteActivePort"))
                .ok()
                .and_then(|text| text.trim().parse().ok());
            port.is_some()
        });
        let connection = BufReader::new(TcpStream::connect(("127.0.0.1", port.unwrap())).unwrap());
        let mut browser = Self { connection, _process: process, _profile: profile };
        browser.receive();
        browser.call("WebDriver:NewSession", json!({})).unwrap();
        browser
    }

    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.connection.read_until(b':', &mut length).unwrap();
        let length =
            String::from_utf8(length).unwrap().trim_end_matches(':').parse().expect("Firefox has ended");
        serde_json::from_reader((&mut self.connection).take(length)).unwrap()
    }

    pub fn call(&mut self, command: &str, parameters: Value) -> Result<Value, Value> {
        let message = json!([0, 1, command, parameters]).to_string();
        self.connection.get_mut().write_all(format!("{}:{message}", message.len()).as_bytes()).unwrap();
        let mut answer = self.receive();
        if answer[2].is_null() { Ok(answer[3]["value"].take()) } else { Err(answer[2].take()) }
    }
}
