//! People, their secrets and share links.

mod credentials;
mod entry;
mod passwords;
mod people;
mod reach;
mod secret;
mod shares;
mod teaser;

use medladder_core::team::{self, LONGEST_NAME};
pub(crate) use passwords::Passwords;

use crate::{LabError, Result};

fn tidy_name(name: &str) -> Result<String> {
    team::tidy_name(name).ok_or_else(|| {
        LabError::Refused(format!(
            "A name must have 1 to {LONGEST_NAME} characters, and no control characters."
        ))
    })
}

fn found(was_there: bool, what: &str, id: i64) -> Result<()> {
    was_there
        .then_some(())
        .ok_or_else(|| LabError::NotFound(format!("There is no {what} {id}.")))
}
