//! The memorisation test, as people read it.

use super::Page;
use super::confidence::stacked;
use super::words::{decimal, question, questions, score_header, score_row, spread, verdict};
use crate::analysis::measure::{Measure, tenths};
use crate::analysis::memorisation::{PairedRecall, RecalledQuestion, Recollection, memorisation};
use crate::analysis::{Block, Span};
use crate::format::counted;
use crate::probes::{Continuation, Position, Unit};

pub fn present(page: &mut Page<'_>) {
    let found = memorisation(page.sheet);
    let runs = found.sides.iter().take(page.sheet.runs().len()).enumerate();
    let sides = Vec::from_iter(runs.filter_map(|(side, own)| Some((side, own, own.unit?))));
    for &(side, own, unit) in &sides {
        page.say(spans![
            page.label_with_run(side, "The continuation is exact for "),
            &own.exact,
            " of ",
            questions(&own.continued),
            format!(
                ", given their first {}%. The mean share of matching {unit} is {}.",
                own.beginning_percent,
                spread(own.score, 3)
            ),
        ]);
    }
    if let Some(paired) = &found.paired {
        page.say(spans![difference(page, paired)]);
    }
    for &(side, own, unit) in &sides {
        let names = tenths()
            .map(|(low, high)| format!("{low}–{high}%"))
            .collect();
        let label = page.label_with_run(side, &format!("Questions by share of matching {unit}"));
        let figure = stacked(label, names, &own.bins);
        page.chart(if sides.len() == 1 {
            figure.sized("middling")
        } else {
            figure
        });
    }
    for &(side, own, unit) in &sides {
        let bins = tenths().zip(&own.bins);
        let rows = bins
            .filter(|(_, score)| score.questions.count > 0)
            .map(|((low, high), score)| score_row(Measure::Recall.span(low, high), score));
        let caption = page.label_with_run(side, &format!("Accuracy by share of matching {unit}"));
        page.table(caption, 1, score_header("Match"), rows);
        quote_highest(page, side, own);
    }
    if !sides.is_empty() {
        page.note("A short or formulaic ending can be guessed, so only a long match is evidence of memorisation.");
    }
    if sides.iter().any(|(.., unit)| *unit == Unit::Words) {
        page.note(
            "An endpoint's tokenizer is unknown, so its continuations are compared word by word.",
        );
    }
}

fn difference(page: &Page<'_>, paired: &PairedRecall) -> String {
    let interval = paired.test.map(|test| {
        let [low, high] = [test.interval.low, test.interval.high].map(|end| decimal(end, 3));
        format!(" (95% interval {low} to {high})")
    });
    format!(
        "On the {} that both continued, the mean of {} minus that of {} is {}{}; {}.",
        counted(paired.questions, "question"),
        page.name(1),
        page.name(0),
        decimal(paired.difference, 3),
        interval.unwrap_or_default(),
        verdict(
            "the paired t-test of that difference",
            paired.test.map(|test| test.p)
        ),
    )
}

fn quote_highest(page: &mut Page<'_>, side: usize, own: &Recollection) {
    if !own.highest.is_empty() {
        let heading = page.label_with_run(
            side,
            "The closest continuations, with the matching text highlighted",
        );
        page.blocks.push(Block::Heading(heading));
    }
    for &RecalledQuestion { row, recall } in &own.highest {
        let (matches, length, score) = (recall.matches, recall.length, decimal(recall.score(), 2));
        page.say(spans![
            question(side, row, ""),
            format!(" scores {score}: {matches} of {length} {}.", recall.unit),
        ]);
        let quoted = page.sheet.sides[side].continuations.get(&row);
        page.blocks.extend(quoted.map(passage));
    }
}

fn passage(continuation: &Continuation) -> Block {
    let line = |text: fn(&Position) -> &str| {
        let runs = continuation
            .positions
            .chunk_by(|left, right| left.matches == right.matches);
        runs.map(move |run| Span {
            text: run.iter().map(text).collect(),
            link: None,
            marked: run[0].matches,
        })
    };
    let mut spans = spans![format!("Given: {}\nTruth:", continuation.beginning)];
    spans.extend(line(|position| &position.expected));
    spans.push("\nModel:".into());
    spans.extend(line(|position| &position.written));
    spans.retain(|span| !span.text.is_empty());
    Block::Passage(spans)
}
