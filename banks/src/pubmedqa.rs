//! PubMedQA's split, which is a list of PMIDs in a file of its own.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use medladder_core::question::Question;
use medladder_core::view::banks::{FilePreview, FileSettings};

use crate::error::Fault;
use crate::reader::Part;
use crate::table;

pub const TEST_LIST: &str = "test_ground_truth.json";
const AUTHORS_FILE: &str = "ori_pqal.json";
const HUB_FOLDER: &str = "pqa_labeled";

/// The decision for each PMID of the test set.
pub type TestList = BTreeMap<String, String>;

pub struct Split {
    pub listed: Part,
    pub others: Part,
}

/// The file of questions in a folder, in a copy of the authors' repository, or in one of the hub's.
pub fn questions_in(folder: &Path) -> Result<Option<PathBuf>, Fault> {
    let authors = [
        folder.join(AUTHORS_FILE),
        folder.join("data").join(AUTHORS_FILE),
    ];
    if let Some(file) = authors.into_iter().find(|file| file.is_file()) {
        return Ok(Some(file));
    }
    let mut files = table::entries_in(&folder.join(HUB_FOLDER))?;
    if folder.join(TEST_LIST).is_file() || folder.ends_with(HUB_FOLDER) {
        files.extend(table::entries_in(folder)?);
    }
    files.retain(|file| table::data_file_stem(file).is_some() && !file.ends_with(TEST_LIST));
    if files.len() > 1 {
        let cause = "several files here could hold PubMedQA's questions; name the one to use";
        return Err(Fault::new(cause));
    }
    Ok(files.pop())
}

pub fn list_beside(file: &Path) -> Option<PathBuf> {
    let folder = file.parent()?;
    let above = folder.parent().filter(|_| folder.ends_with(HUB_FOLDER));
    let lists = [Some(folder), above].into_iter().flatten();
    lists
        .map(|folder| folder.join(TEST_LIST))
        .find(|list| list.is_file())
}

pub fn split_by_file(part: Part, list: Option<&Path>) -> Result<Split, Fault> {
    let list_file = list.ok_or_else(|| {
        Fault::new(format!(
            "PubMedQA is scored on the questions listed in {TEST_LIST}; put that file beside this one, \
             or give it as the pool's file (it is under data/ in github.com/pubmedqa/pubmedqa)"
        ))
    })?;
    let mut list = TestList::new();
    let read = table::read(
        list_file,
        &FileSettings::default(),
        &mut FilePreview::default(),
        &mut |record| {
            let fields = record?.fields.into_iter();
            list.extend(fields.map(|(pmid, decision)| {
                (pmid.trim().to_owned(), decision.text().trim().to_owned())
            }));
            Ok(())
        },
    );
    read.map_err(|fault| fault.in_file(list_file))?;
    split(part, list)
}

/// Every listed question must be there once, with the listed decision.
pub fn split(mut part: Part, mut list: TestList) -> Result<Split, Fault> {
    let (mut listed, mut others) = (Vec::new(), Vec::new());
    let mut seen = HashSet::new();
    for question in std::mem::take(&mut part.questions) {
        let Some(pmid) = question.source_id.clone() else {
            return Err(Fault::new(format!(
                "question {} has no PMID",
                question.row + 1
            )));
        };
        match list.remove(pmid.trim()) {
            Some(decision) => listed.push(confirmed(question, &pmid, &decision)?),
            None => others.push(question),
        }
        if let Some(pmid) = seen.replace(pmid) {
            return Err(Fault::new(format!("PMID {pmid} is there twice")));
        }
    }
    if let Some(pmid) = list.keys().next() {
        return Err(Fault::new(format!(
            "it lacks {} of the questions in {TEST_LIST}, such as PMID {pmid}; \
             use the whole file, or shorten the list to match",
            list.len()
        )));
    }
    if listed.is_empty() {
        return Err(Fault::new(format!("{TEST_LIST} lists no question")));
    }
    let [listed, others] = [listed, others].map(|questions| part.with(questions));
    Ok(Split { listed, others })
}

fn confirmed(question: Question, pmid: &str, listed: &str) -> Result<Question, Fault> {
    let own = &question.options[question.gold.index()];
    if !own.eq_ignore_ascii_case(listed) {
        let cause =
            format!("the decision for PMID {pmid} is {own:?} here and {listed:?} in {TEST_LIST}");
        return Err(Fault::new(cause));
    }
    Ok(question)
}
