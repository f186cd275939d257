//! A person at either browser.

use serde_json::{Value, json};

use crate::common::chromium::Chromium;
use crate::common::eventually;
use crate::common::firefox::Firefox;
use crate::common::service::Service;

pub enum Visitor {
    Chromium(Chromium),
    Firefox(Firefox),
}

impl Visitor {
    pub fn chromium(screen: [u32; 2], scheme: &str) -> Self {
        let mut browser = Chromium::start();
        browser.emulate(screen, scheme);
        Self::Chromium(browser)
    }

    pub fn firefox() -> Self {
        Self::Firefox(Firefox::start())
    }

    pub fn visit(&mut self, url: &str) {
        match self {
            Self::Chromium(browser) => {
                browser.eval("window.isOld = true");
                browser.visit(url);
            }
            Self::Firefox(browser) => {
                drop(browser.call("WebDriver:Navigate", json!({ "url": url })).unwrap())
            }
        }
        self.await_new_page();
    }

    fn await_new_page(&mut self) {
        self.await_true("!window.isOld && document.readyState == 'complete'");
    }

    /// In an expression, `$` finds an element.
    fn try_eval(&mut self, expression: &str) -> Result<Value, Value> {
        let script =
            format!("const $ = (selector) => document.querySelector(selector); return ({expression})");
        match self {
            Self::Chromium(browser) => {
                let call =
                    json!({ "expression": format!("(() => {{ {script} }})()"), "returnByValue": true });
                let answer = browser.try_call("Runtime.evaluate", call);
                let is_sound = answer["error"].is_null() && answer["result"]["exceptionDetails"].is_null();
                if is_sound { Ok(answer["result"]["result"]["value"].clone()) } else { Err(answer) }
            }
            Self::Firefox(browser) => {
                browser.call("WebDriver:ExecuteScript", json!({ "script": script, "args": [] }))
            }
        }
    }

    #[track_caller]
    pub fn eval(&mut self, expression: &str) -> Value {
        self.try_eval(expression).unwrap_or_else(|error| panic!("{expression}: {error}"))
    }

    /// It may go through several pages, and throw on some.
    pub fn await_true(&mut self, expression: &str) {
        eventually(expression, || {
            std::thread::sleep(std::time::Duration::from_millis(30));
            self.try_eval(expression) == Ok(true.into())
        });
    }

    pub fn sees(&mut self, text: &str) {
        self.await_true(&format!("document.body.innerText.includes({text:?})"));
        assert_eq!(
            self.eval("document.documentElement.scrollWidth <= document.documentElement.clientWidth"),
            true,
            "{text}"
        );
    }

    pub fn fill(&mut self, name: &str, value: &str) {
        let field = format!("$('[name={name}]').form.elements['{name}']");
        let event = "dispatchEvent(new Event('input', { bubbles: true }))";
        self.eval(&format!("{field}.value = {value:?}, ($('[name={name}]:checked') ?? {field}).{event}"));
    }

    /// Waits for the page that it leads to.
    pub fn follow(&mut self, selector: &str) {
        self.await_true(&format!("$({selector:?}) != null"));
        self.eval(&format!("window.isOld = true, setTimeout(() => $({selector:?}).click())"));
        self.await_new_page();
    }

    pub fn sign_in(&mut self, token: &str) {
        self.fill("token", token);
        self.follow("main button");
    }

    pub fn arrive(&mut self, service: &Service, path: &str) {
        self.visit(&format!("{}{path}", service.url));
        self.sign_in(&service.token);
    }

    /// Moves a real pointer to the element, and there presses (true) and releases (false) its button.
    pub fn point(&mut self, selector: &str, presses: &[bool]) {
        let middle = "((box) => [box.x + box.width / 2, box.y + box.height / 2].map(Math.round))";
        let element = format!("$({selector:?})");
        let place = self.eval(&format!(
            "{element}.scrollIntoView({{ block: 'nearest' }}), {middle}({element}.getBoundingClientRect())"
        ));
        let (x, y) = (&place[0], &place[1]);
        match self {
            Self::Chromium(browser) => {
                browser.call("Input.dispatchMouseEvent", json!({ "type": "mouseMoved", "x": x, "y": y }));
                for kind in
                    presses.iter().map(|&is_down| if is_down { "mousePressed" } else { "mouseReleased" })
                {
                    browser.call(
                        "Input.dispatchMouseEvent",
                        json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 }),
                    );
                }
            }
            Self::Firefox(browser) => {
                let press = |&is_down: &bool| json!({ "type": if is_down { "pointerDown" } else { "pointerUp" }, "button": 0 });
                let actions = [json!({ "type": "pointerMove", "x": x, "y": y })]
                    .into_iter()
                    .chain(presses.iter().map(press));
                let mouse = json!({ "type": "pointer", "id": "mouse", "actions": Vec::from_iter(actions) });
                browser.call("WebDriver:PerformActions", json!({ "actions": [mouse] })).unwrap();
            }
        }
    }

    /// Waits until the page has fetched itself twice more.
    pub fn await_updates(&mut self) {
        let fetched = "performance.getEntriesByName(location.href.split('#')[0], 'resource').length";
        let before = self.eval(fetched).as_u64().unwrap();
        self.await_true(&format!("{fetched} >= {}", before + 2));
    }
}
