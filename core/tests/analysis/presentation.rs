//! What the analyses' sentences, tables and charts say.

use medladder_core::analysis::{Analysis, Ask, Block, Case, Grid, Link, Plot, Sheet, present};
use medladder_core::question::Choice;

use crate::sheets::{case, cases, sheet};

struct Rendered {
    text: String,
    tables: Vec<Grid>,
    charts: Vec<Plot>,
}

fn render(sheet: &Sheet, analysis: Analysis) -> Rendered {
    let mut rendered = Rendered {
        text: String::new(),
        tables: Vec::new(),
        charts: Vec::new(),
    };
    for block in present(sheet, &Ask::new("bank", Vec::new()), analysis).blocks {
        match block {
            Block::Sentence(spans) => rendered
                .text
                .extend(spans.into_iter().map(|span| span.text)),
            Block::Note(note) => rendered.text += &note,
            Block::Table(table) => rendered.tables.push(table),
            Block::Chart(chart) => rendered.charts.push(chart),
            _ => {}
        }
    }
    rendered
}

fn list_column<'a>(table: &'a Grid, title: &str) -> Vec<&'a str> {
    let index = table.header.iter().position(|own| own == title).unwrap();
    table.rows.iter().map(|row| &*row[index].text).collect()
}

fn create_case_with_topic(votes: &str, topic: &str) -> Case {
    let mut case = case(votes);
    case.question.topic = Some(topic.to_owned());
    case
}

#[test]
fn position_bias_names_the_position_with_the_most_votes_in_its_table() {
    let mut cases = cases(&["D", "D", "D", "A", "A"]);
    for case in &mut cases {
        case.question.gold = Choice::new(3).unwrap();
    }
    let Rendered { text, tables, .. } = render(&sheet([cases]), Analysis::Position);
    assert_eq!(
        list_column(&tables[0], "Share of votes"),
        ["40.0%", "0.0%", "0.0%", "60.0%"]
    );
    assert!(
        text.starts_with("The most chosen position is D, with 60.0%"),
        "{text}"
    );
    assert!(
        text.contains("largest excess is at A: +40.0 points"),
        "{text}"
    );
}

#[test]
fn position_bias_names_every_tied_position() {
    let text = render(&sheet([cases(&["A", "C"])]), Analysis::Position).text;
    assert!(
        text.contains("positions are A and C, each with 50.0%"),
        "{text}"
    );
}

#[test]
fn strata_sort_by_number_and_say_which_groups_the_chart_and_table_omit() {
    let weeks = (1..=120).chain([120]);
    let cases = weeks.map(|week| create_case_with_topic("A", &format!("Week {week}")));
    let Rendered {
        text,
        tables,
        charts,
    } = render(&sheet([cases.collect()]), Analysis::Strata);
    let expected = Vec::from_iter((1..100).chain([120]).map(|week| format!("Week {week}")));
    assert_eq!(list_column(&tables[0], "Topic")[..100], expected);
    assert_eq!(charts[0].links[0].len(), 30);
    assert!(charts[0].option.contains("Week 120"));
    assert!(
        text.contains("The chart shows the 30 largest of 120 groups."),
        "{text}"
    );
    assert!(
        text.contains("The table shows the 100 largest of 120 groups."),
        "{text}"
    );
}

#[test]
fn strata_name_the_sides_and_do_not_test_the_overall_difference_again() {
    let create_side = |votes| {
        ["Ear", "Eye"]
            .map(|topic| create_case_with_topic(votes, topic))
            .into()
    };
    let Rendered { tables, charts, .. } =
        render(&sheet(["A", "B"].map(create_side)), Analysis::Strata);
    assert_eq!(
        list_column(&tables[0], "p, small vs large"),
        [">0.99", ">0.99", "–"]
    );
    let legend = charts[0].legend.iter().map(|key| &key.name);
    assert_eq!(Vec::from_iter(legend), ["small", "large"]);
}

#[test]
fn refusals_are_counted_apart_from_unreadable_replies() {
    let mut cases = Vec::from(
        [("-", "Ear"), ("-", "Eye")].map(|(votes, topic)| create_case_with_topic(votes, topic)),
    );
    cases[1].trials[0].as_mut().unwrap().is_refused = true;
    let Rendered { text, tables, .. } = render(&sheet([cases]), Analysis::Strata);
    assert_eq!(list_column(&tables[0], "Refused"), ["0", "1", "1"]);
    assert!(text.contains("The provider refused 1 question."), "{text}");
}

#[test]
fn cost_and_gain_links_each_count_to_its_own_strategy() {
    let mut cases = cases(&["A B A", "A A A"]);
    for trial in cases.iter_mut().flat_map(|case| &mut case.trials).flatten() {
        trial.prompt_tokens = 10;
    }
    let Rendered { tables, charts, .. } = render(&sheet([cases]), Analysis::Rungs);
    let get_strategy = |link: &Option<Link>| match link {
        Some(Link::StrategyQuestions(_, strategy, _)) => strategy.clone(),
        other => panic!("{other:?} names no strategy"),
    };
    let dots = charts[0].links.iter().flatten();
    assert_eq!(Vec::from_iter(dots.map(get_strategy)), ["s0", "s1", "s2"]);
    let cells = tables[0].rows.iter().map(|row| &row[1].link);
    assert_eq!(Vec::from_iter(cells.map(get_strategy)), ["s0", "s1", "s2"]);
    // These strategies are no ladder, so s2 is compared with s0, and fixes nothing.
    assert_eq!(list_column(&tables[0], "Fixed"), ["–", "0", "0"]);
}
