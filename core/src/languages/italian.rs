use super::Meaning::*;
use super::{Language, OptionWords};

#[rustfmt::skip]
pub const ITALIAN: Language = Language {
    phrases: &[
        (Answer, "risposta"),
        (CorrectAnswer, "(risposta|opzione|alternativa|scelta|lettera) (corretta|esatta|giusta|più corretta)|\
            risposta (migliore|più (probabile|appropriata|adeguata))|migliore risposta"),
        (FinalAnswer, "risposta (finale|definitiva)"),
        (WrongAnswer, "(risposta|opzione) (errata|sbagliata|falsa|scorretta)|\
            (risposte|opzioni) (errate|sbagliate)"),
        (AnswerIs, "(la|quella) (corretta|giusta|esatta) è"),
        (IChoose, "scelgo|sceglierei|seleziono|opto per"),
        (OptionNoun, "opzion(e|i)|alternativ(a|e)|lettera|scelta|risposte"),
        (OtherOptions, "altr(e|a) (opzioni|opzione|risposte|risposta|alternative)"),
        (NoOption, "(nessuna delle|tutte le) (opzioni|precedenti|risposte|alternative)|\
            nessuna (opzione|risposta)"),
        (CannotAnswer, "non (posso|è possibile|si può) (determinare|rispondere|scegliere|stabilire)|\
            non sono sicur(o|a)|informazioni insufficienti"),
        (Explanation, "spiegazione|motivazione|ragionamento|analisi"),
        (Conclusion, "conclusione"),
        (Is, "è|sarà|sia|deve essere|sembra essere|risulta|resta|rimane|corrisponde (a|alla)"),
        (Are, "sono"),
        (IsNot, "non (è|sono|sarebbe|sia|sembra|può essere|deve essere)"),
        (WouldBe, "sarebbe|sarebbe stata"),
        (MayBe, "(può|potrebbe) essere"),
        (Correct, "corrett(a|o|e)|esatt(a|o|e)|giust(a|o|e)|ver(a|o)"),
        (Wrong, "errat(a|o|e)|sbagliat(a|o|e)|fals(a|o)|scorrett(a|o)|esclus(a|o)|\
            da (escludere|scartare)|improbabile|(meno|poco) probabile"),
        (IsWrong, "si (esclude|scarta|può escludere)|(va|può essere|viene) (esclus|scartat)(a|o)"),
        (Best, "miglior(e|)"),
        (MostLikely, "più (probabile|appropriat(a|o)|adeguat(a|o)|indicat(a|o)|sicur(a|o))|\
            di (prima |)scelta|di elezione"),
        (Not, "non|mai|né|senza|esclud(o|iamo|ere|endo)|scart(o|iamo)"),
        (Avoid, "evit(are|ata|ato)|controindicat(a|o|e|i)|nessun(a|o|)|insufficiente|può|\
            possono|potrebbe|forse"),
        (Disbelieves, "non (credo|penso|ritengo)|dubito"),
        (InsteadOf, "invece (di|della)|anziché|a differenza (di|della|del)|piuttosto che"),
        (SuchAs, "come|(ad|per) esempio"),
        (Therefore, "quindi|pertanto|dunque|perciò|di conseguenza|in (conclusione|sintesi)"),
        (But, "ma|bensì|però|tuttavia"),
        (Because, "perché|poiché|(dato|visto) che|in quanto|a causa"),
        (If, "se|qualora|a meno che|in caso di|supponendo"),
        (AtFirst, "inizialmente|a prima vista|potrebbe (pensare|sembrare)"),
        (Wait, "aspetta|un attimo|scusa|correzione|in realtà|anzi"),
        (OnReflection, "ripensandoci|mi (correggo|sono sbagliato)|ho sbagliato|volevo dire"),
        (And, "e|ed"),
        (Or, "o|oppure"),
        (Both, "entramb(e|i)"),
        (This, "quest(a|o)"),
        (Which, "che"),
        (Probably, "probabilmente|chiaramente|sicuramente|senza dubbio|anche|solo|soltanto"),
        (Preposition, "a|al|alla|di|del|dell(a|e|)|da|in|nel|nella|per|tra|qui"),
        (Topic, "diagnosi|trattamento|terapia|causa|farmaco|esame|affermazione|paziente|caso|\
            domanda"),
        (Classifier, "tipo|gruppo|gruppo sanguigno|classe|grado|stadio|vitamina|virus dell|\
            infezione da"),
        (Article, "il|lo|la|le|l|i|gli|un|una|mia"),
        (Other, "si|con|più|ha|qual(e|)|so"),
    ],
    question_headings: "domanda|quesito|problema",
    option_words: OptionWords {
        quantifiers: "tutte tutti tutto nessuna nessuno nessun qualsiasi",
        pair_quantifiers: "entrambe entrambi",
        back_references: "precedenti sopra suddette elencate elencati indicate citate",
        option_nouns: "opzione opzioni risposta risposte alternativa alternative",
        conjunctions: "e ed o oppure né sia che solo soltanto ma non",
        filler: "di delle dei degli la le l i gli queste questi quelle altre è sono corretta \
            corrette corretti esatta esatte giusta giuste vera vere falsa errate affermazioni",
    },
};
