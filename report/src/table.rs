//! One table, in three notations.

use comfy_table::{CellAlignment, presets};
use medladder_core::terminal::{escape_line, is_control_character};
use serde::Serialize;

#[derive(Serialize)]
pub struct Table<Heading = &'static str> {
    pub caption: String,
    pub header: Vec<Heading>,
    /// The first cell names the row, and the others are numbers.
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

impl<Heading: AsRef<str>> Table<Heading> {
    /// Escapes control characters, so that no cell can add a row.
    pub fn text(&self) -> String {
        let escape_all =
            |texts: &[String]| Vec::from_iter(texts.iter().map(|text| escape_line(text)));
        let mut table = comfy_table::Table::new();
        table
            .load_style(presets::NOTHING)
            .set_header(
                self.header
                    .iter()
                    .map(|heading| escape_line(heading.as_ref())),
            )
            .add_rows(self.rows.iter().map(|row| escape_all(row)));
        table
            .column_iter_mut()
            .skip(1)
            .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        [
            vec![escape_line(&self.caption), table.trim_fmt()],
            escape_all(&self.notes),
        ]
        .concat()
        .join("\n")
            + "\n"
    }

    pub fn markdown(&self) -> String {
        let lines = self
            .lines(escape_markdown, " | ")
            .map(|line| format!("| {line} |\n"));
        let mut lines: Vec<String> = lines.collect();
        lines.insert(
            1,
            format!("|---|{}\n", "---:|".repeat(self.header.len() - 1)),
        );
        let notes: String = self
            .notes
            .iter()
            .map(|note| format!("\n{}\n", escape_markdown(note)))
            .collect();
        format!(
            "{}\n\n{}{notes}",
            escape_markdown(&self.caption),
            lines.concat()
        )
    }

    /// Needs no package.
    pub fn latex(&self) -> String {
        let mut lines: Vec<String> = self
            .lines(escape_latex, " & ")
            .map(|line| format!("{line} \\\\\n"))
            .collect();
        lines.insert(1, "\\hline\n".to_owned());
        let caption = escape_latex(
            &[std::slice::from_ref(&self.caption), &self.notes]
                .concat()
                .join(" "),
        );
        let (columns, body) = ("r".repeat(self.header.len() - 1), lines.concat());
        format!(
            "\\begin{{table}}\n\\centering\\footnotesize\n\\caption{{{caption}}}\n\\begin{{tabular}}{{l{columns}}}\n\\hline\n{body}\\hline\n\\end{{tabular}}\n\\end{{table}}\n"
        )
    }

    /// The header, then the rows.
    fn lines(&self, escape: fn(&str) -> String, between: &str) -> impl Iterator<Item = String> {
        let header = Vec::from_iter(self.header.iter().map(|name| escape(name.as_ref())));
        let rows = self
            .rows
            .iter()
            .map(move |row| Vec::from_iter(row.iter().map(|cell| escape(cell))));
        [header]
            .into_iter()
            .chain(rows)
            .map(move |cells| cells.join(between))
    }
}

fn escape_markdown(text: &str) -> String {
    let escape = |character: char| match character {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '#' | '~' | '$' => {
            format!("\\{character}")
        }
        _ if is_control_character(character) => " ".to_owned(),
        _ => character.to_string(),
    };
    text.chars().map(escape).collect()
}

fn escape_latex(text: &str) -> String {
    let escape = |character: char| match character {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{character}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '<' | '>' | '|' => format!("${character}$"),
        '−' => "$-$".to_owned(),
        '–' => "--".to_owned(),
        // At the start of a row, these would be taken for options of the line break before it.
        '[' | ']' | '*' => format!("{{{character}}}"),
        _ if is_control_character(character) => " ".to_owned(),
        _ => character.to_string(),
    };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table() -> Table {
        let rows = vec![vec!["[a]_|<b>\n\\input{x}".to_owned(), "−5.0%".to_owned()]];
        Table {
            caption: "A & B".to_owned(),
            header: vec!["Strategy", "Gain"],
            rows,
            notes: vec!["#1".to_owned()],
        }
    }

    #[test]
    fn names_stay_text_in_markdown() {
        assert_eq!(
            table().markdown(),
            "A \\& B\n\n| Strategy | Gain |\n|---|---:|\n| \\[a\\]\\_\\|\\<b\\> \\\\input{x} | −5.0% |\n\n\\#1\n"
        );
    }

    #[test]
    fn names_stay_text_in_latex() {
        let latex = table().latex();
        assert!(
            latex.contains("\\caption{A \\& B \\#1}\n\\begin{tabular}{lr}"),
            "{latex}"
        );
        assert!(
            latex.contains(
                "\n{[}a{]}\\_$|$$<$b$>$ \\textbackslash{}input\\{x\\} & $-$5.0\\% \\\\\n"
            ),
            "{latex}"
        );
    }
}
