//! What pages and commands are shown: plain data that crosses from the server to the browser.

pub mod banks;
mod form;
mod question;
mod run;

pub use form::*;
pub use question::*;
pub use run::*;
use serde::{Deserialize, Serialize};

/// The page size of a run's question list.
pub const QUESTIONS_PER_PAGE: u32 = 50;

/// One page of a longer list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Counted from 1. A request past the end gets the last page.
    pub page: u32,
    pub pages: u32,
    /// Items on all pages.
    pub total: u32,
}

impl<T> Page<T> {
    pub fn of(all: Vec<T>, page: u32, size: u32) -> Self {
        let total = all.len() as u32;
        let pages = total.div_ceil(size).max(1);
        let page = page.clamp(1, pages);
        let items = all
            .into_iter()
            .skip(((page - 1) * size) as usize)
            .take(size as usize)
            .collect();
        Self {
            items,
            page,
            pages,
            total,
        }
    }

    pub fn with_items<U>(&self, items: Vec<U>) -> Page<U> {
        Page {
            items,
            page: self.page,
            pages: self.pages,
            total: self.total,
        }
    }
}
