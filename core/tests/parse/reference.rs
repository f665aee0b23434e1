//! Real replies, and real options.

use std::path::Path;

use medladder_core::parse::read_answer;
use medladder_core::question::Choice;
use serde::Deserialize;
use serde::de::DeserializeOwned;

fn shared_rows<T: DeserializeOwned>(name: &str) -> Option<Vec<T>> {
    let Some(shared) = std::env::var_os("MEDLADDER_SHARED") else {
        println!("skipped: MEDLADDER_SHARED is not set");
        return None;
    };
    let text = std::fs::read_to_string(Path::new(&shared).join(name)).unwrap();
    Some(
        text.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect(),
    )
}

#[test]
fn real_replies_are_read_as_labelled() {
    #[derive(Deserialize)]
    struct Row {
        options: Vec<String>,
        text: String,
        chosen: Option<Choice>,
    }
    let Some(rows) = shared_rows::<Row>("reference/answers.jsonl") else {
        return;
    };
    let (mut agreeing, mut wrong) = (0, 0);
    for row in &rows {
        let read = read_answer(&row.text, &row.options).map(|reading| reading.choice);
        agreeing += usize::from(read == row.chosen);
        wrong += usize::from(read.is_some() && read != row.chosen);
    }
    println!(
        "of {}, {agreeing} agree and {wrong} are wrong letters",
        rows.len()
    );
    assert!(agreeing * 300 >= rows.len() * 299 && agreeing > 0);
    assert_eq!(wrong, 0);
}

/// An option that is unreadable in the examples' own form would always score as wrong.
#[test]
fn every_real_option_is_read_in_the_examples_form() {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Row {
        Listed {
            options: Vec<String>,
        },
        Lettered {
            options: std::collections::BTreeMap<char, String>,
        },
        Columns {
            opa: String,
            opb: String,
            opc: String,
            opd: String,
        },
    }
    let files = [
        "data/medqa/phrases_no_exclude_test.jsonl",
        "data/medmcqa/dev.json",
        "data/mmlu_pro/health_test_rebuilt.jsonl",
    ];
    let mut misread = Vec::new();
    for row in files.into_iter().filter_map(shared_rows::<Row>).flatten() {
        let options = match row {
            Row::Listed { options } => options,
            Row::Lettered { options } => options.into_values().collect(),
            Row::Columns { opa, opb, opc, opd } => vec![opa, opb, opc, opd],
        };
        for (choice, text) in Choice::first(options.len()).zip(&options) {
            for reply in [
                format!(" {choice}. {text}"),
                format!("It fits.\nAnswer: {choice}. {text}"),
            ] {
                let read = read_answer(&reply, &options).map(|reading| reading.choice);
                if read != Some(choice) {
                    misread.push(format!("{reply:?} was read as {read:?} of {options:?}"));
                }
            }
        }
    }
    assert!(misread.is_empty(), "\n{}", misread.join("\n"));
}
