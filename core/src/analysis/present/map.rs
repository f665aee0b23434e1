//! The t-SNE map, as people read it.

use std::cmp::Reverse;

use super::Page;
use super::figure::{Figure, Mark, Point};
use super::look::{LOOKS, Look, Shape};
use super::scale::Scale;
use super::words::{question, score_header, score_row, shortened};
use crate::analysis::map::mapped_side;
use crate::analysis::set::Condition;
use crate::analysis::subset::{Seen, Subset};
use crate::analysis::{Ask, Block, Facet, Link};

/// The dots of one look.
struct Group<'a> {
    name: String,
    look: Look,
    members: Subset<'a>,
}

pub fn present(page: &mut Page<'_>, ask: &Ask) {
    let Some(side) = mapped_side(page.sheet) else {
        return;
    };
    let all = page.sheet.all(side);
    let has_topics = Facet::Topic.occurs(page.sheet);
    let by_topic = has_topics && !ask.shows_outcome;
    let groups = if by_topic {
        topics(&all)
    } else {
        outcomes(page, &all, side)
    };
    let chosen = all.iter().find(|seen| Some(seen.row()) == ask.dot);

    let label = format!(
        "Questions by {}",
        if by_topic { "topic" } else { "outcome" }
    );
    let [x, y] = frame(&all);
    let mut figure = Figure::new("Map of the questions", x, y).sized("map");
    let size = Mark::Dots(if all.count() > 1000 { 6.0 } else { 9.0 });
    let mut is_drawn = vec![false; all.side().cases.len()];
    for Group {
        name,
        look,
        members,
    } in &groups
    {
        members.iter().for_each(|seen| is_drawn[seen.index] = true);
        figure.add(name, size, look.clone(), members.iter().filter_map(dot));
    }
    let rest = all.iter().filter(|seen| !is_drawn[seen.index]);
    figure.add("Other", size, Look::reference(), rest.filter_map(dot));
    if let Some(seen) = chosen {
        highlight_examples(&mut figure, seen);
    }
    page.chart(figure);
    page.note("Scroll or pinch to zoom, drag to move, and select a dot to highlight the examples in its prompt. Nearby dots are similar questions; distances between clusters have no meaning.");
    match (chosen, ask.dot) {
        (Some(seen), _) => describe(page, side, seen),
        (None, Some(row)) => page.say(spans![format!("Question #{row} is not on this map.")]),
        (None, None) => {}
    }
    if by_topic {
        let rows = groups
            .iter()
            .map(|group| score_row(&*group.name, &group.members.accuracy()));
        page.table(page.whose(side, &label), 1, score_header("Topic"), rows);
        let topic_count = all.split(&Facet::Topic).len();
        if topic_count > LOOKS {
            page.note(format!(
                "The map and its table name the {LOOKS} largest of {topic_count} topics. The remaining questions are drawn as “Other”."
            ));
        }
    } else {
        let rows = groups
            .iter()
            .map(|group| spans![&*group.name, &group.members.tally()]);
        page.table(label, 1, ["Outcome", "Questions"], rows);
    }
    if !has_topics && !ask.shows_outcome {
        let lack = "Colouring by topic needs a topic column in the benchmark.";
        page.blocks.push(Block::Lack(lack.to_owned()));
    }
}

/// The largest, as far as there are looks for them.
fn topics<'a>(all: &Subset<'a>) -> Vec<Group<'a>> {
    let mut topics = all.split(&Facet::Topic);
    topics.sort_by_key(|(_, members)| Reverse(members.count()));
    let group = |(number, (name, members)): (usize, (&str, Subset<'a>))| Group {
        name: name.to_owned(),
        look: Look::nth(number),
        members,
    };
    topics
        .into_iter()
        .take(LOOKS)
        .enumerate()
        .map(group)
        .collect()
}

