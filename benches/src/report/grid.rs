//! Cells in columns, for Markdown or a terminal.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Markdown,
    Terminal,
}

/// Text that stays text in Markdown.
pub(super) fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '|' | '`' | '*' | '[' | ']' => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

pub(super) fn figure(column: &str, number: f64) -> String {
    match number.abs() {
        _ if column.contains("share") => format!("{:.1}%", 100.0 * number),
        _ if column == "speedup" => format!("{number:.2}x"),
        0.0 => "0".to_owned(),
        size if size >= 1000.0 && number > 0.0 => indicatif::HumanCount(number.round() as u64).to_string(),
        size => format!("{number:.*}", (2.0 - size.log10().floor()).clamp(0.0, 8.0) as usize),
    }
}

pub(super) fn grid(headings: &[String], rows: &[Vec<String>], style: Style) -> String {
    let clean = |cell: &String| {
        let cell = cell.replace(char::is_control, " ");
        if style == Style::Markdown { escaped(&cell) } else { cell }
    };
    let filled: Vec<usize> =
        (0..headings.len()).filter(|&column| rows.iter().any(|row| !row[column].is_empty())).collect();
    let mut lines: Vec<Vec<String>> = [headings]
        .into_iter()
        .chain(rows.iter().map(Vec::as_slice))
        .map(|row| filled.iter().map(|&column| clean(&row[column])).collect())
        .collect();
    let widths: Vec<usize> = (0..filled.len())
        .map(|column| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0).clamp(3, 300))
        .collect();
    lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let line = |cells: &Vec<String>| {
        let cells: Vec<String> = cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:>width$}")).collect();
        if style == Style::Markdown { format!("| {} |\n", cells.join(" | ")) } else { cells.join("  ") + "\n" }
    };
    lines.iter().map(line).collect()
}
