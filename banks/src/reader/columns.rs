//! A file's columns, and the role of each.

use std::collections::HashMap;
use std::rc::Rc;

use medladder_core::limits::MAX_COLUMNS;
use medladder_core::question::Choice;
use medladder_core::view::banks::{ColumnPreview, ColumnRole, FileSettings};

use super::names::{self, chosen_role, option_label, recognised_role, spelling};
use super::shape::Shape;
use crate::error::{Fault, shortened};
use crate::table::{self, Cell, Record};

const SAMPLES: usize = 3;
const MAX_KEY_COLUMNS: usize = 3;

pub struct Column {
    pub name: Rc<str>,
    pub spelling: String,
    pub role: ColumnRole,
    /// The role that the settings give it.
    pub chosen: Option<ColumnRole>,
    /// The role that the file suggests. The lowest rank wins a role that takes one column.
    suggested: (ColumnRole, usize),
    samples: Vec<String>,
}

pub struct Columns<'a> {
    settings: &'a FileSettings,
    pub shape: Option<Shape>,
    pub all: Vec<Column>,
    /// The positions of the columns that hold one option each, in the options' order.
    pub options: Vec<usize>,
    positions: HashMap<Rc<str>, usize>,
}

impl<'a> Columns<'a> {
    pub fn new(
        first: &[Record],
        shape: Option<Shape>,
        settings: &'a FileSettings,
    ) -> Result<Self, Fault> {
        let mut columns = Self {
            settings,
            shape,
            all: Vec::new(),
            options: Vec::new(),
            positions: HashMap::new(),
        };
        let mut holds_letters = Vec::new();
        for (name, cell) in first.iter().flat_map(|record| &record.fields) {
            let at = columns.position(name)?;
            holds_letters.resize(columns.all.len(), None);
            if !cell.is_blank() {
                *holds_letters[at].get_or_insert(true) &=
                    cell.text().trim().parse::<Choice>().is_ok();
            }
        }
        // As a tag, a `revised_key` would go unheeded. As a key, it must agree or be set aside.
        for (column, holds_letters) in columns.all.iter_mut().zip(holds_letters) {
            if column.suggested.0 == ColumnRole::Tag
                && holds_letters == Some(true)
                && names::hints_at_key(&column.spelling)
            {
                column.suggested.0 = ColumnRole::Key;
            }
        }
        columns.assign();
        Ok(columns)
    }

    /// In JSON, any record may bring a new column.
    fn position(&mut self, name: &Rc<str>) -> Result<usize, Fault> {
        if let Some(&at) = self.positions.get(name) {
            return Ok(at);
        }
        if self.positions.len() == MAX_COLUMNS {
            return Err(Fault::new(table::too_many_columns()));
        }
        let spelling = spelling(name);
        let at = self
            .all
            .iter()
            .position(|column| column.spelling == spelling)
            .unwrap_or(self.all.len());
        if at == self.all.len() {
            let preset = self
                .shape
                .and_then(|shape| shape.role(&spelling))
                .map(|role| (role, 0));
            // What pandas and R write first is their row number.
            let is_index = ["", "unnamed_0", "index_level_0"].contains(&&*spelling);
            let other = (
                if is_index {
                    ColumnRole::Ignore
                } else {
                    ColumnRole::Tag
                },
                0,
            );
            let recognised = recognised_role(&spelling).map(|(role, rank)| (role, rank + 1));
            self.all.push(Column {
                name: name.clone(),
                role: ColumnRole::Tag,
                chosen: chosen_role(self.settings, &spelling),
                suggested: preset.or(recognised).unwrap_or(other),
                samples: Vec::new(),
                spelling,
            });
            self.assign();
        }
        self.positions.insert(name.clone(), at);
        Ok(at)
    }

    fn assign(&mut self) {
        let roles = Vec::from_iter(self.all.iter().map(|column| self.role_of(column)));
        for (column, role) in self.all.iter_mut().zip(roles) {
            column.role = role;
        }
        self.options = (0..self.all.len())
            .filter(|&at| self.all[at].role == ColumnRole::Option)
            .collect();
        if self.option_labels().is_some() {
            self.options
                .sort_by_key(|&at| option_label(&self.all[at].spelling));
        }
    }

    fn role_of(&self, column: &Column) -> ColumnRole {
        use ColumnRole::{Context, Explanation, Ignore, Key, Options, Question, Tag};
        let (role, rank) = column.suggested;
        if let Some(chosen) = column.chosen {
            return chosen;
        }
        let is_taken = self.all.iter().any(|other| other.chosen == Some(role));
        let is_outranked = self.all.iter().any(|other| {
            other.chosen.is_none() && other.suggested.0 == role && other.suggested.1 < rank
        });
        match role {
            ColumnRole::Option | Ignore | Tag => role,
            Key if column.spelling == "solution" && is_outranked => Explanation,
            _ if is_taken => Tag,
            Question if is_outranked && names::is_vague_stem(&column.spelling) => Tag,
            // To drop one of two would change what is asked, so they clash.
            Question | Context | Options | Key => role,
            _ if is_outranked => Tag,
            _ => role,
        }
    }

