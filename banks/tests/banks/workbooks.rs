use medladder_core::view::banks::FileSettings;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};

use crate::saved_files::CLEAN;
use crate::{answered, assert_refused, examined, gzipped, imported, keys};

/// The table starts in the third row, under a title.
fn sheet(table: &str) -> Worksheet {
    let mut sheet = Worksheet::new();
    sheet
        .merge_range(0, 0, 0, 3, "Anatomy", &Format::new())
        .unwrap();
    for (line, row) in table.lines().zip(2..) {
        for (cell, column) in line.split(',').zip(0..) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number),
                Err(_) => sheet.write(row, column, cell),
            }
            .unwrap();
        }
    }
    sheet
}

fn saved(sheets: impl IntoIterator<Item = Worksheet>) -> Vec<u8> {
    let mut workbook = Workbook::new();
    sheets
        .into_iter()
        .for_each(|sheet| workbook.push_worksheet(sheet));
    workbook.save_to_buffer().unwrap()
}

pub fn clean() -> Vec<u8> {
    saved([sheet(CLEAN)])
}

#[test]
fn a_workbook_gives_the_same_bank() {
    assert_eq!(imported(clean()), imported(CLEAN));
    assert_eq!(imported(gzipped(clean())), imported(CLEAN));
    assert_refused(&clean()[..900], "damaged workbook");
}

#[test]
fn numbers_are_read_as_they_are_shown() {
    let mut sheet = sheet("question,a,b,c,d,key,human percent\nHow much?,,,,4,A");
    for (column, number, format) in [
        (1, 0.25, "0%"),
        (2, 1.5, "0.00 \"mg\""),
        (3, 0.1 + 0.2, "General"),
        (6, 0.00853, "0%"),
    ] {
        sheet
            .write_with_format(3, column, number, &Format::new().set_num_format(format))
            .unwrap();
    }
    let question = imported(saved([sheet])).scored.remove(0);
    assert_eq!(question.options, ["25%", "1.50 mg", "0.3", "4"]);
    assert_eq!(question.human_percent, Some(0.853));
}

#[test]
fn a_date_is_a_tag_but_no_option() {
    let with_date = |column| {
        let mut sheet = sheet("question,a,b,key,written\nHow many days?,1-2,3-4,A");
        let date = ExcelDateTime::from_ymd(2024, 1, 2).unwrap();
        sheet
            .write_with_format(3, column, &date, &Format::new().set_num_format("d-mmm"))
            .unwrap();
        saved([sheet])
    };
    assert_refused(
        with_date(1),
        "row 4: in option 1, the spreadsheet holds a date",
    );
    assert_eq!(
        Vec::from_iter(imported(with_date(4)).scored[0].tags.iter()),
        [("written", "2024-01-02")]
    );
}

#[test]
fn a_cell_that_is_merged_downwards_stands_for_each_row() {
    let mut sheet =
        sheet("question,a,b,key,case\nWhich?,Ulna,Femur,A\nWhy?,Ulna,Femur,A\nHow?,Ulna,Femur,A");
    sheet
        .merge_range(3, 4, 4, 4, "He fell.", &Format::new())
        .unwrap();
    let contexts = Vec::from_iter(
        imported(saved([sheet]))
            .scored
            .into_iter()
            .map(|question| question.context),
    );
    assert_eq!(
        contexts,
        [
            Some("He fell.".to_owned()),
            Some("He fell.".to_owned()),
            None
        ]
    );
}

#[test]
fn of_several_sheets_with_questions_one_is_asked_for() {
    let with_notes = examined(
        saved([sheet("Read me"), sheet(CLEAN)]),
        FileSettings::default(),
    );
    assert_eq!(
        with_notes.preview.scored_file.sheet.as_deref(),
        Some("Sheet2")
    );
    let banks = answered(saved([
        sheet(CLEAN),
        sheet("question,a,b,key\nWhich?,Ulna,Femur,A"),
    ]));
    assert_eq!(
        Vec::from_iter(banks.iter().map(|bank| keys(&bank.scored))),
        ["BD", "A"]
    );
}
