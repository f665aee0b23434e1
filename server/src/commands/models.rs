//! The registered models, and the options that describe a model.

use anyhow::Result;
use medladder_core::currency::Currency;
use medladder_core::format::bytes;
use medladder_core::model::{ExtraBody, ModelSpec, Precision, Prices, PromptFormat};
use medladder_core::thinking::ThinkingMode;
use medladder_core::view::RegisteredModel;
use medladder_runner::Lab;

use crate::terminal::{print_lines, print_row};

/// The key for an endpoint that is named on the command line, unless another variable is.
const USUAL_KEY_VARIABLE: &str = "MEDLADDER_API_KEY";

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelOptions {
    /// A registered name, a hub name, a folder, or the endpoint's name for the model
    #[arg(long, value_name = "ID_OR_FOLDER")]
    model: Option<String>,
    /// An OpenAI-compatible server's base URL, such as http://host:8000/v1; several share the run
    #[arg(long, value_name = "URL", value_delimiter = ',')]
    endpoint: Vec<String>,
    /// f32, bf16 or fp8 [default: the checkpoint's own]
    #[arg(long)]
    precision: Option<Precision>,
    /// A branch, tag or commit on the hub; for an endpoint, your label for its weights, under which replies are reused
    #[arg(long)]
    revision: Option<String>,
    /// cpu, cuda, or cards such as cuda:0,1 [default: every GPU, or the CPU if there is none]
    #[arg(long)]
    device: Option<String>,
    /// chat or plain [default: chat for instruction-tuned models and endpoints]
    #[arg(long, value_name = "FORMAT")]
    prompt_format: Option<PromptFormat>,
    /// off, on, low, medium or high [default: what the model does by itself]
    #[arg(long, value_name = "MODE")]
    thinking: Option<ThinkingMode>,
    /// The first message of every chat prompt
    #[arg(long, value_name = "TEXT")]
    system_prompt: Option<String>,
    /// A JSON object whose fields are added to every request to the endpoint
    #[arg(long, value_name = "JSON", value_parser = |text: &str| serde_json::from_str::<ExtraBody>(text))]
    extra_body: Option<ExtraBody>,
    /// Tokens for prompt and reply together; endpoints do not tell theirs
    #[arg(long, value_name = "N")]
    context_length: Option<u32>,
    /// The variable with the endpoint's key [default: MEDLADDER_API_KEY if it is set]
    #[arg(long, value_name = "NAME_API_KEY")]
    key_variable: Option<String>,
    /// Requests open at once, per URL [default: 32]
    #[arg(long, value_name = "N")]
    concurrency: Option<u32>,
    /// Seconds to wait for one reply [default: 900]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// The price of a million prompt tokens
    #[arg(long, value_name = "PRICE", requires = "output_price")]
    input_price: Option<f64>,
    /// The price of a million generated tokens
    #[arg(long, value_name = "PRICE", requires = "input_price")]
    output_price: Option<f64>,
    /// The three-letter currency of the prices, such as USD
    #[arg(long, value_name = "CODE", requires = "input_price")]
    currency: Option<Currency>,
}

impl ModelOptions {
    /// Another model starts from its own defaults, and another endpoint never gets the key or the revision of `base`.
    pub fn over(self, base: ModelSpec) -> ModelSpec {
        let mut base = self.model.map_or(base, ModelSpec::named);
        if let Some((endpoint, replicas)) = self.endpoint.split_first() {
            // OpenAI has a variable of its own.
            let has_key = !endpoint.starts_with("https://api.openai.com/")
                && std::env::var(USUAL_KEY_VARIABLE).is_ok_and(|key| !key.trim().is_empty());
            let is_same_endpoint = base.endpoint.as_ref() == Some(endpoint);
            base = ModelSpec {
                revision: base.revision.filter(|_| is_same_endpoint),
                endpoint: Some(endpoint.clone()),
                replicas: replicas.to_vec(),
                key_variable: has_key.then(|| USUAL_KEY_VARIABLE.to_owned()),
                ..base
            };
        }
        let asked = ModelSpec {
            revision: self.revision,
            precision: self.precision,
            device: self.device,
            format: self.prompt_format,
            context_length: self.context_length,
            thinking: self.thinking,
            system_prompt: self.system_prompt,
            extra_body: self.extra_body,
            key_variable: self.key_variable,
            concurrency: self.concurrency,
            timeout_seconds: self.timeout,
            prices: self
                .input_price
                .zip(self.output_price)
                .map(|(input, output)| Prices {
                    input,
                    output,
                    currency: self.currency,
                }),
            ..ModelSpec::default()
        };
        asked.over(base)
    }
}

#[derive(clap::Subcommand)]
pub enum Models {
    /// List the registered models
    List,
    /// Register a model under a short name, for --model and --teacher
    #[command(mut_arg("model", |model| model.required(true)))]
    Add {
        name: String,
        #[command(flatten)]
        options: Box<ModelOptions>,
    },
    /// Ask an endpoint a short question, or check that a local model can run here
    Test { name: String },
    /// Forget a registered model; its runs stay
    Remove { name: String },
}

pub async fn models(lab: &Lab, command: Models) -> Result<()> {
    match command {
        Models::List => lab.models().await?.into_iter().try_for_each(print_model)?,
        Models::Add { name, options } => {
            let spec = options.over(ModelSpec::default());
            print_model(lab.register_model(RegisteredModel { name, spec }).await?)?;
        }
        Models::Remove { name } => lab.remove_model(&name).await?,
        Models::Test { name } => {
            let test = lab.test_model(ModelSpec::named(name)).await?;
            let local = test.device.map(|device| {
                format!(
                    "{} can run on {device}, with {} to download.",
                    test.identity.id,
                    bytes(test.download_bytes)
                )
            });
            let replies = test.replies.iter().map(|reply| {
                format!(
                    "{} answered in {:.2} s: {:?}",
                    reply.url, reply.seconds, reply.generation.text
                )
            });
            print_lines(local.into_iter().chain(replies))?;
        }
    }
    Ok(())
}

fn print_model(RegisteredModel { name, spec }: RegisteredModel) -> std::io::Result<()> {
    let urls = Vec::from_iter(spec.endpoint.into_iter().chain(spec.replicas));
    let mut cells = vec![name, spec.id];
    cells.extend((!urls.is_empty()).then(|| urls.join(",")));
    print_row(&cells)
}
