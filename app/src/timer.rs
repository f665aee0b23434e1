//! Work that waits, and that later work supersedes.

use std::time::Duration;

use leptos::prelude::*;

/// Runs only the latest task given to it, and none once its component is gone.
#[derive(Clone, Copy)]
pub struct Latest(StoredValue<u32>);

/// A task's claim to be the latest.
#[derive(Clone, Copy)]
pub struct Turn(Latest, u32);

impl Latest {
    pub fn new() -> Self {
        Self(StoredValue::new(0))
    }

    /// Supersedes every earlier turn.
    pub fn turn(self) -> Turn {
        self.0.update_value(|count| *count += 1);
        Turn(self, self.0.try_get_value().unwrap_or_default())
    }

    pub fn after(self, delay: Duration, task: impl FnOnce(Turn) + 'static) {
        let turn = self.turn();
        set_timeout(
            move || {
                if turn.is_current() {
                    task(turn);
                }
            },
            delay,
        );
    }
}

impl Turn {
    pub fn is_current(self) -> bool {
        self.0.0.try_get_value() == Some(self.1)
    }
}
