//! What Tabula's reports share. Each is one page that needs nothing else.
//!
//! Users' text goes only into elements, escaped, and never into a script or an attribute.

mod chart;

pub(crate) use self::chart::{Across, Line, chart};
use crate::output_file::FileKind;

/// A whole page with this title, which is also its heading.
pub(crate) fn document(title: &str, body: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>{title}</title><style>{}</style>\n<h1>{title}</h1>\n{body}</html>\n",
        include_str!("page.css"),
    )
}

/// The files that hold a [`document`] with this title. `name` completes the words "it is not".
pub(crate) fn document_kind(name: &'static str, title: &'static str) -> FileKind {
    FileKind::new(name, move |head| {
        let text = game_rules::text::decode(head);
        text.starts_with("<!doctype html>") && text.contains(&format!("<title>{title}</title>"))
    })
}

pub(crate) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// A name after a dot in the style of the [`Line`] with this number.
pub(crate) fn label(number: usize, name: &str) -> String {
    format!(r#"<i class="{}"></i>{}"#, chart::style_of(number), escaped(name))
}
