//! The `medladder` executable from outside, against a scripted endpoint and the real engine.

mod access;
mod analysis;
mod compare;
mod durability;
mod examples;
mod faults;
mod importing;
mod install;
mod lab;
mod labels;
mod lifecycle;
mod llama_cpp;
mod probes;
mod real_engine;
mod reuse;
mod review;
mod run_setup;
mod scripted;
mod scripts;
mod served;
mod serving;
mod storage;
mod terminal;
mod votes;
