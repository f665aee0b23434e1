//! The explanation in a teacher's reply, and whether it is fit to show in an example.

use std::collections::HashSet;
use std::ops::Range;

use super::normalize::NormalizedText;
use super::option_text::{self, OptionTexts};
use super::words::{self, CJK_CHARACTERS_PER_WORD, Word};
use super::{Reading, loops, normalize_options, scope};
use crate::languages::Meaning;
use crate::question::Question;
use crate::thinking::split_thinking;

const HEADINGS: &[&str] = &["explanation", "rationale", "reasoning"];

/// Words that present an answer and explain nothing.
#[rustfmt::skip]
const FRAMING: &[&str] = &[
    "the", "an", "is", "are", "be", "would", "should", "of", "to", "for", "in", "on", "and", "it",
    "this", "that", "here", "my", "so", "thus", "hence", "therefore", "because", "answer", "ans",
    "option", "options", "choice", "choices", "question", "correct", "right", "best", "final",
    "most", "likely", "appropriate", "diagnosis", "next", "step", "patient", "based", "given",
    "above", "following", "information", "provided", "explanation", "why", "boxed", "think",
    "treatment", "management", "cause", "test", "case", "condition", "symptoms", "finding",
];

/// Words that no sentence ends on.
#[rustfmt::skip]
const DANGLING: &[&str] = &[
    "the", "an", "of", "to", "in", "on", "by", "at", "with", "for", "from", "and", "or", "but",
    "as", "is", "are", "was", "were", "be", "has", "have", "that", "which", "because", "can", "may",
    "its", "their", "his", "than", "into", "such", "not",
];

/// Fewer words of its own than this, and a text only restates the answer or the question.
const LEAST_SUBSTANCE: usize = 2;
/// With this many, the text before the answer is more than a greeting.
const AMPLE_SUBSTANCE: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Missing,
    /// It ends mid-sentence.
    Incomplete,
    Loops,
}

/// The bytes of `reply` that explain `reading`, without headings and without the answer itself.
pub fn explanation_in(
    reply: &str,
    reading: &Reading,
    question: &Question,
) -> Result<Range<usize>, Flaw> {
    let after_thinking = split_thinking(reply, false).reply.ok_or(Flaw::Missing)?;
    let reply = NormalizedText::new(reply, after_thinking);
    let span = reply.to_normalized(reading.span.clone());
    let options = normalize_options(&question.options);
    let scope = scope::find_scope(&reply.text, &OptionTexts::new(&options));
    // An example that restated its question would teach the model to write a stop string.
    let start = Some(scope.restatement_end).filter(|&end| end <= span.start);
    let words = words::split_and_translate(&reply.text, start.unwrap_or(0)..scope.range.end);
    let stem = NormalizedText::new(&question.stem, 0..question.stem.len()).text;
    let question_texts = options.iter().chain([&stem]).map(|text| &**text);
    let explanation = find_explanation(&Text::new(&words, &span, question_texts))?;
    Ok(reply.to_original(explanation))
}

fn find_explanation(text: &Text) -> Result<Range<usize>, Flaw> {
    let words = text.words;
    let sentences = text.sentences();
    let holds_answer = |sentence: &Range<usize>| words[sentence.end - 1].end() > text.answer.start;
    let answer = sentences
        .iter()
        .position(holds_answer)
        .ok_or(Flaw::Missing)?;

    let before = text.after_heading(&sentences[..answer]);
    let after = text.after_heading(&sentences[answer + 1..]);
    let needed = text
        .substance(&after)
        .clamp(LEAST_SUBSTANCE, AMPLE_SUBSTANCE);
    let precedes = text.substance(&before) >= needed;
    // An answer can carry its reason in the same sentence.
    let carries_reason = text.substance(&sentences[answer..=answer]) >= LEAST_SUBSTANCE
        && text.gives_reason(&sentences[answer]);
    let part = match (precedes, carries_reason) {
        (true, _) => before,
        (false, true) => text.after_heading(&sentences[answer..]),
        (false, false) => after,
    };
    if text.substance(&part) < LEAST_SUBSTANCE {
        return Err(Flaw::Missing);
    }

    let explains = |sentence: &&Range<usize>| text.own_words(sentence).next().is_some();
    let start = part.iter().find(explains).ok_or(Flaw::Missing)?.start;
    let end = part.iter().rfind(explains).ok_or(Flaw::Missing)?.end;
    if loops::repeats_itself(&words[start..end]) {
        return Err(Flaw::Loops);
    }
    let is_complete = if precedes {
        words::ends_with_stop(words[end].gap) || lacks_only_its_stop(&words[end - 1], &words[end])
    } else {
        words
            .last()
            .is_some_and(|last| words::ends_with_stop(last.gap))
    };
    if !is_complete {
        return Err(Flaw::Incomplete);
    }
    let first_byte = words[start].start - opening_marks(&words[start]);
    Ok(first_byte..words[end - 1].end() + closing_marks(&words[end]))
}

