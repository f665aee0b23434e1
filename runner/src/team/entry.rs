//! The ways in: all that somebody who is signed out can do.

use medladder_core::access::PersonId;
use medladder_core::team::Admission;
use medladder_store::team::Admitted;

use super::{secret, tidy_name};
use crate::{Gate, LabError, Result};

fn no_invitation() -> LabError {
    LabError::NotFound(
        "This link has been used, has expired or was revoked. Ask an admin for a new one."
            .to_owned(),
    )
}

impl Gate {
    pub async fn sign_in(&self, name: &str, password: &str) -> Result<PersonId> {
        let wrong = || LabError::Refused("The name or the password is wrong.".to_owned());
        let name = tidy_name(name).map_err(|_| wrong())?;
        let (person, hash) = self.lab.store.person_named(&name).await?.unzip();
        let is_right = self.lab.passwords.verify(&name, password, hash).await?;
        person
            .filter(|_| is_right)
            .map(|person| person.id)
            .ok_or_else(wrong)
    }

    pub async fn admission(&self, link_secret: &str) -> Result<Admission> {
        let admission = self.lab.store.admission(secret::hash(link_secret)).await?;
        admission.ok_or_else(no_invitation)
    }

    pub async fn join(&self, link_secret: &str, name: &str, password: &str) -> Result<PersonId> {
        match self.accept_invitation(link_secret, name, password).await {
            // After a double click, the browser shows the response to the second request.
            Err(LabError::NotFound(_)) => {
                let signed_in = self.sign_in(name, password).await;
                signed_in.map_err(|_| no_invitation())
            }
            result => result,
        }
    }

    async fn accept_invitation(
        &self,
        link_secret: &str,
        name: &str,
        password: &str,
    ) -> Result<PersonId> {
        let name = match self.admission(link_secret).await? {
            Admission::NewPassword { name } => name,
            _ => tidy_name(name)?,
        };
        let hash = self.lab.passwords.hash(password).await?;
        match self
            .lab
            .store
            .admit(secret::hash(link_secret), &name, &hash)
            .await?
        {
            Admitted::As(person) => Ok(person),
            Admitted::NameTaken => Err(LabError::Refused(format!(
                "The name {name} is taken. Choose another."
            ))),
            Admitted::NoInvitation => Err(no_invitation()),
        }
    }
}
