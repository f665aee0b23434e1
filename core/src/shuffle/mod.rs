//! The order in which each vote sees the options.

mod references;

use serde::{Deserialize, Serialize};

use crate::question::Choice;
use crate::seed::Seed;
use references::{Reference, find_reference};

/// The original letters, as shown.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Order(Vec<Choice>);

impl Order {
    pub fn original(count: usize) -> Self {
        Self(Choice::first(count).collect())
    }

    pub fn choices(&self) -> &[Choice] {
        &self.0
    }

    /// The options as shown.
    pub fn arrange<'a, T>(&'a self, options: &'a [T]) -> impl Iterator<Item = &'a T> {
        self.0.iter().map(|choice| &options[choice.index()])
    }

    /// The original option that was shown under this letter.
    pub fn original_of(&self, shown: Choice) -> Choice {
        self.0[shown.index()]
    }
}

/// One order per vote, all distinct while enough orders exist, and evenly repeated after that.
pub fn shuffled_orders(options: &[String], votes: usize, seed: Seed) -> Vec<Order> {
    let movable: Vec<usize> = if names_other_options(options) {
        Vec::new()
    } else {
        (0..options.len())
            .filter(|&index| !refers_to_others(options, index))
            .collect()
    };
    let possible: usize = (1..=movable.len()).product();
    let mut orders: Vec<Order> = Vec::with_capacity(votes);
    let mut draw = 0_u32;
    while orders.len() < votes {
        let mut order = Order::original(options.len());
        for last in (1..movable.len()).rev() {
            let other = seed.at(draw).at(last as u32).below(last + 1);
            order.0.swap(movable[last], movable[other]);
        }
        draw += 1;
        let this_round = orders.len() - orders.len() % possible;
        if !orders[this_round..].contains(&order) {
            orders.push(order);
        }
    }
    orders
}

/// Whether an option such as "both A and B" would change its meaning if the others moved.
pub fn names_other_options(options: &[String]) -> bool {
    names_other_options_in_english(options)
        || (0..options.len())
            .any(|own| find_reference(options, own) == Some(Reference::NamedOthers))
}

/// Stored identities of questions depend on it: a change that alters its verdicts needs a migration, or rulings are orphaned.
pub(crate) fn names_other_options_in_english(options: &[String]) -> bool {
    (0..options.len()).any(|own| names_others(&words(&options[own]), own, options.len()))
}

