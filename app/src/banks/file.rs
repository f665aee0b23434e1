//! How one uploaded file is read, with the controls that change it.

use leptos::prelude::*;
use medladder_core::format::{count, counted};
use medladder_core::view::banks::{
    BadRow, ColumnPreview, ColumnRole, FilePreview, FileSettings, ImportRequest, KeyStyle,
    OpenAnswer, OpenQuestion, PercentScale,
};

use super::import::change;
use super::question_entry;
use crate::address::Address;
use crate::live::{item, part};
use crate::widgets::{Select, Wide};

/// How far down a header can be chosen.
const HEADER_ROWS: u32 = 30;

/// Which of the request's two files.
#[derive(Clone, Copy)]
struct Slot {
    is_pool: bool,
    address: Address,
}

impl Slot {
    fn settings(self, request: &mut ImportRequest) -> &mut FileSettings {
        if self.is_pool {
            &mut request.settings.pool_file
        } else {
            &mut request.settings.scored_file
        }
    }

    fn change(self, edit: impl FnOnce(&mut FileSettings)) {
        change(self.address, |request| edit(self.settings(request)));
    }

    fn id(self, name: &str) -> String {
        format!("{}-{name}", if self.is_pool { "pool" } else { "scored" })
    }

    fn choice(
        self,
        name: &str,
        label: &'static str,
        options: Memo<Vec<(String, String)>>,
        value: Memo<String>,
        set: fn(&mut FileSettings, String),
    ) -> AnyView {
        view! {
            <div class="field" hidden=move || options.read().len() < 2>
                <label for=self.id(name)>{label}</label>
                <Select
                    id=self.id(name)
                    options
                    value
                    on_choice=move |value| self.change(|settings| set(settings, value))
                />
            </div>
        }
        .into_any()
    }
}

