use super::Meaning::*;
use super::{Language, OptionWords};

#[rustfmt::skip]
pub const FRENCH: Language = Language {
    phrases: &[
        (Answer, "réponse"),
        (CorrectAnswer, "(bonne|meilleure) réponse|bon choix|bonne (option|proposition)|\
            (réponse|option|proposition) (correcte|exacte|juste)|choix correct|\
            réponse la plus (probable|appropriée|adaptée)"),
        (FinalAnswer, "réponse (finale|définitive)"),
        (WrongAnswer, "mauvaise(s|) réponse(s|)|\
            (réponse|option|proposition)(s|) (incorrecte|fausse|inexacte)(s|)"),
        (IChoose, "je (choisis|choisirais|retiens|sélectionne|réponds)|j (opte|opterais) pour|\
            on retient|il faut (choisir|retenir)"),
        (OptionNoun, "option(s|)|proposition(s|)|choix|lettre|item|réponses"),
        (OtherOptions, "autre(s|) (options|option|propositions|réponses|réponse|choix)"),
        (NoOption, "(aucune des|aucune de ces|toutes les) (options|propositions|réponses)|\
            aucune (option|proposition|réponse)"),
        (CannotAnswer, "(ne peux pas|impossible de|pas possible de) (déterminer|répondre|choisir|conclure)|\
            ne suis pas sûr(e|)|informations insuffisantes"),
        (Explanation, "explication|justification|raisonnement|analyse"),
        (Is, "est|sera|doit être|semble être|reste|correspond à|s agit de"),
        (Are, "sont"),
        (IsNot, "n est (donc |certainement |probablement |)(pas|jamais|plus)|\
            ne (sont|serait|sera|semble) pas|ne (peut|doit|semble) pas être|ne peut être"),
        (WouldBe, "serait|aurait été"),
        (MayBe, "(peut|pourrait) être"),
        (Correct, "correct(e|)(s|)|exact(e|)(s|)|vrai(e|)(s|)|juste|bonne"),
        (Wrong, "incorrect(e|)(s|)|inexact(e|)|faux|fausse(s|)|erroné(e|)|exclu(e|)|écarté(e|)|\
            éliminé(e|)|à (exclure|écarter|éliminer)|improbable|(moins|peu) probable"),
        (IsWrong, "ne convient pas|(peut|doit) être (exclu|écarté|éliminé)(e|)"),
        (Best, "meilleur(e|)"),
        (MostLikely, "plus (probable|approprié(e|)|adapté(e|)|indiqué(e|)|sûr(e|))|\
            de (choix|référence|première intention)"),
        (Not, "pas|non|jamais|ni|sans|élimin(e|er|ons)|écart(e|er|ons)|exclure"),
        (Avoid, "ne|n|évit(er|é|ée)|contre indiqué(e|)(s|)|déconseillé(e|)|aucun(e|)|\
            insuffisant(e|)|peut|peuvent|pourrait"),
        (Disbelieves, "ne (pense|crois) pas|je doute"),
        (InsteadOf, "au lieu de|plutôt que|contrairement à"),
        (SuchAs, "comme|par exemple|(tel|telle)(s|) que"),
        (Therefore, "donc|ainsi|par conséquent|en (conclusion|résumé)|c est pourquoi|dès lors"),
        (But, "mais|cependant|toutefois|mais bien"),
        (Because, "car|parce (que|qu)|puisqu(e|)|en raison"),
        (If, "si|s il|à moins (que|qu|de)|en cas de|supposons"),
        (AtFirst, "initialement|à première vue|au premier abord|\
            pourrait (penser|croire|sembler)|tentant(e|)"),
        (Wait, "attendez|attends|pardon|correction|en fait|en réalité"),
        (OnReflection, "(à la|après) réflexion|me suis trompé(e|)|\
            je (rectifie|corrige|me corrige)|voulais dire"),
        (And, "et|ainsi que"),
        (Or, "ou|ou bien"),
        (Both, "à la fois|les deux"),
        (This, "ce|cet|cette|ceci|cela"),
        (Which, "qui|que"),
        (Probably, "probablement|clairement|certainement|sans doute|bien|également|aussi|\
            seul(e|)"),
        (Preposition, "à|au|de|du|des|dans|en|pour|parmi|selon|ici"),
        (Topic, "diagnostic|traitement|cause|médicament|examen|affirmation|patient(e|)|cas|\
            question|conduite"),
        (Classifier, "type|groupe|groupe sanguin|classe|grade|stade|vitamine|virus de l"),
        (Article, "le|la|les|l|un|une|ma"),
        (Other, "a|ans|but|or|on|il|elle|avec|chez|plus|sur|par|quel(le|)"),
    ],
    question_headings: "question|problème",
    option_words: OptionWords {
        quantifiers: "toutes tous tout aucune aucun rien",
        pair_quantifiers: "deux",
        back_references: "dessus précédentes précédents précède citées cités proposées \
            mentionnées",
        option_nouns: "option options réponse réponses proposition propositions choix",
        conjunctions: "et ou ni seulement uniquement mais",
        filler: "de des la le les l ces ce qui ci celles autres est sont n ne pas à fois \
            correcte correctes corrects exacte exactes vraie vraies juste justes fausse fausses \
            bonne bonnes affirmations",
    },
};
