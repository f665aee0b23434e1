//! From a user's files and settings to a bank.

use std::path::{Path, PathBuf};

use medladder_core::bank::{Bank, Family};
use medladder_core::view::banks::{BankPreview, ImportPreview, ImportSettings, PoolSource};

use crate::error::BankError;
use crate::reader::{Part, Role};
use crate::repeats::Fingerprints;
use crate::source::{Opener, Source};
use crate::{pubmedqa, split};

/// Each is a file, or the folder of PubMedQA or MMLU.
pub struct Files {
    pub scored: PathBuf,
    pub pool: Option<PathBuf>,
}

pub struct Examined {
    pub preview: ImportPreview,
    /// There if the preview has one.
    pub bank: Option<Bank>,
}

/// Reads all of the files. If the settings take the pool from another bank, `lender` has it as its pool.
pub fn examine(files: &Files, settings: &ImportSettings, lender: Option<Bank>) -> Examined {
    let (mut preview, parts) = read(files, settings, lender.as_ref().map(|lender| lender.family));
    let Some((scored, mut pool)) = parts else {
        return Examined {
            preview,
            bank: None,
        };
    };
    let mut credits = Vec::from_iter(
        settings
            .credit
            .as_deref()
            .map(str::trim)
            .filter(|credit| !credit.is_empty())
            .map(String::from),
    );
    credits.extend(credits_of(&scored, &pool));
    if let Some(lender) = lender {
        pool.questions = lender.pool;
        credits.extend(lender.credit.filter(|credit| !credits.contains(credit)));
    }
    let (of_scored, of_pool) = (Fingerprints::of(&scored), Fingerprints::of(&pool));
    let repeats = [
        (&of_scored, &of_scored),
        (&of_pool, &of_pool),
        (&of_scored, &of_pool),
    ];
    let [duplicates, pool_duplicates, overlap] =
        repeats.map(|(these, those)| these.repeating(those));
    let bank = Bank {
        credit: joined(credits),
        ..bank(scored, pool)
    };
    preview.bank = Some(BankPreview {
        family: bank.family,
        credit: bank.credit.clone(),
        data_hash: bank.data_hash(),
        scored: bank.scored.len() as u32,
        pool: bank.pool.len() as u32,
        duplicates,
        pool_duplicates,
        overlap,
    });
    Examined {
        preview,
        bank: Some(bank),
    }
}

/// Reads files that need no settings.
pub fn import(scored: &Path, pool: Option<&Path>) -> Result<Bank, BankError> {
    let files = Files {
        scored: scored.to_owned(),
        pool: pool.map(Path::to_owned),
    };
    let (preview, parts) = read(&files, &ImportSettings::default(), None);
    let (scored, pool) = parts
        .ok_or_else(|| BankError::Refused(preview.obstacles(|answer, _| answer.label.clone())))?;
    Ok(bank(scored, pool))
}

pub(crate) fn bank(scored: Part, pool: Part) -> Bank {
    Bank {
        family: scored.family(),
        credit: joined(credits_of(&scored, &pool)),
        scored: scored.questions,
        pool: pool.questions,
    }
}

fn credits_of(scored: &Part, pool: &Part) -> Vec<String> {
    let mut credits = Vec::from_iter(
        [scored, pool]
            .iter()
            .filter_map(|part| Some(part.benchmark?.credit().to_owned())),
    );
    credits.dedup();
    credits
}

fn joined(credits: Vec<String>) -> Option<String> {
    (!credits.is_empty()).then(|| credits.join(" "))
}

/// The scored questions and the pool, unless the preview says why not.
fn read(
    files: &Files,
    settings: &ImportSettings,
    lender: Option<Family>,
) -> (ImportPreview, Option<(Part, Part)>) {
    let test_list = files
        .pool
        .as_deref()
        .filter(|pool| pool.ends_with(pubmedqa::TEST_LIST));
    let opener = |role, settings| Opener {
        role,
        settings,
        test_list,
    };
    let (scored_file, scored) = opener(Role::Scored, &settings.scored_file).open(&files.scored);
    let is_split_by_list =
        test_list.is_some() && scored_file.benchmark.as_deref() == Some("PubMedQA");
    let pool_path = files
        .pool
        .as_deref()
        .filter(|_| settings.pool == PoolSource::Files && !is_split_by_list);
    let (pool_file, pool) = pool_path
        .map(|path| opener(Role::Pool, &settings.pool_file).open(path))
        .unzip();
    let mut preview = ImportPreview {
        scored_file,
        pool_file,
        problems: Vec::new(),
        bank: None,
    };
    let (Some(scored), None | Some(Some(_))) = (scored, &pool) else {
        return (preview, None);
    };
    let parts = with_pool(scored, pool.flatten(), &settings.pool, lender);
    let parts = parts.map_err(|problem| preview.problems.push(problem)).ok();
    (preview, parts)
}

fn with_pool(
    mut scored: Source,
    file: Option<Source>,
    source: &PoolSource,
    lender: Option<Family>,
) -> Result<(Part, Part), String> {
    let has_abstracts = |family| family == Family::PubMedQa;
    let pool_family = file.as_ref().map(|file| file.part.family()).or(lender);
    if pool_family
        .is_some_and(|family| has_abstracts(family) != has_abstracts(scored.part.family()))
    {
        return Err(
            "PubMedQA's yes-or-no questions on abstracts and exam questions cannot be examples \
                    for each other. Choose a pool of the scored kind."
                .to_owned(),
        );
    }
    let pool = match (source, file) {
        (PoolSource::Files, Some(file)) => file.part,
        (PoolSource::Files, None) => scored.take_own_pool().map_err(|fault| {
            format!("The benchmark's own pool cannot be read: {}.", fault.cause)
        })?,
        (&PoolSource::Split { percent, seed }, _) => {
            let (kept, pool) =
                split::split(std::mem::take(&mut scored.part.questions), percent, seed)?;
            scored.part.questions = kept;
            scored.part.with(pool)
        }
        (PoolSource::Bank { .. } | PoolSource::None, _) => Part::default(),
    };
    Ok((scored.part, pool))
}
