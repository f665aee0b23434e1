//! The method: questions, strategies, prompts, parsing, voting and statistics.
//!
//! Nothing here does I/O, so it all builds for WebAssembly and is tested without a model.

pub mod access;
pub mod analysis;
pub mod bank;
pub mod compare;
pub mod currency;
pub mod filter;
pub mod format;
pub mod generation;
pub mod labels;
mod languages;
pub mod leaderboard;
pub mod limits;
pub mod model;
pub mod parse;
pub mod probes;
pub mod prompt;
pub mod published;
pub mod question;
pub mod review;
pub mod run;
pub mod sample;
pub mod score;
pub mod seed;
pub mod shuffle;
pub mod spec;
pub mod stats;
pub mod strategy;
pub mod teaching;
pub mod team;
pub mod template;
pub mod terminal;
pub mod thinking;
pub mod view;
pub mod vote;