fn text(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn or_automatic<T: ToString + Copy>(
    all: &[T],
    label: fn(T) -> &'static str,
) -> Vec<(String, String)> {
    let named = all
        .iter()
        .map(|&value| (value.to_string(), label(value).to_owned()));
    [(String::new(), "Automatic".to_owned())]
        .into_iter()
        .chain(named)
        .collect()
}

#[component]
pub fn FileCard(
    is_pool: bool,
    file: Memo<Option<FilePreview>>,
    request: Memo<ImportRequest>,
) -> impl IntoView {
    let slot = Slot {
        is_pool,
        address: Address::current(),
    };
    let settings = part(request, move |request| {
        slot.settings(&mut request.clone()).clone()
    });
    view! {
        <For
            each=move || file.get()
            key=|_| ()
            children=move |first| card(slot, item(file, first, Clone::clone), settings)
        />
    }
}

fn card(slot: Slot, file: Memo<FilePreview>, settings: Memo<FileSettings>) -> AnyView {
    let about = move || {
        let file = file.read();
        let benchmark = file
            .benchmark
            .as_ref()
            .map(|name| format!(", in the format of {name}"))
            .unwrap_or_default();
        format!("{}{benchmark} · {}", file.format, counted(file.rows, "row"))
    };
    let sheets = part(file, |file| {
        Vec::from_iter(
            file.sheets
                .iter()
                .map(|sheet| (sheet.clone(), sheet.clone())),
        )
    });
    let header_rows = part(file, |file| {
        let label = |row| {
            if row == 0 {
                "No header row".to_owned()
            } else {
                format!("Line {row}")
            }
        };
        Vec::from_iter(
            (0..=HEADER_ROWS)
                .filter(|_| file.header_row.is_some())
                .map(|row| (row.to_string(), label(row))),
        )
    });
    let scales = part(file, |file| {
        match file
            .columns
            .iter()
            .any(|column| column.role == ColumnRole::HumanPercent)
        {
            true => or_automatic(PercentScale::ALL, PercentScale::label),
            false => Vec::new(),
        }
    });
    let column = move |first: ColumnPreview| {
        let name = first.name.clone();
        column_row(
            slot,
            item(file, first, move |file| {
                file.columns
                    .iter()
                    .find(|column| column.name == name)
                    .cloned()
            }),
        )
    };
    let questions = part(file, |file| file.first_questions.clone());
    view! {
        <section class="card editor" aria-labelledby=slot.id("title")>
            <div class="card-head">
                <h2 id=slot.id("title")>{move || file.get().file_name}</h2>
                <span class="note">{about}</span>
            </div>
            <div role="alert">{move || obstacles(slot, file.get())}</div>
            <div class="fields">
                {slot
                    .choice(
                        "sheet",
                        "Sheet",
                        sheets,
                        part(file, |file| text(file.sheet.as_ref())),
                        |settings, sheet| {
                            *settings = FileSettings {
                                sheet: Some(sheet),
                                ..FileSettings::default()
                            };
                        },
                    )}
                {slot
                    .choice(
                        "header",
                        "Column names",
                        header_rows,
                        part(file, |file| text(file.header_row)),
                        |settings, row| {
                            (settings.header_row, settings.columns) = (
                                row.parse().ok(),
                                Default::default(),
                            );
                        },
                    )}
                {slot
                    .choice(
                        "key",
                        "The key is",
                        Memo::new(|_| or_automatic(KeyStyle::ALL, KeyStyle::label)),
                        part(settings, |settings| text(settings.key_style)),
                        |settings, style| settings.key_style = style.parse().ok(),
                    )}
                {slot
                    .choice(
                        "scale",
                        "Human percentages",
                        scales,
                        part(settings, |settings| text(settings.percent_scale)),
                        |settings, scale| settings.percent_scale = scale.parse().ok(),
                    )}
            </div>
            <Wide label=if slot.is_pool { "The pool's columns" } else { "Columns" }>
                <table class="compact columns" hidden=move || file.read().columns.is_empty()>
                    <thead>
                        <tr>
                            <th scope="col">"Column"</th>
                            <th scope="col">"Read as"</th>
                            <th scope="col">"First values"</th>
                        </tr>
                    </thead>
                    <tbody>
                        <For
                            each=move || file.get().columns
                            key=|column| column.name.clone()
                            children=column
                        />
                    </tbody>
                </table>
            </Wide>
            <div hidden=move || questions.read().is_empty()>
                <h3>"The first questions"</h3>
                <ol class="entries">
                    {move || questions.get().into_iter().map(question_entry).collect_view()}
                </ol>
            </div>
        </section>
    }
    .into_any()
}

fn column_row(slot: Slot, column: Memo<ColumnPreview>) -> AnyView {
    let name = column.get_untracked().name;
    let id = slot.id(&format!(
        "column-{}",
        form_urlencoded::byte_serialize(name.as_bytes()).collect::<String>()
    ));
    let roles = Vec::from_iter(
        ColumnRole::ALL
            .iter()
            .map(|role| (role.to_string(), role.label().to_owned())),
    );
    let choose = move |role: String| {
        slot.change(|settings| {
            settings.columns.extend(
                role.parse()
                    .ok()
                    .map(|role| (column.get_untracked().name, role)),
            )
        })
    };
    view! {
        <tr>
            <th scope="row">
                <label for=id.clone()>{name}</label>
            </th>
            <td>
                <Select
                    id=id.clone()
                    options=roles
                    value=part(column, |column| column.role.to_string())
                    on_choice=choose
                />
            </td>
            <td class="note">{move || column.read().samples.join(" · ")}</td>
        </tr>
    }
    .into_any()
}

fn obstacles(slot: Slot, file: FilePreview) -> AnyView {
    let answer = move |OpenAnswer { label, settings }| view! { <button on:click=move |_| slot.change(|own| own.clone_from(&settings))>{label}</button> };
    let question = move |OpenQuestion { text, answers }| {
        view! {
            <div class="notice">
                <p>{text}</p>
                <div class="answers">{answers.into_iter().map(answer).collect_view()}</div>
            </div>
        }
    };
    let unlisted = file.bad_row_count - file.bad_rows.len() as u32;
    let bad_rows = (file.bad_row_count > 0).then(|| {
        view! {
            <div class="notice bad">
                <strong>{format!("{}. ", counted(file.bad_row_count, "invalid row"))}</strong>
                "Correct the file and choose it again, or change the settings below."
                <ul class="places">
                    {file
                        .bad_rows
                        .into_iter()
                        .map(|BadRow { place, cause }| {
                            view! { <li>{format!("{place}: {cause}.")}</li> }
                        })
                        .collect_view()}
                    {(unlisted > 0)
                        .then(|| view! { <li>{format!("And {} more.", count(unlisted))}</li> })}
                </ul>
            </div>
        }
    });
    view! {
        {file
            .problems
            .into_iter()
            .map(|problem| view! { <p class="notice bad">{problem}</p> })
            .collect_view()}
        {file.open_questions.into_iter().map(question).collect_view()}
        {bad_rows}
        {file.notes.into_iter().map(|note| view! { <p class="note">{note}</p> }).collect_view()}
    }
    .into_any()
}
