//! The form that imports a file of flags.

use leptos::prelude::*;
use medladder_core::review::{Consensus, FlagImport};
use medladder_core::view::banks::{BankListing, Upload};

use super::forms::{form, line, radios};
use crate::banks::FilePicker;
use crate::calls::ask;
use crate::calls::review::import_flags;
use crate::errand::Errand;
use crate::live::{part, polled};
use crate::widgets::Select;

pub fn import_form(reload: Trigger) -> AnyView {
    let (errand, upload) = (Errand::new(), RwSignal::new(None::<Upload>));
    let [bank, source, credit, outcome] = [(); 4].map(|()| RwSignal::new(String::new()));
    let consensus = RwSignal::new(Consensus::default());
    let (banks, _) = polled::<Vec<BankListing>>(Memo::new(|_| ()));
    let options = part(banks, |banks| {
        let here = banks
            .iter()
            .flatten()
            .filter(|bank| bank.download_bytes == 0);
        let names = here.map(|bank| (bank.name.clone(), bank.name.clone()));
        Vec::from_iter(
            [(String::new(), "Choose one".to_owned())]
                .into_iter()
                .chain(names),
        )
    });
    let submit = move || {
        let settings = FlagImport {
            bank: bank.get_untracked(),
            source: Some(source.get_untracked()),
            credit: Some(credit.get_untracked()),
            consensus: consensus.get_untracked(),
        };
        let Some(file) = upload.get_untracked().filter(|_| !settings.bank.is_empty()) else {
            return errand.refuse("Choose a file and a benchmark first.");
        };
        errand.run(ask(import_flags(file.id, settings)), move |summary| {
            upload.set(None);
            outcome.set(summary);
            reload.notify();
        });
    };
    let take = move |file: Upload| {
        outcome.set(format!("{} is ready to import.", file.file_name));
        upload.set(Some(file));
    };
    let rules = [
        (Consensus::Unanimous, "All raters"),
        (Consensus::Majority, "Most raters"),
    ];
    let fields = view! {
        <p class="note">
            "The file needs a column named row (counted from 0) or id, and one named kind. The columns key and note are optional. Google's relabelling of MedQA is detected automatically, and its name and credit are filled in."
        </p>
        <FilePicker id="flags-file" label="File of flags" on_upload=take />
        <div class="fields">
            <div class="field">
                <label for="flags-bank">"Benchmark"</label>
                <Select id="flags-bank" options value=bank on_choice=move |name| bank.set(name) />
            </div>
            {line("Name for these flags", source.into())}
            {line("Credit and licence", credit.into())}
        </div>
        {radios(
            "For Google's relabelling, flag a problem reported by",
            "consensus".to_owned(),
            consensus.into(),
            &rules,
        )}
        {errand.alert()}
        <button type="submit">{errand.label("Import", "Importing…")}</button>
        <p role="status">{outcome}</p>
    };
    form(submit, fields.into_any())
}
