//! A preview or an import, for people.

use medladder_core::question::{Choice, Question};
use medladder_core::view::banks::{
    BankPreview, ColumnRole, FilePreview, ImportPreview, Imported, Repeats,
};

pub fn preview(preview: &ImportPreview) -> Vec<String> {
    let mut lines = Vec::new();
    for file in files(preview) {
        lines.extend(description(file));
        lines.extend(file.first_questions.iter().flat_map(question));
        lines.push(String::new());
    }
    if let Some(bank) = &preview.bank {
        lines.extend(findings(bank));
        lines.push(format!(
            "Would import {}. Nothing was stored.",
            counts(bank)
        ));
    }
    lines
}

pub fn imported(imported: &Imported) -> Vec<String> {
    let mut lines = Vec::from_iter(files(&imported.preview).flat_map(description));
    if let Some(bank) = &imported.preview.bank {
        lines.extend(findings(bank));
        let state = if imported.unchanged {
            "Unchanged: it is still"
        } else {
            "This is"
        };
        lines.push(format!(
            "Imported {}: {}. {state} version {}.",
            imported.name,
            counts(bank),
            imported.version.number
        ));
    }
    lines
}

fn files(preview: &ImportPreview) -> impl Iterator<Item = &FilePreview> {
    [&preview.scored_file].into_iter().chain(&preview.pool_file)
}

fn counts(bank: &BankPreview) -> String {
    format!(
        "{} scored questions and a pool of {}",
        bank.scored, bank.pool
    )
}

fn description(file: &FilePreview) -> Vec<String> {
    let facts = [
        Some(file.format.clone()).filter(|format| !format.is_empty()),
        file.sheet.as_ref().map(|sheet| format!("sheet {sheet:?}")),
        file.benchmark
            .as_ref()
            .map(|name| format!("in the format of {name}")),
        Some(format!("{} rows", file.rows)),
    ];
    let mut lines = vec![format!(
        "{}: {}",
        file.file_name,
        Vec::from_iter(facts.into_iter().flatten()).join(", ")
    )];
    for &role in ColumnRole::ALL {
        let columns = file.columns.iter().filter(|column| column.role == role);
        let names = Vec::from_iter(columns.map(|column| &*column.name));
        let style = file.key_style.filter(|_| role == ColumnRole::Key);
        let style = style.map(|style| format!(" ({style})")).unwrap_or_default();
        if !names.is_empty() {
            lines.push(format!("  {role:<15} {}{style}", names.join(", ")));
        }
    }
    lines.extend(file.notes.iter().map(|note| format!("  Note: {note}")));
    lines
}

fn question(question: &Question) -> Vec<String> {
    let mut lines = vec![String::new()];
    lines.extend(
        question
            .context
            .iter()
            .map(|context| format!("  Context: {context}")),
    );
    lines.push(format!("  {}", question.stem));
    let options = Choice::first(question.options.len()).zip(&question.options);
    lines.extend(options.map(|(letter, text)| format!("    {letter}. {text}")));
    lines.push(format!(
        "  Key: {}. {}",
        question.gold,
        question.options[question.gold.index()]
    ));
    lines
}

fn findings(bank: &BankPreview) -> Vec<String> {
    let mut lines = Vec::new();
    let mut add = |what: &str, of_other: &str, repeats: &Repeats| {
        if repeats.count > 0 {
            lines.push(format!(
                "{what}: {}, of which {} with another key.",
                repeats.count, repeats.conflicting
            ));
        }
        for repeat in &repeats.examples {
            let conflict = if repeat.keys_conflict {
                ", with another key"
            } else {
                ""
            };
            lines.push(format!(
                "  {} repeats {}{of_other}{conflict}: {}",
                repeat.place, repeat.other_place, repeat.stem
            ));
        }
    };
    add(
        "Duplicates among the scored questions",
        "",
        &bank.duplicates,
    );
    add("Duplicates in the pool", "", &bank.pool_duplicates);
    add(
        "Overlap of scored questions with the pool",
        " of the pool",
        &bank.overlap,
    );
    lines.push(format!("Data hash: {}", bank.data_hash));
    lines
}
