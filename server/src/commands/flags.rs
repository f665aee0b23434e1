//! Flags on questions: importing, listing and ruling in bulk.

use std::path::PathBuf;

use anyhow::Result;
use medladder_core::review::{
    BulkRuling, Consensus, DisputedQuestion, FlagFilter, FlagImport, FlagKind, RulingKind, either,
};
use medladder_runner::Lab;

use crate::terminal::{print_lines, print_row, print_text};

#[derive(clap::Args)]
pub struct Flags {
    #[command(subcommand)]
    action: Action,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Import a table of flags, or Google's relabelling of MedQA
    Import {
        /// The benchmark that the file's rows refer to
        bank: String,
        file: PathBuf,
        /// The name to list the flags under [default: the file's]
        #[arg(long, value_name = "NAME")]
        source: Option<String>,
        /// Who made the flags, and under which licence
        #[arg(long, value_name = "TEXT")]
        credit: Option<String>,
        /// For the relabelling: unanimous or majority
        #[arg(long, default_value_t)]
        consensus: Consensus,
    },
    /// List the questions with an open flag
    List(Filter),
    /// Rule on all the questions that an imported source flags
    #[command(mut_arg("source", |source| source.required(true)))]
    Rule {
        /// exclude, dismiss, or rekey to the proposed keys
        ruling: RulingKind,
        #[command(flatten)]
        filter: Filter,
        /// The reason, for the history
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
}

#[derive(clap::Args)]
struct Filter {
    /// Take the questions that have a ruling instead
    #[arg(long)]
    ruled: bool,
    /// Only flags imported under this name
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// Only miskeyed, ambiguous or incomplete
    #[arg(long)]
    kind: Option<FlagKind>,
}

impl From<Filter> for FlagFilter {
    fn from(
        Filter {
            ruled,
            source,
            kind,
        }: Filter,
    ) -> Self {
        Self {
            ruled,
            source,
            kind,
        }
    }
}

pub async fn flags(lab: &Lab, Flags { action, json }: Flags) -> Result<()> {
    let (value, lines) = match action {
        Action::Import {
            bank,
            file,
            source,
            credit,
            consensus,
        } => {
            let settings = FlagImport {
                bank,
                source,
                credit,
                consensus,
            };
            let imported = lab.import_flags(file, settings).await?;
            let lines = [imported.summary()]
                .into_iter()
                .chain(imported.source.credit.clone());
            (serde_json::to_value(imported)?, lines.collect())
        }
        Action::List(filter) => {
            let questions = all_pages(lab, filter.into()).await?;
            if !json {
                return Ok(print_questions(&questions)?);
            }
            (serde_json::to_value(&questions)?, Vec::new())
        }
        Action::Rule {
            ruling,
            filter,
            note,
        } => {
            let bulk = BulkRuling {
                filter: filter.into(),
                kind: ruling,
                note: note.unwrap_or_default(),
            };
            let ruled = lab.rule_in_bulk(bulk).await?;
            (serde_json::to_value(&ruled)?, vec![ruled.summary()])
        }
    };
    match json {
        true => print_text(&value.to_string())?,
        false => print_lines(lines)?,
    }
    Ok(())
}

async fn all_pages(lab: &Lab, filter: FlagFilter) -> Result<Vec<DisputedQuestion>> {
    let mut questions = Vec::new();
    for page in 1.. {
        let list = lab.flags(filter.clone(), page).await?.questions;
        questions.extend(list.items);
        if page >= list.pages {
            break;
        }
    }
    Ok(questions)
}

/// A line for each question, then the credits.
fn print_questions(questions: &[DisputedQuestion]) -> std::io::Result<()> {
    for DisputedQuestion {
        bank,
        question,
        dispute,
    } in questions
    {
        let flags = dispute
            .flags
            .iter()
            .map(|flag| format!("{} {}", flag.kind, either(&flag.keys)));
        let flags = Vec::from_iter(flags.map(|flag| flag.trim_end().to_owned())).join(", ");
        let ruling = dispute.rulings.last().map(|ruling| ruling.describe());
        print_row(&[
            bank.clone(),
            question.row.to_string(),
            flags,
            ruling.unwrap_or_default(),
        ])?;
    }
    let flags = questions.iter().flat_map(|listed| &listed.dispute.flags);
    let credits =
        std::collections::BTreeSet::from_iter(flags.filter_map(|flag| flag.credit.clone()));
    print_lines(credits)
}
