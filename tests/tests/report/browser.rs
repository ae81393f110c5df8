//! Drives Chromium and Firefox through WebDriver, on a report that is opened from disk.

use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use datac_tests::{Project, tool};
use serde_json::{Value, json};

pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Browser<'p> {
    project: &'p Project,
    pub name: &'static str,
    driver: Child,
    url: String,
}

/// Runs the test in each browser that is here.
pub fn in_browsers(project: &Project, test: impl Fn(&Browser<'_>)) {
    let mut chromium =
        vec!["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"];
    chromium.extend(["--disable-background-networking", "--disable-component-update"]);
    // Chromium refuses to start as root with its sandbox.
    #[cfg(unix)]
    chromium.extend(
        (std::os::unix::fs::MetadataExt::uid(&project.path(".").metadata().unwrap()) == 0)
            .then_some("--no-sandbox"),
    );
    let browsers = [
        ("chromium", "chromedriver", "goog:chromeOptions", chromium),
        ("firefox-esr", "geckodriver", "moz:firefoxOptions", vec!["-headless"]),
    ];
    for (name, driver, options, args) in browsers {
        if let Some((binary, driver)) = tool(name).zip(tool(driver)) {
            println!("in {name}");
            test(&Browser::start(project, name, &driver, json!({options: {"binary": binary, "args": args}})));
        }
    }
}

fn until(what: &str, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < PATIENCE, "{what} never came");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into()
}

impl<'p> Browser<'p> {
    fn start(project: &'p Project, name: &'static str, driver: &Path, wanted: Value) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut driver = Command::new(driver);
        driver.arg(format!("--port={port}")).stdout(Stdio::null()).stderr(Stdio::null());
        let mut browser =
            Self { project, name, driver: driver.spawn().unwrap(), url: format!("http://127.0.0.1:{port}") };
        until("the driver", || agent().get(format!("{}/status", browser.url)).call().is_ok());
        let session = browser.post("session", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.url += &format!("/session/{}", session["sessionId"].as_str().unwrap());
        browser.post("window/rect", json!({"width": 1280, "height": 900}));
        browser
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        let request = agent().post(format!("{}/{path}", self.url)).content_type("application/json");
        let text = request.send(body.to_string()).unwrap().body_mut().read_to_string().unwrap();
        let answer = serde_json::from_str::<Value>(&text).unwrap()["value"].take();
        assert!(answer["error"].is_null(), "{path} {body}: {answer}");
        answer
    }

    /// The body of a function, which may use `all(selector)` and `one(selector)`.
    #[track_caller]
    pub fn run(&self, script: &str) -> Value {
        let helpers = "const all = (s) => [...document.querySelectorAll(s)], one = (s) => all(s)[0];";
        self.post("execute/sync", json!({"script": format!("{helpers} {script}"), "args": []}))
    }

    /// Waits until the page that the address names is drawn.
    fn settle(&self) -> &Self {
        until("the page", || {
            self.run("return one('main').dataset.hash === location.hash && !one('[aria-busy=true]')") == true
        });
        self
    }

    fn page_url(&self, address: &str) -> String {
        format!("file://{}#{address}", self.project.path("out/report/index.html").display())
    }

    /// Loads the site afresh.
    pub fn visit(&self, address: &str) -> &Self {
        self.post("url", json!({"url": "about:blank"}));
        self.post("url", json!({"url": self.page_url(address)}));
        self.settle()
    }

    #[track_caller]
    pub fn open(&self, address: &str) -> &Self {
        assert_eq!(self.visit(address).texts("[role=alert]"), [""; 0], "at {address}");
        self
    }

    /// In a frame, as no browser's window gets as narrow as a phone.
    pub fn open_on_phone(&self, address: &str) -> &Self {
        let frame = format!("<iframe width=375 height=700 src=\"{}\"></iframe>", self.page_url(address));
        self.project.write("phone.html", frame);
        self.post("url", json!({"url": format!("file://{}", self.project.path("phone.html").display())}));
        self.post("frame", json!({"id": 0}));
        self.settle()
    }

    #[track_caller]
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let words = "it.matches('svg g, svg a') ? [...it.querySelectorAll('text')].map((line) => line.textContent.trim()).join(' ') : it.textContent";
        serde_json::from_value(self.run(&format!("return all({}).map((it) => {words})", json!(selector))))
            .unwrap()
    }

    pub fn text(&self) -> String {
        self.texts("main").concat()
    }

    #[track_caller]
    pub fn click(&self, selector: &str) -> &Self {
        let element = self.post("element", json!({"using": "css selector", "value": selector}));
        self.post(&format!("element/{}/click", element[ELEMENT].as_str().unwrap()), json!({}));
        self.settle()
    }

    pub fn press(&self, keys: &str) -> &Self {
        let strokes =
            keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|it| json!({"type": it, "value": key})));
        self.post(
            "actions",
            json!({"actions": [{"type": "key", "id": "keys", "actions": Vec::from_iter(strokes)}]}),
        );
        self.settle()
    }

    pub fn back(&self) -> &Self {
        self.post("back", json!({}));
        self.settle()
    }

    pub fn address(&self) -> String {
        self.run("return location.hash.slice(1)").as_str().unwrap().to_owned()
    }
}

impl Drop for Browser<'_> {
    fn drop(&mut self) {
        let _ = agent().delete(&self.url).call();
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