struct Text<'a> {
    words: &'a [Word<'a>],
    answer: &'a Range<usize>,
    /// The keys of the answer's words.
    answer_words: HashSet<String>,
    /// Those of the stem and the options. To quote a context can be an explanation.
    question_words: HashSet<String>,
}

impl<'a> Text<'a> {
    fn new<'b>(
        words: &'a [Word<'a>],
        answer: &'a Range<usize>,
        question_texts: impl Iterator<Item = &'b str>,
    ) -> Self {
        let inside = (0..words.len()).filter(|&index| answer.contains(&words[index].start));
        let answer_words = inside.flat_map(|index| list_keys(words, index)).collect();
        let mut question_words = HashSet::new();
        for text in question_texts {
            let words = words::split(text, 0..text.len());
            question_words.extend((0..words.len()).flat_map(|index| list_keys(&words, index)));
        }
        Self {
            words,
            answer,
            answer_words,
            question_words,
        }
    }

    /// Ranges of words. A heading is a sentence of its own, and `C. text` is one sentence.
    fn sentences(&self) -> Vec<Range<usize>> {
        let words = self.words;
        let opens = |&at: &usize| {
            let (previous, word) = (&words[at - 1], &words[at]);
            let in_answer = self.answer.start < word.start && word.start < self.answer.end;
            let after_label = (previous.text.len() == 1 || previous.letter.is_some())
                && previous.opens_sentence
                && previous.end() != self.answer.end;
            let in_name = previous.letter.is_some() && word.text.starts_with(char::is_lowercase);
            let is_answer_heading = word.text == "Answer"
                && words.get(at + 1).is_some_and(|next| next.gap.contains(':'))
                && !previous.is_in(FRAMING);
            let breaks = word.opens_line || (word.opens_sentence && !after_label && !in_name);
            !in_answer && (breaks || is_answer_heading || self.is_heading(at - 1))
        };
        let last = words.len() - 1;
        let ends = (1..last).filter(opens).chain((last > 0).then_some(last));
        let from_previous = |start: &mut usize, end| Some(std::mem::replace(start, end)..end);
        ends.scan(0, from_previous).collect()
    }

    fn is_heading(&self, at: usize) -> bool {
        let (word, next) = (&self.words[at], &self.words[at + 1]);
        let is_set_off = next.gap.contains([':', '\n', ']']) || next.gap.starts_with("**");
        let is_capitalised = word.text.starts_with(char::is_uppercase);
        let opens_sentence = || self.words[words::find_phrase(self.words, at).start].opens_sentence;
        word.is_in(HEADINGS) && is_set_off && (is_capitalised || opens_sentence())
    }

    /// The sentences after the first heading that has something under it, or else all.
    fn after_heading(&self, sentences: &[Range<usize>]) -> Vec<Range<usize>> {
        let heading = sentences.iter().position(|it| self.is_heading(it.end - 1));
        let under = heading.map(|at| &sentences[at + 1..]);
        under
            .filter(|under| self.substance(under) > 0)
            .unwrap_or(sentences)
            .to_vec()
    }

    /// How many words go beyond the question too.
    fn substance(&self, sentences: &[Range<usize>]) -> usize {
        let full = sentences
            .iter()
            .filter(|sentence| sentence.len() > LEAST_SUBSTANCE);
        let is_new = |&index: &usize| !self.is_known(index, &self.question_words);
        let new_words = full
            .flat_map(|sentence| self.own_words(sentence))
            .filter(is_new);
        let to_weight = |index: usize| match self.words[index].is_cjk() {
            true => 1,
            false => CJK_CHARACTERS_PER_WORD,
        };
        new_words.map(to_weight).sum::<usize>() / CJK_CHARACTERS_PER_WORD
    }

    fn is_known(&self, index: usize, keys: &HashSet<String>) -> bool {
        list_keys(self.words, index)
            .iter()
            .any(|key| keys.contains(key))
    }

    /// The indices of the words that go beyond the answer, unless the sentence asks something or lists an option.
    fn own_words(&self, sentence: &Range<usize>) -> impl Iterator<Item = usize> {
        let words = &self.words[sentence.clone()];
        let is_item = words.len() > 1
            && words[0].letter.is_some()
            && words[1].gap.starts_with(['.', ')', ':'])
            && !option_text::is_species(&words[1]);
        let ending = self.words[sentence.end].gap;
        let says_nothing = ending.contains('?') || (is_item && !self.gives_reason(sentence));
        let is_own = move |&index: &usize| {
            let word = &self.words[index];
            !says_nothing
                && word.text.len() > 1
                && word.letter.is_none()
                && word.meaning.is_none_or(carries_content)
                && !word.is_in(FRAMING)
                && !self.is_known(index, &self.answer_words)
        };
        sentence.clone().filter(is_own)
    }

    /// Whether a sentence goes on from an option to a remark on it.
    fn gives_reason(&self, sentence: &Range<usize>) -> bool {
        let mut words = self.words[sentence.clone()].iter().skip(2);
        words.any(|word| {
            let opens_remark = word.gap.contains(": ") || word.gap.contains(" - ");
            let is_after_answer = word.start >= self.answer.end
                && self.words[sentence.start].start <= self.answer.start;
            !self.answer.contains(&word.start)
                && (opens_remark
                    || is_after_answer
                    || word.is_in(&["because", "since", "incorrect", "wrong", "so"]))
        })
    }
}

