//! Accounts, for whoever can read the data folder.

use anyhow::Result;
use medladder_core::access::{Role, Viewer};
use medladder_runner::Lab;

use super::serve::last_address;
use crate::terminal::print_lines;

#[derive(clap::Args)]
pub struct People {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print each person's role and name
    List,
    /// Print a link with which one person can join
    Invite {
        /// reviewer, member or admin
        role: Role,
    },
    /// Print a link with which a person sets a new password
    Reset { name: String },
    /// Print a new API token that acts as a person
    Token {
        name: String,
        /// What their account page calls the token
        #[arg(long, default_value = "command line")]
        label: String,
    },
}

pub async fn people(lab: &Lab, People { action }: People) -> Result<()> {
    let lines = match action {
        Action::List => {
            let people = lab.team().await?.people.into_iter().map(|account| {
                let role = account
                    .role
                    .map_or("inactive".to_owned(), |role| role.to_string());
                format!("{role:9} {}", account.name)
            });
            people.collect()
        }
        Action::Invite { role } => {
            vec![format!(
                "{}{}",
                last_address(lab),
                lab.invite(role).await?.path
            )]
        }
        Action::Reset { name } => {
            let link = lab
                .offer_new_password(lab.person_named(&name).await?.id)
                .await?;
            vec![format!("{}{}", last_address(lab), link.path)]
        }
        Action::Token { name, label } => {
            let person = Viewer::Person(lab.person_named(&name).await?);
            let lab = lab.gate(person).open(Role::Reviewer)?;
            vec![lab.create_token(&label).await?.token]
        }
    };
    Ok(print_lines(lines)?)
}