    fn option_labels(&self) -> Option<Vec<u32>> {
        self.options
            .iter()
            .map(|&at| option_label(&self.all[at].spelling))
            .collect()
    }

    pub fn with_role(&self, role: ColumnRole) -> impl Iterator<Item = &Column> {
        self.all.iter().filter(move |column| column.role == role)
    }

    /// A record's cells by column. The inner error is the row's, and the outer one the file's.
    pub fn cells(&mut self, record: Record) -> Result<Result<Vec<Cell>, String>, Fault> {
        let mut cells: Vec<Option<Cell>> = Vec::with_capacity(self.all.len());
        for (name, cell) in record.fields {
            let at = self.position(&name)?;
            cells.resize(self.all.len(), None);
            let column = &mut self.all[at];
            if column.samples.len() < SAMPLES && !cell.is_blank() {
                column.samples.push(shortened(&cell.text()));
            }
            if cells[at].replace(cell).is_some() && column.role != ColumnRole::Ignore {
                return Ok(Err(format!(
                    "column `{name}` is there twice; remove or rename one"
                )));
            }
        }
        cells.resize(self.all.len(), None);
        Ok(Ok(cells
            .into_iter()
            .map(Option::unwrap_or_default)
            .collect()))
    }

    /// The benchmark that the questions are from, unless the settings change what they ask.
    pub fn benchmark(&self) -> Option<Shape> {
        use ColumnRole::{Context, Options, Question};
        let asks = |role| matches!(role, Question | Context | ColumnRole::Option | Options);
        let is_changed = |column: &Column| {
            let suggested = column.suggested.0;
            column.chosen.is_some_and(|chosen| {
                chosen != suggested && (asks(chosen) || (asks(suggested) && suggested != Context))
            })
        };
        let has_context = self.with_role(Context).next().is_some();
        self.shape.filter(|&shape| {
            !self.all.iter().any(is_changed) && has_context == (shape == Shape::PubMedQa)
        })
    }

    /// Why no row can be read.
    pub fn faults(&self) -> Vec<Fault> {
        use ColumnRole::{Ignore, Key, Options, Question, Tag};
        let named = |role| listed(self.with_role(role));
        let count = |role| self.with_role(role).count();
        let mut causes = Vec::new();
        let mut missing = Vec::new();
        if count(Question) == 0 {
            missing.push("the question");
        }
        if count(Options) == 0 && self.options.len() < 2 && self.shape != Some(Shape::PubMedQa) {
            missing.push("the options");
        }
        if count(Key) == 0 {
            missing.push("the key (a split without labels cannot be used)");
        }
        if !missing.is_empty() {
            causes.push(format!(
                "no column is recognised as {} among {}; give the columns their roles, or check the header row",
                missing.join(" or "),
                listed(self.all.iter())
            ));
        }
        for &role in ColumnRole::ALL {
            let most = match role {
                ColumnRole::Option | Tag | Ignore => continue,
                Key => MAX_KEY_COLUMNS,
                _ => 1,
            };
            if count(role) > most {
                causes.push(format!("the columns {} all have the role `{role}`; give the others another, such as `context` or `tag`", named(role)));
            }
        }
        if count(Options) > 0 && !self.options.is_empty() {
            causes.push(format!(
                "the options are both in {} and in {}; ignore one kind",
                named(Options),
                named(ColumnRole::Option)
            ));
        }
        // Labels that a user or a missing header gave say nothing about the key's letters.
        let is_labelled = self
            .options
            .iter()
            .all(|&at| recognised_role(&self.all[at].spelling).is_some());
        if let Some(labels) = self
            .option_labels()
            .filter(|labels| is_labelled && labels.len() > 1)
            && (labels[0] > 1 || labels.array_windows().any(|[one, next]| one + 1 != *next))
        {
            causes.push(format!("the option columns {} skip or repeat a letter or number; rename them, or ignore one that is not an option", named(ColumnRole::Option)));
        }
        causes.into_iter().map(Fault::new).collect()
    }

    /// A setting for a column that the file lacks is a slip, which would leave another in its role.
    pub fn absent(&self) -> impl Iterator<Item = Fault> {
        let is_absent = |name: &&String| {
            self.all
                .iter()
                .all(|column| column.spelling != spelling(name))
        };
        let fault = |name| {
            Fault::new(format!(
                "there is no column `{name}`, only {}",
                listed(self.all.iter())
            ))
        };
        self.settings.columns.keys().filter(is_absent).map(fault)
    }

    pub fn previews(&self) -> Vec<ColumnPreview> {
        let preview = |column: &Column| ColumnPreview {
            name: column.name.to_string(),
            role: column.role,
            samples: column.samples.clone(),
        };
        self.all.iter().map(preview).collect()
    }
}

fn listed<'a>(columns: impl Iterator<Item = &'a Column>) -> String {
    const SHOWN: usize = 20;
    Vec::from_iter(
        columns
            .take(SHOWN)
            .map(|column| format!("`{}`", shortened(&column.name))),
    )
    .join(", ")
}
