//! What the page of models asks of the server.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
#[cfg(feature = "ssr")]
use medladder_core::access::Role;
use medladder_core::model::ModelSpec;
use medladder_core::view::{ModelTest, RegisteredModel};

use super::Answer;
#[cfg(feature = "ssr")]
use super::with_lab;

#[server(prefix = "/ui", endpoint = "models", input = Json)]
pub async fn list_models() -> Result<Answer<Vec<RegisteredModel>>, ServerFnError> {
    with_lab(Role::Member, |lab| async move { lab.models().await }).await
}

#[server(prefix = "/ui", endpoint = "register-model", input = Json)]
pub async fn register_model(
    model: RegisteredModel,
    original_name: Option<String>,
) -> Result<Answer<RegisteredModel>, ServerFnError> {
    with_lab(Role::Admin, |lab| async move {
        lab.save_model(model, original_name.as_deref()).await
    })
    .await
}

#[server(prefix = "/ui", endpoint = "remove-model", input = Json)]
pub async fn remove_model(name: String) -> Result<Answer<()>, ServerFnError> {
    with_lab(
        Role::Admin,
        |lab| async move { lab.remove_model(&name).await },
    )
    .await
}

#[server(prefix = "/ui", endpoint = "test-model", input = Json)]
pub async fn test_model(spec: ModelSpec) -> Result<Answer<ModelTest>, ServerFnError> {
    with_lab(Role::Admin, |lab| async move {
        lab.test_model_settings(&spec).await
    })
    .await
}
