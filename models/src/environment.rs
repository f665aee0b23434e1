//! What models take from their surroundings.

use std::collections::HashMap;
use std::time::Duration;

use medladder_engine_api::Machine;
use medladder_hub::Hub;

/// Keeps a specification from sending any other variable of the server's to an endpoint.
pub const KEY_SUFFIX: &str = "API_KEY";

/// Deliberately not `Debug`: it holds keys.
#[derive(Clone)]
pub struct Environment {
    pub hub: Hub,
    /// The variables that may be named as an endpoint's key.
    pub keys: HashMap<String, String>,
    /// For how long a failing endpoint is asked again.
    pub patience: Duration,
    /// Takes the place of the device probe.
    pub machine: Option<Machine>,
}

impl Environment {
    /// No keys, and the usual times.
    pub fn new(hub: Hub) -> Self {
        Self {
            hub,
            keys: HashMap::new(),
            patience: Duration::from_secs(25),

            machine: None,
        }
    }

    pub fn from_env() -> Self {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.to_str()?.trim().to_owned()))
        });
        Self {
            keys: variables
                .filter(|(name, key)| name.ends_with(KEY_SUFFIX) && !key.is_empty())
                .collect(),
            ..Self::new(Hub::from_env())
        }
    }
}
