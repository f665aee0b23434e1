//! Rotary position settings, as transformers 4 (`rope_scaling`) and 5 (`rope_parameters`) write them.

use serde_json::{Map, Value};

use super::{ConfigError, Settings};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rope {
    pub theta: f64,
    pub scaling: RopeScaling,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RopeScaling {
    None,
    Linear {
        factor: f64,
    },
    Llama3 {
        factor: f64,
        low_frequency_factor: f64,
        high_frequency_factor: f64,
        original_positions: usize,
    },
}

impl Rope {
    pub(super) fn read(
        config: &Settings,
        default_theta: f64,
        positions: usize,
    ) -> Result<Self, ConfigError> {
        let (name, nested) = match config.get::<Map<_, _>>("rope_scaling")? {
            Some(nested) if !nested.is_empty() => ("rope_scaling", nested),
            _ => (
                "rope_parameters",
                config.get("rope_parameters")?.unwrap_or_default(),
            ),
        };
        if nested.values().any(Value::is_object) {
            return Err(config.refuse(name, "all layers must share one setting"));
        }
        let nested = Settings(nested);
        for settings in [config, &nested] {
            let share = settings.get::<f64>("partial_rotary_factor")?;
            if share.is_some_and(|share| share != 1.0) {
                return Err(settings.refuse("partial_rotary_factor", "it rotates whole heads"));
            }
        }

        let required = |name| nested.positive(name)?.ok_or(ConfigError::Missing(name));
        let kind: Option<String> = nested.get("rope_type")?.or(nested.get("type")?);
        let scaling = match kind.as_deref() {
            // Dynamic scaling starts beyond the config's positions, where the engine never goes.
            None | Some("default" | "dynamic") => RopeScaling::None,
            Some("linear") => RopeScaling::Linear {
                factor: required("factor")?,
            },
            Some("llama3") => RopeScaling::Llama3 {
                factor: required("factor")?,
                low_frequency_factor: required("low_freq_factor")?,
                high_frequency_factor: required("high_freq_factor")?,
                original_positions: config
                    .optional_size("original_max_position_embeddings")?
                    .or(nested.optional_size("original_max_position_embeddings")?)
                    .unwrap_or(positions),
            },
            Some(other) => {
                let reason = format!("it has linear, dynamic and llama3 scaling, but not {other}");
                return Err(config.refuse(name, reason));
            }
        };
        let theta = nested
            .positive("rope_theta")?
            .or(config.positive("rope_theta")?)
            .unwrap_or(default_theta);
        Ok(Self { theta, scaling })
    }
}
