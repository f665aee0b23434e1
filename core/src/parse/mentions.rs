//! The places where a reply names options.

use std::cell::OnceCell;
use std::ops::Range;

use super::letters::{self, OPTION_NOUNS};
use super::numbers;
use super::option_text::{self, OptionTexts, TextMatch};
use super::words::{self, Word};
use crate::languages::Meaning;
use crate::question::Choice;

const JOINERS: &[&str] = &["and", "or", "plus", "+"];
/// The most words between two linked mentions. Each CJK character is a word.
const MAX_LINK_WORDS: usize = 8;

#[derive(Clone, Debug)]
pub struct Mention {
    pub words: Range<usize>,
    /// `None` for several options, a letter not offered, or a letter with another option's text.
    pub choice: Option<Choice>,
    pub has_letter: bool,
    pub has_text: bool,
    /// `C. Warfarin`, as replies are asked to be, and not `Warfarin (C)` or `Option C`.
    pub starts_with_letter: bool,
    /// It could mean something else, so it counts only as a declared answer: `la 3`, or `la B`
    /// where another option is `Hepatitis B`.
    pub needs_declaration: bool,
}

/// Mentions in order, none overlapping. `A and B` or `Aspirin (C)` is one mention.
pub fn find(words: &[Word], texts: &OptionTexts) -> Vec<Mention> {
    let finder = Finder {
        words,
        texts,
        are_positions_unambiguous: OnceCell::new(),
    };
    let mut mentions: Vec<Mention> = Vec::new();
    let mut at = 0;
    while at + 1 < words.len() {
        let taken = mentions.last().map_or(0, |last| last.words.end);
        let linked = taken > 0 && links(&words[taken..=at]);
        let Some(mut mention) = finder.mention_at(at, linked) else {
            at += 1;
            continue;
        };
        if mention.has_letter {
            include_option_noun(words, &mut mention, taken);
        } else if let Some(choice) = mention.choice {
            mention.words = texts.include_nouns(words, mention.words, choice, taken);
        }
        at = mention.words.end;
        match mentions.last_mut() {
            Some(last) if linked && belongs_with(words, last, &mention) => last.absorb(&mention),
            _ => mentions.push(mention),
        }
    }
    mentions
}

impl Mention {
    fn absorb(&mut self, next: &Self) {
        self.words.end = next.words.end;
        self.choice = self.choice.filter(|_| self.choice == next.choice);
        self.has_letter |= next.has_letter;
        self.has_text |= next.has_text;
        self.needs_declaration &= next.needs_declaration;
    }
}

/// Extends a letter's mention over the rest of `option C`, `la opción C` or `C项`, from `min_start` on.
fn include_option_noun(words: &[Word], mention: &mut Mention, min_start: usize) {
    let Range { mut start, mut end } = mention.words;
    if letters::is_option_suffix(&words[end]) {
        end = words::find_phrase(words, end).end;
    }
    if start > min_start && matches!(words[start].gap.trim_matches([' ', '*']), "" | "(") {
        let previous = &words[start - 1];
        // German `Antwort A ist falsch` names an option, where `Antwort A.` gives the answer.
        let is_option_name = previous.means(Meaning::Answer) && !words[end].opens_sentence;
        if letters::is_option_noun(previous) || is_option_name {
            start = words::find_phrase(words, start - 1).start.max(min_start);
        }
    }
    if start > min_start && letters::follows_article(words, start) {
        start -= 1;
    }
    mention.starts_with_letter &= start == mention.words.start;
    mention.words = start..end;
}

/// Whether `words`, but for the last, are no more than a link such as `, and option`.
fn links(words: &[Word]) -> bool {
    let between = &words[..words.len() - 1];
    let joins = |word: &Word| {
        word.is_in(JOINERS)
            || word.is_in(OPTION_NOUNS)
            || word.means(Meaning::Article)
            || word.means(Meaning::Answer)
    };
    let is_as_well_as = || {
        between
            .iter()
            .map(|word| word.text)
            .eq(["as", "well", "as"])
    };
    between.len() <= MAX_LINK_WORDS
        && words.iter().all(|word| !word.opens_sentence)
        && !(between.last().is_some_and(|it| it.means(Meaning::Answer))
            && !words[between.len()].runs_on())
        && (is_as_well_as() || between.iter().all(joins))
}

fn belongs_with(words: &[Word], last: &Mention, next: &Mention) -> bool {
    let (link, after) = (&words[last.words.end], &words[next.words.end]);
    let opens_clause = link.gap.contains([',', ';'])
        && (after.starts_with_any(&["is"])
            || after.means(Meaning::Particle) && words[next.words.end + 1].runs_on())
        && after.runs_on();
    // A letter's paraphrased text can begin with another option's.
    let paraphrases = !last.has_text && !next.has_letter && last.words.end == next.words.start;
    last.choice == next.choice || !(opens_clause || paraphrases || link.gap.contains(';'))
}

struct Finder<'a> {
    words: &'a [Word<'a>],
    texts: &'a OptionTexts<'a>,
    are_positions_unambiguous: OnceCell<bool>,
}

