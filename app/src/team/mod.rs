//! Accounts and share links.

mod account;
mod invitations;
mod links;
mod people;
mod share;
mod share_dialog;
mod share_form;
mod share_table;
mod widgets;

pub use account::AccountPage;
pub use links::SharesPage;
use medladder_core::access::Role;
pub use people::PeoplePage;
pub use share::ShareButton;

pub fn describe_role(role: Role) -> &'static str {
    match role {
        Role::Reviewer => "Reviewers can read runs, comment, tag replies and flag questions.",
        Role::Member => "Members can review, launch runs, import questions and create share links.",
        Role::Admin => {
            "Admins can do all that members can, manage people and models, and rule on flags."
        }
    }
}