/// Whether an option means nothing without the others, as "all of the above" and "both A and B".
pub fn refers_to_others(options: &[String], own: usize) -> bool {
    let words = words(&options[own]);
    stays_in_place(&words)
        || names_others(&words, own, options.len())
        || find_reference(options, own).is_some()
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|character: char| !character.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn is_one_of(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Words that say nothing but "the other options".
const FILLER: &str = "of the these them those above below foregoing preceding following other given listed mentioned \
                      option options choice choices answer answers statements two three four is are correct true false";

/// "All of the above", "None of these" and their kin.
fn stays_in_place(words: &[String]) -> bool {
    sums_up_others(words, "all none any some")
}

/// A quantifier followed by filler alone, or anywhere by "of the above".
fn sums_up_others(words: &[String], quantifiers: &str) -> bool {
    words.iter().enumerate().any(|(index, word)| {
        let rest = &words[index + 1..];
        let filler: Vec<_> = rest
            .iter()
            .take_while(|word| is_one_of(word, FILLER))
            .collect();
        is_one_of(word, quantifiers)
            && (index == 0 && filler.len() == rest.len()
                || filler.iter().any(|word| *word == "above"))
    })
}

fn names_others(words: &[String], own: usize, count: usize) -> bool {
    let is_other = |label: char, first: char| {
        (label as usize)
            .checked_sub(first as usize)
            .is_some_and(|index| index < count && index != own)
    };
    let is_letter = |word: &str| word.len() == 1 && word.chars().all(|label| is_other(label, 'a'));
    // Numbers and run-together letters ("both ab") are labels only after a word that announces them.
    let is_label = |word: &str| {
        word.len() <= 3
            && word
                .chars()
                .all(|label| is_other(label, 'a') || is_other(label, '1'))
    };
    let is_glue =
        |word: &str| is_one_of(word, "and or nor but not only plus") || is_one_of(word, FILLER);
    let announces = |word: &str| {
        is_one_of(
            word,
            "both either neither option options choice choices answer answers",
        )
    };

    let lists_letters = words.iter().filter(|word| is_letter(word)).count() >= 2
        && words.iter().all(|word| is_letter(word) || is_glue(word));
    let announces_label = words
        .iter()
        .enumerate()
        .any(|(index, word)| match &words[index + 1..] {
            [label, ..] if !announces(word) || !is_label(label) => false,
            [_] => true,
            [label, next, ..] => {
                is_glue(next) || is_label(next) || (is_letter(label) && word == "option")
            }
            [] => false,
        });
    lists_letters || announces_label || sums_up_others(words, "both either neither")
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn with_last(last: &str) -> Vec<String> {
        ["Liver", "Spleen", "Kidney", last]
            .map(String::from)
            .to_vec()
    }

    fn distinct_orders(options: &[String], votes: usize, seed: u32) -> HashSet<Order> {
        shuffled_orders(options, votes, Seed::new(seed))
            .into_iter()
            .collect()
    }

    #[test]
    fn orders_are_distinct_permutations_until_they_run_out() {
        for seed in 0..50 {
            let orders = distinct_orders(&with_last("Lung"), 24, seed);
            assert_eq!(orders.len(), 24);
            assert!(
                orders
                    .iter()
                    .all(|order| order.0.iter().collect::<HashSet<_>>().len() == 4)
            );
        }
        let two = ["yes", "no"].map(String::from);
        let orders = shuffled_orders(&two, 5, Seed::new(1));
        assert!(orders.len() == 5 && orders[0] != orders[1] && orders[2] != orders[3]);
    }

    #[test]
    fn every_option_is_shown_first_equally_often() {
        let mut first = [0_u32; 4];
        for seed in 0..4000 {
            first[shuffled_orders(&with_last("Lung"), 1, Seed::new(seed))[0].0[0].index()] += 1;
        }
        assert!(
            first.iter().all(|count| count.abs_diff(1000) < 100),
            "{first:?}"
        );
    }

    #[test]
    fn summing_up_options_stay_while_the_others_move() {
        for last in [
            "All of the above",
            "None.",
            "none of these",
            "All the above",
            "d)\tNone of the above",
            "Can be any of the above",
            "All of the options given are correct",
            "All of the above were among the causes.",
            "Ninguna de las anteriores",
            "Todas las anteriores son correctas.",
            "TODAS SON CIERTAS",
            "Ninguna es correcta",
            "Todo lo anterior",
            "Puede ser cualquiera de las anteriores",
            "Nenhuma das alternativas anteriores",
            "Todas as afirmativas estão corretas",
            "Aucune des réponses ci-dessus",
            "Toutes les propositions sont exactes",
            "Aucune de ces réponses n'est exacte",
            "Keine der genannten Antworten",
            "Alle oben genannten",
            "Keine Aussage trifft zu",
            "Nessuna delle precedenti",
            "Tutte le risposte sono corrette",
            "Żadna z powyższych",
            "Wszystkie wymienione",
            "Всё вышеперечисленное",
            "Ничего из перечисленного",
            "Нет правильного ответа",
            "以上都是",
            "以上均不正确",
            "上述说法都不对",
            "以上皆非",
            "上記のすべて",
            "いずれでもない",
            "위의 모든 것",
            "모두 옳다",
            "정답 없음",
        ] {
            let orders = distinct_orders(&with_last(last), 24, 3);
            assert_eq!(orders.len(), 6, "{last}");
            assert!(
                orders.iter().all(|order| order.0[3].letter() == 'D'),
                "{last}"
            );
        }
    }

    #[test]
    fn options_that_name_others_stop_all_shuffling() {
        for last in [
            "Both A and B",
            "Both (a) & (c)",
            "Both ab",
            "A and C only",
            "a. and c. above",
            "Both 1 and 2",
            "Option 1 and 2",
            "Both",
            "Both of the above.",
            "Neither",
            "Same as option B with a biopsy",
            "Either A or B, then surgery",
            "A y B son correctas",
            "Son ciertas a) y c)",
            "Solo A y C",
            "Las respuestas 1 y 3 son correctas",
            "Ambas son correctas",
            "A e B estão corretas",
            "Les réponses A et C",
            "A und B",
            "Sowohl A als auch B",
            "Sia A che B",
            "Entrambe le precedenti",
            "Prawdziwe są A i B",
            "Верно А и Б",
            "А и В",
            "A和B",
            "Ａ、Ｂ均正确",
            "AB都对",
            "AとBの両方",
            "A와 B 모두",
        ] {
            assert_eq!(
                distinct_orders(&with_last(last), 5, 3),
                HashSet::from([Order::original(4)]),
                "{last}"
            );
        }
    }

    #[test]
    fn other_languages_leave_stored_identities_unchanged() {
        let options = with_last("A y B son correctas");
        assert!(names_other_options(&options) && !names_other_options_in_english(&options));
    }

    #[test]
    fn look_alikes_are_shuffled_as_usual() {
        for last in [
            "All-trans retinoic acid",
            "Both GH and prolactin",
            "Vitamins A and C",
            "Hepatitis B and C",
            "1 cm above the ischial spine",
            "All primary teeth",
            "b > d > c > a",
            "1 and 2",
            "Both a fever and a rash",
            "A, B, O",
            "A, C, Y",
            "BCE",
            "a > e > b",
            "Vitaminas A y C",
            "Hepatitis A und B",
            "Ambos riñones",
            "Todos los nervios craneales",
            "Cámaras anteriores",
            "Les deux reins",
            "Alle 4 Stunden",
            "Витамины А и С",
            "维生素A和C",
            "3个以上",
            "全身水肿",
            "A型とB型",
            "위 절제술",
        ] {
            assert_eq!(distinct_orders(&with_last(last), 24, 3).len(), 24, "{last}");
        }
    }
}
