//! Serves a site on the loopback address, from memory. No request can reach the disk.

use std::net::Ipv4Addr;

use anyhow::{Result, anyhow};
use tiny_http::{Header, Method, Request, Response, Server, StatusCode};
use xxhash_rust::xxh3::xxh3_64;

use super::site::{INDEX, Site};
use crate::output::{log, print};

/// A browser opens up to six connections, and a slow one must not hold up the others.
const THREADS: usize = 6;

/// Serves until the process is ended.
pub(super) fn serve(site: &Site, port: u16) -> Result<()> {
    let server = Server::http((Ipv4Addr::LOCALHOST, port))
        .map_err(|error| anyhow!("cannot listen on port {port}: {error}; choose another with --port"))?;
    print(format!("http://{}/", server.server_addr()))?;
    log("Open that address in a browser. Ctrl-C ends the server.");
    std::thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                for request in server.incoming_requests() {
                    let response = answer(site, &request);
                    // A browser may close its connection at any time.
                    request.respond(response).ok();
                }
            });
        }
    });
    Ok(())
}

fn answer<'a>(site: &'a Site, request: &Request) -> Response<&'a [u8]> {
    // Another site could point its own name at the loopback address, and then read the models.
    let host = header_of(request, "Host").and_then(|host| host.split(':').next());
    if !matches!(host, Some("127.0.0.1" | "localhost")) {
        return response(403, "text/plain", b"This server answers only as 127.0.0.1 or localhost.\n");
    }
    if !matches!(request.method(), Method::Get | Method::Head) {
        return response(405, "text/plain", b"This server only gives out files.\n");
    }
    let path = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
    let name = if path.is_empty() { INDEX } else { path };
    let Some(contents) = site.files.get(name) else { return response(404, "text/plain", b"There is no such file.\n") };

    let tag = format!("\"{:016x}\"", xxh3_64(contents));
    let is_unchanged = header_of(request, "If-None-Match") == Some(&tag);
    let (status, body) = if is_unchanged { (304, &[][..]) } else { (200, &contents[..]) };
    response(status, media_type(name), body).with_header(header("ETag", &tag))
}

fn response<'a>(status: u16, media_type: &str, body: &'a [u8]) -> Response<&'a [u8]> {
    let headers = vec![
        header("Content-Type", media_type),
        header("Cache-Control", "no-cache"),
        header("X-Content-Type-Options", "nosniff"),
    ];
    Response::new(StatusCode(status), headers, body, Some(body.len()), None).with_chunked_threshold(usize::MAX)
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("the server's own headers are ASCII")
}

fn header_of<'a>(request: &'a Request, name: &'static str) -> Option<&'a str> {
    let found = request.headers().iter().find(|header| header.field.equiv(name));
    found.map(|header| header.value.as_str())
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("txt") => "text/plain; charset=utf-8",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("json") => "application/json",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    }
}
