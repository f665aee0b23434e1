use medladder_banks::import;
use serde_json::json;

use crate::{
    Folder, assert_path_refused, assert_refused, fixture, gzipped, imported, lines, medmcqa_record,
    medqa_record,
};

const CSV: &str = "question,opa,opb,opc,opd,cop,exp,subject_name\n\
                   Which bone?,Ulna,Femur,Tibia,Stapes,4,,Anatomy\n\
                   Which bone?,Ulna,Femur,Tibia,Stapes,2,,Anatomy\n";

#[test]
fn every_container_gives_the_same_bank() {
    let records = [medmcqa_record(4), medmcqa_record(2)];
    let clean = lines(records.clone());
    let expected = imported(&clean);
    for text in [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n\r\n"),
        format!("\n \n{}", clean.trim_end()),
        format!("{:#}", json!(records)),
        format!("{:#}\n{:#}", records[0], records[1]),
        CSV.to_owned(),
        format!("\u{feff}{}", CSV.replace('\n', "\r\n")),
        CSV.replace(',', ";"),
        CSV.replace("subject_name", "Subject Name")
            .replace("Anatomy", " Anatomy "),
        CSV.replace(',', "\t"),
        CSV.replace('\n', ",,\n,,,\n\n"),
        CSV.replace("question,opa", " Question ,OPA")
            .replace(",4,", ", 4.0 ,"),
    ] {
        assert_eq!(imported(&text), expected, "{text}");
    }
    assert_eq!(
        imported(gzipped(format!("MedMCQA, an excerpt\n\n{CSV}"))),
        expected
    );
}

#[test]
fn a_fault_names_its_file_and_line() {
    let good = lines([medqa_record()]);
    assert_refused(
        format!("{good}\r\n{{\"question\": \n{good}"),
        "questions, line 3: the JSON",
    );
    assert_refused(format!("{good}[1]"), "expected an object for each question");
    assert_refused(
        [good.as_bytes(), b"{\"question\": \"\xe9\"}"].concat(),
        "line 2: the text is not UTF-8",
    );
    let shifted = format!("{CSV}\nWhich, then?,Ulna,Femur,Tibia,Stapes,2,,Anatomy\n");
    assert_refused(
        shifted.replace('\n', "\r\n"),
        "line 5: this row has 9 cells",
    );
    assert_refused(
        format!("{CSV}\"Which bone?,a,b,c,d,1,,x\n"),
        "line 4: a quote opens here and is never closed",
    );
}

#[test]
fn what_is_no_benchmark_is_refused() {
    assert_refused("", "holds no questions");
    assert_refused("[]", "holds no questions");
    assert_refused(b"\x1f\x8b\x08\x00", "gzip file is incomplete");
    assert_refused(
        "Frage,a,b,Antwort\nWarum?,x,y,B\n",
        "among `Frage`, `a`, `b`, `Antwort`",
    );
    let utf16 = CSV.encode_utf16().flat_map(u16::to_le_bytes);
    assert_refused(Vec::from_iter(utf16), "not UTF-8");
    assert_refused(CSV.replace("exp", "COP"), "`COP` is there twice");
    let folder = Folder::new();
    assert_path_refused(folder.path(), "This folder holds neither");
    assert_path_refused(&folder.path().join("absent"), "Cannot read");
}

#[test]
fn a_damaged_parquet_file_is_an_error() {
    let whole = fixture("pubmedqa.parquet");
    assert_refused(&whole[..whole.len() / 2], "Parquet file is incomplete");
    let folder = Folder::new();
    let mut damaged = fixture("mmlu.parquet");
    damaged[4..200].fill(0xff);
    let message = import(&folder.write("file", damaged), None)
        .unwrap_err()
        .to_string();
    assert!(message.contains("damaged"), "{message}");
}
