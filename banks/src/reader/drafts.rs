//! The good rows of a file, on their way to being its questions.

use std::collections::BTreeMap;

use medladder_core::question::Question;
use medladder_core::view::banks::{ColumnRole, FilePreview, FileSettings, KeyStyle};

use super::columns::Columns;
use super::keys::{KeyColumn, Keys};
use super::row::Draft;
use super::{Part, QUESTIONS_SHOWN, Shape, checks, spellings};
use crate::error::{Fault, Place};

#[derive(Default)]
pub struct Drafts {
    questions: Vec<Question>,
    places: Vec<Place>,
    percent_signs: Vec<bool>,
    /// By the position of their column.
    keys: BTreeMap<usize, Vec<String>>,
}

impl Drafts {
    pub fn push(&mut self, mut draft: Draft, place: Place) {
        let row = self.questions.len();
        for (column, key) in draft.keys {
            let keys = self.keys.entry(column).or_default();
            keys.resize(row, String::new());
            keys.push(key);
        }
        draft.question.row = row as u32;
        self.questions.push(draft.question);
        self.places.push(place);
        self.percent_signs.push(draft.has_percent_sign);
    }

    pub fn finish(
        mut self,
        columns: &Columns,
        settings: &FileSettings,
        preview: &mut FilePreview,
        faults: &mut Vec<Fault>,
    ) -> Option<Part> {
        if self.questions.is_empty() || self.keys.is_empty() {
            return None;
        }
        if columns.shape.is_none() {
            // How many options there are comes first, since it is evidence on the keys.
            if let Some(open) = checks::placeholders(&self.questions, &self.places, settings) {
                preview.open_questions.push(open);
                return None;
            }
            preview
                .notes
                .extend(checks::remove_option_labels(&mut self.questions));
        }
        match checks::scale_percentages(
            &mut self.questions,
            &self.percent_signs,
            &self.places,
            settings,
        ) {
            Ok(note) => preview.notes.extend(note),
            Err(open) => preview.open_questions.push(open),
        }
        preview.notes.extend(spellings::unify(&mut self.questions));
        self.settle_keys(columns, settings, preview, faults)?;
        if let Some(column) = columns
            .with_role(ColumnRole::Context)
            .next()
            .filter(|_| columns.shape != Some(Shape::PubMedQa))
        {
            preview.open_questions.extend(checks::revealing_context(
                &self.questions,
                column,
                settings,
            ));
        }
        preview
            .notes
            .extend(checks::oddities(&self.questions, &self.places));
        preview.first_questions = self
            .questions
            .iter()
            .take(QUESTIONS_SHOWN)
            .cloned()
            .collect();
        Some(Part {
            benchmark: columns.benchmark(),
            questions: self.questions,
            places: self.places,
        })
    }

    /// Gives each question its key, and drops those that have none.
    fn settle_keys(
        &mut self,
        columns: &Columns,
        settings: &FileSettings,
        preview: &mut FilePreview,
        faults: &mut Vec<Fault>,
    ) -> Option<()> {
        let key_column = |(at, mut written): (usize, Vec<String>)| {
            let column = &columns.all[at];
            written.resize(self.questions.len(), String::new());
            let styles = columns
                .shape
                .map_or(KeyStyle::ALL, |shape| shape.key_styles(&column.spelling));
            KeyColumn {
                name: column.name.to_string(),
                styles,
                written,
            }
        };
        let keys = Keys {
            columns: &Vec::from_iter(std::mem::take(&mut self.keys).into_iter().map(key_column)),
            questions: &self.questions,
            places: &self.places,
            settings,
            trusts_explanations: columns.shape == Some(Shape::MedMcqa),
        };
        let (style, keys) = keys
            .settle()
            .map_err(|open| preview.open_questions.push(open))
            .ok()?;
        preview.key_style = Some(style);
        let mut has_key = keys.iter().map(Result::is_ok);
        self.places.retain(|_| has_key.next() == Some(true));
        let mut keys = keys.into_iter();
        self.questions.retain_mut(|question| {
            let key = keys.next().expect("there is one for each question");
            key.map(|key| question.gold = key)
                .map_err(|fault| faults.push(fault))
                .is_ok()
        });
        Some(())
    }
}