fn outcomes<'a>(page: &Page<'_>, all: &Subset<'a>, side: usize) -> Vec<Group<'a>> {
    let group = |name: &str, look, own, other: Option<bool>| {
        let members = all.narrow(Condition::Right(own));
        Group {
            name: name.to_owned(),
            look,
            members: match other {
                Some(other) => members.narrow(Condition::OtherRight(other)),
                None => members,
            },
        }
    };
    let [right, wrong] = [true, false].map(Look::outcome);
    if !page.sheet.is_pair() {
        return vec![
            group("Right", right, true, None),
            group("Wrong", wrong, false, None),
        ];
    }
    let is_a = side == 0;
    vec![
        group("Both right", right, true, Some(true)),
        group(
            &format!("Only {} right", page.name(0)),
            Look::new("series-2", Shape::Square),
            is_a,
            Some(!is_a),
        ),
        group(
            &format!("Only {} right", page.name(1)),
            Look::new("series-1", Shape::Diamond),
            !is_a,
            Some(is_a),
        ),
        group("Neither right", wrong, false, Some(false)),
    ]
}

/// The same whichever dot is chosen, so that choosing one does not move the others.
fn frame(all: &Subset<'_>) -> [Scale; 2] {
    let places = || all.iter().filter_map(|seen| seen.case().place.as_ref());
    [0, 1].map(|axis| {
        let values = || places().map(|place| f64::from([place.x, place.y][axis]));
        let low = values().reduce(f64::min).unwrap_or(0.0);
        let high = values().reduce(f64::max).unwrap_or(0.0);
        let margin = (high - low).max(1.0) * 0.04;
        Scale::Free(low - margin, high + margin)
    })
}

fn dot(seen: Seen<'_>) -> Option<Point> {
    let place = seen.case().place.as_ref()?;
    Some(Point {
        x: place.x.into(),
        y: place.y.into(),
        tip: format!("#{} {}", seen.row(), shortened(&seen.question().stem, 48)),
        link: Some(Link::Dot(seen.row())),
    })
}

fn example_name(seen: Seen<'_>, pool_row: u32) -> String {
    let stem = seen.side().pool_stems.get(&pool_row);
    let stem = stem.map(|stem| format!(": {}", shortened(stem, 110)));
    format!("Pool question {pool_row}{}", stem.unwrap_or_default())
}

fn highlight_examples(figure: &mut Figure, seen: Seen<'_>) {
    let places = seen.case().place.iter();
    let examples = || {
        places
            .clone()
            .flat_map(|place| &place.examples)
            .map(|example| Point {
                x: example.x.into(),
                y: example.y.into(),
                tip: example_name(seen, example.pool_row),
                link: None,
            })
    };
    let ink = |shape| Look::new("ink", shape);
    let rays = examples().flat_map(|example| dot(seen).into_iter().chain([example]));
    figure.add("", Mark::Guide, ink(Shape::Circle), rays);
    figure.add(
        "Its examples",
        Mark::Dots(15.0),
        ink(Shape::Diamond),
        examples(),
    );
    figure.add(
        "Selected question",
        Mark::Dots(18.0),
        ink(Shape::Circle).hollow(),
        dot(seen),
    );
}

fn describe(page: &mut Page<'_>, side: usize, seen: Seen<'_>) {
    let outcome = if seen.is_right() { "right" } else { "wrong" };
    let chosen = question(side, seen.row(), &seen.question().stem);
    page.say_of(
        side,
        spans![format!("Selected question (answer: {outcome}): "), chosen],
    );
    let examples = seen.case().place.iter().flat_map(|place| &place.examples);
    let rows = Vec::from_iter(examples.map(|example| spans![example_name(seen, example.pool_row)]));
    if rows.is_empty() {
        page.note("Highlighting examples needs a strategy with nearest examples, such as knn-cot.");
    } else {
        page.table("Its retrieved examples", 1, ["Most similar first"], rows);
    }
}
