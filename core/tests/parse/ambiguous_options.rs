//! Options that look like letters, like everyday words, or like each other.

use crate::check;

const DECISIONS: &[&str] = &["yes", "no", "maybe"];
const GERMS: &[&str] = &[
    "Hepatitis B",
    "E. coli",
    "Hepatitis A",
    "Clostridium difficile",
    "B cells",
];
const PREFIXES: &[&str] = &[
    "Aspirin",
    "Aspirin and heparin",
    "Heparin",
    "Both A and C",
    "None of the above",
];
const LETTERS: &[&str] = &["B", "C", "D", "E"];
const NUMBERS: &[&str] = &["1", "1.5", "15", "1,500 mg"];

#[test]
fn yes_no_and_maybe() {
    check(
        DECISIONS,
        'A',
        &[
            " yes",
            "Yes, there is no doubt of it.",
            " A. yes",
            "There was no harm. The answer is yes.",
        ],
    );
    check(
        DECISIONS,
        'B',
        &[
            "No.",
            "No, it did not help.",
            r#"The answer is "no"."#,
            "Answer: no because the trial failed.",
        ],
    );
    check(
        DECISIONS,
        'C',
        &["Maybe. The trial was small.", "**Answer:** Maybe"],
    );
    check(
        DECISIONS,
        None,
        &[
            "No difference was found.",
            "The answer is no longer clear.",
            "The answer is yes and no.",
            "Answer: yes/no/maybe",
            "Answer: A. no",
            "yes\nno\nmaybe",
        ],
    );
}

#[test]
fn names_with_letters() {
    check(
        GERMS,
        'A',
        &[
            "The answer is hepatitis B.",
            "Hepatitis B",
            "A. Hepatitis B",
        ],
    );
    check(
        GERMS,
        'B',
        &["E. coli", "The answer is E. coli.", "Answer: B. E. coli"],
    );
    check(GERMS, 'C', &["Answer: Hepatitis A"]);
    check(GERMS, 'D', &["The answer is C. difficile."]);
    check(GERMS, 'E', &["Answer: B cells", "Answer: E"]);
}

#[test]
fn options_inside_other_options() {
    check(PREFIXES, 'A', &["Answer: Aspirin", "A. Aspirin"]);
    check(
        PREFIXES,
        'B',
        &["Answer: Aspirin and heparin", "B. Aspirin and heparin"],
    );
    check(
        PREFIXES,
        'D',
        &["The answer is both A and C.", "D. Both A and C"],
    );
    check(PREFIXES, 'E', &["The answer is none of the above."]);
    check(
        PREFIXES,
        None,
        &["Answer: A. Aspirin and heparin", "B. Aspirin"],
    );
    check(&["Ulna", "Ulna", "Femur"], 'B', &["B. Ulna"]);
    check(&["Ulna", "Ulna", "Femur"], None, &["Answer: Ulna"]);
}

#[test]
fn options_that_are_letters() {
    check(LETTERS, 'B', &["B. C", "Answer: (B)"]);
    check(LETTERS, 'A', &["Answer: A"]);
    check(LETTERS, 'D', &["Answer: E"]);
    check(LETTERS, None, &["Answer: C"]);
}

#[test]
fn numbers_and_signs() {
    check(NUMBERS, 'B', &["The answer is 1.5."]);
    check(NUMBERS, 'D', &["1,500mg"]);
    check(
        NUMBERS,
        None,
        &[
            "1. Weigh the child.\n2. Multiply.",
            "The answer is 1.55.",
            "The answer is 1/15.",
            "The answer is 15%.",
            "The answer is -15.",
        ],
    );
    check(&["↑ ↓", "↓ ↑", "↓ ↓"], 'B', &["Answer: ↓ ↑"]);
    check(&["Na > K", "Na < K"], 'B', &["The answer is Na < K."]);
}

#[test]
fn articles_plurals_and_asides() {
    check(
        &["A stress fracture.", "Ultrasound (US)", "Lymphocytes"],
        'A',
        &["The most likely diagnosis is stress fracture."],
    );
    check(
        &["A stress fracture.", "Ultrasound (US)", "Lymphocytes"],
        'B',
        &["Answer: ultrasound"],
    );
    check(
        &["A stress fracture.", "Ultrasound (US)", "Lymphocytes"],
        'C',
        &["Answer: lymphocyte"],
    );
}

#[test]
fn an_option_text_with_a_noun() {
    let viruses = &["Hepatitis C virus", "Hepatitis A virus", "Rotavirus"];
    check(
        viruses,
        'B',
        &[
            "Answer: hepatitis A",
            "The answer is hepatitis A virus infection.",
        ],
    );
    let groups = &["O", "AB", "A", "B"];
    check(
        groups,
        'D',
        &[
            "Answer: blood type B",
            "Respuesta: grupo B",
            "答案是B型血。",
        ],
    );
    check(groups, None, &["The answer is group B streptococcus."]);
    check(
        &["Zinc", "Iron deficiency"],
        None,
        &["The answer is zinc deficiency."],
    );
    let types = &["Hepatitis C", "Hepatitis A", "Hepatitis B"];
    check(types, 'B', &["La respuesta es el virus de la hepatitis A."]);
    check(types, None, &["La que se transmite por el agua es la A."]);
}

#[test]
fn a_number_is_a_position_only_if_no_option_has_a_numeral() {
    check(NUMBERS, None, &["La opción correcta es la 3."]);
    check(
        &["I y II", "Solo III", "II y III"],
        None,
        &["La opción correcta es la 3."],
    );
    check(NUMBERS, 'C', &["La opción correcta es la 3) 15."]);
    check(
        GERMS,
        None,
        &["The answer is 3.", "La respuesta es la 3) Hepatitis B."],
    );
}