/// What identifies a word across texts: its lower case, or a CJK character's pairs with its neighbours.
fn list_keys(words: &[Word], index: usize) -> Vec<String> {
    let word = &words[index];
    if !word.is_cjk() {
        return vec![word.text.to_lowercase()];
    }
    let neighborhood = &words[index.saturating_sub(1)..words.len().min(index + 2)];
    let pairs = neighborhood
        .windows(2)
        .filter(|pair| pair.iter().all(Word::is_cjk));
    pairs
        .map(|pair| [pair[0].text, pair[1].text].concat())
        .collect()
}

/// Whether a translated phrase counts towards an explanation. The others only present an answer.
fn carries_content(meaning: Meaning) -> bool {
    matches!(
        meaning,
        Meaning::Not | Meaning::Avoid | Meaning::HeadNoun | Meaning::Classifier
    )
}

fn lacks_only_its_stop(last: &Word, next: &Word) -> bool {
    let trails_off = next
        .gap
        .trim_start_matches([')', '*', ' '])
        .starts_with([',', ';', ':', '(', '.', '…']);
    !trails_off && !last.is_in(DANGLING) && last.text != "a" && !last.means(Meaning::Article)
}

/// The length of the bullet, bracket or emphasis that belongs to a sentence's first word.
fn opening_marks(first: &Word) -> usize {
    let boundary = if first.opens_line { '\n' } else { ' ' };
    let marks = first
        .gap
        .rsplit(boundary)
        .next()
        .unwrap_or_default()
        .trim_start();
    if marks.contains([':', '>', ']']) {
        0
    } else {
        marks.len()
    }
}

/// The length of the punctuation that closes the sentence before `next`.
fn closing_marks(next: &Word) -> usize {
    let closes = |sign: char| !sign.is_whitespace() && !"<#\\".contains(sign);
    next.gap.len() - next.gap.trim_start_matches(closes).len()
}
