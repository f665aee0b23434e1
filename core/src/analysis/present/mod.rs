//! From the numbers to sentences, tables and charts.

/// Anything that makes a span, in a row.
macro_rules! spans {
    ($($part:expr),* $(,)?) => { vec![$($crate::analysis::Span::from($part)),*] };
}

mod calibration;
mod confidence;
mod figure;
mod leakage;
mod length;
mod look;
mod map;
mod memorisation;
mod position;
mod rungs;
mod scale;
mod steps;
mod strata;
mod suspects;
mod words;

use super::blocks::{Block, Grid, Presentation, Span};
use super::facet::Facet;
use super::lacks::{lacks, probed};
use super::sheet::Sheet;
use super::{Analysis, Ask};
use crate::compare::label_sides;
use crate::format::{counted, run_title};
use crate::run::Status;

pub fn present(sheet: &Sheet, ask: &Ask, analysis: Analysis) -> Presentation {
    let grouping = &ask.grouping;
    let mut page = Page {
        sheet,
        labels: list_labels(sheet),
        blocks: Vec::new(),
    };
    if sheet.questions() > 0 {
        match analysis {
            Analysis::Strata => strata::present(&mut page, grouping),
            Analysis::Confidence => confidence::present(&mut page),
            Analysis::Length => length::present(&mut page),
            Analysis::Map => map::present(&mut page, ask),
            Analysis::Memorisation => memorisation::present(&mut page),
            Analysis::Calibration => calibration::present(&mut page),
            Analysis::Position => position::present(&mut page),
            Analysis::Rungs => rungs::present(&mut page),
            Analysis::Leakage => leakage::present(&mut page),
            Analysis::Suspects => suspects::present(&mut page),
        }
    }
    if !page.blocks.is_empty() {
        page.report_refusals();
        page.note(scope(sheet));
    }
    let lacks = lacks(sheet, grouping, analysis).into_iter();
    let probes = probed(sheet, grouping, analysis);
    // That numbers are partial must be read before them.
    let mut statuses = probes.iter().filter_map(|(kind, side)| side.probe(*kind));
    let is_partial = statuses.any(|probe| probe.status != Status::Finished);
    let place = if is_partial { 0 } else { page.blocks.len() };
    page.blocks.splice(place..place, lacks.map(Block::Lack));
    let offered = (analysis == Analysis::Strata).then(|| Facet::offered(sheet));
    let strategies = sheet.sides[0].strategies.iter();
    Presentation {
        analysis,
        title: analysis.title().to_owned(),
        reading: analysis.reading().to_owned(),
        sides: sheet.names(),
        strategies: strategies.map(|strategy| strategy.name.clone()).collect(),
        is_final: sheet
            .sides
            .iter()
            .all(|side| side.status == Status::Finished),
        questions: sheet.questions(),
        facets: (offered.iter().flatten())
            .map(|facet| (facet.to_string(), facet.title()))
            .collect(),
        by: super::strata::facets(sheet, grouping)[0].to_string(),
        steps: probes
            .into_iter()
            .filter_map(|(kind, side)| steps::step(kind, side))
            .collect(),
        blocks: page.blocks,
    }
}

/// What each side is called in charts and tables.
fn list_labels(sheet: &Sheet) -> Vec<String> {
    match &sheet.names()[..] {
        [a, b] => label_sides(sheet.run_labels.clone(), [&a.strategy, &b.strategy]).into(),
        sides => vec![run_title(None, &sides[0].model)],
    }
}

/// Which results the numbers rest on.
fn scope(sheet: &Sheet) -> String {
    let questions = counted(sheet.questions(), "question");
    match &sheet.names()[..] {
        [a, b] => format!(
            "Based on the {questions} that both have finished: run {} ({}) under {}, and run {} ({}) under {}.",
            a.run, a.model, a.strategy, b.run, b.model, b.strategy
        ),
        sides => format!(
            "Based on the {questions} finished under {}.",
            sides[0].strategy
        ),
    }
}

/// The blocks of one analysis, as they are written.
struct Page<'a> {
    sheet: &'a Sheet,
    labels: Vec<String>,
    blocks: Vec<Block>,
}

impl Page<'_> {
    fn name(&self, side: usize) -> &str {
        &self.labels[side]
    }

    /// Prefixes `text` about all strategies of a run with that run's label, where there are two runs.
    fn label_with_run(&self, side: usize, text: &str) -> String {
        match &self.sheet.run_labels {
            Some(labels) => format!("{}: {text}", labels[side]),
            None => text.to_owned(),
        }
    }

    fn report_refusals(&mut self) {
        for refused in self.sheet.each(|all| all.count_refused()) {
            if refused.count > 0 {
                let questions = words::questions(&refused);
                let spans = spans![
                    "The provider refused ",
                    questions,
                    ". Refusals count as wrong."
                ];
                self.say_of(refused.side, spans);
            }
        }
    }

    /// Says whose it is, where there are two sides.
    fn whose(&self, side: usize, text: &str) -> String {
        if self.sheet.is_pair() {
            format!("{}: {text}", self.name(side))
        } else {
            text.to_owned()
        }
    }

    fn say(&mut self, spans: Vec<Span>) {
        self.blocks.push(Block::Sentence(spans));
    }

    fn say_of(&mut self, side: usize, spans: Vec<Span>) {
        let name = self.sheet.is_pair().then(|| self.whose(side, "").into());
        self.say(name.into_iter().chain(spans).collect());
    }

    fn note(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Note(text.into()));
    }

    /// The first `labels` columns hold text.
    fn table(
        &mut self,
        caption: impl Into<String>,
        labels: usize,
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Vec<Span>>,
    ) {
        self.blocks.push(Block::Table(Grid {
            caption: caption.into(),
            header: header.into_iter().map(Into::into).collect(),
            rows: rows.into_iter().collect(),
            labels,
        }));
    }

    fn chart(&mut self, figure: figure::Figure) {
        self.blocks.push(Block::Chart(figure.plot()));
    }
}
