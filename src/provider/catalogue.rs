//! The models of every server in the settings.

use futures_util::future::join_all;
use serde::Serialize;

use super::Provider;
use crate::records::Failure;
use crate::settings::{Model, Settings, Var};

const ROLES: [(Var, &str); 3] =
    [(Var::Model, "main"), (Var::VisionModel, "vision"), (Var::FastModel, "fast")];

#[derive(Default)]
pub struct Catalogue {
    pub models: Vec<ListedModel>,
    /// Models in the settings that their own server's list lacks, perhaps because they were retired.
    pub unlisted: Vec<String>,
    pub failures: Vec<Failure>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "model")]
pub struct ListedModel {
    pub id: String,
    pub server: String,
    /// Whether asking for this id reaches this server. On any but the main one it needs an entry.
    pub usable: bool,
    pub roles: Vec<&'static str>,
    /// As the settings declare it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vision: Option<bool>,
}

impl Catalogue {
    /// Asks each server once, all at the same time.
    pub async fn fetch(provider: &Provider, settings: &Settings) -> Self {
        let mut catalogue = Self::default();
        let named: Vec<_> = settings.model_ids().into_iter().map(|id| settings.model(id)).collect();
        // A model that has no entry is on the main server.
        let unnamed = settings.is_set(Var::BaseUrl).then(|| settings.model(""));
        let mut servers: Vec<(String, &Model)> = Vec::new();
        for model in named.iter().chain(&unnamed) {
            match model.endpoint().map(|endpoint| endpoint.shown()) {
                Ok(url) if servers.iter().any(|(known, _)| *known == url) => {}
                Ok(url) => servers.push((url, model)),
                Err(failure) if catalogue.failures.contains(&failure) => {}
                Err(failure) => catalogue.failures.push(failure),
            }
        }
        let lists = join_all(servers.iter().map(|(_, model)| provider.list_models(model))).await;
        for ((server, _), list) in servers.iter().zip(lists) {
            match list {
                Ok(ids) => {
                    let here = named.iter().filter(|model| is_on(model, server));
                    let unlisted =
                        here.filter(|model| !ids.iter().any(|id| is_listed_as(&model.id, id)));
                    catalogue.unlisted.extend(unlisted.map(|model| model.id.clone()));
                    let listed = ids.into_iter().map(|id| ListedModel::new(id, server, settings));
                    catalogue.models.extend(listed);
                }
                Err(failure) => catalogue.failures.push(failure),
            }
        }
        catalogue
    }

    /// The ids that `-m` and `/model` can take.
    pub fn usable_ids(self) -> impl Iterator<Item = String> {
        self.models.into_iter().filter(|model| model.usable).map(|model| model.id)
    }
}

impl ListedModel {
    fn new(id: String, server: &str, settings: &Settings) -> Self {
        let spelt =
            settings.chosen_models().find(|chosen| is_listed_as(chosen, &id)).unwrap_or(&id);
        let model = settings.model(spelt);
        let usable = is_on(&model, server);
        let roles = ROLES.iter().filter(|(var, _)| usable && settings.get(*var) == Some(spelt));
        let roles = roles.map(|(_, role)| *role).collect();
        Self { server: server.into(), usable, roles, vision: model.vision.filter(|_| usable), id }
    }
}

fn is_on(model: &Model, server: &str) -> bool {
    model.endpoint().is_ok_and(|endpoint| endpoint.shown() == server)
}

/// Ollama lists `NAME:latest`, and Gemini `models/NAME`; both also take the bare name.
fn is_listed_as(id: &str, listed: &str) -> bool {
    [Some(listed), listed.strip_suffix(":latest"), listed.strip_prefix("models/")]
        .contains(&Some(id))
}
