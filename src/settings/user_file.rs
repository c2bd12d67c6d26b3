//! Changes to `~/.wave/settings.json` that keep all else in it, and send no key anywhere new.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::endpoint::{is_same_base, parse_base};
use super::file::{self, SettingsFile};
use super::lenient::folded;
use super::name::EntryField;
use super::pairing::Pairing;
use super::secrets::without_secrets;
use super::{
    ChosenServer, KeySource, Layer, LayerSource, Model, SHARED_FILE, Settings, Var, folders,
};
use crate::records::{Dialect, Failure};
use crate::store::private;

#[derive(Clone)]
pub struct UserFile {
    path: PathBuf,
    json: Value,
    /// The text that was read, to notice another program's change before saving.
    original: Option<String>,
}

impl UserFile {
    /// Refuses a file that wave cannot parse, since saving would lose it.
    pub fn open() -> Result<Self, Failure> {
        let home = folders::home()
            .ok_or_else(|| Failure::fatal("there is no home folder", "Set HOME."))?;
        let path = home.join(SHARED_FILE);
        let original = file::read_json(&path)?;
        let text = original.as_deref().unwrap_or("{}");
        SettingsFile::parse(text).map_err(|why| file::refusal(&path, why))?;
        Ok(Self { json: serde_json::from_str(text).unwrap_or_default(), path, original })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The settings that this file alone would give.
    pub fn settings(&self) -> Settings {
        let layer = Layer::new(LayerSource::User(self.path.clone()), self.parsed());
        Settings { layers: vec![layer], directory: PathBuf::new(), grant: None }
    }

    /// The main model's server, with the key that this file has for it.
    pub fn main_server(&self) -> Option<ChosenServer> {
        let settings = self.settings();
        let pairing = Pairing::new(&settings, settings.get(Var::Model).unwrap_or(""));
        let server = ChosenServer::new(pairing.url()?, pairing.dialect()).ok()?;
        Some(ChosenServer { key: self.key_for(&server), ..server })
    }

    /// A key that this file has beside the URL of `server`.
    pub fn key_for(&self, server: &ChosenServer) -> Option<KeySource> {
        let file = self.parsed();
        let main = (file.var(Var::BaseUrl), file.var(Var::ApiKey), file.var(Var::ApiKeyEnv));
        let vision = (file.var(Var::VisionBaseUrl), file.var(Var::VisionApiKey), None);
        let entries = file.models.values().map(|entry| {
            (entry.base_url.as_deref(), entry.api_key.as_deref(), entry.api_key_env.as_deref())
        });
        [main, vision].into_iter().chain(entries).find_map(|(url, literal, variable)| {
            KeySource::of(literal, variable)
                .filter(|_| url.is_some_and(|url| is_same_base(url, &server.base)))
        })
    }

    /// The model `id` as it would be reached on `server`. Nothing changes.
    pub fn model_on(&self, id: &str, server: &ChosenServer) -> Result<Model, Failure> {
        let mut changed = self.clone();
        changed.set_main_model(id, server)?;
        Ok(changed.settings().model(id))
    }

    pub fn set_main_model(&mut self, id: &str, server: &ChosenServer) -> Result<(), Failure> {
        let settings = self.settings();
        let stays =
            Pairing::new(&settings, id).url().is_some_and(|url| is_same_base(url, &server.base));
        if settings.get(Var::VisionModel) == Some(id) && !stays {
            self.pin_vision_model()?;
        }
        *slot(&mut self.json, "model") = id.into();
        self.serve(id, server);
        Ok(())
    }

    pub fn set_vision_model(&mut self, id: &str, server: &ChosenServer) -> Result<(), Failure> {
        self.pin_vision_model()?;
        *self.variable(Var::VisionModel) = id.into();
        self.serve_alone(id, server);
        Ok(())
    }

    pub fn set_vision(&mut self, id: &str, sees: bool) {
        *slot(slot(self.entry(id), "capabilities"), "vision") = sees.into();
    }

    pub fn save(&mut self) -> Result<(), Failure> {
        if file::read_json(&self.path)? != self.original {
            let message = "it was changed meanwhile, so nothing was written";
            return Err(Failure::fatal(message, "Run the command again.").at(&self.path));
        }
        // A link into a folder of dotfiles stays a link.
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let text = format!("{:#}\n", self.json);
        private::write(&path, text.as_bytes()).map(|()| self.original = Some(text)).map_err(
            |error| {
                let hint = "Check the permissions of the file and its folder.";
                Failure::fatal(format!("cannot be written: {error}"), hint).at(&path)
            },
        )
    }

    /// Makes `server` the one for every model if the file has none yet, else for this one alone.
    fn serve(&mut self, id: &str, server: &ChosenServer) {
        let file = self.parsed();
        let is_main_server = match file.var(Var::BaseUrl) {
            Some(url) => is_same_base(url, &server.base),
            None => !has_loose_secret(&file),
        };
        if is_main_server {
            if file.var(Var::BaseUrl).is_none() {
                *self.variable(Var::BaseUrl) = server.base.as_str().into();
                if server.dialect != Dialect::default() {
                    *self.variable(Var::Dialect) = server.dialect.name().into();
                }
            }
            if let Some(key) = &server.key {
                let names = [Var::ApiKey, Var::ApiKeyEnv].map(Var::name).map(String::from);
                set_key(slot(&mut self.json, "env"), names, Some(key));
            }
        }
        self.serve_alone(id, server);
    }

    /// Writes into the model's entry whatever would not reach `server` otherwise.
    fn serve_alone(&mut self, id: &str, server: &ChosenServer) {
        let names = || [EntryField::ApiKey, EntryField::ApiKeyEnv].map(|field| field.to_string());
        let url = Pairing::new(&self.settings(), id).url().map(String::from);
        let file = self.parsed();
        let own = file.model_entry(id).map(|(_, entry)| entry);
        let has_own_key = own.is_some_and(|own| own.has_key());
        if url.as_deref().and_then(parse_base) != parse_base(&server.base) {
            if !url.is_some_and(|url| is_same_base(&url, &server.base)) {
                // Those keys were set for the entry's old server.
                if has_own_key {
                    set_key(self.entry(id), names(), None);
                }
                if own.is_some_and(|own| !own.options.is_empty()) {
                    let options = slot(self.entry(id), "options");
                    *options = without_secrets("", options).unwrap_or_default();
                }
            }
            *slot(self.entry(id), &EntryField::BaseUrl.to_string()) = server.base.as_str().into();
        }
        if let Some(key) = &server.key {
            let (var, value) = match key {
                KeySource::Literal(key) => (Var::ApiKey, key),
                KeySource::Variable(name) => (Var::ApiKeyEnv, name),
            };
            let is_main_key = file.var(var) == Some(value)
                && file.var(Var::BaseUrl).is_some_and(|url| is_same_base(url, &server.base));
            if has_own_key || !is_main_key {
                set_key(self.entry(id), names(), Some(key));
            }
        }
        if self.settings().model(id).dialect != server.dialect {
            *slot(self.entry(id), &EntryField::Dialect.to_string()) = server.dialect.name().into();
        }
        if let Some(provider) = server.provider() {
            let formats = provider
                .formats
                .map(|formats| formats.iter().map(|format| format.name()).collect());
            for (limit, value) in
                [("formats", formats), ("minSide", provider.min_side.map(Value::from))]
            {
                let Some(value) = value else { continue };
                let declared = slot(slot(self.entry(id), "image"), limit);
                if declared.is_null() {
                    *declared = value;
                }
            }
        }
    }

    /// Keeps the vision key with its present URL, before the vision model or its URL changes.
    fn pin_vision_model(&mut self) -> Result<(), Failure> {
        let settings = self.settings();
        let has_url = |id: &&str| Pairing::new(&settings, id).url().is_some();
        if let Some(id) = settings.get(Var::VisionModel).filter(has_url) {
            self.move_vision_variables(id);
        }
        let file = self.parsed();
        if file.var(Var::VisionApiKey).is_some() && file.var(Var::VisionBaseUrl).is_none() {
            let message = "WAVE_VISION_API_KEY has no URL here, so it would go to the new server";
            let hint = "Remove it, or set WAVE_VISION_BASE_URL beside it, and run this again.";
            return Err(Failure::fatal(message, hint).at(&self.path));
        }
        Ok(())
    }

    /// Into the model's entry, unless that has values of its own, which would be lost.
    fn move_vision_variables(&mut self, id: &str) {
        let file = self.parsed();
        let entry = file.model_entry(id).map(|(_, entry)| entry.clone()).unwrap_or_default();
        let moves = [
            (Var::VisionBaseUrl, EntryField::BaseUrl, entry.base_url.is_some()),
            (Var::VisionApiKey, EntryField::ApiKey, entry.has_key()),
            (Var::VisionDialect, EntryField::Dialect, entry.dialect.is_some()),
        ];
        if moves.iter().any(|(var, _, is_taken)| *is_taken && file.var(*var).is_some()) {
            return;
        }
        for (var, field, _) in moves {
            let Some(value) = file.var(var) else { continue };
            *slot(self.entry(id), &field.to_string()) = value.into();
            remove(slot(&mut self.json, "env"), var.name());
        }
    }

    fn parsed(&self) -> SettingsFile {
        SettingsFile::parse(&self.json.to_string()).unwrap_or_default()
    }

    fn variable(&mut self, var: Var) -> &mut Value {
        slot(slot(&mut self.json, "env"), var.name())
    }

    fn entry(&mut self, id: &str) -> &mut Value {
        let spelt = self.parsed().model_entry(id).map(|(spelt, _)| spelt.clone());
        &mut slot(&mut self.json, "models")[spelt.as_deref().unwrap_or(id)]
    }
}

/// Declares in the user's settings whether a model sees. Gives the file's path.
pub fn record_vision(id: &str, sees: bool) -> Result<PathBuf, Failure> {
    let mut file = UserFile::open()?;
    file.set_vision(id, sees);
    file.save().map(|()| file.path)
}

/// Whether the file has a secret with no URL beside it, which a new `WAVE_BASE_URL` would get.
fn has_loose_secret(file: &SettingsFile) -> bool {
    let is_set = |var| file.var(var).is_some();
    [Var::ApiKey, Var::ApiKeyEnv, Var::CustomHeaders].into_iter().any(is_set)
        || is_set(Var::VisionApiKey) && !is_set(Var::VisionBaseUrl)
        || file.models.values().any(|entry| entry.base_url.is_none() && entry.has_key())
}

/// Leaves at most one of the two ways to give a key.
fn set_key(object: &mut Value, [literal, variable]: [String; 2], key: Option<&KeySource>) {
    let (literal_value, variable_value) = match key {
        Some(KeySource::Literal(key)) => (Some(key), None),
        Some(KeySource::Variable(name)) => (None, Some(name)),
        None => (None, None),
    };
    for (name, value) in [(literal, literal_value), (variable, variable_value)] {
        match value {
            Some(value) => *slot(object, &name) = value.as_str().into(),
            None => remove(object, &name),
        }
    }
}

/// The value under `key`, however the file spells that. It is added as `null` if absent.
fn slot<'a>(object: &'a mut Value, key: &str) -> &'a mut Value {
    if !object.is_object() {
        *object = Map::new().into();
    }
    let mut keys = object.as_object().into_iter().flat_map(Map::keys);
    let spelt = keys.rfind(|spelt| folded(spelt) == folded(key)).cloned();
    &mut object[spelt.as_deref().unwrap_or(key)]
}

fn remove(object: &mut Value, key: &str) {
    if let Some(object) = object.as_object_mut() {
        object.retain(|spelt, _| folded(spelt) != folded(key));
    }
}