impl Finder<'_> {
    fn mention_at(&self, at: usize, linked: bool) -> Option<Mention> {
        let text = self.text_at(at);
        let word = &self.words[at];
        let next = &self.words[at + 1];
        // In `group A` and `A型`, the letter is an option's text or nothing.
        let is_classified = option_text::follows_classifier(self.words, at)
            || (next.is_cjk() && next.means(Meaning::Classifier) && next.runs_on());
        let labels_next =
            next.gap.starts_with(['.', ')']) && self.texts.opening(&self.words[at + 1..]).is_some();
        let is_text = is_classified && text.is_some() && !labels_next;
        let Some(letter) = word.letter.filter(|_| !is_text) else {
            return (text.map(|text| by_text(at, &text))).or_else(|| self.find_position(at));
        };
        let choice = Choice::from_letter(letter).filter(|it| it.index() < self.texts.option_count);
        let by_letter = |length, choice| Mention {
            words: at..at + length,
            choice,
            has_letter: true,
            has_text: length > 1,
            starts_with_letter: true,
            needs_declaration: length == 1
                && letters::follows_article(self.words, at)
                && self.texts.has_word_elsewhere(choice, word),
        };
        let label = self.texts.opening(&self.words[at + 1..]);
        let marked = letters::is_marked(self.words, at);
        let bare = letters::is_bare(self.words, at, linked);
        let text_length = text.as_ref().map_or(0, |text| text.length);

        let is_label = marked || bare || (letter.is_ascii_uppercase() && self.can_label(at));
        if let Some(label) = &label
            && is_label
            && choice.is_some_and(|choice| label.choices.contains(&choice))
            && label.length + 1 >= text_length
        {
            return Some(by_letter(1 + label.length, choice));
        }
        if let Some(text) = text.as_ref().filter(|text| text.length > 1) {
            return Some(by_text(at, text));
        }
        if let Some(label) = &label
            && next.is_cjk()
            && next.runs_on()
            && (word.opens_sentence || word.gap.contains(':') || self.words[at - 1].is_in(&["is"]))
        {
            return Some(by_letter(1 + label.length, None));
        }
        let is_species = option_text::is_species(next)
            && !choice.is_some_and(|choice| self.texts.has_word(choice, next));
        if !(marked || bare) || is_species || (choice.is_none() && letter.is_ascii_lowercase()) {
            return None;
        }
        if let Some(label) = label
            && !next.opens_line
            && !next.gap.contains(['/', ';'])
            && self.ends_clause(at + 1 + label.length)
        {
            return Some(by_letter(1 + label.length, None));
        }
        // In `A: …`, the letter is short for `Answer`.
        if at == 0 && letter == 'A' && next.gap.starts_with(": ") {
            return None;
        }
        // Where options are themselves letters, a bare one could be either.
        match text {
            Some(text) if !marked && choice.is_none() => Some(by_text(at, &text)),
            Some(text) if !marked && !next.gap.starts_with(')') => {
                Some(by_letter(1, choice.filter(|it| text.choices.contains(it))))
            }
            _ => Some(by_letter(1, choice)),
        }
    }

    /// A digit that labels an option's text, or that can only be an option's position.
    fn find_position(&self, at: usize) -> Option<Mention> {
        let (word, next) = (&self.words[at], &self.words[at + 1]);
        let position = numbers::parse_position(word)?;
        let choice = Choice::first(self.texts.option_count).nth(position)?;
        let is_label = numbers::is_label(self.words, at);
        let follows_heading = at > 0
            && !word.opens_line
            && (word.gap.contains(':') || self.words[at - 1].is_in(&["is"]))
            && next.gap.starts_with(['.', ')']);
        if !(is_label || follows_heading) {
            return None;
        }
        let text = self
            .texts
            .opening(&self.words[at + 1..])
            .filter(|_| !next.opens_line);
        let is_unambiguous = || {
            let compute = || numbers::are_positions_unambiguous(self.words, self.texts);
            *self.are_positions_unambiguous.get_or_init(compute)
        };
        let (text_length, choice) = match &text {
            Some(text) => (
                text.length,
                text.choices.contains(&choice).then_some(choice),
            ),
            None if is_label && is_unambiguous() => (0, Some(choice)),
            None => return None,
        };
        Some(Mention {
            words: at..at + 1 + text_length,
            choice,
            has_letter: true,
            has_text: text.is_some(),
            starts_with_letter: false,
            needs_declaration: true,
        })
    }

    fn text_at(&self, at: usize) -> Option<TextMatch> {
        let text = self.texts.opening(&self.words[at..])?;
        (!option_text::is_incidental(self.words, at, text.length)).then_some(text)
    }

    /// Whether the capital at `at` can label the text after it, even with no cue before it.
    fn can_label(&self, at: usize) -> bool {
        let (word, next) = (&self.words[at], &self.words[at + 1]);
        let is_word = (word.is_in(&["a", "i"]) || word.meaning.is_some())
            && next.text.starts_with(char::is_lowercase);
        !next.opens_line && (!next.runs_on() || !is_word)
    }

    fn ends_clause(&self, next: usize) -> bool {
        let next = &self.words[next];
        next.opens_sentence
            || next.gap.contains(['(', ')', '-', ':'])
            || next.is_in(&["because"])
            || next.means(Meaning::Particle)
    }
}

fn by_text(at: usize, text: &TextMatch) -> Mention {
    Mention {
        words: at..at + text.length,
        choice: (text.choices.len() == 1).then(|| text.choices[0]),
        has_letter: false,
        has_text: true,
        starts_with_letter: false,
        needs_declaration: false,
    }
}
