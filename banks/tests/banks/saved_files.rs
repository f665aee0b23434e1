//! One bank, as different programs save it.

use serde_json::json;

use crate::{assert_refused, fixture, gzipped, imported, lines};

pub const CLEAN: &str = "question,a,b,c,d,answer,human_percent\n\
                         Which bone?,Ulna,Femur,Tibia,,B,85.3\n\
                         Which is smallest?,Ulna,Femur,Tibia,Stapes,D,\n";

#[test]
fn text_files_give_the_same_bank() {
    let expected = imported(CLEAN);
    for text in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', ";").replace('.', ","),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " ,\u{a0}"),
        CLEAN.replace("Ulna", " \"Ulna\" "),
        CLEAN.replace('\n', ",,\n,,,\n\n"),
        CLEAN
            .replace("question,a,b", "QUESTION,A,B")
            .replace(",B,85", ",b,85"),
        format!("Anatomy, autumn, 2024,,,,\nExported on Monday\n\n{CLEAN}"),
        format!(",{}", CLEAN.replace("\nWhich", "\n7,Which")),
        "question,options,answer,human_percent\n\
         Which bone?,\"['Ulna', \"\"Femur\"\", 'Tibia']\",Femur,0.853\n\
         Which is smallest?,\"['Ulna' 'Femur'\n 'Tibia' 'Stapes']\",Stapes,\n"
            .to_owned(),
    ] {
        assert_eq!(imported(&text), expected, "{text}");
        assert_eq!(imported(gzipped(&text)), expected, "{text}");
    }
}

#[test]
fn json_and_parquet_give_the_same_bank() {
    let expected = imported(CLEAN);
    let first = json!({"question": "Which bone?", "options": ["Ulna", "Femur", "Tibia"], "answer": 2, "human_percent": 85.3});
    let options = json!({"D": "Stapes", "A": "Ulna", "B": "Femur", "C": "Tibia"});
    let second = json!({"question": "Which is smallest?", "options": options, "answer": 4, "human_percent": null});
    let column = |name: &str| json!({"0": first[name], "1": second[name]});
    let columns =
        ["question", "options", "answer", "human_percent"].map(|name| (name, column(name)));
    for text in [
        lines([first.clone(), second.clone()]),
        json!([first, second]).to_string(),
        format!(
            "{:#}",
            json!({"title": "Bones", "questions": [first, second]})
        ),
        json!({"questions": [first, second]}).to_string(),
        serde_json::Value::from_iter(columns).to_string(),
    ] {
        assert_eq!(imported(&text), expected, "{text}");
    }
    for file in [
        fixture("zstd.parquet"),
        fixture("gzip.parquet"),
        gzipped(fixture("zstd.parquet")),
    ] {
        assert_eq!(imported(file), expected);
    }
    assert_refused(
        json!({"train": [first], "test": [second]}).to_string(),
        "several lists",
    );
    assert_refused(
        r#"{"question": "Which?", "a": "x", "b": "y", "key": "A", "key": "B"}"#,
        "`key` is there twice",
    );
}

#[test]
fn accents_have_one_spelling() {
    let bank = imported("question,a,b,key\nWho?,Me\u{301}nie\u{300}re,Bell,Ménière\n");
    assert_eq!(bank.scored[0].options[0], "Ménière");
    assert_refused(
        b"question,a,b,key\nWho?,M\xe9ni\xe8re,Bell,A\n",
        "line 2: the text is not UTF-8",
    );
}

#[test]
fn a_broken_quote_swallows_no_row() {
    let start = "question,a,b,key,explanation\nWhich?,Ulna,Femur,A,\"It is\nWhy?,Ulna,Femur,B,";
    assert_refused(
        format!("{start}So\n"),
        "line 2: a quote opens here and is never closed",
    );
    assert_refused(
        format!("{start}\"So\"\n"),
        "line 2: text follows a closing quote in line 3",
    );
    let unquoted = imported("question\ta\tb\tkey\n\"Thunderclap\" headache?\tUlna\tFemur\tA\n");
    assert_eq!(unquoted.scored[0].stem, "\"Thunderclap\" headache?");
}

#[test]
fn limits_are_stated() {
    assert_refused(
        format!("{CLEAN}{}\n", "x".repeat(5 << 20)),
        "line 4: this row is longer than 4 MiB",
    );
    assert_refused(
        format!("{CLEAN}{}\n", "x,".repeat(300)),
        "more than 256 columns",
    );
}

#[test]
fn a_label_gets_its_commonest_spelling() {
    let file = |first: &str| {
        let rows = [first, "Upper limb", "Upper limb"]
            .map(|label| format!("Which?,Ulna,Femur,A,{label},{label}\n"));
        format!("question,a,b,key,topic,course\n{}", rows.concat())
    };
    for slip in [
        "UPPER LIMB",
        "Upper\u{a0}limb",
        "Upper  limb.",
        "Ｕpper limb",
    ] {
        assert_eq!(imported(file(slip)), imported(file("Upper limb")), "{slip}");
    }
    assert_ne!(imported(file("Lower limb")), imported(file("Upper limb")));
}

#[test]
fn a_comment_above_json_is_named() {
    assert_refused(
        format!("// Exported today\n{}", lines([crate::medqa_record()])),
        "line 1: the JSON is broken",
    );
}
