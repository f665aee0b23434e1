//! The engine's end of its pipes. Threads of their own do the JSON, off the device's path.

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use anyhow::{Context, Result};
use medladder_engine_api::{Command, Event, Load};

pub struct Pipes {
    pub commands: Receiver<Command>,
    events: Sender<Event>,
}

impl Pipes {
    /// From here on, the process exits as soon as its parent closes a pipe or dies.
    pub fn open() -> Result<(Load, Self)> {
        let mut first = String::new();
        io::stdin().read_line(&mut first)?;
        let load = serde_json::from_str(&first).context("the first line must say what to load")?;

        let (command_sender, commands) = mpsc::channel();
        thread::spawn(move || {
            for line in io::stdin().lock().lines().map_while(Result::ok) {
                match serde_json::from_str(&line) {
                    Ok(command) => drop(command_sender.send(command)),
                    Err(error) => {
                        eprintln!("unreadable command: {error}");
                        exit_now(1);
                    }
                }
            }
            exit_now(0);
        });
        let (events, outbox) = mpsc::channel::<Event>();
        thread::spawn(move || {
            for event in outbox {
                let mut line = serde_json::to_vec(&event).expect("events hold only plain data");
                line.push(b'\n');
                if io::stdout().write_all(&line).is_err() {
                    exit_now(0);
                }
                if let Event::Loaded(Err(_)) = event {
                    exit_now(1);
                }
            }
        });
        Ok((load, Self { commands, events }))
    }

    pub fn send(&self, event: Event) {
        self.events
            .send(event)
            .expect("the writer lasts as long as the process");
    }
}

/// Skips libtorch's destructors, which must not run while another thread computes.
pub fn exit_now(status: i32) -> ! {
    // SAFETY: it has no preconditions.
    unsafe { libc::_exit(status) }
}
