//! Lists of options: a copy, a walk through them, or those of an invented question.

use std::cell::OnceCell;

use super::mentions::Mention;
use super::phrases;
use super::sentences::{Place, Sentence};
use super::words::Word;

/// A mention that opens a line, as the item of a list does.
#[derive(Clone, Copy)]
struct Item<'a> {
    sentence: usize,
    place: Place<'a>,
}

/// Whose options a list holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listed {
    Ours,
    Others,
}

pub struct Lists<'a> {
    words: &'a [Word<'a>],
    sentences: &'a [Sentence<'a>],
    items: Vec<Item<'a>>,
    /// The index of the first sentence that turns to the other options. Cached to keep parsing linear.
    first_turn_index: OnceCell<Option<usize>>,
}

impl<'a> Lists<'a> {
    pub fn new(words: &'a [Word<'a>], sentences: &'a [Sentence<'a>]) -> Self {
        let mut items = Vec::new();
        for (sentence, outline) in sentences.iter().enumerate() {
            let is_item = |place: &Place| {
                let is_alone = place.opens_sentence() && place.closes_sentence();
                let opens_line = words[place.mention.words.start].opens_line;
                let has_letter = place.mention.has_letter;
                (opens_line && (has_letter || is_alone)) || (has_letter && is_alone)
            };
            let places = outline.places().filter(is_item);
            items.extend(places.map(|place| Item { sentence, place }));
        }
        Self {
            words,
            sentences,
            items,
            first_turn_index: OnceCell::new(),
        }
    }

    /// The items from word `at` on.
    fn items_from(&self, at: usize) -> &[Item<'a>] {
        let is_earlier = |item: &Item| item.place.mention.words.start < at;
        &self.items[self.items.partition_point(is_earlier)..]
    }

    /// The item that a sentence stands under.
    pub fn above(&self, sentence: &Sentence) -> Option<&'a Mention> {
        let earlier = self.items.len() - self.items_from(sentence.words.start).len();
        Some(self.items[..earlier].last()?.place.mention)
    }

    /// Whether another option follows at once, so that this one is not singled out.
    pub fn goes_on_after(&self, place: Place) -> bool {
        let [next, later @ ..] = self.items_from(place.mention.words.end) else {
            return false;
        };
        let (this, other) = (place.mention, next.place.mention);
        // A letter's text, where it is not the option's own, lies between the two.
        let between = &self.words[this.words.end..other.words.start];
        let is_next = between.is_empty()
            || (!this.has_text && between.len() < 30 && !between.iter().any(|it| it.opens_line));
        let starts_afresh = index(other) == Some(0)
            && (later.first()).is_some_and(|item| index(item.place.mention) == Some(1));
        is_next
            && other.choice != this.choice
            && !starts_afresh
            && !phrases::IS_WRONG.is_match(next.place.after)
            && (next.place.closes_sentence() || index(other) == index(this).map(|it| it + 1))
    }

    /// Whether a reply that opens with `place` is taking the options in turn.
    pub fn walks_from(&self, place: Place) -> bool {
        let Some(next) = self.items_from(place.mention.words.end).first() else {
            return false;
        };
        let turns = |sentence: &Sentence| phrases::TURNS_TO_OTHERS.is_match(&sentence.outline);
        let stands_alone = place.closes_sentence()
            && (self.words[place.mention.words.end].opens_line || !place.mention.has_text);
        let first_turn_index = self
            .first_turn_index
            .get_or_init(|| self.sentences.iter().position(turns));
        let dismisses_others = phrases::IS_WRONG.is_match(next.place.after)
            || first_turn_index.is_some_and(|index| index <= next.sentence);
        index(place.mention) == Some(0)
            && index(next.place.mention) == Some(1)
            && !(stands_alone && dismisses_others)
    }

    /// Whether `place` opens a line, as the first item of a list that takes the options in turn.
    pub fn starts_list(&self, place: Place) -> bool {
        self.words[place.mention.words.start].opens_line && self.walks_from(place)
    }

    /// Whether an option stands by itself after some reasoning, and is no part of a list.
    /// A line that ends in a colon may introduce it: `So she needs:`.
    pub fn sets_apart(&self, place: Place, sentence: usize, is_cut_off: bool) -> bool {
        if !place.closes_sentence() || !place.mention.has_letter {
            return false;
        }
        let first_word = &self.words[place.mention.words.start];
        let previous = if place.opens_sentence() && sentence > 0 {
            // After `Answer: A. Aspirin`, the line `B. Heparin` continues a list.
            let continues_list = self.sentences[sentence - 1]
                .places()
                .last()
                .is_some_and(|last| {
                    let next_index = index(last.mention).map(|it| it + 1);
                    last.mention.has_letter
                        && last.closes_sentence()
                        && next_index == index(place.mention)
                });
            if continues_list {
                return false;
            }
            &self.sentences[sentence - 1].outline
        } else if first_word.opens_line && first_word.gap.contains(':') {
            let lead_in = place.before;
            let concludes = phrases::CONCLUDES.is_match(lead_in);
            let is_doubtful = is_cut_off || phrases::NEGATES.is_match(lead_in);
            if lead_in.contains('@')
                || phrases::DISCARDS.is_match(lead_in)
                || phrases::SUPPOSES.is_match(lead_in)
                || (is_doubtful && !concludes)
            {
                return false;
            }
            if concludes && self.items_from(place.mention.words.end).is_empty() {
                return true;
            }
            lead_in
        } else {
            return false;
        };
        let closes_reply = sentence + 1 == self.sentences.len();
        match (index(place.mention), self.above(&self.sentences[sentence])) {
            (Some(0), None) => closes_reply && !phrases::ANNOUNCES_LIST.is_match(previous),
            (_, None) => self.items.len() == 1,
            // A list would go on to a later letter.
            (this, Some(above)) => closes_reply && this <= index(above) && previous != "| @ |",
        }
    }

    /// The list of options that follows `sentence`, if that is a question.
    pub fn options_after(&self, sentence: &Sentence) -> Option<Listed> {
        let [first, second, ..] = self.items_from(sentence.words.end) else {
            return None;
        };
        let [first, second] = [first, second].map(|item| item.place.mention);
        let is_ours = |mention: &Mention| mention.has_text && mention.choice.is_some();
        // A heading such as `Options:` may come between.
        let is_list = first.words.start <= sentence.words.end + 1
            && matches!(self.words[first.words.start].letter, Some('A' | 'a'))
            && matches!(self.words[second.words.start].letter, Some('B' | 'b'));
        let whose = if is_ours(first) || is_ours(second) {
            Listed::Ours
        } else {
            Listed::Others
        };
        (is_list && sentence.is_question()).then_some(whose)
    }
}

fn index(mention: &Mention) -> Option<usize> {
    mention.choice.map(|choice| choice.index())
}
