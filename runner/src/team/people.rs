//! Inviting people and setting their roles.

use medladder_core::access::{Person, PersonId, Role};
use medladder_core::team::{INVITATION_DAYS, NewLink, Team};
use medladder_store::team::Grant;

use super::{found, secret, tidy_name};
use crate::{Lab, LabError, Result};

const NEW_PASSWORD_DAYS: u32 = 1;

impl Lab {
    pub async fn team(&self) -> Result<Team> {
        Ok(Team {
            people: self.store.accounts().await?,
            invitations: self.store.invitations().await?,
        })
    }

    /// Absent if they have been deactivated.
    pub async fn person(&self, id: PersonId) -> Result<Option<Person>> {
        Ok(self.store.active_person(id).await?)
    }

    pub async fn person_named(&self, name: &str) -> Result<Person> {
        let person = self.store.person_named(&tidy_name(name)?).await?;
        person.map(|(person, _)| person).ok_or_else(|| {
            LabError::NotFound(format!(
                "Nobody active is named {name:?}. `medladder people list` shows who is."
            ))
        })
    }

    /// A link that makes the first admin, unless there is one.
    pub async fn invite_owner(&self) -> Result<Option<NewLink>> {
        let accounts = self.store.accounts().await?;
        if accounts
            .iter()
            .any(|account| account.role == Some(Role::Admin))
        {
            return Ok(None);
        }
        Ok(Some(
            self.link_for(Grant::Ownership, INVITATION_DAYS).await?,
        ))
    }

    pub async fn invite(&self, role: Role) -> Result<NewLink> {
        self.link_for(Grant::Account(role), INVITATION_DAYS).await
    }

    pub async fn offer_new_password(&self, person: PersonId) -> Result<NewLink> {
        self.link_for(Grant::NewPassword(person), NEW_PASSWORD_DAYS)
            .await
    }

    pub async fn withdraw_invitation(&self, id: i64) -> Result<()> {
        found(self.store.delete_invitation(id).await?, "invitation", id)
    }

    /// Without a role, deactivates the account.
    pub async fn set_role(&self, id: PersonId, role: Option<Role>) -> Result<()> {
        let accounts = self.store.accounts().await?;
        found(
            accounts.iter().any(|account| account.id == id),
            "person",
            id,
        )?;
        self.store
            .set_role(id, role)
            .await?
            .then_some(())
            .ok_or_else(|| {
                LabError::Refused(
                    "The team needs an admin. Give another person the admin role first.".to_owned(),
                )
            })
    }

    async fn link_for(&self, grant: Grant, days: u32) -> Result<NewLink> {
        let secret = secret::new()?;
        let saved = self
            .store
            .save_invitation(secret::hash(&secret), grant, self.own_id(), days);
        Ok(NewLink {
            id: saved.await?,
            path: format!("/join/{secret}"),
        })
    }
}
