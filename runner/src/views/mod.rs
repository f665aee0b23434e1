//! Reads runs back, in the shapes that pages and commands show.

mod questions;
mod runs;
