//! Where an imported bank's examples come from.

use leptos::prelude::*;
use medladder_core::view::banks::{BankListing, ImportRequest, PoolSource, Upload};

use super::import::{FilePicker, change};
use crate::address::Address;
use crate::live::part;
use crate::widgets::Select;

const SPLIT_PERCENTS: [u8; 7] = [10, 20, 25, 33, 50, 75, 90];
const USUAL_SPLIT: PoolSource = PoolSource::Split {
    percent: 20,
    seed: 0,
};

#[component]
pub fn Pool(request: Memo<ImportRequest>, banks: Memo<Vec<BankListing>>) -> impl IntoView {
    let address = Address::current();
    let source = part(request, |request| request.settings.pool.clone());
    let set = move |source: PoolSource| change(address, |request| request.settings.pool = source);
    let offered = part(banks, |banks| {
        let others = banks
            .iter()
            .filter(|bank| bank.download_bytes == 0)
            .map(|bank| {
                (
                    PoolSource::Bank {
                        name: bank.name.clone(),
                    },
                    format!("The bank {}", bank.name),
                )
            });
        let own = [
            (PoolSource::Files, "A second file, if any"),
            (USUAL_SPLIT, "A random part of the same file"),
            (PoolSource::None, "No examples"),
        ];
        Vec::from_iter(
            own.into_iter()
                .map(|(source, label)| (source, label.to_owned()))
                .chain(others),
        )
    });
    let chosen = part(source, move |source| {
        let source = if matches!(source, PoolSource::Split { .. }) {
            &USUAL_SPLIT
        } else {
            source
        };
        offered
            .read()
            .iter()
            .find(|(offered, _)| offered == source)
            .map(|(_, label)| label.clone())
            .unwrap_or_default()
    });
    let choose = move |label: String| {
        offered
            .get()
            .into_iter()
            .filter(|(_, own)| *own == label)
            .for_each(|(source, _)| set(source))
    };
    let split = part(source, |source| match *source {
        PoolSource::Split { percent, seed } => Some((percent, seed)),
        _ => None,
    });
    let current = move || split.get().unwrap_or_default();
    let percents =
        Vec::from_iter(SPLIT_PERCENTS.map(|percent| (percent.to_string(), format!("{percent}%"))));
    let seed_error = RwSignal::new(false);
    let set_seed = move |event| {
        let seed = event_target_value(&event).trim().parse();
        seed_error.set(seed.is_err());
        seed.into_iter().for_each(|seed| {
            set(PoolSource::Split {
                percent: current().0,
                seed,
            })
        });
    };
    let take_pool = move |upload: Upload| {
        change(address, |request| {
            (request.pool_upload, request.settings.pool_file) =
                (Some(upload.id), Default::default())
        })
    };
    view! {
        <div class="field">
            <label for="pool">"Examples come from"</label>
            <Select
                id="pool"
                options=part(
                    offered,
                    |offered| Vec::from_iter(
                        offered.iter().map(|(_, label)| (label.clone(), label.clone())),
                    ),
                )
                value=chosen
                on_choice=choose
            />
            <p class="note">
                "Examples are solved questions that a prompt shows before the scored one. Without any, only strategies that use none, such as zero-shot, can run."
            </p>
        </div>
        <div hidden=move || source.get() != PoolSource::Files>
            <FilePicker id="pool-file" label="Example pool" on_upload=take_pool />
        </div>
        <div class="fields" hidden=move || split.read().is_none()>
            <div class="field">
                <label for="percent">"Percentage used as examples"</label>
                <Select
                    id="percent"
                    options=percents
                    value=Signal::derive(move || current().0.to_string())
                    on_choice=move |percent| set(PoolSource::Split {
                        percent: percent.parse().unwrap_or_default(),
                        seed: current().1,
                    })
                />
            </div>
            <div class="field">
                <label for="seed">"Seed"</label>
                <input
                    id="seed"
                    type="text"
                    inputmode="numeric"
                    value=untrack(current).1
                    prop:value=move || current().1
                    on:change=set_seed
                />
                <p class="note mistake" role="alert">
                    {move || {
                        seed_error
                            .get()
                            .then(|| {
                                format!(
                                    "That is not a whole number. The seed is still {}.",
                                    current().1,
                                )
                            })
                    }}
                </p>
            </div>
        </div>
    }
}
