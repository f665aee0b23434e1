//! The phrases that give a mention its meaning, as patterns over a sentence's outline.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

const IS: &str = "(is|are|was|s|remains|(would|should|must|will|to|might|could|may) (\\w+ly )?be)";
const FILLER: &str = "((:|,|>|<|a|an|the|that|to|most|likely|probably|clearly|definitely|\
    actually|indeed|still|therefore|thus|then|here|called|option|choice|letter|both|either|\
    answer|_topic) )*";

const ANSWER: &str = "(answer|option|choice|response)";
/// The answer to our question. `The best option` may be that for some other patient.
const THE_ANSWER: &str = "((correct|right|final|closest) (\\w+ )?(answer|option|choice|response|\
        one)|\
    (best|most \\w+) (\\w+ )?answer)";

macro_rules! phrases {
    ($($(#[$doc:meta])* $name:ident = $pattern:literal;)*) => {$(
        $(#[$doc])*
        pub static $name: LazyLock<Regex> = LazyLock::new(|| compile(&format!($pattern)));
    )*};
}

fn compile(pattern: &str) -> Regex {
    let regex = RegexBuilder::new(pattern).unicode(false).build();
    regex.expect("the pattern is valid")
}

// What comes before a mention.
phrases! {
    /// `The answer is`, `Answer:`, `\boxed`, `I would choose`.
    DECLARES = " (\
        (answers?|ans)( choice| option| letter| key| idx)? (, therefore , |probably |therefore )?(:|{IS}) |\
        (answer|{THE_ANSWER}) (to|for|here|in|among|from|of|based|given|that|would) \
            ([\\w,]+ ){{0,16}}{IS} |\
        {THE_ANSWER} (:|{IS}) |\
        (correct|best|final) answer |\
        answer (: )?(is )?not @ (, )?but (is )?|\
        answer is @ _negated |\
        closest (\\w+ ){{0,3}}{IS} |\
        boxed |\
        (i|we) (\\w+ ){{0,3}}(choose|chose|select|pick|go with|go for|answer|opt for) \
        ){FILLER}$|\
        \\| ((the|my|final) )*(answer|ans|(a|choice|option|selection|prediction|\
        decision) :) {FILLER}$";
    /// The same words, about options that were not chosen.
    INTRODUCES_OTHERS = " (wrong|incorrect|other|another|each|every|possible|tempting|\
        alternative|following|first|second|initial|previous|original|not( the| a)?) \
        ((the )?(best|correct|right) )?{ANSWER}s? (\\w+ ){{0,3}}{FILLER}$|\
        (i|we) (\\w+ )?(not|cannot|never) \\w+ (with )?$";
    /// The answer to a question that asks which option is false.
    CONCLUDES_FALSE = "\\| (so|therefore|thus|hence) (, )?the (only )?(wrong|incorrect|\
        false) \\w+ is {FILLER}$";
    /// `The most likely diagnosis is`, `The correct statement is`.
    SINGLES_OUT = " (most (likely|appropriate|probable|accurate|suitable|effective|consistent|\
        plausible|reasonable|important)|least likely|best|correct|next step|of choice|diagnosis) \
        ([\\w,:]+ ){{0,30}}{IS} {FILLER}$|\
        (most likely|best) (has|have|suffering from|\\w+ (by|to|with|as)|is|be) {FILLER}$|\
        most consistent with {FILLER}$|(best|most \\w+) {ANSWER} (:|{IS}) {FILLER}$|\
        \\| (final |most likely )?(diagnosis|conclusion) : $";
    /// Enough before a letter: `The expected finding is`.
    EQUATES = " ({IS}|leaves( us with)?|leaving|meant|say|corresponds to|matches) {FILLER}$";
    WOULD_BE = " (would|could|might) (\\w+ )?be {FILLER}(correct answer )?$";
    DENIES = " (not|than|unlike|against|without|instead of|rules? out|exclude|eliminate) {FILLER}$|\
        [ ](not|avoid) (is|would be|may be|(therefore )?i choose) {FILLER}$";
    /// `I do not think that the answer is`.
    DISBELIEVES = " not (think|believe) (, (that|which) )?(\\w+ ){{0,8}}$";
    /// Introduces an option that is being discarded.
    DISCARDS = " (rules? out|ruled out|exclud\\w+|eliminat\\w+|discard\\w*|reject\\w*|wrong|\
        incorrect|distractors?|other|alternatives?|consider|not)[ ]";
}

// What comes after a mention.
phrases! {
    /// `is the correct answer`.
    IS_THE_ANSWER = "^ (, )?(which |this |: this |: )?((seems |appears )?{IS} |as )?{FILLER}\
        (the|my|our) (only )?({THE_ANSWER}|answer|closest)[ ]";
    /// `is the most likely cause`.
    IS_THE_BEST = "^ (, )?(which |: this )?(seems |appears )?{IS} {FILLER}\
        (best|most (likely|appropriate|probable|accurate|suitable|consistent|plausible|\
        \\w+ {ANSWER})|\
        \\w+ of choice)[ ]|^ best \\w+s ";
    /// `is correct`, which a walk through the options can say of several.
    IS_CORRECT = "^ ((, |: )?(which |this (\\w+ )?|probably )?{IS} (also |therefore |probably )?|: |, )\
        (correct|right|true) (\\||,|:|because|as|since|answer)";
    IS_WRONG = "^ (, |: )?(which |this (\\w+ )?|it |probably )?({IS} |(can|could) be |isn |aren |(would|\
        can) )?\
        (also |therefore |clearly |probably |an? )?(incorrect|wrong|false|unlikely|less |ruled out|excluded|\
        eliminated|(not|cannot) (be )?(the |an? )?(correct|right|best|answer|likely|appropriate|\
        most))";
    /// A negation that follows the option, as in Japanese, Korean and German.
    IS_DENIED = "^ ((is (the )?correct (answer )?(_ )?)?_negated|not (\\||,))";
    /// Ends an option's name. Other words make it part of something else: `aspirin and heparin`.
    ENDS_NAME = "^ (\\||,|:|(because|since|as|which|given|based|due|in|for|to|but|here|is|would|\
        so|if)[ ])";
}

// Anywhere in a sentence.
phrases! {
    CONCLUDES = "^\\| (and )?(so|overall|finally|in (conclusion|summary|short)|based on|given)[ ]|\
        [ ](therefore|thus|hence|consequently|final answer|, so)[ ]";
    RECONSIDERS = "^\\| (but |oh , |hmm , |no , )?(wait|actually|correction|sorry|oops)[ ]|\
        [ ](second thought|reconsider\\w*|on reflection|my mistake|i was wrong|change my|\
        i meant)[ ]";
    SUPPOSES = " (if|unless|whether|suppose|tempt\\w+|at first|initially|(might|may) (think|say|\
        argue))[ ]";
    /// A condition that takes nothing away.
    COMMITS = " (if (i|we|one) (\\w+ ){{0,2}}(to|must)|if forced|even if)[ ]";
    NEGATES = " (not|no|never|cannot|unlikely|less|neither|nor|incorrect|wrong|rules? out|\
        ruled out|\
        excluded?|contraindicated|avoid\\w*|rather than|instead of|such as|includ\\w+|may|might|\
        could)[ ]";
    /// The stated answer is that no option fits.
    ANSWERS_NOTHING = " (answer|answer choice) (:|{IS}) {FILLER}(none|neither|unable|unknown|\
        unclear|\
        inconclusive|insufficient|indeterminate|cannot|combination|all of|n a|\
        not (listed|provided|given|available|among|in|one|an option|enough))[ ]";
    DECLINES = " (cannot|can not|unable to|not possible to|impossible to|not able to) (\\w+ly )?\
        (be )?(determined?|answer(ed)?|provide|choose|select|say|tell|give|help|make an?)[ ]|\
        [ ](none|all) of (the|these) ((given|provided|listed|answer) )?(options|above|choices|\
        answers)[ ]|\
        [ ](not enough|insufficient|need more) information |[ ]i (m|am) (sorry|not sure)[ ]|\
        [ ]i (do|don) not know ";
    /// Says `correct` of the item that it stands under.
    ENDORSES_ITEM = "^\\| ((this|that)( option| choice| statement| one)? is (the )?)?\
        (correct|(correct|right|best) {ANSWER}) (\\||,|:|because|as|since)";
    REJECTS_ITEM = "^\\| ((this|that)( option| choice)? is )?(incorrect|wrong) [|,:]";
    /// Leaves the answer for a word on the other options.
    TURNS_TO_OTHERS = " (explanation|rationale|reasoning|why|other (\\w+ )?(options|choices|\
        answers))[ ]";
    ANNOUNCES_LIST = " (options|choices|answers|each|list)[ ]";
    GIVES_ANSWER = " answer (:|{IS}) ";
    HEADS_ANSWER = "^\\| ((the|final|correct|best) )*answer( choice)? :[ ]";
}
