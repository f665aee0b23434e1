//! The phrases of each supported language other than English, for the parser and for shuffling.
//!
//! To add a language, write one [`Language`] table and list it in [`LANGUAGES`].

mod chinese;
mod french;
mod german;
mod italian;
mod japanese;
mod korean;
mod polish;
mod portuguese;
mod russian;
mod spanish;

pub const LANGUAGES: [&Language; 10] = [
    &spanish::SPANISH,
    &portuguese::PORTUGUESE,
    &french::FRENCH,
    &german::GERMAN,
    &italian::ITALIAN,
    &polish::POLISH,
    &russian::RUSSIAN,
    &chinese::CHINESE,
    &japanese::JAPANESE,
    &korean::KOREAN,
];

pub struct Language {
    /// Patterns of alternatives (`a|b`) and groups (`correct(a|o)`), with no other regex syntax.
    /// The longest match wins, then the earliest row. Case is ignored, and so are the accents of
    /// words longer than two letters. A space also matches an apostrophe or a hyphen.
    pub phrases: &'static [(Meaning, &'static str)],
    /// The translations of `Question:` and `Problem:`, separated by `|`.
    pub question_headings: &'static str,
    pub option_words: OptionWords,
}

/// The words of options such as "none of the above" and "both A and B", separated by spaces.
pub struct OptionWords {
    /// `all`, `none`.
    pub quantifiers: &'static str,
    /// `both`, `neither`.
    pub pair_quantifiers: &'static str,
    /// `above`, `listed`.
    pub back_references: &'static str,
    /// `option`, `answer`.
    pub option_nouns: &'static str,
    /// `and`, `or`, `only`.
    pub conjunctions: &'static str,
    /// `of`, `the`, `are`, `correct`.
    pub filler: &'static str,
}

/// What a phrase means. The parser substitutes the English text, and applies its English patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Answer,
    CorrectAnswer,
    FinalAnswer,
    WrongAnswer,
    /// Precedes the answer.
    AnswerIs,
    /// Follows the answer.
    IsTheAnswer,
    IChoose,
    ThereforeChoose,
    /// In CJK text it can also follow the letter.
    OptionNoun,
    OtherOptions,
    NoOption,
    CannotAnswer,
    Explanation,
    Conclusion,
    Is,
    Are,
    /// `The one that … is`.
    ThatIs,
    IsNot,
    WouldBe,
    MayBe,
    Correct,
    IsCorrect,
    Wrong,
    IsWrong,
    Best,
    MostLikely,
    /// Negates what follows it.
    Not,
    /// `I do not think that`.
    Disbelieves,
    /// Negates the option before it, or makes it a question.
    NegatesPrevious,
    /// Any other negative word, such as `contraindicated`.
    Avoid,
    InsteadOf,
    SuchAs,
    Therefore,
    But,
    Because,
    If,
    AtFirst,
    /// Retracts an answer when it starts a sentence.
    Wait,
    /// Retracts an answer anywhere in a sentence.
    OnReflection,
    And,
    Or,
    Both,
    This,
    Which,
    /// An adverb that leaves a statement standing.
    Probably,
    /// Starts a qualifier: `the answer to this question is`.
    Preposition,
    /// What questions ask for: `diagnosis`, `treatment`.
    Topic,
    /// Can precede an option's text without changing it: `type` in `type A`.
    Classifier,
    /// Can follow an option's text without changing it: `infection` in `hepatitis B infection`.
    HeadNoun,
    Article,
    /// A postposition or sentence-final copula, which can follow a letter without a space.
    Particle,
    /// Identifies the language, or overrides a shorter phrase or an English homograph.
    Other,
}

impl Meaning {
    pub fn to_english(self) -> &'static str {
        match self {
            Self::Answer => "answer",
            Self::CorrectAnswer => "the correct answer",
            Self::FinalAnswer => "the final answer",
            Self::WrongAnswer => "wrong answer",
            Self::AnswerIs => "the correct answer is",
            Self::IsTheAnswer => "is the correct answer",
            Self::IChoose => "i choose",
            Self::ThereforeChoose => "therefore i choose",
            Self::OptionNoun => "option",
            Self::OtherOptions => "other options",
            Self::NoOption => "none of the options",
            Self::CannotAnswer => "cannot determine",
            Self::Explanation => "explanation",
            Self::Conclusion => "conclusion",
            Self::Is => "is",
            Self::Are => "are",
            Self::ThatIs => "that is",
            Self::IsNot => "is not",
            Self::WouldBe => "would be",
            Self::MayBe => "may be",
            Self::Correct => "correct",
            Self::IsCorrect => "is correct",
            Self::Wrong => "wrong",
            Self::IsWrong => "is wrong",
            Self::Best => "best",
            Self::MostLikely => "most likely",
            Self::Not => "not",
            Self::Disbelieves => "not think",
            Self::NegatesPrevious => "_negated",
            Self::Avoid => "avoid",
            Self::InsteadOf => "instead of",
            Self::SuchAs => "such as",
            Self::Therefore => "therefore",
            Self::But => "but",
            Self::Because => "because",
            Self::If => "if",
            Self::AtFirst => "at first",
            Self::Wait => "wait",
            Self::OnReflection => "on reflection",
            Self::And => "and",
            Self::Or => "or",
            Self::Both => "both",
            Self::This => "this",
            Self::Which => "which",
            Self::Probably => "probably",
            Self::Preposition => "for",
            Self::Topic => "_topic",
            Self::Classifier => "type",
            Self::HeadNoun => "infection",
            Self::Article | Self::Particle => "",
            Self::Other => "_",
        }
    }
}

/// Whether `character` is a Han, kana or Hangul letter. No spaces mark where their words end.
pub fn is_cjk(character: char) -> bool {
    character >= '\u{2e80}' && character.is_alphanumeric()
}

/// The ASCII form of a full-width character. Any other character is returned unchanged.
pub fn to_half_width(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - 0xfee0) as u8),
        _ => character,
    }
}

/// `character` in lower case. A Cyrillic homoglyph of an option letter becomes that letter.
pub fn fold_letter(character: char) -> char {
    match to_lowercase(character) {
        'а' => 'a',
        'в' => 'b',
        'с' => 'c',
        'е' => 'e',
        lower => lower,
    }
}

fn to_lowercase(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

/// The characters of `word` for comparison. Short words keep their accents: `é` is not `e`.
pub fn fold_word(word: &str) -> impl Iterator<Item = char> {
    let length = word.chars().take(3).count();
    word.chars()
        .map(to_lowercase)
        .map(move |lower| match lower {
            _ if length == 1 => fold_letter(lower),
            _ if length == 2 => lower,
            'à'..='å' | 'ą' => 'a',
            'ç' | 'ć' => 'c',
            'è'..='ë' | 'ę' => 'e',
            'ё' => 'е',
            'ì'..='ï' => 'i',
            'ł' => 'l',
            'ñ' | 'ń' => 'n',
            'ò'..='ö' => 'o',
            'ś' => 's',
            'ù'..='ü' => 'u',
            'ź' | 'ż' => 'z',
            _ => lower,
        })
}
