//! The server and the static files of `tabula web`. The page itself has tests in a browser, in `crates/web/page`.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::Value;
use system_tests::{Sandbox, assert_contains, assert_lacks, count, number, text};

/// A sandbox whose page is a single file, so that no WebAssembly has to be built.
fn with_small_page() -> Sandbox {
    let sandbox = Sandbox::new().with(&[("TABULA_WEB", "page")]);
    fs::create_dir(sandbox.path("page")).unwrap();
    sandbox.write("page/index.html", "the page");
    sandbox
}

fn listed(sandbox: &Sandbox) -> Vec<Value> {
    serde_json::from_slice(&sandbox.read("site/tabula-models.json")).unwrap()
}

#[test]
fn server_gives_out_only_the_page_and_the_models_named() {
    let sandbox = with_small_page();
    sandbox.write("secret.txt", "a secret");
    let server = sandbox.start("web go --port 0");
    server.await_log("Ctrl-C");
    let log = server.log();
    let address = log.split("http://").nth(1).unwrap().trim_end().trim_end_matches('/');
    assert!(address.starts_with("127.0.0.1:"), "{address}");

    let ask = |request: &str, host: &str| {
        let mut connection = TcpStream::connect(address).unwrap();
        write!(connection, "{request} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        let mut answer = String::new();
        connection.read_to_string(&mut answer).unwrap();
        answer
    };
    assert_contains(&ask("GET /", address), "the page");
    let models = ask("GET /tabula-models.json", "localhost");
    assert_contains(&models, r#""game":"go""#);
    assert_lacks(&models, "chess");
    for path in ["/secret.txt", "/../secret.txt", "/%2e%2e/secret.txt", "/page/index.html"] {
        assert_contains(&ask(&format!("GET {path}"), address), "HTTP/1.1 404");
    }
    assert_contains(&ask("GET /", "elsewhere.example"), "HTTP/1.1 403");
    assert_contains(&ask("DELETE /", address), "HTTP/1.1 405");

    let port = address.split(':').nth(1).unwrap();
    sandbox.refused(&format!("web go --port {port}"), 1, "choose another with --port");
}

#[test]
fn only_models_that_the_metrics_have_seen_get_a_time() {
    let sandbox = with_small_page();
    sandbox.copy_fixture_run("connect-four", "old");
    let before = sandbox.status("old");
    sandbox.ok("train --run old --iterations 1 --games-per-iter 8 --set strength.games=0 --set strength.final_games=0");
    sandbox.ok("web old --out site");

    let is_old = |model: &Value| count(&model["version"]) <= count(&before["model_version"]);
    let (old, new): (Vec<_>, Vec<_>) = listed(&sandbox).into_iter().partition(is_old);
    assert!(!old.is_empty() && old.iter().all(|model| model["seconds"].is_null()), "{old:?}");
    assert!(number(&new[0]["seconds"]) > 0.0);
}

#[test]
fn site_is_replaced_whole_and_other_files_are_left_alone() {
    let sandbox = with_small_page();
    sandbox.ok("web --out site");
    assert_eq!(listed(&sandbox).len(), 5);

    sandbox.write("site/CNAME", "mine");
    sandbox.copy_fixture_run("chess", "old");
    sandbox.ok(&format!("web {} --out site --models 1", sandbox.path("old").display()));
    let [model] = &listed(&sandbox)[..] else { panic!("one model is listed") };
    assert_eq!((text(&model["game"]), text(&model["name"])), ("chess", "old"));
    sandbox.ok(&format!("inspect site/{}", text(&model["file"])));
    assert_eq!(fs::read_dir(sandbox.path("site")).unwrap().count(), 4);

    sandbox.refused("web --out page", 2, "index.html is not Tabula's");
    sandbox.refused("web page/index.html --out site", 1, "not a Tabula file");
    sandbox.with(&[("TABULA_WEB", "old")]).refused("web --out site", 1, "does not hold the page");
}
