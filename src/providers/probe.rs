//! Asks a server what window it really has for a model. The list of models says which kind of
//! server it is, and that decides the next question.

use serde_json::{Value, json};

use super::{Call, join, list, number, protocol, string, unversioned};
use crate::domain::{Api, Effort, Model, Thinking};

/// What Ollama is asked for unless the user has chosen. Its own default can be 4,096, which the
/// system prompt nearly fills, and a model's maximum rarely fits in memory.
const OLLAMA_WINDOW: u64 = 32_768;

/// The names that lists of models have for the window.
const WINDOW_FIELDS: [&str; 5] =
    ["max_model_len", "context_length", "context_window", "max_context_length", "max_input_tokens"];

pub struct Probe {
    model: Model,
    next: Option<Question>,
    is_final: bool,
}

#[derive(Clone, Copy)]
enum Question {
    Models,
    LlamaProps,
    OllamaShow,
    /// With the most that the model can take.
    OllamaLoaded(u64),
    LmStudioModels,
}

impl Probe {
    /// `None` when there is nothing to learn.
    pub fn new(model: &Model) -> Option<Self> {
        let first = match (model.endpoint.api, &*model.endpoint.vendor) {
            _ if !model.window_is_guess => return None,
            (Api::Gemini, _) => return None,
            (Api::Ollama, _) => Question::OllamaShow,
            (_, "llamacpp") => Question::LlamaProps,
            (_, "lmstudio") => Question::LmStudioModels,
            _ => Question::Models,
        };
        Some(Self { model: model.clone(), next: Some(first), is_final: true })
    }

    pub fn question(&self) -> Option<Call> {
        let (endpoint, id) = (&self.model.endpoint, &self.model.id);
        let mut call = Call::to(endpoint).ok()?;
        let root = unversioned(call.url.clone());
        call.url = match self.next? {
            Question::Models => protocol(endpoint).models_url(call.url),
            Question::LlamaProps => {
                let mut url = join(root, &["props"]);
                url.query_pairs_mut().append_pair("model", id);
                url
            }
            Question::OllamaShow => {
                call.body = json!({"model": id}).to_string().into();
                join(root, &["api", "show"])
            }
            Question::OllamaLoaded(_) => join(root, &["api", "ps"]),
            Question::LmStudioModels => join(root, &["api", "v1", "models"]),
        };
        Some(call)
    }

    /// Takes the body of the answer, which is `Null` if the server had none.
    pub fn answer(&mut self, answer: &Value) {
        self.next = match self.next {
            Some(Question::Models) => self.read_models(list(&answer["data"])),
            Some(Question::OllamaShow) => self.read_ollama_show(answer),
            Some(Question::LlamaProps) => {
                self.set_window(answer["default_generation_settings"]["n_ctx"].as_u64());
                self.set_vision(&answer["modalities"]["vision"]);
                None
            }
            Some(Question::OllamaLoaded(most)) => {
                // A model that is loaded with more would only be slower to load again with less.
                let loaded = self.own(list(&answer["models"]), "name");
                let window = number(&loaded["context_length"]).max(OLLAMA_WINDOW);
                self.set_window(Some(window.min(most)));
                None
            }
            Some(Question::LmStudioModels) => {
                self.read_lm_studio(list(&answer["models"]));
                None
            }
            None => None,
        };
    }

    /// The model, if its window is now known.
    pub fn learned(self) -> Option<Model> {
        (!self.model.window_is_guess).then_some(self.model)
    }

    /// False when the server will know more once it has loaded the model.
    pub fn is_final(&self) -> bool {
        self.is_final
    }

    fn own<'a>(&self, entries: &'a [Value], field: &str) -> &'a Value {
        let id = &self.model.id;
        let is_own = |name: &str| name == id || name.strip_suffix(":latest") == Some(id);
        entries.iter().find(|entry| is_own(string(&entry[field]))).unwrap_or(&Value::Null)
    }

    fn read_models(&mut self, entries: &[Value]) -> Option<Question> {
        let own = self.own(entries, "id");
        self.set_window(WINDOW_FIELDS.iter().find_map(|field| own[field].as_u64()));
        let is = |owner| entries.iter().any(|entry| entry["owned_by"] == owner);
        let (vendor, next) = if is("llamacpp") {
            ("llamacpp", Some(Question::LlamaProps))
        } else if is("organization_owner") {
            ("lmstudio", Some(Question::LmStudioModels))
        } else if is("vllm") {
            ("vllm", None)
        } else {
            // Ollama gives the publisher as the owner, but all its names have a tag.
            let is_tagged = self.model.window_is_guess && string(&own["id"]).contains(':');
            return is_tagged.then_some(Question::OllamaShow);
        };
        self.model.endpoint.vendor = vendor.to_owned();
        next
    }

    fn read_ollama_show(&mut self, shown: &Value) -> Option<Question> {
        let Some(info) = shown.get("model_info") else {
            // It has no such model, but may have once the user has pulled it.
            self.is_final = self.model.endpoint.api != Api::Ollama;
            return None;
        };
        (self.model.endpoint.api, self.model.endpoint.vendor) = (Api::Ollama, "ollama".to_owned());
        let family = string(&info["general.architecture"]);
        if let Some(capabilities) = shown["capabilities"].as_array() {
            let can = |what| capabilities.iter().any(|capability| capability == what);
            self.model.sees_images &= can("vision");
            (self.model.thinking, self.model.efforts) = match (can("thinking"), family) {
                (false, _) => (Thinking::Never, vec![Effort::None]),
                (_, "gptoss") => {
                    (Thinking::OnRequest, vec![Effort::Low, Effort::Medium, Effort::High])
                }
                _ => (Thinking::OnRequest, vec![Effort::None, Effort::High]),
            };
        }
        let most = info[format!("{family}.context_length")].as_u64().unwrap_or(u64::MAX);
        let mut parameters = string(&shown["parameters"]).lines();
        let chosen = parameters.find_map(|line| line.strip_prefix("num_ctx")?.trim().parse().ok());
        self.set_window(chosen.map(|window: u64| window.min(most)));
        chosen.is_none().then_some(Question::OllamaLoaded(most))
    }

    fn read_lm_studio(&mut self, entries: &[Value]) {
        let own = self.own(entries, "key");
        let instances =
            entries.iter().map(|entry| self.own(list(&entry["loaded_instances"]), "id"));
        let mut instances = instances.chain([&own["loaded_instances"][0]]);
        let window = instances.find_map(|instance| instance["config"]["context_length"].as_u64());
        self.set_window(window);
        self.set_vision(&own["capabilities"]["vision"]);
        self.is_final = entries.is_empty();
    }

    fn set_window(&mut self, window: Option<u64>) {
        if let Some(window) = window.filter(|&window| window > 0) {
            (self.model.window, self.model.window_is_guess) = (window, false);
        }
    }

    fn set_vision(&mut self, flag: &Value) {
        self.model.sees_images &= *flag != false;
    }
}
